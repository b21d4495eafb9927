"""What the Sample explorer says of one segment, beside its meanings and draws."""

from math import isfinite, nan

import streamlit as st

from s3e_core.analysis.draws import SegmentView, segment_scores, word_probabilities
from s3e_core.analysis.standard_errors import MEANING
from s3e_core.config.settings import model_roles
from s3e_core.dashboard import sentence, text
from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.memory import workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.widgets import context
from s3e_core.pipeline.trying import draw_without_context
from s3e_core.records.draws import Decoded
from s3e_core.records.flags import explained_flags
from s3e_core.store.run import Run


def show_figures(run: Run, row: int, similarity: str, alpha: float, meanings_alpha: float) -> None:
    scores, known = segment_scores(run, row, similarity, alpha, meanings_alpha), run.measures
    own, shown = run.alpha_of(similarity), []
    if is_one_text := run.scores.column("distinct")[row] == 1:  # its error of 0 would read as exact
        scores = {name: (value, nan) for name, (value, _) in scores.items()}
    for name, (value, error) in scores.items():
        said = f"{known[name].label if name in known else name} {value:.2f}"
        said += f" ± {error:.2f}" if isfinite(error) else ""
        is_moved = name in known and known[name].has_alpha and alpha != own
        shown.append(text.literal(said + f" at α = {alpha:g}, not the run's {own:g}" * is_moved))
    if shown:
        meant = [f"**{known[n].label}:** {known[n].meaning}" for n in scores if n in known]
        meant += [f"**±:** {MEANING}"] * any(isfinite(error) for _, error in scores.values())
        st.caption(" · ".join([f"**{shown[0]}**", *shown[1:]]), help="\n\n".join(meant))
    if is_one_text and run.estimator == "xhat":
        st.caption(
            "All draws are one text, so the rest of the model's probability counts as other "
            "meanings. One different draw could move these figures far."
        )


def _by_word(translation: Decoded) -> str:
    """Each word over its probability, and shaded the more, the less likely it is."""
    parts, done = [], 0
    for (start, end), p in word_probabilities(translation):
        shown = f"{p:.0%}" if p >= 0.005 else "&lt;1%"
        word = text.plain(translation.text[start:end])
        parts += [text.plain(translation.text[done:start])]
        parts += [f'<span class="s3e-word" style="--p: {p:.2f}" data-p="{shown}">{word}</span>']
        done = end
    return "".join([*parts, text.plain(translation.text[done:])])


def show_texts(run: Run, row: int, view: SegmentView | None, similarity: str) -> None:
    """The translation, what it can be held against, and what is suspected of it."""
    texts, compared = run.texts.loc[row], run.compared(row)
    scored = compared.output(row).hypothesis if compared else None
    rows = {} if view else {"Source": text.plain(texts["source"])}
    rows["Translation"] = text.plain(texts["hypothesis"])
    if scored and scored.surprisals:
        rows["Translation" if scored.text == texts["hypothesis"] else "As scored"] = _by_word(
            scored
        )
    rows["Reference"] = text.plain(texts["reference"])
    if view and (best := view.best_draw(similarity, run.alpha_of(similarity))):
        rows["Most central draw"] = text.changed(best, scored.text if scored else best, False)
    with st.container(border=True):
        told = context.rows(run, row)[1 if view else 0 :]
        text.show_rows([*(each for each in rows.items() if each[1]), *told])
        text.captions(
            "Under each word is its probability, given the words before it."
            * bool(scored and scored.surprisals),
            "The most central draw is the one that the others agree with most, and the run's pick."
            * ("Most central draw" in rows),
        )
        text.captions(*additions().suspicions(run, row, view is not None))
        flags = run.fullest(row).flags[row].split()
        text.captions(*explained_flags(flags, run.settings.samples).values())


def offer_contrast(run: Run, row: int) -> None:
    """For a segment with context that has not been drawn without it."""
    home, policy = workspace(), Policy.current()
    if policy.read_only or run.settings.functions or home.is_example(run.name):
        st.caption("This segment has not been drawn without its context.")
        return
    if st.button("Does the context settle it? Draw without it", icon=":material/compare_arrows:"):
        with alerts(), st.spinner("Translating… Loading the models can take minutes."):
            roles = ("model", *model_roles(run.settings.similarities))
            models = [run.manifest.models[role].id for role in roles if role in run.manifest.models]
            policy.require_allowed(models, run.settings.endpoint)
            sentence.with_models(draw_without_context, home, run.path, row)
            st.rerun()
