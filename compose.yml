# Copy .env.example to .env first. docs/deploying.md explains the choices.
# No service reads .env as a whole: each is given its own variables, and LightRAG never the token.
name: docling-lightrag

x-token: &token ${DOCLING_API_TOKEN:?set it in .env to a long random secret, or to the token of your Atlas}

services:
  docling-lightrag-adapter:
    build: .
    scale: ${DOCLING_ADAPTER_SCALE:-1}
    restart: unless-stopped
    environment:
      DOCLING_API_TOKEN: *token
      DOCLING_ADAPTER_UPSTREAM_KIND: ${DOCLING_ADAPTER_UPSTREAM_KIND:-}
      DOCLING_ADAPTER_UPSTREAM_ENDPOINT: ${DOCLING_ADAPTER_UPSTREAM_ENDPOINT:-}
      # Abandonment frees a slot before a waiting submit gives up, and both fit in LightRAG's 120 s.
      DOCLING_ADAPTER_ABANDON_AFTER_SECONDS: ${DOCLING_ADAPTER_ABANDON_AFTER_SECONDS:-60}
      DOCLING_ADAPTER_ADMISSION_WAIT_SECONDS: ${DOCLING_ADAPTER_ADMISSION_WAIT_SECONDS:-100}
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
    networks: [docling-lightrag-network]
    extra_hosts: ["host.docker.internal:host-gateway"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    tmpfs: ["/tmp:size=${DOCLING_ADAPTER_TMPFS_SIZE:-512m},mode=1777"]
    stop_grace_period: 15s
    depends_on:
      docling-serve: {condition: service_healthy, required: false}
      docling-gpu: {condition: service_started, required: false}

  lightrag:
    image: ${LIGHTRAG_IMAGE:-ghcr.io/hkuds/lightrag:v1.5.4}
    scale: ${LIGHTRAG_SCALE:-1}
    restart: unless-stopped
    ports: ["${LIGHTRAG_BIND:-127.0.0.1}:${LIGHTRAG_PORT:-9621}:9621"]
    env_file:
      - {path: lightrag.env, required: false} # any further settings of LightRAG's
    environment:
      DOCLING_ENDPOINT: ${LIGHTRAG_DOCLING_ENDPOINT:-}
      # LightRAG refuses to start with a rule for Docling and no endpoint.
      LIGHTRAG_PARSER: "${LIGHTRAG_DOCLING_ENDPOINT:+${LIGHTRAG_PARSER:-*:docling}}"
      DOCLING_FORCE_OCR: ${DOCLING_FORCE_OCR:-false}
      LLM_BINDING: ${LLM_BINDING:-openai}
      LLM_BINDING_HOST: ${LLM_BINDING_HOST:-}
      LLM_BINDING_API_KEY: ${LLM_BINDING_API_KEY:-}
      LLM_MODEL: ${LLM_MODEL:-}
      EMBEDDING_BINDING: ${EMBEDDING_BINDING:-openai}
      EMBEDDING_BINDING_HOST: ${EMBEDDING_BINDING_HOST:-}
      EMBEDDING_BINDING_API_KEY: ${EMBEDDING_BINDING_API_KEY:-}
      EMBEDDING_MODEL: ${EMBEDDING_MODEL:-}
      EMBEDDING_DIM: ${EMBEDDING_DIM:-1536}
      WORKING_DIR: /app/data/rag_storage
      INPUT_DIR: /app/data/inputs
    volumes:
      - lightrag-storage:/app/data/rag_storage
      - lightrag-inputs:/app/data/inputs
    networks: [default, docling-lightrag-network]
    extra_hosts: ["host.docker.internal:host-gateway"]
    depends_on:
      docling-lightrag-adapter: {condition: service_healthy, required: false}

  docling-serve:
    profiles: [docling-serve]
    image: ${DOCLING_SERVE_IMAGE:-ghcr.io/docling-project/docling-serve-cpu:v1.38.2}
    restart: unless-stopped
    environment:
      DOCLING_SERVE_API_KEY: *token
    networks: [docling-lightrag-network]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5001/ready')"]
      interval: 10s
      start_period: 5m

  docling-gpu:
    profiles: [docling-gpu]
    image: ${DOCLING_GPU_IMAGE:-docling-gpu} # your own build of Atlas Docling
    restart: unless-stopped # it exits after a conversion that misses its deadline
    environment:
      DOCLING_API_TOKEN: *token
      DOCLING_CONCURRENCY: ${DOCLING_CONCURRENCY:-1}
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
