"""Prompts for models that are told in words what to translate."""

import re

from s3e_core.languages import Pair, language_name

CHAT_PROMPT = (
    "Translate this {source_language} text into {target_language}. "
    "Reply with the translation alone.\n\n{source}"
)
# It goes first, so that the request itself reads the same with context and without.
CONTEXT_LEAD = "Context, not to be translated:\n{context}\n\n"
T5_LANGUAGES = ("en", "de", "fr", "ro")  # those that T5 and FLAN-T5 were taught to translate
FLAN_PROMPT = "Translate {source_language} to {target_language}: {source}"


def fill(prompt: str, pair: Pair, source: str, context: str = "") -> str:
    """Not `str.format`: other braces in a prompt, and any in the texts, are just text."""
    if context and "{context}" not in prompt:
        prompt = CONTEXT_LEAD + prompt
    fields = {
        "{source_language}": language_name(pair.source),
        "{target_language}": language_name(pair.target),
        "{source}": source,
        "{context}": context,
    }
    return re.sub(r"\{\w+\}", lambda field: fields.get(field[0], field[0]), prompt)


def sourceless(pair: Pair) -> str:
    """What a translator is given when it serves as its own language model."""
    return f"Translate to {language_name(pair.target)}: "
