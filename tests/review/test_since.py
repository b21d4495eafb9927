"""A run that follows the last version of its project."""

from dataclasses import replace

import pandas as pd
import pytest
from support import job_rows, page, said

import s3e_core
from s3e_core.dashboard.widgets import jobs
from s3e_core.models.local import LocalTranslator
from s3e_core.pipeline.hardware import Hardware
from s3e_core.pipeline.jobs import Job, Status
from s3e_core.pipeline.scoring import ScoringSpec
from s3e_core.pipeline.worker import work
from s3e_core.review.assurance import approval, audit
from s3e_core.review.terms.stored import memory_of, terms_fields, terms_of
from s3e_core.review.terms.termbase import Term
from s3e_core.review.triage.workbench import Review
from s3e_core.similarity.embedder import Embedder
from s3e_core.store.annotations import Mark
from s3e_core.store.judged import Predictor
from s3e_core.store.workspace import Workspace
from s3e_core.store.writer import Writer

FINE, WRONG = Mark("fine"), Mark("wrong")
# key: the first version's source and translation, its mark, and the second version's texts
STRINGS = {
    "fine": (("Open", "Öffnen"), FINE, ("Open", "Öffnen")),
    "unread": (("Close", "Schließen"), None, ("Close", "Schließen")),
    "wrong": (("Save", "Sparen"), WRONG, ("Save", "Sparen")),
    "taken": (("Home", "Heim"), Mark("corrected", "Start"), ("Home", "Start")),
    "ignored": (("Back", "Rücken"), Mark("corrected", "Zurück"), ("Back", "Rücken")),
    "half": (("Page 2", "Seite 3"), Mark("corrected", "Seite 4"), ("Page 2", "Seite 4")),
    "failing": (("Line 2", "Zeile 3"), None, ("Line 2", "Zeile 3")),
    "suspected": (("Help", "Translation: Hilfe"), None, ("Help", "Translation: Hilfe")),
    "retranslated": (("Quit", "Beenden"), FINE, ("Quit", "Aufhören")),
    "reworded": (("Log in", "Anmelden"), FINE, ("Log out", "Anmelden")),
    "renamed": (("Copy", "Kopieren"), FINE, None),
    "new name": (None, None, ("Copy", "Kopieren")),
    "removed": (("Print", "Drucken"), FINE, None),
    "added": (None, None, ("Share", "Teilen")),
}


def version(at):
    listed = [(key, each[at]) for key, each in STRINGS.items() if each[at]]
    return [
        {"key": key, "source": source, "hypothesis": text, "samples": [text]}
        for key, (source, text) in (listed[::-1] if at else listed)
    ]


@pytest.fixture
def old(scored):
    run = scored(version(0), "old")
    marks = (STRINGS[segment.key][1] for segment in run.segments)
    Review(run).save({row: mark for row, mark in enumerate(marks) if mark}, "Ada")
    return run


@pytest.fixture
def follow(s3e, write):
    return lambda name, *more: s3e("score", write("v2.jsonl", version(2)), "--name", name, *more)


def test_marks_carry_over_and_the_queue_holds_what_is_new_changed_or_still_wrong(s3e, old, follow):
    notes = follow("new", "--since", "old").err
    assert "1 new, 3 changed, 1 corrected as asked, 7 unchanged and 1 removed" in notes
    new = s3e_core.open_run("new")
    assert {new.segments[row].key: mark for row, mark in new.annotations.marks.items()} == {
        **dict.fromkeys(("fine", "taken", "new name"), FINE),
        "wrong": WRONG,
        "ignored": Mark("corrected", "Zurück"),
    }
    assert {mark.author for mark in new.annotations.marks.values()} == {"Ada"}
    queued = {
        "added",
        "retranslated",
        "reworded",
        "half",
        "wrong",
        "ignored",
        "failing",
        "suspected",
    }
    assert set(new.queue(share=1)["key"]) == queued
    Review(new).save(dict.fromkeys(range(len(new)), FINE))
    assert set(new.queue(share=1)["key"]) == queued
    assert (
        "of 12 segments" in s3e("review", "new", "--share", 1, "--include-unchanged", "-o", "-").err
    )
    assert "1 new, 3 changed" in new.report()


def test_every_setting_that_is_not_given_carries_over(follow, scored):
    options = {"seed": 3, "samples": 7, "epsilon": 0.1, "temperature": 0.5, "precision": "exact"}
    tuned = scored(version(0), "tuned", **options)
    follow("new", "--since", "tuned", "--seed", 0)
    assert s3e_core.open_run("new").settings == replace(tuned.settings, seed=0)


def test_a_run_in_context_hands_on_its_context_and_its_gains(s3e, tiny, write, monkeypatch):
    path = write("a.jsonl", [{"source": text, "hypothesis": "b"} for text in "ac"])
    options = ("--model", tiny("llama"), "--samples", 0, "--similarity", "chrf", "--context", 1)
    s3e("score", path, "--name", "old", "--pair", "en-de", *options)
    Workspace.at().cache.clear()
    monkeypatch.delattr(LocalTranslator, "force")
    assert s3e("score", path, "--name", "new", "--since", "old").status == 0
    old, new = map(s3e_core.open_run, ("old", "new"))
    assert new.compared(1).output(1).gains == old.compared(1).output(1).gains != ()


def test_the_same_command_again_brings_back_no_mark(old, follow, scored):
    follow("new", "--since", "old")
    Review(new := s3e_core.open_run("new")).save(dict.fromkeys(range(len(new))))
    assert follow("new", "--since", "old").status == 0
    assert not new.annotations.marks
    scored(version(0), "other")
    assert follow("new", "--since", "other").refused("already follows 'old'")
    assert follow("new", "--since", "new").refused("itself")
    assert follow("newer", "--since", "missing").refused("missing")
    assert follow("newer", "--since", "old", "--pair", "en-fr").refused("en-de", "en-fr")


def test_a_run_that_exists_can_follow_one_and_keeps_its_own_marks(old, follow, scored):
    new = scored(version(2), "new")
    Review(new).mark(11, "wrong")
    follow("new", "--since", "old")
    assert (new.segments[11].key, new.annotations.marks[11]) == ("fine", WRONG)
    assert len(new.annotations.marks) == 5


def test_terms_and_switches_carry_over_and_an_approval_does_not(scored):
    old = scored(job_rows(40), "old")
    old.switch_checks(off="numbers_differ")
    old.annotations.save(
        "terms", terms_fields([Term(source="house", allowed=("Haus",))], "terms.csv")
    )
    Review(old).save(dict.fromkeys(audit.draw(old, 20).sample, FINE))
    assert old.approve(0.3, include_suspected=True)["rows"]
    new = scored(job_rows(40), "new", since="old")
    assert terms_of(new) == terms_of(old)
    assert Review(new).segments().equals(Review(old).segments())
    assert new.annotations.read("checks", dict) == {"numbers_differ": "off"}
    assert (approval.stored(new), audit.audits(new)) == (None, [])
    queue = new.queue(share=1)
    assert (new.changes().unchanged, len(queue), all(queue["reasons"])) == (40, 10, True)


@pytest.mark.parametrize("given", [["b", "d", "f"], [None] * 3])
def test_unchanged_segments_cost_no_model_call_with_an_empty_cache(tiny, monkeypatch, given):
    def watch(owner, name):
        method = getattr(owner, name)

        def watched(self, items):
            asked.update(i if isinstance(i, str) else i[owner is Embedder] for i in items)
            return method(self, items)

        monkeypatch.setattr(owner, name, watched)

    def table(sources, translations):
        return pd.DataFrame({"source": [*sources], "hypothesis": translations}).dropna(axis=1)

    options = {"model": tiny("t5"), "embedder": tiny("embedder"), "precision": "exact"}
    options |= {"samples": 4, "max_length": 6}
    old = s3e_core.score(table("ace", given), name="old", pair="en-de", **options)
    Review(old).mark(2, "fine")
    Workspace.at().cache.clear()
    asked = set()
    for name in ("sample", "search", "force"):
        watch(LocalTranslator, name)
    watch(Embedder, "embed_and_align")
    second = table("eegac", [given[2], given[2], given[0], given[0], given[0]])
    new = s3e_core.score(second, name="new", since="old")
    assert asked == ({"g", "c"} if given[0] else {"g"})
    assert new.settings == old.settings
    assert new.annotations.marks == {0: FINE, 1: FINE}
    Workspace.at().cache.clear()
    fresh = s3e_core.score(second, name="fresh", pair="en-de", **options)
    pd.testing.assert_frame_equal(
        new.table().drop(columns="marks"), fresh.table(), atol=1e-2, rtol=1e-3
    )


@pytest.mark.slow
def test_the_page_says_what_changed_and_shows_all_of_it(old, follow):
    follow("new", "--since", "old")
    assert "The queue has 8 of 8 segments" in page("review", run="new").info[0].value
    assert "of 12 segments" in page("review", run="new", unchanged="true").info[0].value


def test_a_mark_stays_with_its_context_and_a_memory_carries_over(scored, write):
    texts = {"source": "Open", "hypothesis": "Offen", "samples": ["Offen"]}
    rows = [texts | {"context": context} for context in ("state", "verb")]
    old = scored(rows[:1], "old", memory=write("memory.tsv", "en\tde\nOpen\tÖffnen\n"))
    Review(old).mark(0, "fine")
    new = scored(rows[::-1], "new", since="old")
    assert dict(new.annotations.marks) == {1: FINE}
    assert any("“Öffnen” in the memory" in str(found) for found in Review(new).findings(0))


@pytest.mark.parametrize("by_page", [False, True])
def test_a_resumed_run_still_follows_the_last_version(tiny, monkeypatch, by_page):
    def stop(step):
        if step.stage and step.stage.done:
            raise KeyboardInterrupt

    options = {"model": tiny("t5"), "similarities": "chrf", "samples": 2, "max_length": 4}
    old = s3e_core.score(["a", "b", "c"], name="old", pair="en-de", **options)
    monkeypatch.setattr(Hardware, "sources_a_chunk", lambda *_: 1)
    with pytest.raises(KeyboardInterrupt):
        s3e_core.score(["a", "b", "c"], name="new", since="old", progress=stop)
    assert not s3e_core.open_run("new").finished
    Workspace.at().cache.clear()
    monkeypatch.setattr(LocalTranslator, "sample", None)  # the old run has every draw
    if by_page:
        monkeypatch.setattr(Job, "_launch", work)
        jobs.resume(s3e_core.open_run("new"))
    else:
        s3e_core.resume("new")
    new = s3e_core.open_run("new")
    assert new.finished
    assert new.settings == old.settings


def test_a_run_resumes_without_its_damaged_predecessor(old, follow, s3e):
    follow("new", "--since", "old")
    (old.path / "segments.parquet").write_bytes(b"cut")
    assert s3e("resume", "new").status == 0


@pytest.mark.parametrize("options", [(), ("--seed", 5)])
def test_a_job_that_dies_with_its_first_part_has_handed_everything_on(
    s3e, old, follow, write, monkeypatch, options
):
    def die(writer, _part):
        writer.start()
        raise SystemExit

    old.annotations.save(
        "terms", terms_fields([Term(source="house", allowed=("Haus",))], "terms.csv")
    )
    old.set_memory(write("memory.tsv", "en\tde\nOpen\tÖffnen\n"))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Writer, "add", die)
        follow("new", "--since", "old", *options)
    assert s3e("resume", "new").status == 0
    new = s3e_core.open_run("new")
    assert (terms_of(new), memory_of(new)) == (terms_of(old), memory_of(old))
    assert len(new.annotations.marks) == 5
    assert len(new.queue(share=1)) == 8


def test_the_report_follows_what_is_done_about_the_wrong_ones(old, follow):
    follow("new", "--since", "old")
    new = s3e_core.open_run("new")
    assert "1 segment is still wrong" in new.report()  # the other came with its correction
    (row,) = (row for row, mark in new.annotations.marks.items() if mark == WRONG)
    Review(new).mark(row, "corrected", "Speichern")
    assert "still wrong" not in new.report() + new.changes().describe()
    assert "5 marks carried over" in new.report()


def test_what_a_judge_suspected_stays_suspected_until_it_is_read_or_judged_again(scored):
    def attach(run, findings):
        values = [1.0] * len(run)
        run.annotations.save("predictors", {"comet": Predictor("a.txt", values, findings, True)})

    found = [{"sentence": "It is off.", "name": "off", "label": "Off"}]
    old = scored(version(0)[:3], "old")
    attach(old, {0: found, 1: found})
    Review(old).mark(0, "fine")
    scored(version(0)[2::-1], "new", since="old")
    newer = scored(version(0)[:3], "newer", since="new")
    assert newer.queue(share=1)[["key", "why"]].values.tolist() == [["unread", "Off: It is off."]]
    attach(newer, {})
    assert newer.queue(share=1).empty


@pytest.mark.parametrize("has_begun", [False, True])
def test_a_job_goes_on_once_the_run_that_it_follows_is_deleted(s3e, old, write, has_begun):
    corpus = s3e_core.read_test_set(write("v2.jsonl", version(2)))
    spec = ScoringSpec(corpus, old.pair, old.settings, "old")
    steps = spec.steps(Workspace.at(), "new", Hardware(device="cpu"))
    if has_begun:
        next(steps)
    assert s3e("delete", "old").status == 0
    notes = " ".join(step.note for step in steps)
    new = s3e_core.open_run("new")
    assert new.finished
    assert len(new.annotations.marks) == 5 * has_begun
    assert ("'old' has been deleted" in notes) != has_begun


@pytest.mark.slow
def test_a_run_is_not_deleted_under_a_job_that_waits_for_its_marks(s3e, old, monkeypatch):
    monkeypatch.setattr(Job, "_launch", lambda job: job.report(Status()))
    (job := Job(Workspace.at(), "new")).start(
        ScoringSpec(old.corpus, old.pair, old.settings, "old")
    )
    monkeypatch.setattr(Job, "_process", lambda job: job.name == "new")
    assert s3e("delete", "old").refused("'new' follows 'old'")
    assert "'new' follows 'old'" in said(page("home").button("really_old").click().run())
    job.report(Status(state="cancelled"))
    assert s3e("delete", "old").status == 0
