"""mem0's side of `speed.py`, run by the interpreter of mem0's own environment.

It keeps raw turns (`infer=False`) in its default local Qdrant store, with the ONNX build of
all-MiniLM-L6-v2. Nothing is sent anywhere.
"""

import json
import os
import shutil
import sys
import time
import uuid
from functools import partial
from pathlib import Path

from speed import peak_megabytes, timed

_, _, SIDE, SCRATCH = sys.argv
MODEL = Path(SCRATCH, "onnx")
os.environ |= {
    "MEM0_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
    "MEM0_DIR": f"{SCRATCH}/mem0",
}


def fetch_model():
    from huggingface_hub import hf_hub_download

    MODEL.mkdir(exist_ok=True)
    small_files = [
        "config.json",
        "tokenizer.json",
        "tokenizer_config.json",
        "special_tokens_map.json",
    ]
    for name in ["onnx/model.onnx", *small_files]:
        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), MODEL)


def opened(name):
    from fastembed.common.model_management import ModelManagement

    # mem0 has no setting for a model's folder. Its BM25 needs no files but a list of stop words.
    ModelManagement.download_model = classmethod(lambda *_, **__: MODEL)
    from mem0 import Memory

    store = {"path": f"{SCRATCH}/{name}", "on_disk": True, "embedding_model_dims": 384}
    return Memory.from_config(
        {
            "embedder": {
                "provider": "fastembed",
                "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"},
            },
            "vector_store": {"provider": "qdrant", "config": store},
            "llm": {"provider": "openai", "config": {"api_key": "unused"}},
            "history_db_path": f"{SCRATCH}/{name}.db",
        }
    )


def search(memory, query):
    assert memory.search(query, filters={"user_id": "table"}, top_k=10, threshold=0)["results"]


def message(turn):
    return {"role": "user", "name": turn["speaker"], "content": turn["text"]}


def small(work):
    fetch_model()
    memory, start = opened("small"), time.perf_counter()
    memory.add([*map(message, work["chat"])], user_id="table", infer=False)
    return {
        "import": len(work["chat"]) / (time.perf_counter() - start),
        "recall_small": timed(partial(search, memory), work["chat_queries"][:60]),
        "add": timed(
            lambda t: memory.add([message(t)], user_id="table", infer=False), work["chat"][:50]
        ),
        "memory": peak_megabytes(),
    }


def large(work):
    """Filled in batches below `add`, which would take half an hour. Only the search is timed."""
    fetch_model()
    memory = opened("large")
    texts = sorted((turn["text"] for turn in work["table"][:50_000]), key=len)
    held = memory.vector_store.client.count(memory.vector_store.collection_name).count
    for start in range(held, len(texts), 500):
        batch = texts[start : start + 500]
        vectors = [each.tolist() for each in memory.embedding_model.dense_model.embed(batch, 50)]
        payloads = [{"data": text, "text_lemmatized": text, "user_id": "table"} for text in batch]
        memory.vector_store.insert(vectors, payloads, [str(uuid.uuid4()) for _ in batch])
    return {"recall_half": timed(partial(search, memory), work["table_queries"][::20])}


if SIDE == "cold":
    search(opened("small"), "What did they talk about?")
else:
    work = json.loads(Path(SCRATCH, "work.json").read_text())
    print(json.dumps({"small": small, "large": large}[SIDE](work)))
