"""The usual ways to do each step, to measure ours against."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from sacrebleu.metrics import CHRF
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

PREFIX = "translate English to German: "


class Generate:
    """transformers' own calls in float32, one source at a time."""

    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32)

    def sample(self, source: str, draws: int, max_length: int) -> Any:
        """With the scores kept, as the S3E authors' code does."""
        return self.model.generate(
            **self.tokenizer(PREFIX + source, return_tensors="pt"),
            do_sample=True,
            epsilon_cutoff=0.02,
            top_k=0,
            num_return_sequences=draws,
            max_new_tokens=max_length,
            output_scores=True,
            return_dict_in_generate=True,
        )

    @torch.inference_mode()
    def bits(self, prompt: str, reference: str) -> float:
        batch = self.tokenizer(prompt, text_target=reference, return_tensors="pt")
        return self.model(**batch).loss.item() * batch["labels"].shape[1] / math.log(2)


class CTranslate2:
    """It has no epsilon sampling; top-5 sampling is the nearest."""

    def __init__(self, name: str, folder: str, compute_type: str) -> None:
        import ctranslate2

        ctranslate2.converters.TransformersConverter(name).convert(folder, force=True)
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.translator = ctranslate2.Translator(
            folder, compute_type=compute_type, intra_threads=torch.get_num_threads()
        )

    def sample(self, sources: Sequence[str], draws: int, max_length: int) -> Any:
        ids = self.tokenizer([PREFIX + source for source in sources]).input_ids
        return self.translator.translate_batch(
            [self.tokenizer.convert_ids_to_tokens(row) for row in ids],
            max_batch_size=2,
            beam_size=1,
            sampling_topk=5,
            num_hypotheses=draws,
            max_decoding_length=max_length,
            return_scores=True,
        )


def pairwise_chrf(texts: Sequence[str]) -> list[list[float]]:
    metric = CHRF(word_order=2)
    return [[metric.sentence_score(a, [b]).score / 100 for b in texts] for a in texts]
