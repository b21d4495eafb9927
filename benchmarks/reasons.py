"""How often each planted error gets its reason, and how often a human translation gets any.

    python -m benchmarks.reasons NTREX_FOLDER [--embedder NAME] [--tune] [--lines N] [--cache FILE]

With `--tune` it reads the first half of NTREX and prints the embedder's row for
`similarity/embedders.py`. Without, it reads the second half, and uses the stored row.

Each pair has 80 of each error, and 40 lost sentences. The pairs are en-de, en-fr, en-zh, en-ar,
es-en, ro-en, et-en and ne-en. Chatter comes in six model-written forms.
"""

import argparse
import csv
import pickle
from collections.abc import Iterable
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import reasons_planting as planting
from benchmarks.reasons_planting import Planted
from s3e_core.config.settings import DEFAULT_EMBEDDER, Settings
from s3e_core.nontranslations.seen import Seen
from s3e_core.records.draws import Alignment
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.catalog import FINDERS, explained, find, quick_finders
from s3e_core.review.findings.gaps import gap
from s3e_core.review.findings.records import Finding
from s3e_core.runtime.hub import resolve
from s3e_core.similarity.embedders import Calibration, calibration_for, language_warning
from s3e_core.similarity.embedding import cosine_matrix
from s3e_core.text.languages import Pair, parse_pair
from s3e_core.text.markup import strip_markup

PAIRS = list(map(parse_pair, "en-de en-fr en-zh en-ar es-en ro-en et-en ne-en".split()))
UNALIGNED = ("repetition", "chatter")  # their reasons read no alignment
TUNING_STRINGS = 60  # the first rows of reasons_strings.tsv
Item = tuple[Pair, Planted]
Aligned = dict[tuple[str, str], tuple[tuple, float]]  # by (translation, source)


def key(planted: Planted) -> tuple[str, str]:
    return strip_markup(planted.translation).strip(), strip_markup(planted.source).strip()


def align(items: Iterable[Item], embedder: str, cache: Path | None) -> Aligned:
    done: Aligned = pickle.loads(cache.read_bytes()) if cache and cache.exists() else {}
    wanted = {key(planted) for _, planted in items if planted.kind not in UNALIGNED}
    if new := sorted(wanted - done.keys()):
        from s3e_core.similarity.embedder import Embedder

        embedded, aligned = Embedder(resolve(embedder), Settings(), "cpu").embed_and_align(new)
        for texts in new:
            similarity = cosine_matrix([embedded[text] for text in texts])[0, 1]
            done[texts] = tuple(aligned[texts]), float(similarity)
        if cache:
            cache.write_bytes(pickle.dumps(done))
    return done


def case_of(item: Item, aligned: Aligned, calibration: Calibration | None) -> Seen:
    pair, planted = item
    translation, source = texts = key(planted)
    case = Seen.of(source, translation, pair)
    if calibration is None or texts not in aligned:
        return case
    alignment, similarity = aligned[texts]
    return case.aligned(Alignment(*alignment), similarity, calibration)


def find_reasons(seen: Seen, pair: Pair) -> list[Finding]:
    case = Case.of(seen.source.text, seen.translation.text, pair)
    vars(case)["seen"] = seen
    return explained(find(case, FINDERS.keys() - quick_finders()))


def tune(items: list[Item], aligned: Aligned) -> Calibration:
    human, unrelated = ([i for i in items if i[1].kind == k] for k in ("untouched", "unrelated"))
    chance, typical = (
        float(np.nanmean(np.concatenate([aligned[key(p)][0][1] for _, p in some])))
        for some in (unrelated, human)
    )
    cases = [case_of(item, aligned, Calibration(chance, typical, 0, 0)) for item in human]
    gaps = [gap(*sides) for c in cases for sides in permutations((c.source, c.translation))]
    most = np.quantile([found.score if found else 0 for found in gaps], 0.99)
    lowest = np.quantile([case.similarity for case in cases], 0.002)
    highest = np.quantile([aligned[key(planted)][1] for _, planted in unrelated], 0.99)
    fitted = chance, typical, most, min(lowest, highest)
    return Calibration(*(round(float(value), 2) for value in fitted))


def is_found(planted: Planted, reasons: list[Finding]) -> bool:
    """For a right translation, whether it gets any reason."""
    if planted.kind in ("untouched", "interface"):
        return bool(reasons)
    return planted.kind.split()[0] in {reason.name for reason in reasons}


def overlap(planted: Planted, reasons: list[Finding]) -> float:
    """The characters that were both planted and named as added, over those that were either."""
    named = [span for r in reasons if r.name == "addition" for span in r.translation_spans]
    if not (planted.span and named):
        return np.nan
    (start, end), (first, last) = planted.span, named[0]
    return max(min(end, last) - max(start, first), 0) / (max(end, last) - min(start, first))


def interface_strings(split: str) -> list[Item]:
    """Model-written labels, names and numbers, rightly translated from and into English."""
    with Path(__file__).with_name("reasons_strings.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [
        (Pair(source, target), Planted("interface", line, row[source], row[target]))
        for line, row in enumerate(rows)
        for source, target in permutations(row, 2)
        if "en" in (source, target) and (line < TUNING_STRINGS) == (split == "tune")
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ntrex", type=Path)
    parser.add_argument("--embedder", default=DEFAULT_EMBEDDER)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--lines", type=int, default=planting.UNTOUCHED, help="for each pair")
    parser.add_argument("--cache", type=Path, help="a file that keeps this embedder's alignments")
    parser.add_argument("--show", help="list the misses of this kind, such as untouched")
    options = parser.parse_args()
    texts, split = planting.read(options.ntrex), "tune" if options.tune else "report"
    items = [
        (pair, planted)
        for pair in PAIRS
        for plant in (planting.errors, planting.lost_sentences)
        for planted in plant(texts, pair, split, options.lines)
    ] + interface_strings(split)
    aligned = align(items, options.embedder, options.cache)
    covered = {pair for pair, _ in items if not language_warning(options.embedder, pair)}
    fitted = None
    if options.tune:
        print(fitted := tune([item for item in items if item[0] in covered], aligned))
    rows = []
    for item in items:
        pair, planted = item
        calibration = (
            (fitted or calibration_for(options.embedder, pair)) if pair in covered else None
        )
        reasons = find_reasons(case_of(item, aligned, calibration), pair)
        found = is_found(planted, reasons)
        rows.append((str(pair), planted.kind, found, overlap(planted, reasons)))
        if planted.kind == options.show and found == (planted.kind in ("untouched", "interface")):
            print(
                pair,
                planted.source,
                planted.translation,
                *(r.sentence for r in reasons),
                sep="\n  ",
            )
    table = pd.DataFrame(rows, columns=["pair", "kind", "found", "overlap"])
    strings = table[table["kind"] == "interface"]
    shares = table.drop(strings.index).pivot_table(
        "found", "kind", "pair", sort=False, margins=True
    )
    print((100 * shares).round(1).to_string())
    print(f"Interface strings with a reason: {strings['found'].sum()} of {len(strings)}")
    print(f"Added text and the words pointed at overlap by {table['overlap'].mean():.0%}.")


if __name__ == "__main__":
    main()
