"""What a page asks of a job reaches its worker unchanged."""

import math

import pytest

from s3e_core.config.settings import Settings, XmiSettings
from s3e_core.pipeline.jobs import SPEC, Job, Status
from s3e_core.pipeline.scoring import ScoringSpec
from s3e_core.pipeline.worker import work
from s3e_core.pipeline.xmi import XmiSpec
from s3e_core.records.test_set import Corpus, Original, Sample, Segment
from s3e_core.store.workspace import Workspace
from s3e_core.text.languages import Pair

SEGMENT = Segment(
    id="1",
    source="a\n“b”",
    extras={"count": 1, "far": math.inf, "forms": [0, None]},
    samples=(Sample("c", 2, -math.inf),),
)
CORPUS = Corpus(segments=(SEGMENT,), originals=(Original("csv", b"\xff\x00", source=b"\xfe"),))


@pytest.fixture
def job(monkeypatch):
    monkeypatch.setattr(Job, "_launch", lambda _job: None)
    return Job(Workspace.at(), "run")


@pytest.mark.parametrize(
    "spec",
    [
        ScoringSpec(CORPUS, Pair("en", "de"), Settings(temperature=2), "old", [0]),
        ScoringSpec(CORPUS, Pair("en", "de"), Settings(similarities=("chrf",)), draws_for=0.5),
        XmiSpec({"en": ["a"], "de": ["b"]}, XmiSettings(models={"": "m"}, bleu=True)),
    ],
)
def test_a_spec_is_read_as_it_was_written(job, spec):
    job.start(spec)
    assert repr(job.spec()) == repr(spec)


def test_a_damaged_spec_fails_its_job_with_a_remedy(job):
    job.start(ScoringSpec(CORPUS, Pair("en", "de"), Settings()))
    (job.path / "spec.json").write_text('{"corpus": 5}')
    work(job)
    assert "spec.json is damaged" in job.status().error
    assert "dismiss this job" in job.status().error


def test_a_failed_job_whose_spec_is_lost_keeps_its_name(job):
    assert not job.holds_other_input(CORPUS)
    job.start(ScoringSpec(CORPUS, Pair("en", "de"), Settings()))
    job.report(Status(state="failed"))
    (job.path / SPEC).unlink()
    assert job.holds_other_input(CORPUS)
