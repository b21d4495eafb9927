"""What one correction costs in a workbook of 200 segments, and in one of 20,000."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

import s3e_core
from benchmarks.harness import timed
from s3e_core.config.settings import Settings
from s3e_core.models.draw_sources import Supplied
from s3e_core.pipeline.plan import Plan
from s3e_core.review.triage.workbench import Review
from s3e_core.store import schema
from s3e_core.store.run import Run
from s3e_core.store.writer import Writer
from s3e_core.text.languages import Pair

SMALL, LARGE, CORRECTIONS = 200, 20_000, 100


def review_of(folder: Path, size: int) -> Review:
    """The run is not scored, since a correction reads no scores."""
    rows = [(f"Open <b>{n}</b> files.", f"Öffne <b>{n}</b> Akten.") for n in range(size)]
    table = pd.DataFrame(rows, columns=["source", "hypothesis"])
    table.to_excel(file := folder / f"{size}.xlsx", index=False)
    corpus, path = s3e_core.read_test_set(file), folder / str(size)
    draws = Supplied(Pair("en", "de"), Settings(similarities=("chrf",)))
    plan = Plan(draws.pair, draws.settings, draws, {}, "x")
    segments = schema.segment_tables(corpus)
    Writer(path, plan.manifest(corpus), segments, corpus.originals).start()
    return Review(Run(path))


def milliseconds(review: Review, row: int) -> dict[str, float]:
    """The card checks a correction, stores it, and then shows what it still fails."""
    text = f"Öffne <b>{row}</b> Dateien."
    steps: dict[str, Callable[[], object]] = {
        "refusing or accepting": partial(review.check_correction, row, text),
        "finding what still fails": partial(review.still_failing, row, text),
        "marking, with the save": partial(review.mark, row, "corrected", text),
    }
    return {name: 1000 * timed(step)[0] for name, step in steps.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        reviews = {size: review_of(Path(folder), size) for size in (SMALL, LARGE)}
        timings = pd.DataFrame(
            {"size": size, "is_first": not row} | milliseconds(review, row)
            for row in range(CORRECTIONS)
            for size, review in reviews.items()  # in turn, so that both meet the same noise
        )
    for is_first, part in timings.groupby("is_first"):
        table = part.drop(columns="is_first").groupby("size").median().T
        print("The first, which loads the run's texts:" if is_first else "The median of the rest:")
        print(table.assign(ratio=table[LARGE] / table[SMALL]).round(2))


if __name__ == "__main__":
    main()
