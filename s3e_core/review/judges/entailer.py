"""A natural-language-inference model: does one text follow from another, or contradict it?"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from s3e_core.errors import ModelError
from s3e_core.runtime.devices import in_batches, pick_device, token_budget
from s3e_core.runtime.hub import Checkpoint, loading
from s3e_core.runtime.precision import arithmetic, prepare
from s3e_core.text.markup import defuse

LABELS = ("entailment", "contradiction")


class Entailer:
    def __init__(self, checkpoint: Checkpoint, precision: str, device_name: str) -> None:
        self.device = pick_device(device_name)
        source = {"revision": checkpoint.hub_revision, "trust_remote_code": False}
        # The default model's card says that it doesn't support half precision.
        precision = precision if self.device.type == "cpu" else "exact"
        # For 8 bits the table of tokens, most of a multilingual model, stays in its file.
        dtype = "auto" if arithmetic(precision, self.device) == "int8" else "float32"
        with loading(checkpoint.id):
            self.tokenizer = AutoTokenizer.from_pretrained(checkpoint.id, **source)
            self.model = AutoModelForSequenceClassification.from_pretrained(
                checkpoint.id, dtype=dtype, **source
            )
        config = self.model.config
        places = {label.lower(): at for at, label in config.id2label.items()}
        if not places.keys() >= set(LABELS):
            raise ModelError(
                f"{checkpoint.id} is no entailment model: its labels are {', '.join(places)}. "
                f"Name one that has {' and '.join(LABELS)}."
            )
        self.places = [places[label] for label in LABELS]
        self.limit = min(self.tokenizer.model_max_length, config.max_position_embeddings)
        prepare(self.model, precision, self.device)
        for module in self.model.modules():
            if span := getattr(module, "pos_ebd_size", 0):
                module.register_forward_pre_hook(partial(_near_positions, span), with_kwargs=True)

    def chances(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """Of each of `LABELS`, for each (premise, hypothesis). Empty if the two don't fit."""
        special = self.tokenizer.all_special_tokens
        sides = ([defuse(text, special) for text in side] for side in zip(*pairs, strict=True))
        read = self.tokenizer(*sides, verbose=False)
        rows = [{name: read[name][at] for name in read} for at in range(len(pairs))]
        fitting = [at for at, row in enumerate(rows) if len(row["input_ids"]) <= self.limit]

        @torch.inference_mode()
        def work(batch: list[int]) -> list[list[float]]:
            inputs = self.tokenizer.pad([rows[at] for at in batch], return_tensors="pt")
            logits = self.model(**inputs.to(self.device)).logits
            return logits.float().softmax(-1)[:, self.places].tolist()

        found = in_batches(
            fitting,
            work,
            cost=lambda at: len(rows[at]["input_ids"]),
            budget=token_budget(self.device),
        )
        by_place = dict(zip(fitting, found, strict=True))
        return [by_place.get(at, []) for at in range(len(pairs))]


def _near_positions(
    span: int, attention: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """DeBERTa sets each token against 512 relative positions, of which a sentence needs few."""
    near = attention.pos_ebd_size = min(args[0].shape[1], span)
    return args, kwargs | {"rel_embeddings": kwargs["rel_embeddings"][span - near : span + near]}
