"""How many wrong terms and inconsistencies are found, when planted in a project's German PO files.

Unpack the wheels of Django, django-oscar and wagtail into one folder. `terms.tsv` has each
project's usual words, with a model-written rival for each. Those that are `listed` are its terms.

Faults are planted five times over, with no change of ending, and scored with `--model none`. The
limit of `inconsistent` is fitted on Django 5.2 and Oscar 4.2, and its rules were chosen with
Wagtail in view too. An untouched string counts as a false alarm even where the project really is
inconsistent.
"""

import argparse
import random
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from rapidfuzz import fuzz, process

import s3e_core
from s3e_core.formats.file import File
from s3e_core.records.test_set import Corpus, Segment
from s3e_core.review.findings import consistency
from s3e_core.review.findings.case import Project
from s3e_core.review.findings.catalog import find
from s3e_core.review.findings.stored import project_of
from s3e_core.review.formats.po import parse, segments_of
from s3e_core.review.terms.termbase import Term
from s3e_core.text.languages import Pair
from s3e_core.text.words import lemma, words

TUNED_ON, REPORTED_ON = ("django", "oscar"), ("wagtail",)
TERM_FINDERS = {"term_forbidden", "term_in_compound", "term_missing"}
FINDERS = {*TERM_FINDERS, "inconsistent"}
KINDS = ("one source", "one translation")
PLANTINGS, EACH = 5, 12  # a planting has up to so many faults of each kind, and twice as many terms
WORDS = pd.read_csv(Path(__file__).with_suffix(".tsv"), sep="\t")


class Planting(NamedTuple):
    project: Project
    faults: dict[int, str]  # their kinds, by row


def strings_of(folder: Path) -> list[Segment]:
    paths = sorted(folder.glob("**/de/LC_MESSAGES/*.po"))
    read = (s for path in paths for s in segments_of(parse(path.name, File.open(path).text)))
    return [s for s in read if s.hypothesis and "fuzzy" not in s.extras.get("po_flags", "")]


def swapped(segment: Segment, word: Any) -> str | None:
    """With the rival for the usual word, also in a compound. No ending is adapted."""
    if not re.search(rf"(?<![({{_])\b{word.source}", segment.source, re.IGNORECASE):
        return None

    def rival(match: re.Match[str]) -> str:
        return (str.upper if match[0][0].isupper() else str.lower)(word.rival[0]) + word.rival[1:]

    pattern = rf"(?<![({{_]){word.usual}"  # not in the name of a placeholder
    text = re.sub(pattern, rival, segment.hypothesis or "", flags=re.IGNORECASE)
    return text if text != segment.hypothesis else None


def lemmas(source: str) -> set[str]:
    return {lemma(word, "en") for word in words(source.casefold()) if word.isalnum()}


def faults(name: str, strings: list[Segment], seed: int) -> dict[int, tuple[str, str]]:
    """The kind and the text of each, by row."""
    generator, known = random.Random(seed), WORDS[WORDS["project"] == name]
    rows = generator.sample(range(len(strings)), len(strings))

    def swaps(listed: str, times: int) -> Iterator[tuple[int, str]]:
        own = list(known[known["listed"] == listed].itertuples())
        for word in generator.sample(own, len(own)) * times:
            for row in rows:
                if row not in planted and (text := swapped(strings[row], word)):
                    yield row, text
                    break

    def copies() -> Iterator[tuple[int, str]]:
        """The translation of the most similar other string, as a careless match would give."""
        sources = [string.source.casefold() for string in strings]
        for row in (row for row in rows if row not in planted):
            near = process.extract(sources[row], sources, scorer=fuzz.ratio, score_cutoff=70)
            texts = (strings[at].hypothesis for _, score, at in near if score < 100)
            if (text := next(texts, None)) and text != strings[row].hypothesis:
                yield row, text

    planted: dict[int, tuple[str, str]] = {}
    ways = (swaps("no", 1), copies(), swaps("yes", 2))
    for kind, way in zip((*KINDS, "term"), ways, strict=True):
        for _, (row, text) in zip(range(EACH * (1 + (kind == "term"))), way, strict=False):
            planted[row] = kind, text

    def is_alike(row: int, text: str) -> bool:
        """A copy from “Added.” to “Added:”, or from a plural, is no case of two unlike sources."""
        own = lemmas(strings[row].source)
        return any(lemmas(string.source) == own for string in strings if string.hypothesis == text)

    return {r: f for r, f in planted.items() if f[0] != "one translation" or not is_alike(r, f[1])}


def terms_of(name: str) -> tuple[Term, ...]:
    """Every second one forbids its rival. The others' rivals are unknown to the list."""
    rows = WORDS[(WORDS["project"] == name) & (WORDS["listed"] == "yes")].itertuples()
    return tuple(Term(w.source, (w.usual,), (w.rival,) * (at % 2)) for at, w in enumerate(rows))


def plantings(folder: Path, name: str) -> list[Planting]:
    """The first has no faults. One run aligns the strings of all."""
    strings = strings_of(folder / name)
    pool, chosen = list(strings), []
    for planted in [{}, *(faults(name, strings, seed) for seed in range(PLANTINGS))]:
        kinds = {len(pool) + at: kind for at, (kind, _) in enumerate(planted.values())}
        pool += [replace(strings[row], hypothesis=text) for row, (_, text) in planted.items()]
        # A source with two translations is planted as a repeat. Other faults replace their string.
        replaced = {row for row, (kind, _) in planted.items() if kind != "one source"}
        chosen.append(([row for row in range(len(strings)) if row not in replaced], kinds))
    segments = tuple(replace(segment, id=str(row)) for row, segment in enumerate(pool))
    corpus = Corpus(segments=segments, name=name, pair=Pair("en", "de"))
    run = s3e_core.score(corpus, name=f"terms-{name}", model="none", judge="none")
    whole = replace(project_of(run), compared=dict(run.each_compared()).get, terms=terms_of(name))
    return [
        Planting(replace(whole, segments={row: segments[row] for row in (*rows, *kinds)}), kinds)
        for rows, kinds in chosen
    ]


def measured(planted: list[Planting], **changes: Any) -> pd.DataFrame:
    """The share of each kind of string that is found. A fault's twin counts as untouched."""
    rows = []
    for project, kinds in planted:
        for case in replace(project, **changes).cases():
            names = {finding.name for finding in find(case, FINDERS)}
            kind = kinds.get(case.row, "untouched" if kinds else "with no planting")
            wanted = (
                TERM_FINDERS if kind == "term" else {"inconsistent"} if kind in KINDS else names
            )
            row = {"found": bool(names & wanted)} | {
                name: name in names for name in sorted(FINDERS)
            }
            rows += [row | {"kind": each} for each in [kind, *["inconsistency"] * (kind in KINDS)]]
    by_kind = pd.DataFrame(rows).groupby("kind")
    return by_kind.mean().round(4).assign(strings=by_kind.size())


def tune(planted: list[Planting]) -> None:
    for value in (0.15, 0.2, 0.3, 0.5):
        consistency.ATTESTED = value
        print(value, measured(planted)["found"][["inconsistency", "untouched"]].to_dict())


def time_many(strings: list[Segment]) -> None:
    """20,000 strings and 2,000 terms, made of the project's words."""
    generator = random.Random(0)
    sides = ([s.source for s in strings], [s.hypothesis or "" for s in strings])
    english, german = (sorted(set(re.findall(r"[^\W\d_]{4,}", " ".join(s)))) for s in sides)
    terms = tuple(
        Term(word, (generator.choice(german),), (generator.choice(german),))
        for word in generator.sample(english, 2000)
    )
    pairs = (generator.sample(strings, 2) for _ in range(20_000))
    segments = [
        replace(a, source=f"{a.source} {b.source}", hypothesis=f"{a.hypothesis} {b.hypothesis}")
        for a, b in pairs
    ]
    project = Project(pair=Pair("en", "de"), segments=dict(enumerate(segments)), terms=terms)
    for name in sorted(FINDERS):
        began = time.process_time()
        found = sum(bool(find(case, [name])) for case in project.cases())
        print(f"{name:16} {time.process_time() - began:5.1f} s, and finds {found:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tune", action="store_true", help="try thresholds on Django and Oscar")
    parser.add_argument("--speed", action="store_true", help="time 20,000 strings instead")
    args = parser.parse_args()
    if args.speed:
        return time_many(strings_of(args.folder))
    if args.tune:
        return tune([each for name in TUNED_ON for each in plantings(args.folder, name)])
    for names in (TUNED_ON, REPORTED_ON):
        planted = [each for name in names for each in plantings(args.folder, name)]
        print(*names, measured(planted), sep="\n")
        print("With no model", measured(planted, compared=lambda _: None), sep="\n")
    return None


if __name__ == "__main__":
    main()
