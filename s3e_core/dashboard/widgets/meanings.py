"""A segment's meanings and forks, and the draws behind them."""

import textwrap

import streamlit as st

from s3e_core.analysis.draws import SegmentView
from s3e_core.dashboard import text
from s3e_core.dashboard.figures import draws as figures
from s3e_core.dashboard.figures.style import GREY, colour_of
from s3e_core.dashboard.url import choose, chosen, pick
from s3e_core.dashboard.widgets import charts
from s3e_core.meanings.records import Meaning, Meanings
from s3e_core.records.draws import Array
from s3e_core.text.words import word_spans

DRAW = "A draw is one translation that the model gave, when asked for the same source many times."
_COLOURINGS = {
    "meaning": "grey ones are in small groups, or not translations",
    "probability": "the model finds brighter ones more probable",
}


def _marked(meaning: Meaning) -> str:
    keywords = {word for words in meaning.words for word in words.split()}
    spans = [(a, b) for a, b in word_spans(meaning.text) if meaning.text[a:b] in keywords]
    return text.stressed(meaning.text, spans)


def share_bar(said: str, share: float, colour: str) -> str:
    fill = f"width: {share:.1%}; background: {colour}"
    return (
        f'<div class="s3e-text" dir="auto">{said}</div>'
        f'<div class="s3e-bar"><div style="{fill}"></div></div>'
    )


def show_meanings(found: Meanings, can_pick: bool = True) -> int | None:
    """Gives the number of the meaning that was clicked, counted from 0."""
    source = text.stressed(found.source, found.source_spans)
    st.html(f'<div class="s3e-text s3e-source" dir="auto">{source}</div>')
    st.markdown(text.literal(found.summary), help=f"Shares are of the draws. {DRAW}")
    return show_bars(found, can_pick)


def show_bars(found: Meanings, can_pick: bool) -> int | None:
    numbers = range(1, len(found.meanings) + 1)
    picked = chosen("meaning", 0, numbers) if can_pick else 0
    for number, meaning in zip(numbers, found.meanings, strict=True):
        name, bar = st.columns([1, 3], vertical_alignment="center")
        called = (
            textwrap.shorten(meaning.label, 60, placeholder="…") if found.splits else "Main group"
        )
        label = f"**{text.literal(called)}** {meaning.share:.0%}"
        if can_pick:
            name.button(
                label,
                key=f"meaning_{number}",
                type="primary" if number == picked else "secondary",
                width="stretch",
                wrap=True,
                on_click=choose,
                kwargs={"meaning": None if number == picked else number},
            )
        else:
            name.markdown(label)
        bar.html(share_bar(_marked(meaning), meaning.share, colour_of(number - 1)))
    if (failed := found.not_translated) and failed.share >= 0.005:
        name, bar = st.columns([1, 3], vertical_alignment="center")
        name.markdown(
            f"**{failed.label.capitalize()}** {failed.share:.0%}",
            text_alignment="center" if can_pick else "left",
        )
        said = f"<i>{failed.why.capitalize()}</i>"
        shown = textwrap.shorten(failed.text, 120, placeholder="…")
        if shown:
            said += f"{':' if len(failed.kinds) == 1 else '. Most often:'} {text.plain(shown)}"
        bar.html(share_bar(said, failed.share, GREY))
    if found.other >= 0.005:
        st.caption(f"The other {found.other:.0%} of the draws fall into small groups.")
    return picked - 1 if picked else None


def show_forks(found: Meanings, picked: int | None = None) -> None:
    forks = [fork for fork in found.forks if picked in (None, fork.meaning)]
    if not forks:
        return
    st.markdown(
        "**Forks**",
        help="Places where draws of one meaning choose between a few words: two terms, a gender "
        "or a form of address. Shares are of that meaning's draws.",
    )
    rows = []
    for fork in forks:
        options = (
            f'<span class="s3e-option"><b>{text.plain(word) or "(nothing)"}</b> {n:.0%}</span>'
            for word, n in fork.options
        )
        within = f" <small>in {text.plain(found.meanings[fork.meaning].label)}</small>"
        rows.append(
            (fork.source_word or "", " · ".join(options) + within * (len(found.meanings) > 1))
        )
    text.show_rows(rows)


def _no_translation(draw: str) -> str:
    return f"{text.plain(draw) or '(empty)'} <small>not a translation</small>"


def show_draws(
    view: SegmentView,
    found: Meanings,
    picked: int | None,
    similarity: str,
    alpha: float,
    meanings_alpha: float,
    layout: tuple[Array, str],
    key: str,
) -> None:
    """The map beside the list. `layout` has the points, and the name of their method.

    `alpha` picks the most central draw, and `meanings_alpha` is where `found` was grouped.
    """
    texts = view.texts(similarity, alpha)
    left, right = st.columns(2)
    with left:
        labels = {name: name.capitalize() for name in _COLOURINGS}
        colouring = pick(st.segmented_control, "Colour the map by", "colour", labels, required=True)
        if colouring == "probability" and texts["logprob"][texts["count"] > 0].isna().any():
            st.caption("Some of these draws have no probability, so they are coloured by meaning.")
            colouring = "meaning"
        figure = figures.draw_map(texts, layout[0], found.meanings, picked, colouring == "meaning")
        points = charts.lassoed(figure, "map", meanings_alpha, f"{key}_{picked}")
        lassoed = [place for (place,) in points]
        st.caption(
            f"{layout[1]}. Larger points were drawn more often, and {_COLOURINGS[colouring]}. "
            "Click one, or take the lasso from the chart's toolbar, to list them."
        )
    with right:
        places = lassoed or (None if picked is None else found.meanings[picked].places)
        own, best = view.distribution.hypothesis, view.best_draw(similarity, alpha, places)
        base = (best or "") if own is None else view.distribution.texts[own]
        listed = texts[texts["count"] > 0 if places is None else texts.index.isin(places)]
        listed = listed.sort_values("count", ascending=False, kind="stable")
        st.markdown(
            f"**{len(listed)} {'distinct draws' if places is None else 'selected'}**, with their "
            "differences from the translation",
            help=DRAW,
        )
        with st.container(height=380, border=False):
            drawn = zip(listed["count"], listed["text"], strict=True)
            failed = view.compared.non_translations
            text.show_rows(
                (f"{count}×", _no_translation(draw) if draw in failed else text.changed(draw, base))
                for count, draw in drawn
            )
        if best is None:
            st.caption("No draw is a translation, so none is picked.")
            return
        st.markdown(
            f"**The most central draw**{'' if places is None else ' of those selected'}",
            help="The draw that the others agree with most: the minimum-Bayes-risk choice. It may "
            "still have slips of grammar.",
        )
        text.show_rows([("", text.changed(best, base))])
