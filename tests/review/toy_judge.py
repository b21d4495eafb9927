"""A whole judge: it counts exclamation marks that the source lacks, and points at the first."""

from s3e_core.review.findings.records import Finding, Verdict


class Judge:
    version, batch = "1", 4

    def __init__(self, brief):
        self.model = brief.model or "counting"

    def notes(self, cases):
        return [f"{len(cases)} to judge."]

    def __call__(self, cases):
        return [_verdict(case) for case in cases]


def _verdict(case):
    marks, at = case.translation.count("!"), case.translation.find("!")
    found = Finding("It shouts.", (), ((at, at + 1),), name="shouting", label="Raised voice")
    return Verdict({"calm": -marks}, (found,) * bool(marks))
