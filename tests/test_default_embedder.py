import pytest

import s3e_core
from s3e_core.hub import Checkpoint
from s3e_core.settings import PAPER_EMBEDDER
from s3e_core.similarity import embedder, embedding


@pytest.mark.slow
def test_a_run_keeps_its_embedder_when_the_default_changes(s3e, tiny, write, monkeypatch):
    loaded, load = [], embedder.SentenceTransformer

    def load_tiny(name, revision, **options):
        loaded.append((name, revision))
        return load(tiny("embedder"), **options)

    monkeypatch.setattr(embedder, "SentenceTransformer", load_tiny)
    options = ["--pair", "en-de", "--name", "a", "--model", tiny("t5"), "--max-length", 4]
    command = ["score", write("a.txt", ["a dog"]), *options, "--device", "cpu", "--samples"]
    with monkeypatch.context() as earlier:
        earlier.setattr(embedding, "DEFAULT_EMBEDDER", PAPER_EMBEDDER)
        earlier.setattr(embedding, "resolve", lambda name: Checkpoint(name, "8f49ab94"))
        assert s3e(*command, 2).status == 0
    monkeypatch.setattr(embedding, "resolve", lambda name: Checkpoint(name, "newer"))
    assert s3e(*command, 16).status == 0
    assert loaded == [(PAPER_EMBEDDER, "8f49ab94")] * 2
    assert s3e_core.open_run("a").settings.embedder == PAPER_EMBEDDER
