"""Runs in LightRAG's own environment: its server's path from an uploaded file to stored chunks.

Only the language model and the embeddings are stand-ins. Neither has a say in what a chunk holds.
Standard input maps the folder of each trial to its variables.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

import numpy
from lightrag import LightRAG
from lightrag.api.routers.document_routes import pipeline_enqueue_file
from lightrag.utils import EmbeddingFunc


async def find_no_entities(*_, **__):
    return "<|COMPLETE|>"


async def embed(texts, **_):
    return numpy.ones((len(texts), 4))


async def index(folder, variables):
    inputs = folder / "inputs" / folder.name
    os.environ.update(variables, INPUT_DIR=str(inputs.parent))
    rag = LightRAG(
        working_dir=str(folder),
        workspace=folder.name,
        llm_model_func=find_no_entities,
        embedding_func=EmbeddingFunc(4, embed),
        entity_extract_max_gleaning=0,
        enable_llm_cache_for_entity_extract=False,
    )
    await rag.initialize_storages()
    for file in sorted(inputs.iterdir()):
        await pipeline_enqueue_file(rag, file)
    await rag.apipeline_process_enqueue_documents()
    await rag.finalize_storages()


async def main():
    for folder, variables in json.load(sys.stdin).items():
        await index(Path(folder), variables)


if __name__ == "__main__":
    asyncio.run(main())
