"""Each reason on texts made for it. The sentences are model-written."""

import numpy as np
import pytest
from support import from_hub

import s3e_core
from s3e_core.config.settings import DEFAULT_EMBEDDER, LABSE
from s3e_core.meanings.records import Meaning, Meanings
from s3e_core.nontranslations.seen import Seen
from s3e_core.records.draws import Alignment
from s3e_core.review.findings.case import Case, Project
from s3e_core.review.findings.catalog import FINDERS, explained, find, quick_finders
from s3e_core.review.findings.gaps import _best_stretch, gap
from s3e_core.review.triage.workbench import Review
from s3e_core.similarity.embedders import CALIBRATIONS, Calibration, calibration_for
from s3e_core.text.languages import Pair, parse_pair
from s3e_core.text.words import words

MINI = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FIRST = "The museum opens at nine and closes at five."
SECOND = "Children under twelve must come with an adult."
ERSTER = "Das Museum öffnet um neun und schließt um fünf."
ZWEITER = "Kinder unter zwölf müssen mit einem Erwachsenen kommen."
WETTER = "Morgen zieht von Westen her starker Regen über das Land."
PARAGRAPH = " ".join(f"{FIRST} Hall {n} shows paintings of the coast. {SECOND}" for n in range(13))


def find_reasons(seen):
    pair = Pair(seen.source.language, seen.translation.language)
    case = Case.of(seen.source.text, seen.translation.text, pair)
    vars(case)["seen"] = seen
    return explained(find(case, FINDERS.keys() - quick_finders()))


def reasons_of(run, row):
    return [found for found in Review(run).findings(row) if found.severity == "reason"]


def reason_names(run):
    return [[found.name for found in reasons_of(run, row)] for row in range(len(run))]


def pointed(reasons, source, translation):
    """By name, the words that each reason points at: the source's, then the translation's."""
    return {
        reason.name: [source[slice(*span)] for span in reason.source_spans]
        + [translation[slice(*span)] for span in reason.translation_spans]
        for reason in reasons
    }


def plain(source, translation, pair="en-de"):
    """With no embedder to trust."""
    return pointed(
        find_reasons(Seen.of(source, translation, parse_pair(pair))), source, translation
    )


def aligned(source, translation, unmatched="", unread="", similarity=0.8):
    """Every word has a perfect match, but for those of `unmatched` and `unread`."""
    marked = dict.fromkeys(words(unmatched), 0.0) | dict.fromkeys(words(unread), np.nan)
    support, coverage = ([marked.get(w, 1) for w in words(t)] for t in (translation, source))
    alignment = Alignment.stored(np.zeros(len(support)), support, coverage)
    case = Seen.of(source, translation, Pair("en", "de"))
    reasons = find_reasons(case.aligned(alignment, similarity, Calibration(0, 1, 1, 0.4)))
    return pointed(reasons, source, translation)


def test_a_gap_is_named_on_the_side_that_has_the_words():
    assert aligned(f"{FIRST} {SECOND}", ERSTER, SECOND) == {"omission": [SECOND[:-1]]}
    assert aligned(FIRST, f"{WETTER} {ERSTER}", WETTER) == {"addition": [WETTER[:-1]]}
    assert aligned(f"{FIRST} {SECOND}", f"{ERSTER} {ZWEITER}") == {}


def test_a_lost_sentence_counts_however_short_but_a_joined_one_does_not():
    source, translation = f"{FIRST} {SECOND} Bags stay outside.", f"{ERSTER} {ZWEITER}"
    assert aligned(source, translation, "Bags stay outside") == {"omission": ["Bags stay outside"]}
    assert aligned(source, f"{translation[:-1]}, ohne Taschen.") == {}


def test_words_beyond_the_embedders_limit_are_not_called_lacking():
    both = f"{FIRST} {SECOND}", f"{ERSTER} {ZWEITER}"
    assert aligned(*both, unmatched=SECOND, unread=ZWEITER) == {}
    joined = f"{FIRST} {SECOND}", f"{ERSTER[:-1]}; {ZWEITER}"
    assert aligned(*joined, unmatched=SECOND, unread=ZWEITER) == {}


def test_kept_markup_may_be_a_whole_sentence_or_most_of_a_quotation():
    assert aligned(f"{FIRST} {{Details}}", ERSTER) == {}
    link = '<a href="https://example.org/' + "path/" * 30 + '">'
    said = f"Geh {link}heim, bitte.</a>"
    assert Seen.of(FIRST, said, Pair("en", "de")).translation.quote((0, len(said))) == f"“{said}”"


def test_the_best_stretch_matches_a_search_of_them_all():
    for values in np.random.default_rng(0).normal(size=(50, 9)):
        every = [(values[a : b + 1].sum(), a, b) for b in range(9) for a in range(b + 1)]
        assert _best_stretch(values) == pytest.approx(max(every))


def test_unrelated_text_is_neither_an_omission_nor_an_addition():
    assert aligned(FIRST, WETTER, f"{FIRST} {WETTER}", similarity=0.1) == {"unrelated": [WETTER]}
    assert aligned(FIRST, WETTER, f"{FIRST} {WETTER}", similarity=0.7) == {}  # a free translation
    assert aligned("Got it", "Alles klar", "Got it Alles klar", similarity=0.1) == {}


def test_a_phrase_may_be_put_in_other_words_or_in_more():
    texts = "Show keyboard shortcuts", "Tastaturkürzel anzeigen"
    assert aligned(*texts, " ".join(texts), similarity=0.1) == {}
    assert (
        aligned("Enter password", "Bitte geben Sie Ihr Passwort ein", "Bitte geben Sie Ihr") == {}
    )


@pytest.mark.parametrize("pair", ["en-de", "en-haw"])
def test_far_too_short_or_long_needs_no_embedder(pair):
    short = Seen.of(PARAGRAPH, f"{ERSTER} {ZWEITER}", parse_pair(pair))
    (said,) = [r.sentence for r in find_reasons(short) if r.name == "omission"]
    assert "far too short: about" in said
    assert "addition" in plain("Open now.", f"{ERSTER} {ZWEITER} {WETTER}", pair)
    assert "omission" in plain(FIRST, "", pair)


def test_a_sentence_made_up_for_a_source_of_punctuation_is_an_addition(scored):
    (reason,) = reasons_of(scored(own_draws(("…", WETTER))), 0)
    assert (reason.name, reason.sentence) == ("addition", "The translation is far too long.")


def test_length_is_compared_across_scripts():
    chinese = "博物馆九点开门，五点关门。十二岁以下的儿童必须由成人陪同。"
    assert plain(f"{FIRST} {SECOND}", chinese, "en-zh") == {}
    assert plain(chinese, f"{FIRST} {SECOND}", "zh-en") == {}


@pytest.mark.parametrize(
    ("source", "translation", "pair", "expected"),
    [
        ("Do not open the lid.", "Älä avaa kantta.", "en-fi", {}),  # no list for Finnish
        ("It is good.", "Es ist gut gut gut gut.", "en-de", {"repetition": ["gut gut gut"]}),
        (FIRST, f"{ERSTER} {ERSTER}", "en-de", {"repetition": [ERSTER[:-1]]}),
        ("Come in.", "请进请进请进请进", "en-zh", {"repetition": ["请进请进请进"]}),
        ("Never, never, never again!", "Niemals, niemals, niemals wieder!", "en-de", {}),
        ("1bn", "1.000.000.000.000", "en-de", {}),
        (FIRST, ERSTER, "en-fr", {"wrong_language": [ERSTER]}),
        (FIRST, ERSTER, "en-haw", {}),  # the identifier lacks Hawaiian
        (FIRST, "Muzej se otvara u devet i zatvara u pet sati.", "en-bs", {}),
        ("玛丽亚·德洛斯安赫莱斯·加西亚", "María de los Ángeles García Fernández", "zh-en", {}),
        ("See https://a.de/the/best/of/ways", "Siehe https://a.de/the/best/of/ways", "en-de", {}),
        (FIRST, f"My translation: {ERSTER}", "en-de", {"chatter": ["My translation:"]}),
        (FIRST, f"{ERSTER} (Hinweis: wörtlich)", "en-de", {"chatter": ["(Hinweis: wörtlich)"]}),
        (ERSTER, f"{FIRST}\nI hope this helps!", "de-en", {"chatter": ["I hope this helps!"]}),
        ("Saved. Note: restart now.", "Gespeichert. Hinweis: jetzt neu starten.", "en-de", {}),
        ("Saved. Please note the time.", "Gespeichert. Hinweis: Zeit beachten.", "en-de", {}),
        ("Klar gibt es Bahn und Bus.", "Of course there are two: train and bus.", "de-en", {}),
        ("Translated by Anna", "Übersetzung: Anna", "en-de", {}),
    ],
)  # fmt: skip
def test_reasons_that_read_only_the_texts(source, translation, pair, expected):
    assert plain(source, translation, pair) == expected


def test_rival_meanings_point_at_the_word_on_both_sides(monkeypatch):
    shares = {"Anlage": 0.6, "Pflanze": 0.4}
    rivals = tuple(Meaning(shares[word], f"Die {word}", (word,), label=word) for word in shares)
    source, translation = "The plant", "Die Anlage"
    torn = Meanings(meanings=rivals, source_words=("plant",), source_spans=((4, 9),), draws=9)
    monkeypatch.setattr(Project, "meanings", lambda *_: torn)
    (reason,) = find_reasons(Seen.of(source, translation, Pair("en", "de")))
    assert pointed([reason], source, translation) == {"rival_meanings": ["plant", "Anlage"]}
    assert "Pflanze 40%" in reason.sentence
    agreed = Meanings(meanings=rivals[:1], draws=9)
    monkeypatch.setattr(Project, "meanings", lambda *_: agreed)
    assert find_reasons(Seen.of(source, translation, Pair("en", "de"))) == []


KIN = [
    ("bs", "Muzej se otvara u devet sati i zatvara u pet, a tijekom tjedna je ulaz besplatan."),
    ("ms", "Museum ini buka pukul sembilan karena tidak bisa dikunjungi pada malam hari."),
]


@pytest.mark.parametrize(("language", "translation"), KIN)
def test_a_near_neighbour_is_no_wrong_language(language, translation):
    source = "The museum opens at nine and closes at five, and is free on all days of the week."
    assert plain(source, translation, f"en-{language}") == {}
    assert "wrong_language" in plain(source, translation, "en-fi")


@pytest.mark.parametrize(("match", "expected"), [(1, []), (0.6, []), (0, ["omission"])])
def test_only_the_embedder_shows_a_clause_that_was_swapped_for_padding(match, expected):
    lost = "and children under twelve must come with an adult"
    source, translation = (
        f"The museum opens at nine {lost}",
        "Das Museum öffnet um neun Uhr morgens seine Türen",
    )
    coverage = [1] * 5 + [match] * len(words(lost))
    alignment = Alignment.stored(np.zeros(9), np.ones(9), coverage)
    seen = Seen.of(source, translation, Pair("en", "de")).aligned(
        alignment, 0.8, Calibration(0, 1, 1.3, 0.4)
    )
    assert [found.name for found in find_reasons(seen)] == expected


def test_the_gap_score_by_hand():
    seen = Seen.of("aaaaaaaaaa bbbbbbbbbb cccccccccc", "xxxxxxxxxx", Pair("en", "et"))
    seen = seen.aligned(Alignment.stored([0], [1], [1, 0, 0]), 0.8, Calibration(0, 1, 1, 0.4))
    longer, unmatched, stretch = (30 + 10) / (10 / 1.04 + 10), 2 / 3, 20 * (1 - 0.22)
    expected = np.log(longer) + 0.5 * unmatched + 0.28 * np.log1p(stretch / 2)
    assert gap(seen.source, seen.translation) == (pytest.approx(expected), (11, 32))


def test_only_a_measured_embedder_is_trusted_and_only_in_its_languages():
    assert DEFAULT_EMBEDDER in CALIBRATIONS
    assert calibration_for(MINI, Pair("en", "de")) == CALIBRATIONS[MINI]
    assert calibration_for(MINI, Pair("ne", "en")) is None
    assert calibration_for("/models/LaBSE", Pair("ne", "en")) == CALIBRATIONS[LABSE]
    assert calibration_for("someone/else", Pair("en", "de")) is None


def own_draws(*pairs):
    return [{"source": s, "hypothesis": t, "samples": [t, t]} for s, t in pairs]


def of_run(run):
    texts = zip(run.texts["source"], run.texts["hypothesis"], strict=True)
    return [pointed(reasons_of(run, row), *both) for row, both in enumerate(texts)]


@pytest.mark.slow
def test_spans_point_into_the_users_text_and_plural_forms_may_repeat(s3e, write, tiny):
    forms = " ".join(f"{form} {{{ERSTER}}}" for form in ("one", "few", "many", "other"))
    rows = [
        {"source": "Go.", "hypothesis": ' <a title="Text:">My</a> {0} <b>translation:</b> Geh.'},
        {"source": "Good.", "hypothesis": "<i>Gut</i> %s gut <b>gut</b> gut."},
        {"source": f"{{n, plural, other {{{FIRST}}}}}", "hypothesis": f"{{n, plural, {forms}}}"},
        {"source": FIRST, "hypothesis": WETTER},  # this embedder is not one that we measured
    ]
    options = ["--pair", "en-de", "--name", "a", "--model", "none", "--embedder", tiny("embedder")]
    assert "not measured" in s3e("score", write("in.jsonl", rows), *options).err
    run = s3e_core.open_run("a")
    assert of_run(run) == [
        {"chatter": ["My</a> {0} <b>translation:"]},
        {"repetition": ["gut <b>gut</b> gut"]},
        {},
        {},
    ]


def test_every_reason_is_documented(pytestconfig):
    manual = "".join(page.read_text("utf-8") for page in pytestconfig.rootpath.glob("docs/**/*.md"))
    assert [name for name in FINDERS if f"| `{name}` |" not in manual] == []


@pytest.mark.hub
@pytest.mark.slow
def test_a_trained_embedder_finds_what_a_lead_would(write):
    from_hub(MINI)
    cut = f"{ERSTER} Saal 0 zeigt Gemälde der Küste. {ZWEITER}"
    cases = [
        (f"{FIRST} {SECOND}", f"{ERSTER} {ZWEITER}", []),
        (f"{FIRST} {SECOND}", ERSTER, ["omission"]),
        (FIRST, f"{ERSTER} {WETTER}", ["addition"]),
        (FIRST, WETTER, ["unrelated"]),
        (PARAGRAPH, cut, ["omission"]),
        (f"{FIRST} {SECOND} Dogs are welcome.", f"{ERSTER} {ZWEITER}", ["omission"]),
        ("Frequently asked questions", "FAQ", []),
        ("Terms", "Allgemeine Geschäftsbedingungen", []),
        ("Delete {count} files?", "{count} Dateien löschen?", []),
    ]  # fmt: skip
    rows = [{"source": source, "hypothesis": translation} for source, translation, _ in cases]
    run = s3e_core.score(
        write("in.jsonl", rows), pair="en-de", name="a", model="none", embedder=MINI
    )
    run.switch_checks(off="inconsistent")  # these rows give one source several translations
    assert reason_names(run) == [expected for _, _, expected in cases]
    found = of_run(run)
    assert found[1] == {"omission": [SECOND[:-1]]}
    assert found[2] == {"addition": [WETTER[:-1]]}
    assert "far too short" in reasons_of(run, 4)[0].sentence
