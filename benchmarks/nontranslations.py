"""How often a right translation is taken for a draw that is none, and a planted one is caught.

python -m benchmarks.nontranslations NTREX_FOLDER

It reads NTREX's second half (15,952 texts, into English and out of it) and 800 model-written
interface strings. The rule for names was chosen with those strings in view.
"""

import argparse
import csv
from collections import Counter
from itertools import permutations
from pathlib import Path

from benchmarks.reasons_planting import read
from s3e_core.nontranslations.draws import Detector
from s3e_core.text.languages import Pair

STRINGS = Path(__file__).with_name("reasons_strings.tsv")


def report(title: str, texts: dict[str, list[str]]) -> None:
    """Each language out of English and into it. The other languages take turns."""
    found: dict[str, Counter[str]] = {name: Counter() for name in ("right", "copy", "other")}
    for pair in (Pair(*both) for both in permutations(texts, 2) if "en" in both):
        others = [language for language in texts if language not in pair]
        for at, source in enumerate(texts[pair.source]):
            other = texts[others[at % len(others)]][at]
            given = {"right": texts[pair.target][at], "copy": source, "other": other}
            for name, text in given.items():
                found[name][Detector(source.strip(), pair).kind(text.strip()) or "passed"] += 1
    for name, kinds in found.items():
        share = 1 - kinds["passed"] / kinds.total()
        listed = ", ".join(f"{kind} {count}" for kind, count in kinds.most_common())
        print(f"{title}, {name}: {share:.2%} of {kinds.total():,} set aside ({listed})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ntrex", type=Path)
    report("NTREX", {code: lines[1000:] for code, lines in read(parser.parse_args().ntrex).items()})
    with STRINGS.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    report("Interface strings", {code: [row[code] for row in rows] for code in rows[0]})
