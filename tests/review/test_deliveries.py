"""A delivered file works wherever its input did, and differs only where review touched it."""

import io
import random
import re
from contextlib import suppress
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pytest
from lxml import etree
from support import INPUTS
from test_valid_exports import compiled, schema, scored_with_made_up_draws
from written import back

import s3e_core
from s3e_core.errors import InputError
from s3e_core.formats.export import export
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.review.delivery import handoff
from s3e_core.review.formats.writing import Edit
from s3e_core.review.triage.workbench import Review
from s3e_core.text.languages import Pair
from s3e_core.text.markup import MARKUP

DELIVERY = INPUTS / "delivery"
APP, FUZZY, SPELLED = ((DELIVERY / n).read_bytes() for n in ("app.xlf", "fuzzy.po", "spelled.xlf"))
UNFINISHED = Edit("corrected", "Neu", "A number differs.", unfinished=True)


def unit_1(target="<target>b</target>", attributes=""):
    tools = 'xmlns:mq="MQXliff" xmlns:m="http://www.memsource.com/mxlf/2.0"'
    unit = f'<trans-unit id="1" {attributes}><source>a</source>{target}</trans-unit>'
    return f'<xliff {tools}><file m:level="2"><body>{unit}</body></file></xliff>'.encode()


@pytest.mark.parametrize(
    ("held", "queued", "wrong"),
    [
        ("new", "new", "new"),
        ("needs-translation", "needs-translation", "needs-translation"),
        ("needs-l10n", "needs-l10n", "needs-translation"),
        ("x-rejected", "x-rejected", "needs-translation"),
        ("translated", "needs-review-translation", "needs-translation"),
    ],
)
def test_a_doubt_never_raises_a_state_of_xliff_1(held, queued, wrong):
    data = unit_1(f'<target state="{held}">b</target>')
    for edit, state in ((Edit("queued"), queued), (UNFINISHED, queued), (Edit("wrong"), wrong)):
        target = etree.fromstring(back("a.xlf", data, {0: edit})).find(".//target")
        assert (target.get("state"), target.text) == (state, edit.text or "b")


@pytest.mark.parametrize(("held", "queued"), [("initial", "initial"), ("reviewed", "translated")])
def test_a_doubt_never_raises_a_state_of_xliff_2(held, queued):
    segment = f'<segment state="{held}"><source>a</source><target>b</target></segment>'
    data = f'<xliff><file><unit id="1">{segment}</unit></file></xliff>'.encode()
    for edit, state in ((Edit("queued"), queued), (UNFINISHED, queued), (Edit("wrong"), "initial")):
        written = etree.fromstring(back("a.xlf", data, {0: edit})).find(".//segment")
        assert dict(written.attrib) == {"state": state, "subState": "s3e:needs-review"}


@pytest.mark.parametrize(
    ("held", "edit", "status"),
    [
        ('mq:status="ManuallyConfirmed"', Edit("wrong"), 'mq:status="PartiallyEdited"'),
        ('mq:status="Proofread"', UNFINISHED, 'mq:status="PartiallyEdited"'),
        ('mq:status="NotStarted"', Edit("queued"), 'mq:status="NotStarted"'),
        ('mq:status="PreTranslated"', Edit("corrected", "c"), 'mq:status="ManuallyConfirmed"'),
        ('m:confirmed="1"', Edit("wrong"), 'm:confirmed="0"'),
        ('m:confirmed="0"', Edit("approved", "c"), 'm:confirmed="0"'),
        ('m:confirmed="0"', Edit("corrected", "c"), 'm:confirmed="2"'),
    ],
)
def test_memoq_and_phrase_follow_the_state(held, edit, status):
    assert f'id="1" {status}>' in back("a.xlf", unit_1(attributes=held), {0: edit}).decode()


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("edits", "old", "new"),
    [
        ({0: Edit("fine")}, "", ""),
        ({0: Edit("queued")}, "'translated'", '"needs-review-translation"'),
        ({0: Edit("corrected", "€ &\nü")}, "Eine T&#252;r", "&#8364; &amp;\nü"),
        (
            {1: Edit("corrected", "<b>Offen</b>")},
            "><![CDATA[<b>Auf",
            ' state="translated"><![CDATA[<b>Offen',
        ),
        (
            {2: Edit("corrected", '<bx id="1"/>Zu<ex id="2"/>')},
            "'needs-translation' />",
            '"translated"><x:bx id="1"/>Zu<x:ex id="2"/></x:target>',
        ),
    ],
)
def test_xliff_keeps_its_spelling_even_within_a_touched_unit(edits, old, new, newline):
    expected = SPELLED.replace(old.encode(), new.encode("latin-1")).replace(b"\n", newline)
    assert back("a.xlf", SPELLED.replace(b"\n", newline), edits) == expected


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be", "utf-8"])
def test_xliff_keeps_its_byte_order(codec):
    text = "\ufeff" + APP.decode().replace("UTF-8", codec[:6].upper())
    edits = {3: Edit("corrected", "Der Plan fürs Beet ist fertig.")}
    expected = text.replace("für&amp;#39;s", "fürs").encode(codec)
    assert back("a.xlf", text.encode(codec), edits) == expected


def test_a_fine_message_that_would_not_compile_stays_fuzzy_and_says_why(tmp_path):
    written = back("a.po", FUZZY, {0: Edit("fine"), 3: Edit("fine")})
    assert compiled(written, tmp_path).gettext("%d%% done") == "%d%% done"
    assert written.count(b"fuzzy") == 2
    assert b"end with a line break just where the source does" in written


@pytest.mark.parametrize(("rule", "shown"), [("n>1", "Ena"), ("n%100!=1", "%d file")])
def test_only_a_form_for_few_numbers_may_leave_its_number_out(rule, shown, tmp_path):
    data = (INPUTS / "full.po").read_bytes().replace(b"n != 1", rule.encode())
    messages = compiled(back("a.po", data, {2: Edit("corrected", "Ena")}), tmp_path)
    assert messages.ngettext("%d file", "%d files", 1) == shown


@pytest.mark.parametrize(
    ("name", "failing"),
    [("app.xlf", {"short", "entity"}), ("fuzzy.po", {*"1234"}), ("newline.po", {"1", "5"})],
)
def test_what_would_break_a_delivery_fails_a_check(s3e, name, failing):
    scored_with_made_up_draws(s3e_core.read_test_set(DELIVERY / name))
    rows = s3e("export", "run", "--format", "jsonl").rows
    assert {row["id"] for row in rows if row["checks"]} == failing
    assert not any("repet" in (row["reasons"] or "") for row in rows)


def test_a_po_file_with_mixed_line_ends_keeps_them():
    data = b'msgid "a"\r\nmsgstr "b"\n\n#~ msgid "c"\r\n#~ msgstr "d"\n\r\nmsgid "e"\nmsgstr "f"\n'
    assert back("a.po", data, {1: Edit("corrected", "g")}) == data.replace(b'"f"', b'"g"')


TMX = b'<tmx><tu><tuv lang="en"><seg>a</seg></tuv><tuv lang="de"><seg>b</seg></tuv></tu></tmx>'


@pytest.mark.parametrize(
    ("name", "data", "sign"),
    [
        ("a.po", b'msgid "a"\nmsgstr "b"\n', b"#, fuzzy"),
        ("a.tmx", TMX, b">corrected, needs review<"),
        ("a.csv", b"src,mt\na,b\n", b"corrected, needs review"),
    ],
)
def test_an_unfinished_correction_is_written_and_still_needs_review(name, data, sign):
    written = back(name, data, {0: UNFINISHED}, pair=("en", "de"))
    corpus = read_corpus(File(name, written), Reading(pair=Pair("en", "de")))
    assert corpus.segments[0].hypothesis == "Neu"
    assert sign in written


def test_a_workbook_is_made_whole_with_no_room_on_the_disk(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "no such folder"))
    data = export(pd.DataFrame({"source": ["a"]}), "xlsx")
    assert list(openpyxl.load_workbook(io.BytesIO(data)).active.values) == [("source",), ("a",)]


def test_a_correction_leaves_the_rest_of_a_filled_down_formula_working():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["src", "mt"], ["a", "=UPPER(A2)"], ["b", "=UPPER(A3)"]):
        book.active.append(row)
    book.save(saved)
    shared = io.BytesIO()
    with ZipFile(saved) as old, ZipFile(shared, "w") as new:
        for name in old.namelist():
            data = old.read(name).replace(b"<f>UPPER(A3)", b'<f t="shared" si="0">')
            new.writestr(name, data.replace(b"<f>", b'<f t="shared" ref="B2:B3" si="0">'))
    written = back("a.xlsx", shared.getvalue(), {0: Edit("corrected", "c")})
    sheet = openpyxl.load_workbook(io.BytesIO(written)).active
    assert (sheet["B2"].value, sheet["B3"].value) == ("c", "=UPPER(A3)")


ROUNDS = 15
SCHEMAS = {"full-2.xlf": "2.0"}
FILES = ["full.po", "job.xlf", "full-1.2.xlf", "full-2.xlf"]
FILES += sorted(f"delivery/{path.name}" for path in DELIVERY.iterdir())
SLIPS = [*'\n\r\t\\"&<>%{}\0\x04\x1b\x85\u2028 ü€😀', "]]>", "%%", "%s", "%d", "%1$s", "%u", "</g>"]
UNITS = re.compile(rb"(<(?:x:)?(?:trans-)?unit .*?</(?:x:)?(?:trans-)?unit>)", re.DOTALL)


def random_correction(rng, source):
    """The source's own pieces, in part moved, lost, doubled or joined by a slip."""
    pieces = [*re.split(f"( |\n|{MARKUP.pattern})", source), "neu"]
    for _ in range(rng.choice([0, 1, 1, 2, 3])):
        at = rng.randrange(len(pieces))
        piece = rng.choice([rng.choice(SLIPS), pieces[at] or "", ""])
        pieces[at] = rng.choice([pieces[at], ""])
        pieces.insert(rng.randrange(len(pieces) + 1), piece)
    return "".join(filter(None, pieces))


def units_of(name, data, segments):
    """The file's pieces, and each row's piece."""
    if name.endswith(".po"):
        pieces = data.split(b"\n\n")
        live = [at for at, piece in enumerate(pieces) if at and not piece.startswith(b"#~")]
        return pieces, [live[int(s.id.partition("[")[0]) - 1] for s in segments]
    units = [(s.extras["doc"], s.id.partition("/")[0]) for s in segments]
    # A file with no target language gets one with its first target, as XLIFF 2 demands.
    pieces = UNITS.split(data.replace(b' trgLang="de"', b""))
    return pieces, [2 * list(dict.fromkeys(units)).index(unit) + 1 for unit in units]


def mark_at_random(rng, run, rows):
    """The marks that were accepted, by row."""
    accepted = {}
    for row in rows:
        verdict = rng.choice(["fine", "wrong", "corrected", "corrected", "corrected"])
        text = random_correction(rng, run.segments[row].source) if verdict == "corrected" else None
        with suppress(InputError):
            Review(run).mark(row, verdict, text)
            accepted[row] = text
    return accepted


@pytest.mark.parametrize("name", FILES)
def test_whatever_is_accepted_is_valid_and_leaves_all_else_alone(name, tmp_path):
    data, corpus = (INPUTS / name).read_bytes(), s3e_core.read_test_set(INPUTS / name)
    run, rng, corrected = scored_with_made_up_draws(corpus), random.Random(name), 0
    before, places = units_of(name, data, corpus.segments)
    # These don't compile as they are, and must once they are touched.
    broken = {"delivery/fuzzy.po": [3], "delivery/newline.po": [0, 4]}.get(name, [])
    for _ in range(ROUNDS):
        rows = rng.sample(range(len(run)), rng.randint(1, len(run)))
        accepted = mark_at_random(rng, run, rows)
        for row in set(broken) - set(accepted):
            Review(run).mark(row, "fine")
            accepted[row] = None
        written = handoff.own_file(run)
        if name.endswith(".po"):
            compiled(written, tmp_path)
        else:
            schema(SCHEMAS.get(name, "1.2-strict")).assertValid(etree.fromstring(written))
        after, touched = (
            units_of(name, written, corpus.segments)[0],
            map(places.__getitem__, accepted),
        )
        changed = {
            at for at, pair in enumerate(zip(before, after, strict=True)) if len(set(pair)) > 1
        }
        assert changed <= set(touched)
        delivered = read_corpus(File(name, written), Reading()).segments
        for row, text in accepted.items():
            assert text is None or delivered[row].hypothesis.strip("\n") == text.strip("\n")
            corrected += text is not None
            Review(run).mark(row, None)
    assert corrected >= 5


def test_a_po_correction_is_judged_and_carried_over_with_the_line_break_that_it_gets(write):
    run = scored_with_made_up_draws(s3e_core.read_test_set(DELIVERY / "newline.po"))
    Review(run).mark(0, "corrected", "Die Sicherung ist fertig.")
    delivered = handoff.own_file(run, None).decode()
    assert 'msgstr "Die Sicherung ist fertig.\\n"' in delivered
    assert "fuzzy" not in delivered
    corpus = s3e_core.read_test_set(write("newline.po", delivered))
    later = scored_with_made_up_draws(corpus, name="later", since="run")
    assert later.annotations.marks[0].verdict == "fine"
