# Any image with Python 3.11 to 3.14 and its venv module will do.
ARG BASE_IMAGE=python:3.13-slim
FROM ${BASE_IMAGE}

COPY requirements.lock /opt/adapter/
RUN python3 -m venv /opt/adapter \
    && /opt/adapter/bin/pip install --no-cache-dir --require-hashes -r /opt/adapter/requirements.lock

# Copied rather than built, because a build would fetch a backend that the lock does not pin.
# With -P, Python imports nothing from the working folder, which for `load` holds the documents.
COPY trio_adapter /opt/adapter/src/trio_adapter
RUN cd /opt/adapter \
    && echo /opt/adapter/src > "$(echo lib/python3*/site-packages)/adapter.pth" \
    && printf '#!/bin/sh\nexec /opt/adapter/bin/python -P -m trio_adapter "$@"\n' > bin/docling-lightrag-adapter \
    && chmod 755 bin/docling-lightrag-adapter \
    && bin/python -m compileall -q src \
    && chmod -R a+rX src

ENV PATH=/opt/adapter/bin:/usr/local/bin:/usr/bin:/bin \
    DOCLING_ADAPTER_HOST=0.0.0.0 \
    DOCLING_ADAPTER_UPSTREAM_ENDPOINT=http://docling-gpu:8000/internal/lightrag/bundle

USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["python", "-c", \
    "import http.client, os; p = os.environ.get('DOCLING_ADAPTER_PORT', '').strip(); c = http.client.HTTPConnection('127.0.0.1', int(p) if p.isdigit() else 8000); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["docling-lightrag-adapter"]
CMD ["serve"]
