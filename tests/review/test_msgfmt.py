"""Whatever is accepted as a correction of a flagged message, gettext's own checker accepts."""

import random
import re
import shutil
import subprocess

import polib
import pytest

from s3e_core.errors import InputError
from s3e_core.review.markup.compare import require_sound
from s3e_core.review.markup.directives import GRAMMARS
from s3e_core.text.unit import Unit

pytestmark = pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")

PRINTF = (
    "%s %s %d %d %i %u %lu %ld %x %f %.2f %lf %g %c %r %5d %-5s %05d %'d %Id %,d %#x %+d %zu %*d"
    " %.*s %.0s %1$s %2$s %1$d %2$d %3$s %2$.*1$s %0$s %(a)s %(a)d %(b)s %(n)d %@ %m %n %j %qs"
    " %<PRIu64> %<PRId64> %{a} %{b} %< %> %% %% %"
)
BRACES = "{0} {0} {1} {1} {a} {b} {n} {} {0:d} {a:>5} {a!r} {a.b} {0,5} {0,number} {{ }} { } ' ''"
PIECES = {
    **dict.fromkeys(("python-brace", "perl-brace", "csharp", "java"), BRACES),
    **dict.fromkeys(("qt", "qt-plural", "kde"), "%1 %1 %2 %2 %3 %L1 %01 %10 %n %Ln %% %"),
    "sh": "$a $a $b ${a} ${b} ${a:-b} $1 $$ $ ${",
}
FORMS = {0: (1,), 1: (2, 3, 4), 2: (0, 5, 6, 7, 8)}
HEADER = {
    "Content-Type": "text/plain; charset=UTF-8",
    "Plural-Forms": "nplurals=3; plural=n==1 ? 0 : n>=2 && n<=4 ? 1 : 2;",
}


def changed(marks, pieces, generator):
    marks = generator.sample(marks, len(marks)) if generator.random() < 0.3 else list(marks)
    if generator.random() < 0.2:
        marks = [re.sub(r"^%(?=\w$)", f"%{at}$", mark) for at, mark in enumerate(marks, 1)]
    for _ in range(generator.randrange(3)):
        at = generator.randrange(len(marks) + 1)
        marks[at : at + generator.randrange(2)] = generator.choices(
            pieces, k=generator.randrange(2)
        )
    return "".join(mark + generator.choice([" ", " ", " fertig ", "", "s", "ä"]) for mark in marks)


def is_accepted(unit):
    try:
        require_sound(unit, held=unit.translation)
    except InputError:
        return False
    return True


@pytest.mark.parametrize("syntax", GRAMMARS)
def test_an_accepted_correction_compiles(syntax, tmp_path, tries=1500):
    generator, flag = random.Random(0), f"{syntax}-format"
    pieces = PIECES.get(syntax, PRINTF).split()
    catalogue = polib.POFile()
    catalogue.metadata = HEADER
    for number in range(tries):
        marks = generator.choices(pieces, k=generator.randrange(1, 4))
        if "}" in marks:  # the source itself would make its program fail
            continue
        source, text = " ".join(marks), changed(marks, pieces, generator) + "."
        entry = polib.POEntry(msgctxt=str(number), msgid=source, msgstr=text, flags=[flag])
        unit = Unit(source, text, syntax=flag)
        if (form := generator.randrange(6)) in FORMS:
            entry.msgid, entry.msgid_plural = generator.choice([source, "One"]), source
            entry.msgstr_plural = dict.fromkeys(FORMS, source) | {form: text}
            unit = unit._replace(plural_numbers=FORMS[form])
            unit = unit if form else unit._replace(source=entry.msgid, plural_source=source)
        if is_accepted(unit):
            catalogue.append(entry)
    assert tries / 20 < len(catalogue) < tries
    path = tmp_path / "accepted.po"
    catalogue.save(path)
    done = subprocess.run(
        ["msgfmt", "-c", "-o", tmp_path / "out.mo", path], capture_output=True, text=True
    )
    lines = path.read_text("utf-8").split("\n")
    at_fault = [int(at) for at in re.findall(r"\.po:(\d+): (?!warning)", done.stderr)]
    assert done.returncode == 0, [lines[at - 4 : at + 2] for at in at_fault[:3]]
