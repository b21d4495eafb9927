import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import torch
from tiny import SENTENCES

import s3e_core
from s3e_core.config.settings import DEFAULT_EMBEDDER, LABSE, Settings
from s3e_core.errors import ModelError
from s3e_core.models.spans import carried, token_spans
from s3e_core.runtime.hub import Checkpoint, resolve
from s3e_core.similarity import embedding
from s3e_core.similarity.embedder import Embedder
from s3e_core.text.languages import parse_pair
from s3e_core.text.words import words

NEWER = """source_coverage translation_support weakest_match copied_share source partners support
coverage""".split()


@pytest.fixture(scope="module")
def embedder(tiny):
    return Embedder(resolve(tiny("embedder")), Settings(precision="exact"), "cpu")


@pytest.fixture
def models(tiny):
    return {"model": tiny("t5"), "embedder": tiny("embedder"), "precision": "exact"}


def aligned(embedder, text, source):
    return embedder.embed_and_align([(text, source), ("other words here", "a")])[1][text, source]


def test_alignment_matches_a_naive_loop_over_words(embedder, tiny):
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = (k.from_pretrained(tiny("embedder")) for k in (AutoTokenizer, AutoModel))

    def vectors(text):
        inputs = tokenizer(words(text), is_split_into_words=True, return_tensors="pt")
        states = model(**inputs).last_hidden_state[0].detach()
        states /= states.norm(dim=1, keepdim=True)
        owners = inputs.word_ids()
        return [states[[o == at for o in owners]].mean(0) for at in range(len(words(text)))]

    text, source = "the old dog, it walks", "a cat sleeps"
    cosines = np.array(
        [[torch.cosine_similarity(a, b, 0) for b in vectors(source)] for a in vectors(text)]
    )
    found = aligned(embedder, text, source)
    assert found.partners.tolist() == cosines.argmax(1).tolist()
    np.testing.assert_allclose(found.support, cosines.max(1).clip(0), atol=1e-3)
    np.testing.assert_allclose(found.coverage, cosines.max(0).clip(0), atol=1e-3)


def test_copies_blanks_and_control_tokens(embedder):
    copy = aligned(embedder, "a [SEP] red dog", "a [SEP] red dog")
    assert copy.partners.tolist() == list(range(6))
    assert aligned(embedder, "", "a dog").coverage.tolist() == [0, 0]


def test_tokens_are_found_in_a_text_that_their_decoding_spells_otherwise():
    pieces, text = [" ", "A", " ", "", " fi", "ne", " cat", "."], "A 駅  ﬁne cat ."
    spans = token_spans(range(8), text, lambda ids: "".join(pieces[i] for i in ids).strip())
    assert [text[a:b] for a, b in spans][:2] == ["A", "A"]
    assert [text[a:b] for a, b in spans][-3:] == ["ne", "cat", "."]
    assert carried([(0, 1), (1, 1), (1, 5)], "a cat", "a 駅 cat") == ((0, 1), (2, 3), (4, 7))


@pytest.mark.parametrize("hypothesis", [None, "the old dog"])
def test_a_run_keeps_alignments_and_token_surprisals(write, models, hypothesis):
    file = write("in.jsonl", [{"source": "<b>a dog</b>", "hypothesis": hypothesis}])
    run = s3e_core.score(file, pair="en-de", name="a", samples=4, max_length=10, **models)
    compared = run.compared(0)
    own = compared.outputs[0].hypothesis
    assert compared.source == "a dog"
    assert [len(a.support) for a in compared.alignments] == [len(words(t)) for t in compared.texts]
    assert sum(own.surprisals) == pytest.approx(-own.logprob)
    assert len(own.spans) == len(own.tokens)
    covered = {at for start, end in own.spans for at in range(start, end)}
    assert covered >= {at for at, character in enumerate(own.text) if character != " "}
    coverage = compared.alignment(own.text).coverage.mean()
    assert run.table()["source_coverage"][0] == pytest.approx(coverage)
    if hypothesis:
        _, support, coverage = compared.alignment(own.text)
        assert run.table()["weakest_match"][0] == pytest.approx((min(support) + min(coverage)) / 2)
        assert run.table()["copied_share"][0] == pytest.approx(1 / 3)


def aged(run):
    """The run without what the last release did not store."""
    for path in run.path.glob("parts/*.parquet"):
        part = pq.read_table(path).drop_columns(NEWER)
        older = part["hypothesis"].cast(part.schema.field("sequences").type.value_type)
        pq.write_table(part.drop_columns("hypothesis").append_column("hypothesis", older), path)
    (run.path / "scores.parquet").unlink()
    manifest = json.loads((run.path / "manifest.json").read_text())
    manifest["columns"] = [name for name in manifest["columns"] if name not in NEWER]
    (run.path / "manifest.json").write_text(json.dumps(manifest))
    return s3e_core.open_run(run.name)


def test_resume_adds_both_to_an_older_run_and_changes_nothing_else(s3e, write, models, monkeypatch):
    options = {"pair": "en-de", "name": "a", "samples": 4, "max_length": 10}
    old = aged(s3e_core.score(write("in.txt", SENTENCES), **options, **models))
    before, record = old.table().drop(columns="doubt", errors="ignore"), old.compared(0)
    assert old.finished
    assert (record.alignments, record.outputs[0].hypothesis.surprisals) == (None, ())
    s3e("cache", "--clear")

    def gone(*_):
        raise ModelError("Can't load it.")

    with monkeypatch.context() as patch:
        patch.setattr("s3e_core.similarity.embedder.Embedder", gone)
        outcome = s3e("resume", "a")
    assert (outcome.status, "stays whole" in outcome.err) == (0, True)
    assert s3e_core.open_run("a").finished

    new = s3e_core.resume("a")
    pd.testing.assert_frame_equal(new.table()[before.columns], before, check_exact=True)
    assert new.finished
    assert new.table()["source_coverage"].notna().all()
    assert new.compared(0).draws == record.draws
    assert new.compared(0).outputs[0].hypothesis.surprisals


def test_with_no_translator_the_embedder_judges_alone(s3e, write, tiny, monkeypatch):
    monkeypatch.setattr("s3e_core.models.loading.Network", None)
    rows = [{"source": "a dog", "hypothesis": "the cat"}, {"source": "we walk"}]
    options = ["--pair", "et-ne", "--model", "none", "--embedder", tiny("embedder"), "--name"]
    for time in ("scored", "resumed"):
        outcome = s3e("score", write("in.jsonl", rows), *options, "a")
        assert "|model:none|embedder:" in outcome.err
        assert ("gross errors" in outcome.err) == (time == "scored")
    run = s3e_core.open_run("a")
    assert (run.finished, run.settings.samples, run.flags) == (True, 0, ["", ""])
    assert run.table()["translation_support"].notna().tolist() == [True, False]
    again = s3e("score", write("in.jsonl", rows), *options, "a", "--model", tiny("t5"))
    assert again.refused("its model is none")
    assert s3e("score", write("in.txt", ["a dog"]), *options, "b").refused("no translations")


def test_no_translator_is_offered_only_for_a_file_with_translations(s3e, write, monkeypatch):
    def gone(name):
        raise ModelError(f"no {name}")

    monkeypatch.setattr("s3e_core.runtime.hub.resolve", gone)
    options = ["--pair", "et-ne", "--name", "a"]
    translated = write("in.jsonl", [{"source": "a", "hypothesis": "b"}])
    assert s3e("score", translated, *options).refused("--model none")
    assert "--model none" not in s3e("score", write("in.txt", ["a"]), *options).err


def test_no_other_embedder_stands_in_for_the_default(s3e, write, tiny, monkeypatch):
    def all_but_the_default(name):
        if name == DEFAULT_EMBEDDER:
            raise ModelError(f"no {name}")
        return resolve(tiny("embedder"))

    for module in ("runtime.hub", "similarity.embedding"):
        monkeypatch.setattr(f"s3e_core.{module}.resolve", all_but_the_default)
    file = write("in.jsonl", [{"source": "a", "hypothesis": "b"}])
    outcome = s3e("score", file, "--pair", "en-de", "--name", "a", "--model", "None")
    assert outcome.refused(f"no {DEFAULT_EMBEDDER}")


@pytest.mark.parametrize(
    ("embedder", "pair", "said"),
    [
        (DEFAULT_EMBEDDER, "zh_Hant-nb", []),
        (DEFAULT_EMBEDDER, "ne-en", ["not trained on Nepali,", LABSE]),
        (LABSE, "tl-ne", []),
        (LABSE, "qu-fo", ["Quechua or Faroese"]),
        ("some/other", "qu-fo", []),
    ],
)
def test_a_language_that_the_embedder_lacks_is_named(monkeypatch, embedder, pair, said):
    monkeypatch.setattr(embedding, "resolve", lambda name: Checkpoint(name, "0"))
    notes = []
    embedding.choose_models(parse_pair(pair), Settings(embedder=embedder), notes)
    assert len(notes) == bool(said)
    assert all(part in notes[0] for part in said)
