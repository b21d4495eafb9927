import os

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from sacrebleu.metrics import CHRF
from support import from_hub, unavailable

from s3e_core.config.settings import Settings
from s3e_core.records.draws import Entity
from s3e_core.runtime.hub import resolve
from s3e_core.similarity import entities
from s3e_core.similarity.chrf import chrf_matrix
from s3e_core.similarity.embedder import Embedder
from s3e_core.similarity.embedding import cosine_matrix
from s3e_core.similarity.entities import load_tagger, netr_matrix

CPU = torch.device("cpu")


@given(st.lists(st.text("ab .,(ü駅\t😀", max_size=25), min_size=1, max_size=5))
@example(["", " ", "Der Hund bellt, (laut).", "Der Hund, der bellt.", "aaaaaaaa", "aaa"])
def test_chrf_equals_sacrebleu(texts):
    metric = CHRF(word_order=2)
    expected = [
        [1 if a == b else metric.sentence_score(a, [b]).score / 100 for b in texts] for a in texts
    ]
    np.testing.assert_allclose(chrf_matrix(texts), expected, atol=1e-12)


@given(st.lists(st.sets(st.sampled_from("abcd")), min_size=1, max_size=5))
def test_netr_matches_its_definition(sets):
    entities = [[Entity(0, 1, "PER", [token]) for token in tokens] for tokens in sets]
    expected = [[len(a & b) / len(a) if a else 1 for b in sets] for a in sets]
    np.testing.assert_allclose(netr_matrix(entities), expected)


def test_embedding_matches_sentence_transformers_and_embeds_each_text_once(tiny, monkeypatch):
    from sentence_transformers import SentenceTransformer

    texts = ["a cat", "the old dog", "", "a cat", "x " * 62]
    embedder, seen = Embedder(resolve(tiny("embedder")), Settings(precision="exact"), "cpu"), []
    read = embedder.model.preprocess
    monkeypatch.setattr(
        embedder.model, "preprocess", lambda batch, **k: seen.extend(batch) or read(batch, **k)
    )
    found = embedder.embed(texts)
    plain = SentenceTransformer(tiny("embedder")).encode(texts, normalize_embeddings=True)
    ours = cosine_matrix([found[text] for text in texts])
    np.testing.assert_allclose(ours, np.clip(plain @ plain.T, 0, 1), atol=1e-5)
    assert sorted(seen) == sorted(set(texts))


def test_cls_pooling_takes_the_first_token(tiny):
    from transformers import AutoModel, AutoTokenizer

    folder = tiny("embedder")
    inputs = AutoTokenizer.from_pretrained(folder)("a cat", return_tensors="pt")
    expected = AutoModel.from_pretrained(folder)(**inputs).last_hidden_state[0, 0].detach()
    embedder = Embedder(resolve(folder), Settings(pooling="cls", precision="exact"), "cpu")
    np.testing.assert_allclose(embedder.embed(["a cat"])["a cat"], expected, atol=1e-5)


def names(text, entities):
    return [(text[entity.start : entity.end], entity.label) for entity in entities]


@pytest.mark.hub
def test_a_hub_tagger_finds_names_to_the_end_of_a_long_text():
    tagger = load_tagger(from_hub("dslim/bert-base-NER"), "en", "fast", "cpu")
    texts = [
        "Marie Curie was born in Warsaw.",
        "",
        "It rained all day. " * 120 + "We flew to Lisbon.",
    ]
    found = tagger.tag(texts)
    assert names(texts[0], found[0]) == [("Marie Curie", "PER"), ("Warsaw", "LOC")]
    assert found[0][0].tokens == ["Marie", "Curie"]
    assert found[1] == []
    assert names(texts[2], found[2]) == [("Lisbon", "LOC")]


def test_a_trained_spacy_pipeline_finds_names():
    name = os.environ.get("S3E_TEST_SPACY") or entities.installed_pipeline("de")
    if not name:
        unavailable("no German spaCy pipeline: python -m spacy download de_core_news_sm")
    text = "Marie Curie wurde in Warschau geboren."
    (found,) = load_tagger(entities.resolve_tagger(name), "de", "exact", "cpu").tag([text])
    assert names(text, found) == [("Marie Curie", "PER"), ("Warschau", "LOC")]


def test_an_embedder_that_was_saved_with_a_shorter_width_keeps_to_it(tiny, tmp_path):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(tiny("embedder")), truncate_dim=8)
    model.save(str(tmp_path), create_model_card=False)
    ours = Embedder(resolve(str(tmp_path)), Settings(precision="exact"), "cpu").embed(["a cat"])
    assert ours["a cat"] == pytest.approx(model.encode("a cat"), abs=1e-5)
