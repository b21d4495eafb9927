"""128 draws a source from a chat model, in fast precision: ours against llama.cpp's."""

import tempfile
import time
from pathlib import Path

import s3e_core
from benchmarks import harness
from s3e_core.config.settings import Settings
from s3e_core.runtime.hub import resolve
from s3e_core.text.languages import Pair

DRAWS = 128


def main() -> None:
    parser = harness.arguments(__doc__, segments=2)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--llama-server", required=True, metavar="PROGRAM")
    parser.add_argument("--options", default="--kv-unified", help="for llama-server")
    args = parser.parse_args()
    harness.start()
    import torch

    from benchmarks import llama_cpp
    from s3e_core.models.loading import Network
    from s3e_core.models.local import LocalTranslator

    sources = [s.source for s in s3e_core.read_test_set(args.file, limit=args.segments).segments]
    network = Network(resolve(args.model), "fast", torch.device("cpu"))
    ours = LocalTranslator(network, Pair("en", "de"), Settings())
    ours.sample([("Warm up.", range(4))])
    began = time.perf_counter()  # the peer works in a process of its own
    draws = ours.sample([(source, range(DRAWS)) for source in sources])
    seconds = {"Ours": time.perf_counter() - began}
    print(f"Ours: {sum(len(d.tokens) for found in draws for d in found.listed()):,} tokens")
    requests = [ours.request(source, range(0)) for source in sources]
    with tempfile.TemporaryDirectory() as folder:
        llama_cpp.convert(args.model, weights := Path(folder, "model.gguf"))
        with llama_cpp.server(args.llama_server, weights, DRAWS, *args.options.split()) as sample:
            sample(requests[0].ids, 4, 4)
            began = time.perf_counter()
            theirs = [ids for r in requests for ids in sample(r.ids, DRAWS, r.max_length)]
            seconds["llama.cpp"] = time.perf_counter() - began
    print(f"llama.cpp: {sum(map(len, theirs)):,} tokens")
    harness.report(seconds, len(sources), [("Ours", "llama.cpp")])


if __name__ == "__main__":
    main()
