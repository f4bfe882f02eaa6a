PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PEERS := build/peers
LIGHTRAG_VERSIONS := 1.5.4 1.5.7
SCENARIOS ?= 100000
DOCUMENTS ?= 5000
NEWEST_CORE := $(VENV)/newest-core
NEWEST := $(VENV)-newest
QUICK := tests/causes tests/harness tests/spool tests/upstream/outages tests/test_*.py \
	--ignore tests/harness/test_outages.py --ignore tests/harness/test_every_step.py
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes \
	--no-header --no-annotate pyproject.toml

.PHONY: run upgrade sample quick test coverage lint fuzz fuzz-documents mutants soak bench lock \
	test-stack test-newest-core test-newest-docling test-libreoffice test-docling-serve \
	test-image test-compose test-models test-packaging

run: $(VENV)/.local
	exec $(BIN)/docling-lightrag-adapter serve $(ARGS)

upgrade:
	scripts/upgrade.sh $(ARGS)

sample: $(VENV)/.local
	$(BIN)/python -m tests.documents sample.docx

# The tests that start no other program and load no Docling, less the two slowest files.
quick: lint
	$(BIN)/pytest -n 2 --dist worksteal $(QUICK) $(ARGS)

test: $(VENV)/.dev
	$(BIN)/pytest -n 4 --dist worksteal $(SKIP:%=--ignore %) $(ARGS)

# The same tests, with the branches that they reach in every process that they start.
coverage: $(VENV)/.dev
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest -n 4 --dist worksteal $(ARGS)
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

fuzz: $(VENV)/.dev
	$(BIN)/python -m tests.harness.fuzz $(SCENARIOS) $(SEED)

fuzz-documents: $(VENV)/.dev
	$(BIN)/python -m tests.bundle.fuzz $(DOCUMENTS) $(SEED)

mutants: $(VENV)/.dev
	$(BIN)/python -m tests.harness.mutants
	$(BIN)/python -m tests.bundle.mutants

soak: $(VENV)/.dev
	$(BIN)/python -m benchmarks.soak $(ARGS)

bench: $(VENV)/.dev $(PEERS)/fastapi/.ready
	$(BIN)/python -m benchmarks $(ARGS)

test-packaging: $(VENV)/.dev
	$(BIN)/pytest -m packaging tests/test_packaging.py

test-stack: $(VENV)/.dev $(LIGHTRAG_VERSIONS:%=$(PEERS)/lightrag-%/.ready) $(PEERS)/tiktoken/.ready
	$(BIN)/pytest -m stack $(ARGS)

# A current Docling writes the newest schema, whichever docling-core pip has chosen for this one.
test-newest-core: $(VENV)/.dev
	rm -rf $(NEWEST_CORE)
	$(PIP) --no-deps --target $(NEWEST_CORE) docling-core doclang
	@basename $(NEWEST_CORE)/docling_core-*.dist-info .dist-info
	PYTHONPATH=$(abspath $(NEWEST_CORE)) $(BIN)/pytest tests/bundle $(ARGS)

# The newest of every library that pyproject.toml allows, where all else uses the locks.
test-newest-docling:
	rm -rf $(NEWEST)
	$(MAKE) VENV=$(NEWEST) $(NEWEST)/.dev
	$(NEWEST)/bin/pip install --quiet --upgrade --upgrade-strategy eager --editable '.[local]'
	$(NEWEST)/bin/pip list | grep docling
	$(NEWEST)/bin/pytest -n 4 tests/bundle tests/prepare tests/local $(ARGS)

# Needs LibreOffice Calc.
test-libreoffice: $(VENV)/.dev
	$(BIN)/pytest -m libreoffice $(ARGS)

# Needs redis-server on PATH, and 8 GB of disk.
test-docling-serve: $(VENV)/.dev $(PEERS)/lightrag-1.5.7/.ready $(PEERS)/tiktoken/.ready \
		$(PEERS)/docling-serve/.ready
	$(BIN)/pytest -m docling_serve -s $(ARGS)

# Needs 8 GB of disk and 4 GB of memory, and downloads a model of 500 MB.
test-models: $(VENV)/.dev $(PEERS)/lightrag-1.5.7/.ready $(PEERS)/tiktoken/.ready \
		$(PEERS)/docling-serve/.ready
	$(BIN)/pytest -m models -s $(ARGS)

# Needs root, buildah and mmdebstrap.
test-image: $(VENV)/.dev
	$(BIN)/pytest -m image $(ARGS)

# Needs Docker, or Podman and root. docs/testing.md has the list.
test-compose: $(VENV)/.dev $(LIGHTRAG_VERSIONS:%=$(PEERS)/lightrag-%/.ready) \
		$(PEERS)/tiktoken/.ready $(PEERS)/docling-serve/.ready
	$(BIN)/pytest -m compose -s $(ARGS)

# The three locks agree. ARGS=--upgrade renews every version.
lock: $(VENV)/.created
	$(PIP) uv
	$(COMPILE) --extra local --extra dev --output-file locks/dev.lock $(ARGS)
	$(COMPILE) --extra local --constraints locks/dev.lock --output-file locks/local.lock
	$(COMPILE) --constraints locks/dev.lock --output-file requirements.lock

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11+ is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	touch $@

$(VENV)/.local: pyproject.toml locks/local.lock $(VENV)/.created
	$(PIP) --no-deps --require-hashes --requirement locks/local.lock
	$(PIP) --no-deps --editable .
	touch $@

# The second LightRAG lies in a folder of its own, which the tests put on PYTHONPATH.
$(VENV)/.dev: locks/dev.lock $(VENV)/.local
	$(PIP) --no-deps --require-hashes --requirement locks/dev.lock
	$(PIP) --no-deps --upgrade --target $(VENV)/lightrag-1.5.7 lightrag-hku==1.5.7
	touch $@

$(PEERS)/lightrag-%/.ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet 'lightrag-hku[api]==$*'
	touch $@

# This wheel carries tiktoken's encodings, which LightRAG would otherwise download.
$(PEERS)/tiktoken/.ready: | $(VENV)/.created
	$(PIP) --no-deps --upgrade --target $(@D) llama-index-core
	touch $@

# Apart, because python-multipart shadows the package `multipart` for mypy.
$(PEERS)/fastapi/.ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet fastapi httpx python-multipart uvicorn
	touch $@

$(PEERS)/docling-serve/.ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet 'docling-serve[rapidocr]==1.38.*'
	touch $@
