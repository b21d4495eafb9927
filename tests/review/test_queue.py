from support import drawn_rows

import s3e_core
from s3e_core.analysis.targets import given_target
from s3e_core.review.triage.workbench import Review
from s3e_core.text import words


def test_words_are_counted_as_translation_tools_count_them():
    assert words.words("स्टेशन कहाँ छ?") == ["स्टेशन", "कहाँ", "छ", "?"]
    assert words.count_words("Don't <b>stop</b> - 车站") == 4
    assert words.count_words('One<ph id="1"/>two<br>th<b>ree</b>') == 3


def test_the_queue_puts_failed_checks_first_and_charges_repeats_once(scored):
    def row(source, hypothesis, logprob, quality):
        return {
            "source": source,
            "hypothesis": hypothesis,
            "hypothesis_logprob": logprob,
            "quality": quality,
            "samples": [{"text": "x", "logprob": -1}],
        }

    doubtful = row("c d e", "zwei", -9, 0)
    run = scored(
        [
            row("a b", "eins", -1, 4),
            doubtful,
            row("f 7", "drei 8", -0.5, 2),
            doubtful,
            row("", "", -1, 4),
        ]
    )
    ranking = Review(run).rank("surprisal_total")
    assert ranking.table.index.tolist() == [2, 1, 3, 0]
    assert (ranking.words, ranking.skipped) == (7, 1)
    assert ranking.queue(words=5).index.tolist() == [2, 1, 3]
    assert ranking.queue(share=0.5).index.tolist() == [2]
    assert ranking.caught(given_target(run).values)["error"].tolist() == [0.2, 0.6, 1, 1]
    Review(run).mark(1, "wrong")
    assert set(s3e_core.open_run("run").annotations.marks) == {1, 3}


def test_a_translation_with_no_probability_is_still_ranked(scored):
    rows = drawn_rows(4)
    rows[3] |= {"hypothesis": "ganz falsch 0 3", "hypothesis_logprob": None}
    table = (
        Review(scored([row | {"source": a} for row, a in zip(rows, "abcd", strict=True)]))
        .rank()
        .table
    )
    assert table["score"].idxmax() == 3


def test_a_run_with_nothing_to_review_gives_an_empty_queue(s3e, scored, tmp_path):
    scored([{"source": " ", "hypothesis": "a", "samples": ["a", "b"]}])
    assert "0 of 0 segments" in s3e("review", "run", "--share", 1, "-o", tmp_path / "q.csv").err


def test_a_translation_too_long_to_score_comes_first(scored, tiny):
    rows = [{"source": "a b", "hypothesis": text} for text in ("c", "d e " * 400, "f g")]
    run = scored(rows, model=tiny("t5"), samples=4, max_length=6)
    assert "hypothesis_too_long" in run.flags[1]
    assert Review(run).rank("sequence_entropy").table.index[0] == 1
