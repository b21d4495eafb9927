"""Prompts for models that are told in words what to translate."""

import re

from s3e_core.text.languages import Pair, language_name

CHAT_PROMPT = (
    "Translate this {source_language} text into {target_language}. "
    "Reply with the translation alone.\n\n{source}"
)
# With the context simply put before CHAT_PROMPT, a small model may translate it too.
CONTEXT_PROMPT = (
    "Context: {context}\n\nTranslate only the following {source_language} text into "
    "{target_language}, not the context. Reply with the translation alone.\n\n"
    "{source_language}: {source}\n{target_language}:"
)
CONTEXT_LEAD = (  # for a prompt with no place for it
    "<context>\n{context}\n</context>\n\n"
    "That context only helps you to choose words. Leave it out of your reply.\n\n"
)
T5_LANGUAGES = ("en", "de", "fr", "ro")  # those that T5 and FLAN-T5 were taught to translate
FLAN_PROMPT = "Translate {source_language} to {target_language}: {source}"


def fill(prompt: str | None, pair: Pair, source: str, context: str = "") -> str:
    """Not `str.format`: other braces in a prompt, and any in the texts, are just text."""
    prompt = prompt or (CONTEXT_PROMPT if context else CHAT_PROMPT)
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
