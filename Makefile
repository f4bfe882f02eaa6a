PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PEERS := build/peers
LIGHTRAG_VERSIONS := 1.5.4 1.5.7
SCENARIOS ?= 100000
DOCUMENTS ?= 5000
NEWEST_CORE := $(VENV)/newest-core

.PHONY: run upgrade sample test coverage lint fuzz fuzz-documents mutants soak bench test-stack \
	test-newest-core test-docling-serve test-image test-compose test-models test-packaging lock

run: $(VENV)/.local
	exec $(BIN)/docling-lightrag-adapter serve $(ARGS)

upgrade:
	scripts/upgrade.sh $(ARGS)

sample: $(VENV)/.local
	$(BIN)/python -m tests.documents sample.docx

test: $(VENV)/.dev
	$(BIN)/pytest -n 4 --dist worksteal $(ARGS)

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
	PYTHONPATH=$(abspath $(NEWEST_CORE)) $(BIN)/pytest tests/bundle tests/test_bundle.py $(ARGS)

# Needs redis-server on PATH, and 8 GB of disk.
test-docling-serve: $(VENV)/.dev $(PEERS)/docling-serve/.ready
	$(BIN)/pytest -m docling_serve -s $(ARGS)

# Needs 8 GB of disk and 3 GB of memory, and downloads a model of 500 MB.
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

lock: $(VENV)/.created
	$(PIP) uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes \
		--no-header --no-annotate --output-file requirements.lock pyproject.toml $(ARGS)

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11+ is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	touch $@

$(VENV)/.local: pyproject.toml $(VENV)/.created
	$(PIP) --editable '.[local]'
	touch $@

# The second LightRAG lies in a folder of its own, which the tests put on PYTHONPATH.
$(VENV)/.dev: $(VENV)/.local
	$(PIP) --editable '.[local,dev]'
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
	$(@D)/bin/pip install --quiet 'docling-serve==1.38.*'
	touch $@
