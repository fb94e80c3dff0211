"""Convert a SmolLM2 or SmolLM3 checkpoint (bf16 safetensors) to a 4-bit GGUF file, without torch."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Kind = gguf.GGMLQuantizationType

# By the checkpoint's `model_type`: llama.cpp's names for the architecture and for the pre-tokenizer.
FAMILIES = {"llama": (gguf.MODEL_ARCH.LLAMA, "smollm"), "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe")}


def convert(checkpoint: Path, target: Path) -> None:
    config = json.loads((checkpoint / "config.json").read_bytes())
    architecture, pre_tokenizer = FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _describe_network(writer, config)
    _describe_tokenizer(writer, checkpoint, pre_tokenizer)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in chain.from_iterable(map(_tensors, sorted(checkpoint.glob("*.safetensors")))):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows of a head; the checkpoint rotates its two halves.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        # The embeddings double as the output layer, where 4 bits cost the most accuracy.
        kind = Kind.F32 if tensor.ndim == 1 else Kind.Q8_0 if "embed_tokens" in name else Kind.Q4_0
        stored = names.get_name(name, try_suffixes=(".weight",))
        assert stored, name
        writer.add_tensor(stored, gguf.quants.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path, pre_tokenizer: str) -> None:
    tokenizer = json.loads((checkpoint / "tokenizer.json").read_bytes())
    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(ids, key=ids.get)
    types = {
        token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED for token in added
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types([types.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_add_bos_token(False)
    special = gguf.SpecialVocab(checkpoint, load_merges=True)
    if (template := checkpoint / "chat_template.jinja").exists():
        special.chat_template = _no_think(template.read_text(encoding="utf-8"))
    special.add_to_gguf(writer)


def _no_think(template: str) -> str:
    """SmolLM3's chat template, set to `/no_think` and without today's date.

    Thinking would take minutes a reply on a CPU, and the date would give one seed other replies each day.
    """
    lines = [line for line in template.splitlines() if "Today Date" not in line]
    return "\n".join(["{%- set enable_thinking = false -%}", *lines])


def _tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """numpy has no bf16, which is the upper half of a float32."""
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        index = json.loads(file.read(size))
        index.pop("__metadata__", None)
        for name, entry in index.items():
            begin, end = entry["data_offsets"]
            file.seek(8 + size + begin)
            halves = np.frombuffer(file.read(end - begin), dtype="<u2")
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
