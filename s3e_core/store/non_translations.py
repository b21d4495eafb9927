"""Parts that don't say which draws are not translations. That is told as they are read."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from s3e_core.nontranslations.draws import Deferred, Detector, is_mostly_void
from s3e_core.records.draws import Array, Compared
from s3e_core.records.flags import Flag
from s3e_core.store import files
from s3e_core.text.markup import strip_markup

if TYPE_CHECKING:
    from s3e_core.store.run import Run

_COLUMNS = ["row", "sequences", "picks"]


class LateDetection:
    def __init__(self, run: "Run") -> None:
        self.run = run

    @cached_property
    def _rows(self) -> Array:
        scores = self.run.scores
        return ~np.isnan(scores.column("row")) & np.isnan(scores.column("not_translated"))

    def _detector(self, row: int, seen: str | None = None) -> Detector:
        source = seen or strip_markup(self.run.input_table["source"][row].as_py()).strip()
        return Detector(source, self.run.pair, is_supplied=not self.run.draw_source.has_translator)

    def marked(self, compared: Compared) -> Compared:
        if compared.knows_non_translations:
            return compared
        outputs = (
            replace(out, flags=(*out.flags, *self.flags.get(out.row, ())))
            for out in compared.outputs
        )
        kinds = Deferred(self._detector(compared.outputs[0].row, compared.source), compared.draws)
        return replace(
            compared, outputs=tuple(outputs), non_translations=kinds, knows_non_translations=True
        )

    @cached_property
    def flags(self) -> dict[int, list[Flag]]:
        """Those that blank measures, by row."""
        if not (rows := np.flatnonzero(self._rows).tolist()):
            return {}
        parts, heads, own, draws = map(
            self.run.scores.listed, ("part", "head", "translation", "draws")
        )
        given = self.run.input_table["hypothesis"].to_pylist()
        drawn = {parts[row] for row in rows if draws[row]}
        void = {(part, head) for part in drawn for head in self._mostly_void(part)}
        flags: dict[int, list[Flag]] = {}
        for row in rows:
            if (parts[row], heads[row]) in void:
                flags[row] = [Flag.TOO_FEW_TRANSLATIONS]
            if given[row] is None and own[row] and self._detector(row).declines(own[row]):
                flags.setdefault(row, []).append(Flag.DECLINED)
        return flags

    def _mostly_void(self, part: str) -> list[int]:
        """Its heads. For speed, only those whose commonest draw is void are read in full."""
        try:
            table = files.read_table(self.run.path / "parts" / Path(part).name, _COLUMNS)
        except files.DAMAGE:  # said when its draws are asked for
            return []
        heads = []
        for row, sequences, picks in zip(*(table[name] for name in _COLUMNS), strict=True):
            if picks.is_valid and len(picks):
                detector, texts = self._detector(row.as_py()), sequences.values.field("text")
                order = picks.values.to_numpy()
                if detector.void(texts[np.bincount(order).argmax()].as_py()):
                    kinds = list(map(detector.void, texts.to_pylist()))
                    if is_mostly_void([kinds[at] for at in order]):
                        heads.append(row.as_py())
        return heads
