"""One sentence, scored without a run. The models of the last try stay loaded."""

from dataclasses import dataclass
from functools import lru_cache

from s3e_core import limits
from s3e_core.errors import InputError
from s3e_core.findings.catalog import explained, find
from s3e_core.languages import Pair
from s3e_core.pipeline.drawing import Group
from s3e_core.pipeline.plan import Plan, make_plan
from s3e_core.pipeline.scorer import Scorer
from s3e_core.records import Compared, Corpus, Finding, Segment
from s3e_core.settings import Settings
from s3e_core.store import schema
from s3e_core.store.cache import Cache


@dataclass(frozen=True, slots=True)
class Tried:
    corpus: Corpus
    plan: Plan
    compared: Compared
    flags: list[str]
    findings: list[Finding]  # but for rival meanings, which a try shows anyway


def one_sentence(source: str, translation: str | None = None) -> Corpus:
    if not source.strip():
        raise InputError("The sentence is empty. Type one to try.")
    longest = max(len(source), len(translation or ""))
    limits.enforce(longest, limits.TRY_CHARACTERS, "The text's length", "Score it as a run.")
    segment = Segment(id="1", source=source, hypothesis=translation or None)
    return Corpus(segments=(segment,), name="sentence")


@lru_cache(maxsize=1)
def _scorer(pair: Pair, settings: Settings, cache: Cache, device: str) -> Scorer:
    return Scorer(make_plan(one_sentence("any"), pair, settings, None), cache, device)


def try_sentence(
    corpus: Corpus, pair: Pair, settings: Settings, cache: Cache, device: str = "auto"
) -> Tried:
    """It goes through the cache, so keeping it as a run samples nothing again."""
    scorer = _scorer(pair, settings, cache, device)
    group = Group(dict(enumerate(corpus.segments)))
    part = scorer([group])
    compared = schema.compared_from(part)[0]
    (case,) = scorer.cases([group], [compared])
    found = [f for f in explained(find(case)) if f.name != "rival_meanings"]
    return Tried(corpus, scorer.plan, compared, part["flags"][0].as_py(), found)
