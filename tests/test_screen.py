from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.special import log_softmax
from support import from_hub
from test_sampler import translator
from tiny import FAMILIES, SENTENCES, decoder_only
from torch import nn

from s3e_core.hub import resolve
from s3e_core.models import screen
from s3e_core.models.check import plain_logprob
from s3e_core.precision import arithmetic, prepare
from s3e_core.settings import Settings

CPU = torch.device("cpu")
pytestmark = pytest.mark.skipif(arithmetic("fast", CPU) != "int8", reason="needs an x86 processor")


@pytest.fixture
def led(monkeypatch):
    """How many rows were scored over the whole vocabulary, at each time that some were."""
    counts, split = [], screen.shortlists
    monkeypatch.setattr(screen, "shortlists", lambda z, *a: counts.append(len(z)) or split(z, *a))
    return counts


@torch.inference_mode()
def screened(weight, steps, owners, bias=None, banned=()):
    """Each step's candidates, held to a softmax over all the logits in float64."""
    model = nn.ModuleDict({"lm_head": nn.Linear(*weight.T.shape, bias=False, dtype=weight.dtype)})
    model.lm_head.weight.copy_(weight)
    prepare(model, "fast", CPU)
    model.final_logits_bias = bias = torch.zeros(1, len(weight)) if bias is None else bias
    with screen.screening(model, Settings(), banned) as candidates:
        for states in steps:
            logits = (model.lm_head(states[:, None]) + bias)[:, -1]
            found = candidates(SimpleNamespace(logits=logits, owners=np.array(owners)))
            naive = (states.double() @ weight.double().T + bias).numpy()
            naive[:, list(banned)] = -1e9
            naive = log_softmax(naive, axis=1)
            chosen = set(zip(found.rows, found.tokens, strict=True))
            assert set(zip(*np.nonzero(naive > np.log(0.021)), strict=True)) <= chosen
            assert naive[found.rows, found.tokens].min() > np.log(0.019)
            assert found.logprobs == pytest.approx(naive[found.rows, found.tokens], abs=0.05)
            assert found.entropies == pytest.approx(-(np.exp(naive) * naive).sum(1), abs=0.15)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_near_rows_of_a_source_share_one_leader_at_any_step(led, dtype):
    torch.manual_seed(0)
    weight, places = (torch.randn(4000, 64) / 8).to(dtype), 4 * torch.randn(3, 64)
    bias = torch.randn(1, 4000)
    banned = [int((weight.float() @ places[0] + bias).argmax())]
    steps = [
        places[at] + 0.3 * torch.randn(6, 64) for at in ([0, 0, 1, 0, 0, 0], [1, 0, 2, 2, 2, 0])
    ]
    weight[:, 0] = 1
    for states in steps:  # a shift of all the logits, which must change nothing
        states[:, 0] = 5 * torch.randn(6)
    screened(weight, steps, [0, 0, 0, 0, 1, 1], bias, banned)
    assert led == [3, 2]


def test_a_row_leads_when_its_shortlist_shows_a_change_that_the_probes_miss(led):
    torch.manual_seed(0)
    weight = torch.randn(4000, 64) / 8
    weight[torch.linspace(0, 3999, 128).long()] = 0  # as the tokens of other languages lie still
    screened(weight, [4 * torch.randn(4, 64)], [0] * 4)
    assert led == [1, 3]


def gaps(checkpoint, sources, draws, **options):
    """Nats a token between each fast draw's log-probability and that of transformers."""
    exact, fast = (translator(checkpoint, precision=p, **options) for p in ("exact", "fast"))
    found = fast.sample([(source, range(draws)) for source in sources])
    return [
        abs(d.logprob - plain_logprob(exact.model, exact.codec, source, d.tokens)) / len(d.tokens)
        for source, drawn in zip(sources, found, strict=True)
        for d in drawn.sequences
    ]


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_is_screened(tiny, family, led, monkeypatch):
    monkeypatch.setattr(screen, "_SHORTLIST", 40)
    monkeypatch.setattr(screen, "_LEAST_VOCABULARY", 0)
    # So short a list, of a random model's flat distribution, gives a rough sum.
    assert np.median(gaps(resolve(tiny(family)), SENTENCES, 8, epsilon=0.05)) < 0.15
    assert led


@pytest.mark.parametrize(
    ("kind", "config", "options", "is_screened"),
    [
        ("llama", {}, {}, True),
        ("llama", {}, {"epsilon": 0.001}, False),
        ("llama", {}, {"temperature": 0.7}, False),
        ("granite", {"logits_scaling": 3}, {}, False),
    ],
)
def test_screening_stands_aside_where_a_shortlist_would_mislead(
    tmp_path, led, kind, config, options, is_screened
):
    checkpoint = resolve(decoder_only(tmp_path, kind, vocab_size=1100, **config))
    assert np.median(gaps(checkpoint, ["a dog"], 8, **options)) < 0.1
    assert bool(led) == is_screened


@pytest.mark.hub
def test_few_rows_of_a_trained_model_lead_and_its_probabilities_hold(led):
    source = "The spring of the old clock was too weak, so the watchmaker replaced it last week."
    found = gaps(from_hub("google-t5/t5-small"), [source], 32, max_length=40)
    assert np.median(found) < 0.02
    assert 0 < sum(led) < 8 * len(found)
