"""A user's function of the source and the texts, as a similarity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from s3e_core.config.functions import Function
from s3e_core.errors import InputError, Option
from s3e_core.measures.entropy import ROUNDING
from s3e_core.records.draws import Array, Compared


@dataclass(frozen=True, slots=True)
class OwnSimilarity:
    name: str
    function: str  # a plain string if it was read from a run

    def compare(self, records: Sequence[Compared], sources: Sequence[str]) -> list[Compared]:
        return [
            record.with_distances(self.name, 1 - self._matrix(source, record.texts))
            for record, source in zip(records, sources, strict=True)
        ]

    def _matrix(self, source: str, texts: list[str]) -> Array:
        if not isinstance(self.function, Function):
            raise InputError(
                f"The similarity '{self.name}' is your own function, which a run never imports. "
                "Name it again, on the command line or in Python",
                (": ", Option("similarities", f"{self.name}=MODULE:FUNCTION")),
                ".",
            )
        if (size := len(texts)) < 2:
            return np.eye(size)
        given = self.function(source, texts)
        try:
            matrix = np.asarray(given.tolist() if hasattr(given, "tolist") else given, np.float64)
        except (TypeError, ValueError):
            matrix = np.empty(0)
        if matrix.shape != (size, size):
            fault = f"no {size} × {size} matrix of numbers for its {size} texts"
        elif len(outside := matrix[~(abs(matrix - 0.5) <= 0.5 + ROUNDING)]):
            fault = f"{outside[0]:g}, but a similarity lies between 0 and 1"
        elif (lowest := matrix.diagonal().min()) < 1 - ROUNDING:
            fault = f"{lowest:g} on the diagonal, but a text's similarity to itself is 1"
        else:
            return np.maximum(matrix.clip(0, 1), np.eye(size))
        raise InputError(f"For “{source[:60]}”, the similarity '{self.name}' gave {fault}.")
