"""Prompts for models that are told in words what to translate."""

from s3e_core.languages import Pair, language_name

CHAT_PROMPT = (
    "Translate this {source_language} text into {target_language}. "
    "Reply with the translation alone.\n\n{source}"
)
T5_LANGUAGES = ("en", "de", "fr", "ro")  # those that T5 and FLAN-T5 were taught to translate
FLAN_PROMPT = "Translate {source_language} to {target_language}: {source}"


def fill(prompt: str, pair: Pair, source: str) -> str:
    """Not `str.format`: other braces in a prompt, and any in the source, are just text."""
    prompt = prompt.replace("{source_language}", language_name(pair.source))
    prompt = prompt.replace("{target_language}", language_name(pair.target))
    return prompt.replace("{source}", source)


def sourceless(pair: Pair) -> str:
    """What a translator is given when it serves as its own language model."""
    return f"Translate to {language_name(pair.target)}: "
