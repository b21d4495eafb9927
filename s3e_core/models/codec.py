"""What the decoding loops know of a model family, and the steps that families share."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from s3e_core.errors import Command, Message, NotCoveredError, Option
from s3e_core.models.tags import best_tag, in_any_script, writes
from s3e_core.records.draws import SourceText
from s3e_core.text.languages import Pair, language_name
from s3e_core.text.markup import defuse
from s3e_core.text.words import MISSING

CODEC_VERSION = 4  # in the cache's keys: raise it when a local model gives other results
CHOOSE_ANOTHER = Message(
    "Choose another with ", Option("model"), ("; ", Command("models"), " suggests some"), "."
)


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
    in_context: Callable[[str, str], list[int]] | None = None  # `source`, given its context too
    sourceless: list[int] | None = None  # `source` for XMI's language-model term, if it has one
    banned: tuple[int, ...] = ()  # removed before the softmax
    notes: tuple[str, ...] = ()  # what the user should know of this model and pair

    def prompt(self, source: SourceText) -> list[int]:
        if isinstance(source, str):
            return self.source(source)
        assert self.in_context
        return self.in_context(*source)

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
    def text_config(self) -> Any:
        """A model that also reads pictures keeps its language model's settings apart."""
        return getattr(self.config, "text_config", self.config)

    @property
    def special(self) -> list[str]:
        added = self.tokenizer.added_tokens_decoder.values()
        return [*self.tokenizer.all_special_tokens, *(t.content for t in added if t.special)]

    @property
    def unknown(self) -> int | None:
        """Byte-level vocabularies lack nothing, and name their start or end token as unk."""
        tokenizer = self.tokenizer
        is_borrowed = tokenizer.unk_token_id in (tokenizer.bos_token_id, tokenizer.eos_token_id)
        return None if is_borrowed else tokenizer.unk_token_id

    def encoder(self, side: str = "text") -> Callable[[str], list[int]]:
        """Text to ids with no control tokens: each family places its own."""
        special, unknown = set(self.special), self.unknown

        def as_written(text: str) -> list[int]:
            given = {side: defuse(text, special)}
            return self.tokenizer(**given, add_special_tokens=False, verbose=False)["input_ids"]

        @cache
        def known(character: str) -> str:
            if unknown not in as_written(character):
                return character
            plain = _plain_punctuation(character)
            return character if unknown in as_written(plain) else plain

        def encode(text: str) -> list[int]:
            ids = as_written(text)
            return as_written("".join(map(known, text))) if unknown in ids else ids

        return encode

    def decode(self, ids: Iterable[int]) -> str:
        """Control tokens are left out, but unk shows as `MISSING`."""
        tokenizer, ids = self.tokenizer, list(ids)
        if self.unknown not in ids:
            options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
            return tokenizer.decode(ids, **options).strip()
        shown = dict.fromkeys(self.special, "") | {tokenizer.unk_token: MISSING}
        pieces = (shown.get(piece, piece) for piece in tokenizer.convert_ids_to_tokens(ids))
        return tokenizer.convert_tokens_to_string([piece for piece in pieces if piece]).strip()

    def codec(self, **particular: Any) -> Codec:
        config = self.text_config
        positions = getattr(config, "max_position_embeddings", None)
        shared: dict[str, Any] = {
            "target": self.encoder("text_target"),
            "decode": self.decode,
            "start": (getattr(config, "decoder_start_token_id", None),),
            "ends": (getattr(config, "eos_token_id", None),),
            # T5 has no hard limit, but was trained on 512 tokens.
            "limit": positions or getattr(config, "n_positions", 512),
            "unknown": self.unknown,
        }
        return Codec(**shared | particular)

    def refuse(self, pair: Pair, covers: str) -> NotCoveredError:
        return NotCoveredError(
            f"{self.name} doesn't translate {pair.names}: it covers ", covers, ". ", CHOOSE_ANOTHER
        )

    def language_tokens(self, pattern: str) -> dict[str, int]:
        """Each tag that is the first group of `pattern` in some token, with that token's id."""
        # M2M100 keeps its language tokens outside the vocabulary.
        vocabulary = self.tokenizer.get_vocab() | getattr(self.tokenizer, "lang_token_to_id", {})
        matches = map(re.compile(pattern).fullmatch, vocabulary)
        return {match[1]: vocabulary[match[0]] for match in matches if match}

    def pick(self, tags: Collection[str], language: str, pair: Pair) -> str:
        if tag := best_tag(language, tags):
            return tag
        # The tokenizer would turn it into unk without a word.
        others = " and ".join(in_any_script(language, tags))
        lacks = f"{others}, in another script" if others else f"not {language_name(language)}"
        raise self.refuse(pair, f"{len(tags)} languages, {'with' if others else 'but'} {lacks}")

    def script_notes(self, tag: str, pair: Pair) -> tuple[str, ...]:
        note = (
            f"{self.name} can't be told to write {language_name(pair.target)}, and may use the "
            "language's other script. If it does, your translations will look unlikely to it."
        )
        return () if writes(tag, pair.target) else (note,)


def _plain_punctuation(character: str) -> str:
    """As Moses writes it, whose scripts prepared the training text of OPUS-MT and NLLB."""
    from sacremoses import MosesPunctNormalizer

    # Between letters, so that the spaces that it puts around a dash are not stripped.
    plain = MosesPunctNormalizer(pre_replace_unicode_punct=True).normalize(f"x{character}x")[1:-1]
    return "-" if plain == character and unicodedata.category(character) == "Pd" else plain
