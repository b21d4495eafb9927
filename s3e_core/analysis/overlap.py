"""sacreBLEU's corpus metrics, and its paired test."""

from collections.abc import Sequence
from typing import Any, cast

import pandas as pd

# sacreBLEU's tokenisers for Japanese and Korean need MeCab, so those go by characters.
_BLEU_TOKENISERS = {"zh": "zh"} | dict.fromkeys(("ja", "ko", "th", "km", "lo", "my"), "char")


def overlap_metrics(language: str, references: Sequence[str]) -> dict[str, Any]:
    from sacrebleu.metrics import BLEU, CHRF

    tokeniser = _BLEU_TOKENISERS.get(language.split("-")[0], "13a")
    return {
        "bleu": BLEU(tokenize=tokeniser, references=[references]),
        "chrf": CHRF(word_order=2, references=[references]),
    }


def paired_test(
    own: Sequence[str], picked: Sequence[str], references: Sequence[str], language: str
) -> pd.DataFrame:
    """By metric: both scores, the p of a paired bootstrap, and sacreBLEU's signature."""
    from sacrebleu.significance import PairedTest

    systems, metrics = [("own", own), ("picked", picked)], overlap_metrics(language, references)
    signatures, results = PairedTest(systems, metrics, None, test_type="bs")()
    rows = []
    for name, signature in signatures.items():
        first, second = cast(list[Any], results[name])
        # Its bootstrap counts only larger gaps, so it would call no gap at all significant.
        p = 1.0 if first.score == second.score else second.p_value
        rows.append((name.replace("chrF2", "chrF"), first.score, second.score, p, str(signature)))
    return pd.DataFrame(rows, columns=["metric", "own", "picked", "p", "signature"])
