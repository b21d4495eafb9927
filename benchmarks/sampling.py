"""128 draws a source from t5-small, and their chrF++ matrix: ours against the usual ways."""

import tempfile
from functools import partial

import s3e_core
from benchmarks import harness
from s3e_core.config.settings import PRECISIONS, Settings
from s3e_core.runtime.hub import resolve
from s3e_core.similarity.chrf import chrf_matrix
from s3e_core.text.languages import Pair

DRAWS = 128


def main() -> None:
    parser = harness.arguments(__doc__, segments=8)
    parser.add_argument("--peers", action="store_true", help="also CTranslate2 and fastchrf")
    args = parser.parse_args()
    harness.start()
    import torch

    from benchmarks import peers
    from s3e_core.models.loading import Network
    from s3e_core.models.local import LocalTranslator

    sources = [s.source for s in s3e_core.read_test_set(args.file, limit=args.segments).segments]
    seconds = {}
    for precision in PRECISIONS:
        network = Network(resolve(harness.MODEL), precision, torch.device("cpu"))
        ours = LocalTranslator(network, Pair("en", "de"), Settings())
        ours.sample([("Warm up.", range(4))])
        work = partial(ours.sample, [(source, range(DRAWS)) for source in sources])
        seconds[precision], draws = harness.thrice(work)
    limits = [ours.request(source, range(0)).max_length for source in sources]
    plain = peers.Generate(harness.MODEL)
    plain.sample("Warm up.", 4, 8)
    seconds["generate()"] = sum(
        harness.timed(partial(plain.sample, source, DRAWS, limit))[0]
        for source, limit in zip(sources, limits, strict=True)
    )
    texts = [[d.text for d in found.listed()] for found in draws]
    seconds["our chrF++"], _ = harness.thrice(lambda: [chrf_matrix(row) for row in texts])
    seconds["sacreBLEU"], _ = harness.timed(lambda: [peers.pairwise_chrf(row) for row in texts])
    ratios = [("exact", "generate()"), ("fast", "generate()"), ("our chrF++", "sacreBLEU")]
    harness.report(seconds, len(sources), ratios)
    if args.peers:
        import fastchrf

        seconds["fastchrf"], _ = harness.thrice(lambda: fastchrf.pairwise_chrf(texts, texts))
        for kind in ("float32", "int8"):
            with tempfile.TemporaryDirectory() as folder:
                peer = peers.CTranslate2(harness.MODEL, folder, kind)
                peer.sample(["Warm up."], 4, 8)
                work = partial(peer.sample, sources, DRAWS, max(limits))
                seconds[f"CTranslate2 {kind}"], _ = harness.thrice(work)
        ratios = [
            ("exact", "CTranslate2 float32"),
            ("fast", "CTranslate2 int8"),
            ("our chrF++", "fastchrf"),
        ]
        harness.report(seconds, len(sources), ratios)


if __name__ == "__main__":
    main()
