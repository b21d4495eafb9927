"""Showing users' text letter for letter, where Markdown or HTML would otherwise be read."""

import html
import re
import textwrap
from collections.abc import Iterable
from itertools import groupby

import streamlit as st

from s3e_core.analysis.entities import Marked
from s3e_core.errors import Command, Option, worded
from s3e_core.text.words import differences

# The label of the control for each option and command that the core's messages name.
CONTROLS = {
    Option("context"): "Segments of context",
    Option("draws_for"): "Segments that get draws, %",
    Option("embedder"): "Embedder",
    Option("epsilon"): "ε",
    Option("lm"): "Language model",
    Option("max_error"): "Wrong segments tolerated",
    Option("model"): "Translation model",
    Option("model", "none"): "Judge the translations with no translation model",
    Option("ner"): "Entity tagger",
    Option("precision"): "Precision",
    Option("prompt"): "Prompt",
    Option("samples"): "Draws for each segment",
    Option("seed"): "Seed",
    Option("share"): "Share",
    Option("similarities"): "Ways to compare translations",
    Option("words"): "Source words",
    Command("label"): "Attach scores",
    Command("pack"): "Download",
    Command("resume"): "Resume",
    Command("score"): "New run",
    Command("xmi"): "Language difficulty",
}


def _control(named: Option | Command) -> str | None:
    bare = Option(named.argument) if isinstance(named, Option) else Command(named.command)
    for known, label in CONTROLS.items():  # a value may be a dict, which has no hash
        if known == named:
            return f"“{label}”"
    if bare not in CONTROLS:
        return None
    value = named.value if isinstance(named, Option) else None
    return f"“{CONTROLS[bare]}: {value}”" if isinstance(value, str) else f"“{CONTROLS[bare]}”"


def on_page(said: object) -> str:
    return worded(said, _control)


def literal(text: object) -> str:
    """For anything that Streamlit renders as Markdown: alerts, captions and labels."""
    # Emoji codes, arrows and links are found after escapes are undone; a word joiner parts them.
    parted = re.sub(r":(?=\S)|[-<>~](?=[->=])|(?<=www)(?=\.)|@", "\\g<0>\u2060", on_page(text))
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", parted)


def hover(text: object, width: int = 60) -> str:
    """For Plotly, which renders some HTML."""
    lines = textwrap.wrap(str(text), width, break_on_hyphens=False, max_lines=12)
    return "<br>".join(html.escape(line, quote=False) for line in lines)


def plain(text: object) -> str:
    """A line break gets a sign, since one at the start or the end of a text can't be seen."""
    escaped = html.escape(text) if isinstance(text, str) else ""
    return re.sub(r"\r\n?|\n", r'<span class="s3e-break"></span>\g<0>', escaped)


def changed(text: str, base: str, removed: bool = True) -> str:
    tags = {"same": "span", "added": "ins"} | ({"removed": "del"} if removed else {})
    parts = differences(text, base)
    return "".join(f"<{tags[k]}>{plain(part)}</{tags[k]}>" for part, k in parts if k in tags)


def stressed(text: str, spans: Iterable[tuple[int, int]], offset: int = 0) -> str:
    """The text with its `spans` marked. They count from `offset` characters before the text."""
    meant = {at for start, end in spans for at in range(start - offset, end - offset)}
    parts = []
    for is_meant, letters in groupby(enumerate(text), lambda letter: letter[0] in meant):
        part = plain("".join(letter for _, letter in letters))
        parts.append(f"<mark>{part}</mark>" if is_meant else part)
    return "".join(parts)


def with_entities(marked: Marked) -> str:
    parts, done = [], 0
    for (start, end), kind, status in marked.names:
        tag = plain(kind + f" · {status}" * bool(kind and status != "found"))
        name = plain(marked.text[start:end])
        parts += [plain(marked.text[done:start])]
        parts += [f'<span class="s3e-entity s3e-{status}" data-tag="{tag}">{name}</span>']
        done = end
    return "".join([*parts, plain(marked.text[done:])])


def rows_of(rows: Iterable[tuple[str, str]]) -> str:
    """Labelled lines, each already made safe by a function above."""
    cells = "".join(
        f'<div class="s3e-label">{plain(label)}</div><div class="s3e-text" dir="auto">{body}</div>'
        for label, body in rows
    )
    return f'<div class="s3e-rows">{cells}</div>'


def show_rows(rows: Iterable[tuple[str, str]]) -> None:
    st.html(rows_of(rows))


def captions(*lines: str | None) -> None:
    if said := " ".join(map(on_page, filter(None, lines))):
        st.caption(literal(said))
