"""GPUs and Windows, as far as a Linux processor can stand in for them."""

import os
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
import torch
from pretend_gpu import DEVICE, has_kernel, pretend_gpu
from test_sampler import tokens, translator
from tiny import SENTENCES

from s3e_core.config.settings import Settings, XmiSettings
from s3e_core.errors import InputError, ModelError, StoreError
from s3e_core.models import attention
from s3e_core.models.cross_entropy import CrossEntropy
from s3e_core.pipeline.jobs import Job
from s3e_core.pipeline.xmi import XmiSpec
from s3e_core.runtime import devices, precision
from s3e_core.runtime.hub import loading, resolve
from s3e_core.similarity import embedder
from s3e_core.store import files
from s3e_core.store.workspace import Workspace
from s3e_core.text.languages import Pair

REQUESTS = [(source, range(4)) for source in SENTENCES[:2]]
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 11040)."


def assert_runs_on_gpus(used):
    assert {"aten::embedding", "aten::_to_copy"} <= set(used)
    for backend in ("MPS", "CUDA"):
        assert [operator for operator in used if not has_kernel(operator, backend)] == []
    assert [operator for operator, dtypes in used.items() if torch.float64 in dtypes] == []


def test_the_pretend_gpu_notices_what_a_real_one_refuses():
    with pretend_gpu() as used:
        there = torch.ones(3, device=DEVICE)
        there.double().take(torch.tensor([0], device=DEVICE))
        with pytest.raises(AssertionError, match="two devices"):
            there + torch.ones(3)
        with pytest.raises((TypeError, RuntimeError)):
            there.numpy()
    assert torch.float64 in used["aten::take"]
    assert (has_kernel("aten::take", "CUDA"), has_kernel("aten::take", "MPS")) == (True, False)


@pytest.mark.slow
@pytest.mark.parametrize("family", ["t5", "marian", "nllb", "mbart", "fsmt", "llama"])
def test_scoring_and_xmi_need_only_what_mps_and_cuda_have(tiny, family):
    checkpoint = resolve(tiny(family))
    expected = translator(checkpoint, max_length=3).sample(REQUESTS)
    own = translator(checkpoint, DEVICE, max_length=3, precision="fast")
    with pretend_gpu() as used:
        drawn = own.sample(REQUESTS)
        own.search(SENTENCES[:2])
        CrossEntropy(own.network).score([(Pair("en", "de"), "a dog", "the cat")])
    assert list(map(tokens, drawn)) == list(map(tokens, expected))
    assert_runs_on_gpus(used)


@pytest.mark.slow
@pytest.mark.parametrize("family", ["t5", "marian", "fsmt", "llama"])
def test_bfloat16_reaches_neither_numpy_nor_the_softmax(tiny, family, monkeypatch):
    monkeypatch.setattr(precision, "arithmetic", lambda *_: "bfloat16")
    own = translator(resolve(tiny(family)), DEVICE, max_length=2)
    with pretend_gpu() as used:
        own.sample(REQUESTS[:1])
        own.force([("a dog", "the cat")])
    assert torch.bfloat16 in used["aten::embedding"]
    assert used["aten::amax"] == {torch.float32}
    assert_runs_on_gpus(used)


@pytest.mark.parametrize("kind", ["float32", "bfloat16"])
def test_the_embedder_needs_only_what_mps_and_cuda_have(tiny, monkeypatch, kind):
    checkpoint = resolve(tiny("embedder"))
    monkeypatch.setattr(embedder, "pick_device", lambda _: DEVICE)
    monkeypatch.setattr(precision, "arithmetic", lambda *_: kind)
    with pretend_gpu() as used:
        embedder.Embedder(checkpoint, Settings(), "auto").embed_and_align([("a dog", "the cat")])
    assert getattr(torch, kind) in used["aten::embedding"]
    assert_runs_on_gpus(used)


def test_bfloat16_leaves_rotary_frequencies_whole(tiny, monkeypatch):
    exact = translator(resolve(tiny("llama"))).model.model.rotary_emb.inv_freq
    monkeypatch.setattr(precision, "arithmetic", lambda *_: "bfloat16")
    monkeypatch.setattr(precision, "_is_x86", lambda _: False)
    model = translator(resolve(tiny("llama"))).model
    assert model.dtype == torch.bfloat16
    assert model.model.rotary_emb.inv_freq.tolist() == exact.tolist()


def test_cudnn_attention_is_off_for_our_work_and_only_for_that(tiny, monkeypatch):
    seen, plain = set(), attention.sdpa_attention_forward

    def attend(*arguments, **options):
        seen.add(torch.backends.cuda.cudnn_sdp_enabled())
        return plain(*arguments, **options)

    monkeypatch.setattr(attention, "sdpa_attention_forward", attend)
    own = translator(resolve(tiny("t5")), max_length=3)
    own.sample(REQUESTS)
    own.search(["a dog"])
    assert (seen, torch.backends.cuda.cudnn_sdp_enabled()) == ({False}, True)


@pytest.fixture
def gpus(monkeypatch):
    """CUDA devices that are counted, each with the error that using it raises, if any."""
    errors, ones = [], torch.ones

    def on_device(*size, device=None, **options):
        if str(device).startswith("cuda") and (error := errors[torch.device(device).index]):
            raise error
        return ones(*size, **options)

    monkeypatch.setattr(torch.cuda, "device_count", errors.__len__)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch, "ones", on_device)
    devices._fault.cache_clear()
    yield errors
    devices._fault.cache_clear()


def test_a_job_says_why_it_leaves_an_unusable_gpu_and_goes_on(gpus, tiny, s3e, write):
    gpus.append(RuntimeError(OLD_DRIVER))
    options = ["--model", tiny("t5"), "--samples", 2, "--similarity", "chrf", "--max-length", 3]
    outcome = s3e("score", write("a.txt", ["a dog"]), "--pair", "en-de", "--name", "a", *options)
    assert outcome.status == 0
    assert outcome.err.count("driver on your system is too old") == 1
    with pytest.raises(InputError, match="too old"):
        devices.pick_device("cuda")


@pytest.mark.slow
def test_check_says_that_it_did_not_try_the_gpu(gpus, tiny, s3e):
    gpus.append(RuntimeError(OLD_DRIVER))
    assert "too old" in s3e("check", tiny("t5"), "--pair", "en-de", "--source", "a").err


def test_a_full_gpu_is_passed_over_for_the_next(gpus):
    gpus += [torch.OutOfMemoryError("CUDA out of memory."), None, None]
    assert devices.pick_device() == torch.device("cuda:1")
    assert devices.device_notes() == [
        "The GPU cuda:0 can't be used (CUDA out of memory), so cuda:1 is."
    ]
    assert [devices.worker_device("auto", n) for n in range(3)] == ["auto", "cuda:1", "cuda:2"]


def test_a_model_too_large_for_the_gpu_is_not_blamed_on_the_connection():
    with pytest.raises(ModelError, match="device='cpu'"), loading("large"):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


@pytest.mark.parametrize("held", [3, 99])
def test_a_write_outwaits_a_reader_as_on_windows(tmp_path, monkeypatch, held):
    path, waited, replace = tmp_path / "status.json", [], os.replace
    files.write_json(path, "old")

    def as_on_windows(*paths):
        if len(waited) < held:
            raise PermissionError(13, "Access is denied")
        replace(*paths)

    monkeypatch.setattr(os, "replace", as_on_windows)
    monkeypatch.setattr(files, "_WAITS", [1] * 5)
    monkeypatch.setattr(files, "time", SimpleNamespace(sleep=waited.append))
    if held == 3:
        files.write_json(path, "new")
    else:
        with pytest.raises(StoreError, match="close it in other programs"):
            files.write_json(path, "new")
    assert files.read_json(path) == ("new" if held == 3 else "old")
    assert list(tmp_path.iterdir()) == [path]


def test_mps_forgets_its_graphs_after_each_batch(monkeypatch):
    events = []
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.mps, "empty_cache", lambda: events.append("emptied"))
    devices.in_batches("ab", lambda batch: events.extend(batch) or batch, cost=len, budget=1)
    assert events == ["a", "emptied", "b", "emptied"]


def test_bfloat16_is_asked_of_the_chosen_gpu(monkeypatch):
    majors, current = [7, 8], [0]

    def exchange(index):
        current.append(index)
        return current.pop(0)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: current[0])
    monkeypatch.setattr(torch.cuda, "_exchange_device", exchange)
    monkeypatch.setattr(torch.cuda, "_maybe_exchange_device", exchange)
    monkeypatch.setattr(
        torch.cuda, "get_device_properties", lambda index: SimpleNamespace(major=majors[index])
    )
    kinds = [precision.arithmetic("fast", torch.device("cuda", index)) for index in (1, 0)]
    assert kinds == ["bfloat16", "float32"]


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no control groups")
@pytest.mark.parametrize(
    ("line", "folder", "limit", "used"),
    [
        ("0::/", "", "memory.max", "anon"),
        ("0::/jobs/7/step", "jobs/7", "memory.max", "anon"),
        ("4:memory:/docker/abc", "memory", "memory.limit_in_bytes", "total_rss"),
    ],
)
def test_a_containers_limit_counts(tiny, tmp_path, monkeypatch, line, folder, limit, used):
    (group := tmp_path / folder).mkdir(parents=True, exist_ok=True)
    (tmp_path / "own").write_text(f"2:cpu,cpuacct:/\n{line}\n")
    (group / "memory.stat").write_text(f"file 7000\n{used} 1000\n")
    monkeypatch.setattr(devices, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(devices, "_GROUPS", tmp_path)
    (group / limit).write_text("max\n")
    assert devices.free_memory(torch.device("cpu")) > 10**6
    (group / limit).write_text("9000\n")
    assert devices.free_memory(torch.device("cpu")) == 8000
    with pytest.raises(ModelError, match="won't fit"):
        translator(resolve(tiny("t5"))).search(["a dog"])


def test_on_windows_a_job_has_a_console_of_its_own(monkeypatch):
    asked = {}

    def start(_command, **options):
        asked.update(options)
        return psutil.Process()

    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x08000000, raising=False)
    monkeypatch.setattr(psutil, "Popen", start)
    Job(Workspace.at(), "run").start(XmiSpec({}, XmiSettings()))
    assert asked["creationflags"] == 0x08000000
