import numpy as np
import openpyxl
import pytest
from lxml import etree
from support import INPUTS, drawn_rows

import s3e_core
from s3e_core.analysis import handoff, review, words
from s3e_core.analysis.checks import failed_checks
from s3e_core.errors import InputError
from s3e_core.formats import xliff_out
from s3e_core.languages import Pair
from s3e_core.measures.segment import Distribution


@pytest.mark.parametrize(
    ("source", "translation", "failed"),
    [
        ("It costs 1,250.50.", "Es kostet 1.250,50.", []),
        ("On 03/04/2020", "Am 4.3.2020", []),
        ("Room 12", "कोठा १२", []),
        ("1,00,000 or 2.50", "100 000 oder 2,5", []),
        ("At 10:05, from 1990 -1995", "Um 10.05, von 1990-1995", []),
        ("It is -5.", "Es sind \u22125.", []),
        *(
            (f"Add {before} mg.", f"Gib {after} mg dazu.", ["numbers_differ"])
            for before, after in [
                ("0.5", "5"),
                ("1.5", "15"),
                ("0.05", "0,5"),
                ("-5", "5"),
                ("1.5", "5,1"),
                ("0.125", "125"),
            ]
        ),
        ("OK", "OK", []),
        ("%1$s of %2$s", "%2$s: %1$s", []),
        ("Room 12", "Zimmer 21", ["numbers_differ"]),
        ("Save all", "Save all", ["untranslated"]),
        ("Save", " ", ["empty_translation"]),
        ("Hi {name}", "Hallo {Name}", ["placeholders_differ"]),
    ],
)
def test_cheap_checks(source, translation, failed):
    assert failed_checks(source, translation) == failed


def shaded(text, draws):
    spread = Distribution(
        list(draws), np.array(list(draws.values()), float), np.zeros(0), None, None
    )
    pieces = words.shade(text, spread)
    assert "".join(piece.text for piece in pieces) == text
    return {piece.text: (piece.doubt, piece.instead) for piece in pieces if piece.doubt}


def test_words_are_shaded_by_the_draws_that_lack_them():
    assert shaded(
        "Die <b>Bank</b> ist nah.", {"Die Bank ist nah.": 1, "Die Küste ist nah.": 3}
    ) == {"Bank": (0.75, (("Küste", 0.75),))}
    assert shaded("车站在哪里", {"车站在那里": 1}) == {"哪": (1, (("那", 1),))}
    assert shaded("أين المحطة", {"أين القطار": 1}) == {"المحطة": (1, (("القطار", 1),))}
    assert words.words("स्टेशन कहाँ छ?") == ["स्टेशन", "कहाँ", "छ", "?"]
    assert words.count_words("Don't <b>stop</b> - 车站") == 4
    assert words.count_words('One<ph id="1"/>two<br>th<b>ree</b>') == 3


def test_the_queue_puts_failed_checks_first_and_charges_repeats_once(scored):
    def row(source, hypothesis, logprob, quality):
        return {
            "source": source,
            "hypothesis": hypothesis,
            "hypothesis_logprob": logprob,
            "quality": quality,
            "samples": [{"text": "x", "logprob": -1}],
        }

    doubtful = row("c d e", "zwei", -9, 0)
    run = scored(
        [
            row("a b", "eins", -1, 4),
            doubtful,
            row("f 7", "drei", -0.5, 2),
            doubtful,
            row("", "", -1, 4),
        ]
    )
    ranking = review.rank(run, "surprisal_total")
    assert ranking.table.index.tolist() == [2, 1, 3, 0]
    assert (ranking.words, ranking.skipped) == (7, 1)
    assert ranking.queue(words=5).index.tolist() == [2, 1, 3]
    assert ranking.queue(share=0.5).index.tolist() == [2]
    assert ranking.caught(run.labels()["quality"])["error"].tolist() == [0.2, 0.6, 1, 1]
    handoff.mark(run, 1, "wrong")
    assert set(handoff.marks(s3e_core.open_run("run"))) == {1, 3}


def test_doubt_is_three_parts_surprisal_and_one_part_source_distance():
    table = review.rankings(s3e_core.open_run("example"))
    ranks = table.rank(pct=True)
    expected = 0.75 * ranks["surprisal_mean"] + 0.25 * ranks["source_distance"]
    assert table["doubt"].tolist() == pytest.approx(expected.tolist())


def test_a_translation_with_no_probability_is_still_ranked(scored):
    rows = drawn_rows(6)
    rows[3] |= {"hypothesis": "ganz falsch 0 3", "hypothesis_logprob": None}
    table = review.rank(scored([row | {"source": "a"} for row in rows])).table
    assert table["score"].idxmax() == 3


def test_a_run_with_nothing_to_review_gives_an_empty_queue(s3e, scored, tmp_path):
    scored([{"source": " ", "hypothesis": "a", "samples": ["a", "b"]}])
    assert "0 of 0 segments" in s3e("review", "run", "--share", 1, "-o", tmp_path / "q.csv").err


def test_only_undo_removes_a_correction(s3e, scored, tmp_path):
    run = scored([row | {"quality": None} for row in drawn_rows(2)])
    handoff.mark(run, 0, "corrected", "besser")
    with pytest.raises(InputError, match="Undo"):
        handoff.mark(run, 0, "wrong")
    assert handoff.marks(run)[0]["correction"] == "besser"
    assert "catches" not in s3e("review", "run", "--share", 1, "-o", tmp_path / "q.csv").err
    handoff.mark(run, 0, None)
    assert not handoff.marks(run)


def test_a_translation_too_long_to_score_comes_first(scored, tiny):
    rows = [{"source": "a b", "hypothesis": text} for text in ("c", "d e " * 400, "f g")]
    run = scored(rows, model=tiny("t5"), samples=4, max_length=6)
    assert "hypothesis_too_long" in run.flags[1]
    assert review.rank(run, "sequence_entropy").table.index[0] == 1


def test_marks_serve_as_quality(scored):
    rows = drawn_rows(30)
    run = scored([row | {"quality": None} for row in rows])
    for at, row in enumerate(rows):
        handoff.mark(run, at, "fine" if row["quality"] > -0.3 else "wrong")
    assert s3e_core.evaluate(run).table["spearman"][0] > 0.5


def test_the_workbook_colours_doubtful_words_and_has_no_formula(s3e, scored, tmp_path):
    scored([{"source": "=a b", "hypothesis": "=Die alte Bank", "samples": ["=Die", "=Die Küste"]}])
    assert s3e("review", "run", "--share", 1, "-o", tmp_path / "q.xlsx").status == 0
    sheet = openpyxl.load_workbook(tmp_path / "q.xlsx", rich_text=True).active
    assert [(str(run), not isinstance(run, str)) for run in sheet["D2"].value] == [
        ("=Die ", False),
        ("alte Bank", True),
    ]
    assert all(cell.data_type != "f" for row in sheet for cell in row)
    assert s3e("review", "run", "--share", 15, "-o", tmp_path / "q.csv").refused("--share")
    assert s3e("review", "run", "--words", 5, "-o", tmp_path / "q.xlf").refused("XLIFF")


def test_xliff_goes_back_out_with_marks_and_corrections(s3e, tiny, tmp_path):
    options = {"model": tiny("t5"), "similarities": ("chrf",), "samples": 4, "max_length": 6}
    run = s3e_core.score(INPUTS / "job.xlf", name="job", **options)
    assert [s.skip for s in run.segments] == [None, "final", "translate=no", None, None, None]
    with pytest.raises(InputError, match='lacks <ph id="2"/>'):
        handoff.mark(run, 0, "corrected", 'Jetzt <g id="1">Speichern</g>.')
    fixed = '<ph id="2"/><g id="1">Speichern</g> & <b>los</b>.'
    handoff.mark(run, 0, "corrected", fixed)
    outcome = s3e("review", "job", "--words", 9, "-o", tmp_path / "out.xlf")
    assert "stand-in" in outcome.err
    back = s3e_core.read_test_set(tmp_path / "out.xlf").segments
    assert [s.source for s in back] == [s.source for s in run.segments]
    assert [s.hypothesis for s in back] == [fixed, *(s.hypothesis for s in run.segments[1:])]
    tree = etree.parse(tmp_path / "out.xlf")
    assert tree.findtext(".//{*}target/{*}ph") == "<br/>"
    marked = [
        t.getparent() for t in tree.iterfind(".//{*}target[@state='needs-review-translation']")
    ]
    assert [unit.get("id") for unit in marked] == ["split", "empty"]
    assert "Numbers differ" in marked[0].findtext("{*}note")


def test_a_note_quotes_a_translation_that_the_file_lacks(s3e, tiny, write, tmp_path):
    job = write("a.xlf", "<xliff><file><trans-unit><source>a</source></trans-unit></file></xliff>")
    test_set = s3e_core.read_test_set(job, hypothesis=write("mt.txt", "b <c>"), pair="en-de")
    s3e_core.score(test_set, name="job", model=tiny("t5"), similarities=("chrf",), samples=0)
    s3e("review", "job", "--share", 1, "-o", tmp_path / "out.xlf")
    assert etree.parse(tmp_path / "out.xlf").findtext(".//note").endswith("judged: b <c>")


@pytest.mark.parametrize(
    ("corrections", "state"), [({0: "x"}, "new"), ({0: "x", 1: "y"}, "translated")]
)
def test_a_segmented_unit_is_translated_once_all_of_it_is_corrected(corrections, state):
    marks = '<mrk mtype="seg" mid="1">a</mrk><mrk mtype="seg" mid="2">b</mrk>'
    unit = (
        f'<source>ab</source><seg-source>{marks}</seg-source><target state="new">{marks}</target>'
    )
    original = f"<xliff><file><trans-unit>{unit}</trans-unit></file></xliff>".encode()
    written = xliff_out.write(original, Pair("en", "de"), {}, corrections)
    assert etree.fromstring(written).find(".//target").get("state") == state


def test_untouched_xliff_is_unchanged():
    original = (INPUTS / "job.xlf").read_bytes()
    written = xliff_out.write(original, Pair("en", "de"), {}, {})
    assert etree.canonicalize(written.decode(), with_comments=True) == etree.canonicalize(
        original.decode(), with_comments=True
    )


def test_xliff_2_gets_its_note_before_the_segments(write):
    unit = (
        '<unit id="u"><segment><source>a <pc id="1">b</pc></source></segment><segment '
        'state="final"><source>c</source><target>d</target></segment></unit>'
    )
    original = (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" '
        f'trgLang="fr"><file id="f">{unit}</file></xliff>'
    )
    written = xliff_out.write(
        original.encode(), Pair("en", "fr"), {0: "Look."}, {0: '<pc id="1">x</pc>'}
    )
    children = etree.fromstring(written).find(".//{*}unit")
    assert [etree.QName(child).localname for child in children] == ["notes", "segment", "segment"]
    back = s3e_core.read_test_set(write("a.xlf", written)).segments
    assert [(s.id, s.hypothesis, s.skip) for s in back] == [
        ("u/1", '<pc id="1">x</pc>', None),
        ("u/2", "d", "final"),
    ]
