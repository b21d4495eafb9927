"""Decoder-only models: chat models as translators, and plain language models for XMI."""

import re
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from typing import Any

from jinja2 import TemplateError

from s3e_core.errors import ModelError, Option, first_line
from s3e_core.models import prompts
from s3e_core.models.codec import CHOOSE_ANOTHER, Codec, Vocabulary
from s3e_core.text.languages import Pair
from s3e_core.text.markup import defuse

_ANSWER = "Zqx"  # shows where a template puts an answer
# Templates such as SmolLM3's write today's date, and a resumed run would differ by the day.
_CLOCK = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_TODAY = date(2025, 7, 8)


def chat(vocabulary: Vocabulary, pair: Pair, prompt: str | None) -> Codec:
    tokenizer, special = vocabulary.tokenizer, set(vocabulary.special)
    if not tokenizer.chat_template:
        raise ModelError(
            f"{vocabulary.name} is neither a translation model nor a chat model. ", CHOOSE_ANOTHER
        )

    def encode(text: str) -> list[int]:
        return tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]

    takes_codes = wants_codes(tokenizer)
    worded = partial(prompts.fill, prompt, pair)
    content = _coded(vocabulary, pair, prompt) if takes_codes else worded
    asked, answered = (_render(vocabulary, content("a"), answer) for answer in (None, _ANSWER))
    before, _, after = answered.rpartition(_ANSWER)
    # Llama 2's and Mistral's templates leave it to the model to write a space first.
    space = " " if before == f"{asked} " and not asked[-1].isspace() else ""

    def target(text: str) -> list[int]:
        """As it follows the prompt. Alone, SentencePiece would start it with a space."""
        for lead in (asked, "\n"):  # the second, if the prompt's end would merge with the text
            head, whole = encode(lead), encode(lead + space * bool(text) + defuse(text, special))
            if whole[: len(head)] == head:
                return whole[len(head) :]
        return vocabulary.encoder()(text)

    def source(*texts: str) -> list[int]:
        return encode(_render(vocabulary, content(*(defuse(text, special) for text in texts))))

    # A reply ends as the template ends it, which may not be the tokenizer's own end.
    closing = [token for token in encode(after) if tokenizer.decode([token]).strip() in special]
    return _decoder_only(
        vocabulary,
        source=source,
        in_context=None if takes_codes else source,
        target=target,
        sourceless=None if takes_codes else encode(_render(vocabulary, prompts.sourceless(pair))),
        ends=_ids([closing[:1], tokenizer.eos_token_id, vocabulary.generation.eos_token_id]),
    )


def wants_codes(tokenizer: Any) -> bool:
    return "source_lang_code" in str(tokenizer.chat_template)


def _coded(vocabulary: Vocabulary, pair: Pair, prompt: str | None) -> Callable[..., Any]:
    """TranslateGemma's template writes the prompt itself, from a table of language codes."""
    if prompt:
        raise ModelError(f"{vocabulary.name} takes no prompt. Leave out ", Option("prompt"), ".")
    template = str(vocabulary.tokenizer.chat_template)
    table = set(re.findall(r'"([a-z]{2,3}(?:-\w+)*)"\s*:\s*"', template)) or set(pair)
    source, target = (c if c in table else vocabulary.pick(table, c, pair) for c in pair)
    part = {"type": "text", "source_lang_code": source, "target_lang_code": target}
    return lambda text: [part | {"text": text}]


def _render(vocabulary: Vocabulary, content: Any, answer: str | None = None) -> str:
    turns = [{"role": "user", "content": content}]
    if answer:
        turns.append({"role": "assistant", "content": answer})
    try:
        template = vocabulary.tokenizer.get_chat_template()
        template = _CLOCK.sub(lambda call: repr(_TODAY.strftime(call[2])), template)
        return vocabulary.tokenizer.apply_chat_template(
            turns,
            add_generation_prompt=not answer,
            enable_thinking=False,
            chat_template=template,
            tokenize=False,
        )
    except (TemplateError, TypeError, ValueError) as error:
        raise ModelError(
            f"The chat template of {vocabulary.name} takes no plain request "
            f"({first_line(error)}). ",
            CHOOSE_ANOTHER,
        ) from error


def language_model(vocabulary: Vocabulary) -> Codec:
    """A causal model that scores text from nothing but a start token."""
    tokenizer = vocabulary.tokenizer
    # GPT-2 adds no start token itself, and the first token would go unscored.
    begin = _ids([tokenizer.bos_token_id, tokenizer.eos_token_id])[0]
    return _decoder_only(
        vocabulary,
        source=lambda _: [begin],
        target=vocabulary.encoder(),
        sourceless=[begin],
        ends=(tokenizer.eos_token_id,),
    )


def _decoder_only(vocabulary: Vocabulary, **particular: Any) -> Codec:
    return vocabulary.codec(
        start=(),
        limit=getattr(vocabulary.text_config, "max_position_embeddings", None) or 2048,
        **particular,
    )


def _ids(values: Iterable[int | list[int] | None]) -> tuple[int, ...]:
    lists = ([value] if isinstance(value, int) else value or [] for value in values)
    return tuple(dict.fromkeys(token for tokens in lists for token in tokens))
