"""Loading a checkpoint's small files and its weights. Remote code never runs."""

import os
from typing import Any

import torch
import transformers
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


def load_weights(checkpoint: Checkpoint, config: Any, precision: str, device: torch.device) -> Any:
    # Else a repository with only .bin weights starts a conversion and a second download.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    transformers.logging.disable_progress_bar()
    kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    attention = "eager" if config.model_type == "fsmt" else register_attention()
    with loading(checkpoint.id):
        model = kind.from_pretrained(
            checkpoint.id, dtype=torch.float32, attn_implementation=attention, **_where(checkpoint)
        )
        prepare(model, precision, device)
    # `generate()` would inherit the checkpoint's penalties, lengths and forced tokens.
    model.generation_config = GenerationConfig()
    return model
