"""Names. Each test says what the tagger marks, so that its slips can be staged."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from released import STORED
from support import drawn_rows, page, said

import s3e_core
from s3e_core.analysis import entities
from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError
from s3e_core.pipeline.hardware import Hardware
from s3e_core.pipeline.scoring import ScoringSpec
from s3e_core.records.draws import Alignment, Entity
from s3e_core.similarity import entities as similarity
from s3e_core.similarity import names
from s3e_core.store import files
from s3e_core.store.workspace import Workspace
from s3e_core.text.languages import parse_pair

NAMES = r"\b(Bonn|Annah|Anna|Ana|Hanna|Bad Ems)\b"


def marked(text, pattern, label="LOC"):
    return [Entity(*m.span(), label, m[0].split()) for m in re.finditer(pattern, text)]


@pytest.fixture
def tagged(scored, tiny, monkeypatch):
    """Score (source, translation, draws, reference), with a tagger that marks a pattern."""

    def score(*segments, pattern=NAMES, **options):
        def tag(_language, keys, _context):
            return [[marked(text, pattern) for text in key] for key in keys]

        monkeypatch.setattr(similarity, "_tag", tag)
        fields = ("source", "hypothesis", "samples", "reference")
        rows = [dict(zip(fields, segment, strict=False)) for segment in segments]
        return scored(rows, similarities=("entities",), ner=tiny("ruler"), **options)

    return score


@pytest.fixture
def example():
    return s3e_core.open_run("example")


def summary(run):
    table = entities.by_name(entities.names_of(run))
    return {row.name: (row.share, row.rivals) for row in table.itertuples()}


def test_names_are_recalled_missed_or_added_and_each_is_listed_once(tagged):
    draws = ["Anna ging."] * 3 + ["Ana ging."]
    run = tagged(
        ("Anna left Bad Ems.", "Anna, Anna ging aus Bonn.", draws, "Anna verließ Bad Ems."),
        ("It rains.", "Es regnet.", ["a", "b"], "Es gießt."),
    )
    assert run.table()["entity_recall"].tolist() == pytest.approx([1 / 3, np.nan], nan_ok=True)
    found = run.entities()
    assert found[["id", "name", "status", "instead", "share"]].to_numpy().tolist() == [
        ["1", "Anna", "recalled", "", 0.75],
        ["1", "Bad Ems", "missed", "Bonn", 0],
        ["1", "Bonn", "added", "Bad Ems", 0],
    ]
    assert list(summary(run)) == ["Bad Ems", "Bonn", "Anna"]
    files.write_table(run.path / "entities.parquet", pa.table({"row": [0], "entity": ["b>Anna"]}))
    assert s3e_core.open_run("run").entities().equals(found)


def test_the_summary_averages_rivals_over_segments_as_it_does_shares(tagged):
    run = tagged(
        ("Ask Anna.", "Frag Anna.", ["Frag Anna."] * 2 + ["Frag Ana."] * 8),
        ("Call Anna.", "Ruf Anna.", ["Ruf Anna."] * 8 + ["Ruf Annah."] * 2),
    )
    assert summary(run) == {"Anna": (0.5, "Ana (40%), Annah (10%)")}


def test_a_name_that_stands_beside_it_is_no_rival(tagged):
    both = "Anna und Hanna."
    run = tagged(("Anna and Hanna.", both, [both, "Nur Hanna.", "Ana und Hanna.", both]))
    assert summary(run) == {"Anna": (0.5, "Ana (25%)"), "Hanna": (1, "")}


def test_kept_markup_is_no_part_of_a_name(scored, tiny):
    text, link = "Frag <b>Anna</b>.", 'Frag <a href="Bonn" title="Ana">sie</a>.'
    rows = [{"source": "Ask <b>Anna</b>.", "hypothesis": text, "samples": [text, link]}]
    run = scored(rows, similarities=("entities",), ner=tiny("ruler"), keep_markup=True)
    assert summary(run) == {"Anna": (0.5, "")}
    source = entities.marked_texts(entities.segment_names(run, 0))["Source"]
    assert (source.text, source.names) == (rows[0]["source"], [((7, 11), "", "found")])


@pytest.mark.parametrize(
    ("options", "recall", "listed"),
    [({}, np.nan, []), ({"names": "raw"}, 0, ["Strömen"]), ({"preset": "paper"}, 0, ["Strömen"])],
)
def test_the_table_the_marks_and_recall_count_the_same_names(tagged, options, recall, listed):
    segment = ("It pours.", "Es gießt.", ["Es gießt."] * 2, "Es regnet in Strömen.")
    run = tagged(segment, pattern="Strömen", **options)
    marks = entities.marked_texts(entities.segment_names(run, 0))["Reference"]
    assert [marks.text[slice(*span)] for span, *_ in marks.names] == listed
    assert run.entities()["name"].tolist() == listed
    assert run.table().get("entity_recall", [np.nan])[0] == pytest.approx(recall, nan_ok=True)


def test_a_name_that_is_there_is_never_missed_and_the_reference_never_moves_s3e(tagged):
    segment, pattern = ("To Bonn.", "In Bonn.", ["In Bonn.", "Dort."]), "(?<=Nach )Bonn"
    run = tagged((*segment, "Nach Bonn."), pattern=pattern)
    assert run.entities()["status"].tolist() == ["recalled"]
    assert run.table()["entity_recall"][0] == 1
    assert not run.compared(0).distances["entities"][:2, :2].any()


def carry(text, source, pattern, partners, support, coverage):
    alignment = Alignment.stored(partners, support, coverage)
    found = names.carried(text, source, marked(source, pattern), alignment)
    return [text[entity.start : entity.end] for entity in found]


def test_a_name_is_carried_to_the_words_that_translate_it():
    ones = [0.9] * 3
    assert carry(
        "Karl der Große", "Charlemagne died", "Charlemagne", [0, 1, 0], [0.6, 0.3, 0.5], [0.6, 0.8]
    ) == ["Karl der Große"]
    assert carry(
        "Krakau und Padua", "Cracow and Padua", "Cracow|Padua", [2, 1, 2], [0.5, 0.9, 0.9], ones
    ) == ["Krakau", "Padua"]
    assert (
        carry(
            "Besucht die Stadt",
            "Visit Transylvania",
            "Transylvania",
            [0, 0, 1],
            [0.9, 0.2, 0.19],
            [0.9, 0.3],
        )
        == []
    )
    assert carry("deutsches Bier", "German beer", "German", [0, 1], ones[:2], ones[:2]) == []
    assert carry("Wroc\ufffdaw", "Wrocław", "Wrocław", [0, 0, 0], [0.9, 0.1, 0.1], [0.9]) == [
        "Wroc\ufffdaw"
    ]
    assert carry("Bonn", "", "Bonn", [-1], [0], []) == []


def test_a_word_that_surely_translates_an_ordinary_one_is_no_name():
    source, text = "Reach Crete dawn", "Erreiche Kreta Morgengrauen"
    found = marked(text, "Kreta|Morgengrauen")
    sure = Alignment.stored([0, 1, 2], np.full(3, 0.8), np.full(3, 0.8))
    assert names.checked(text, source, found, sure, "de") == found[:1]
    assert names.checked(text, source, found, sure, "en") == found


@pytest.mark.parametrize("source", ["去柏林", "to berlin", "إلى برلين"])
def test_a_source_with_no_capitals_rules_out_only_amounts(source):
    text = "To Berlin on Monday"
    berlin = marked(text, "Berlin")
    assert (
        names.checked(text, source, berlin + marked(text, "Monday", "DATE"), None, "de") == berlin
    )


@pytest.mark.parametrize(
    ("pair", "at_hand", "asked", "chosen"),
    [
        ("en-de", "ENGLISH MULTILINGUAL", None, ("ENGLISH", "carried")),
        ("ro-en", "ENGLISH MULTILINGUAL", None, ("ENGLISH", "checked")),
        ("en-zh", "ENGLISH MULTILINGUAL", None, ("MULTILINGUAL", "checked")),
        ("en-zh", "ENGLISH", None, ("ENGLISH", "carried")),
        ("de-ne", "ENGLISH MULTILINGUAL", None, ("MULTILINGUAL", "carried")),
        ("en-de", "ENGLISH MULTILINGUAL", "raw", ("MULTILINGUAL", "raw")),
        ("en-de", "ENGLISH", "raw", "python -m spacy download de_core_news_sm"),
        ("et-ne", "ENGLISH MULTILINGUAL", None, "Estonian to Nepali.*ner="),
    ],
)
def test_a_tagger_reads_only_a_language_of_its_own(monkeypatch, pair, at_hand, asked, chosen):
    def resolve(name):
        if name not in [getattr(similarity, each) for each in at_hand.split()]:
            raise ModelError("refused")

    monkeypatch.setattr(similarity, "resolve_tagger", resolve)
    monkeypatch.setattr(similarity, "installed_pipeline", lambda _: None)
    arguments = parse_pair(pair), Settings(names=asked), []
    if isinstance(chosen, str):
        with pytest.raises(ModelError, match=chosen):
            similarity.with_tagger(*arguments)
    else:
        settings = similarity.with_tagger(*arguments)
        assert (settings.ner, settings.names) == (getattr(similarity, chosen[0]), chosen[1])


def test_names_are_carried_without_the_embedding_similarity_and_stay_so(tagged, tiny, s3e):
    draws = ["Anna", "Bonn"]
    run = tagged(("Anna", "Anna", draws, "Anna"), names="carried", embedder=tiny("embedder"))
    assert run.settings.similarities == ("entities",)
    assert run.entities()["status"].tolist() == ["recalled"]
    assert "|names:carried|" in run.signature
    assert s3e("resume", "run", "--names", "raw").refused("its names is carried")
    assert s3e("resume", "run", "--similarity", "chrf").status == 0


def test_a_released_run_shows_the_names_that_its_figures_count(s3e):
    assert s3e("import", STORED / "entities-3.zip", "--name", "old").status == 0
    run = s3e_core.open_run("old")
    assert run.settings.names == "raw"
    assert run.table()["entity_recall"].tolist() == [1, 0]
    statuses = {"Anna": "recalled", "Bonn": "recalled", "Ana": "added", "Strömen": "missed"}
    assert run.entities().set_index("name")["status"].to_dict() == statuses
    source = entities.marked_texts(entities.segment_names(run, 0))["Source"]
    assert [span for span, *_ in source.names] == [(0, 4), (12, 16), (24, 28)]
    assert "whatever" in said(page("entities", run="old"))


def test_the_examples_names_are_real_and_their_rivals_are_those_of_the_draws(example, s3e):
    found = {row["name"]: row for row in s3e("entities", "example", "--json").json}
    assert "Strömen" not in found
    assert found["Transsilvanien"]["status"] == "added"
    assert found["Krakau"]["source_words"] == "Cracow"
    assert found["Ärmelkanal"]["instead"] == "\ufffdrmelkanal"
    draws = [draw.text for draw in example.compared(71).draws.listed()]
    share = np.mean([bool(re.search(r"\bTranssilvanien\b", draw)) for draw in draws])
    assert found["Siebenbürgen"]["rivals"] == f"Transsilvanien ({share:.0%})"


def test_the_page_leads_with_recall_and_follows_its_filter_and_the_selection(example):
    found, s3e = example.entities(), example.table().set_index("id")["s3e_entities"]
    wanted = found[found["status"] != "added"]
    doubts, lost = s3e[wanted["id"]].to_numpy(), (wanted["status"] == "missed").to_numpy()
    seen = (lost & (doubts > np.median(doubts))).sum()
    app = page("entities", run="example")
    assert f"({(~lost).sum()} of {len(lost)}), and S3E saw {seen} of {lost.sum()}" in said(app)
    table = app.dataframe[0].value
    assert table["share"].is_monotonic_increasing
    assert table["name"].is_unique
    added = page("entities", run="example", status="added", name="Siebenbürgen")
    assert set(added.dataframe[0].value["status"]) == {"added"}
    assert "What the draws have for “Transylvania”" in said(added)
    app = page("entities", run="example", search="Danube")
    assert "follows your selection" in said(app)
    assert "keep 100% of the references' names (3 of 3)" in said(app)
    assert "No names were found" in said(page("entities", run="example", search="cats and dogs"))


def test_a_pages_job_goes_on_without_names_if_no_tagger_can_be_had(write, home, monkeypatch):
    def refuse(_name):
        raise ModelError("offline")

    monkeypatch.setattr(similarity, "resolve_tagger", refuse)
    corpus = s3e_core.read_test_set(write("a.jsonl", drawn_rows(3, draws=2)))
    spec = ScoringSpec(corpus, parse_pair("en-de"), Settings(similarities=("chrf", "entities")))
    job = Workspace.at(home), "run", Hardware(device="cpu")
    with pytest.raises(ModelError, match="no entity tagger"):
        list(spec.steps(*job))
    notes = [step.note for step in replace(spec, needs_tagger=False).steps(*job)]
    assert any("goes without entities" in note for note in notes)
    run = s3e_core.open_run("run")
    assert (run.finished, run.settings.similarities) == (True, ("chrf",))


@pytest.mark.parametrize(
    ("s3e", "ending"),
    [
        ([3, 2, 1, 0], ", and S3E saw 2 of 2 losses coming."),
        ([3, 1, 2, 0], ", and S3E saw 1 of 2 losses coming, which is no better than chance."),
        ([3, np.nan, np.nan, 0], ". In the segments that have draws, S3E saw 1 of 1 loss coming."),
    ],
)
def test_the_answer_owns_up_to_chance_and_to_missing_draws(tagged, s3e, ending):
    given = enumerate(["Er.", "Er.", "Anna.", "Anna."])
    run = tagged(*((f"Anna {n}.", text, ["a", "b"], "Anna.") for n, text in given))
    _, recall = entities.s3e_and_recall(run, None, None)
    answer = entities.describe(run, entities.names_of(run), np.array(s3e, float), recall)[0]
    assert answer.endswith(f"(2 of 4){ending}")
