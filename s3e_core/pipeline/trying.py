"""One sentence, scored without a run or without its context. The last models stay loaded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from s3e_core import hooks
from s3e_core.config import limits
from s3e_core.config.contexts import contexts
from s3e_core.config.paths import EXAMPLES
from s3e_core.config.settings import Settings
from s3e_core.errors import InputError
from s3e_core.meanings.contrast import Contrast, pooled
from s3e_core.pipeline.drawing import Group
from s3e_core.pipeline.plan import Plan, make_plan
from s3e_core.pipeline.scorer import Scorer
from s3e_core.records.draws import Compared
from s3e_core.records.test_set import Corpus, Segment
from s3e_core.store import schema
from s3e_core.store.cache import Cache
from s3e_core.store.contrasts import write_contrast
from s3e_core.store.folder import work_version
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace
from s3e_core.text.languages import Pair


@dataclass(frozen=True, slots=True)
class Tried:
    corpus: Corpus
    plan: Plan
    compared: Compared
    flags: list[str]
    both: Compared | None = None  # its draws with context and then without, if it has context
    findings: Sequence[Any] = ()  # each has a label and a sentence; see `hooks.check_try`
    caveat: str | None = None  # what a lack of findings is worth

    def contrast(self, alpha: float, similarity: str) -> Contrast | None:
        count, source = len(self.compared.draws.picks), self.corpus.segments[0].source
        language = self.plan.pair.target
        if self.both is None:
            return None
        return Contrast.of(self.both, count, source, language, alpha, similarity)


def one_sentence(source: str, translation: str | None = None, context: str = "") -> Corpus:
    if not source.strip():
        raise InputError("The sentence is empty. Type one to try.")
    longest = max(len(source), len(translation or ""), len(context))
    limits.enforce(longest, limits.TRY_CHARACTERS, "The text's length", "Score it as a run.")
    extras = {"context": context} if context.strip() else {}
    segment = Segment(id="1", source=source, hypothesis=translation or None, extras=extras)
    return Corpus(segments=(segment,), name="sentence")


@lru_cache(maxsize=1)
def _scorer(
    pair: Pair, settings: Settings, cache: Cache, device: str, run: Run | None = None
) -> Scorer:
    corpus = run.corpus if run else one_sentence("any")
    return Scorer(make_plan(corpus, pair, settings, run), cache, device)


@lru_cache(maxsize=1)
def _opened(path: Path, _version: str) -> Run:
    return Run(path)


def draw_without_context(home: Workspace, path: Path, row: int) -> None:
    """Store as many draws of a segment without its context as the run has with it."""
    if path.parent == EXAMPLES:
        home.require_changeable(path.name)
    run = _opened(path, work_version(path))
    within = run.fullest(row).compared(row)
    if not (within and within.source and within.context and within.draws.picks):
        raise InputError(f"That segment of '{run.name}' has no draws that were made with context.")
    home.require_named(run.settings.endpoint)
    scorer = _scorer(run.pair, run.settings, home.cache, "auto", run)
    if not (both := _with_and_without(scorer, within)):
        raise InputError("The model gave no draws without the context.")
    write_contrast(run, within, both)


def try_sentence(
    corpus: Corpus, pair: Pair, settings: Settings, cache: Cache, device: str = "auto"
) -> Tried:
    """It goes through the cache, so keeping it as a run samples nothing again."""
    scorer = _scorer(pair, settings, cache, device)
    # Two functions can sign alike, as closures do, so the last try's must not serve.
    own = replace(scorer.plan.settings, functions=settings.functions)
    scorer.context = replace(scorer.context, settings=own)
    plan, (context,) = scorer.plan, contexts(corpus.segments, settings)
    if context and not plan.draws.takes_context():
        raise InputError(plan.draws.context_refusal())
    group = Group(dict(enumerate(corpus.segments)), None, context, settings.keep_markup)
    part = scorer([group]).part
    compared = schema.compared_from(part)[0]
    both = _with_and_without(scorer, compared) if context else None
    tried = Tried(corpus, plan, compared, part["flags"][0].as_py(), both)
    return hooks.check_try(tried, cache, device)


def _with_and_without(scorer: Scorer, within: Compared) -> Compared | None:
    if not (scorer.translator and (source := within.source) and within.draws.picks):
        return None
    drawn = scorer.translator.sample({source: None}, len(within.draws.picks))[source]
    if not drawn.picks:
        return None
    return scorer.compare([pooled(within, Compared(draws=drawn, outputs=()))], [source])[0]
