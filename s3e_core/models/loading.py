"""Loading a checkpoint's small files and its weights. Remote code never runs."""

import os
from functools import cached_property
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

from s3e_core.hub import Checkpoint, loading
from s3e_core.models.attention import register_attention
from s3e_core.models.families import Vocabulary
from s3e_core.precision import prepare


def _where(checkpoint: Checkpoint) -> dict[str, Any]:
    return {"revision": checkpoint.hub_revision, "trust_remote_code": False}


class Network:
    """A checkpoint on a device. Its small files load at once, its weights when first needed."""

    def __init__(self, checkpoint: Checkpoint, precision: str, device: torch.device) -> None:
        self.checkpoint, self.precision, self.device = checkpoint, precision, device
        self.vocabulary = _load_vocabulary(checkpoint)

    @cached_property
    def model(self) -> Any:
        config = self.vocabulary.config
        attention = "eager" if config.model_type == "fsmt" else register_attention()
        model = load_plain(self.checkpoint, config, attention)
        with loading(self.checkpoint.id):
            prepare(model, self.precision, self.device)
        return model


def is_encoder_decoder(checkpoint: Checkpoint) -> bool:
    with loading(checkpoint.id):
        return AutoConfig.from_pretrained(checkpoint.id, **_where(checkpoint)).is_encoder_decoder


def _load_vocabulary(checkpoint: Checkpoint) -> Vocabulary:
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


def load_plain(checkpoint: Checkpoint, config: Any, attention: str | None = None) -> Any:
    """The model in float32, as transformers gives it, less its generation settings."""
    # Else a repository with only .bin weights starts a conversion and a second download.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    with loading(checkpoint.id):
        model = kind.from_pretrained(
            checkpoint.id, dtype=torch.float32, attn_implementation=attention, **_where(checkpoint)
        )
    # `generate()` would inherit the checkpoint's penalties, lengths and forced tokens.
    model.generation_config = GenerationConfig()
    return model
