"""Tune α by answering: two draws, "Do these mean the same?", and the α that the answers give."""

import streamlit as st

from s3e_core.analysis import answers
from s3e_core.analysis.alpha_curves import Rows
from s3e_core.analysis.answers import Answer, Pair
from s3e_core.dashboard import text
from s3e_core.dashboard.figures import alpha as figures
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.tune import credit, offer_saving
from s3e_core.dashboard.widgets import charts, context
from s3e_core.formats.export import export
from s3e_core.store.run import Run

_VERDICTS = {True: ("Yes", "Y"), False: ("No", "N"), None: ("Can't tell", "S")}

# A button's shortcut repeats while its key is held, which would answer pairs that nobody has read.
_NO_REPEATS = """export default function () {
  const stop = (event) => event.repeat && /^[ynsu]$/i.test(event.key) && event.stopPropagation();
  window.addEventListener("keydown", stop, true);
  return () => window.removeEventListener("keydown", stop, true);
}"""


def by_answering(run: Run, similarity: str, rows: Rows) -> None:
    given = answers.stored(run)
    fit = answers.fit(run, similarity, given)
    with st.container(border=True, key="question"), alerts(gentle=True):
        Policy.current().require_writable()
        with st.spinner("Finding pairs of draws"):
            pair = answers.next_pair(run, similarity, given, rows)
        _ask(run, pair, given)
    start = f"About {answers.USUAL} answers give the α of meanings. Each is stored at once."
    st.markdown(f"**{text.literal(fit.summary)}**" if given else start)
    text.captions(
        fit.note,
        "Try another similarity, or another embedder." if fit.is_refuted else None,
        "The pairs come from your selection, and all answers count." if rows is not None else None,
    )
    if fit.answers:
        charts.chart(figures.answers(fit), "answers", credit=[credit(run, similarity)])
    alpha, how = (fit.alpha, fit.method) if fit.is_usable else (None, "")
    offer_saving(run, "meanings_alpha", similarity, alpha, how)
    if given:
        charts.download(
            "Answers", lambda: export(answers.table(run), "csv"), f"{run.name}-answers.csv"
        )


def _ask(run: Run, pair: Pair | None, given: list[Answer]) -> None:
    """Each button belongs to one pair, so a key acts on the pair that was shown, or on none."""
    st.components.v2.component("s3e_no_repeats", js=_NO_REPEATS)(key="no_repeats")
    st.subheader("Do these mean the same?", anchor=False)
    if pair is None:
        st.markdown("There is no pair of different draws left to ask about.")
    else:
        sides = zip("AB", pair[1:], pair[:0:-1], strict=True)
        marked = [(name, text.changed(own, other, removed=False)) for name, own, other in sides]
        source = ("Source", text.plain(run.texts["source"][pair.row]))
        text.show_rows([*context.rows(run, pair.row)[:1], source, *marked])
    with st.container(horizontal=True, vertical_alignment="center"):
        for same, (label, key) in _VERDICTS.items():
            if pair:
                name = f"answer_{key}_{run.name}_{pair.key}"
                st.button(label, name, shortcut=key, on_click=_store, args=(run, pair, same))
        for last in given[-1:]:
            name = f"undo_{run.name}_{last.pair.key}"
            label = f"Undo “{_VERDICTS[last.same][0]}”"
            st.button(label, name, shortcut="U", on_click=_undo, args=(run, last.pair))
        st.caption(
            f"Pair {len(given) + 1:,}"
            + f" of about {answers.USUAL}" * (len(given) < answers.USUAL),
            width="content",
        )


@alerts()
def _store(run: Run, pair: Pair, same: bool | None) -> None:
    if (standing := answers.store(run, pair, same).same) != same:
        st.toast(f"That pair already has the answer “{_VERDICTS[standing][0]}”, which stays.")


@alerts()
def _undo(run: Run, pair: Pair) -> None:
    answers.undo(run, pair)
