"""XMI with flan-t5-base: our batched scoring against a loop over single sentences.

Sentences with a character that the model lacks are timed, but not compared: for a quotation mark
or a dash we give it the plain one, where the loop gives it the unknown token.
"""

import argparse
import tempfile
from functools import partial

import numpy as np

import s3e_core
from benchmarks import harness
from s3e_core.config.settings import PRECISIONS
from s3e_core.models import prompts
from s3e_core.text.languages import Pair

MODEL = "google/flan-t5-base"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="LANG=FILE")
    parser.add_argument("--segments", type=int, default=32)
    args = parser.parse_args()
    harness.start()
    from transformers import AutoTokenizer

    from benchmarks.peers import Generate

    files = dict(word.split("=", 1) for word in args.files)
    seconds, results = {}, {}
    with tempfile.TemporaryDirectory() as home:  # an empty cache
        for precision in PRECISIONS:
            options = {
                "model": MODEL,
                "precision": precision,
                "limit": args.segments,
                "device": "cpu",
            }
            work = partial(s3e_core.xmi, files, name=precision, workspace=home, **options)
            seconds[precision], result = harness.timed(work)
            assert result.run is not None
            directions = result.run.directions
            results[precision] = {pair: result.run.sentences(*pair) for pair in directions}

    def naive() -> dict[Pair, np.ndarray]:
        """It too loads the model on the clock, and scores each language-model term only once."""
        plain, h_lm, xmi = Generate(MODEL), {}, {}
        for pair, rows in results["exact"].items():
            if pair.target not in h_lm:
                h_lm[pair.target] = [
                    plain.bits(prompts.sourceless(pair), r) for r in rows["reference"]
                ]
            asked = (prompts.fill(prompts.FLAN_PROMPT, pair, source) for source in rows["source"])
            h_mt = [plain.bits(*sides) for sides in zip(asked, rows["reference"], strict=True)]
            xmi[pair] = np.subtract(h_lm[pair.target], h_mt)
        return xmi

    seconds["a naive loop"], expected = harness.timed(naive)
    harness.report(
        seconds, args.segments, [(precision, "a naive loop") for precision in PRECISIONS]
    )
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    texts = zip(*(rows["reference"] for rows in results["exact"].values()), strict=True)
    is_known = [tokenizer.unk_token_id not in tokenizer.encode(" ".join(own)) for own in texts]
    print(f"{sum(is_known)} sentences are compared")
    for precision, found in results.items():
        gaps = np.array([(found[pair]["xmi"] - own)[is_known] for pair, own in expected.items()])
        print(
            f"{precision}: a sentence's XMI differs by {np.abs(gaps).max():.4f} bits at most, "
            f"and a direction's by {np.abs(gaps.mean(axis=1)).max():.4f}"
        )


if __name__ == "__main__":
    main()
