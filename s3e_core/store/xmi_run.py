"""A stored XMI run, read without any model.

Its `segments.parquet` has a column for each language. A part has a row for each sentence and term:
`src` (empty for the language model), `tgt`, `bits` and, unless version 0.2 or earlier wrote it, the
bits of each token.
"""

from hashlib import sha256
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from s3e_core.config.settings import XmiSettings
from s3e_core.measures.xmi import xmi
from s3e_core.records.draws import Array
from s3e_core.runtime.hub import parted
from s3e_core.store.folder import RunFolder
from s3e_core.store.manifest import XmiManifest
from s3e_core.store.memory import remembered_property
from s3e_core.text.languages import Pair

if TYPE_CHECKING:
    import pandas as pd

# One row for each sentence and term. The language model's term has an empty `src`.
TERMS = pa.schema(
    {
        "row": pa.int32(),
        "src": pa.string(),
        "tgt": pa.string(),
        "bits": pa.float64(),
        "token_bits": pa.list_(pa.float64()),  # the end token's come last
        "spans": pa.list_(pa.list_(pa.int32())),  # each other token's place in the stripped text
        "unknown": pa.int32(),
        "translation": pa.string(),
    }
)
_KEY = ["row", "src", "tgt"]


def _terms_of(directions: list[Pair]) -> set[tuple[str, str]]:
    return {*directions, *(("", pair.target) for pair in directions)}


class XmiRun(RunFolder):
    manifest: XmiManifest

    @property
    def settings(self) -> XmiSettings:
        return self.manifest.settings

    @remembered_property
    def texts(self) -> dict[str, list[str]]:
        return self.input_table.to_pydict()

    @remembered_property
    def directions(self) -> list[Pair]:
        """Those to show. While a language is being added, the others stay as they were."""
        planned, standing = self.manifest.directions, self.manifest.standing
        return planned[:standing] if standing and not self.complete.all() else planned

    def model_names(self, role: str) -> list[str]:
        """Of the translators (`model`) or of the language models (`lm`), with no paths."""
        own = (model for key, model in self.manifest.models.items() if key.startswith(f"{role}:"))
        return [*dict.fromkeys(parted(str(model))[0] for model in own)]

    @property
    def signature(self) -> str:
        names: dict[str, dict[str, None]] = {"model": {}, "lm": {}}
        for role, model in self.manifest.models.items():
            names[role.split(":")[0]][str(model)] = None
        prompt = self.settings.prompt
        return (
            f"xmi|langs:{'+'.join(self.texts)}|model:{'+'.join(names['model'])}"
            f"|lm:{'+'.join(names['lm']) or 'self'}|prec:{self.settings.precision}"
            + (f"|prompt:{sha256(prompt.encode()).hexdigest()[:8]}" if prompt else "")
            + f"|version:{self.manifest.version}"
        )

    @remembered_property
    def _parts(self) -> list[pa.Table]:
        return list(self.read_parts(TERMS.names).values())

    @remembered_property
    def terms(self) -> "pd.DataFrame":
        parts = [TERMS.empty_table(), *self._parts]  # some may lack the tokens' columns
        frame = pa.concat_tables(parts, promote_options="default").to_pandas()
        return frame.drop_duplicates(_KEY, keep="last")

    @remembered_property
    def complete(self) -> Array:
        """For each sentence, whether every term has been tried."""
        return self._tried(self.manifest.directions)

    def _tried(self, directions: list[Pair]) -> Array:
        wanted = _terms_of(directions)
        keys = (part.select(_KEY).to_pydict().values() for part in self._parts)
        tried = {key for columns in keys for key in zip(*columns, strict=True) if key[1:] in wanted}
        return np.bincount([row for row, _, _ in tried], minlength=len(self)) == len(wanted)

    @remembered_property
    def scored(self) -> Array:
        """The rows for which the directions on show have been tried."""
        return np.flatnonzero(self._tried(self.directions))

    @remembered_property
    def kept(self) -> Array:
        """The rows that count: those with every term, so that all directions share sentences."""
        return self.kept_for(self.directions)

    def kept_for(self, directions: list[Pair]) -> Array:
        lacking, wanted = self.terms[self.terms["bits"].isna()], _terms_of(directions)
        keys = lacking[_KEY].itertuples(index=False)
        return np.setdiff1d(self.scored, [key.row for key in keys if key[1:] in wanted])

    def term(self, source: str, target: str) -> "pd.DataFrame":
        terms = self.terms
        chosen = terms[(terms["src"] == source) & (terms["tgt"] == target)]
        return chosen.set_index("row").loc[self.kept]

    def sentences(self, source: str, target: str) -> "pd.DataFrame":
        """One direction's values for each sentence, in bits."""
        import pandas as pd

        h_lm, h_mt = (self.term(side, target)["bits"].to_numpy() for side in ("", source))
        return pd.DataFrame(
            {
                "line": self.kept + 1,
                "source": [self.texts[source][row] for row in self.kept],
                "reference": [self.texts[target][row] for row in self.kept],
                "h_lm": h_lm,
                "h_mt": h_mt,
                "xmi": xmi(h_lm, h_mt),
            }
        )
