"""Decoding through transformers' own `generate()`, with nothing from the checkpoint's config.

That is beam search, and epsilon sampling where the prefix tree doesn't fit. There, each draw has
its own row, and takes its tokens by the same random numbers as on the tree.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import GenerationConfig, LogitsProcessorList, SuppressTokensLogitsProcessor

from s3e_core.config.settings import Settings
from s3e_core.models.codec import Codec, Vocabulary
from s3e_core.models.opening import Opening
from s3e_core.models.rows import cache_keyword, padded
from s3e_core.models.sampler import Request, choose, decoded, random_streams
from s3e_core.models.softmax import candidates
from s3e_core.records.draws import Decoded

# Decoder-only architectures whose every layer is plain attention. Tests hold each to transformers.
ON_THE_TREE = (
    "cohere cohere2 gemma gemma3 gemma3_text gpt2 gpt_neox granite hunyuan_v1_dense llama "
    "mistral olmo2 phi3 qwen2 qwen3 smollm3"
).split()


def fits_tree(config: Any) -> bool:
    return config.is_encoder_decoder or config.model_type in ON_THE_TREE


def can_share(vocabulary: Vocabulary, tokens: int) -> bool:
    """The shared attention has no sliding window, so a source must stay inside that."""
    window = getattr(vocabulary.text_config, "sliding_window", None) or math.inf
    return fits_tree(vocabulary.config) and tokens <= window


@torch.inference_mode()
def sample_plainly(
    model: Any, codec: Codec, request: Request, draws: Sequence[int], settings: Settings
) -> list[Decoded]:
    """Some draws of one source, from a decoder-only model.

    One source needs no padding, which not every kind of layer ignores.
    """
    span = range(min(draws), max(draws) + 1)
    uniforms = random_streams(settings.seed, request.text, span, request.max_length)
    uniforms = uniforms[[draw - span.start for draw in draws]]
    tokens = np.full(uniforms.shape, -1)
    logprobs, entropies = np.zeros((2, len(draws)))
    rows, live = np.arange(len(draws)), np.ones(len(draws), bool)

    def leave_only_the_drawn_token(ids: Tensor, logits: Tensor) -> Tensor:
        step = ids.shape[1] - len(request.ids)
        parent, token, weight, logprob, entropy = candidates(logits, settings, codec.banned)
        if step >= request.max_length:  # on a GPU, `generate()` may learn late that it is done
            return logits
        pick = choose(parent, weight, rows, uniforms[:, step])
        tokens[live, step] = token[pick][live]
        logprobs[live] += logprob[pick][live]
        entropies[live] += entropy[live]
        live[np.isin(token[pick], codec.ends)] = False
        drawn = torch.as_tensor(token[pick], device=logits.device)[:, None]
        return torch.full_like(logits, -torch.inf).scatter_(1, drawn, 0.0)

    prompts = torch.tensor([request.ids] * len(draws), device=model.device)
    model.generate(
        input_ids=prompts,
        attention_mask=torch.ones_like(prompts),
        logits_processor=LogitsProcessorList([leave_only_the_drawn_token]),
        generation_config=GenerationConfig(
            max_new_tokens=request.max_length,
            eos_token_id=list(codec.ends),
            pad_token_id=codec.ends[0],
        ),
    )
    return decoded(codec, tokens, logprobs, entropies)


@torch.inference_mode()
def beam_search(
    model: Any,
    codec: Codec,
    sources: Sequence[Sequence[int]],
    max_length: int,
    beams: int,
    opening: Opening | None = None,
) -> list[tuple[int, ...]]:
    """Each source's best sequence by mean log-probability.

    One that was cut off has no end token.
    """
    known = opening.shared(sources) if opening else 0
    ids, mask = padded([source[known:] for source in sources], model, left=not codec.start)
    start: dict[str, Any] = {}
    if codec.start:
        start["decoder_input_ids"] = ids.new_tensor([codec.start] * len(ids))
    elif opening and known:
        head = ids.new_tensor([sources[0][:known]] * len(ids))
        ids, mask = torch.cat([head, ids], 1), torch.cat([torch.ones_like(head), mask], 1)
        start[cache_keyword(model)] = opening.cache(known, len(ids) * beams)
    banning = SuppressTokensLogitsProcessor(codec.banned, device=model.device)
    output = model.generate(
        input_ids=ids,
        attention_mask=mask,
        **start,
        logits_processor=LogitsProcessorList([banning] if codec.banned else []),
        generation_config=GenerationConfig(
            num_beams=beams,
            use_cache=True,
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
