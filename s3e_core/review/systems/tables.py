"""The tables about systems as a reader sees them, on the page and in a paper."""

import pandas as pd

from s3e_core.analysis.significance import spell_p
from s3e_core.measures.catalog import label
from s3e_core.review.findings.switches import kinds
from s3e_core.review.systems.yardsticks import FINDINGS, FINDINGS_LABEL
from s3e_core.store.run import Run

COLUMNS = {
    "system": ("System", "An engine, or a person, that translated the sources."),
    "n": ("Segments", "How many were compared. Every system has the same sources."),
    "mean": ("Mean", "The measure's mean over those segments."),
    "low": ("95% from", "The 95% interval: how far the figure could move with other sources."),
    "high": ("to", "The upper end of that interval."),
    "beats": ("Beats", "How many systems it is clearly ahead of, segment against segment."),
    "beaten_by": ("Beaten by", "How many systems are clearly ahead of it."),
    "failed_checks": ("Fail a check", "Segments with a certain fault, such as a changed number."),
    "with_reasons": ("Have a reason", "Segments with a suspected fault, such as an omission."),
    "first": ("Ahead", "The system with the better mean."),
    "second": ("Behind", "The system with the worse mean."),
    "wins": ("Wins", "Segments in which the one ahead has the better value."),
    "ties": ("Ties", "Segments in which both have the same value."),
    "losses": ("Losses", "Segments in which the one behind has the better value."),
    "lead": ("Lead", "By how much its mean is better."),
    "p": (
        "p",
        "How often chance alone would give such a lead. Holm's correction allows for the number "
        "of pairs. Below 0.05, the lead is called clear.",
    ),
    "measure": ("Measure", "What the systems are ranked by."),
    "needs_translator": ("Stand-in", "Whether it leans on a translator, which favours its like."),
    "agreement": ("Agreement", "The share of pairs ordered as the scores do. Chance gives 0.5."),
    "pairs": ("Pairs", "Pairs of systems whose mean scores differ."),
    "clear_agreement": ("On clear pairs", "The same, where the scores leave no doubt."),
    "clear_pairs": ("Clear pairs", "Pairs whose scores differ by more than chance would give."),
}
_SPELLINGS = {
    "p": spell_p,
    "measure": lambda name: FINDINGS_LABEL if name == FINDINGS else label(name),
    "needs_translator": {True: "yes", False: "no"},
}


def labelled(table: pd.DataFrame) -> pd.DataFrame:
    spelt = {name: table[name].map(spell) for name, spell in _SPELLINGS.items() if name in table}
    shown = table.assign(**spelt)[[name for name in table if name in COLUMNS]]
    return shown.rename(columns={name: title for name, (title, _) in COLUMNS.items()})


def by_kind(run: Run, faults: pd.DataFrame) -> pd.DataFrame:
    """A row for each system, and a column for each check or reason that occurs."""
    labels = {
        "checks": {name: kind.label for name, kind in kinds(run).items()},
        "reasons": {name: f"{kind.label}?" for name, kind in kinds(run).items()},
    }
    parts = [
        pd.DataFrame(faults[kind].tolist(), faults.index).rename(columns=names)
        for kind, names in labels.items()
    ]
    return pd.concat(parts, axis=1).fillna(0).astype(int).rename_axis("System").reset_index()
