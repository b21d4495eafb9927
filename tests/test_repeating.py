"""Decoding options in a run, and making a run again."""

import json
import math
import re
from pathlib import Path

import pytest
from support import from_hub
from tiny import SENTENCES

import s3e_core
from s3e_core.errors import ModelError
from s3e_core.runtime.hub import resolve


@pytest.fixture
def score(s3e, write, tiny):
    def run(name, *options):
        usual = ["--pair", "en-de", "--model", tiny("t5"), "--similarity", "chrf", "--samples", 8]
        usual = [] if "--like" in options else [*usual, "--max-length", 6]
        return s3e("score", write("a.txt", SENTENCES), "--name", name, *usual, *options)

    return run


def table(name):
    return s3e_core.open_run(name).table()


def test_each_option_is_applied_signed_and_kept_apart_in_the_cache(score):
    plain = score("plain").err
    assert not re.search("temperature|top_|beams|est:x\\|", plain)
    for name, value in {"temperature": 0.5, "top-k": 2, "top-p": 0.4}.items():
        said = score(name, f"--{name}", value).err
        assert f"|{name.replace('-', '_')}:{value}|" in said
        assert "|est:x|" in said
        by_x = s3e_core.open_run(name).table(estimator="x")
        assert table(name)["s3e_chrf"].equals(by_x["s3e_chrf"])
        assert not table(name)["sequence_entropy"].equals(table("plain")["sequence_entropy"])
    assert "|beams:1|" in score("greedy", "--beams", 1).err
    assert not table("greedy")["hypothesis"].equals(table("plain")["hypothesis"])
    assert score("plain", "--top-k", 2).refused("its top k is 0, not 2")
    assert score("bad", "--top-p", 0).refused("--top-p must be above 0")


def test_a_released_run_never_had_the_temperature_that_it_recorded(score):
    score("run")
    path = s3e_core.open_run("run").path / "manifest.json"
    fields = json.loads(path.read_text())
    fields["settings"]["temperature"], fields["format"] = 0.5, 2
    path.write_text(json.dumps(fields))
    assert "temperature" not in s3e_core.open_run("run").signature


def test_a_run_is_made_like_another(score, tiny):
    score("first", "--temperature", 0.7, "--seed", 3, "--prompt", "de: {source}")
    assert score("again", "--like", "first").status == 0
    assert score("again", "--like", "first").status == 0  # and resumes
    score("other", "--like", "first", "--prompt", "German: {source}")
    first, again, other = (s3e_core.open_run(n).signature for n in ("first", "again", "other"))
    assert first == again
    (changed,) = set(other.split("|")) - set(first.split("|"))
    assert re.fullmatch("prompt:[0-9a-f]{8}", changed)
    (extra := Path(tiny("t5"), "notes.txt")).write_text("changed")
    try:
        assert score("late", "--like", "first").refused("are not those of")
    finally:
        extra.unlink()


@pytest.mark.hub
def test_a_model_is_found_as_a_signature_prints_it():
    checkpoint = from_hub("google-t5/t5-small")
    assert resolve(str(checkpoint)) == resolve(f"{checkpoint.id}@main") == checkpoint
    with pytest.raises(ModelError, match="t5-small@0000000a"):
        resolve(f"{checkpoint.id}@0000000a")


def test_supplied_probabilities_are_summed_and_checked(scored):
    samples = [{"text": text, "token_logprobs": [-0.1, -0.2]} for text in ("ja", "nein")]
    notes = []
    run = scored([{"source": "yes", "samples": samples}], top_k=3, progress=notes.append)
    assert run.draws(1)["logprob"].tolist() == pytest.approx([-0.3, -0.3])
    said = " ".join(step.note for step in notes)
    assert "add up to more than 1. The usual cause is length normalisation" in said
    assert "`top_k=` is not used" in said
    halves = [sample | {"logprob": math.log(0.5)} for sample in samples]
    notes.clear()
    scored([{"source": "yes", "samples": halves}], "sound", progress=notes.append)
    assert not any("more than 1" in step.note for step in notes)


def test_the_preset_says_that_the_paper_had_an_ensemble(score):
    said = score("run", "--preset", "paper", "--temperature", 0.5).err
    assert "an ensemble, of which facebook/wmt19-en-de is one member" in said
    assert "--temperature is 0.5, where the paper has 1.0" in said


@pytest.mark.slow
@pytest.mark.review
def test_the_embedder_and_the_judge_are_pinned_too(scored, tiny):
    rows = [{"source": "a dog", "hypothesis": "a cat"}]
    first = scored(rows, model="none", embedder=tiny("embedder"), judge=tiny("entailer"))
    assert all("@" in first.pinned[role] for role in ("embedder", "judge"))
    assert scored(rows, "again", like="run").signature == first.signature
