"""Make the example runs again with the real pipeline: `python data/make_examples.py`."""

import shutil
import tempfile
from pathlib import Path

import s3e_core
from s3e_core.analysis.labelling import attach_labels
from s3e_core.analysis.projection import store_projections
from s3e_core.analysis.source_map import make_map
from s3e_core.analysis.targets import reference_chrf
from s3e_core.api.runs import Run
from s3e_core.config.paths import DATA, EXAMPLES, POOLED
from s3e_core.formats.file import File, Reading
from s3e_core.pipeline.hardware import tune_process
from s3e_core.store.cache import Cache


def pool_examples(first: Run, second: Run, home: Path) -> None:
    """Of the cache that pooling fills, only the pools are shipped."""
    shutil.rmtree(POOLED, ignore_errors=True)
    pooled = first.compare_meanings(second, workspace=home, progress=print)
    for part in ("table", *pooled.pairing.chunks):
        Cache(POOLED).put(pooled.pairing.key(part), pooled.pairing.stored(pooled.cache, part))


def main() -> None:
    tune_process()
    sentences = DATA / "example.tsv"
    with tempfile.TemporaryDirectory() as home:
        test_set = s3e_core.read_test_set(sentences, columns={"source": "en", "reference": "de"})
        run = s3e_core.score(
            test_set,
            pair="en-de",
            name="example",
            workspace=home,
            model="google-t5/t5-small",
            similarities=("embedding", "chrf", "entities"),
            progress=print,
        )
        scores = "\n".join(f"{score:.4f}" for score in reference_chrf(run))
        attach_labels(run, File("scores.txt", scores.encode()), Reading(), "chrF++", False)
        store_projections(run)
        make_map(run.path)
        stronger = s3e_core.score(
            test_set,
            pair="en-de",
            name="example-t5-base",
            workspace=home,
            model="google-t5/t5-base",
            samples=64,
            similarities=("embedding",),
            judge="none",
            progress=print,
        )
        make_map(stronger.path)
        pool_examples(run, stronger, Path(home))
        for made in Path(home).glob("runs/example*/"):
            shutil.rmtree(EXAMPLES / made.name, ignore_errors=True)
            shutil.copytree(made, EXAMPLES / made.name, ignore=shutil.ignore_patterns(".*"))


if __name__ == "__main__":
    main()
