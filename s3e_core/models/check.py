"""`s3e check`: a checkpoint's weights, our decoding against transformers, and a translation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from transformers import GenerationConfig

from s3e_core.config.settings import BEAMS, Settings
from s3e_core.errors import InputError, Option
from s3e_core.models.codec import Codec
from s3e_core.models.loading import Network, load_plain
from s3e_core.models.local import LocalTranslator
from s3e_core.models.plain import fits_tree
from s3e_core.models.proof import MOST_ROUNDING, plain_logprob, rounding_error
from s3e_core.models.trial import Finding, judge
from s3e_core.records.draws import Decoded
from s3e_core.runtime.hub import Checkpoint, loading
from s3e_core.text.languages import Pair

TOLERANCE = 1e-3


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
