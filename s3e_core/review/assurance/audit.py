"""A random sample of the segments that nobody marked, and the share of wrong ones that it shows."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from s3e_core.errors import Command, InputError, Option, counted
from s3e_core.records.flags import Flag
from s3e_core.review.assurance import bounds
from s3e_core.review.triage.workbench import Review
from s3e_core.store.run import Run


@dataclass(frozen=True, slots=True, kw_only=True)
class Audit:
    """Frozen when it is drawn: later marks and rankings change neither population nor order."""

    seed: int
    population: list[int]  # rows, in the order of the draw
    sizes: list[int]  # every size that the sample has had since it got its first mark
    measure: str
    candidates: list[int]  # the rows that could be approved, least doubtful first

    @property
    def sample(self) -> list[int]:
        return self.population[: self.sizes[-1]]


@dataclass(frozen=True, slots=True, kw_only=True)
class ErrorRate:
    """The share of the population that was wrong when the audit was drawn. Copies all count."""

    population: int
    sampled: int
    marked: int
    wrong: int
    rate: float | None
    low: float | None
    high: float | None
    passed_over: int  # unmarked segments of the sample that come before a marked one

    def figures(self) -> dict[str, float | None]:
        return {name: value for name, value in asdict(self).items() if name != "passed_over"}

    def describe(self) -> str:
        if self.low is None or self.high is None:
            return (
                f"The audit has {self.sampled:,} of the {self.population:,} unreviewed segments. "
                "None of them is marked yet."
            )
        if self.marked == self.population:
            return (
                f"The audit read all {self.marked:,} segments that were unreviewed: "
                f"{self.rate:.1%} of those were wrong."
            )
        between = f"between {self.low:.1%} and {self.high:.1%}"
        if self.marked == self.sampled and not self.wrong:
            return (
                f"At most {self.high:.1%} of the {self.population:,} segments that were unreviewed "
                "are wrong, with 95% confidence. The audit found none in a random sample of "
                f"{self.sampled:,}."
            )
        if self.marked == self.sampled:
            return (
                f"About {self.rate:.1%} of the {self.population:,} segments that were unreviewed "
                f"are wrong: {between}, with 95% confidence. The audit found {self.wrong:,} in a "
                f"random sample of {self.sampled:,}."
            )
        gaps = f" That allows for {self.passed_over:,} passed over, which may be fine or wrong."
        return (
            f"The audit is only partly marked: {self.marked:,} of {self.sampled:,}, with "
            f"{self.wrong:,} wrong. So far, {between} of the {self.population:,} unreviewed "
            f"segments are wrong, with 95% confidence.{gaps if self.passed_over else ''}"
        )


def audits(run: Run) -> list[Audit]:
    """The current one comes last. Earlier ones stay if they have marks."""
    return run.annotations.read("audit", dict[str, list[Audit]]).get("audits", [])


def current(run: Run) -> Audit:
    if not (drawn := audits(run)):
        raise InputError(
            f"The run '{run.name}' has no audit yet. Draw one",
            (" with ", Command("audit"), " and a ", Option("size")),
            ".",
        )
    return drawn[-1]


def reported(run: Run) -> Audit:
    """The one that says how good the rest is: the latest that is finished, or else the current."""
    marks = Review(run).marks()
    finished = [audit for audit in audits(run) if all(row in marks for row in audit.sample)]
    return finished[-1] if finished else current(run)


def sample_of(run: Run) -> pd.DataFrame:
    """The current audit's segments in a ranking's columns, in the order of the draw."""
    table = Review(run).rank().table
    return table.loc[[row for row in current(run).sample if row in table.index]]


def draw(run: Run, size: int, seed: int | None = None) -> Audit:
    """Draw the audit or, once it has marks, change its size. Another seed starts another audit."""
    if size < 1:
        raise InputError("An audit needs a size of 1 or more.")
    if seed is not None and seed < 0:
        raise InputError("The seed must be 0 or more.")
    with run.annotations.locked():
        drawn, marks = audits(run), run.annotations.marks  # a reopened one has begun it too
        if seed is None:
            seed = drawn[-1].seed if drawn else 0
        begun = {audit.seed: audit for audit in drawn if any(r in marks for r in audit.sample)}
        audit = _resized(run, begun.pop(seed), size) if seed in begun else _fresh(run, size, seed)
        run.annotations.save("audit", {"audits": list(map(asdict, [*begun.values(), audit]))})
    return audit


def _fresh(run: Run, size: int, seed: int) -> Audit:
    if not run.ranked.all() or run.awaits_checks:
        raise InputError(f"{run.extent} Resume '{run.name}', and then draw the audit.")
    ranking = Review(run).rank()  # it orders the segments for approval, and not for the draw
    table = ranking.table.drop(index=list(Review(run).marks()), errors="ignore")
    if table.empty:
        raise InputError("Every segment is marked or skipped, so none is left to audit.")
    too_long = table["flags"].str.contains(f"{Flag.TOO_LONG}|{Flag.HYPOTHESIS_TOO_LONG}")
    eligible = table[~too_long & ~table["checks"].astype(bool)].dropna(
        subset=["score", "hypothesis"]
    )
    return Audit(
        seed=seed,
        population=bounds.sample_order(table.index.to_numpy(np.int64), seed).tolist(),
        sizes=[min(size, len(table))],
        measure=ranking.measure,
        candidates=eligible["score"].sort_values(kind="stable").index.tolist(),
    )


def _resized(run: Run, audit: Audit, size: int) -> Audit:
    size, marks = min(size, len(audit.population)), Review(run).marks()
    if any(row in marks and marks[row].is_wrong for row in audit.sample[size:]):
        raise InputError(
            f"Cutting the audit from {len(audit.sample):,} segments to {size:,} would leave out "
            "some that are marked wrong. Keep its size, or start another with a new seed."
        )
    return audit if size == len(audit.sample) else replace(audit, sizes=[*audit.sizes, size])


def estimate(run: Run, audit: Audit | None = None) -> ErrorRate:
    """Only marks on the sample count, wherever they were made.

    Any start of the sample is a random sample too, but the segments that someone chose to mark
    are not. So those passed over count as fine for the low end, and as wrong for the high end.
    """
    audit, marks = audit or current(run), Review(run).marks()
    verdicts = {at: marks[row].is_wrong for at, row in enumerate(audit.sample, 1) if row in marks}
    marked, wrong, reached = len(verdicts), sum(verdicts.values()), max(verdicts, default=0)
    rate = low = high = wrong / marked if marked else None
    if 0 < marked < len(audit.population):
        low = bounds.interval(wrong, reached)[0]
        high = bounds.interval(wrong + reached - marked, reached)[1]
    return ErrorRate(
        population=len(audit.population),
        sampled=len(audit.sample),
        marked=marked,
        wrong=wrong,
        rate=rate,
        low=low,
        high=high,
        passed_over=reached - marked,
    )


def describe_width(size: int, population: int) -> str:
    """What an audit of this size will be able to say."""
    if size >= population:
        return f"This reads all {population:,} segments, so the share will be exact."
    none, tenth, half = (bounds.interval(share * size, size) for share in (0, 0.1, 0.5))
    return (
        f"With {size:,} marks, the 95% interval will be 0% to {none[1]:.1%} if none is wrong, "
        f"about {tenth[0]:.0%} to {tenth[1]:.0%} if a tenth are, and never wider than "
        f"{100 * (half[1] - half[0]):.0f} points."
    )


def caveats(run: Run, audit: Audit | None = None) -> list[str]:
    """What has happened around an audit that a reader of its figure should know."""
    audit, marks, notes = audit or current(run), Review(run).marks(), []
    population = set(audit.population)
    rows = Review(run).segments().index
    if outside := sum(row not in population and row not in marks for row in rows):
        notes.append(
            f"{counted(outside, 'unmarked segment', 'are')} not covered, being marked or skipped "
            "when the audit was drawn."
        )
    if since := len(population.difference(audit.sample).intersection(marks)):
        notes.append(
            f"{counted(since, 'segment')} outside the sample got a mark since the draw, as copies "
            "or from the queue. The figure describes the segments as they were at the draw."
        )
    if len(audit.sizes) > 1:
        sizes = ", then ".join(f"{size:,}" for size in audit.sizes)
        notes.append(
            f"The size changed after marking began ({sizes}). The 95% holds for a size that is "
            "chosen beforehand, and each further look lowers it a little."
        )
    for other in (each for each in audits(run) if each.seed != audit.seed):
        found = estimate(run, other)
        unfinished = f", of the {found.sampled:,} that it needs" * (found.marked < found.sampled)
        notes.append(
            f"Another audit (seed {other.seed}) found {found.wrong:,} wrong in "
            f"{found.marked:,} marks{unfinished}."
        )
    return notes
