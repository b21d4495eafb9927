"""How each model family turns a pair and a text into token ids, and ids back into text."""

from s3e_core.errors import Message, ModelError, Option
from s3e_core.models import prompts
from s3e_core.models.chat import chat
from s3e_core.models.codec import Codec, Vocabulary
from s3e_core.models.tags import includes
from s3e_core.text.languages import Pair, find_language
from s3e_core.text.markup import defuse


def _t5(vocabulary: Vocabulary, pair: Pair, prompt: str | None) -> Codec:
    encode, end = vocabulary.encoder(), vocabulary.config.eos_token_id
    if vocabulary.tokenizer.convert_tokens_to_ids("<2en>") not in (
        None,
        vocabulary.tokenizer.unk_token_id,
    ):
        return _madlad(vocabulary, pair)
    if prompt is None and vocabulary.config.is_gated_act:  # FLAN-T5
        if not set(pair) <= set(prompts.T5_LANGUAGES):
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
            asked = Message("only what ", Option("prompt"), " asks of it")
            raise vocabulary.refuse(pair, ", ".join(prefixes) or asked)
        prompt = prefixes[str(pair)] + "{source}"
    return vocabulary.codec(
        source=lambda text: [*encode(prompts.fill(prompt, pair, text)), end],
        sourceless=[*encode(prompts.sourceless(pair)), end],
    )


def _madlad(vocabulary: Vocabulary, pair: Pair) -> Codec:
    # Capitals name a country or a script: <2CA> is not Catalan.
    tags = vocabulary.language_tokens(r"<2([a-z]{2,3}(_\w+)?)>")
    _, target = (vocabulary.pick(tags, language, pair) for language in pair)

    def source(text: str) -> list[int]:
        tagged = f"<2{target}> {defuse(text, special)}"
        ids = vocabulary.tokenizer(tagged, add_special_tokens=False, verbose=False)["input_ids"]
        return [*ids, vocabulary.config.eos_token_id]

    special = {*vocabulary.special, "<2"}
    return vocabulary.codec(
        source=source, sourceless=source(""), notes=vocabulary.script_notes(target, pair)
    )


def _marian(vocabulary: Vocabulary, pair: Pair, _prompt: str | None) -> Codec:
    tokenizer, config = vocabulary.tokenizer, vocabulary.config
    targets = vocabulary.language_tokens(r">>(\w+)<<")
    _require_fixed(
        vocabulary, pair, tokenizer.source_lang, None if targets else tokenizer.target_lang
    )
    tag = vocabulary.pick(targets, pair.target, pair) if targets else None
    prefix = [targets[tag]] if tag else []
    encode = vocabulary.encoder()
    return vocabulary.codec(
        source=lambda text: [*prefix, *encode(defuse(text, [">>"])), config.eos_token_id],
        sourceless=[*prefix, config.eos_token_id] if targets else None,
        banned=(config.pad_token_id,),  # trained checkpoints give it a high probability
        notes=vocabulary.script_notes(tag or pair.target.split("-")[0], pair),
    )


def _require_fixed(vocabulary: Vocabulary, pair: Pair, *stated: str | None) -> None:
    """Refuse a pair that differs from the checkpoint's. A group (ROMANCE, mul) can't be checked."""
    for wanted, code in zip(pair, stated, strict=True):
        language = find_language(code or "")
        if language and len(language) == 2 and not includes(language, wanted):
            raise vocabulary.refuse(pair, "-".join(code or "several" for code in stated))


def _language_tagged(vocabulary: Vocabulary, pair: Pair, _prompt: str | None) -> Codec:
    """M2M100, NLLB and mBART: the source has a language token, and the decoder is given one."""
    tokens = vocabulary.language_tokens(
        r"(?:__)?((?<=__)[a-z]{2,3}(?=__)|[a-z]{2,3}_[A-Z]\w{1,3})(?:__)?"
    )
    tags = set(tokens.values())
    source, target = (vocabulary.pick(tokens, language, pair) for language in pair)
    encode, end = vocabulary.encoder(), vocabulary.config.eos_token_id
    before, after, start = [tokens[source]], [end], [end, tokens[target]]
    if type(vocabulary.tokenizer).__name__ == "MBartTokenizer":  # mBART-25's order
        before, after, start = [], [end, tokens[source]], [tokens[target]]
    return vocabulary.codec(
        source=lambda text: [*before, *encode(text), *after],
        target=encode,  # `text_target` would need the tokenizer's mutable language
        # `skip_special_tokens` can leave a language token in the text.
        decode=lambda ids: vocabulary.decode(token for token in ids if token not in tags),
        sourceless=[end],
        start=tuple(start),
        notes=vocabulary.script_notes(target, pair),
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


_FAMILIES = {
    "t5": _t5,
    "marian": _marian,
    "m2m_100": _language_tagged,
    "mbart": _language_tagged,
    "fsmt": _fsmt,
}


def translation_codec(vocabulary: Vocabulary, pair: Pair, prompt: str | None) -> Codec:
    config = vocabulary.config
    family = _FAMILIES.get(config.model_type) if config.is_encoder_decoder else chat
    if family is None:
        raise ModelError(
            f"{vocabulary.name} is a '{config.model_type}' model. The families that work are "
            "T5, FLAN-T5, MADLAD-400, Marian, M2M100, NLLB, mBART, FSMT and chat models."
        )
    if prompt and family not in (_t5, chat):
        raise ModelError(f"{vocabulary.name} takes no prompt. Leave out ", Option("prompt"), ".")
    return family(vocabulary, pair, prompt)
