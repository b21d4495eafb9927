"""Taking label smoothing out of a translator's surprisals and entropies.

A model that is trained with it learns q = (1 − ε) p + ε / V in place of p, over V tokens. So it is
never sure of a token, and doubt, which was fitted to models without it, would be too high.
"""

import math
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from s3e_core.records import Array


@dataclass(frozen=True, slots=True)
class Smoothing:
    epsilon: float = 0.0
    vocabulary: int = 1

    def surprisal(self, nats: Array) -> Array:
        """Of a token, or a mean over tokens. It holds where q is well above ε / V."""
        return np.maximum(nats + math.log1p(-self.epsilon), 0) if self.epsilon else nats

    def entropy(self, nats: Array) -> Array:
        """The same, from H(q) ≈ (1 − ε) H(p) − (1 − ε) log(1 − ε) − ε log(ε / V)."""
        if not self.epsilon:
            return nats
        spread = -self.epsilon * math.log(self.epsilon / self.vocabulary)
        return self.surprisal((nats - spread) / (1 - self.epsilon))


NO_SMOOTHING = Smoothing()
# A checkpoint doesn't say how it was trained, so these go by the start of its name.
_TRAINED_WITH = {
    ("opus-mt-", "opus-tatoeba-"): Smoothing(0.1, 60_000),
    ("m2m100",): Smoothing(0.1, 128_000),
    ("nllb-200",): Smoothing(0.1, 256_000),
}


def smoothing_of(model: str) -> Smoothing:
    """A local folder counts if it has the model's name."""
    name = PurePath(model).name
    return next((s for starts, s in _TRAINED_WITH.items() if name.startswith(starts)), NO_SMOOTHING)
