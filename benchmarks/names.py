"""How well each way finds the names that are bracketed in `names.tsv`, which a model wrote.

Its even rows tuned the carrying, and its odd rows are reported. The example's sentences with no
names are split alike. A name counts only if both of its edges are right.

    python -m benchmarks.names --tagger de de_core_news_sm --tagger en en_core_web_sm

F1 on the reported half, which has 54 to 59 names, and 36 sentences in Chinese:

                                                 en-de   en-fr   en-zh   Into English
    bert-base-NER, carried                       0.89    0.92    0.53
    bert-base-NER, checked                       0.57    0.66            0.93
    bert-base-NER, raw                           0.40    0.64            0.93
    en_core_web_sm, carried                      0.70    0.85    0.53
    The target's small spaCy pipeline, checked   0.79                    0.87
    The same, raw                                0.76                    0.72
"""

import argparse
import re
from pathlib import Path

import pandas as pd

from s3e_core.config.paths import DATA
from s3e_core.config.settings import DEFAULT_EMBEDDER, Settings
from s3e_core.records.draws import Span
from s3e_core.runtime.hub import resolve
from s3e_core.similarity import names
from s3e_core.similarity.embedder import Embedder
from s3e_core.similarity.entities import ENGLISH, load_tagger, resolve_tagger
from s3e_core.text.markup import strip_markup

PAIRS = ("en-de", "en-fr", "en-zh", "de-en", "fr-en", "zh-en")


def labelled(half: int) -> pd.DataFrame:
    example = pd.read_csv(DATA / "example.tsv", sep="\t").query("kind != 'names'")
    written = pd.read_csv(Path(__file__).with_name("names.tsv"), sep="\t")
    return pd.concat([written, example[["en", "de", "fr"]].map(strip_markup)])[half::2]


def plain(text: str) -> str:
    return re.sub(r"[][]", "", text)


def bracketed(text: str) -> set[Span]:
    found = enumerate(re.finditer(r"\[.*?\]", text))
    return {(name.start() - 2 * n, name.end() - 2 * n - 2) for n, name in found}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tagger", nargs=2, action="append", metavar=("LANGUAGE", "NAME"))
    parser.add_argument("--tune", action="store_true", help="report the tuning half instead")
    args = parser.parse_args()
    table = labelled(0 if args.tune else 1)
    embedder = Embedder(resolve(DEFAULT_EMBEDDER), Settings(), "cpu")
    tagged = {}
    # The English tagger is also tried on German and French, which it was not trained on.
    for language, name in [*((code, ENGLISH) for code in ("en", "de", "fr")), *(args.tagger or ())]:
        texts = table[language].dropna().map(plain).tolist()
        found = load_tagger(resolve_tagger(name), language, "fast", "cpu").tag(texts)
        tagged[language, Path(name).name] = dict(zip(texts, found, strict=True))
    rows = []
    for pair in PAIRS:
        source, target = pair.split("-")
        both = table[[target, source]].dropna()
        texts = list(both.map(plain).itertuples(index=False, name=None))
        right = {(at, span) for at, text in enumerate(both[target]) for span in bracketed(text)}
        _, aligned = embedder.embed_and_align(texts)
        ways = {}
        for (language, name), marks in tagged.items():
            if language == target:
                ways[name, "raw"] = [marks[t] for t, _ in texts]
                ways[name, "checked"] = [
                    names.checked(t, s, marks[t], aligned[t, s], target) for t, s in texts
                ]
            elif language == source == "en":
                ways[name, "carried"] = [
                    names.carried(t, s, marks[s], aligned[t, s]) for t, s in texts
                ]
        for way, each in ways.items():
            spans = {(at, (e.start, e.end)) for at, own in enumerate(each) for e in own}
            hits = len(spans & right)
            scores = hits / len(spans), hits / len(right), 2 * hits / (len(spans) + len(right))
            rows.append((pair, *way, len(texts), len(right), *scores))
    columns = ["pair", "tagger", "way", "sentences", "names", "precision", "recall", "f1"]
    print(pd.DataFrame(rows, columns=columns).round(2).to_string(index=False))


if __name__ == "__main__":
    main()
