"""What a job measures on the user's own model before it relies on it.

How much rounding changes a model's probabilities, and whether it was trained with label
smoothing, differ from one checkpoint to the next, and no file of theirs states either.
"""

import gc
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from s3e_core.errors import ModelError
from s3e_core.measures.smoothing import NO_SMOOTHING, Smoothing
from s3e_core.models.codec import Codec
from s3e_core.models.forcing import Forced, force_packed
from s3e_core.models.local import LocalTranslator
from s3e_core.models.opening import Opening
from s3e_core.records.draws import Decoded

_TRIED, _DRAWS, _TOKENS = 3, 6, 24
# The mean error of a draw's log-probability, for each of its tokens: about 2% of a probability.
MOST_ROUNDING = 0.02
# The median token's probability times the vocabulary, at the surest tenth of places. It is 0.008 or
# more in BART, which has smoothing, and under 0.0001 in T5, FLAN-T5 and SmolLM2, which have none.
_SMOOTHED_FLOOR = 0.001
SOURCES = {  # model-written
    "en": ("The old bridge is closed today.", "My sister bought a new car last week."),
    "de": ("Die alte Brücke ist heute gesperrt.", "Meine Schwester hat ein neues Auto gekauft."),
    "fr": ("Le vieux pont est fermé aujourd'hui.", "Ma sœur a acheté une nouvelle voiture."),
    "es": ("El puente viejo está cerrado hoy.", "Mi hermana ha comprado un coche nuevo."),
    "it": ("Il vecchio ponte è chiuso oggi.", "Mia sorella ha comprato una macchina nuova."),
    "pt": ("A ponte velha está fechada hoje.", "A minha irmã comprou um carro novo."),
    "ro": ("Podul vechi este închis astăzi.", "Sora mea a cumpărat o mașină nouă."),
    "nl": ("De oude brug is vandaag gesloten.", "Mijn zus heeft een nieuwe auto gekocht."),
    "pl": ("Stary most jest dziś zamknięty.", "Moja siostra kupiła nowy samochód."),
    "cs": ("Starý most je dnes uzavřen.", "Moje sestra si koupila nové auto."),
    "et": ("Vana sild on täna suletud.", "Minu õde ostis uue auto."),
    "ru": ("Старый мост сегодня закрыт.", "Моя сестра купила новую машину."),
    "uk": ("Старий міст сьогодні зачинено.", "Моя сестра купила нову машину."),
    "ar": ("الجسر القديم مغلق اليوم.", "اشترت أختي سيارة جديدة."),
    "zh": ("那座旧桥今天关闭了。", "我姐姐上周买了一辆新车。"),
    "ja": ("古い橋は今日閉鎖されています。", "姉は先週新しい車を買いました。"),
    "ko": ("오래된 다리는 오늘 폐쇄되었습니다.", "우리 언니는 지난주에 새 차를 샀습니다."),
}


def _trial_draws(translator: LocalTranslator, sources: Sequence[str]) -> list[tuple[str, Decoded]]:
    """The starts of a few draws: of our own sentences if the model can read them, else of these.

    Our own give a model one verdict, whatever the job.
    """
    codec, short = translator.codec, replace(translator.settings, max_length=_TOKENS)
    sampler = LocalTranslator(translator.network, translator.pair, short)
    ours = SOURCES.get(translator.pair.source, ())
    if ours and codec.unknown not in codec.source(both := " ".join(ours)):
        sources = [*ours, both]
    fitting = [s for s in sources if sampler.request(s, range(0)).max_length > 0]
    chosen = fitting[:_TRIED] or SOURCES["en"]
    draws = sampler.sample([(source, range(_DRAWS)) for source in chosen])
    return [(s, d) for s, found in zip(chosen, draws, strict=True) for d in found.sequences]


@torch.inference_mode()
def plain_distributions(model: Any, codec: Codec, source: str, tokens: Sequence[int]) -> Tensor:
    """Log-probabilities at each of the tokens' places, by transformers' own forward pass."""
    ids = codec.source(source)
    if codec.start:
        rows = {"input_ids": ids, "decoder_input_ids": [*codec.start, *tokens[:-1]]}
    else:
        rows = {"input_ids": [*ids, *tokens[:-1]]}
    inputs = {name: torch.tensor([row], device=model.device) for name, row in rows.items()}
    logits = model(**inputs, use_cache=False).logits[0, -len(tokens) :].cpu().double()
    logits[:, list(codec.banned)] = -torch.inf
    return logits.log_softmax(-1)


def plain_logprob(model: Any, codec: Codec, source: str, tokens: Sequence[int]) -> float:
    logprobs = plain_distributions(model, codec, source, tokens)
    return float(logprobs[range(len(tokens)), list(tokens)].sum())


def rounding_error(translator: LocalTranslator, sources: Sequence[str]) -> float:
    """How far its sampler's log-probabilities lie from the unrounded model's, for each token."""
    drawn, plain = _trial_draws(translator, sources), translator.network.unrounded_copy()
    codec = translator.codec
    items = [Forced(tuple(codec.source(source)), codec.start, d.tokens) for source, d in drawn]
    longest = max((len(item.source + item.target) for item in items), default=0)
    if not codec.start and translator.can_share(longest):
        # A large chat model would take minutes to read its prompt anew for each draw.
        exact = [s.logprob for s in force_packed(Opening(plain, codec.source("")), items)]
    else:
        exact = [plain_logprob(plain, codec, source, d.tokens) for source, d in drawn]
    gaps = (abs((d.logprob or 0) - own) for (_, d), own in zip(drawn, exact, strict=True))
    return sum(gaps) / max(sum(len(item.target) for item in items), 1)


def make_sound(translator: LocalTranslator, sources: Sequence[str]) -> None:
    """Change a translator to exact precision, and note that, if rounding moves it too far."""
    network = translator.network
    if not network.rounds or (error := rounding_error(translator, sources)) <= MOST_ROUNDING:
        return
    del network.model
    gc.collect()
    found = (
        f"Fast precision moves the probabilities of {network.checkpoint.id} by {error:.1%} a "
        f"token, where {MOST_ROUNDING:.0%} is allowed"
    )
    if not network.fits("exact"):
        raise ModelError(
            f"{found}, and in exact precision it won't fit the free memory. Close other programs, "
            "or choose a smaller model."
        )
    network.precision = "exact"
    network.notes[:] = [f"{found}, so it runs in exact precision, which takes longer."]


def measure_smoothing(translator: LocalTranslator, sources: Sequence[str]) -> Smoothing:
    """Smoothing leaves a floor of probability under every token, which no other model has."""
    floors, tails = [], []
    for source, draw in dict(_trial_draws(translator, sources)).items():
        chances = plain_distributions(translator.model, translator.codec, source, draw.tokens).exp()
        vocabulary = chances.shape[1]
        floors.append(chances.median(1).values * vocabulary)
        tails.append(1 - chances.topk(1 + vocabulary // 100).values.sum(1))
    if not floors or torch.cat(floors).quantile(0.1) < _SMOOTHED_FLOOR:
        return NO_SMOOTHING
    # Where the model is sure, the tail is the smoothing. Translators have one of these two.
    tail = float(torch.cat(tails).quantile(0.25))
    return Smoothing(min((0.1, 0.2), key=lambda epsilon: abs(epsilon - tail)), vocabulary)
