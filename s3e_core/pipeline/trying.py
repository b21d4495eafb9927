"""One sentence, scored without a run. The models of the last try stay loaded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from s3e_core import hooks
from s3e_core.config import limits
from s3e_core.config.contexts import contexts
from s3e_core.config.settings import Settings
from s3e_core.errors import InputError
from s3e_core.meanings.contrast import Contrast, pooled
from s3e_core.pipeline.drawing import Group, draw
from s3e_core.pipeline.plan import Plan, make_plan
from s3e_core.pipeline.scorer import Scorer
from s3e_core.records.draws import Compared
from s3e_core.records.test_set import Corpus, Segment
from s3e_core.store import schema
from s3e_core.store.cache import Cache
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
def _scorer(pair: Pair, settings: Settings, cache: Cache, device: str) -> Scorer:
    return Scorer(make_plan(one_sentence("any"), pair, settings, None), cache, device)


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
    both = _with_and_without(scorer, group, compared) if context else None
    tried = Tried(corpus, plan, compared, part["flags"][0].as_py(), both)
    return hooks.check_try(tried, cache, device)


def _with_and_without(scorer: Scorer, group: Group, within: Compared) -> Compared | None:
    if not (within.draws.picks and (translation := within.output(0).hypothesis)):
        return None
    # Given a translation, the model needn't search for another.
    segment = replace(group.first, hypothesis=group.first.hypothesis or translation.text)
    bare = replace(group, segments={0: segment}, context="")
    (without,) = draw([bare], scorer.translator, scorer.plan.settings.samples)
    if not without.draws.picks:
        return None
    return scorer.compare([pooled(within, without)], [group.source])[0]
