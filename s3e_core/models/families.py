"""How each model family turns a pair and a text into token ids, and ids back into text."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from s3e_core.errors import ModelError, NotCoveredError
from s3e_core.languages import Pair, find_language, language_name
from s3e_core.markup import defuse
from s3e_core.models import prompts
from s3e_core.models.catalog import T5_LANGUAGES


@dataclass(frozen=True, slots=True, kw_only=True)
class Codec:
    """All that the shared decoding loops need to know about a family, for one pair."""

    source: Callable[[str], list[int]]  # the encoder's input, or a decoder-only model's prompt
    target: Callable[[str], list[int]]  # the tokens that are scored, less the end token
    decode: Callable[[Sequence[int]], str]
    start: tuple[int, ...]  # fed to the decoder first, and never scored
    ends: tuple[int, ...]  # any of these ends a draw; the first ends a forced text
    limit: int  # tokens on each side, or on both together in a decoder-only model
    unknown: int | None
    sourceless: list[int] | None = None  # `source` for XMI's language-model term, if it has one
    banned: tuple[int, ...] = ()  # removed before the softmax

    def room(self, source: Sequence[int]) -> int:
        """How many tokens the model can put out after this source: 0 if the source is too long."""
        if len(source) > self.limit:
            return 0
        return self.limit - len(self.start or source)


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """A checkpoint's small files, with the steps that most families share."""

    name: str
    tokenizer: Any
    config: Any
    generation: Any

    @property
    def special(self) -> list[str]:
        added = self.tokenizer.added_tokens_decoder.values()
        return [*self.tokenizer.all_special_tokens, *(t.content for t in added if t.special)]

    def encoder(self, side: str = "text") -> Callable[[str], list[int]]:
        """Text to ids with no control tokens: each family places its own."""
        special = set(self.special)
        return lambda text: self.tokenizer(
            **{side: defuse(text, special)}, add_special_tokens=False, verbose=False
        )["input_ids"]

    def decode(self, ids: Iterable[int]) -> str:
        options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        return self.tokenizer.decode(list(ids), **options).strip()

    def codec(self, **particular: Any) -> Codec:
        positions = getattr(self.config, "max_position_embeddings", None)
        shared = {
            "target": self.encoder("text_target"),
            "decode": self.decode,
            "start": (getattr(self.config, "decoder_start_token_id", None),),
            "ends": (self.config.eos_token_id,),
            # T5 has no hard limit, but was trained on 512 tokens.
            "limit": positions or getattr(self.config, "n_positions", 512),
            "unknown": self.tokenizer.unk_token_id,
        }
        return Codec(**shared | particular)

    def refuse(self, pair: Pair, covers: str) -> NotCoveredError:
        return NotCoveredError(
            f"{self.name} doesn't translate {pair.names}: it covers {covers}. "
            "Choose another with --model; `s3e models --pair` suggests some."
        )

    def language_tokens(self, pattern: str) -> dict[str, int]:
        """Our code for each language that the vocabulary names, with its token's id."""
        # M2M100 keeps its language tokens outside the vocabulary.
        vocabulary = self.tokenizer.get_vocab() | getattr(self.tokenizer, "lang_token_to_id", {})
        tokens = sorted(vocabulary.items(), key=lambda t: (len(t[0]), t[0]))
        found: dict[str, int] = {}
        for token, index in tokens:  # shortest first, so that <2de> wins over <2de_CH>
            if match := re.fullmatch(pattern, token):
                # mBART-50 writes XX for "no region".
                code = find_language(match[1].removesuffix("_XX"))
                found.setdefault(code or match[1], index)
        return found

    def pick(self, tokens: dict[str, int], language: str, pair: Pair) -> int:
        if language not in tokens:  # the tokenizer would turn it into unk without a word
            raise self.refuse(pair, f"{len(tokens)} languages, but not {language_name(language)}")
        return tokens[language]


def _t5(vocabulary: Vocabulary, pair: Pair, prompt: str | None) -> Codec:
    encode, end = vocabulary.encoder(), vocabulary.config.eos_token_id
    if vocabulary.tokenizer.convert_tokens_to_ids("<2en>") not in (
        None,
        vocabulary.tokenizer.unk_token_id,
    ):
        return _madlad(vocabulary, pair)
    if prompt is None and vocabulary.config.is_gated_act:  # FLAN-T5
        if not set(pair) <= set(T5_LANGUAGES):
            raise vocabulary.refuse(pair, "English, German, French and Romanian")
        prompt = prompts.FLAN_PROMPT
    elif prompt is None:
        tasks = getattr(vocabulary.config, "task_specific_params", None) or {}
        prefixes = {
            task.removeprefix("translation_").replace("_to_", "-"): settings["prefix"]
            for task, settings in tasks.items()
            if task.startswith("translation_")
        }
        if str(pair) not in prefixes:
            raise vocabulary.refuse(pair, ", ".join(prefixes) or "only what --prompt asks of it")
        prompt = prefixes[str(pair)] + "{source}"
    return vocabulary.codec(
        source=lambda text: [*encode(prompts.fill(prompt, pair, text)), end],
        sourceless=[*encode(prompts.sourceless(pair)), end],
    )


def _madlad(vocabulary: Vocabulary, pair: Pair) -> Codec:
    tokens = vocabulary.language_tokens(r"<2(\w+)>")
    vocabulary.pick(tokens, pair.source, pair)
    tag = vocabulary.tokenizer.convert_ids_to_tokens(vocabulary.pick(tokens, pair.target, pair))

    def source(text: str) -> list[int]:
        tagged = f"{tag} {defuse(text, special)}"
        ids = vocabulary.tokenizer(tagged, add_special_tokens=False, verbose=False)["input_ids"]
        return [*ids, vocabulary.config.eos_token_id]

    special = {*vocabulary.special, "<2"}
    return vocabulary.codec(source=source, sourceless=source(""))


def _marian(vocabulary: Vocabulary, pair: Pair, _prompt: str | None) -> Codec:
    tokenizer, config = vocabulary.tokenizer, vocabulary.config
    targets = vocabulary.language_tokens(r">>(\w+)<<")
    _require_fixed(
        vocabulary, pair, tokenizer.source_lang, None if targets else tokenizer.target_lang
    )
    prefix = [vocabulary.pick(targets, pair.target, pair)] if targets else []
    encode = vocabulary.encoder()
    return vocabulary.codec(
        source=lambda text: [*prefix, *encode(defuse(text, [">>"])), config.eos_token_id],
        sourceless=[*prefix, config.eos_token_id] if targets else None,
        banned=(config.pad_token_id,),  # trained checkpoints give it a high probability
    )


def _require_fixed(vocabulary: Vocabulary, pair: Pair, *stated: str | None) -> None:
    """Refuse a pair that differs from the checkpoint's. A group (ROMANCE, mul) can't be checked."""
    for wanted, code in zip(pair, stated, strict=True):
        language = find_language(code or "")
        if language and len(language) == 2 and language != wanted.split("-")[0]:
            raise vocabulary.refuse(pair, "-".join(code or "several" for code in stated))


def _language_tagged(vocabulary: Vocabulary, pair: Pair, _prompt: str | None) -> Codec:
    """M2M100, NLLB and mBART-50: a language token leads the source, and is forced on the
    decoder.
    """
    tokens = vocabulary.language_tokens(
        r"(?:__)?((?<=__)[a-z]{2,3}(?=__)|[a-z]{2,3}_[A-Z]\w{1,3})(?:__)?"
    )
    tags = set(tokens.values())
    source, target = (vocabulary.pick(tokens, language, pair) for language in pair)
    encode, end = vocabulary.encoder(), vocabulary.config.eos_token_id
    return vocabulary.codec(
        source=lambda text: [source, *encode(text), end],
        target=encode,  # `text_target` would need the tokenizer's mutable language
        # `skip_special_tokens` can leave a language token in the text.
        decode=lambda ids: vocabulary.decode(token for token in ids if token not in tags),
        sourceless=[end],
        start=(end, target),
    )


def _fsmt(vocabulary: Vocabulary, pair: Pair, _prompt: str | None) -> Codec:
    tokenizer, config = vocabulary.tokenizer, vocabulary.config
    _require_fixed(vocabulary, pair, *config.langs)
    encode = vocabulary.encoder()
    # The tokenizer encodes only with the source vocabulary, and decodes only with the target's.
    ids = {token: index for index, token in tokenizer.decoder.items()}
    special = set(vocabulary.special)

    def target(text: str) -> list[int]:
        text = defuse(text.lower() if tokenizer.do_lower_case else text, special)
        language = config.langs[1]
        words = tokenizer.moses_tokenize(tokenizer.moses_pipeline(text, language), language)
        pieces = (piece for word in words for piece in tokenizer.bpe(word).split(" "))
        return [ids.get(piece, ids[tokenizer.unk_token]) for piece in pieces]

    return vocabulary.codec(source=lambda text: [*encode(text), config.eos_token_id], target=target)


def _chat(vocabulary: Vocabulary, pair: Pair, prompt: str | None) -> Codec:
    tokenizer, special = vocabulary.tokenizer, set(vocabulary.special)
    if not tokenizer.chat_template:
        raise ModelError(
            f"{vocabulary.name} is neither a translation model nor a chat model. "
            "Choose another with --model; `s3e models --pair` suggests some."
        )

    def ask(message: str) -> list[int]:
        turns = [{"role": "user", "content": defuse(message, special)}]
        return tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, enable_thinking=False, return_dict=False
        )

    ends = _ids([tokenizer.eos_token_id, vocabulary.generation.eos_token_id])
    # A forced text ends as the template ends a reply, which may not be the tokenizer's own end.
    reply = tokenizer.apply_chat_template(
        [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}], return_dict=False
    )
    closing = [token for token in reply[-3:] if token in ends][:1]
    return vocabulary.codec(
        source=lambda text: ask(prompts.fill(prompt or prompts.CHAT_PROMPT, pair, text)),
        target=vocabulary.encoder(),
        sourceless=ask(prompts.sourceless(pair)),
        start=(),
        ends=_ids([*closing, *ends]),
        limit=_context(vocabulary.config),
        unknown=_real_unknown(tokenizer),
    )


def language_model(vocabulary: Vocabulary) -> Codec:
    """A causal model that scores text from nothing but a start token."""
    tokenizer = vocabulary.tokenizer
    # GPT-2 adds no start token itself, and the first token would go unscored.
    begin = _ids([tokenizer.bos_token_id, tokenizer.eos_token_id])[0]
    return vocabulary.codec(
        source=lambda _: [begin],
        target=vocabulary.encoder(),
        sourceless=[begin],
        start=(),
        ends=(tokenizer.eos_token_id,),
        limit=_context(vocabulary.config),
        unknown=_real_unknown(tokenizer),
    )


def _context(config: Any) -> int:
    # The shared attention has no sliding window, so stay inside it.
    sizes = (getattr(config, name, None) for name in ("max_position_embeddings", "sliding_window"))
    return min([size for size in sizes if size] or [2048])


def _real_unknown(tokenizer: Any) -> int | None:
    """Byte-level vocabularies lack nothing, and name their start or end token as unk."""
    unknown = tokenizer.unk_token_id
    return None if unknown in (tokenizer.bos_token_id, tokenizer.eos_token_id) else unknown


def _ids(values: Iterable[int | list[int] | None]) -> tuple[int, ...]:
    lists = ([value] if isinstance(value, int) else value or [] for value in values)
    return tuple(dict.fromkeys(token for tokens in lists for token in tokens))


_FAMILIES = {
    "t5": _t5,
    "marian": _marian,
    "m2m_100": _language_tagged,
    "mbart": _language_tagged,
    "fsmt": _fsmt,
}


def translation_codec(vocabulary: Vocabulary, pair: Pair, prompt: str | None) -> Codec:
    config = vocabulary.config
    family = _FAMILIES.get(config.model_type) if config.is_encoder_decoder else _chat
    if family is None:
        raise ModelError(
            f"{vocabulary.name} is a '{config.model_type}' model. The families that work are "
            "T5, FLAN-T5, MADLAD-400, Marian, M2M100, NLLB, mBART-50, FSMT and chat models."
        )
    if prompt and family not in (_t5, _chat):
        raise ModelError(f"{vocabulary.name} takes no prompt. Leave out --prompt.")
    return family(vocabulary, pair, prompt)
