import os

import distributed
import psutil
import pytest
from support import assert_agree, free_port
from tiny import SENTENCES

import s3e_core
from s3e_core.pipeline.hardware import Hardware


@pytest.fixture
def score(tiny, write, tmp_path, monkeypatch):
    file = write("a.txt", [f"{a} {b}" for a in SENTENCES for b in SENTENCES])
    options = {
        "model": tiny("t5"),
        "similarities": ("chrf",),
        "precision": "exact",
        "max_length": 8,
        "samples": 16,
    }
    monkeypatch.setattr(Hardware, "sources_a_chunk", lambda *_: 2)
    return lambda name, **more: s3e_core.score(
        file, pair="en-de", name=name, workspace=tmp_path / name, **options, **more
    )


def test_a_cluster_agrees_with_one_process_though_a_worker_is_killed(score):
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "env": {"OMP_NUM_THREADS": "1"},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        with distributed.Client(cluster) as client:
            victims = list(client.run(os.getpid).values())[:1]

        def kill(step):
            if step.done and victims:
                psutil.Process(victims.pop()).kill()

        distribution = score("distribution", cluster=cluster.scheduler_address, progress=kill)
    assert distribution.finished
    assert not victims
    assert_agree(distribution, score("alone"))


def test_local_workers_agree_with_one_process(score):
    assert_agree(score("distribution", workers=2), score("alone"))


def test_an_address_where_no_scheduler_answers(score, monkeypatch):
    monkeypatch.setattr("s3e_core.pipeline.cluster._CONNECT_SECONDS", 0.5)
    with pytest.raises(s3e_core.S3EError, match="No Dask scheduler answers"):
        score("nowhere", cluster=f"tcp://127.0.0.1:{free_port()}")
