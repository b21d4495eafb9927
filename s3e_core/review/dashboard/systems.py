"""The chart, controls and sections of the Systems page."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from s3e_core.analysis import targets
from s3e_core.analysis.comparison import measure_names
from s3e_core.analysis.significance import LEVEL, say_p
from s3e_core.dashboard.figures.style import figure, intervals_across
from s3e_core.dashboard.frame import alerts, link
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, changed, hover, literal, plain, show_rows
from s3e_core.dashboard.url import chosen, pick
from s3e_core.dashboard.widgets import charts, choices, scores
from s3e_core.meanings.corpus import signature
from s3e_core.review.systems import ranking as systems
from s3e_core.review.systems.agreement import agreement
from s3e_core.review.systems.ranking import Standings
from s3e_core.review.systems.tables import COLUMNS, by_kind, labelled
from s3e_core.review.systems.yardsticks import (
    FINDINGS,
    FINDINGS_LABEL,
    FINDINGS_MEANING,
    Strength,
    Yardstick,
)
from s3e_core.review.triage.workbench import Review
from s3e_core.store.memory import remember
from s3e_core.store.run import Run


def pick_yardstick(run: Run) -> tuple[str, float | None]:
    """A column of scores, findings or a measure, and α if it was moved from the run's own."""
    measures = {name: run.measures[name] for name in remember(measure_names, run)}
    columns = [name for name in remember(targets.all_targets, run) if name not in measures]
    labels = {name: f"Your scores: {targets.describe(run, name)}" for name in columns}
    labels.setdefault(FINDINGS, FINDINGS_LABEL)
    labels |= {name: measure.label for name, measure in measures.items()}
    meanings = [(literal(m.label), literal(m.meaning)) for m in measures.values()]
    tip = charts.glossary([(FINDINGS_LABEL, FINDINGS_MEANING), *meanings])
    default, resets = remember(systems.default_yardstick, run).name, ("segment", "alpha")
    name = pick(st.selectbox, "Rank by", "measure", labels, default, resets, help=tip, width=320)
    can_turn = name in run.predictors or (name in columns and targets.has_direction(name))
    if can_turn and not Policy.current().read_only:
        scores.tick_direction(run, name)
    if name not in measures or not measures[name].has_alpha:
        return name, None
    alpha = choices.alpha_slider(run, measures[name].similarity)
    return name, None if alpha == run.alpha_for(name) else alpha


def ask_direction(run: Run, yardstick: Yardstick) -> None:
    """The two answers to a ranking's `question`."""
    column, is_lower = yardstick.name, yardstick.sign < 0
    if Policy.current().read_only:
        st.caption("This server is read-only, so only the run's owner can answer.")
        return
    held, other = ("lower", "higher") if is_lower else ("higher", "lower")
    answer, row = alerts()(scores.turn), st.container(horizontal=True)
    turned, kept = (run, column, not is_lower, True), (run, column, is_lower, True)
    row.button(f"Yes, {other} is better", type="primary", on_click=answer, args=turned)
    row.button(f"No, {held} is better", on_click=answer, args=kept)


def side_by_side(run: Run, ranking: Standings, alpha: float | None) -> None:
    names, (left, right) = ranking.table["system"].tolist(), st.columns(2)
    first = pick(left.selectbox, "System", "first", names, resets=("segment",))
    others = [name for name in names if name != first]
    rival = ranking.worst if ranking.worst in others else others[0]
    second = pick(right.selectbox, "Against", "second", others, rival, resets=("segment",))
    pairs = ranking.pairs
    pair = pairs[pairs["first"].isin([first, second]) & pairs["second"].isin([first, second])]
    pair = pair.iloc[0]
    finding = "is clear" if pair["p"] < LEVEL else "could be chance"
    st.markdown(
        literal(
            f"Against {pair['second']}, {pair['first']} wins {pair['wins']:,} segments, ties "
            f"{pair['ties']:,} and loses {pair['losses']:,}. The gap between their means "
            f"{finding} ({say_p(pair['p'])})."
        ),
        help=COLUMNS["p"][1],
    )
    segments = systems.differing(run, ranking, first, second)
    if segments.empty:
        st.caption("These two translate every source alike.")
        return
    row = chosen("segment", int(segments.index[0]) + 1, segments.index + 1) - 1
    _segment(run, ranking, segments.loc[row], {"first": first, "second": second})
    st.caption("Where they differ most. Click a row to see it above.")
    terms = {
        "lead": ("Lead", literal(f"By how much {first} is better here. Below 0, it is worse.")),
        "source": ("Source", "The text that both translated."),
        "translation_first": (first, "Its translation."),
        "translation_second": (second, "Its translation."),
    }
    key = f"differing_{hash((first, second, ranking.title))}"
    choices.differing_table(segments, key, terms, lead="%+.3f")
    headings = {name: label for name, (label, _) in terms.items()}
    for side, system in (("first", first), ("second", second)):
        headings[f"translation_{side}"] = f"{system}: translation"
        headings[f"value_{side}"] = f"{system}: {ranking.title}"
        headings[f"segment_{side}"] = f"{system}: segment"
    named = segments.rename(columns=headings)
    charts.downloads(named, f"{run.name}-side-by-side", [signature(run, alpha=alpha)])


def _segment(run: Run, ranking: Standings, segment: pd.Series, names: dict[str, str]) -> None:
    with st.container(border=True):
        show_rows([("Source", plain(segment["source"]))])
        sides = zip(st.columns(2), names, reversed(names), strict=True)
        for column, side, other in sides:
            row = int(segment[f"segment_{side}"]) - 1
            text, rival = (segment[f"translation_{each}"] for each in (side, other))
            value = f"{ranking.title}: {segment[f'value_{side}']:.3f}."
            with column:
                show_rows([(names[side], changed(text, rival, removed=False))])
                captions(
                    None if ranking.yardstick.evidence is Strength.FAULTS else value,
                    *(finding.sentence for finding in Review(run).findings(row)),
                )
                link("explorer", f"Explore segment {row + 1}", run=run.name, segment=row + 1)
                link("review", literal(f"Review {names[side]}"), run=run.name, system=names[side])


def _table(
    run: Run, table: pd.DataFrame, name: str, title: str, alpha: float | None, *notes: str
) -> None:
    shown = labelled(table)
    captions(f"{title}.")
    charts.explained_table(shown, COLUMNS)
    charts.downloads(shown, f"{run.name}-{name}", [signature(run, alpha=alpha), *notes], title)


def figures(run: Run, ranking: Standings, alpha: float | None) -> None:
    table = ranking.table.join(remember(systems.faults, run), on="system")
    _table(run, table, "systems", ranking.title, alpha, *ranking.warnings)


def pairs(run: Run, ranking: Standings, alpha: float | None) -> None:
    _table(run, ranking.pairs, "pairs", ranking.title, alpha, *ranking.warnings)


def faults(run: Run, ranking: Standings) -> None:
    table = by_kind(run, remember(systems.faults, run).loc[ranking.table["system"]])
    if table.shape[1] == 1:
        st.caption("No segment fails a check, or has a reason for doubt.")
        return
    title = "Segments with each kind of fault"
    st.caption(f"{title}. A failed check is certain. A question mark means a suspicion.")
    charts.table(table, height="content")
    charts.downloads(table, f"{run.name}-faults", [signature(run)], title)


def with_people(run: Run, people: str | None, alpha: float | None) -> None:
    tip = "What the measures are checked against. People's scores are the best guide."
    against = scores.pick_column("Scores", "against", run, people, help=tip)
    title = f"Pairs of systems ordered as by {targets.describe(run, against)}"
    _table(run, remember(agreement, run, against, alpha), "agreement", title, alpha)


def means(ranking: Standings) -> go.Figure:
    table = ranking.table
    points = intervals_across(table["mean"], table["system"].map(hover), table)
    return figure(
        points,
        x=hover(f"{ranking.title}: mean and 95% interval", 200),
        height=110 + 24 * len(table),
        yaxis={"type": "category", "range": [len(table) - 0.5, -0.5], "dtick": 1},
    )
