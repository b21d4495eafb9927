"""How often plain sentences show one meaning, and ambiguous ones name their ambiguous word.

The sentences in meanings.tsv are model-written. α is swept on their tuning half alone, and the
report half is judged at the default α. Runs are kept in the workspace, and scored only once.
"""

import argparse
import time
from pathlib import Path, PurePath

import numpy as np
import pandas as pd

import s3e_core
from benchmarks import harness
from s3e_core.meanings.corpus import glossary, run_meanings_alpha, segment_meanings
from s3e_core.meanings.records import SCATTERED
from s3e_core.store.run import Run

SENTENCES = pd.read_csv(Path(__file__).with_suffix(".tsv"), sep="\t")
EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def judged(run: Run, half: str, alpha: float) -> dict[str, float]:
    """Counts of sentences. A split is right if it names the ambiguous word and no other."""
    rows = SENTENCES.index[SENTENCES["split"] == half].tolist()
    found = {row: segment_meanings(run, row, alpha) for row in rows}
    plain = [found[row] for row in rows if SENTENCES["kind"][row] == "plain"]
    named = [
        (found[row].source_words, SENTENCES["word"][row])
        for row in rows
        if SENTENCES["kind"][row] == "ambiguous" and found[row].splits
    ]
    return {
        "alpha": alpha,
        "plain": len(plain),
        "one meaning": sum(not own.splits and own.other <= SCATTERED for own in plain),
        "ambiguous": len(rows) - len(plain),
        "split": len(named),
        "right word": sum(words == (word,) for words, word in named),
        "no word": sum(not words for words, _ in named),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embedder", default=EMBEDDER)
    parser.add_argument("--workspace")
    args = parser.parse_args()
    run = s3e_core.score(
        SENTENCES["source"].tolist(),
        name=f"meanings-{PurePath(args.embedder).name}",
        pair="en-de",
        model=harness.MODEL,
        embedder=args.embedder,
        workspace=args.workspace,
        device="cpu",
    )
    default = run_meanings_alpha(run)
    sweep = [judged(run, "tuning", alpha) for alpha in default + np.arange(-0.75, 1, 0.25)]
    print("Tuning half", pd.DataFrame(sweep).to_string(index=False), sep="\n")
    report = pd.DataFrame([judged(run, "report", default)])
    print("Report half", report.to_string(index=False), sep="\n")
    began = time.process_time()
    glossary(run)
    print(f"The glossary takes {(time.process_time() - began) / len(run):.4f} s a segment")


if __name__ == "__main__":
    main()
