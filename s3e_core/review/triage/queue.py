"""The review queue: which segments a person should read first, within a budget of words."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from s3e_core.analysis.columns import measure_table
from s3e_core.analysis.targets import given_target
from s3e_core.config.contexts import contexts
from s3e_core.config.settings import NO_MODEL_LIMIT, require_choice
from s3e_core.errors import InputError, Option, counted
from s3e_core.measures.catalog import Need
from s3e_core.records.draws import Array
from s3e_core.records.flags import Flag
from s3e_core.review.findings.catalog import quick_finders
from s3e_core.review.findings.records import Severity
from s3e_core.review.findings.switches import kinds, shown_findings
from s3e_core.review.triage import doubt
from s3e_core.review.triage.doubt import embedder_of
from s3e_core.review.versions.changes import changes_of
from s3e_core.runtime.hub import without_path
from s3e_core.similarity.embedders import language_warning
from s3e_core.store.memory import remembered
from s3e_core.store.quality import given_columns
from s3e_core.store.run import Run

_EXPECTED_ERRORS = ("blend", "doubt")  # measures that are ranked for each word read
# Opening a segment takes time however short it is, and a long one is several sentences, of which
# each may hold the error that is expected of one.
_WORDS_READ = (8, 16, 40)


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    """The part of a run that a queue is made from."""

    system: str | None = None
    doc: str | None = None
    skip_matches: bool = False  # those that the file calls a match of 100% or more
    skip_checks: tuple[str, ...] = ()  # beside those that are switched off for the run
    include_unchanged: bool = False  # in a run that follows another

    def select(self, run: Run, table: pd.DataFrame) -> tuple[pd.Index, str | None]:
        """Those rows of `Review.segments` that lie in it, and a note on the others."""
        for name in self.skip_checks:
            require_choice(name, kinds(run), "check")
        part = rows = table.index
        for extra, wanted in (("system", self.system), ("doc", self.doc)):
            if wanted is not None:
                if not (known := parts_of(run, extra)):
                    raise InputError(
                        f"The file of '{run.name}' names no {extra}.",
                        (" Leave ", Option(extra), " out."),
                    )
                require_choice(wanted, known, f"{extra} of this run")
                part = part[(_column(run, extra) == wanted)[part]]
        notes = []
        if others := len(rows) - len(part):
            notes.append(f"Left out: {counted(others, 'segment')} of other systems or documents.")
        if self.skip_matches:
            is_full = full_matches(run)[part]
            part = part[~is_full]
            notes.append(f"{is_full.sum():,} matches of 100% were left out.")
        if (changes := changes_of(run)) and not self.include_unchanged:
            found = objections(run).items()
            doubted = {r for r, own in found if not own.issubset(changes.despite.get(str(r), ()))}
            is_read = part.isin(set(changes.fine) - doubted)
            stays = part.isin(changes.to_read) | (is_suspect(table)[part].to_numpy() & ~is_read)
            notes.append(
                f"{counted((~stays).sum(), 'segment', 'were')} left out: "
                f"{(~stays & is_read).sum():,} found fine, and "
                f"{(~stays & ~is_read).sum():,} unchanged, not suspected and not marked in "
                f"'{changes.since}'."
            )
            part = part[stays]
        return part, " ".join(notes) or None


def is_suspect(table: pd.DataFrame) -> pd.Series:
    """For rows of `Review.segments`, whether each has a failure or a reason."""
    return table["checks"].astype(bool) | table["reasons"].astype(bool)


@remembered
def objections(run: Run) -> dict[int, set[str]]:
    """By row, the failures and reasons that rules give, each as its name and its places.

    A model's are not among them: they may come while a person reads, who knows better.
    """
    rules, found = quick_finders(), defaultdict(set)
    for row, findings in shown_findings(run).items():
        for each in findings:
            if each.name in rules and each.severity is not Severity.CAUTION:
                found[row].add(f"{each.name} {each.source_spans} {each.translation_spans}")
    return dict(found)


@remembered
def _column(run: Run, extra: str) -> pd.Series:
    texts = ("" if (cell := extras.get(extra)) is None else str(cell) for extras in run.extras)
    return pd.Series(texts, dtype=str)


def parts_of(run: Run, extra: str) -> list[str]:
    """The systems or documents of a run, in the order of its file."""
    return [value for value in _column(run, extra).unique() if value]


def full_matches(run: Run) -> pd.Series:
    def is_full(cell: str) -> bool:
        percent = re.fullmatch(r"\s*(\d+)(?:[.,]\d*)?\s*%?\s*", cell)
        return bool(percent and int(percent[1]) >= 100)

    cells = _column(run, "match")
    return cells.isin(list(filter(is_full, cells.unique())))


def rankings(run: Run, alpha: float | None = None) -> pd.DataFrame:
    """Every way to rank the run's segments, the default first."""
    measures = measure_table(run, alpha).drop(columns="entity_recall")  # it needs a reference
    held = [name for name in measures if name == "doubt" or measures[name].notna().any()]
    held.sort(key=lambda name: (measures[name].isna().all(), name not in _EXPECTED_ERRORS))
    return measures[held]


@dataclass(frozen=True, slots=True)
class Ranking:
    """`table` is indexed by row, in review order.

    A repeat follows its first, shares its `rank`, and costs no words.
    """

    table: pd.DataFrame
    measure: str
    skipped: int = 0  # segments of the run that nobody could review
    left_out: str | None = None  # a note on those outside the scope

    @property
    def words(self) -> int:
        return int(self.table["words"].sum())

    def queue(self, words: int | None = None, share: float | None = None) -> pd.DataFrame:
        """The top of the ranking, up to the first segment that the budget can't pay for."""
        if (words is None) == (share is None):
            raise InputError(
                "Give a budget either in ", Option("words"), " or as a ", Option("share"), "."
            )
        if share is not None and not 0 < share <= 1:
            raise InputError(
                Option("share"), f" must be above 0 and at most 1, such as 0.15, not {share}."
            )
        if words is not None and words < 1:
            raise InputError(Option("words"), " must be 1 or more.")
        budget = words or (share or 0) * self.words + 1e-9
        return self.table[self.table["words"].cumsum() <= budget]

    def caught(self, quality: Array) -> pd.DataFrame:
        """The share of all error reached against the share of words read.

        A segment's error is how far its quality lies below the best. A random order catches,
        on average, the same share of the error as of the words.
        """
        error = np.nan_to_num(np.nanmax(quality) - quality)[self.table.index]
        return pd.DataFrame(
            {
                "words": self.table["words"].cumsum() / max(self.words, 1),
                "error": np.cumsum(error) / (error.sum() or 1),
            }
        )

    def describe(self, queue: pd.DataFrame) -> str:
        sentences = [
            f"The queue has {len(queue):,} of {len(self.table):,} segments, and "
            f"{queue['words'].sum():,} of {self.words:,} source words."
        ]
        if queue.empty and len(self.table):
            sentences.append(f"The first segment alone has {self.table['words'].iloc[0]} words.")
        if blank := queue["score"].isna().sum():
            sentences.append(f"{blank:,} of them have no value for this measure.")
        if repeats := queue["repeat"].sum():
            sentences.append(f"Repeats of another segment, which cost nothing: {repeats:,}.")
        if self.skipped:
            sentences.append(
                f"{self.skipped:,} locked, final, untranslatable or blank were skipped."
            )
        return " ".join(sentences)

    def describe_catch(self, queue: pd.DataFrame, quality: Array) -> str:
        words, error = self.caught(quality).iloc[len(queue) - 1] if len(queue) else (0, 0)
        return (
            f"It catches {error:.0%} of the labelled error; a random order would catch {words:.0%}."
        )


@remembered
def units(run: Run) -> Array:
    """A number for each segment, which it shares with its repeats.

    Where the translator was given context, a segment that it read in another one is no repeat.
    """
    texts = (run.texts[side].fillna("").tolist() for side in ("source", "hypothesis"))
    first: dict[object, int] = {}
    segments = run.bare_segments
    in_context = [contexts(segments, run.settings)] if run.manifest.in_context else []
    alike = zip(*texts, *in_context, (segment.sense for segment in segments), strict=True)
    return np.array([first.setdefault(unit, row) for row, unit in enumerate(alike)], int)


def rank(run: Run, table: pd.DataFrame, measure: str | None, alpha: float | None) -> Ranking:
    """Of these rows of `Review.segments`.

    Doubt and a blend count for each word read. `score` is the segment's own value all the same.
    """
    scores = rankings(run, alpha)
    measure = measure or scores.columns[0]
    reasons_lead = measure in (scores.columns[0], *_EXPECTED_ERRORS)
    require_choice(measure, tuple(scores.columns), "measure of this run")
    table = table.join(scores[measure].rename("score"))
    # A judge is asked about some rows only, so its blanks say nothing against the others.
    reached = run.comparable if run.measures[measure].needs & Need.DRAWS else run.ranked
    unscorable = table["score"].isna() & reached[table.index] & (measure not in run.judged_scores)
    unscorable |= table["flags"].map(lambda flags: Flag.HYPOTHESIS_TOO_LONG in flags).astype(bool)
    worth = _for_each_word(run, table, measure) if measure in _EXPECTED_ERRORS else table["score"]
    worth = -worth if run.measures[measure].higher_is_better else worth
    unit = pd.Series(pd.factorize(units(run)[table.index])[0], table.index)
    grounds = [table["checks"].astype(bool), is_suspect(table) & reasons_lead, unscorable]
    tier = pd.Series(np.select(grounds, range(len(grounds)), len(grounds)), table.index)
    keys = pd.DataFrame(
        {
            "tier": tier.groupby(unit).transform("min"),
            "score": -worth.groupby(unit).transform("max"),
            "unit": unit,
            "own tier": tier,  # of copies, the one that is read is the one with most against it
        }
    )
    table = table.loc[keys.sort_values(list(keys), kind="stable").index]
    repeat = unit[table.index].duplicated()
    words = table["words"].where(~repeat, 0)
    return Ranking(table.assign(words=words, repeat=repeat, rank=(~repeat).cumsum()), measure)


def _for_each_word(run: Run, table: pd.DataFrame, measure: str) -> pd.Series:
    """The expected error. A blend knows no reasons, so where there is one, doubt counts too.

    A reason says where to look, so however long its segment is, one sentence is read.
    """
    reasoned = doubt.suspicions(run)["any"][table.index] > 0
    expected = doubt.values(run, "queue")[table.index]
    if measure != "doubt":
        expected = np.where(reasoned, np.fmax(table["score"], expected), table["score"])
    least, sentence, most = _WORDS_READ
    return expected / table["words"].clip(least, np.where(reasoned, sentence, most))


def independent_labels(run: Run) -> tuple[str, Array] | None:
    """The quality column to judge a queue by. Not the marks, which were made from a queue."""
    name = next((name for name in given_columns(run) if name != "marks"), None)
    return (name, given_target(run, name).values) if name else None


def stand_in_note(run: Run) -> str | None:
    """What the run's models can't be trusted with."""
    notes = [] if run.draw_source.has_draws else [NO_MODEL_LIMIT]
    if run.draw_source.has_translator and run.input_table["hypothesis"].null_count < len(run):
        model = without_path(run.manifest.models["model"].id)
        notes.append(
            f"These translations came with your file. Unless {model} wrote them, it judges them "
            "as a stand-in, and may doubt a good translation that it would have worded differently."
        )
    if (embedder := embedder_of(run)) and (warning := language_warning(embedder, run.pair)):
        notes.append(warning.replace(embedder, without_path(embedder)))
    return " ".join(notes) or None
