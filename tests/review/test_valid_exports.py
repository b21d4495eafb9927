"""Files that go back out pass the tools that their formats' owners provide."""

import gettext
import os
import shutil
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from lxml import etree
from support import INPUTS, unavailable
from written import back

import s3e_core
from s3e_core.records.test_set import Sample
from s3e_core.review.formats.writing import Edit
from s3e_core.review.triage.workbench import Review

# OASIS's schemas, as Debian's php-symfony-translation holds them.
SCHEMAS = Path(
    os.environ.get("S3E_TEST_XLIFF_PACKAGE", "/"),
    "usr/share/php/Symfony/Component/Translation/Resources/schemas",
)
XLIFF = {"job.xlf": "1.2-strict", "full-1.2.xlf": "1.2-strict", "full-2.xlf": "2.0"}
STATES = ("queued", "wrong", "corrected", "fine", "approved")


class BesideTheSchemas(etree.Resolver):
    def resolve(self, url, _id, context):
        return self.resolve_filename(str(SCHEMAS / url.rpartition("/")[2]), context)


@cache
def schema(version):
    if not SCHEMAS.is_dir():
        unavailable("no XLIFF schemas; install php-symfony-translation, or see .ci/run")
    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(BesideTheSchemas())
    return etree.XMLSchema(etree.parse(SCHEMAS / f"xliff-core-{version}.xsd", parser))


def compiled(data, folder):
    if not shutil.which("msgfmt"):
        unavailable("no msgfmt on PATH; install gettext")
    command = ["msgfmt", "--check", "-o", folder / "a.mo", "-"]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    with (folder / "a.mo").open("rb") as file:
        return gettext.GNUTranslations(file)


def scored_with_made_up_draws(corpus, name="run", **options):
    drawn = (Sample("Neu", logprob=-1), Sample("Anders", logprob=-2))
    segments = (
        replace(s, hypothesis=s.hypothesis or "Neu", samples=drawn, hypothesis_logprob=-1)
        for s in corpus.segments
    )
    corpus = replace(corpus, segments=tuple(segments))
    return s3e_core.score(
        corpus, name=name, pair="en-de", similarities=["chrf"], device="cpu", **options
    )


def every_edit(name, state):
    """A correction keeps the source's tags, and the model's own translation has none."""
    segments = s3e_core.read_test_set(INPUTS / name).segments
    return {
        row: Edit(
            state, f"Neu: {segment.source}" if state == "corrected" else "Neu", 'A "note" & <'
        )
        for row, segment in enumerate(segments)
    }


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("name", XLIFF)
def test_valid_xliff_stays_valid_through_two_reviews(name, state):
    data, edits = (INPUTS / name).read_bytes(), every_edit(name, state)
    once = back(name, data, edits)
    singly = [back(name, data, {row: edit}) for row, edit in edits.items()]
    for each in (data, once, back(name, once, dict.fromkeys(edits, Edit("fine"))), *singly):
        schema(XLIFF[name]).assertValid(etree.fromstring(each))
    assert once.count(b'A "note" &amp; &lt;') == len(edits)


def test_an_exported_po_file_compiles_without_its_wrong_messages(tmp_path):
    edits = {
        0: Edit("corrected", 'Größe: "%d"\t\\ ' + "sehr lang " * 12),
        1: Edit("wrong", "Offen", "Two\nlines"),
        3: Edit("corrected", "%d Dateien"),
        4: Edit("approved", "Schließen"),
    }
    messages = compiled(back("a.po", (INPUTS / "full.po").read_bytes(), edits), tmp_path)
    assert messages.gettext("Size: %d\n") == edits[0].text + "\n"
    assert messages.pgettext("menu", "Open") == "Open"
    assert messages.ngettext("%d file", "%d files", 2) == "%d Dateien"
    assert messages.gettext("Close") == "Schließen"


def test_the_models_own_translation_never_breaks_a_po_file(tmp_path):
    """It lacks the placeholders, which were hidden from the model."""
    edits = every_edit("full.po", "fine")
    messages = compiled(back("a.po", (INPUTS / "full.po").read_bytes(), edits), tmp_path)
    assert (messages.gettext("Size: %d\n"), messages.gettext("Close")) == ("Size: %d\n", "Neu")


@pytest.mark.parametrize("name", ["full-1.2.xlf", "full-2.xlf", "full.po"])
def test_the_review_command_writes_a_valid_file(s3e, tmp_path, name):
    scored_with_made_up_draws(s3e_core.read_test_set(INPUTS / name))
    assert s3e("review", "run", "--words", 1000, "-o", tmp_path / name).status == 0
    written = (tmp_path / name).read_bytes()
    assert b"in the review queue" in written
    if name in XLIFF:
        schema(XLIFF[name]).assertValid(etree.fromstring(written))
    else:
        assert compiled(written, tmp_path).pgettext("menu", "Open") == "Offen"  # not fuzzy


def test_a_stored_run_gives_its_own_table_back(s3e, write, tmp_path):
    table = "English;a;b\r\nGrün.;Alt.;Älter.\r\n"
    file = write("a.csv", table.encode("cp1252"))
    corpus = s3e_core.read_test_set(file, systems=["a", "b"], pair="en-de", encoding="cp1252")
    Review(scored_with_made_up_draws(corpus)).mark(1, "corrected", "Größer.")
    assert s3e("review", "run", "--own-file", "-o", tmp_path / "b.csv").status == 0
    header, row = (tmp_path / "b.csv").read_bytes().decode("cp1252").split("\r\n")[:2]
    assert header.startswith("English;a;b")
    assert row.split(";")[:3] == ["Grün.", "Alt.", "Größer."]
