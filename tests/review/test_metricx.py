"""On a tiny mT5. The real weights have never been run."""

import json

import pytest
import torch
import transformers as tf
from support import job_rows
from tiny import pieces

import s3e_core
from s3e_core.review.judges import metricx


def checkpoint(folder, weights):
    """Saved as MetricX is: with an output layer of its own, and no tokenizer."""
    torch.manual_seed(0)
    sizes = {"d_model": 8, "d_kv": 4, "d_ff": 16, "num_layers": 2, "num_heads": 2}
    model = tf.MT5ForConditionalGeneration(tf.MT5Config(vocab_size=250_112, **sizes)).eval()
    model.lm_head.weight = torch.nn.Parameter(torch.zeros(250_112, 8))
    model.lm_head.weight.data[250_089] = weights
    folder.mkdir()
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    config = model.config.to_dict() | {"tie_word_embeddings": False}
    (folder / "config.json").write_text(
        json.dumps(config | {"architectures": ["MT5ForRegression"]})
    )
    return model


@pytest.fixture
def tokenizer(tmp_path, monkeypatch):
    vocab = [(token, 0.0) for token in ("<pad>", "</s>", "<unk>")] + pieces()
    built = tf.T5Tokenizer(vocab=vocab, extra_ids=0)
    built.save_pretrained(tmp_path / "mt5")
    monkeypatch.setattr(metricx, "TOKENIZER", str(tmp_path / "mt5"))
    return built


@pytest.mark.slow
def test_scores_agree_with_a_naive_computation(scored, tmp_path, tokenizer):
    model = checkpoint(tmp_path / "metricx", -8.7 * torch.tensor([1.0, -1, 0, 1, 0, 0, -1, 0]))
    rows = job_rows(10)
    for at, row in enumerate(rows):
        row |= {"hypothesis": "we walk home at night"[at:] + " rain" * at, "reference": "a dog"}
    scored([*rows, rows[0] | {"hypothesis": "a dog " * 1600}])
    logits = []
    for row in rows:
        ids = tokenizer(f"source: {row['source']} candidate: {row['hypothesis']}").input_ids[:-1]
        step = model(torch.tensor([ids]), decoder_input_ids=torch.tensor([[0]]))
        logits.append(step.logits[0, 0, 250_089].item())
    assert sum(0 < logit < 25 for logit in logits) > 3, logits
    assert not 0 < min(logits) < max(logits) < 25, logits
    scores = s3e_core.judge("run", "metricx", model=tmp_path / "metricx").table()["metricx"]
    assert scores[:10].tolist() == pytest.approx([min(max(x, 0), 25) for x in logits], abs=1e-3)
    assert scores.isna()[10]


def test_another_kind_of_model_is_refused(scored, s3e, tiny):
    scored(job_rows(1))
    assert s3e("judge", "run", "metricx", "--model", tiny("t5")).refused("not a MetricX-24")
