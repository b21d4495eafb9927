"""Meanings from staged draws: each text has a point, and distances are those between the points."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from s3e_core.meanings import grouping
from s3e_core.meanings.grouping import meanings_alpha
from s3e_core.meanings.segment import meanings_of, rivals_of, small_groups
from s3e_core.meanings.texts import Text
from s3e_core.records.draws import Alignment, Compared, Decoded, Draws, NonTranslation, Output
from s3e_core.runtime.hub import Checkpoint

ALPHA = meanings_alpha()


def staged(*drawn, order=None, source=None, links=None):
    """Each is (text, count, point). `links` has the `Alignment` fields of each text."""
    listed = [Decoded(text=text) for text, count, _ in drawn for _ in range(count)]
    listed = listed if order is None else [listed[at] for at in order]
    compared = Compared(draws=Draws.of(listed), outputs=(Output(row=0),), source=source)
    where = {text: point for text, _, point in drawn}
    points = np.array([where[text] for text in compared.texts])
    aligned = links and [Alignment.stored(*links[text]) for text in compared.texts]
    distances = np.abs(np.subtract.outer(points, points))
    return compared.with_distances("embedding", distances, alignments=aligned)


def meanings(*drawn, alpha=ALPHA):
    return meanings_of(staged(*drawn), "", "de", alpha)


def labels(found):
    return [(meaning.label, round(meaning.share, 2)) for meaning in found.meanings]


def forks(*drawn):
    return [fork.label for fork in meanings(*((t, 3 * n, 0) for t, n in drawn)).forks]


@st.composite
def sentences(draw):
    nouns = ["Pflanze", "Pflanzen", "Anlage", "Werk", "Fabrik", ""]
    texts = [f"{a} {n} {v}" for a in ("Die", "Das") for n in nouns for v in ("stirbt", "starb")]
    chosen = draw(st.lists(st.sampled_from(texts), min_size=1, max_size=10, unique=True))
    # Few points and counts, so that ties are common.
    return [(t, draw(st.integers(1, 5)), draw(st.integers(0, 8)) / 16) for t in chosen]


def naive_groups(points, alpha):
    """Join the two groups of draws that are nearest on average, while S_α is one half or more."""
    groups = [[at] for at in range(len(points))]
    while len(groups) > 1:
        distance, first, second = min(
            (np.mean([abs(points[i] - points[j]) for i in a for j in b]), a, b)
            for a, b in combinations(groups, 2)
        )
        if (1 - distance) ** np.exp(alpha) < 0.5:
            break
        groups = [g for g in groups if g not in (first, second)] + [first + second]
    return groups


def tree_of(counts, points):
    texts = [Text("", count=int(count)) for count in counts]
    return grouping.Tree(texts, np.abs(np.subtract.outer(points, points)))


@pytest.mark.parametrize("seed", range(8))
def test_groups_and_shares_agree_with_a_naive_count(seed):
    rng = np.random.default_rng(seed)
    points, counts, alpha = rng.random(7) * 0.8, rng.integers(1, 4, 7), rng.uniform(0, 4)
    owners = np.repeat(range(7), counts)
    expected = {frozenset(owners[g].tolist()) for g in naive_groups(points[owners], alpha)}
    assert set(map(frozenset, tree_of(counts, points).groups(alpha))) == expected


@pytest.mark.slow
@given(sentences(), st.floats(-1, 10))
def test_each_share_counts_its_draws_and_the_rest_is_other(drawn, alpha):
    compared = staged(*drawn)
    found = meanings_of(compared, "", "de", alpha)
    listed = [draw.text for draw in compared.draws.listed()]
    members = [[compared.texts[place] for place in m.places] for m in found.meanings]
    shares = [sum(text in own for text in listed) / len(listed) for own in members]
    assert [m.share for m in found.meanings] == shares == sorted(shares, reverse=True)
    assert sum(shares) + found.other == pytest.approx(1)
    assert max(Counter(text for own in members for text in own).values()) == 1
    assert all(share >= 0.1 for share in shares[1:])
    assert all(sum(share for _, share in fork.options) < 1 + 1e-9 for fork in found.forks)


@given(sentences(), st.floats(-1, 10), st.randoms())
def test_the_order_of_the_draws_changes_nothing(drawn, alpha, random):
    size = sum(count for _, count, _ in drawn)
    shuffled = staged(*drawn, order=random.sample(range(size), size))
    assert (
        meanings_of(shuffled, "", "de", alpha).as_dict() == meanings(*drawn, alpha=alpha).as_dict()
    )


@given(sentences())
def test_a_higher_alpha_only_divides_groups(drawn):
    _, counts, points = map(np.array, zip(*drawn, strict=True))
    tree, coarse = tree_of(counts, points), [set(range(len(drawn)))]
    for alpha in np.arange(-1, 10.1, 0.5):
        fine = list(map(set, tree.groups(alpha)))
        assert len(fine) >= len(coarse)
        assert all(any(group <= whole for whole in coarse) for group in fine)
        coarse = fine
    assert len(coarse) == len(set(points))


PLANT = [
    ("Die Anlage stirbt.", 10, 0),
    ("Die Pflanze stirbt.", 7, 0.4),
    ("Das Werk starb.", 2, 0.8),
]


def test_meanings_are_named_by_their_nouns_and_small_ones_fold():
    found = meanings(*PLANT, ("Es stirbt.", 1, 0.6))
    assert found.summary == "The model is torn: Anlage 50%, Pflanze 35%, Werk 10%, other 5%."
    assert found.torn
    assert not meanings(*PLANT, alpha=6).torn
    assert meanings(*PLANT, alpha=6).summary.startswith("The draws differ, perhaps only in wording")


def test_a_meaning_shows_its_most_probable_text_not_its_commonest():
    compared = staged(("Er kam.", 3, 0), ("Er ist gekommen.", 1, 0))
    known = [replace(d, logprob=-1 / len(d.text)) for d in compared.draws.sequences]
    compared = replace(compared, draws=replace(compared.draws, sequences=tuple(known)))
    assert meanings_of(compared, "", "de", ALPHA).meanings[0].text == "Er ist gekommen."


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("Ausschuss", "Ausschuß", 1),
        ("schrieb", "geschrieben", 1),
        ("zahlen", "zählen", 2),
        ("Reis", "Reise", 2),
        ("Pflanze", "Pflanzen", 1),
        ("Anmelden", "Abmelden", 2),
        ("symmetrisch", "asymmetrisch", 2),
        ("10.000", "10.001", 2),
    ],
)
def test_another_form_of_a_word_is_a_fork_however_far_the_embedder_puts_it(first, second, count):
    found = meanings((f"Hier {first}.", 6, 0), (f"Hier {second}.", 4, 0.3))
    assert len(found.meanings) == count
    assert [fork.label for fork in found.forks] == [f"{first} 60% / {second} 40%"] * (count == 1)


def test_loose_groups_that_lie_side_by_side_are_one_meaning():
    drawn = [("Wir nennen es", 3, 0), ("Wir nennen das", 3, 0.14)]
    drawn += [("Wir bezeichnen es", 3, 0.15), ("Wir bezeichnen das", 3, 0.29)]
    compared = staged(*drawn)
    distances = np.full((4, 4), 0.15)
    distances[:2, :2] = distances[2:, 2:] = 0.14
    loose = compared.with_distances("embedding", distances)
    assert len(meanings_of(loose, "", "de", ALPHA).meanings) == 1
    distances[:2, :2] = distances[2:, 2:] = 0.01
    assert meanings_of(compared.with_distances("embedding", distances), "", "de", ALPHA).torn


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [
        ("Ich sah ihre Ente.", "Ich sah sie.", ["Ente", "leaves out ‘Ente’"]),
        ("Es geht nicht.", "Es geht.", ["nicht", "leaves out ‘nicht’"]),
        ("Es geht.", "Es geht nicht.", ["without ‘nicht’", "nicht"]),
        ("He saw a racket.", "He saw a bat.", ["racket", "bat"]),
        ("It costs 10.", "It costs ten.", ["10", "ten"]),
        ("这个植物死了", "这个工厂死了", ["植物", "工厂"]),
    ],
)
def test_a_group_leaves_a_word_out_only_if_nothing_takes_its_place(first, second, named):
    found = meanings((first, 7, 0), (second, 3, 0.5))
    assert [meaning.label for meaning in found.meanings] == named
    assert found.torn == ("‘" not in "".join(named))


def test_a_mixed_bag_says_that_its_words_are_examples():
    nouns = "Molch Moos Mond Schwanz Sumpf Teich Wurm Zwerg".split()
    found = meanings(("Der Maulwurf kam.", 12, 0), *((f"Der {n} kam.", 1, 0.5) for n in nouns))
    assert labels(found) == [("Maulwurf", 0.6), ("Schwanz / Molch / Sumpf / …", 0.4)]
    assert not found.torn


def test_scattered_draws_have_no_meaning_that_stands_out():
    found = meanings(*((f"Wort{n}", 1, n / 12) for n in range(12)), alpha=2.5)
    assert found.summary == "The draws scatter: the commonest meaning has only 8% of them."


@pytest.mark.parametrize("lacking", [8, 12])
def test_a_word_with_a_missing_character_is_no_rival(lacking):
    found = meanings(("Nach Wroc\ufffdaw.", lacking, 0), ("Nach Breslau.", 20 - lacking, 0.5))
    assert (found.splits, found.meanings[0].share) == (False, 0.6)


def test_a_character_that_every_draw_lacks_hides_no_rival():
    assert meanings(*((f"{text} In Wroc\ufffdaw.", *rest) for text, *rest in PLANT)).torn


def test_one_stray_draw_does_not_make_the_model_torn():
    assert not meanings(("Speichern", 7, 0), ("Sicher", 1, 0.5)).torn
    assert meanings(("Speichern", 14, 0), ("Sicher", 2, 0.5)).torn


def test_empty_draws_are_no_meaning_that_stands_out():
    compared = replace(staged(("", 4, 0)), non_translations={"": NonTranslation.EMPTY})
    found = meanings_of(compared, "Save", "de", ALPHA)
    assert found.summary == "The model gives no translation in 100% of the draws."


def test_forks_keep_together_what_changes_together():
    assert forks(("Der Arzt kommt.", 5), ("Die Ärztin kommt.", 3), ("Der Doktor kommt.", 2)) == [
        "Der Arzt 50% / Die Ärztin 30% / Der Doktor 20%"
    ]
    assert forks(("Können Sie mir helfen?", 3), ("Kannst du mir helfen?", 1)) == [
        "Können Sie 75% / Kannst du 25%"
    ]
    assert forks(("Er schrieb ein Buch.", 3), ("Er hat ein Buch geschrieben.", 1)) == [
        "schrieb 75% / hat … geschrieben 25%"
    ]


def test_function_words_and_a_draw_or_two_make_no_fork():
    assert forks(("Der Mole kam.", 3), ("Die Mole kam.", 1)) == []
    assert forks(("Er steht im Feld.", 3), ("Er steht auf dem Feld.", 1)) == []
    assert forks(("Ein Jahr verging.", 3), ("Ein Tag verging.", 1)) == ["Jahr 75% / Tag 25%"]
    boats = [("Ein Boot sank.", 6, 0), ("Ein Schiff sank.", 2, 0)]
    assert meanings(*boats).forks == ()
    unlisted = meanings_of(staged(("Der Mole", 6, 0), ("Die Mole", 4, 0)), "", "zu", ALPHA)
    assert [fork.label for fork in unlisted.forks] == ["Der 60% / Die 40%"]


def test_every_group_has_a_short_label_whose_word_its_text_shows():
    assert labels(meanings(("Er kam spät.", 9, 0))) == [("Main group", 1)]
    rare = [
        (f"Der {noun} kam.", 1, 0.3 + n / 5) for n, noun in enumerate(("Wurm", "Molch", "Zwerg"))
    ]
    drawn = [("Der Maulwurf kam.", 8, 0), *rare]
    found = meanings(*drawn)
    assert labels(found) == [("Maulwurf", 0.73)]
    small = small_groups(staged(*drawn), found, "de", ALPHA)
    assert {group.label for group in small} == {"Wurm", "Molch", "Zwerg"}
    assert sum(group.share for group in small) == pytest.approx(found.other)
    mixed = [("Backen wir es.", 4, 0.5), ("Bohren das.", 3, 0.5), ("Bohren es.", 3, 0.5)]
    _, second = meanings(("Bake es.", 9, 0), ("Backen es.", 3, 0), *mixed).meanings
    assert (second.words[0], second.text) == ("Bohren", "Bohren das.")


def test_a_fork_does_not_end_at_an_apostrophe():
    assert forks(("I don't know it.", 3), ("I can't know it.", 1)) == ["don't 75% / can't 25%"]
    assert forks(("The 'old' one.", 3), ("The 'new' one.", 1)) == ["old 75% / new 25%"]


def test_forks_keep_apart_what_changes_apart():
    drawn = [(f"Sehr {a} {n}.", 1) for a in ("alte", "rote") for n in ("Boote", "Schiffe")]
    assert forks(*drawn) == ["alte 50% / rote 50%", "Boote 50% / Schiffe 50%"]


def test_forks_see_case_but_not_order_or_an_opening_capital():
    assert forks(("Ich sehe Sie.", 3), ("Ich sehe sie.", 1)) == ["Sie 75% / sie 25%"]
    assert forks(("Die Kinder spielen im Garten.", 3), ("Im Garten spielen die Kinder.", 2)) == []
    assert forks(("Das Museum.", 3), ("das Museum.", 2)) == []
    assert forks(("Um 21 Uhr.", 3), ("Um 21.00 Uhr.", 1)) == ["21 75% / 21.00 25%"]
    assert forks(("Das Essen ist gut.", 3), ("Das Essen ist extrem gut.", 1)) == [
        "gut 75% / extrem gut 25%"
    ]


def test_wordings_that_few_of_the_draws_choose_between_are_no_fork():
    common = [("Ein Boot sank.", 6), ("Ein Schiff sank.", 4)]
    rare = [(f"Ein Wort{n} sank.", 1) for n in range(12)]
    assert forks(*common, *rare) == []
    assert forks(("Ein Boot sank.", 12), ("Ein Schiff sank.", 8), *rare) == [
        "Boot 38% / Schiff 25%"
    ]


def test_a_particle_that_comes_and_goes_with_its_verb_is_no_choice_of_its_own():
    drawn = [("Der Zug fährt am Abend ab.", 4), ("Der Zug reist am Abend ab.", 3)]
    drawn += [("Der Zug legt am Abend ab.", 2)]
    drawn += [("Der Zug geht am Abend.", 2), ("Der Zug startet am Abend.", 2)]
    assert forks(*drawn) == ["fährt 31% / reist 23% / geht 15% / legt 15%"]


def test_an_opening_capital_hides_no_fork_from_a_word_that_also_stands_further_on():
    drawn = [("Forscher sagen es.", 5), ("Experten sagen es.", 2)]
    drawn += [("Es sagen Forscher.", 3)]
    assert forks(*drawn) == ["Forscher 80% / Experten 20%"]


def seal(first, second, source="Show the seal"):
    texts = "Zeig das Siegel", "Zeig das Tier"
    links = dict(zip(texts, (first, second), strict=True))
    drawn = (texts[0], 6, 0), (texts[1], 4, 0.5)
    return rivals_of(staged(*drawn, source="Show the seal", links=links), source, "de", ALPHA)


LINKED = [0, 1, 2], [0.9, 0.9, 0.8], [0.9, 0.9, 0.8]
STRAYING = [0, 1, 1], [0.9, 0.9, 0.3], [0.9, 0.9, 0.2]  # the noun is nearest to "the"
SILENT = [1, 1, 1], [0.3, 0.2, 0.25], [0.2, 0.3, 0.2]  # two source words are left over
TO_SHOW = [2, 1, 0], [0.9, 0.9, 0.8], [0.8, 0.9, 0.9]  # the noun is linked with "Show"


@pytest.mark.parametrize("links", [(LINKED, LINKED), (LINKED, STRAYING), (STRAYING, STRAYING)])
def test_the_source_word_is_the_linked_one_or_the_one_left_over(links):
    found = seal(*links, source="Show <i>the</i> seal")
    assert (found.source_words, found.source_spans) == (("seal",), ((16, 20),))
    assert found.renderings == (("seal", "Siegel", 0.6), ("seal", "Tier", 0.4))


def test_no_source_word_is_named_where_unsure():
    elsewhere = [1, 1, 0], [0.3, 0.9, 0.8], [0.8, 0.9, 0.5]
    other_words = [0, 1], [0.9, 0.9], [0.9, 0.9]
    for links in ((LINKED, elsewhere), (SILENT, SILENT), (other_words, other_words)):
        assert seal(*links).torn
        assert seal(*links).source_words == ()
    assert meanings(*PLANT).source_words == ()


@pytest.mark.parametrize(
    ("commoner", "rarer", "rival", "named"),
    [
        (LINKED, LINKED, SILENT, ("seal",)),  # half of the votes, and none against
        (SILENT, LINKED, SILENT, ()),  # an eighth, and none against
        (LINKED, TO_SHOW, LINKED, ("seal",)),  # seven to one
        (TO_SHOW, LINKED, LINKED, ()),  # five to three
    ],
)
def test_a_source_word_needs_enough_votes_and_few_against(commoner, rarer, rival, named):
    drawn = ("Zeig das Siegel", 6, 0), ("Zeige das Siegel", 2, 0), ("Zeig das Tier", 4, 0.5)
    links = dict(zip((text for text, _, _ in drawn), (commoner, rarer, rival), strict=True))
    compared = staged(*drawn, source="Show the seal", links=links)
    assert rivals_of(compared, "Show the seal", "de", ALPHA).source_words == named


def test_an_embedder_that_puts_texts_close_together_gets_a_higher_alpha():
    def alpha(name, distance, count=8):
        samples = [staged(("Ein Haus", 1, 0), ("Ein Baum", 1, distance))] * count
        return meanings_alpha(Checkpoint(name, "1"), samples=samples)

    assert alpha("unknown", 0.175) == alpha("unknown", 0.0175, 3) == ALPHA
    assert alpha("sentence-transformers/LaBSE", 0.0175) == ALPHA
    assert grouping.cut(alpha("unknown", 0.0175)) == pytest.approx(grouping.cut(ALPHA) / 10, 0.15)
