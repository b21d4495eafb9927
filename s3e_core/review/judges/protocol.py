"""What the module behind a row of `kinds.JUDGES` offers: a class `Judge`, as below."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol

from s3e_core.config.functions import Function
from s3e_core.config.settings import Column, require_choice
from s3e_core.errors import InputError, ModelError
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.records import Verdict
from s3e_core.review.judges.kinds import JUDGES, JudgeKind
from s3e_core.review.terms.termbase import Term
from s3e_core.store.cache import Cache
from s3e_core.store.judged import Declaration
from s3e_core.text.languages import Pair


@dataclass(frozen=True, slots=True, kw_only=True)
class Brief:
    """What a judge is told when it is made."""

    pair: Pair
    cache: Cache
    model: str | None = None  # None leaves the choice to the judge
    endpoint: str | None = None
    terms: tuple[Term, ...] = ()
    precision: str = "fast"
    device: str = "auto"


class StoppedError(ModelError):
    """The judge failed within a batch. What it had judged by then is worth storing."""

    def __init__(self, cause: ModelError, verdicts: Mapping[int, Verdict]) -> None:
        super().__init__(cause.message)
        self.verdicts = verdicts  # by row


class Judge(Protocol):
    """Making one settles its model, but loads none: that waits for the first miss of the cache."""

    model: str  # with its revision, if it has one
    version: str  # of all else that changes a verdict
    batch: int  # how many segments to judge between two saves

    def __init__(self, brief: Brief) -> None: ...

    def notes(self, cases: Sequence[Case]) -> list[str]:
        """What the user should know before these are judged, such as the cost."""

    def __call__(self, cases: Sequence[Case]) -> Sequence[Verdict | None]:
        """None leaves a segment unjudged. Each finding has its name, label and severity."""


class OwnJudge:
    """A user's function of a source and its translation, as a judge."""

    version, batch = "", 64

    def __init__(self, name: str, function: Function, lower_is_better: bool) -> None:
        self.function, self.model = function, str(function)
        self.column = Column(name, name, "The score of your own judge.", not lower_is_better)

    def notes(self, cases: Sequence[Case]) -> list[str]:
        better = "higher" if self.column.higher_is_better else "lower"
        return [f"Its scores are the measure '{self.column.name}': {better} is better."]

    def __call__(self, cases: Sequence[Case]) -> list[Verdict | None]:
        return [self._verdict(case) for case in cases]

    def _verdict(self, case: Case) -> Verdict | None:
        given = self.function(case.segment.source, case.translation)
        try:
            score = math.nan if given is None else float(given)
        except (TypeError, ValueError):
            raise InputError(
                f"For “{case.segment.source[:60]}”, the judge '{self.column.name}' gave "
                f"{str(given)[:40]}. It must give a number, or None."
            ) from None
        return Verdict({self.column.name: score}) if math.isfinite(score) else None


def make_judge(name: str, brief: Brief) -> Judge:
    require_choice(name, JUDGES, "judge")
    return import_module(JUDGES[name].module, __package__).Judge(brief)


def declaration(name: str, judge: Judge) -> Declaration:
    own = isinstance(judge, OwnJudge) and JudgeKind(label=name, module="", columns=(judge.column,))
    kind = own or JUDGES[name]
    return Declaration(
        name=name, label=kind.label, model=judge.model, version=judge.version, columns=kind.columns
    )
