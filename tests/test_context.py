"""Context: what a translator is told, CXMI, and the words that it speaks against."""

import math

import numpy as np
import pandas as pd
import pytest
import torch
from test_endpoint import server  # noqa: F401
from transformers import AutoModelForCausalLM, AutoTokenizer

import s3e_core
from s3e_core.analysis.draws import SegmentView
from s3e_core.config.contexts import contexts
from s3e_core.config.settings import Settings
from s3e_core.errors import InputError
from s3e_core.meanings.contrast import Contrast, pooled
from s3e_core.meanings.corpus import segment_contrast
from s3e_core.models import prompts
from s3e_core.models.local import LocalTranslator
from s3e_core.pipeline import trying
from s3e_core.records.draws import Compared, Decoded, Draws, Output
from s3e_core.records.test_set import Corpus, Segment
from s3e_core.store.contrasts import read_contrast
from s3e_core.text.languages import Pair

EN_FR = Pair("en", "fr")
ROWS = [
    {"doc": "a", "source": "a garden", "translation": "un jardin"},
    {"doc": "a", "source": "a plant", "translation": "une plante"},
    {"doc": "b", "source": "a factory", "translation": "une fabrique"},
    {"doc": "b", "source": "a plant", "translation": "une plante"},
    {"doc": "c", "source": "a plant", "translation": "une plante", "context": "a factory"},
]


@pytest.fixture
def score(tiny, scored):
    options = {"model": tiny("llama"), "samples": 4, "max_length": 4, "precision": "exact"}
    return lambda rows, name="run", **more: scored(rows, name, **options | more)


def segment(source, file="", note="", **extras):
    return Segment(id="1", source=source, file=file, note=note, extras=extras)


def test_context_never_crosses_a_document_a_file_or_a_system():
    expected = [
        (segment("one", Doc="a"), ""),
        (segment("other", Doc="b"), ""),
        (segment("<b>two</b>", Doc="a"), "one"),
        (segment(" ", Doc="a"), "one\ntwo"),
        (segment("three", Doc="a", Context=" given ", note="noted"), "one\ntwo\ngiven\nnoted"),
        (segment("four", Doc="a", context=None), "two\nthree"),
        (
            segment("elsewhere", file="b.po", Doc="a", context="menu", note="menu\nshort"),
            "menu\nshort",
        ),
        (segment("one", Doc="a", system="second"), ""),
    ]
    segments, told = zip(*expected, strict=True)
    assert contexts(segments, Settings(context=2)) == list(told)
    assert contexts(segments, Settings())[4:6] == ["given\nnoted", ""]


def test_a_document_that_is_named_only_in_its_first_row_goes_on():
    cells = {"one": "a", "two": "", "three": "b", "four": None}  # as merged cells are read
    segments = [segment(source, doc=cell) for source, cell in cells.items()]
    assert contexts(segments, Settings(context=2)) == ["", "one", "", "three"]


def test_a_prompt_places_the_context_and_no_text_is_read_as_a_field():
    assert (
        prompts.fill("{source} [{context}]", EN_FR, "{context}", "{source}")
        == "{context} [{source}]"
    )
    assert prompts.fill("{source} [{context}]", EN_FR, "a") == "a []"
    assert (
        prompts.fill("{source}", EN_FR, "a", "b") == prompts.CONTEXT_LEAD.format(context="b") + "a"
    )


@torch.inference_mode()
def test_cxmi_equals_a_plain_computation(tiny, score):
    table = score(ROWS, context=1).table()
    model = AutoModelForCausalLM.from_pretrained(tiny("llama"))
    tokenizer = AutoTokenizer.from_pretrained(tiny("llama"))

    def bits(context):
        request = (prompts.CONTEXT_PROMPT if context else prompts.CHAT_PROMPT).format(
            source_language="English", target_language="German", context=context, source="a plant"
        )
        turns = [{"role": "user", "content": request}]
        asked = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_dict=False)
        reply = tokenizer("une plante<|end|>").input_ids
        logits = model(torch.tensor([asked + reply])).logits[0, len(asked) - 1 : -1]
        return float(logits.log_softmax(-1)[range(len(reply)), reply].sum()) / math.log(2)

    garden, factory = bits("a garden"), bits("a factory")
    expected = [math.nan, garden - bits(""), math.nan, factory - bits(""), factory - bits("")]
    assert table["cxmi"].tolist() == pytest.approx(expected, abs=1e-3, nan_ok=True)
    assert table["surprisal_total"][1] == pytest.approx(-garden * math.log(2), abs=1e-3)


def test_draws_are_shared_and_cached_by_source_and_context(score, monkeypatch):
    asked, sample = [], LocalTranslator.sample
    monkeypatch.setattr(
        LocalTranslator,
        "sample",
        lambda self, r: asked.extend(s for s, n in r if n) or sample(self, r),
    )
    plain = score(ROWS[:4], "plain")
    assert "cxmi" not in {*plain.table(), *plain.manifest.columns}
    assert "context" not in plain.signature
    asked.clear()
    run = score(ROWS, context=1)
    assert sorted(asked) == [("a plant", "a factory"), ("a plant", "a garden")]
    garden, factory, given = map(run.compared, (1, 3, 4))
    assert (garden.source, garden.context, len(given.outputs)) == ("a plant", "a garden", 2)
    assert max(len(draw.tokens) for draw in garden.draws.sequences) <= 4  # none of the prompt's
    assert garden.draws != factory.draws == given.draws
    assert s3e_core.resume("run", samples=6).compared(1).draws.listed()[:4] == garden.draws.listed()


def test_the_models_own_translation_has_a_cxmi_and_the_same_length_limit(score):
    rows = [{"source": "a", "note": "a long note " * 3}]
    run = score(rows, max_length=None, prompt="{source}")
    assert not run.table()["cxmi"].isna().any()
    assert max(len(draw.tokens) for draw in run.compared(0).draws.sequences) == 3 * 1 + 20


def test_a_run_is_not_resumed_under_other_notes(tiny):
    def score(note):
        corpus = Corpus(segments=(segment("a", note=note),), pair=EN_FR)
        options = {"samples": 0, "max_length": 2, "similarities": "chrf"}
        s3e_core.score(corpus, name="run", model=tiny("llama"), **options)

    score("a menu")
    with pytest.raises(InputError, match="had other context"):
        score("a button")


def test_a_sentence_model_ignores_the_column_and_refuses_the_option(tiny, s3e, write):
    options = ["--pair", "en-de", "--model", tiny("t5"), "--samples", 0, "--similarity", "chrf"]
    command = ["score", write("a.jsonl", ROWS), *options, "--name"]
    assert s3e(*command, "a", "--context", 1).refused("SmolLM3-3B", "--context")
    assert s3e(*command, "a", "--context", -1).refused("from 0 to 50")
    said = s3e(*command, "a").err
    assert "of 1 segment is ignored" in said
    assert "not judged" not in said
    assert s3e_core.open_run("a").compared(4).context == ""


def test_a_hosted_translator_is_told_the_context_apart_from_the_source(server, scored):  # noqa: F811
    run = scored(ROWS[:2], model="m", endpoint=server.url, samples=2, context=1)
    sent = {request["messages"][0]["content"] for request in server.requests}
    (told,) = (text for text in sent if "a plant" in text)
    assert told.startswith("Context: a garden\n\n")
    assert told.endswith("English: a plant\nGerman:")
    assert "cxmi" not in run.table()


def test_a_new_version_takes_over_only_what_had_the_same_context(score):
    score(ROWS[:2], "old", context=1)
    rows = [*ROWS[2:4], ROWS[0], ROWS[1] | {"translation": "un plant"}]
    new, fresh = score(rows, "new", context=1, since="old"), score(rows, "fresh", context=1)
    assert [new.compared(row).context for row in (1, 3)] == ["a factory", "a garden"]
    for name in ("cxmi", "surprisal_total", "sequence_entropy"):
        assert new.table()[name].tolist() == pytest.approx(
            fresh.table()[name].tolist(), nan_ok=True
        )


PLANT, FACTORY = "Ils cherchent une plante.", "Ils cherchent une usine."


def drawn(counts, context=""):
    listed = [Decoded(text=text) for text, count in counts.items() for _ in range(count)]
    return Compared(
        draws=Draws.of(listed), outputs=(Output(row=0),), source="a plant", context=context
    )


@pytest.mark.parametrize(
    ("without", "within", "said"),
    [
        (10, 18, "The context settles it: usine 90%."),
        (0, 20, "The context settles it: usine 100%."),
        (2, 12, "Still open: usine 60%, plante 40%."),
        (
            1,
            0,
            "The same meaning either way: 100% of the draws with context, and 95% without.",
        ),
    ],
)
def test_the_two_views_share_their_meanings(without, within, said):
    both = pooled(*(drawn({PLANT: 20 - n, FACTORY: n}) for n in (within, without)))
    both = both.with_distances("embedding", 0.5 - 0.5 * np.eye(2))
    contrast = Contrast.of(both, 20, "a plant", "fr", 1, "embedding")
    assert contrast.summary == said
    for side, count in ((contrast.without, without), (contrast.within, within)):
        assert {m.text: m.share for m in side.meanings}[PLANT] == (20 - count) / 20


def test_explore_gives_both_views_as_runs_would_draw_them(tiny):
    options = {"embedder": tiny("embedder"), "samples": 8, "max_length": 3, "alpha": -20}
    found = s3e_core.explore("a plant", "en-fr", context="a mill", model=tiny("llama"), **options)
    alone = s3e_core.explore("a plant", "en-fr", model=tiny("llama"), **options)
    assert (found.context, found.summary) == ("a mill", str(found).split("\n")[1])
    assert found.without.meanings[0]["share"] == alone.meanings[0]["share"]
    assert found.without.meanings[0]["text"] != found.meanings[0]["text"]
    with pytest.raises(InputError, match="SmolLM3-3B"):
        s3e_core.explore("a plant", "en-de", context="a mill", model=tiny("t5"), **options)


def test_a_reply_that_goes_on_is_flagged_and_forms_no_meaning(server, scored):  # noqa: F811
    replies = ["Eine Pflanze.", "Ein Garten.\n\nEine Pflanze."]
    server.change = lambda _, at: {"message": {"content": replies[at % 2]}}
    rows = [{"source": "A plant."}, {"source": "A garden.\nA plant."}]
    run = scored(rows, model="m", endpoint=server.url, samples=4)
    assert ["draw_ran_on" in flags for flags in run.flags] == [True, False]
    first = run.meanings().query("id == '1'")
    assert (first["text"].tolist(), first["share"].tolist()) == (replies[:1], [0.5])


def test_a_reply_that_goes_on_is_never_picked(server, scored):  # noqa: F811
    replies = ["Eine Pflanze.", *["Ein Garten.\n\nEine Pflanze."] * 3]
    server.change = lambda _, at: {"message": {"content": replies[at % 4]}}
    run = scored([{"source": "A plant."}], model="m", endpoint=server.url, samples=4)
    assert SegmentView.of(run, 0).best_draw("chrf", 0) == replies[0]


def test_a_runs_segment_is_drawn_without_its_context_once(s3e, score, monkeypatch):
    run = score(ROWS[:2], context=1)
    assert segment_contrast(run, 1) is None
    (found,) = s3e("meanings", "run", "--contrast", "--json").json
    assert (found["id"], found["context"]) == ("2", "a garden")
    alone = score(ROWS[1:2], "alone").compared(0).draws.listed()
    stored = read_contrast(run, run.compared(1)).draws.listed()
    assert [draw.text for draw in stored[4:]] == [draw.text for draw in alone]

    monkeypatch.setattr(trying, "draw_without_context", None)
    assert run.contrast(2).summary == found["summary"]
    assert segment_contrast(s3e_core.resume("run", samples=8), 1) is None  # it has other draws
    assert "No segment of 'alone'" in s3e("meanings", "alone", "--contrast").err


def test_the_example_has_a_sentence_that_its_context_settles():
    found = s3e_core.open_run("example-context").contrast(8)
    assert found.summary == "The context settles it: bâton 94%."
    assert [(m["label"], m["share"]) for m in found.without.meanings] == [
        ("bâton", 0),
        ("chauve-souris", 1),
    ]


def test_torn_segments_become_questions_with_their_readings(s3e, tmp_path):
    run = s3e_core.open_run("example")
    asked, meanings = run.questions(), run.meanings()
    (plant,) = asked[asked["source"] == "They are looking for a new plant."].to_dict("records")
    assert plant["question"] == "What is meant by ‘plant’?"
    assert "Pflanze" in plant["readings"]
    assert len(plant["readings"].split("\n")) > 1
    largest = meanings.groupby("id").first()
    is_open = largest["share"] < 0.75 * (1 - largest["not_a_translation"])
    assert set(asked["ids"]) == set(largest.index[is_open])
    assert all("\n" in readings for readings in asked["readings"])
    assert s3e("meanings", "example", "--questions", "--json").json == asked.to_dict("records")
    assert "meant by ‘plant’?" in s3e("meanings", "example", "--questions").out
    s3e("meanings", "example", "--questions", "-o", tmp_path / "a.xlsx")
    assert pd.read_excel(tmp_path / "a.xlsx")["readings"].tolist() == asked["readings"].tolist()
