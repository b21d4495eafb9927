"""α belongs to S3E and SSS, and the α of meanings says where draws are grouped."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from support import drawn_rows, page, said

import s3e_core
from s3e_core.dashboard import url
from s3e_core.errors import InputError

STORED = Path(__file__).parent / "stored"
SEGMENT = 27  # "They are looking for a new plant."
DEFAULTS = {"embedding": 6, "chrf": 4, "entities": 1}
SIGNED = "|alpha:6+4+1|meanings_alpha:1.5"
SCALED = [f"{kind}_{name}" for kind in ("s3e", "sss") for name in DEFAULTS]


@pytest.fixture(autouse=True)
def _fresh_pages():
    """Pages keep the example open, with the annotations of another test's workspace."""
    st.cache_resource.clear()


@pytest.fixture
def example():
    return s3e_core.open_run("example")


@pytest.fixture
def noise(scored):
    """Its scores have nothing to do with its draws."""
    rng = np.random.default_rng(0)
    return scored([row | {"quality": rng.normal()} for row in drawn_rows(60)])


def press(app, label):
    next(b for b in app.button if b.label.replace("\\", "").startswith(label)).click().run()
    assert not app.exception
    return app


def torn(run):
    return [row for row, own in enumerate(run.table()["cautions"]) if "rival_meanings" in own]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("similarity", "saved"), [("embedding", None), ("embedding", 3), ("chrf", None)]
)
def test_a_segments_s3e_is_one_value_everywhere(s3e, example, similarity, saved):
    if saved:
        example.save_alpha(saved)
    name = f"s3e_{similarity}"
    value = s3e("export", "example", "--format", "jsonl").rows[SEGMENT - 1][name]
    query = {"run": "example", "segment": str(SEGMENT), "similarity": similarity}
    assert f"{example.measures[name].label} {value:.2f}" in said(page("explorer", **query))
    assert page("overview", sort=name, **query).dataframe[0].value[name][SEGMENT] == value


def test_the_draws_of_a_segment_average_to_its_exported_s3e(example):
    row = example.table().iloc[SEGMENT - 1]
    draws, higher = example.draws(row["id"]), example.draws(row["id"], alpha=9)
    assert draws["sss"] @ draws["share"] == pytest.approx(row["s3e_embedding"])
    assert higher.set_index("text")["meaning"][draws["text"]].equals(
        draws.set_index("text")["meaning"]
    )
    assert example.draws(row["id"], meanings_alpha=-1)["meaning"].max() == 1


@pytest.mark.slow
@pytest.mark.review
def test_an_unsaved_alpha_does_not_follow_to_another_similarity():
    app = page("explorer", run="example", alpha="8", meanings_alpha="3")
    links = {link.proto.label: link.proto.query_string for link in app.get("page_link")}
    assert "alpha=8" in links["Tune α"]
    assert not any("alpha" in links[label] for label in ("Entities", "Review", "Try a sentence"))
    app.selectbox("widget_similarity").select("chrf").run()
    assert [app.slider(f"widget_{name}").value for name in url.ALPHAS] == [4, 0.25]
    press(app.slider("widget_alpha").set_value(2.0).run(), "Back to 4")
    assert "alpha" not in app.query_params


@pytest.mark.slow
@pytest.mark.review
def test_saving_alpha_leaves_meanings_and_questions_the_same(s3e, example):
    def meanings():
        asked = page("explorer", run="example", view="questions").get("html")
        shown = page("explorer", run="example", segment=str(SEGMENT))
        return (
            [each.proto.body for each in asked],
            [button.label for button in shown.button if str(button.key).startswith("meaning_")],
            s3e("meanings", "example", "--questions").out,
            example.meanings().to_csv(),
            torn(example),
        )

    before, scores = meanings(), example.table(4)["s3e_embedding"]
    example.save_alpha(4)
    assert example.table()["s3e_embedding"].equals(scores)
    assert all(before)
    assert meanings() == before


@pytest.mark.slow
@pytest.mark.review
def test_saving_the_alpha_of_meanings_moves_all_meanings_and_no_score(s3e, example):
    scores, coarse = example.table()[SCALED], example.meanings(-1)
    assert SEGMENT - 1 in torn(example)
    example.save_meanings_alpha(-1)
    assert (example.alpha, example.meanings_alpha(), example.meanings_alpha("chrf")) == (
        6,
        -1,
        0.25,
    )
    assert example.table()[SCALED].equals(scores)
    assert example.meanings().equals(coarse)
    assert SEGMENT - 1 not in torn(example)
    assert "One meaning" in said(page("explorer", run="example", segment=str(SEGMENT)))
    assert "meanings_alpha:-1" in s3e("meanings", "example").err


def test_saving_an_alpha_of_meanings_gives_the_questions_that_trying_it_gave(example):
    tried = example.questions(4)
    example.save_meanings_alpha(4)
    assert len(tried) > 60
    assert example.questions().equals(tried)


def test_the_command_shows_and_saves_each_alone(s3e):
    def shown(*options):
        rows = s3e("alpha", "example", "--json", *options).json
        return {row["similarity"]: (row["alpha"], row["meanings_alpha"]) for row in rows}

    assert shown("--clear", "alpha") == {
        "embedding": (6, 1.5),
        "chrf": (4, 0.25),
        "entities": (1, 0.25),
    }
    assert shown("--save-meanings", 2)["embedding"] == (6, 2)
    saved = shown("--save", 0, "--similarity", "chrf")
    assert saved == {"embedding": (6, 2), "chrf": (0, 0.25), "entities": (1, 0.25)}
    for bad in (2.1, 11, "nan"):
        assert s3e("alpha", "example", "--save-meanings", bad).refused("steps of 0.25")
    assert s3e("alpha", "example", "--save", 1, "--similarity", "bleu").refused("no similarity")
    assert shown("--clear", "alpha") == saved


def test_both_alphas_travel_with_a_packed_run(s3e, example, tmp_path):
    example.save_alpha(3)
    example.save_meanings_alpha(2)
    assert s3e("pack", "example", "-o", packed := tmp_path / "copy.zip").status == 0
    assert s3e("import", packed, "--name", "copy").status == 0
    assert s3e_core.open_run("copy").signature.endswith("|alpha:3+4+1|meanings_alpha:2")


def test_untuned_each_similarity_has_its_own_alpha(s3e, example):
    table = example.table()
    for name, alpha in DEFAULTS.items():
        columns = [f"s3e_{name}", f"sss_{name}"]
        assert table[columns].equals(example.table(alpha)[columns])
    assert example.pick("chrf").texts == example.pick("chrf", 4).texts
    assert example.alpha_of("mine") == 6
    assert "equals plain entropy" not in s3e("export", "example").err


@pytest.mark.slow
def test_entities_opens_at_its_own_alpha(example):
    assert page("entities", run="example").slider("widget_alpha").value == 1


def test_an_export_states_each_alpha_and_reads_back_in(s3e, scored):
    def stated(*options):
        row = s3e("export", "example", "--format", "jsonl", *options).rows[-1]
        return [row[f"alpha_{name}"] for name in DEFAULTS], row["meanings_alpha"]

    assert stated() == ([6, 4, 1], 1.5)
    assert stated("--alpha", 2.1) == ([2.1] * 3, 1.5)
    scored(drawn_rows(3))
    again = scored(s3e("export", "run", "--format", "jsonl", "--with-samples").rows, "again")
    assert list(again.table().filter(like="alpha")) == ["alpha_chrf", "meanings_alpha"]


@pytest.mark.parametrize(
    ("line", "stated"),
    [
        ("export example", SIGNED),
        pytest.param("review example --share 0.1 -o -", SIGNED, marks=pytest.mark.review),
        ("evaluate example", SIGNED),
        ("meanings example --questions --alpha 2", "|alpha:6+4+1|meanings_alpha:2"),
        ("compare example example --measure s3e_chrf", "|alpha:4|"),
        ("pick example --similarity chrf", "|alpha:4|"),
    ],
)
def test_a_commands_signature_states_each_alpha(s3e, line, stated):
    assert stated in s3e(*line.split()).err


@pytest.mark.slow
@pytest.mark.review
def test_so_do_the_pages_their_downloads_and_the_report(monkeypatch, example):
    offered = {}
    monkeypatch.setattr(st, "download_button", lambda _, f, name, **__: offered.update({name: f}))
    assert example.signature.endswith(SIGNED)
    assert example.signature in [code.value for code in page("home").code]
    assert example.signature in example.report()
    assert pd.read_csv(io.BytesIO(offered["example.csv"]()))["alpha_entities"].eq(1).all()
    page("evaluate", run="example")
    assert SIGNED in offered["example-evaluation.tex"]()


def test_nothing_is_saved_where_no_measure_predicts(s3e, noise):
    assert s3e("evaluate", "run", "--save").refused("No measure predicts the scores")
    assert s3e("alpha", "run", "--save", 2).refused("No measure predicts the scores")
    with pytest.raises(InputError, match="No measure predicts the scores"):
        noise.save_tuning(s3e_core.evaluate(noise))
    assert noise.annotations.digest("tuning") == ""
    assert s3e("alpha", "run", "--save-meanings", 2).status == 0


@pytest.mark.slow
def test_nor_on_a_page_which_says_why(noise):
    app = page("evaluate", run="run")
    assert [b.disabled for b in app.button if b.label.startswith("Save")] == [True, True]
    assert "can't be saved. No measure predicts the scores" in said(app)
    assert "α was not saved" in said(press(page("tune", run="run", alpha="2"), "Save 2"))
    assert noise.alpha == 4


def test_a_fit_to_the_very_scores_that_test_it_is_no_evidence(noise):
    result = s3e_core.evaluate(noise, tune_on=noise)
    result.table.loc[result.table["tuned"].notna(), ["low", "p_chance"]] = 0.3, 0.001
    assert "No measure predicts" in result.unfit


def test_a_blend_that_could_be_chance_is_refused_though_a_measure_predicts(scored):
    result = s3e_core.evaluate(scored(drawn_rows(60)))
    assert result.unfit is None
    result.table.loc[result.table["measure"] == "blend", "low"] = -0.1
    assert "The blend's correlation could be chance" in result.unfit


@pytest.mark.parametrize("packed", ["annotated-1.zip", "reviewed-2.zip"])
def test_an_alpha_saved_in_format_1_or_2_is_the_alpha_of_every_similarity(s3e, packed):
    assert s3e("import", STORED / packed, "--name", "old").status == 0
    run = s3e_core.open_run("old")
    saved = json.loads((run.path / "annotations" / "tuning.json").read_text())["alpha"]
    assert saved != DEFAULTS["chrf"]
    assert run.table()["s3e_chrf"].equals(run.table(saved)["s3e_chrf"])
    assert run.alpha_of("entities") == saved
    assert run.meanings_alpha("chrf") == 0.25
    run.save_alpha(None, "chrf")
    assert run.alpha_of("chrf") == DEFAULTS["chrf"]


def test_an_alpha_saved_in_format_3_is_that_of_its_similarity(example):
    example.annotations.folder.mkdir(parents=True)
    (example.annotations.folder / "tuning.json").write_text('{"alphas": {"embedding": 4.0}}')
    assert example.signature.endswith("|alpha:4+4+1|meanings_alpha:1.5")
    assert example.table()["s3e_embedding"].equals(example.table(4)["s3e_embedding"])
