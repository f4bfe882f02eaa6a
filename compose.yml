# Copy .env.example to .env first. docs/deploying.md explains the choices.
# No service reads .env as a whole: each is given its own variables, and LightRAG never the token.
name: docling-lightrag

x-token: &token ${DOCLING_API_TOKEN:?set it in .env to a long random secret, or to the token of your Atlas}

# LightRAG starts without any of these keys, and then serves anyone or fails every document.
# Compose 2 evaluates the inner test whatever the outer one says, and so always asks for the keys.
x-keys-are-set:
  - ${LIGHTRAG_IS_OFF:-${LIGHTRAG_API_KEY:?set it in .env to a long random secret. If lightrag.env has it, move it from there, with every other variable that compose.yml names}}
  - ${LLM_NEEDS_KEY:+${LLM_BINDING_API_KEY:?set it in .env, to any word if the server asks for no key}}
  - ${EMBEDDING_NEEDS_KEY:+${EMBEDDING_BINDING_API_KEY:?set it in .env, to any word if the server asks for no key}}

services:
  docling-lightrag-adapter:
    build: .
    scale: ${DOCLING_ADAPTER_SCALE:-1}
    restart: unless-stopped
    environment:
      DOCLING_API_TOKEN: *token
      DOCLING_ADAPTER_UPSTREAM_KIND: ${DOCLING_ADAPTER_UPSTREAM_KIND:-}
      DOCLING_ADAPTER_UPSTREAM_ENDPOINT: ${DOCLING_ADAPTER_UPSTREAM_ENDPOINT:-}
      # Empty means the adapter's own default.
      DOCLING_CONCURRENCY: ${DOCLING_CONCURRENCY:-}
      DOCLING_MAX_FILE_SIZE: ${DOCLING_MAX_FILE_SIZE:-}
      DOCLING_UPLOAD_TIMEOUT_SECONDS: ${DOCLING_UPLOAD_TIMEOUT_SECONDS:-}
      DOCLING_INFERENCE_TIMEOUT_SECONDS: ${DOCLING_INFERENCE_TIMEOUT_SECONDS:-}
      DOCLING_ADAPTER_MAX_JOBS: ${DOCLING_ADAPTER_MAX_JOBS:-}
      DOCLING_ADAPTER_MAX_RESULT_BYTES: ${DOCLING_ADAPTER_MAX_RESULT_BYTES:-}
      DOCLING_ADAPTER_MAX_INFLATED_BYTES: ${DOCLING_ADAPTER_MAX_INFLATED_BYTES:-}
      DOCLING_ADAPTER_MAX_CONNECTIONS: ${DOCLING_ADAPTER_MAX_CONNECTIONS:-}
      DOCLING_ADAPTER_UPSTREAM_MAX_ATTEMPTS: ${DOCLING_ADAPTER_UPSTREAM_MAX_ATTEMPTS:-}
      DOCLING_ADAPTER_UPSTREAM_BACKOFF_SECONDS: ${DOCLING_ADAPTER_UPSTREAM_BACKOFF_SECONDS:-}
      DOCLING_ADAPTER_DOWNLOAD_TIMEOUT_SECONDS: ${DOCLING_ADAPTER_DOWNLOAD_TIMEOUT_SECONDS:-}
      DOCLING_ADAPTER_RESULT_TTL_SECONDS: ${DOCLING_ADAPTER_RESULT_TTL_SECONDS:-}
      DOCLING_ADAPTER_ABANDON_AFTER_SECONDS: ${DOCLING_ADAPTER_ABANDON_AFTER_SECONDS:-}
      DOCLING_ADAPTER_ADMISSION_WAIT_SECONDS: ${DOCLING_ADAPTER_ADMISSION_WAIT_SECONDS:-}
      DOCLING_ADAPTER_OUTAGE_WAIT_SECONDS: ${DOCLING_ADAPTER_OUTAGE_WAIT_SECONDS:-}
      # The adapter ignores LightRAG's force_ocr, which is on unless it is switched off.
      DOCLING_ADAPTER_UPSTREAM_OPTIONS: ${DOCLING_FORCE_OCR:+force_ocr=${DOCLING_FORCE_OCR},}${DOCLING_ADAPTER_UPSTREAM_OPTIONS:-}
      DOCLING_ADAPTER_RECOVER_TEXT: ${DOCLING_ADAPTER_RECOVER_TEXT:-}
      DOCLING_ADAPTER_LOG_FILE_NAMES: ${DOCLING_ADAPTER_LOG_FILE_NAMES:-}
      DOCLING_ADAPTER_LOG_FORMAT: ${DOCLING_ADAPTER_LOG_FORMAT:-}
      DOCLING_ADAPTER_LOG_LEVEL: ${DOCLING_ADAPTER_LOG_LEVEL:-}
    networks: [docling-lightrag-network]
    extra_hosts: ["host.docker.internal:host-gateway"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    tmpfs: ["/tmp:size=${DOCLING_ADAPTER_TMPFS_SIZE:-512m},mode=1777"]
    # The tmpfs counts as memory, so no fixed limit would suit every size of it.
    mem_limit: ${DOCLING_ADAPTER_MEMORY_LIMIT:-0}
    pids_limit: 256 # threads count too
    stop_grace_period: 15s
    depends_on:
      docling-serve: {condition: service_healthy, required: false}
      docling-gpu: {condition: service_started, required: false}

  lightrag:
    image: ${LIGHTRAG_IMAGE:-ghcr.io/hkuds/lightrag:v1.5.7}
    scale: ${LIGHTRAG_SCALE:-1}
    restart: unless-stopped
    ports: ["${LIGHTRAG_BIND:-127.0.0.1}:${LIGHTRAG_PORT:-9621}:9621"]
    env_file:
      - {path: lightrag.env, required: false} # settings of LightRAG's that are not named below
    environment:
      LIGHTRAG_API_KEY: ${LIGHTRAG_API_KEY:-}
      WHITELIST_PATHS: ${WHITELIST_PATHS-/health}
      CORS_ORIGINS: ${CORS_ORIGINS:-}
      DOCLING_ENDPOINT: ${LIGHTRAG_DOCLING_ENDPOINT:-}
      # LightRAG refuses to start with a rule for Docling and no endpoint.
      LIGHTRAG_PARSER: ${LIGHTRAG_DOCLING_ENDPOINT:+${LIGHTRAG_PARSER:-*:docling-P}}
      # Its cache of results notices neither another Docling nor a newer adapter.
      LIGHTRAG_FORCE_REPARSE_DOCLING: ${LIGHTRAG_FORCE_REPARSE_DOCLING:-true}
      # LightRAG only records this with each result. The adapter's options above decide.
      DOCLING_FORCE_OCR: ${DOCLING_FORCE_OCR:-false}
      # Each is your own value, or else that of compose-env, or else one that is safe.
      DOCLING_ADDITIONAL_SUFFIXES: ${DOCLING_ADDITIONAL_SUFFIXES:-${LIGHTRAG_DOCLING_ADDITIONAL_SUFFIXES:-eml,msg,ics,odt,ods,odp,docm,dotx,dotm,pptm,ppsx,ppsm,potx,potm,xlsm,xltx,xltm,htm,mht,mhtml,epub,csv,markdown,qmd,rmd,adoc,asciidoc,vtt,tif,gif}}
      DOCLING_MAX_POLLS: ${DOCLING_MAX_POLLS:-${LIGHTRAG_DOCLING_MAX_POLLS:-17280}}
      MAX_PARALLEL_PARSE_DOCLING: ${MAX_PARALLEL_PARSE_DOCLING:-${LIGHTRAG_MAX_PARALLEL_PARSE_DOCLING:-${DOCLING_ADAPTER_MAX_JOBS:-2}}}
      MAX_UPLOAD_SIZE: ${MAX_UPLOAD_SIZE:-${LIGHTRAG_MAX_UPLOAD_SIZE:-104857600}}
      # LightRAG takes an empty host or model for the real one, and not for its default.
      LLM_BINDING: ${LLM_BINDING:-openai}
      LLM_BINDING_HOST: ${LLM_BINDING_HOST:?set it in .env to the URL of your language model}
      LLM_BINDING_API_KEY: ${LLM_BINDING_API_KEY:-}
      LLM_MODEL: ${LLM_MODEL:?set it in .env to the name of your language model}
      EMBEDDING_BINDING: ${EMBEDDING_BINDING:-openai}
      EMBEDDING_BINDING_HOST: ${EMBEDDING_BINDING_HOST:?set it in .env to the URL of your embedding model}
      EMBEDDING_BINDING_API_KEY: ${EMBEDDING_BINDING_API_KEY:-}
      EMBEDDING_MODEL: ${EMBEDDING_MODEL:?set it in .env to the name of your embedding model}
      EMBEDDING_DIM: ${EMBEDDING_DIM:-1536}
      WORKING_DIR: /app/data/rag_storage
      INPUT_DIR: /app/data/inputs
    volumes:
      - lightrag-storage:/app/data/rag_storage
      - lightrag-inputs:/app/data/inputs
    networks: [default, docling-lightrag-network]
    extra_hosts: ["host.docker.internal:host-gateway"]
    stop_grace_period: 2m # in mid-batch it needs far more than the usual 10 s to save its state
    depends_on:
      docling-lightrag-adapter: {condition: service_healthy, required: false}

  # The command `load`, on the network where it can ask the adapter for warnings. `up` leaves it out.
  load:
    profiles: [load]
    build: .
    entrypoint:
      - docling-lightrag-adapter
      - load
      - --url=http://lightrag:9621
      - --adapter=http://docling-lightrag-adapter:8000
    working_dir: /documents
    environment:
      LIGHTRAG_API_KEY: ${LIGHTRAG_API_KEY:-}
      XDG_CACHE_HOME: /var/tmp # any user may write there
    volumes:
      - load-records:/var/tmp
    networks: [docling-lightrag-network]
    healthcheck: {disable: true}
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  docling-serve:
    profiles: [docling-serve]
    image: ${DOCLING_SERVE_IMAGE:-ghcr.io/docling-project/docling-serve-cpu:v1.38.2}
    restart: unless-stopped
    environment:
      DOCLING_SERVE_API_KEY: *token
      DOCLING_SERVE_ENG_LOC_SHARE_MODELS: "true"
    # Its memory grows with every page. At the limit it is restarted, and gets its documents again.
    mem_limit: ${DOCLING_SERVE_MEMORY_LIMIT:-8g}
    networks: [docling-lightrag-network]
    healthcheck:
      # One string for the shell, because Podman splits the words of a list again at every space.
      test: python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:5001/ready')"
      interval: 10s
      start_period: 5m

  docling-gpu:
    profiles: [docling-gpu]
    image: ${DOCLING_ATLAS_IMAGE:-docling-gpu} # your own build of Atlas Docling
    restart: unless-stopped # it exits after a conversion that misses its deadline
    environment:
      DOCLING_API_TOKEN: *token
      DOCLING_CONCURRENCY: ${DOCLING_CONCURRENCY:-1}
      # It reads plain integers only, so it gets the adapter's limits as compose-env writes them.
      DOCLING_MAX_FILE_SIZE: ${DOCLING_ATLAS_MAX_FILE_SIZE:-52428800}
      DOCLING_INFERENCE_TIMEOUT_SECONDS: ${DOCLING_ATLAS_TIMEOUT_SECONDS:-900}
    volumes:
      - docling-models:${DOCLING_ATLAS_CACHE_DIR:-/root/.cache}
    networks: [docling-lightrag-network]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

networks:
  docling-lightrag-network:

volumes:
  lightrag-storage:
  lightrag-inputs:
  docling-models:
  load-records:
