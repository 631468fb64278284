"""Write a SmolLM2 safetensors folder as an F16 GGUF v3 file, with NumPy alone.

Usage: smollm_to_gguf.py FOLDER FILE
"""

import json
import struct
import sys
from pathlib import Path

import numpy as np

ALIGNMENT = 32
TENSOR_NAMES = {
    "model.layers": "blk",
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "lm_head": "output",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.o_proj": "attn_output",
    **{f"self_attn.{part}_proj": f"attn_{part}" for part in "qkv"},
    **{f"mlp.{part}_proj": f"ffn_{part}" for part in ("gate", "up", "down")},
}


def packed_text(text):
    return struct.pack("<Q", len(text.encode())) + text.encode()


def packed_value(value):
    """A value after the number by which GGUF knows its type."""
    if isinstance(value, str):
        return struct.pack("<I", 8) + packed_text(value)
    if not isinstance(value, list):
        code, layout = {int: (4, "I"), float: (6, "f"), bool: (7, "?")}[type(value)]
        return struct.pack(f"<I{layout}", code, value)
    code, pack = (5, struct.Struct("<i").pack) if isinstance(value[0], int) else (8, packed_text)
    return struct.pack("<IIQ", 9, code, len(value)) + b"".join(map(pack, value))


def metadata(folder, config):
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    chat = json.loads((folder / "tokenizer_config.json").read_text())
    vocabulary = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    merges = tokenizer["model"]["merges"]
    return {
        "general.architecture": "llama",
        "general.name": folder.name,
        "general.file_type": 1,
        "llama.block_count": config["num_hidden_layers"],
        "llama.context_length": config["max_position_embeddings"],
        "llama.embedding_length": config["hidden_size"],
        "llama.feed_forward_length": config["intermediate_size"],
        "llama.attention.head_count": config["num_attention_heads"],
        "llama.attention.head_count_kv": config["num_key_value_heads"],
        "llama.attention.layer_norm_rms_epsilon": float(config["rms_norm_eps"]),
        "llama.rope.freq_base": float(config["rope_theta"]),
        "llama.rope.dimension_count": config["hidden_size"] // config["num_attention_heads"],
        "llama.vocab_size": len(vocabulary),
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.tokens": vocabulary,
        "tokenizer.ggml.token_type": [3 if token in special else 1 for token in vocabulary],
        "tokenizer.ggml.merges": [m if isinstance(m, str) else " ".join(m) for m in merges],
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.ggml.add_bos_token": False,
        "tokenizer.chat_template": chat["chat_template"],
    }


def tensors(folder, config):
    """Each tensor under llama.cpp's name. They are BF16, which NumPy cannot read by itself."""
    raw = np.memmap(folder / "model.safetensors", np.uint8, "r")
    start = 8 + int(raw[:8].view("<u8")[0])
    index = json.loads(bytes(raw[8:start]))
    index.pop("__metadata__", None)
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in index.items():
        assert tensor["dtype"] == "BF16"
        first, end = (start + offset for offset in tensor["data_offsets"])
        bits = raw[first:end].view("<u2").astype("<u4") << 16
        weights = bits.view("<f4").reshape(tensor["shape"])
        # llama.cpp rotates adjacent pairs; Hugging Face stores each head as two halves.
        if count := heads.get(name.split(".")[-2]):
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.transpose(0, 2, 1, 3).reshape(weights.shape)
        for old, new in TENSOR_NAMES.items():
            name = name.replace(old, new)
        yield name, weights.astype("<f2" if weights.ndim == 2 else "<f4")


def aligned(data):
    return data + bytes(-len(data) % ALIGNMENT)


def convert(folder, file):
    config = json.loads((folder / "config.json").read_text())
    facts = [packed_text(k) + packed_value(v) for k, v in metadata(folder, config).items()]
    headers, blobs = [], []
    for name, weights in tensors(folder, config):
        place = (weights.ndim, *weights.shape[::-1], weights.ndim - 1, sum(map(len, blobs)))
        headers.append(packed_text(name) + struct.pack(f"<I{weights.ndim}QIQ", *place))
        blobs.append(aligned(weights.tobytes()))
    start = b"GGUF" + struct.pack("<IQQ", 3, len(headers), len(facts))
    with file.open("wb") as stream:
        stream.writelines([aligned(b"".join([start, *facts, *headers])), *blobs])


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
