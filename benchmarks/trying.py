"""A try of a 15-word sentence, with its models loaded, against that sentence's share of a job."""

import statistics
import tempfile
from functools import partial

import s3e_core
from benchmarks import harness
from s3e_core.config.settings import Settings
from s3e_core.meanings.grouping import meanings_alpha
from s3e_core.meanings.segment import meanings_of
from s3e_core.pipeline.drawing import Group
from s3e_core.pipeline.plan import make_plan
from s3e_core.pipeline.scorer import Scorer
from s3e_core.pipeline.trying import one_sentence, try_sentence
from s3e_core.store.workspace import Workspace
from s3e_core.text.languages import Pair

PAIR = Pair("en", "de")
SETTINGS = Settings(model=harness.MODEL, similarities=("embedding",))


def one_try(source: str, home: Workspace) -> None:
    tried = try_sentence(one_sentence(source), PAIR, SETTINGS, home.cache, "cpu")
    meanings_of(tried.compared, source, PAIR.target, meanings_alpha(tried.plan.models["embedder"]))


def main() -> None:
    args = harness.arguments(__doc__, segments=8).parse_args()
    harness.start()
    every = (segment.source for segment in s3e_core.read_test_set(args.file).segments)
    sources = [source for source in every if len(source.split()) == 15][: args.segments]
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        home = Workspace.at(first)
        one_try("Warm up.", home)
        tries = [harness.timed(partial(one_try, source, home))[0] for source in sources]
        plan = make_plan(one_sentence("any"), PAIR, SETTINGS, None)
        scorer = Scorer(plan, Workspace.at(second).cache, "cpu")
        warm, *groups = (
            Group({row: one_sentence(source).segments[0]})
            for row, source in enumerate(["Warm up.", *sources])
        )
        scorer([warm])
        job = harness.timed(partial(scorer, groups))[0] / len(sources)
    mean = statistics.mean(tries)
    print(f"A try: {mean:.2f} s (at most {max(tries):.2f}). In a job: {job:.2f} s a sentence.")
    print(f"A try costs {mean / job:.2f} times as much")


if __name__ == "__main__":
    main()
