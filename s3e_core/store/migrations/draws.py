"""Draws that format 3 and earlier stored: they may be unsound, and may not be translations."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from s3e_core.errors import Command, Message, counted
from s3e_core.records.draws import Array, Compared, Draws, NonTranslation
from s3e_core.records.flags import Flag
from s3e_core.store import files
from s3e_core.store.scores import Scores
from s3e_core.text.markup import strip_markup

if TYPE_CHECKING:  # the detector is slow to import, and listing runs needs none
    from s3e_core.nontranslations.draws import Detector
    from s3e_core.store.run import Run

_COLUMNS = ["row", "sequences", "picks"]


def stale(run: "Run") -> Array:
    """For each segment, whether its draws are unsound, and await drawing again."""
    if not (last := run.manifest.last_stale_part):
        return np.zeros(len(run), bool)
    is_old = [bool(part) and int(Path(part).stem) <= last for part in run.scores.listed("part")]
    return np.array(is_old) & (run.scores.column("draws") > 0)


def stale_warning(run: "Run") -> Message | None:
    if not run.stale.any():
        return None
    return Message(
        f"In '{run.name}', the draws of {counted(run.stale.sum(), 'segment')} may be wrong, "
        "and so may their meanings, S3E and SSS. They were made by a shortcut that loses "
        "likely words with OPUS-MT, M2M100 and NLLB. ",
        Command("resume", run.name),
        " draws them again.",
    )


@dataclass(frozen=True, eq=False)
class Deferred(Mapping[str, NonTranslation]):
    """The non-translations among some draws. They are found when first read: few readers ask."""

    detector: "Detector"
    draws: Draws

    @cached_property
    def _kinds(self) -> dict[str, NonTranslation]:
        return self.detector(self.draws)

    def __getitem__(self, text: str) -> NonTranslation:
        return self._kinds[text]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kinds)

    def __len__(self) -> int:
        return len(self._kinds)


class LateDetection:
    """Finds the draws that are not translations, for the rows whose parts don't say."""

    def __init__(self, run: "Run") -> None:
        self.run = run

    @cached_property
    def _rows(self) -> Array:
        scores = self.run.scores
        return ~np.isnan(scores.column("row")) & np.isnan(scores.column("not_translated"))

    def _detector(self, row: int, seen: str | None = None) -> "Detector":
        from s3e_core.nontranslations.draws import Detector

        run, sides = self.run, ("source", "hypothesis", "reference")
        source, *given = (
            strip_markup(run.input_table[s][row].as_py() or "").strip() for s in sides
        )
        return Detector(seen or source, run.pair, None, not run.draw_source.has_translator, given)

    def marked(self, compared: Compared) -> Compared:
        if not self._rows[compared.outputs[0].row]:
            return compared
        outputs = (
            replace(out, flags=(*out.flags, *self.flags.get(out.row, ())))
            for out in compared.outputs
        )
        kinds = Deferred(self._detector(compared.outputs[0].row, compared.source), compared.draws)
        return replace(compared, outputs=tuple(outputs), non_translations=kinds)

    @cached_property
    def flags(self) -> dict[int, list[Flag]]:
        """By row, the flags that blank its measures."""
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
        """The part's heads whose draws are mostly void.

        For speed, only those whose commonest draw is void are read in full.
        """
        from s3e_core.nontranslations.draws import is_mostly_void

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


@dataclass(frozen=True)
class LateScores(Scores):
    """Scores that also have the flags which their parts don't store."""

    detection: LateDetection | None = None

    @cached_property
    def flags(self) -> list[list[str]]:
        late = self.detection.flags if self.detection else {}
        return [[*(own or ()), *late.get(row, ())] for row, own in enumerate(self.listed("flags"))]
