"""Which embedder a pair gets, and which kinds of embedder can be named."""

import string

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import BoW, StaticEmbedding
from support import drawn_rows, page, said
from transformers import AutoTokenizer

import s3e_core
from s3e_core.config.settings import DEFAULT_EMBEDDER, LABSE, PAPER_EMBEDDER, Settings
from s3e_core.dashboard import sentence
from s3e_core.dashboard.policy import Policy
from s3e_core.errors import ModelError
from s3e_core.pipeline import plan as planning
from s3e_core.pipeline.plan import make_plan
from s3e_core.pipeline.trying import one_sentence
from s3e_core.runtime.hub import Checkpoint, resolve
from s3e_core.similarity import embedder, embedding
from s3e_core.text.languages import Pair


@pytest.mark.slow
def test_a_run_keeps_its_embedder_when_the_default_changes(s3e, tiny, write, monkeypatch):
    loaded, load = [], embedder.SentenceTransformer

    def load_tiny(name, revision, **options):
        loaded.append((name, revision))
        return load(tiny("embedder"), **options)

    monkeypatch.setattr(embedder, "SentenceTransformer", load_tiny)
    options = ["--pair", "en-de", "--name", "a", "--model", tiny("t5"), "--max-length", 4]
    command = ["score", write("a.txt", ["a dog"]), *options, "--device", "cpu", "--samples"]
    with monkeypatch.context() as earlier:
        earlier.setattr(embedding, "default_embedder", lambda *_: PAPER_EMBEDDER)
        earlier.setattr(embedding, "resolve", lambda name: Checkpoint(name, "8f49ab94"))
        assert s3e(*command, 2).status == 0
    monkeypatch.setattr(embedding, "resolve", lambda name: Checkpoint(name, "newer"))
    assert s3e(*command, 16).status == 0
    assert loaded == [(PAPER_EMBEDDER, "8f49ab94")] * 2
    assert s3e_core.open_run("a").settings.embedder == PAPER_EMBEDDER


@pytest.mark.parametrize(
    ("pair", "preset", "expected"),
    [
        (("ne", "en"), None, LABSE),
        (("es", "eu"), None, LABSE),
        (("en", "ne"), "paper", LABSE),
        (("en", "zh-Hant"), None, DEFAULT_EMBEDDER),
        (("en", "de"), "paper", PAPER_EMBEDDER),
    ],
)
def test_a_pair_gets_an_embedder_that_covers_it(monkeypatch, pair, preset, expected):
    monkeypatch.setattr(embedding, "resolve", lambda name: Checkpoint(name, "0"))
    settings = Settings(model="none", preset=preset)
    plan = make_plan(one_sentence("a", "b"), Pair(*pair), settings, None)
    assert plan.models["embedder"].id == plan.settings.embedder == expected
    assert not any("not trained" in note for note in plan.notes)


def test_with_no_embedder_for_the_pair_scoring_is_refused(s3e, write, tiny, monkeypatch):
    def all_but_labse(name):
        if name == LABSE:
            raise ModelError(f"Can't load {name}.")
        return resolve(tiny("embedder"))

    monkeypatch.setattr(embedding, "resolve", all_but_labse)
    command = ["score", write("a.jsonl", drawn_rows(2)), "--name", "a", "--pair"]
    ways = "--embedder", "--similarity chrf"
    assert s3e(*command, "ne-en").refused("Nepali", LABSE, *ways)
    assert s3e(*command, "en-qu").refused("No embedder", "Quechua", *ways)
    with pytest.raises(ModelError, match=r"LaBSE.*embedder="):
        s3e_core.explore("A plant.", pair="en-eu", model=str(tiny("t5")))
    assert s3e(*command, "en-qu", "--similarity", "chrf").status == 0
    assert s3e(*command, "en-qu", "--embedder", tiny("embedder")).status == 0


def test_a_run_keeps_an_embedder_that_lacks_its_language(write, monkeypatch, tiny):
    load = embedder.SentenceTransformer
    monkeypatch.setattr(embedder, "SentenceTransformer", lambda *_, **__: load(tiny("embedder")))
    monkeypatch.setattr(embedding, "resolve", lambda name: Checkpoint(name, "0"))
    file = write("a.jsonl", drawn_rows(2))
    s3e_core.score(file, pair="ne-en", name="a", embedder=DEFAULT_EMBEDDER)
    assert s3e_core.score(file, pair="ne-en", name="a").settings.embedder == DEFAULT_EMBEDDER


def test_the_estimate_counts_the_pairs_embedder(monkeypatch):
    monkeypatch.setattr(planning, "is_downloaded", lambda _: False)
    corpus, settings = one_sentence("a", "b"), Settings(model="none")
    sizes = [planning.estimate(corpus, Pair(s, "en"), settings).megabytes for s in ("de", "ne")]
    assert sizes == [470, 1880]


@pytest.mark.slow
def test_a_shared_server_takes_an_allowed_embedder_that_covers_the_pair(monkeypatch):
    def note(*asked):
        raise ModelError(f"Tried with {asked[-1].embedder}")

    def tried(pair, *allowed):
        Policy(models=("mt", *allowed)).install()
        return said(page("try", text="A plant.", pair=pair))

    monkeypatch.setenv("S3E_POLICY", "{}")
    monkeypatch.setattr(sentence, "_tried", note)
    assert f"Tried with {LABSE}" in tried("en>eu", DEFAULT_EMBEDDER, LABSE)
    assert f"Tried with {DEFAULT_EMBEDDER}" in tried("en>de", LABSE, DEFAULT_EMBEDDER)
    assert f"Its operator can add {LABSE}" in tried("en>eu", DEFAULT_EMBEDDER)


@pytest.fixture
def static(tiny, tmp_path):
    """Each letter has an axis of its own. Its tokenizer would stop after 8."""
    tokenizer = AutoTokenizer.from_pretrained(tiny("embedder"))
    weights = np.zeros((len(tokenizer), 26), np.float32)
    for token, at in tokenizer.get_vocab().items():
        weights[at] = [token.removeprefix("##") == letter for letter in string.ascii_lowercase]
    module = StaticEmbedding(tokenizer, weights)
    module.tokenizer.enable_truncation(8)
    SentenceTransformer(modules=[module]).save(str(tmp_path / "static"), create_model_card=False)
    return tmp_path / "static"


def test_a_static_embedder_compares_and_aligns(scored, static):
    rows = [{"source": "ab cd", "hypothesis": "dc ba", "samples": ["ab", "a" * 9 + "b" * 9, ""]}]
    run = scored(rows, embedder=str(static), similarities=("embedding",))
    record = run.compared(0)
    assert record.distances["embedding"][0] == pytest.approx([0, 0, 1, 1 - 0.5**0.5], abs=1e-6)
    assert record.alignment("dc ba").partners.tolist() == [1, 0]
    assert run.table()["source_coverage"][0] == 1


def test_an_embedder_that_cannot_serve_is_refused(s3e, write, static, tmp_path):
    SentenceTransformer(modules=[BoW(["a"])]).save(str(tmp_path / "bag"), create_model_card=False)
    command = ["score", write("a.jsonl", drawn_rows(2)), "--pair", "en-de", "--name"]
    assert s3e(*command, "a", "--embedder", tmp_path / "bag").refused("BoW", "--embedder")
    assert s3e(*command, "b", "--embedder", static, "--pooling", "cls").refused(
        "static", "--pooling"
    )
