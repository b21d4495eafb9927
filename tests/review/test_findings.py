"""The seams for finders and judges, and how their findings are stored."""

from dataclasses import replace

import numpy as np
import pytest
from support import job_rows, page

import s3e_core
from s3e_core.config.settings import Column
from s3e_core.review.dashboard import desk
from s3e_core.review.findings.catalog import FINDERS, Finder, Reads
from s3e_core.review.findings.records import Finding, Severity
from s3e_core.review.judges.kinds import JUDGES, JudgeKind
from s3e_core.review.triage.workbench import Review

CALM = Column("calm", "Calm", "How few exclamation marks it has.", higher_is_better=True)


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setitem(JUDGES, "toy", JudgeKind(label="Toy", module="toy_judge", columns=(CALM,)))


@pytest.fixture
def run(scored):
    """The last eight translations have one to eight exclamation marks, and are the worse for it."""
    rows = job_rows(24)
    for at, row in enumerate(rows):
        marks = max(at - 15, 0)
        row |= {
            "hypothesis": f"Das rote Haus steht bei {row['source'].split()[-1]}" + "!" * marks,
            "quality": at % 2 - 2 * marks,
        }
    return scored(rows)


@pytest.fixture
def cards(monkeypatch):
    def of_page(**query):
        found = []
        monkeypatch.setattr(desk, "show", lambda _run, cards, *_: found.extend(cards))
        page("review", run="run", share="100", **query)
        return found

    return of_page


@pytest.mark.slow
def test_a_new_judge_shows_in_export_evaluate_the_queue_and_a_card(toy, run, s3e, cards):
    assert "finds fault with 8" in s3e("judge", "run", "toy").err
    last = s3e("export", "run", "--format", "jsonl").rows[-1]
    assert (last["calm"], last["reasons"]) == (-8, ["shouting"])
    evaluated = {row["measure"]: row for row in s3e("evaluate", "run", "--json").json}
    assert evaluated["calm"]["spearman"] > 0.8
    assert "Calm" in " ".join(each.value for each in page("evaluate", run="run").markdown)
    run = s3e_core.open_run("run")
    assert run.queue(share=1, measure="calm")["id"][:2].tolist() == ["s23", "s22"]
    assert set(run.queue(share=1)["reasons"][:8]) == {"Raised voice"}
    first = cards(measure="calm")[0]
    assert "Raised voice</span> It shouts." in first["body"]
    assert first["body"].count("<mark>") == 1


def test_a_judge_takes_the_top_of_the_queue_and_goes_on_from_there(toy, run):
    top, steps = run.queue(share=0.25).index, []
    for _ in range(2):  # its own findings must not move the second job's rows
        judged = s3e_core.judge("run", "toy", share=0.25)
        assert set(judged.table()["calm"].dropna().index) == set(top)
    assert set(judged.queue(share=1, measure="calm").index[:6]) == set(top)
    whole = s3e_core.judge("run", "toy", progress=steps.append)
    assert steps[0].note == "18 to judge."
    assert whole.table()["calm"].notna().all()
    other = s3e_core.judge("run", "toy", model="other", share=0.25)
    assert other.table()["calm"].count() == 6


def test_a_judged_run_is_packed_and_opens_without_its_judge(toy, run, s3e, tmp_path):
    s3e_core.judge("run", "toy")
    del JUDGES["toy"]
    assert s3e("pack", "run", "-o", tmp_path / "run.zip").status == 0
    assert s3e("import", tmp_path / "run.zip", "--name", "copy").status == 0
    copy = s3e_core.open_run("copy")
    assert copy.queue(share=1, measure="calm").iloc[0][["id", "reasons"]].tolist() == [
        "s23",
        "Raised voice",
    ]
    copy.switch_checks(off="shouting")
    assert not any(copy.table()["reasons"])


def longest(project):
    return max(len(case.translation) for case in project.cases())


def outgrown(case):
    if len(case.translation) == case.project.once(longest):
        yield Finding("No other is as long.", (), ((0, 3),))


@pytest.mark.slow
def test_a_new_finder_may_read_the_other_segments(run, monkeypatch, cards):
    monkeypatch.setitem(
        FINDERS, "longest", Finder("Longest", Severity.REASON, outgrown, Reads.PROJECT)
    )
    assert not any(s3e_core.open_run("run").table()["reasons"])
    run = s3e_core.resume("run")
    assert run.table()["reasons"].tolist() == [[]] * 23 + [["longest"]]
    assert run.queue(share=1).iloc[0]["why"] == "Longest: No other is as long."
    assert "No other is as long." in cards()[0]["body"]


@pytest.mark.parametrize("reads", [Reads.TEXT, Reads.MODELS])
def test_findings_are_stored_until_their_finder_has_a_new_version(scored, monkeypatch, reads):
    def says(sentence, version):
        finder = Finder("Toy", Severity.CAUTION, lambda _: [Finding(sentence)], reads, version)
        monkeypatch.setitem(FINDERS, "toy", finder)

    def shown():
        return [f.sentence for f in Review(s3e_core.open_run("run")).findings(0)]

    says("first", 1)
    scored(job_rows(2))
    says("second", 1)
    s3e_core.resume("run")
    assert shown() == ["first"]
    says("second", 2)
    assert shown() == (["second"] if reads is Reads.TEXT else ["first"])
    s3e_core.resume("run")
    says("third", 2)
    assert shown() == ["second"]


@pytest.mark.parametrize("content", [None, b"garbled"])
def test_lost_findings_are_found_again(scored, content):
    row = job_rows(1)[0] | {"hypothesis": "Das Haus ist rot rot rot rot rot"}
    path = scored([row]).path / "findings.parquet"
    path.write_bytes(content) if content else path.unlink()
    assert s3e_core.open_run("run").table()["reasons"].tolist() == [["repetition"]]


def test_a_finder_that_raises_costs_one_segment_one_finding(scored, monkeypatch):
    def fragile(case):
        return [Finding(f"{1 / case.row}")]

    monkeypatch.setitem(FINDERS, "links_differ", replace(FINDERS["links_differ"], find=fragile))
    rows = job_rows(2)
    rows[0]["source"] += " {n}"
    table = scored(rows).table()
    assert table[["checks", "reasons", "cautions"]].to_numpy().tolist() == [
        [["placeholders_differ"], ["not_checked"], []],
        [[], [], ["links_differ"]],
    ]


def test_a_mark_has_its_time_and_may_have_an_author(run):
    run.mark("s0", "fine", by="Ana")
    run.mark("s1", "wrong")
    signed, unsigned = s3e_core.open_run("run").annotations.marks.values()
    assert (signed.author, unsigned.author) == ("Ana", None)
    age = np.datetime64("now") - np.datetime64(signed.time.removesuffix("+00:00"))
    assert 0 <= age.astype(int) < 600
