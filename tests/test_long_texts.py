"""The embedder reads a text to its end. The tiny one takes 62 letters at a time."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from support import from_hub
from transformers import AutoModel, AutoTokenizer

import s3e_core
from s3e_core.config.settings import DEFAULT_EMBEDDER, Settings
from s3e_core.records.flags import Flag
from s3e_core.runtime.hub import resolve
from s3e_core.similarity import embedding
from s3e_core.similarity.embedder import Embedder, windows
from s3e_core.store.cache import Cache

START = "the old dog walks " * 5


def test_windows_are_full_and_each_has_the_frame():
    assert windows(7, 6, 1, 1).tolist() == [[0, 1, 2, 3, 4, 6], [0, 2, 3, 4, 5, 6]]
    assert windows(8, 4, 2, 0).tolist() == [[0, 1, 2, 3], [0, 1, 4, 5], [0, 1, 6, 7]]


@pytest.mark.parametrize("prompt", ["", "q "])
def test_a_long_texts_vector_is_the_mean_of_all_its_tokens(tiny, prompt):
    folder = tiny("embedder")
    tokenizer, model = (kind.from_pretrained(folder) for kind in (AutoTokenizer, AutoModel))
    head, room = 1 + len(prompt.split()), 62 - len(prompt.split())
    halves = [" ".join((letters * 40)[:room]) for letters in ("abc", "xy")]
    with torch.no_grad():
        states = model(**tokenizer([prompt + h for h in halves], return_tensors="pt"))[0]
    frame = states[:, :head].mean(0), states[:, -1:].mean(0)
    expected = torch.cat([*frame, *states[:, head:-1]]).mean(0)
    embedder = Embedder(resolve(folder), Settings(precision="exact"), "cpu")
    embedder.prompt = embedder.encoder.prompt = prompt
    (vector,) = embedder.embed([" ".join(halves)]).values()
    np.testing.assert_allclose(vector, expected, atol=1e-5)


def test_every_word_of_a_long_text_is_aligned(tiny):
    embedder = Embedder(resolve(tiny("embedder")), Settings(precision="exact"), "cpu")
    text = "x y z " * 200
    (found,) = embedder.embed_and_align([(text + "q", text + "r")])[1].values()
    assert (found.partners >= 0).tolist() == [True] * 601
    assert found.support[:550] == pytest.approx(1, abs=1e-3)
    assert np.isfinite(found.coverage).all()


@pytest.mark.hub
def test_draws_that_part_only_after_the_limit_are_two_meanings(scored):
    shared = " ".join(f"Am {day}. Mai tagte der Ausschuss im Rathaus." for day in range(1, 14))
    ends = [
        "Die Pflanze blüht im Garten, und die Bienen sammeln ihren Nektar. " * 5,
        "Das Kraftwerk wird stillgelegt, und alle Arbeiter werden entlassen. " * 5,
    ]
    row = {"source": "Minutes.", "samples": [f"{shared} {end}" for end in ends] * 4}
    run = scored([row], embedder=from_hub(DEFAULT_EMBEDDER).id, similarities=("embedding",))
    assert run.meanings()["share"].tolist() == [0.5, 0.5]


def test_resuming_reads_whole_what_a_stored_run_had_cut(scored, tiny, monkeypatch, home):
    rows = [
        {"source": "a", "hypothesis": "b", "samples": [START + "cat", START + "fox"]},
        {"source": "c", "hypothesis": "d", "samples": ["cat", "fox"]},
    ]
    finish, through = embedding._with_distances, Cache.through

    def cut(record, key, entry):
        done = finish(record, key, entry)
        if len(key[0]) < len(START):
            return done
        outputs = tuple(replace(out, flags=(Flag.EMBEDDER_CUT_OFF,)) for out in done.outputs)
        return done.with_distances("embedding", np.zeros((3, 3)), outputs=outputs)

    def under_the_released_key(cache, scope, items, compute, **options):
        if scope[0] != "whole":
            return through(cache, scope, items, compute, **options)
        for item in items:
            cache.put([["aligned", *scope[1:]], item], {"cut": True})
        return compute(items)

    with monkeypatch.context() as released:
        released.setattr(embedding, "_with_distances", cut)
        released.setattr(Cache, "through", under_the_released_key)
        old = scored(rows, embedder=tiny("embedder"), similarities=("embedding",))
    before = old.table()
    assert ["too_long_for_embedder" in flags for flags in before["flags"]] == [True, False]

    new = s3e_core.resume("run")
    assert not any("too_long_for_embedder" in flags for flags in new.table()["flags"])
    assert new.compared(0).distances["embedding"][0, 1] > 1e-4
    assert new.table()["s3e_embedding"][1] == before["s3e_embedding"][1]
