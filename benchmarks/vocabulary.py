"""Fast sampling with a vocabulary of NLLB's size: this code against another checkout's.

The model is t5-small, whose output layer is filled up with unlikely copies of its own tokens. A
random model would not do, as screening depends on how a trained one's rows resemble each other.
"""

import os
import subprocess
import sys
from pathlib import Path

import s3e_core
from benchmarks import harness

_TOKENS = 256_206
_LESS_LIKELY = 15  # nats


def seconds_a_source(file: str, segments: int) -> float:
    import torch

    from s3e_core.hub import resolve
    from s3e_core.languages import Pair
    from s3e_core.models.attention import register_attention
    from s3e_core.models.loading import Network, load_plain
    from s3e_core.models.local import LocalTranslator
    from s3e_core.precision import prepare
    from s3e_core.settings import Settings

    network = Network(resolve(harness.MODEL), "fast", torch.device("cpu"))
    config = network.vocabulary.config
    model = load_plain(network.checkpoint, config, register_attention()).requires_grad_(False)
    own, tokens = model.lm_head.weight, torch.arange(_TOKENS)
    model.lm_head = torch.nn.Linear(own.shape[1], _TOKENS).requires_grad_(False)
    model.lm_head.weight.copy_(own[tokens % len(own)])
    model.lm_head.bias.copy_(-_LESS_LIKELY * (tokens >= len(own)))
    prepare(model, "fast", network.device)
    network.model, config.vocab_size = model, _TOKENS
    ours = LocalTranslator(network, Pair("en", "de"), Settings())
    ours.sample([("Warm up.", range(4))])
    asked = [(s.source, range(128)) for s in s3e_core.read_test_set(file, limit=segments).segments]
    return harness.timed(lambda: ours.sample(asked))[0] / segments


def main() -> None:
    parser = harness.arguments(__doc__, segments=8)
    parser.add_argument("--against", metavar="CHECKOUT")
    args = parser.parse_args()
    harness.start()
    if not args.against:
        print(seconds_a_source(args.file, args.segments))
        return

    def with_code_of(checkout: Path) -> float:
        command = [sys.executable, __file__, args.file, "--segments", str(args.segments)]
        said = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(checkout)})
        return float(said.split()[-1])

    sides = {"This code": Path(__file__).parents[1], "the other": Path(args.against)}
    seconds = {name: with_code_of(checkout) for name, checkout in sides.items()}
    harness.report(seconds, 1, [("This code", "the other")])


if __name__ == "__main__":
    main()
