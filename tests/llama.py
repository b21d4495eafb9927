"""A real llama-server, with a model so small that its weights are written by hand."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import gguf
import numpy as np
from support import answers, free_port, unavailable, wait_for

_WIDTH = 288
_TEMPLATE = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}assistant:\n"
# After each character, the next ones that it likes, best first. It takes the best that the
# server's grammar allows, and with no grammar it writes no JSON.
_LIKES = {
    "\n": "x{",
    '"': "H,:}am",
    "H": "a",
    "m": "a",
    "a": '"j',
    "[": "{",
    "}": "]",
    ":": '"[',
    ",": '"',
}


def write_model(path):
    """A token is a byte, and the next depends on the last alone."""
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    head = np.zeros((len(tokens), _WIDTH), np.float32)
    head[2] = 0.1  # the end token
    for last, liked in _LIKES.items():
        for place, character in enumerate(liked):
            head[3 + ord(character), 3 + ord(last)] = 1 - place / 10
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(4096)
    writer.add_embedding_length(_WIDTH)
    writer.add_block_count(1)
    writer.add_feed_forward_length(32)
    writer.add_head_count(9)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_token_types([2, 3, 3] + [6] * 256)  # unknown, control and byte
    writer.add_chat_template(_TEMPLATE)
    shapes = {f"attn_{part}": (_WIDTH, _WIDTH) for part in ("q", "k", "v", "output")}
    shapes |= {"ffn_gate": (32, _WIDTH), "ffn_up": (32, _WIDTH), "ffn_down": (_WIDTH, 32)}
    tensors = {f"blk.0.{name}": np.zeros(shape) for name, shape in shapes.items()}
    tensors |= dict.fromkeys(("blk.0.attn_norm", "blk.0.ffn_norm", "output_norm"), np.ones(_WIDTH))
    for name, tensor in (tensors | {"token_embd": np.eye(*head.shape), "output": head}).items():
        writer.add_tensor(f"{name}.weight", tensor.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(folder, slots=1, *more):
    program = os.environ.get("S3E_TEST_LLAMA_SERVER") or shutil.which("llama-server")
    if not program:
        unavailable("llama-server is not installed")
    write_model(folder / "tiny.gguf")
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel {slots} --predict 300".split()
    with subprocess.Popen([program, "--model", folder / "tiny.gguf", *options, *more]) as process:
        try:
            wait_for(
                lambda: process.poll() is not None or answers(f"http://127.0.0.1:{port}/health")
            )
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
