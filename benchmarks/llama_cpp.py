"""llama.cpp's server as a peer: Q8_0 weights, a slot for each draw, and one copy of the prompt."""

import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import Request, urlopen

import gguf
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer


def convert(name: str, path: Path) -> None:
    """For Llama's architecture with a byte-level vocabulary, as SmolLM2 has."""
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(name),
        AutoTokenizer.from_pretrained(name),
    )
    config, writer = model.config, gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(range(config.vocab_size)))
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_eos_token_id(tokenizer.eos_token_id)
    names, kind = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, 999), gguf.GGMLQuantizationType
    for key, weight in model.requires_grad_(False).float().named_parameters():
        if "q_proj" in key or "k_proj" in key:  # llama.cpp rotates neighbours, not halves
            weight = (
                weight.unflatten(0, (-1, 2, config.head_dim // 2)).transpose(1, 2).flatten(0, 2)
            )
        stored = kind.Q8_0 if weight.ndim == 2 else kind.F32
        own = names.get_name(key, try_suffixes=[".weight"]) or key
        writer.add_tensor(own, gguf.quantize(weight.numpy(), stored), raw_dtype=stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def server(
    program: str, weights: Path, slots: int, *more: str
) -> Iterator[Callable[..., list[list[int]]]]:
    """Gives a function from a prompt's ids, a number of draws and a length limit to their ids."""
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]

    def sample(ids: list[int], draws: int, limit: int, **options: float) -> list[list[int]]:
        # It has no epsilon sampling. This is the same cut where the best token has a half.
        body = {"samplers": ["top_k", "min_p"], "top_k": 50, "min_p": 0.04, "return_tokens": True}
        body |= {"prompt": ids, "n_cmpl": draws, "n_predict": limit, **options}
        request = Request(f"http://127.0.0.1:{port}/completion", json.dumps(body).encode())
        with urlopen(request) as reply:
            found = json.load(reply)
        return [draw["tokens"] for draw in (found if draws > 1 else [found])]

    options = f"--host 127.0.0.1 --port {port} --parallel {slots} --ctx-size {256 * slots}"
    options += f" --threads {torch.get_num_threads()} --cache-ram 0 --log-disable"
    with subprocess.Popen([program, "--model", weights, *options.split(), *more]) as process:
        try:
            while process.poll() is None:
                time.sleep(0.5)
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                    break
            yield sample
        finally:
            process.kill()
