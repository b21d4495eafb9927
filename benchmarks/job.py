"""The whole job (128 draws, embeddings and chrF++): `s3e score` against a plain script.

Each side runs in its own process, with an empty cache, and loads its models on the clock.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

import s3e_core
from benchmarks import harness
from s3e_core.config.settings import DEFAULT_EMBEDDER


def plain_script(file: str, limit: int, embedder_name: str) -> None:
    """It too embeds and compares only distinct texts. It stops at the matrices."""
    import torch
    from sentence_transformers import SentenceTransformer

    from benchmarks import peers

    translator, embedder = peers.Generate(harness.MODEL), SentenceTransformer(embedder_name)
    for segment in s3e_core.read_test_set(file, limit=limit).segments:
        assert segment.hypothesis is not None
        length = len(translator.tokenizer.tokenize(segment.source))
        output = translator.sample(segment.source, 128, 3 * length + 20)
        with torch.inference_mode():
            translator.model.compute_transition_scores(
                output.sequences, output.scores, normalize_logits=True
            )
        translator.bits(peers.PREFIX + segment.source, segment.hypothesis)
        drawn = translator.tokenizer.batch_decode(output.sequences, skip_special_tokens=True)
        texts = list(dict.fromkeys([*drawn, segment.hypothesis]))
        vectors = embedder.encode(texts, normalize_embeddings=True)
        np.inner(vectors, vectors)
        peers.pairwise_chrf(texts)


def score(args: argparse.Namespace, samples: int, checkout: str | None = None) -> harness.Cost:
    file = str(Path(args.file).resolve())
    with tempfile.TemporaryDirectory() as home:
        cost = harness.run_module(
            *("s3e_core.cli", "score", file, "--pair", "en-de", "--name", "job"),
            *("--limit", str(args.segments), "--samples", str(samples), "--workspace", home),
            *("--model", args.model, "--embedder", args.embedder),
            *("--similarity", "embedding,chrf"),
            checkout=checkout,
        )
    print(f"s3e score with {samples} draws: {cost}", flush=True)
    return cost


def time_until_whole(args: argparse.Namespace) -> None:
    """By the clock, from the start of this process, with the judge that S3E_JUDGE names."""

    def elapsed() -> float:
        return time.time() - psutil.Process().create_time()

    began: dict[str, float] = {}
    test_set = s3e_core.read_test_set(args.file, limit=args.segments)
    with tempfile.TemporaryDirectory() as home:
        s3e_core.score(
            test_set,
            name="job",
            pair="en-de",
            workspace=home,
            model=harness.MODEL,
            embedder=args.embedder,
            progress=lambda step: began.setdefault(step.counted.name, elapsed()),  # type: ignore[arg-type]
        )
    total = elapsed()
    for said, stage in (("The queue is whole", "early"), ("Every segment has S3E", "draws")):
        print(f"{said} after {began[stage]:.0f} of {total:.0f} s: {began[stage] / total:.0%}")


def main() -> None:
    parser = harness.arguments(__doc__, segments=50)
    parser.add_argument("--embedder", default=DEFAULT_EMBEDDER)
    parser.add_argument("--model", default=harness.MODEL, help="for --alone and --against")
    parser.add_argument("--samples", type=int, default=128, help="likewise")
    parser.add_argument("--alone", action="store_true", help="only its own time and memory")
    parser.add_argument("--against", metavar="CHECKOUT", help="set it against that code instead")
    parser.add_argument("--queue", action="store_true", help="time the queue and the first round")
    parser.add_argument("--plain", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.plain:
        plain_script(args.file, args.segments, args.embedder)
        return
    harness.start()
    if args.alone:
        score(args, args.samples)
        return
    if args.against:
        turns = (None, args.against, args.against, None)  # so that a machine's drift cancels
        first, *theirs, last = (score(args, args.samples, folder).seconds for folder in turns)
        print(f"This code is {sum(theirs) / (first + last):.2f} times as fast")
        return
    if args.queue:
        time_until_whole(args)
        return
    ours = score(args, 128)
    plain = harness.run_module("benchmarks.job", *sys.argv[1:], "--plain")
    print(f"A plain script: {plain}")
    print(f"s3e score is {plain.seconds / ours.seconds:.2f} times as fast")


if __name__ == "__main__":
    main()
