"""Entity taggers: a spaCy pipeline, or a token-classification model. spaCy tokenises for both."""

from collections.abc import Sequence

import spacy
import torch
from spacy.tokens import Doc, Span

from s3e_core.errors import ModelError, Option
from s3e_core.records.draws import Entity
from s3e_core.runtime.devices import in_batches, token_budget
from s3e_core.runtime.hub import Checkpoint
from s3e_core.runtime.precision import prepare
from s3e_core.text.markup import defuse


def _entity(span: Span) -> Entity:
    tokens = [token.text for token in span if not token.is_space]
    return Entity(span.start_char, span.end_char, span.label_, tokens)


class SpacyTagger:
    def __init__(self, name: str) -> None:
        unused = ["parser", "tagger", "morphologizer", "lemmatizer", "attribute_ruler"]
        self.nlp = spacy.load(name, exclude=unused)
        if not any("doc.ents" in self.nlp.get_pipe_meta(p).assigns for p in self.nlp.pipe_names):
            raise ModelError(
                f"The spaCy pipeline '{name}' finds no entities. "
                "Use one that does, such as a _core_news_ pipeline."
            )

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        return [[_entity(span) for span in doc.ents] for doc in self.nlp.pipe(texts)]


class HubTagger:
    """Each spaCy token takes the label of its first sub-word, as such models are trained."""

    def __init__(
        self, checkpoint: Checkpoint, language: str, precision: str, device: torch.device
    ) -> None:
        from transformers import AutoModelForTokenClassification, AutoTokenizer

        where = {"revision": checkpoint.hub_revision, "trust_remote_code": False}
        self.tokenizer = AutoTokenizer.from_pretrained(
            checkpoint.id, add_prefix_space=True, **where
        )
        self.model = AutoModelForTokenClassification.from_pretrained(
            checkpoint.id, dtype=torch.float32, **where
        )
        if "O" not in self.model.config.id2label.values():
            raise ModelError(
                f"'{checkpoint.id}' is not an entity tagger: it has no label O. "
                "Name a token-classification model with ",
                Option("ner"),
                ".",
            )
        prepare(self.model, precision, device)
        self.device = device
        try:
            self.nlp = spacy.blank(language.split("-")[0])
        except ImportError:  # spaCy has no rules for this language
            self.nlp = spacy.blank("xx")

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        # A word is about one and a half sub-words.
        budget = token_budget(self.device) / 1.5
        return in_batches(list(self.nlp.pipe(texts)), self._tag, cost=len, budget=budget)

    @torch.inference_mode()
    def _tag(self, docs: list[Doc]) -> list[list[Entity]]:
        special = self.tokenizer.all_special_tokens
        batch = self.tokenizer(
            [[defuse(token.text, special) for token in doc] or [""] for doc in docs],
            is_split_into_words=True,
            padding=True,
            truncation=True,
            max_length=min(self.tokenizer.model_max_length, 512),
            return_overflowing_tokens=True,  # a long text goes in several windows
            return_tensors="pt",
        )
        owners = batch.pop("overflow_to_sample_mapping").tolist()
        predicted = self.model(**batch.to(self.device)).logits.argmax(-1).tolist()
        labels: list[dict[int, str]] = [{} for _ in docs]
        for window, owner in enumerate(owners):
            for word, label in zip(batch.word_ids(window), predicted[window], strict=True):
                if word is not None:
                    labels[owner].setdefault(word, self.model.config.id2label[label])
        return [_spans(doc, found) for doc, found in zip(docs, labels, strict=True)]


def _spans(doc: Doc, labels: dict[int, str]) -> list[Entity]:
    spans: list[Span] = []
    for word in range(len(doc)):
        prefix, _, kind = labels.get(word, "O").rpartition("-")
        if kind == "O":
            continue
        joins = spans and spans[-1].end == word and spans[-1].label_ == kind
        start = spans.pop().start if joins and prefix not in ("B", "S", "U") else word
        spans.append(Span(doc, start, word + 1, kind))
    return [_entity(span) for span in spans]
