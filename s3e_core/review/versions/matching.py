"""Which segments of two versions of a project are the same string."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from s3e_core.records.test_set import Segment

Identity = Callable[[Segment], Hashable]


def partners(these: Sequence[Segment], those: Sequence[Segment], *more: Identity) -> dict[int, int]:
    """For each of `these` that has one, the place in `those` of the same key and source.

    What is left is then paired by each of `more` in turn, within its file and key.
    """
    # A lone file may have been renamed, and a run may have been stored without keys.
    by_file = all(len({segment.file for segment in side}) > 1 for side in (these, those))
    by_key = all(any(segment.key for segment in side) for side in (these, those))

    def place(segment: Segment) -> Hashable:
        within = (str(segment.extras.get(name)) for name in ("doc", "context", "system"))
        return by_file and segment.file, by_key and segment.key, *within

    found: dict[int, int] = {}
    for rest in (lambda segment: segment.source, *more):
        mine: dict[Hashable, list[int]] = defaultdict(list)
        theirs: dict[Hashable, list[int]] = defaultdict(list)
        taken = set(found.values())
        for groups, side, done in ((mine, these, found), (theirs, those, taken)):
            for at, segment in enumerate(side):
                if at not in done:
                    groups[place(segment), rest(segment)].append(at)
        for name, own in mine.items():
            if len(own) == len(theirs[name]):  # such as the forms of a plural, in their order
                found |= zip(own, theirs[name], strict=True)
            else:
                by_id = {those[at].id: at for at in theirs[name]}
                found |= {at: by_id.pop(these[at].id) for at in own if these[at].id in by_id}
    return found
