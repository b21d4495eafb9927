"""One sentence, scored without a run. The models of the last try stay loaded."""

from dataclasses import dataclass, replace
from functools import lru_cache

from s3e_core.config import limits
from s3e_core.config.contexts import contexts
from s3e_core.config.settings import Settings
from s3e_core.errors import InputError
from s3e_core.meanings.contrast import Contrast, pooled
from s3e_core.pipeline.contexts import refusal, takes_context
from s3e_core.pipeline.drawing import Group
from s3e_core.pipeline.non_translations import with_non_translations
from s3e_core.pipeline.plan import Plan, make_plan
from s3e_core.pipeline.scorer import Scorer
from s3e_core.records.draws import Compared
from s3e_core.records.test_set import Corpus, Segment
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.catalog import explained, find
from s3e_core.review.findings.records import Finding
from s3e_core.similarity.protocol import compare
from s3e_core.store import schema
from s3e_core.store.cache import Cache
from s3e_core.text.languages import Pair


@dataclass(frozen=True, slots=True)
class Tried:
    corpus: Corpus
    plan: Plan
    compared: Compared
    flags: list[str]
    findings: list[Finding]  # but for rival meanings, which a try shows anyway
    both: Compared | None = None  # its draws with context and then without, if it has context
    is_short: bool = False  # too short for the models to tell a wrong translation

    @property
    def caveat(self) -> str | None:
        """What a lack of findings is worth."""
        if self.is_short:
            return "This is too short to tell reliably whether the translation is right."
        return None if self.findings else "No error was found, though the checks miss some."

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
    if context and not takes_context(plan.draws, plan.models.get("model")):
        raise InputError(refusal(plan.models.get("model")))
    group = Group(dict(enumerate(corpus.segments)), context=context)
    part, verdicts, *_ = scorer([group])
    compared = schema.compared_from(part)[0]
    cases = scorer.cases([group], [compared])  # none, if it could not be translated
    found = [finding for case in cases for finding in find(case)]
    found += map(Finding.from_dict, verdicts["findings"][0].as_py() if verdicts else ())
    found = [finding for finding in explained(found) if finding.name != "rival_meanings"]
    both = _with_and_without(scorer, cases[0], compared) if context and cases else None
    is_short = any(case.seen and case.seen.source.is_label for case in cases)
    return Tried(corpus, plan, compared, part["flags"][0].as_py(), found, both, is_short)


def _with_and_without(scorer: Scorer, case: Case, within: Compared) -> Compared | None:
    # Given a translation, the model needn't search for another.
    (without,) = scorer.drawer.draw(
        [Group({0: replace(case.segment, hypothesis=case.translation)})]
    )
    if not (within.draws.picks and without.draws.picks):
        return None
    (both,) = compare([pooled(within, without)], [within.source or ""], scorer.context)
    return with_non_translations(both, scorer.plan)
