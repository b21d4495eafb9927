"""SubRip and WebVTT subtitles. A cue's key is the time at which it starts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from s3e_core.errors import InputError
from s3e_core.formats.file import check_count
from s3e_core.review.formats.keyed.dialect import BothSides, Change, Dialect, KeyedText, Side
from s3e_core.review.formats.writing import spliced

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.](\d{1,3})|(?![,.:\d]))"
_TIMING = re.compile(rf"[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|\Z)")
_NUMBER = re.compile(r"(?<![^\r\n])\d+(?=[ \t]*(?:\r\n?|\n)[^\r\n]*-->)")


class _Cue(NamedTuple):
    start: float
    end: float
    opening: int  # where its number or name starts, or else its times
    timing: str
    text_span: tuple[int, int]  # from the end of the line of times


def _seconds(*parts: str | None) -> float:
    hours, minutes, seconds, thousandths = (int(part or 0) for part in parts)
    return hours * 3600 + minutes * 60 + seconds + thousandths / 1000


def _scan(side: Side) -> Iterator[KeyedText]:
    text, is_vtt = side.text, side.file.suffix == ".vtt"
    check_count(side.file.name, text.count("-->"))
    lines = [(line.start(), line[0].rstrip("\r\n")) for line in _LINE.finditer(text)]
    timed = [n for n, (_, line) in enumerate(lines) if "-->" in line]
    openings = [n - _is_label(lines, n, is_vtt) for n in timed]
    before = text[: lines[openings[0]][0]] if timed else text
    if before.strip() and not (is_vtt and before.lstrip().startswith("WEBVTT")):
        cause = "is not WEBVTT" if is_vtt else "comes before any cue's times"
        raise side.broken(len(before) - len(before.lstrip()), cause)
    seen: Counter[str] = Counter()
    for n, opening, following in zip(timed, openings, [*openings[1:], len(lines)], strict=False):
        at, timing = lines[n]
        if not (times := _TIMING.match(timing)):
            raise side.broken(at, "is not of the form 00:01:02,000 --> 00:01:04,500")
        last = n
        for m in (m for m in range(n + 1, following) if lines[m][1].strip()):
            if m > last + 1 and is_vtt and _NO_CUE.match(lines[m][1]):
                break
            if m > last + 1 and (is_vtt or lines[m][1].strip().isdigit()):
                raise side.broken(lines[m][0], "starts a cue that has no line of times")
            last = m
        start, end = _seconds(*times.groups()[:4]), _seconds(*times.groups()[4:])
        key = f"{start // 3600:02.0f}:{start // 60 % 60:02.0f}:{start % 60:06.3f}"
        seen[key] += 1
        span = at + len(timing), lines[last][0] + len(lines[last][1])
        words = "\n".join(line for _, line in lines[n + 1 : last + 1]).strip()
        name = key + f"/{seen[key]}" * (seen[key] > 1)
        yield KeyedText((name,), words, _Cue(start, end, lines[opening][0], timing, span))


def _is_label(lines: list[tuple[int, str]], timed: int, is_vtt: bool) -> bool:
    """Whether the line above a cue's times is its number or name."""
    above = lines[timed - 1][1].strip() if timed else ""
    if not is_vtt:
        return above.isdigit()
    return timed > 1 and bool(above) and "-->" not in above and not lines[timed - 2][1].strip()


def _entries(source: Side, target: Side) -> BothSides:
    """By their times. If the cues were only timed anew, by their order."""
    ours, theirs = list(_scan(source)), list(_scan(target))
    shared = len({cue.name for cue in ours} & {cue.name for cue in theirs})
    is_retimed = shared < len(theirs) / 2
    if len(ours) == len(theirs) > shared:
        pairs = list(zip(ours, theirs, strict=True))
        overlap = all(a.place.start < b.place.end and b.place.start < a.place.end for a, b in pairs)
        if overlap or is_retimed:
            said = "is timed unlike its source, so the cues are paired in their order"
            target.notes.append(f"{target.file.name} {said}.")
            return ours, [replace(b, name=a.name) for a, b in pairs]
    if is_retimed:
        raise InputError(
            f"{target.file.name} has {len(theirs):,} cues and its source {len(ours):,}, and most "
            "start at other times, so they can't be paired. Give both the same times."
        )
    return ours, theirs


def _check(change: Change) -> None:
    if "-->" in change.text or re.search(r"[\r\n]\s*\n", change.text.strip()):
        raise ValueError("an empty line or --> would end the cue")


def _written(_source: Side, target: Side, changes: Sequence[Change]) -> str:
    is_vtt = target.file.suffix == ".vtt"
    text = target.text if target.text.strip() else "WEBVTT\n" * is_vtt
    cues, end = [cue.place for cue in _scan(target)], len(text.rstrip())
    splices = []
    for entry, held, new in changes:
        lines = "".join(f"\n{line}" for line in new.strip().splitlines())
        if held:
            start, stop = held.place.text_span
            splices.append((start, stop, lines))
            continue
        cue = "0\n" * (not is_vtt) + entry.place.timing + lines
        later = next((each.opening for each in cues if each.start > entry.place.start), None)
        splices.append((end, end, f"\n\n{cue}") if later is None else (later, later, f"{cue}\n\n"))
    text, numbers = spliced(text, splices), count(1)
    if is_vtt or all(held for _, held, _ in changes):
        return text
    text = text if cues else text.strip() + "\n"
    return _NUMBER.sub(lambda _: str(next(numbers)), text)


DIALECT = Dialect(_entries, _written, _check)
