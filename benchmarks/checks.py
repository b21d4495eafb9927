"""How many human translations fail a check, and how many planted faults are caught."""

import argparse
import random
import re
import time
from collections import Counter
from pathlib import Path

import pandas as pd
from babel.messages.mofile import read_mo

from s3e_core.findings.case import Case
from s3e_core.findings.catalog import FINDERS, find, found_by, quick_finders
from s3e_core.formats.file import File
from s3e_core.formats.lines import read_lines
from s3e_core.languages import Pair, parse_language
from s3e_core.markup.unit import Unit


def directions(folder: Path) -> dict[Pair, list[Unit]]:
    """Each language out of English and into it."""
    english = read_lines(File.open(folder / "newstest2019-src.eng.txt"), None)
    found = {}
    for path in sorted(folder.glob("newstest2019-ref.*.txt")):
        language, lines = parse_language(path.name.split(".")[1]), read_lines(File.open(path), None)
        out, back = Pair("en", language), Pair(language, "en")
        found[out] = [Unit(a, b, out) for a, b in zip(english, lines, strict=True)]
        found[back] = [Unit(b, a, back) for a, b in zip(english, lines, strict=True)]
    return found


def faults(unit: Unit) -> dict[str, list[str]]:
    """The sentences of each check that finds something."""
    fields = {"syntax": unit.syntax, "max_length": unit.max_length}
    extras = {"plural_numbers": list(unit.plural_numbers)}
    case = Case.of(unit.source, unit.translation, Pair(*unit.languages), extras=extras, **fields)
    return {
        each.name: [f.sentence for f in found_by(each.name, case)]
        for each in find(case, quick_finders())
    }


def verdict(unit: Unit) -> str:
    found = faults(unit)
    return (
        "failure"
        if any(FINDERS[n].severity == "failure" for n in found)
        else "caution"
        if found
        else ""
    )


def with_a_digit_changed(unit: Unit, generator: random.Random) -> Unit | None:
    """One digit of a number that both texts have."""
    in_source = re.findall("[0-9]+", unit.source)
    shared = [m for m in re.finditer("[0-9]+", unit.translation) if m[0] in in_source]
    if not shared:
        return None
    at, text = generator.randrange(*generator.choice(shared).span()), unit.translation
    digit = generator.choice([d for d in "123456789" if d != text[at]])
    return unit._replace(translation=text[:at] + digit + text[at + 1 :])


def measured(units: list[Unit]) -> dict[str, float]:
    verdicts = pd.Series(map(verdict, units))
    generator = random.Random(0)
    planted = [with_a_digit_changed(u, generator) for u in units if verdict(u) != "failure"]
    caught = Counter(verdict(unit) for unit in planted if unit)
    return {
        "fail, second half": (verdicts[len(units) // 2 :] == "failure").mean(),
        "fail, all": (verdicts == "failure").mean(),
        "caution, all": (verdicts == "caution").mean(),
        "changed digit fails": caught["failure"] / caught.total(),
        "changed digit passes": caught[""] / caught.total(),
    }


def catalogue_units(path: Path) -> list[Unit]:
    """The messages of LANGUAGE/LC_MESSAGES/NAME.mo, less its plurals."""
    pair = Pair("en", parse_language(path.parts[-3]))
    with path.open("rb") as file:
        messages = [message for message in read_mo(file) if message.id and not message.pluralizable]
    return [Unit(str(message.id), str(message.string), pair) for message in messages]


def report_catalogues(paths: list[Path]) -> None:
    units = [unit for path in paths for unit in catalogue_units(path)]
    tally = Counter(name for unit in units for name in faults(unit))
    print(f"{len(units):,} messages")
    for name in sorted(quick_finders()):
        print(f"{name:20} {tally[name] / len(units):.2%}")
    planted = [
        unit._replace(translation=re.sub("%[sd]", "", unit.translation, count=1))
        for unit in units
        if re.search("%[sd]", unit.translation) and verdict(unit) != "failure"
    ]
    caught = sum(verdict(unit) == "failure" for unit in planted)
    print(f"A lost %s or %d fails in {caught:,} of {len(planted):,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="NTREX-128's files")
    parser.add_argument("--catalogues", nargs="+", type=Path, help="gettext's .mo files as well")
    args = parser.parse_args()
    if args.catalogues:
        report_catalogues(args.catalogues)
    by_pair = directions(args.folder)
    table = pd.DataFrame({str(pair): measured(units) for pair, units in by_pair.items()}).T
    print((100 * table).round(2).to_string())
    units = [unit for units in by_pair.values() for unit in units]
    started = time.process_time()
    for unit in units:
        faults(unit)
    print(f"{(time.process_time() - started) / len(units) * 1e4:.2f} s for 10,000 segments")


if __name__ == "__main__":
    main()
