"""Baseline: the relay as one would first write it, with `UploadFile` and `FileResponse`.

`python -m benchmarks.fastapi_relay PORT DOCLING_URL SPOOL`
"""

import sys
import tempfile
from pathlib import Path

import httpx
import uvicorn
from fastapi import FastAPI, UploadFile
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

app = FastAPI()
SUCCESS = {"task_id": "1", "task_status": "success"}


@app.post("/v1/convert/file/async")
async def submit(files: UploadFile):
    document = {"file": (files.filename, files.file)}
    async with CLIENT.stream("POST", "/internal/lightrag/bundle", files=document) as response:
        with RESULT.open("wb") as file:  # noqa: ASYNC230 (the cheapest way, in its favour)
            async for chunk in response.aiter_bytes():
                file.write(chunk)
    return SUCCESS


@app.get("/health")
@app.get("/v1/status/poll/1")
async def poll():
    return SUCCESS


@app.get("/v1/result/1")
async def result():
    return FileResponse(RESULT, background=BackgroundTask(RESULT.unlink))


if __name__ == "__main__":
    CLIENT = httpx.AsyncClient(base_url=sys.argv[2], timeout=60, trust_env=False)
    RESULT = Path(sys.argv[3], "relay-result")
    tempfile.tempdir = sys.argv[3]
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="error")
