"""Where keys go, and which endpoints a stored run may reach. No request leaves this machine."""

import shutil

import httpx2
import pytest
from support import free_port
from test_endpoint import server  # noqa: F401

import s3e_core
from s3e_core.dashboard.text import on_page
from s3e_core.dashboard.widgets import jobs
from s3e_core.errors import InputError
from s3e_core.models.service import Service
from s3e_core.pipeline.jobs import Job
from s3e_core.pipeline.scoring import ScoringSpec
from s3e_core.pipeline.worker import work
from s3e_core.store.workspace import Workspace

OPENAI = {
    "OPENAI_API_KEY": "private-key",
    "OPENAI_ADMIN_KEY": "private-admin",
    "OPENAI_ORG_ID": "private-organisation",
    "OPENAI_PROJECT_ID": "private-project",
    "OPENAI_CUSTOM_HEADERS": "X-Team: private-team",
}


@pytest.fixture
def headers_to(monkeypatch):
    """The headers that an address would get, caught in place of the transport."""
    sent = []

    def answer(_, request):
        sent.append(request.headers)
        return httpx2.Response(200, json={"choices": [{"message": {"content": "Hallo."}}]})

    def headers(url):
        Service(url, "m").send("Hello.", {})
        return sent.pop()

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", answer)
    monkeypatch.delenv("S3E_API_KEY", raising=False)
    for name, value in OPENAI.items():
        monkeypatch.setenv(name, value)
    return headers


@pytest.mark.parametrize("url", ["https://api.openai.com/v1", "https://eu.api.openai.com:443/v1/"])
def test_openai_gets_its_variables(headers_to, url):
    headers = headers_to(url)
    assert [headers[n] for n in ("Authorization", "OpenAI-Organization", "OpenAI-Project")] == [
        "Bearer private-key",
        "private-organisation",
        "private-project",
    ]


@pytest.mark.parametrize(
    "url",
    [
        "https://api.example.org/v1",
        "http://api.openai.com/v1",
        "https://api.openai.com.example.org/v1",
        "https://example.org/api.openai.com",
        "https://example.org#.api.openai.com",
    ],
)
def test_no_other_address_gets_them(headers_to, url):
    assert "private" not in " ".join(headers_to(url).values())


def test_our_key_is_not_replaced_by_one_of_openais_headers(headers_to, monkeypatch):
    monkeypatch.setenv("S3E_API_KEY", "ours")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer private-key")
    headers = headers_to("https://api.example.org/v1")
    assert (headers["Authorization"], headers["Content-Type"]) == (
        "Bearer ours",
        "application/json",
    )


@pytest.fixture(params=["imported", "copied"])
def received(request, server, scored, s3e, home, tmp_path):  # noqa: F811
    """The endpoint of the run 'theirs', which was made in another workspace."""
    sender = tmp_path / "sender"
    hosted = {"model": "m", "endpoint": server.url, "samples": 2}
    run = scored([{"source": "A dog."}], "theirs", workspace=sender, **hosted)
    if request.param == "copied":
        shutil.copytree(run.path, home / "runs" / "theirs")
    else:
        assert (
            s3e("pack", "theirs", "-o", tmp_path / "theirs.zip", "--workspace", sender).status == 0
        )
        assert s3e("import", tmp_path / "theirs.zip").status == 0
    server.requests.clear()
    return server


@pytest.mark.parametrize("way", ["resume", "--like", "--since"])
def test_a_received_runs_endpoint_gets_nothing_until_it_is_named(received, s3e, write, way):
    command = ["score", write("new.txt", ["A cat."]), "--name", "mine", way, "theirs"]
    if way == "resume":
        command = ["resume", "theirs", "--samples", 4]
    assert s3e(*command).refused(f"--endpoint {received.url}")
    assert received.requests == []
    assert s3e(*command, "--endpoint", received.url).status == 0
    assert received.requests
    assert s3e("resume", "theirs", "--samples", 6).status == 0  # once is enough


def test_naming_another_endpoint_does_not_vouch_for_the_runs(received):
    other = f"http://127.0.0.1:{free_port()}/v1"
    with pytest.raises(InputError, match=f"its endpoint is {received.url}"):
        s3e_core.resume("theirs", samples=4, endpoint=other)
    with pytest.raises(InputError, match=f"endpoint='{received.url}'"):
        s3e_core.resume("theirs", samples=4)
    assert received.requests == []


def test_neither_a_page_nor_a_waiting_job_reaches_it(received, monkeypatch):
    monkeypatch.setattr(Job, "_launch", lambda job: None)
    run, job = s3e_core.open_run("theirs"), Job(Workspace.at(), "mine")
    with pytest.raises(InputError) as refusal:
        jobs.resume(run, samples=4)
    assert received.url in on_page(refusal.value)
    assert "`s3e resume theirs`" in on_page(refusal.value)
    job.start(ScoringSpec(run.corpus, run.pair, run.settings))
    work(job)
    assert received.url in job.status().error
    assert received.requests == []


def test_an_address_with_a_key_in_it_is_not_remembered(home):
    url = f"http://me:private@127.0.0.1:{free_port()}/v1"
    with pytest.raises(InputError, match="no key in it"):
        s3e_core.score(["A dog."], pair="en-de", name="run", model="m", endpoint=url)
    assert not (home / "endpoints.txt").exists()
