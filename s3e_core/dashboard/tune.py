"""Tune α: the slider of one setting, saving it, and the evidence on the whole run."""

import numpy as np
import streamlit as st

from s3e_core.analysis import alpha_curves, answers, saved_alpha, targets
from s3e_core.analysis.alpha_curves import CURVES, QualityCurve, Rows
from s3e_core.analysis.columns import grid, plain_entropy_notes
from s3e_core.analysis.saved_alpha import BY_HAND, SETTINGS
from s3e_core.analysis.targets import Target
from s3e_core.dashboard.figures import alpha as figures
from s3e_core.dashboard.figures.style import BLUE, GREY
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.memory import open_run
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.url import choose, in_url
from s3e_core.dashboard.widgets import charts, choices, dial
from s3e_core.dashboard.widgets.dial import Curve, Track
from s3e_core.dashboard.widgets.scores import pick_target
from s3e_core.meanings.corpus import signature
from s3e_core.measures.catalog import label, scaled
from s3e_core.measures.entropy import ALPHAS
from s3e_core.store.memory import remember
from s3e_core.store.run import Run
from s3e_core.store.workspace import scoring_run

_DECIDES = {
    "alpha": "S3E, SSS and picks follow it, on every page and in exports.",
    "meanings_alpha": "Meanings, questions and effective meanings follow it, on every page.",
}


def tune_alpha(run: Run, similarity: str, rows: Rows, row: int) -> None:
    alpha = choices.alpha_in_url("alpha", run.alpha_of(similarity))
    top, quality, against = st.container(), None, st.container()
    if remember(targets.all_targets, run):
        with against, alerts(gentle=True):
            st.subheader("Against quality", anchor=False)
            target, lower, others, measure = _pick_quality(run, similarity)
            quality = remember(_quality_curve, run, measure, target.column, lower, rows)
    with top:
        table = alpha_curves.agreements(run, similarity, rows)
        st.markdown(f"**{literal(quality.summary if quality else alpha_curves.summary(table))}**")
        lines = [Curve(CURVES[n], figures.COLOURS[n], table[n].to_numpy()) for n in list(table)[:2]]
        track = _quality_track(quality) if quality else Track(lines)
        track = track._replace(
            shades=[(f"S3E is {why}", at) for why, at in alpha_curves.shades(table)]
        )
        dial.show(run, similarity, rows, row, "alpha", alpha, track)
        captions(*plain_entropy_notes(run, alpha, similarity=similarity))
        how = quality.method if quality and alpha == quality.best else BY_HAND
        offer_saving(run, "alpha", similarity, alpha, how)
    if quality:
        with against:
            found, signed = [quality], [credit(run, similarity, rows)]
            for other in others:
                with alerts(gentle=True):
                    theirs = targets.matching_target(other, target, lower)
                    found.append(alpha_curves.quality_curve(other, measure, theirs))
                    signed.append(credit(other, similarity))
            _show_quality(run, found, signed, target, rows, row, alpha)
    _show_whole_run(run, similarity, rows, row, alpha)


def tune_meanings(run: Run, similarity: str, rows: Rows, row: int) -> None:
    setting = "meanings_alpha"
    own = saved_alpha.value_of(run, setting, similarity)
    alpha = choices.alpha_in_url(setting, own)
    with st.spinner("Grouping the draws at every α"):
        shares = alpha_curves.split_shares(run, similarity, rows)
    fit = answers.fit(run, similarity, answers.stored(run))
    said = "Lower it until paraphrases merge, and raise it until different meanings part."
    st.markdown(f"**{literal(fit.summary if fit.answers else said)}**")
    spans = [("your answers", fit.profile.interval)] if fit.is_usable else []
    track = Track([Curve(CURVES["split"], figures.COLOURS["split"], shares, pattern=".0%")], spans)
    dial.show(run, similarity, rows, row, setting, alpha, track)
    captions(choices.WORDINGS if similarity != "embedding" else None)
    how = fit.method if fit.is_usable and alpha == fit.alpha else BY_HAND
    offer_saving(run, setting, similarity, alpha, how)
    _show_whole_run(run, similarity, rows, row, alpha)


def offer_saving(run: Run, setting: str, similarity: str, alpha: float | None, how: str) -> None:
    """With no `alpha`, there is only the run's own value to state or clear."""
    (other,) = {*SETTINGS} - {setting}
    default = saved_alpha.default_of(run, setting, similarity)
    if not Policy.current().read_only:
        with alerts(), st.container(horizontal=True, vertical_alignment="center"):
            # The key holds all that the label says, so that a late click saves nothing else.
            key = f"{run.name}_{similarity}_{setting}"
            if alpha is not None and st.button(
                f"Save {alpha:g} as the {SETTINGS[setting]}", key=f"save_{key}_{alpha}"
            ):
                saved_alpha.save(run, setting, similarity, alpha, how)
                st.rerun()
            if saved_alpha.is_saved(run, setting, similarity) and st.button(
                f"Clear the saved value, for the default {default:g}", key=f"clear_{key}"
            ):
                saved_alpha.save(run, setting, similarity, None)
                if setting in st.query_params:
                    choose(tuning=st.session_state["widget_tuning"], **{setting: None})
                st.rerun()
    if alpha is not None and not Policy.current().read_only:
        captions(
            f"Saving is for the {choices.similarity_label(similarity)} similarity alone.",
            _DECIDES[setting],
            f"The {SETTINGS[other]} stays {saved_alpha.value_of(run, other, similarity):g}.",
        )
    st.markdown("**For a paper's methods**, on the value that the run uses")
    st.code(saved_alpha.methods(run, setting, similarity), language=None, wrap_lines=True)


def credit(run: Run, similarity: str, rows: Rows = None) -> str:
    """A run has a chart for each similarity and selection, which its signature can't tell apart."""
    selected = "" if rows is None else f"|selected:{len(rows)}"
    return f"{signature(run)}|compared_by:{similarity}{selected}"


def _pick_quality(run: Run, similarity: str) -> tuple[Target, bool, list[Run], str]:
    first, second, third = st.columns(3)
    with first:
        against, lower = pick_target(run)
    with second:
        names = alpha_curves.scored_measures(run, similarity)
        measure = choices.pick_measure("Measure", "measure", names)
    runs = [name for name in choices.run_names() if name != run.name]
    others = third.multiselect("Other runs on the plot", runs, **in_url("beside", [], runs))
    target = remember(targets.find_target, run, against, lower)
    return target, lower, [scoring_run(open_run(name)) for name in others], measure


def _quality_curve(run: Run, measure: str, against: str, lower: bool, rows: Rows) -> QualityCurve:
    target = remember(targets.find_target, run, against, lower)
    return alpha_curves.quality_curve(run, measure, target, rows)


def _quality_track(quality: QualityCurve) -> Track:
    rho, *band = quality.table.to_numpy().T
    lines = [Curve(f"Spearman's ρ of {label(quality.measure)}", BLUE, rho, band)]
    if quality.baseline:
        level = np.full(len(ALPHAS), quality.baseline[1])
        lines.append(Curve("Best baseline", GREY, level, is_level=True))
    return Track(lines, best=quality.best)


def _show_quality(
    run: Run,
    found: list[QualityCurve],
    signed: list[str],
    target: Target,
    rows: Rows,
    row: int,
    alpha: float,
) -> None:
    left, right = st.columns(2)
    with left:
        data = figures.quality_data(found)
        charts.chart(figures.quality_curves(found, alpha), "profile", credit=signed, data=data)
    with right:
        values, kept = np.full(len(run), np.nan), alpha_curves.drawn_rows(run, rows)
        values[kept] = grid(run, found[0].measure)[kept, ALPHAS.tolist().index(alpha)]
        axes = (label(found[0].measure), values), (target.label, target.scores)
        choices.segment_scatter(run, row, axes, "quality", alpha)
    captions(
        *target.notes,
        *(f"'{each.run}' is whole, against {each.target}." for each in found[1:]),
        "A band is a 95% interval. The best α is tuned on these very segments, which flatters its "
        "ρ; Evaluate holds data out.",
    )


def _show_whole_run(run: Run, similarity: str, rows: Rows, row: int, alpha: float) -> None:
    st.subheader(
        "The whole run, with no labels" if rows is None else "The selection, with no labels",
        anchor=False,
    )
    st.markdown(alpha_curves.summary(alpha_curves.agreements(run, similarity, rows)))
    left, right = st.columns([3, 2])
    with right:
        curves = {m.curve: grid(run, m.name)[row] for m in scaled(similarity)}
        limits = [run.scores.column(name)[row] for name in ("sequence_entropy", "surprisal_total")]
        chart = figures.segment_curves(curves, limits, alpha, row)
        charts.chart(chart, "curves", credit=[credit(run, similarity)])
    with left, st.spinner("Grouping the draws at every α"):
        table = alpha_curves.curves(run, similarity, rows)
        chart = figures.run_curves(table, alpha_curves.shades(table), alpha)
        data = table.reset_index(names="alpha")
        charts.chart(chart, "whole-run", credit=[credit(run, similarity, rows)], data=data)
    captions(
        "Agreements are rank correlations of S3E. It is only plain entropy where theirs is "
        f"{alpha_curves.PLAIN} or more, and mostly noise where that of the halves is below ⅓. "
        "A segment splits if, with this as the α of meanings, it has several meanings. The "
        "overview calls it torn only if words of their own mark them too, so it counts fewer.",
        *alpha_curves.extent_notes(run, rows),
    )
