"""Taking label smoothing out of a translator's surprisals and entropies.

A model that is trained with it learns q = (1 − ε) p + ε / V in place of p, over V tokens. So it is
never sure of a token, and doubt, which was fitted to models without it, would be too high.
"""

import math
from dataclasses import dataclass

import numpy as np

from s3e_core.records.draws import Array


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
