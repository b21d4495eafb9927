"""How many human translations fail a check, and how many planted faults are caught.

It reads NTREX's 1,997 lines in 8 languages, out of English and into it, and then changes one digit
of a number that both texts have. The rules were tuned on the first half of the lines. In the worst
direction 0.50% fail, some for real errors, and 93.8% of changed digits do. On average 1.58% get
only a caution. `--catalogues FOLDER` also checks PO files, such as Sphinx's, which tuned no rule.
"""

import argparse
import random
import re
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd

from s3e_core.errors import InputError
from s3e_core.formats.file import File
from s3e_core.formats.lines import read_lines
from s3e_core.review.findings.case import Case, Project
from s3e_core.review.findings.catalog import find, quick_finders
from s3e_core.review.findings.records import Severity
from s3e_core.review.formats.po import parse, segments_of
from s3e_core.text.languages import Pair, parse_language

CHECKS = quick_finders()


def directions(folder: Path) -> dict[Pair, list[Case]]:
    """Each language out of English and into it."""
    english = read_lines(File.open(folder / "newstest2019-src.eng.txt"))
    found = {}
    for path in sorted(folder.glob("newstest2019-ref.*.txt")):
        language, lines = parse_language(path.name.split(".")[1]), read_lines(File.open(path))
        out, back = Pair("en", language), Pair(language, "en")
        found[out] = [Case.of(a, b, out) for a, b in zip(english, lines, strict=True)]
        found[back] = [Case.of(b, a, back) for a, b in zip(english, lines, strict=True)]
    return found


def verdict(case: Case) -> str:
    severities = {finding.severity for finding in find(case, CHECKS)}
    return "failure" if Severity.FAILURE in severities else "caution" if severities else ""


def with_a_digit_changed(case: Case, generator: random.Random) -> Case | None:
    """One digit of a number that both texts have."""
    in_source = re.findall("[0-9]+", case.segment.source)
    shared = [m for m in re.finditer("[0-9]+", case.translation) if m[0] in in_source]
    if not shared:
        return None
    at, text = generator.randrange(*generator.choice(shared).span()), case.translation
    digit = generator.choice([d for d in "123456789" if d != text[at]])
    return replace(case, translation=text[:at] + digit + text[at + 1 :])


def measured(cases: list[Case]) -> dict[str, float]:
    """The rules were tuned on the first half."""
    verdicts = pd.Series(map(verdict, cases))
    generator = random.Random(0)
    planted = [with_a_digit_changed(c, generator) for c in cases if verdict(c) != "failure"]
    caught = Counter(verdict(case) for case in planted if case)
    return {
        "fail, second half": (verdicts[len(cases) // 2 :] == "failure").mean(),
        "fail, all": (verdicts == "failure").mean(),
        "caution, all": (verdicts == "caution").mean(),
        "changed digit fails": caught["failure"] / caught.total(),
        "changed digit passes": caught[""] / caught.total(),
    }


def catalogue_cases(path: Path) -> list[Case]:
    """The finished translations of LANGUAGE/LC_MESSAGES/NAME.po."""
    try:
        pair = Pair("en", parse_language(path.parts[-3]))
    except InputError:
        return []
    segments = segments_of(parse(path.name, File.open(path).text))
    done = [s for s in segments if s.hypothesis and "fuzzy" not in s.extras.get("po_flags", "")]
    return list(Project(pair=pair, segments=dict(enumerate(done))).cases())


def report_catalogues(folder: Path) -> None:
    paths = sorted(folder.glob("**/LC_MESSAGES/*.po"))
    cases = [case for path in paths for case in catalogue_cases(path)]
    started = time.process_time()
    found = [{(f.name, f.severity) for f in find(case, CHECKS)} for case in cases]
    seconds = (time.process_time() - started) / len(cases) * 20_000
    languages = len({case.project.pair for case in cases})
    print(f"{len(cases):,} messages in {languages} languages, {seconds:.1f} s for 20,000")
    failing = sum(any(severity is Severity.FAILURE for _, severity in each) for each in found)
    print(f"{'any failure':20} {failing / len(cases):.2%}")
    for name, count in Counter(name for each in found for name, _ in each).most_common():
        print(f"{name:20} {count / len(cases):.2%}")
    placeholder = re.compile(r"%(\(\w+\))?[sd]")
    planted = [
        replace(case, translation=placeholder.sub("", case.translation, count=1))
        for case in cases
        if placeholder.search(case.translation) and verdict(case) != "failure"
    ]
    caught = sum(verdict(case) == "failure" for case in planted)
    print(f"A lost placeholder fails in {caught:,} of {len(planted):,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="NTREX-128's files")
    parser.add_argument("--catalogues", type=Path, help="a folder with gettext's PO files as well")
    args = parser.parse_args()
    if args.catalogues:
        report_catalogues(args.catalogues)
    by_pair = directions(args.folder)
    table = pd.DataFrame({str(pair): measured(cases) for pair, cases in by_pair.items()}).T
    table.loc["mean"] = table.mean()
    print((100 * table).round(2).to_string())


if __name__ == "__main__":
    main()
