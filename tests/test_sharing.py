import json
import re

import pytest
from support import drawn_rows, free_port

import s3e_core
from s3e_core.config.settings import Settings
from s3e_core.dashboard import sentence as trying
from s3e_core.dashboard.widgets import jobs
from s3e_core.errors import InputError
from s3e_core.pipeline.scoring import ScoringSpec
from s3e_core.text.languages import Pair


@pytest.fixture
def started(s3e, monkeypatch):
    """Run `s3e ui` up to the point of serving. Gives the names of the jobs that pages launch."""
    launched = []
    monkeypatch.setenv("S3E_POLICY", "{}")
    monkeypatch.setattr("streamlit.App.run", lambda *_, **__: None)
    monkeypatch.setattr("s3e_core.pipeline.jobs.Job._launch", lambda job: launched.append(job.name))

    def start(*options):
        assert s3e("ui", "--port", free_port(), *options).status == 0
        return launched

    return start


@pytest.mark.parametrize(
    "refused",
    [
        {"model": "other"},
        {"model": None},
        {"embedder": "/some/folder"},
        {"similarities": ("entities",)},
        {"similarities": ("entities",), "ner": "mt", "names": "carried", "embedder": None},
        {"model": "none", "embedder": None, "similarities": ("chrf",)},
        {"endpoint": "http://localhost/v1"},
    ],
)
def test_visitors_may_use_only_the_allowed_models(started, write, refused):
    launched = started("--allow-model", "mt", "--allow-model", "vectors")
    corpus, allowed = (
        s3e_core.read_test_set(write("a.txt", ["a"])),
        {"model": "mt", "embedder": "vectors"},
    )
    with pytest.raises(InputError, match="only these models: mt, vectors"):
        jobs.start("bad", ScoringSpec(corpus, Pair("en", "de"), Settings(**allowed | refused)))
    jobs.start("good", ScoringSpec(corpus, Pair("en", "de"), Settings(**allowed)))
    assert launched == ["good"]


def test_an_imported_run_cannot_bring_another_model(started, scored):
    run = scored(drawn_rows(2))
    manifest = json.loads((run.path / "manifest.json").read_text())
    manifest["models"] = {"embedder": {"id": "/some/folder", "revision": "0"}}
    (run.path / "manifest.json").write_text(json.dumps(manifest))
    started("--allow-model", "mt")
    with pytest.raises(InputError, match="only these models"):
        jobs.resume(s3e_core.open_run("run"))


@pytest.mark.parametrize(
    ("option", "said"), [("--read-only", "read-only"), ("--allow-model=mt", "only these models")]
)
def test_a_try_obeys_the_servers_policy(started, option, said):
    started(option)
    with pytest.raises(InputError, match=said):
        trying.tried("A plant.", "", "", Pair("en", "de"), Settings(model="other", embedder="mt"))


def test_a_desktop_gets_the_address_and_no_advertisement(s3e, monkeypatch):
    given, port = {}, free_port()
    monkeypatch.setenv("S3E_POLICY", "{}")
    monkeypatch.setattr("streamlit.App.run", lambda _, config: given.update(config))
    assert f"http://127.0.0.1:{port}" in s3e("ui", "--port", port).err
    assert (given["logger.hideWelcomeMessage"], given["server.headless"]) == (True, True)


@pytest.mark.parametrize(
    ("options", "fixed", "token"),
    [
        ("", "", None),
        ("--allow-host mt.example.org", "", None),
        ("--host 0.0.0.0 --read-only", "", None),
        ("--host 0.0.0.0", "", "[0-9a-f]{48}"),
        ("--host 0.0.0.0 --no-browser", " ", "[0-9a-f]{48}"),
        ("--host 0.0.0.0", "a&b", "a%26b"),
        ("--allow-host mt.example.org --read-only", "fixed", "fixed"),
    ],
)
def test_which_servers_have_a_token_in_their_link(started, s3e, monkeypatch, options, fixed, token):
    monkeypatch.setenv("S3E_TOKEN", fixed)
    said = s3e("ui", "--port", port := free_port(), *options.split()).err
    assert re.search(rf":{port}/\?token={token}\n" if token else rf":{port}\n", said)
