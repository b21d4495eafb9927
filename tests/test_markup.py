import pytest

from s3e_core.errors import InputError
from s3e_core.markup.compare import differences, require_sound
from s3e_core.markup.tags import halves
from s3e_core.markup.unit import Unit

TAGGED = '<g id="1">a <b>b</b></g><x id="2"/> <Enter>'


@pytest.mark.parametrize(
    ("source", "correction", "words"),
    [
        (TAGGED, '<g id="1"><b>b</g></b><x id="2"/>', "crosses its tags: </g> comes before <b>"),
        (TAGGED, '<g id="1"><b>b</g><x id="2"/>', "never closes <b>"),
        (TAGGED, '<g id="1"><b>b</b><x id="2"/>', 'never closes <g id="1">'),
        (TAGGED, '</g><g id="1"><b>b</b><x id="2"/>', "</g>, which closes nothing"),
        (TAGGED, '<g id="1"><b>b</b></g><x id="2"/><x id="2"/>', '<x id="2"/> 2 times'),
        (TAGGED, '<g id="1"><b>b</b></g>', 'lacks the tag <x id="2"/>'),
        (TAGGED, '<g id="1"><b>b</b></g><x id="2"/><x id="3"/>', 'has the tag <x id="3"/>'),
        ("{1>Stop<1} now", "Jetzt halt", "lacks the tag {1>"),
        ("Hi {name}", "Hallo {Name}", "lacks the placeholder {name}"),
        *(
            (f'<{a} id="1"/>a<{z} id="{n}"/>', f'<{z} id="{n}"/>b<{a} id="1"/>', f"the end <{z}")
            for a, z in [("bpt", "ept"), ("bx", "ex"), ("sc", "ec")]
            for n in (1, 2)
        ),
    ],
)
def test_what_fails_the_check_is_refused_by_name(source, correction, words):
    assert words in " ".join(each.sentence for each in differences(Unit(source, correction)))
    with pytest.raises(InputError, match="The correction") as refusal:
        require_sound(Unit(source, correction), held=source)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("source", "correction"),
    [
        (TAGGED, '<Eingabe> <x id="2"/><b><g id="1">c</g></b> 1 < 2'),
        ('<a href="/en">a</a><br>', '<br/><a href="/de">b</a>'),
        ("end.</b> <i>Start", "Ende.</b> <i>Anfang"),
        ("The 1<sup>st</sup>", "Der 1."),
        ('<ept id="1"/>a<bpt id="2"/>', '<ept id="1"/>b<bpt id="2"/>'),
    ],
)
def test_what_passes_the_check_is_accepted(source, correction):
    assert differences(Unit(source, correction)) == []
    require_sound(Unit(source, correction))


def test_a_correction_may_keep_a_fault_of_the_translation_unless_it_breaks_the_file():
    require_sound(Unit(TAGGED, "no tags"), held="none here")
    with pytest.raises(InputError, match="never closes <b>"):
        require_sound(Unit("<b>a</b>", "<b>c"), held="<b>b")


def test_a_difference_points_at_its_mark():
    lost, added = differences(Unit("Hi {name}", "Hallo {Name}"))
    assert (lost.source_spans, added.translation_spans) == (((3, 9),), ((6, 12),))


def test_halves_are_paired_by_id_or_else_by_nesting():
    a, b, y, z = '<bx id="1"/>', '<bx id="2"/>', '<ex id="3"/>', '<ex id="4"/>'
    assert halves(a + b + y + z) == [(b, y), (a, z)]
    assert halves(a + b + '<ex id="1"/>') == [(a, '<ex id="1"/>')]
