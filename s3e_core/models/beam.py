"""Beam search, through transformers' own `generate()` with nothing from the checkpoint's config."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import GenerationConfig, LogitsProcessorList, SuppressTokensLogitsProcessor

from s3e_core.models.codec import Codec
from s3e_core.models.rows import padded
from s3e_core.settings import BEAMS


@torch.inference_mode()
def beam_search(
    model: Any, codec: Codec, sources: Sequence[Sequence[int]], max_length: int
) -> list[tuple[int, ...]]:
    """Each source's best sequence by mean log-probability.

    One that was cut off has no end token.
    """
    ids, mask = padded(sources, model, left=not codec.start)
    start = {"decoder_input_ids": ids.new_tensor([codec.start] * len(ids))} if codec.start else {}
    banning = SuppressTokensLogitsProcessor(codec.banned, device=model.device)
    output = model.generate(
        input_ids=ids,
        attention_mask=mask,
        **start,
        logits_processor=LogitsProcessorList([banning] if codec.banned else []),
        generation_config=GenerationConfig(
            num_beams=BEAMS,
            max_new_tokens=max_length,
            renormalize_logits=bool(codec.banned),
            decoder_start_token_id=codec.start[0] if codec.start else None,
            eos_token_id=list(codec.ends),
            pad_token_id=codec.ends[0],
        ),
    )
    best = []
    for row in output[:, len(codec.start) or ids.shape[1] :].tolist():
        end = next((at for at, token in enumerate(row) if token in codec.ends), len(row))
        best.append(tuple(row[: end + 1]))
    return best
