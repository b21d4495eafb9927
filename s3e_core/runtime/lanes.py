"""Two halves of a batch side by side, each on half of a processor's threads.

A decoder's step is hundreds of small operations, and threads that share each one mostly wait.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Event
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
Pace = Callable[[], None]


def in_lanes(
    items: Sequence[Item],
    work: Callable[[list[Item], Pace], Sequence[Result]],
    device: torch.device,
) -> list[Result]:
    """Results in the items' order. They are dealt out in turn, so sort them by their cost.

    `work` calls its second argument between steps. That gives it the other lane's threads once
    that is done, and ends it if the other has failed or was interrupted.
    """
    threads = torch.get_num_threads()
    if device.type != "cpu" or threads < 2 or len(items) < 2:
        return list(work(list(items), lambda: None))
    one_is_done, has_failed = Event(), Event()

    def pace(half: int) -> None:
        if has_failed.is_set():
            raise CancelledError
        if torch.get_num_threads() != (share := threads if one_is_done.is_set() else half):
            torch.set_num_threads(share)  # for the calling thread

    def lane(places: list[int], half: int) -> dict[int, Result]:
        try:
            pace(half)
            found = work([items[at] for at in places], lambda: pace(half))
            return dict(zip(places, found, strict=True))
        except CancelledError:
            return {}  # the other lane raises the cause
        except BaseException:
            has_failed.set()
            raise
        finally:
            one_is_done.set()

    first, second = ([at for at in range(len(items)) if at % 4 in own] for own in ((0, 3), (1, 2)))
    with ThreadPoolExecutor(1) as pool:
        try:
            other = pool.submit(lane, second, threads // 2)
            results = lane(first, (threads + 1) // 2) | other.result()
        finally:
            has_failed.set()
            torch.set_num_threads(threads)
    return [results[at] for at in range(len(items))]
