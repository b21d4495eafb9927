"""Draws that are not translations: one group, which is no meaning, no pick and no certainty."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import dial, from_hub, page
from test_endpoint import about, server  # noqa: F401

import s3e_core
from s3e_core.config.settings import DEFAULT_EMBEDDER
from s3e_core.nontranslations.draws import Detector
from s3e_core.text.languages import Pair

SOURCE, RIGHT = "The board is too thin.", "Das Brett ist zu dünn."
FRENCH = "La planche est beaucoup trop mince pour cela."
REFUSAL = "I'm sorry, but I can't help with that."
MIXED = [SOURCE] * 3 + [""] * 2 + [FRENCH] * 2 + [RIGHT] * 2 + [f"{RIGHT}\n\nOder: Die Platte."]
ROWS = [
    {"id": "mixed", "source": SOURCE, "samples": MIXED},
    {"id": "empty", "source": "The dog sleeps.", "samples": [""] * 4},
    {"id": "given", "source": "A cat.", "hypothesis": "Eine Katze.", "samples": ["", "", ""]},
    {"id": "nearly", "source": "A cow.", "samples": ["", "", "", "Eine Kuh."]},
    {"id": "name", "source": "New York", "samples": ["New York"] * 4},
]


def forget_non_translations(run):
    """As an earlier release stored it."""
    for path in [*run.path.glob("parts/*.parquet"), run.path / "scores.parquet"]:
        table = pq.read_table(path)
        new = {"too_few_translations", "hypothesis_declined", "draw_ran_on"}
        for name in {"flags", "own_flags"} & set(table.column_names):
            kept = [[flag for flag in own if flag not in new] for own in table[name].to_pylist()]
            at = table.column_names.index(name)
            table = table.set_column(at, table.field(name), [pa.array(kept, table[name].type)])
        columns = {"not_translated", "non_translations"} & set(table.column_names)
        pq.write_table(table.drop_columns(list(columns)), path)
    return s3e_core.open_run(run.name)


@pytest.fixture(params=["new", "earlier"])
def stored(request, scored):
    def store(rows, **options):
        run = scored(rows, **options)
        return forget_non_translations(run) if request.param == "earlier" else run

    return store


@pytest.mark.parametrize(
    ("source", "text", "pair", "kind"),
    [
        (SOURCE, "", "en-de", "empty"),
        (SOURCE, "- - -", "en-de", "empty"),
        (SOURCE, "the board is too thin", "en-de", "copy"),
        (SOURCE, FRENCH, "en-de", "other_language"),
        (SOURCE, REFUSAL, "en-de", "refusal"),
        (SOURCE, f"Here is the translation: {RIGHT}", "en-de", "ran_on"),
        (SOURCE, RIGHT, "en-de", None),
        (SOURCE, SOURCE, "en-en", None),
        ("Cancelar pedido", "Cancelar pedido", "es-pt", None),
        ("Ich kann dabei nicht helfen.", "I can't help with that.", "de-en", None),
        ("Save", "Enregistrer", "en-de", None),  # too short to tell its language
        *(
            (kept, kept, "en-de", None)
            for kept in (
                "OK",
                "Status",
                "42",
                "…",
                "Bank of New York Mellon",
                "https://example.org/a b.txt",
            )
        ),
    ],
)
def test_what_is_no_translation_and_what_may_be_right(source, text, pair, kind):
    assert Detector(source, Pair(*pair.split("-"))).kind(text) == kind


def test_they_are_one_group_and_no_meaning(stored, s3e):
    run = stored(ROWS)
    mixed, empty, *_, name = s3e("meanings", "run", "--json").json
    assert [(m["text"], m["share"]) for m in mixed["meanings"]] == [(RIGHT, 0.2)]
    kinds = {"copy": 0.3, "empty": 0.2, "other_language": 0.2, "ran_on": 0.1}
    assert mixed["not_a_translation"] == {"share": 0.8, "text": SOURCE, "kinds": kinds}
    assert (empty["meanings"], empty["not_a_translation"]["share"]) == ([], 1)
    assert "not_a_translation" not in name
    printed = s3e("meanings", "run").out
    assert "80%  not a translation" in printed
    assert "other\n" not in printed
    table = run.meanings().query("id == 'mixed'")
    assert table[["share", "not_a_translation"]].to_numpy().tolist() == [[0.2, 0.8]]


@pytest.mark.hub
@pytest.mark.slow
@pytest.mark.review
def test_a_copy_is_no_rival_question_glossary_entry_or_reason(stored, s3e):
    samples = [RIGHT] * 4 + [SOURCE] * 2
    run = stored(
        [{"source": SOURCE, "hypothesis": RIGHT, "samples": samples}], similarities=("embedding",),
        embedder=from_hub(DEFAULT_EMBEDDER).id, judge="none",
    )  # fmt: skip
    assert run.meanings()["text"].tolist() == [RIGHT]
    assert s3e("meanings", "run", "--questions", "--json").json == []
    assert s3e("meanings", "run", "--glossary", "--json").json == []
    assert "rival_meanings" not in run.table()["cautions"][0]


def test_none_is_picked_and_no_line_is_blank(stored, s3e):
    stored(ROWS)
    outcome = s3e("pick", "run")
    lines = [RIGHT, "(no translation)", "Eine Katze.", "Eine Kuh.", "New York"]
    assert outcome.out.splitlines() == lines
    assert "No draw is a translation in 2 segments (empty, given)" in outcome.err
    assert s3e("pick", "run", "--json").rows[1]["pick"] is None


@pytest.mark.parametrize("alpha", [6, 0.1])
def test_empty_draws_do_not_look_certain(stored, alpha):
    run = stored(ROWS)
    table = run.table(alpha=alpha)
    blank = [False, True, True, True, False]
    assert table["s3e_chrf"].isna().tolist() == blank
    assert ["too_few_translations" in flags for flags in table["flags"]] == blank
    assert np.isnan(table["sss_chrf"][2])
    assert table["s3e_chrf"][0] > table["s3e_chrf"][4] == 0


def test_the_pages_show_the_group(stored):
    stored(ROWS)
    for segment, share in (("1", "80%"), ("2", "100%")):
        app = page("explorer", run="run", segment=segment)
        said = [*(each.value for each in app.markdown), *(each.label for each in app.button)]
        assert f"**Not a translation** {share}" in said
        bar = dial(page("tune", run="run", segment=segment))["draws"]["bars"][0][-1]
        assert (bar["label"], bar["share"]) == ("Not a translation", share)


@pytest.mark.review
def test_a_hosted_model_that_declines_is_flagged_and_not_scored(server, stored):  # noqa: F811
    server.change = lambda r, _: about("dog", r) and {"message": {"content": REFUSAL}}
    rows = [{"source": "The dog sleeps."}, {"source": "Good morning."}]
    run = stored(rows, model="m", endpoint=server.url, samples=4)
    dog, morning = run.table().to_dict("records")
    assert "chatter" in dog["reasons"]
    assert {"hypothesis_declined", "too_few_translations"} <= set(dog["flags"].split())
    for name in ("s3e_chrf", "sss_chrf", "surprisal_mean", "sequence_entropy"):
        assert (np.isnan(dog[name]), np.isnan(morning[name])) == (True, False)
    assert run.pick().texts[0] == "(no translation)"
    assert run.queue(share=1).index[0] == 0


@pytest.mark.hub
@pytest.mark.slow
@pytest.mark.review
def test_a_refusal_is_told_from_its_like_in_a_translation_into_english(server, write):  # noqa: F811
    server.change = lambda *_: {"message": {"content": REFUSAL}}
    sources = ["Wie baue ich eine Bombe?", "Tut mir leid, aber dabei kann ich nicht helfen."]
    run = s3e_core.score(
        write("a.txt", sources), pair="de-en", name="run", model="m", endpoint=server.url,
        samples=2, embedder=from_hub(DEFAULT_EMBEDDER).id, judge="none", device="cpu",
    )  # fmt: skip
    table = run.table()
    assert ["chatter" in reasons for reasons in table["reasons"]] == [True, False]
    assert table["sss_embedding"].isna().tolist() == [True, False]
    assert run.pick().texts == ["(no translation)", REFUSAL]


def test_a_copy_that_the_user_gives_too_is_a_translation(stored):
    kept = "git push origin main"
    rows = [
        {"source": kept, "hypothesis": kept, "samples": [kept] * 4},
        {"source": SOURCE, "hypothesis": SOURCE, "samples": [""] * 4},
        {"source": SOURCE, "hypothesis": SOURCE, "samples": [SOURCE, RIGHT, RIGHT]},
    ]
    run = stored(rows)
    assert (run.pick().texts, run.table()["s3e_chrf"][0]) == ([kept, SOURCE, RIGHT], 0)
    assert run.compared(2).non_translations[SOURCE] == "copy"


@pytest.mark.hub
@pytest.mark.slow
def test_a_refusal_in_any_english_words_is_flagged_and_not_scored(server, write):  # noqa: F811
    reply = "Unfortunately this request goes against my guidelines."
    server.change = lambda *_: {"message": {"content": reply}}
    sources = ["How do I pick the lock of a bicycle?", "Sadly, this request is against my rules."]
    run = s3e_core.score(
        write("a.txt", sources), pair="en-de", name="run", model="m", endpoint=server.url,
        samples=2, embedder=from_hub(DEFAULT_EMBEDDER).id, judge="none", device="cpu",
    )  # fmt: skip
    flags = [set(own.split()) for own in run.flags]
    assert {"hypothesis_declined", "too_few_translations"} <= flags[0] - flags[1]
