"""A user's function of a source and its translation, as a judge."""

import math
from collections.abc import Sequence

from s3e_core.config.functions import Function
from s3e_core.config.settings import Column
from s3e_core.errors import InputError
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.records import Verdict


class OwnJudge:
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
