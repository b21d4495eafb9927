"""`s3e check`: a checkpoint's weights, our decoding against transformers, and a translation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import py3langid
import torch
from transformers import GenerationConfig

from s3e_core.config.settings import BEAMS, Settings
from s3e_core.errors import InputError, Option
from s3e_core.models.codec import Codec
from s3e_core.models.loading import Network, load_plain
from s3e_core.models.local import LocalTranslator
from s3e_core.models.plain import fits_tree
from s3e_core.models.proof import MOST_ROUNDING, plain_logprob, rounding_error
from s3e_core.models.tags import best_tag
from s3e_core.models.translator import Translator
from s3e_core.records.draws import Decoded
from s3e_core.records.flags import Flag
from s3e_core.runtime.hub import Checkpoint, loading
from s3e_core.text.languages import Pair, language_name

_NEAR = 3  # the identifier confuses close languages, such as Croatian and Bosnian
_GAIN = 0.5  # nats a token by which a translation must prefer its own source to another
TOLERANCE = 1e-3


@dataclass(frozen=True, slots=True)
class Finding:
    what: str
    passed: bool
    detail: str


def judge(
    translator: Translator, pair: Pair, sources: Sequence[str], outputs: Sequence[Decoded]
) -> list[Finding]:
    """Whether a model translates at all, judged with no reference.

    Broken weights or a wrong language token give the same nonsense here as in transformers, so no
    comparison of the two finds them.
    """
    whole = all(out.text and Flag.HYPOTHESIS_CUT_OFF not in out.flags for out in outputs)
    shown = "; ".join(
        f"{s!r} → {out.text[:200]!r}" for s, out in zip(sources, outputs, strict=True)
    )
    findings = [Finding("Translations end, and are not empty", whole, shown)]
    ranked = [code for code, _ in py3langid.rank(" ".join(out.text for out in outputs))]
    if known := best_tag(pair.target.split("-")[0], ranked):
        # A copy of the source is no translation, even if its language is a close one.
        is_copy = all(out.text == s for s, out in zip(sources, outputs, strict=True))
        passed = known in ranked[:_NEAR] and not is_copy
        detail = f"they look like {language_name(known if passed else ranked[0])}"
        findings.append(Finding(f"They are in {language_name(pair.target)}", passed, detail))
    if len(set(sources)) > 1:
        gain = _gain(translator, sources, [out.text for out in outputs])
        detail = f"{gain:.1f} nats a token likelier after their own source than after another"
        findings.append(Finding("They follow their sources", gain >= _GAIN, detail))
    return findings


def _gain(translator: Translator, sources: Sequence[str], texts: Sequence[str]) -> float:
    own, other = (
        translator.force(list(zip(given, texts, strict=True)))
        for given in (sources, [*sources[1:], sources[0]])
    )
    gained = sum((a.logprob or 0) - (b.logprob or 0) for a, b in zip(own, other, strict=True))
    return gained / max(sum(len(a.tokens) for a in own), 1)


@torch.inference_mode()
def check(
    checkpoint: Checkpoint,
    pair: Pair,
    sources: Sequence[str],
    settings: Settings,
    device: torch.device,
    judged: bool = False,
) -> list[Finding]:
    """If `judged`, the sources are in the pair's source language, and their translations count."""
    rounding = _fast_against_exact(
        LocalTranslator(Network(checkpoint, "fast", device), pair, settings), sources
    )
    network = Network(checkpoint, "exact", device)
    ours = LocalTranslator(network, pair, settings)
    config = network.vocabulary.config
    with loading(checkpoint.id):
        plain = load_plain(checkpoint, config, None if fits_tree(config) else "eager").to(device)
    codec = ours.codec

    def gap(what: str, scored: Sequence[tuple[str, Decoded]]) -> Finding:
        worst = max(
            abs((d.logprob or 0) - plain_logprob(plain, codec, s, d.tokens)) for s, d in scored
        )
        return Finding(what, worst <= TOLERANCE, f"log-probabilities differ by {worst:.1e} at most")

    def same(what: str, found: Sequence[Decoded], beams: int) -> Finding:
        limits = (ours.request(source, range(0)).max_length for source in sources)
        expected = [
            _generate(plain, codec, s, beams, n) for s, n in zip(sources, limits, strict=True)
        ]
        equal = sum(d.tokens == tokens for d, tokens in zip(found, expected, strict=True))
        return Finding(what, equal == len(sources), f"{equal} of {len(sources)} outputs are equal")

    if any(ours.request(source, range(0)).max_length <= 0 for source in sources):
        raise InputError(
            "A ", Option("source"), f" is longer than {checkpoint.id} can read. Give a shorter one."
        )
    draws = ours.sample([(source, range(8)) for source in sources])
    drawn = [(s, d) for s, found in zip(sources, draws, strict=True) for d in found.sequences]
    forced = ours.force([(source, d.text) for source, d in drawn])
    # An ε above one half leaves only the best token.
    greedy = LocalTranslator(network, pair, replace(settings, epsilon=0.99))
    best = [found.sequences[0] for found in greedy.sample([(s, range(1)) for s in sources])]
    searched = [ours.search([source])[0] for source in sources]
    return [
        Finding("Weights", not network.notes, " ".join(network.notes) or "all found, and all used"),
        gap("Sampling against the forward pass", drawn),
        gap(
            "Teacher forcing against the forward pass",
            [(s, d) for (s, _), d in zip(drawn, forced, strict=True) if d.tokens],
        ),
        same("Greedy draws against generate()", best, 1),
        same("Beam search against generate()", searched, BEAMS),
        *(judge(ours, pair, sources, searched) if judged else []),
        *rounding,
    ]


def _fast_against_exact(fast: LocalTranslator, sources: Sequence[str]) -> list[Finding]:
    """No failure either way, since a job takes fast precision only where it is close."""
    if not fast.network.rounds:
        return []
    error = rounding_error(fast, sources)
    taken = "fast" if error <= MOST_ROUNDING else "exact"
    detail = (
        f"probabilities differ by {error:.1%} a token and {MOST_ROUNDING:.0%} is allowed, so a job "
        f"takes {taken} precision"
    )
    return [Finding("Fast precision against exact", True, detail)]


def _generate(model: Any, codec: Codec, source: str, beams: int, limit: int) -> tuple[int, ...]:
    ids = torch.tensor([codec.source(source)], device=model.device)
    config = GenerationConfig(
        num_beams=beams,
        max_new_tokens=limit,
        decoder_start_token_id=codec.start[0] if codec.start else None,
        eos_token_id=list(codec.ends),
        pad_token_id=codec.ends[0],
        suppress_tokens=list(codec.banned) or None,
        renormalize_logits=True,
    )
    start = {"decoder_input_ids": ids.new_tensor([codec.start])} if codec.start[1:] else {}
    output = model.generate(
        ids, attention_mask=torch.ones_like(ids), generation_config=config, **start
    )
    return tuple(output[0, len(codec.start) or ids.shape[1] :].tolist())
