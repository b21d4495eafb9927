"""The core's messages as a page shows them: it has a control in place of each command-line flag."""

import re
from itertools import takewhile

_FLAG = re.compile(r"(?<!\S)--[a-z]")
_REWORDED = {
    r" with --(model|ner)\b(; `[^`]*` suggests some)?": "",
    r"--model none": "that",
    r"Try --precision exact": "Choose exact precision, under More settings",
    r"Leave out --prompt": "Clear it, under More settings",
    r"(?<!\S)--prompt(?= (must|asks))": "the prompt",
}


def flagless(message: object) -> str:
    """A clause that can't be reworded is left out."""
    text, sentences = str(message), []
    for flag, words in _REWORDED.items():
        text = re.sub(flag, words, text)
    for sentence in re.split(r"(?<=\.) ", text):
        clauses = re.split(r"(?=, or |; )", sentence)
        kept = "".join(takewhile(lambda clause: not _FLAG.search(clause), clauses))
        sentences.append(kept + "." * (kept not in ("", sentence)))
    return " ".join(filter(None, sentences)) or text
