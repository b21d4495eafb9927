"""Is it easier to translate out of English than into it? XMI on a random sample of sentences.

    python -m benchmarks.out_of_english en=FILE de=FILE fr=FILE es=FILE \\
        --segments 20 --precision fast    # 15 minutes on one AVX2 core

With the source, SmolLM3-3B spends 70 bits out of English and 71 into it. Without, it spends 150 on
English and 177 on the others. On three sentences, fast precision moved XMI by +4.4, −3.2 and −0.7
bits. The manual's row for flan-t5-base is `s3e xmi --limit 200 --precision fast` on NTREX's
English, German, French and Romanian.
"""

import argparse
import random
import tempfile
from pathlib import Path

import s3e_core
from s3e_core.config.settings import PRECISIONS
from s3e_core.models.catalog import CHAT_MODEL
from s3e_core.pipeline.hardware import tune_process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="LANG=FILE")
    parser.add_argument("--model", default=CHAT_MODEL.id)
    parser.add_argument("--segments", type=int, default=200)
    parser.add_argument("--precision", choices=PRECISIONS)
    args = parser.parse_args()
    tune_process()

    files = dict(word.split("=", 1) for word in args.files)
    pairs = [f"{a}-{b}" for a in files for b in files if a != b and "en" in (a, b)]
    with tempfile.TemporaryDirectory() as folder:
        shuffled = {language: Path(folder, language) for language in files}
        for language, path in files.items():
            lines = Path(path).read_bytes().splitlines()
            random.Random(0).shuffle(lines)  # a test set's first lines are all of one article
            shuffled[language].write_bytes(b"\n".join(lines))
        result = s3e_core.xmi(
            shuffled,
            name=f"out-of-english-{args.segments}",
            model=dict.fromkeys(pairs, args.model),
            precision=args.precision,
            limit=args.segments,
            progress=print,
        )
    print(result.table[["src", "tgt", "h_lm", "h_mt", "xmi"]].round(1), result.around().round(1))
    print(result.summary(), *result.notes, *result.warnings, sep="\n")


if __name__ == "__main__":
    main()
