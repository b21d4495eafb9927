import csv
import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import drawn_rows, job_rows, page
from test_verdict import naive_holm

from s3e_core.review.systems import ranking as systems
from s3e_core.review.systems.agreement import agreement

SURPRISALS = {"deepl": 4.0, "google": 4.1, "gpt": 9.0}
BY = ("--measure", "surprisal_total")


def system_rows(count=12, quality=(3, 2, 1)):
    """Each system's translation is its own, and as surprising as `SURPRISALS` says."""
    rng = np.random.default_rng(1)
    return [
        row
        | {"system": system, "hypothesis": f"{row['hypothesis']} {number} {system}"}
        | {"hypothesis_logprob": -rng.normal(mean, 0.7), "quality": rng.normal(score, 0.3)}
        for number, row in enumerate(drawn_rows(count, draws=2))
        for (system, mean), score in zip(SURPRISALS.items(), quality, strict=True)
    ]


@pytest.mark.slow
def test_means_and_tests_agree_with_the_export(s3e, scored):
    scored(system_rows())
    table = pd.DataFrame(s3e("export", "run", "--format", "jsonl").rows)
    wide = table.pivot(index="source", columns="system", values="surprisal_total")
    ranked = s3e("systems", "run", *BY, "--json").json
    assert [row["system"] for row in ranked] == wide.mean().sort_values().index.tolist()
    for row in ranked:
        values = wide[row["system"]]
        expected = (12, values.mean(), *stats.ttest_1samp(values, 0).confidence_interval())
        assert (row["n"], row["mean"], row["low"], row["high"]) == pytest.approx(expected)
    assert [(row["beats"], row["beaten_by"]) for row in ranked] == [(1, 0), (1, 0), (0, 2)]

    pairs = s3e("systems", "run", *BY, "--show", "pairs", "--json").json
    sides = [(wide[pair["first"]], wide[pair["second"]]) for pair in pairs]
    raw = [stats.ttest_rel(*side).pvalue for side in sides]
    assert [pair["p"] for pair in pairs] == pytest.approx(naive_holm(raw), abs=0, rel=1e-6)
    assert [(pair["wins"], pair["ties"], pair["losses"]) for pair in pairs] == [
        ((ours < theirs).sum(), 0, (ours > theirs).sum()) for ours, theirs in sides
    ]


@pytest.mark.slow
def test_a_lead_that_could_be_chance_is_not_called_clear(scored):
    rows = system_rows()
    rows = [row | {"quality": row["hypothesis_logprob"]} for row in rows]
    run = scored(rows)
    run.set_direction("quality", lower_is_better=False)  # these rows' doubt is noise
    said = systems.rank(run).verdict
    assert said.endswith("gpt is clearly the worst.")
    assert "clearly ahead of 1 of the other 2" in said
    assert "could be chance" in said
    two = scored([row for row in rows if row["system"] != "google"], "two")
    two.set_direction("quality", lower_is_better=False)
    assert "deepl is clearly ahead of gpt (p < 0.001)" in systems.rank(two).verdict
    cheap = systems.rank(two, BY[1])
    assert (cheap.worst, cheap.pairs["p"][0] < 0.001) == (None, True)
    assert "names no winner" in cheap.verdict


def sound_rows(count):
    return [
        row | {"system": system, "hypothesis": f"Das rote Haus steht {place}"}
        for row in job_rows(count)
        for system, place in zip(SURPRISALS, ("dort", "hier", "da"), strict=True)
    ]


def test_it_leads_with_people_else_a_strong_judge_else_findings(scored, write):
    run = scored(sound_rows(10))
    assert run.systems().yardstick.name == "findings"
    scores = [f"{at % 3 + at / 100}" for at in range(30)]
    run.label(write("some.txt", scores[:15] + ["nan"] * 15), "some", predictor=True)
    assert run.systems().yardstick.name == "findings"
    assert "names no winner" in run.systems("some").verdict
    run.label(write("kiwi.txt", scores), "kiwi", predictor=True)
    assert "By kiwi (higher is better), gpt is clearly ahead" in run.systems().verdict
    assert "a model's opinion" in run.systems().warnings[0]
    run.label(write("people.txt", scores[::-1]), "people")
    assert "By people (higher is better), deepl is clearly ahead" in run.systems().verdict


@pytest.mark.parametrize(
    ("fault", "count", "worst"),
    [(" rot rot rot rot rot", 30, "gpt"), (" rot rot rot rot rot", 9, None), (" {n}", 9, "gpt")],
)
def test_findings_name_the_worst_on_a_wide_gap_or_on_failed_checks(scored, fault, count, worst):
    rows = sound_rows(100)
    for row in rows[2::3][:count]:
        row["hypothesis"] += fault
    run = scored(rows)
    run.switch_checks(off="inconsistent")  # many sources share one translation here
    ranking = run.systems()
    assert ranking.table[["mean", "beaten_by"]].iloc[-1].tolist() == [count, 2]
    assert ranking.worst == worst
    assert ranking.verdict.startswith("gpt is clearly the worst" if worst else "No system is")


def test_few_findings_are_neither_certain_nor_negative(scored):
    rows = sound_rows(15)
    rows[2]["hypothesis"] += " {n}"
    run = scored(rows)
    run.switch_checks(off="inconsistent")
    table = run.systems().table
    assert table["mean"].tolist() == pytest.approx([0, 0, 100 / 15])
    assert table["low"].tolist() == [0, 0, 0]
    assert table["high"][0] == pytest.approx(21.8, abs=0.01)  # (1 - 0.218) ** 15 is 0.025


def test_only_shared_sources_are_compared(s3e, scored):
    rows = system_rows()
    kept = [row for row in rows[3:] if row["system"] == "deepl"]
    scored([rows[0] | {"hypothesis_logprob": -900}, *rows[2:]][::-1])
    outcome = s3e("systems", "run", *BY, "--json")
    means = {row["system"]: (row["n"], row["mean"]) for row in outcome.json}
    assert means["deepl"] == pytest.approx((11, -np.mean([r["hypothesis_logprob"] for r in kept])))
    assert "2 more segments" in outcome.err


def test_equal_translations_tie_and_faults_are_counted(s3e, scored):
    rows = [row for row in system_rows(6) if row["system"] == "deepl"]
    copies = [row | {"system": "copy"} for row in rows]
    copies[4] |= {"hypothesis": "", "hypothesis_logprob": -50}
    scored(rows + copies)
    (pair,) = s3e("systems", "run", *BY, "--show", "pairs", "--json").json
    assert [pair[key] for key in ("first", "wins", "ties", "losses")] == ["deepl", 1, 5, 0]
    best, worst = s3e("systems", "run", *BY, "--json").json
    assert (best["failed_checks"], worst["failed_checks"], worst["checks"]) == (
        0,
        1,
        {"empty_translation": 1},
    )
    (found,) = s3e("systems", "run", *BY, "--between", "copy", "deepl", "--json").json
    assert (found["segment_first"], found["segment_second"]) == (11, 5)
    assert (found["translation_first"], found["source"]) == ("", rows[4]["source"])
    assert found["lead"] == pytest.approx(-50 - rows[4]["hypothesis_logprob"])


def test_the_largest_differences_come_first(scored):
    run = scored(system_rows())
    leads = systems.differing(run, systems.rank(run, BY[1]), "deepl", "google")["lead"]
    assert leads.abs().is_monotonic_decreasing
    assert leads.min() < 0 < leads.max()


@pytest.mark.slow
def test_every_ranking_warns_of_the_stand_in(s3e, scored):
    rows = system_rows(quality=(2, 1, 3))
    scored(rows)
    said = s3e("systems", "run", *BY).err
    assert "favours text like its own" in said
    assert "of the 3 pairs" in said
    assert "so go by your scores" in said
    assert "stand-in" in s3e("systems", "run", *BY, "--format", "latex").out
    assert "stand-in" not in s3e("systems", "run", "--measure", "quality").err
    scored(rows[::3], "a")
    scored(rows[2::3], "b")
    assert "favours text like its own" in s3e("compare", "a", "b").err


def test_agreement_with_people_by_hand(s3e, scored):
    rows = system_rows(quality=(2, 1, 3))
    for row in rows:
        row["hypothesis_logprob"] -= 2 * (row["system"] == "google")
    run = scored(rows)
    found = agreement(run).set_index("measure").loc["surprisal_total"]
    # People put gpt first and the measure puts it last. Both put deepl above google.
    assert found[["agreement", "pairs"]].tolist() == pytest.approx([1 / 3, 3])
    s3e("direction", "run", "quality", "lower")
    assert agreement(run).set_index("measure")["agreement"][BY[1]] == pytest.approx(2 / 3)
    ranked = s3e("systems", "run", "--measure", "quality", "--json").json
    assert [(row["system"], round(row["mean"])) for row in ranked] == [
        ("google", 1),
        ("deepl", 2),
        ("gpt", 3),
    ]


def test_names_stay_text(s3e, scored):
    names = dict(zip(SURPRISALS, ("=1+1", "007", "None"), strict=True))
    scored([row | {"system": names[row["system"]]} for row in system_rows(4)])
    rows = csv.DictReader(io.StringIO(s3e("systems", "run", "--format", "csv").out))
    assert {row["system"] for row in rows} == {"'=1+1", "007", "None"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (slice(0, 9, 3), (), "one system"),
        (slice(2, 5), (), "share 0 source"),
        (slice(9), ("--measure", "bleu"), "surprisal_total"),
        (slice(9), ("--between", "deepl", "bing"), "bing"),
        (slice(9), ("--show", "agreement", "--against", "comet"), "comet"),
    ],
)
def test_what_cannot_be_ranked_is_explained(s3e, scored, rows, options, words):
    scored(system_rows(3)[rows])
    assert s3e("systems", "run", *options).refused(words)


def test_a_measure_that_never_sees_the_translations_names_no_winner(scored):
    run = scored(system_rows(4))
    ranking = systems.rank(run, "s3e_chrf")
    assert "all systems are level" in ranking.verdict
    assert "not at the systems'" in ranking.warnings[0]


@pytest.mark.slow
def test_a_run_with_no_translator_is_ranked_and_evaluated(s3e, scored, tiny):
    rows = [
        {k: row[k] for k in ("source", "hypothesis", "system", "quality")} for row in system_rows(4)
    ]
    run = scored(rows, model="none", embedder=tiny("embedder"), similarities=("embedding",))
    free = {"source_distance", "source_coverage", "translation_support"}
    assert free <= {row["measure"] for row in s3e("evaluate", "run", "--json").json}
    table = agreement(run)
    assert free <= set(table["measure"])
    assert not table["needs_translator"].any()
    means = [
        row["mean"] for row in s3e("systems", "run", "--measure", "source_coverage", "--json").json
    ]
    assert means == sorted(means, reverse=True)
    assert "needs no stand-in" in s3e("systems", "run", "--measure", "doubt").err
    assert "needs no stand-in" in s3e("compare", "run", "run").err


@pytest.mark.slow
def test_the_page_says_which_way_scores_point_and_can_turn_them(scored):
    scored([row | {"hter": -row.pop("quality")} for row in system_rows(6)])
    app = page("systems", run="run", measure="hter")
    assert "(higher is better), gpt is clearly ahead" in app.info[0].value.replace("\\", "")
    app.checkbox[0].check().run()
    assert "(lower is better), deepl is clearly ahead" in app.info[0].value.replace("\\", "")


@pytest.mark.slow
def test_the_page_opens_on_what_people_say(scored):
    scored(system_rows(6, quality=(1, 2, 3)))
    assert "gpt is clearly ahead" in page("systems", run="run").info[0].value
    people, measure = page("systems", run="run", measure=BY[1]).info[0].value.split("\n\n")
    assert "gpt is clearly ahead" in people
    assert measure.startswith("By Total surprisal")


def broken_run(scored, write):
    """gpt loses its placeholders, and HTER knows. Gives the run and a file of HTER."""
    rows = sound_rows(20)
    for row in rows[2::3]:
        row["hypothesis"] += " {n}"
    hter = [f"{(0.1, 0.2, 0.8)[at % 3] + at / 1000}" for at in range(60)]
    return scored(rows), write("hter.txt", hter)


@pytest.mark.parametrize("predictor", [False, True])
def test_scores_that_favour_the_broken_engine_get_a_question(s3e, scored, write, predictor):
    run, hter = broken_run(scored, write)
    run.label(hter, "edits", predictor=predictor)
    ranking = run.systems()
    assert ranking.verdict.startswith("These scores seem to run backwards")
    assert (ranking.worst, ranking.warnings[0]) == (None, ranking.question)
    said = s3e("systems", "run").err
    assert "`s3e direction run edits lower`" in said
    assert "clearly ahead" not in said + s3e("systems", "run", "--measure", "findings").err
    s3e("direction", "run", "edits", "higher")
    assert "gpt is clearly ahead" in run.systems().verdict
    run.label(hter, "edits", predictor=predictor)  # a confirmation is of those scores alone
    assert run.systems().question
    run.label(hter, "edits", predictor=predictor, lower_is_better=True)
    assert (run.systems().question, run.systems().worst) == (None, "gpt")


def test_scores_that_rise_with_doubt_get_a_question_though_no_engine_is_broken(scored):
    rows = [
        row | {"system": system, "quality": row["quality"] + lead}
        for row in drawn_rows(40)
        for system, lead in (("a", 0), ("b", 0.1))
    ]
    assert "b is clearly ahead" in scored(rows).systems().verdict
    turned = scored([row | {"quality": -row["quality"]} for row in rows], "turned")
    assert turned.systems().verdict.endswith("the run's own measures doubt. Is lower better?")
