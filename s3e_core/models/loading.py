"""Loading a checkpoint's small files and its weights. Remote code never runs."""

import os
import re
from copy import deepcopy
from functools import cached_property, lru_cache
from typing import Any

import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    GenerationConfig,
    PreTrainedTokenizerFast,
)

from s3e_core.errors import Command, Message, ModelError, Option, counted
from s3e_core.models.attention import register_attention
from s3e_core.models.chat import wants_codes
from s3e_core.models.codec import Vocabulary
from s3e_core.models.plain import fits_tree
from s3e_core.runtime.devices import free_memory
from s3e_core.runtime.hub import Checkpoint, loading
from s3e_core.runtime.precision import arithmetic, place, prepare, weight_bytes, widen_as_used

_CPU = torch.device("cpu")


def _where(checkpoint: Checkpoint) -> dict[str, Any]:
    return {"revision": checkpoint.hub_revision, "trust_remote_code": False}


class Network:
    """A checkpoint on a device. Its small files load at once, its weights when first needed."""

    def __init__(self, checkpoint: Checkpoint, precision: str, device: torch.device) -> None:
        self.checkpoint, self.precision, self.device = checkpoint, precision, device
        self.vocabulary = load_vocabulary(checkpoint)
        self.notes: list[str] = []  # what was amiss in the weights, once they are loaded

    @property
    def rounds(self) -> bool:
        """Whether its arithmetic is coarser than float32."""
        return self._ways(self.precision, self.device)[0] != "float32"

    @cached_property
    def model(self) -> Any:
        config = self.vocabulary.config
        is_shared = fits_tree(config) and config.model_type != "fsmt"
        attention = register_attention() if is_shared else "eager"
        if not (way := self._way_that_fits(self.precision, self.device)):
            raise self._too_large()
        # Chat models are stored in half precision, and a float32 copy would be twice the file.
        dtype = "float32" if way == "float32" or config.is_encoder_decoder else "auto"
        model = load_plain(self.checkpoint, config, attention, self.notes, dtype)
        with loading(self.checkpoint.id):
            if way == "widened":
                widen_as_used(model, self.device)
            else:
                # An architecture that we don't know may read the weights of the layers we replace.
                (prepare if fits_tree(config) else place)(model, self.precision, self.device)
        return model

    def unrounded_copy(self) -> Any:
        """The model in float32 arithmetic on the processor, with transformers' own attention."""
        config = self.vocabulary.config
        is_half = "widened" in self._ways("exact", _CPU)
        attention, dtype = None if fits_tree(config) else "eager", "auto" if is_half else "float32"
        model = load_plain(self.checkpoint, config, attention, dtype=dtype)
        if is_half:
            widen_as_used(model, _CPU)
        return model

    def fits(self, precision: str) -> bool:
        """Whether the weights fit the free memory. Nothing large is downloaded or read to tell."""
        return self._way_that_fits(precision, self.device) is not None

    def _ways(self, precision: str, device: torch.device) -> list[str]:
        """The kinds of `weight_bytes` that give this precision, the quickest first."""
        config, kind = self.vocabulary.config, arithmetic(precision, device)
        if kind == "bfloat16" or (kind == "int8" and fits_tree(config)):
            return [kind]
        is_half = config.dtype in (torch.bfloat16, torch.float16) and not config.is_encoder_decoder
        return ["float32", "widened"] if is_half else ["float32"]

    def _way_that_fits(self, precision: str, device: torch.device) -> str | None:
        ways, free = self._ways(precision, device), free_memory(device)
        return next((way for way in ways if weight_bytes(self._empty, way) <= free), None)

    @cached_property
    def _empty(self) -> Any:
        config = deepcopy(self.vocabulary.config)
        with loading(self.checkpoint.id), torch.device("meta"):
            return _auto_class(config).from_config(config, trust_remote_code=False)

    def _too_large(self) -> ModelError:
        def needed(precision: str) -> int:
            return weight_bytes(self._empty, self._ways(precision, self.device)[-1])

        need, free = needed(self.precision), free_memory(self.device)
        if self.fits("fast"):
            size = f" it takes {needed('fast') / 1e9:.1f} GB."
            remedy = Message("With ", Option("precision", "fast"), size)
        elif self.device != _CPU and self._way_that_fits(self.precision, _CPU):
            remedy = Message("It would fit with ", Option("device", "cpu"), ".")
        else:
            largest = self._empty.num_parameters() * free / need / 1e9
            remedy = Message(
                f"Close other programs, or choose a model of under {largest:.1f} billion "
                "parameters."
            )
        where = "the GPU's memory" if self.device.type == "cuda" else "memory"
        return ModelError(
            f"{self.checkpoint.id} won't fit: its weights take {need / 1e9:.1f} GB, and "
            f"{free / 1e9:.1f} GB of {where} is free. ",
            remedy,
        )


def _auto_class(config: Any) -> Any:
    return AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM


def is_encoder_decoder(checkpoint: Checkpoint) -> bool:
    with loading(checkpoint.id):
        return AutoConfig.from_pretrained(checkpoint.id, **_where(checkpoint)).is_encoder_decoder


@lru_cache(maxsize=8)
def is_told_in_words(checkpoint: Checkpoint) -> bool:
    """Whether it is a chat model whose prompt we write."""
    return not (
        is_encoder_decoder(checkpoint) or wants_codes(load_vocabulary(checkpoint).tokenizer)
    )


def load_vocabulary(checkpoint: Checkpoint) -> Vocabulary:
    name, where = checkpoint.id, _where(checkpoint)
    with loading(name):
        config = AutoConfig.from_pretrained(name, **where)
        tokenizer = AutoTokenizer.from_pretrained(name, **where)
        if config.model_type == "t5" and "<2en>" in tokenizer.get_vocab():
            # With MADLAD's vocabulary, T5Tokenizer turns unknown characters into the end token.
            tokenizer = PreTrainedTokenizerFast.from_pretrained(name, **where)
        try:
            generation = GenerationConfig.from_pretrained(name, revision=where["revision"])
        except OSError:  # the file is optional
            generation = GenerationConfig.from_model_config(config)
    return Vocabulary(name, tokenizer, config, generation)


def load_plain(
    checkpoint: Checkpoint,
    config: Any,
    attention: str | None = None,
    notes: list[str] | None = None,
    dtype: str = "float32",
) -> Any:
    """The model as transformers gives it, less its generation settings."""
    # Else a repository with only .bin weights starts a conversion and a second download.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    with loading(checkpoint.id):
        model, report = _auto_class(config).from_pretrained(
            checkpoint.id,
            dtype=dtype,
            attn_implementation=attention,
            output_loading_info=True,
            **_where(checkpoint),
        )
    # `generate()` would inherit the checkpoint's penalties, lengths and forced tokens.
    model.generation_config = GenerationConfig()
    found = _review_weights(checkpoint.id, model, report)
    if notes is not None:
        notes += found
    return model


def _review_weights(name: str, model: Any, report: dict[str, Any]) -> list[str]:
    """transformers only logs these faults, and goes on."""
    learned = {key for key, _ in model.named_parameters(remove_duplicate=False)}
    missing = [k for k in report["missing_keys"] if k in learned and _is_needed(model, k)]
    if missing:
        raise ModelError(
            f"{name} lacks {_some(missing)}, which would be filled with random numbers. "
            "Download or convert it again, or choose another model."
        )
    notes: list[str] = []
    if unused := [key for key in report["unexpected_keys"] if "embed_positions" not in key]:
        notes.append(
            Message(
                f"{name} holds {_some(unused)}, for which its architecture has no place. "
                "If they matter, its scores are wrong",
                (": try it with ", Command("check")),
                ".",
            )
        )
    if model.config.model_type == "marian" and _repair_tied_weights(model):
        notes.append(
            f"{name} holds an output layer that differs from its embeddings, though its "
            "config ties the two. The embeddings are used. If the layer was trained apart, "
            "set tie_word_embeddings to false in config.json."
        )
    return notes


def _repair_tied_weights(model: Any) -> bool:
    """Replace a Marian's untrained output layer by its embeddings, and say whether it had one.

    Some conversions saved that layer as it was before the trained weights came in. transformers
    then also fills from it each table of embeddings that the file lacks.
    """
    head, tables = model.get_output_embeddings(), [model.get_decoder().embed_tokens]
    if model.config.share_encoder_decoder_embeddings:
        tables += [model.get_encoder().embed_tokens, model.model.shared]
    trained = [table for table in tables if not torch.equal(table.weight, head.weight)]
    if not (trained and model.config.tie_word_embeddings):
        return False
    for layer in (head, *tables):
        if layer not in trained:
            layer.weight = trained[0].weight
    return True


def _is_needed(model: Any, key: str) -> bool:
    """Not if it serves pictures or sound, or is a table of positions that is computed."""
    owner = type(model.get_submodule(key.rpartition(".")[0])).__name__
    return "Sinusoidal" not in owner and not re.search("vision|visual|multi_modal|audio", key)


def _some(keys: list[str]) -> str:
    return f"{counted(len(keys), 'weight')}, such as {min(keys)}"
