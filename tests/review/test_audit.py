import csv
import shutil

import pandas as pd
import pytest
from support import drawn_rows, job_rows

import s3e_core
from s3e_core.errors import InputError
from s3e_core.formats.export import export
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.review.assurance import approval, audit, bounds
from s3e_core.review.findings import switches
from s3e_core.review.findings.catalog import FINDERS, Finder
from s3e_core.review.findings.records import Finding, Severity
from s3e_core.review.triage.workbench import Review
from s3e_core.store.annotations import Mark

FINE, WRONG = Mark("fine"), Mark("wrong")


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """200 segments, of which every twentieth fails a check; and a blank one."""
    rows = job_rows(201)
    for row in rows[:200:20]:
        row["source"] += " {n}"
    rows[200]["source"] = ""
    corpus = read_corpus(File("job.jsonl", export(pd.DataFrame(rows), "jsonl")), Reading())
    path = tmp_path_factory.mktemp("audited")
    options = {"pair": "en-de", "similarities": ("chrf",), "device": "cpu"}
    s3e_core.score(corpus, name="run", workspace=path, **options)
    return path


@pytest.fixture
def run(workspace, home):
    shutil.copytree(workspace, home)
    return s3e_core.open_run("run")


def audited(run, size=80, wrong=()):
    sample = audit.draw(run, size).sample
    Review(run).save({row: WRONG if row in wrong else FINE for row in sample})
    return sample


@pytest.mark.slow
def test_the_sample_is_seeded_and_has_no_marked_or_skipped_segment(s3e, run, tmp_path):
    def ids(*options):
        assert s3e("audit", "run", "-o", tmp_path / "a.csv", *options).status == 0
        with (tmp_path / "a.csv").open(encoding="utf-8-sig") as lines:
            return [row["id"] for row in csv.DictReader(lines)]

    assert s3e("audit", "run", "--json").refused("no audit yet")
    Review(run).save(dict.fromkeys(range(50), WRONG))
    assert set(ids("--size", 999)) == {f"s{row}" for row in range(50, 200)}
    assert ids("--size", 20) == ids() == ids("--size", 30, "--seed", 0)[:20]
    assert ids("--size", 20, "--seed", 1) != ids("--size", 20, "--seed", 0)
    assert "0% to 3.6% if none is wrong" in s3e("audit", "run", "--size", 100).err
    for options in (["--size", 0], ["--seed", 1], ["--size", 5, "-o", tmp_path / "a.pdf"]):
        assert s3e("audit", "run", *options).refused()
    assert len(audit.current(run).sample) == 100


def test_marks_outside_the_sample_never_enter_the_estimate(s3e, run):
    Review(run).save(dict.fromkeys(range(30), WRONG))
    sample = audited(run, 50)
    Review(run).save({sample[3]: WRONG, sample[9]: Mark("corrected", "gut")})
    Review(run).save(dict.fromkeys(set(range(30, 90)) - set(sample), WRONG))
    outcome, (low, high) = s3e("audit", "run", "--json"), bounds.interval(2, 50)
    counts = {"population": 170, "sampled": 50, "marked": 50, "wrong": 2}
    assert outcome.json == counts | {"rate": 0.04, "low": low, "high": high}
    assert "as they were at the draw" in outcome.err
    Review(run).mark(0, None)
    assert "1 unmarked segment is not covered" in s3e("audit", "run").err


def test_a_partly_marked_audit_says_so_and_assumes_nothing_of_what_was_passed_over(run):
    sample = audit.draw(run, 50).sample
    assert audit.estimate(run).rate is audit.estimate(run).high is None
    Review(run).save(dict.fromkeys(sample[:10], FINE))
    assert audit.estimate(run).high == bounds.interval(0, 10)[1]
    Review(run).save(dict.fromkeys(sample[30:40], FINE))  # the easy ones, say
    estimate = audit.estimate(run)
    assert (estimate.low, estimate.high) == (0, bounds.interval(20, 40)[1])
    assert "only partly marked: 20 of 50" in estimate.describe()


def test_a_begun_audit_grows_but_hides_no_wrong_mark(s3e, run):
    sample = audited(run, 20)
    Review(run).mark(sample[-1], "wrong")
    assert audit.draw(run, 40).sample[:20] == sample
    assert s3e("audit", "run", "--size", 19).refused("marked wrong")
    assert "(20, then 40)" in s3e("audit", "run").err
    outcome = s3e("audit", "run", "--size", 20, "--seed", 5, "--json")
    assert (outcome.json["population"], outcome.json["marked"]) == (180, 0)
    assert "(seed 0) found 1 wrong in 20" in outcome.err


def test_an_audit_of_everything_is_exact(run):
    audited(run, 200, wrong=range(10))
    estimate = audit.estimate(run)
    assert estimate.low == estimate.high == 0.05
    assert "no unread segment" in approval.propose(run, 0.2).describe()


def test_approval_takes_the_least_doubtful_and_never_a_failed_check(s3e, run):
    table = Review(run).rank().table.sort_values("score", kind="stable")
    sample = audited(run, wrong=table.index[130:])
    before = dict(run.annotations.marks)
    approved = s3e("approve", "run", "--max-error", 0.15, "--json").json["approved"]
    eligible = table[~table["checks"].astype(bool)].drop(sample, errors="ignore")["id"].tolist()
    assert 60 < len(approved) < len(eligible)
    assert set(approved) == set(eligible[: len(approved)])
    assert run.annotations.marks == before
    state = approval.review_state(run)
    assert run.texts["id"][state["approved"]].tolist() == approved
    assert state["verdict"][state["approved"]].isna().all()
    assert s3e("approve", "run", "--withdraw").status == 0
    assert not approval.approved_rows(run)


def test_with_too_few_marks_it_says_how_many_more_could_settle_it(s3e, run):
    assert s3e("approve", "run", "--max-error", 0.1).refused("no audit yet")
    audited(run, 15)
    assert s3e("approve", "run", "--max-error", 10).refused("0.05 for 5%")
    outcome = s3e("approve", "run", "--max-error", 0.1, "--json")
    assert outcome.json["approved"] == []
    assert f"Roughly {outcome.json['more_marks']} more marks" in outcome.err
    audited(run, 15 + outcome.json["more_marks"])
    assert approval.propose(run, 0.1).rows
    audited(run, 100, wrong=range(1, 200, 2))
    assert "unlikely to change" in approval.propose(run, 0.1).describe()


def test_neither_queue_marks_nor_unmarked_segments_count_in_favour(run):
    sample = audit.draw(run, 80).sample
    Review(run).save(dict.fromkeys(set(range(150)) - set(sample), FINE))
    Review(run).save(dict.fromkeys(sample[::2], FINE))
    proposed = approval.propose(run, 0.15)
    assert proposed.rows == []
    assert "partly marked" in proposed.describe()


def test_the_order_is_that_of_the_draw(run):
    audited(run, wrong=Review(run).rank().table.sort_values("score").index[130:])
    before = approval.propose(run, 0.15).rows
    refitted = Review(run).rank()
    refitted.table["score"] *= -1
    audit.draw(run, 80)
    assert approval.propose(run, 0.15).rows == before != []


def test_an_approval_lapses_with_its_evidence(run):
    audited(run)
    approved = approval.approve(run, 0.1)
    for verdict in (None, "wrong"):
        Review(run).mark(approved.fine[0], verdict)
        assert not approval.approved_rows(run)
        assert "lapsed" in approval.describe_stored(run)
    Review(run).mark(approved.fine[0], "fine")
    tolerated = len(approved.rows) // 10
    Review(run).save(dict.fromkeys(approved.rows[:tolerated], WRONG))
    assert approval.approved_rows(run) == set(approved.rows[tolerated:])
    Review(run).mark(approved.rows[-1], "wrong")
    assert not approval.approved_rows(run)


def test_an_approval_lapses_if_a_later_sample_speaks_against_it(run):
    audited(run)
    approved = approval.approve(run, 0.1).rows
    later = [row for row in audit.draw(run, 20, seed=1).sample if row in approved]
    Review(run).save(dict.fromkeys(later[:3], WRONG))
    assert approval.lapse(run) is None
    Review(run).save(dict.fromkeys(later[:8], WRONG))
    assert "a later sample" in approval.lapse(run)


def test_a_check_that_is_switched_on_again_takes_its_segments_out(run):
    switches.switch(run, off=["placeholders_differ"])
    audited(run)
    rows = set(approval.approve(run, 0.1).rows)
    switches.switch(run, on=["placeholders_differ"])
    assert approval.approved_rows(run) == rows - set(range(0, 200, 20)) != rows


def test_new_terms_take_a_segment_out_of_the_approval_and_to_the_top_of_the_queue(run, write):
    audited(run)
    rows = approval.approve(run, 0.1, include_suspected=True).rows
    name, word = run.texts["source"][rows[-1]].split()[-1], run.texts["hypothesis"][rows[-1]]
    run.set_terms(write("terms.csv", f"en,de,forbidden\n{name},Ort,{word}\n"))
    assert approval.approved_rows(run) == set(rows[:-1])
    assert run.queue(share=0.1).loc[rows[-1], ["checks", "approved"]].tolist() == [
        "Forbidden term",
        False,
    ]


@pytest.fixture
def suspect(run, monkeypatch):
    """Makes these rows the only ones with a reason."""

    def give(rows, name="toy"):
        severity = FINDERS[name].severity if name in FINDERS else Severity.REASON
        toy = Finder("Toy", severity, lambda c: [Finding("")] * (c.row in rows), version=99)
        monkeypatch.setitem(FINDERS, name, toy)
        run.derived.clear()  # an open run remembers its findings

    run.switch_checks(off=[name for name, f in FINDERS.items() if f.severity == "reason"])
    return give


def test_a_suspected_segment_is_approved_only_if_asked_for(s3e, run, suspect):
    audited(run)
    rows = approval.approve(run, 0.1).rows
    suspect(rows[:3])
    assert approval.approved_rows(run) == set(rows[3:])
    outcome = s3e("approve", "run", "--max-error", 0.1, "--json")
    assert outcome.json["rows"] == rows[3:]
    assert "3 unread segments are left out for a suspected error" in outcome.err
    outcome = s3e("approve", "run", "--max-error", 0.1, "--include-suspected", "--json")
    assert outcome.json["rows"] == run.approve(0.1, include_suspected=True)["rows"] == rows
    assert "suspected in 3 of the unread" in outcome.err
    assert approval.approved_rows(run) == set(rows)


def test_rival_meanings_are_no_bar_to_approval(run, suspect):
    audited(run)
    rows = approval.propose(run, 0.1).rows
    run.switch_checks(on="rival_meanings")
    suspect(rows[:3], "rival_meanings")
    assert Review(run).segments()["cautions"][rows[0]] == ("rival_meanings",)
    assert approval.propose(run, 0.1).rows == rows


def test_fine_marks_on_suspected_segments_vouch_for_no_others(run, suspect):
    suspect(audit.draw(run, 80).sample[10:])
    audited(run)
    assert approval.propose(run, 0.1, include_suspected=True).rows
    proposed = approval.propose(run, 0.1)
    assert proposed.rows == []
    assert proposed.marks <= 10


def test_an_audit_that_finds_nothing_leads_with_its_bound(run):
    audited(run, 50, wrong=[])
    assert audit.estimate(run).describe().startswith("At most 7.1% of the 200")  # 0.929 ** 50


def test_a_second_audit_leaves_the_finished_ones_rate_in_the_report(run):
    audited(run, 50, wrong=audit.draw(run, 50).sample[:5])
    second = audit.draw(run, 20, seed=1).sample
    assert "About 10.0% of the 200" in run.report()
    assert "(seed 1) found 0 wrong in 0 marks, of the 20" in run.report()
    Review(run).save(dict.fromkeys(second, FINE))
    assert "At most 16.8% of the 150" in run.report()
    assert "(seed 0) found 5 wrong in 50 marks." in run.report()


@pytest.mark.parametrize(("suffix", "read"), [(".xlsx", pd.read_excel), (".csv", pd.read_csv)])
def test_an_audits_file_is_as_blind_as_its_cards(s3e, run, suspect, tmp_path, suffix, read):
    suspect(range(200))
    s3e("audit", "run", "--size", 200, "-o", path := tmp_path / f"audit{suffix}")
    table = read(path)
    assert table[["rank", "flags", "doubt", "doubtful_words", "reasons"]].isna().all(axis=None)
    assert table["why"].count() == table["checks"].count() == 10
    assert not table["why"].str.contains("Toy").any()
    assert run.audit()["doubt"].isna().all()


def test_an_unfinished_run_has_no_audit(scored):
    run = scored(drawn_rows(3, draws=2))
    run.ranked[0] = False
    with pytest.raises(InputError, match="Resume"):
        audit.draw(run, 2)


def test_the_advice_never_asks_for_all_that_is_unread(run):
    Review(run).save(dict.fromkeys(range(78), FINE))
    sample = audit.draw(run, 40).sample
    audited(run, 40, wrong=[row for row in audit.current(run).candidates if row in sample][5:6])
    proposals = [approval.propose(run, share / 200) for share in range(6, 50)]
    advised = [proposal for proposal in proposals if proposal.more_marks]
    assert advised
    assert all(proposal.more_marks < proposal.unread for proposal in advised)
