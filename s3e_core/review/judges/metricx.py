"""MetricX-24 (Juraska et al., WMT 2024), as an estimator of quality: it is shown no reference.

It is an mT5 whose first decoder step gives the score, as the logit of one token.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer

from s3e_core.errors import ModelError, counted
from s3e_core.models.loading import load_plain
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.records import Verdict
from s3e_core.review.judges.protocol import Brief
from s3e_core.runtime.devices import in_batches, pick_device, token_budget
from s3e_core.runtime.hub import loading, resolve
from s3e_core.runtime.precision import arithmetic, place
from s3e_core.text.markup import defuse

DEFAULT_MODEL = "google/metricx-24-hybrid-large-v2p6"
TOKENIZER = "google/mt5-xl"  # as its authors load it, for every size
SCORE_TOKEN = 250_089  # <extra_id_10>
MAX_TOKENS = 1535  # it was trained on 1,536, counting the end token that is then taken off


class Judge:
    batch = 64

    def __init__(self, brief: Brief) -> None:
        self.checkpoint, self.cache = resolve(brief.model or DEFAULT_MODEL), brief.cache
        self.device, self.precision = pick_device(brief.device), brief.precision
        self.model, self.version = str(self.checkpoint), "1"
        name = self.checkpoint.id
        with loading(name):
            revision = self.checkpoint.hub_revision
            self.config = AutoConfig.from_pretrained(
                name, revision=revision, trust_remote_code=False
            )
        if self.config.model_type != "mt5" or self.config.vocab_size <= SCORE_TOKEN:
            raise ModelError(f"{name} is not a MetricX-24 model, such as {DEFAULT_MODEL}.")

    def notes(self, cases: Sequence[Case]) -> list[str]:
        return [
            f"{self.model} reads {counted(len(cases), 'segment')}. This judge is untested on "
            "MetricX's real weights, so compare a few scores with those of its authors' script."
        ]

    def __call__(self, cases: Sequence[Case]) -> list[Verdict | None]:
        texts = [f"source: {case.segment.source} candidate: {case.translation}" for case in cases]
        is_rounded = arithmetic(self.precision, self.device) == "bfloat16"
        scope = ["metricx", self.checkpoint.revision, self.version, is_rounded]
        scores = self.cache.through(scope, texts, self._scores)
        return [None if score is None else Verdict({"metricx": score}) for score in scores]

    @cached_property
    def _tokenizer(self) -> Any:
        """A folder's own, if it has one."""
        own = self.checkpoint.id
        has_own = any((Path(own) / file).exists() for file in ("tokenizer.json", "spiece.model"))
        with loading(name := own if has_own else TOKENIZER):
            return AutoTokenizer.from_pretrained(name, trust_remote_code=False)

    @cached_property
    def _network(self) -> tuple[Any, torch.Tensor]:
        """With the one row of the output layer that is read, shape (width,)."""
        model = load_plain(self.checkpoint, self.config)
        readout = model.lm_head.weight[SCORE_TOKEN].detach().clone().to(self.device)
        model.lm_head = torch.nn.Identity()
        with loading(self.checkpoint.id):
            place(model, self.precision, self.device)
        return model, readout

    def _scores(self, texts: list[str]) -> list[float | None]:
        """None for a text that is too long: cut, it would look like an omission."""
        safe = [defuse(text, self._tokenizer.all_special_tokens) for text in texts]
        tokens = self._tokenizer(safe, add_special_tokens=False, verbose=False)["input_ids"]
        fitting = [ids for ids in tokens if len(ids) <= MAX_TOKENS]
        scores = iter(in_batches(fitting, self._read, cost=len, budget=token_budget(self.device)))
        return [next(scores) if len(ids) <= MAX_TOKENS else None for ids in tokens]

    @torch.no_grad()
    def _read(self, batch: list[list[int]]) -> list[float]:
        model, readout = self._network
        inputs = self._tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(self.device)
        start = torch.zeros(len(batch), 1, dtype=torch.long, device=self.device)
        states = model(**inputs, decoder_input_ids=start, use_cache=False).logits[:, 0]
        return (states.float() @ readout).clamp(0, 25).tolist()
