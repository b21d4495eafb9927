"""What the module behind a row of `settings.JUDGES` offers: a class `Judge`, as below."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol

import pyarrow as pa

from s3e_core.config.settings import JUDGES, JudgeKind, require_choice
from s3e_core.errors import ModelError
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.records import Verdict
from s3e_core.review.judges.own import OwnJudge
from s3e_core.review.terms.term import Term
from s3e_core.store.cache import Cache
from s3e_core.store.judged import Declaration, verdicts_table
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


def make_judge(name: str, brief: Brief) -> Judge:
    require_choice(name, JUDGES, "judge")
    return import_module(JUDGES[name].module, __package__).Judge(brief)


def declaration(name: str, judge: Judge) -> Declaration:
    own = isinstance(judge, OwnJudge) and JudgeKind(label=name, module="", columns=(judge.column,))
    kind = own or JUDGES[name]
    return Declaration(
        name=name, label=kind.label, model=judge.model, version=judge.version, columns=kind.columns
    )


def verdicts(name: str, judge: Judge, cases: Sequence[Case]) -> pa.Table:
    """As they are stored."""
    given = zip(cases, judge(cases), strict=True)
    return verdicts_table(declaration(name, judge), {case.row: v for case, v in given if v})
