"""How many of a project's own translations get a failure or a reason.

    pip download --no-deps --python-version 3.12.9 indico==3.3.14 && unzip indico-*.whl
    python -m benchmarks.alarms indico/translations/de_DE/LC_MESSAGES/messages-all.po

Each counts as a false alarm, even where the translation really is wrong. The strings are a
random sample, but `inconsistent` holds them against the whole catalogue, as in `s3e lint`. The run
has the default embedder and judge. It has no translator, which gives no failure or reason unless
it takes context. The rules were tuned on Django, Oscar, Wagtail, Weblate and Node-RED.
"""

import argparse
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import s3e_core
from benchmarks.checks import catalogue_cases
from s3e_core.records.test_set import Corpus
from s3e_core.review.findings.catalog import explained, find
from s3e_core.review.findings.records import Finding, Severity
from s3e_core.review.findings.stored import all_findings


def report(label: str, found: list[list[Finding]]) -> None:
    names = [{f.name for f in own if f.severity is not Severity.CAUTION} for own in found]
    kinds = Counter(name for own in names for name in own).most_common()
    print(f"{label}: {sum(map(bool, names))} of {len(names):,}", dict(kinds), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path, help="LANGUAGE/LC_MESSAGES/NAME.po")
    parser.add_argument("--strings", type=int, default=1000)
    args = parser.parse_args()
    cases = catalogue_cases(args.catalogue)
    pair, rows = cases[0].project.pair, random.Random(0).sample(range(len(cases)), args.strings)
    linted = [explained(find(cases[row])) for row in rows]
    report("lint", linted)
    segments = tuple(replace(cases[row].segment, id=str(row)) for row in rows)
    corpus = Corpus(segments=segments, name=args.catalogue.name, pair=pair)
    found = all_findings(s3e_core.score(corpus, name=f"alarms-{pair}", model="none"))
    scored = [
        [f for f in found.get(at, ()) if f.name != "inconsistent"]
        + [f for f in own if f.name == "inconsistent"]
        for at, own in enumerate(linted)
    ]
    report("A scored run", scored)


if __name__ == "__main__":
    main()
