"""A segment's meanings and forks."""

import textwrap

import streamlit as st

from s3e_core.dashboard import text
from s3e_core.dashboard.figures.style import GREY, colour_of
from s3e_core.dashboard.url import choose, chosen
from s3e_core.meanings.records import Meaning, Meanings
from s3e_core.text.words import word_spans, words

DRAW = "A draw is one translation that the model gave, when asked for the same source many times."
OTHER, FAILED = "other", "none"  # in the URL: the small groups, and what is not a translation
# On arriving, Tab goes on from the source, and not through the whole sidebar.
_START_HERE = """<script>{
  const source = document.querySelector(".s3e-source"), now = document.activeElement;
  if (now === document.body || now.closest(".st-key-menu")) source?.focus({ preventScroll: true });
}</script>"""


def marked(meaning: Meaning) -> str:
    keywords = words(" ".join(meaning.words)) or meaning.label.split(" / ")
    spans = [(a, b) for a, b in word_spans(meaning.text) if meaning.text[a:b] in keywords]
    return text.stressed(meaning.text, spans)


def _bar(share: float, colour: str) -> str:
    return (
        f'<div class="s3e-bar"><div style="width: {share:.1%}; background: {colour}"></div></div>'
    )


def share_bar(said: str, share: float, colour: str) -> str:
    return f'<div class="s3e-text" dir="auto">{said}</div>{_bar(share, colour)}'


def show_source(found: Meanings, has_focus: bool = False) -> None:
    source = text.stressed(found.source, found.source_spans)
    st.html(
        f'<div class="s3e-text s3e-source" dir="auto" tabindex="-1">{source}</div>'
        + _START_HERE * has_focus,
        unsafe_allow_javascript=has_focus,
    )


def show_meanings(found: Meanings, can_pick: bool = True) -> None:
    show_source(found)
    st.markdown(text.literal(found.summary), help=f"Shares are of the draws. {DRAW}")
    show_bars(found, can_pick)


def _row(label: str, share: float, bar: str, choice: str | None) -> None:
    """With a `choice`, the label is a button that puts it in the URL, or takes it away."""
    left, right = st.columns([2, 3] if choice else [1, 3], vertical_alignment="center")
    label = f"**{text.literal(textwrap.shorten(label, 60, placeholder='…'))}** {share:.0%}"
    if choice:
        is_picked = chosen("meaning", "") == choice
        left.button(
            label,
            key=f"meaning_{choice}",
            type="primary" if is_picked else "secondary",
            width="stretch",
            wrap=True,
            on_click=choose,
            kwargs={"meaning": None if is_picked else choice},
        )
    else:
        left.markdown(label)
    right.html(bar)


def _both_ways(said: str, without: float, within: float, colour: str) -> str:
    sides = {"Without context": without, "With context": within}
    bars = (
        f"<span>{name}</span>{_bar(n, colour)}<span>{n:.0%}</span>" for name, n in sides.items()
    )
    shares = f'<div class="s3e-shares">{"".join(bars)}</div>'
    return f'<div class="s3e-text" dir="auto">{said}</div>{shares}'


def show_bars(found: Meanings, can_pick: bool, without: Meanings | None = None) -> None:
    """`without` has the same meanings' shares with no context."""
    for at, meaning in enumerate(found.meanings):
        said, colour = marked(meaning), colour_of(at)
        if without:
            bar = _both_ways(said, without.meanings[at].share, meaning.share, colour)
        else:
            bar = share_bar(said, meaning.share, colour)
        _row(meaning.label, meaning.share, bar, str(at + 1) if can_pick else None)
    if max(found.other, without.other if without else 0) >= 0.005:
        said = "<i>Small groups</i>"
        if without:
            bar = _both_ways(said, without.other, found.other, GREY)
        else:
            bar = share_bar(said, found.other, GREY)
        _row("Other", found.other, bar, OTHER if can_pick else None)
    if (failed := found.not_translated) and failed.share >= 0.005:
        said = f"<i>{failed.why.capitalize()}</i>"
        if shown := textwrap.shorten(failed.text, 120, placeholder="…"):
            said += f"{':' if len(failed.kinds) == 1 else '. Most often:'} {text.plain(shown)}"
        bar = share_bar(said, failed.share, GREY)
        _row(failed.label.capitalize(), failed.share, bar, FAILED if can_pick else None)


def show_forks(found: Meanings) -> None:
    """Those of the meaning that is picked, or else all."""
    picked = chosen("meaning", 0)
    forks = [fork for fork in found.forks if picked in (0, fork.meaning + 1)]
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
