import distributed
import psutil
import pytest
from support import assert_agree, free_port
from tiny import SENTENCES

import s3e_core
from s3e_core.pipeline.hardware import Hardware


@pytest.fixture
def score(tiny, write, tmp_path, monkeypatch):
    file = write("a.txt", [f"{a} {b}" for a in SENTENCES[:2] for b in SENTENCES])
    options = {
        "model": tiny("t5"),
        "similarities": ("chrf",),
        "precision": "exact",
        "max_length": 8,
        "samples": 16,
        "beams": 1,
    }
    monkeypatch.setattr(Hardware, "sources_a_chunk", lambda *_: 2)
    return lambda name, **more: s3e_core.score(
        file, pair="en-de", name=name, workspace=tmp_path / name, **options, **more
    )


@pytest.mark.slow
def test_local_workers_agree_with_one_process_though_one_is_killed(score):
    before, killed = set(psutil.Process().children()), []

    def kill(step):
        if step.done and not killed:
            started = set(psutil.Process().children()) - before
            killed.append(next(p for p in started if "spawn_main" in " ".join(p.cmdline())))
            killed[0].kill()

    distribution = score("distribution", workers=2, progress=kill)
    assert distribution.finished
    assert killed
    assert_agree(distribution, score("alone"))


def test_a_cluster_at_an_address_agrees_with_one_process(score):
    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with distributed.LocalCluster(n_workers=1, processes=False, **here) as cluster:
        distribution = score("distribution", cluster=cluster.scheduler_address)
    assert_agree(distribution, score("alone"))


def test_an_address_where_no_scheduler_answers(score, monkeypatch):
    monkeypatch.setattr("s3e_core.pipeline.cluster._CONNECT_SECONDS", 0.5)
    with pytest.raises(s3e_core.S3EError, match="No Dask scheduler answers"):
        score("nowhere", cluster=f"tcp://127.0.0.1:{free_port()}")
