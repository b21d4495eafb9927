"""Inline tags and placeholders: finding them, and keeping them away from the models."""

import re
from collections.abc import Iterable

from s3e_core.text import icu

_ATTRIBUTE = r"""\s+[\w:.-]+=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)"""
# An attribute with no value counts only after one that has a value: "a <b and c> d" has no tag.
TAG = rf"</?(?:[A-Za-z][\w:.-]*|\d+)(?:{_ATTRIBUTE}(?:{_ATTRIBUTE}|\s+[\w-]+)*)?\s*/?>"
_FORMAT = r"%(?:\d+\$|\(\w+\))?(?:[-+#'I]|,(?=[\d.]*[df]\b))?(?:\d*|\*)(?:\.(?:\d+|\*))?"
# "%ds" has a suffix, but "5%ige", "5 %ige", "50% sind" and a link's "%d0%b0" are no placeholders.
PRINTF = (
    rf"(?:(?<![\d%])|(?<=%%)(?<!%%%))(?!%\w\w%\w\w%|%[c-f]\d){_FORMAT}"
    r"(?:(?:hh?|ll?|[zjt])?[diuxX](?![A-Za-z])|l?[sfgcpr@](?![A-Za-z])|(?<!\d\s%)(?:l{0,2}d|ll?[iu]|[sfu@]))"
)
_FIELD = r"(?!\.\.)[\w.]*(?:\[\w+\][\w.]*)?(?:![rsa])?(?::[^{}\s]*)?"
_TYPED = r"\w+,\s?(?:(?:number|date|time)\b[^{}]*|-?\d+(?::[^{}\s]*)?)"  # ICU's and .NET's
BRACES = rf"\{{\{{-?\s?\w[\w.:-]*(?:,[^{{}}]*)?\s?\}}\}}|[$%]?\{{(?:{_FIELD}|{_TYPED})\}}"
_NAME = r"[A-Za-z_][A-Za-z_\d]+"
_APART = r"(?<![A-Za-z\d_%])"  # Chinese and Japanese put no space around a placeholder
# A variable, a term, another message or a function, perhaps with arguments.
FLUENT = r"\{ ?(?:[$-][A-Za-z][\w-]*|(?<= )[a-z]\w*-[\w.-]+|[A-Z]+(?=\())(?:\([^{}]*\))? ?\}"
VARIABLE = (
    rf"\${_NAME}\$|\$\({_NAME}\)|\$t\([^()]+\)|{FLUENT}|%[A-Z][A-Z_]{{2,}}%"
    rf"|{_APART}%{_NAME}%(?![A-Za-z\d%(]|[-.][\d*])|{_APART}__[a-z][A-Za-z\d_]*?__(?![A-Za-z\d])"
    r"|(?<![^\s(\"'“„«>]):[a-z][a-z_]+(?![\w:])"
)
PHRASE = r"\{(?:\d+|[biu_^]{1,4})>|<(?:\d+|[biu_^]{1,4})\}"  # Phrase writes a pair as {1>…<1}
SUBWORD = r"(?<=[^\s@])@@(?= )"  # BPE's sign that a word goes on after the space
# ChatML's and Llama's, DeepSeek's, Gemma's, Mistral's, SentencePiece's and T5's.
CONTROL_TOKEN = (
    r"<[|｜][\w▁]+[|｜]>|<(?:(?:start|end)_of_\w+|unk|pad|[be]os|extra_id_\d+)>|\[/?INST\]|▁(?=\w)"
    rf"|{SUBWORD}"
)
MARKUP = re.compile(f"{TAG}|{VARIABLE}|{PRINTF}|{BRACES}|{PHRASE}")

_RUN = re.compile(f"(?:{MARKUP.pattern})+")
_BLOCK = re.compile(
    r"</?(?:address|article|aside|blockquote|br|button|caption|d[dlt]|div|figcaption|figure|footer"
    r"|h[1-6r]|header|img|input|label|legend|li|main|nav|[ou]l|option|p|pre|section|select|summary"
    r"|t(?:able|body|[dhr]|foot|head|itle))[\s>]",
    re.IGNORECASE,
)
_HALF_OF_A_PAIR = re.compile(rf"<(?:bpt|ept|bx|ex|it|sc|ec|sm|em) id=|{PHRASE}")
_CLOSES = re.compile(r"</|<(?:ept|ex|ec|em) id=|<.*\}$")
_STYLE = re.compile(rf"</?(?i:[biusg]|pc|mrk|hi|em|strong|su[bp])[\s>]|{_HALF_OF_A_PAIR.pattern}")


def _stands_alone(mark: str) -> bool:
    if _HALF_OF_A_PAIR.match(mark):
        return False
    return mark[0] != "<" or mark.endswith("/>") or bool(_BLOCK.match(mark))


def _gap(run: re.Match[str]) -> str:
    """Paired inline tags may sit inside a word; anything else parts words."""
    marks = MARKUP.findall(run[0])
    if any(map(_stands_alone, marks)):
        return " "
    text, (start, end) = run.string, run.span()
    before, after = text[start - 1 : start], text[end : end + 1]
    if not (before.strip() and after.isalnum()):
        return ""
    is_between_elements = _CLOSES.match(marks[0]) and not _CLOSES.match(marks[-1])
    is_restyled = all(map(_STYLE.match, marks)) and not after.isupper()  # <b>H</b><i>ello</i>
    return " " if is_between_elements and not is_restyled else ""


def strip_markup(text: str) -> str:
    """What a person would read. Of an ICU message, that is its general case."""
    stripped = _RUN.sub(_gap, icu.as_read(text))
    return re.sub(r" +(?= |[.,](?!\w))", "", stripped).strip() if stripped != text else text


def defuse(text: str, special_tokens: Iterable[str]) -> str:
    """Break up text that spells a control token, which tokenizers would otherwise obey.

    `split_special_tokens` is not enough: SentencePiece vocabularies hold `</s>` as a piece.
    """
    for token in special_tokens:
        if len(token) > 1 and token in text:
            text = text.replace(token, f"{token[0]} {token[1:]}")
    return text
