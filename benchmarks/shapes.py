"""Sampling from random models with the shapes of OPUS-MT and NLLB-600M, against `generate()`.

Nothing is downloaded, and a GPU is used if there is one. The logits are sharpened, and the end
token's rises with each step, so that draws branch and end as a trained model's do.
"""

import argparse
import copy
from functools import partial
from typing import Any

import numpy as np

from benchmarks import harness

_WIDTHS = {"marian": (512, 2048, 6, 8, 58_101), "m2m_100": (1024, 4096, 12, 16, 256_206)}
_PAD, _END, _LENGTH, _DRAWS = 1, 2, 25, 128
_SPREAD = 12  # of the logits


def build(family: str) -> Any:
    import torch
    from transformers import AutoConfig, AutoModelForSeq2SeqLM, GenerationConfig

    width, inner, layers, heads, vocabulary = _WIDTHS[family]
    sizes = {"ffn_dim": inner, "layers": layers, "attention_heads": heads}
    config = AutoConfig.for_model(
        family,
        d_model=width,
        vocab_size=vocabulary,
        scale_embedding=True,
        tie_word_embeddings=False,
        pad_token_id=_PAD,
        eos_token_id=_END,
        decoder_start_token_id=_END,
        **{f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in sizes.items()},
    )
    torch.manual_seed(0)
    model = AutoModelForSeq2SeqLM.from_config(config).eval().requires_grad_(False)
    model.generation_config = GenerationConfig()
    model.lm_head.weight.normal_(std=_SPREAD / width**0.5)
    usual_best = _SPREAD * np.sqrt(2 * np.log(vocabulary)) * 0.9

    def end_in_time(_model: Any, _inputs: Any, output: Any) -> None:
        output.logits[..., _END] = usual_best * output.past_key_values.get_seq_length() / _LENGTH

    model.register_forward_hook(end_in_time)
    return model


def generate(model: Any, sources: list[list[int]], batch: int) -> None:
    import torch

    for ids in torch.tensor(sources, device=model.device).split(batch):
        model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            do_sample=True,
            epsilon_cutoff=0.02,
            top_k=0,
            num_return_sequences=_DRAWS,
            max_new_tokens=3 * _LENGTH,
            decoder_start_token_id=_END,
            eos_token_id=_END,
            pad_token_id=_PAD,
            output_scores=True,
            return_dict_in_generate=True,
        ).sequences.cpu()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=_WIDTHS, help="m2m_100 has NLLB-600M's shape")
    parser.add_argument("--segments", type=int, default=8, help="sampled as one batch")
    parser.add_argument("--batches", type=int, nargs="+", default=[1], help="for generate()")
    args = parser.parse_args()
    harness.start()
    import torch

    from s3e_core.config.settings import PRECISIONS, Settings
    from s3e_core.models.attention import register_attention
    from s3e_core.models.codec import Codec
    from s3e_core.models.sampler import Request, sample
    from s3e_core.runtime.devices import pick_device
    from s3e_core.runtime.precision import prepare

    device, plain = pick_device(), build(args.family)
    sources = np.random.default_rng(0).integers(3, 50_000, (args.segments, _LENGTH)).tolist()
    requests = [Request(str(ids), ids, range(_DRAWS), 3 * _LENGTH, _LENGTH + 4) for ids in sources]
    codec = Codec(
        source=lambda _: [],
        target=lambda _: [],
        decode=str,
        start=(_END,),
        ends=(_END,),
        limit=512,
        unknown=None,
    )
    seconds = {}
    for precision in PRECISIONS:
        model = copy.deepcopy(plain)
        model.set_attn_implementation(register_attention())
        prepare(model, precision, device)
        sample(model, codec, requests[:1], Settings())
        seconds[precision], drawn = harness.timed(
            partial(sample, model, codec, requests, Settings())
        )
        paths = [(at, draw.tokens) for at, draws in enumerate(drawn) for draw in draws]
        rows = len({(at, path[:n]) for at, path in paths for n in range(len(path))})
        tokens = sum(len(path) for _, path in paths)
        print(
            f"{precision} on {device}: {1000 * seconds[precision] / rows:.3f} ms a decoder row; "
            f"{tokens / len(paths):.1f} tokens a draw, {rows / tokens:.0%} of them with own rows"
        )
    plain.to(device, torch.bfloat16 if device.type == "cuda" else torch.float32)
    generate(plain, sources[:1], 1)
    seconds["generate()"] = min(
        harness.timed(partial(generate, plain, sources, batch))[0] for batch in args.batches
    )
    harness.report(seconds, len(sources), [(precision, "generate()") for precision in PRECISIONS])


if __name__ == "__main__":
    main()
