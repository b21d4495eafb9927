"""The places where a wing adds to the core, which never imports one.

Each hook is a function that the core calls, and its body is what the core does on its own.
`review/wiring.py` puts Review's functions in their places.
"""

from collections.abc import Callable, Iterable, Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

if TYPE_CHECKING:
    from pathlib import Path

    from s3e_core.config.settings import Column
    from s3e_core.dashboard.additions import Additions
    from s3e_core.formats.catalog import Readers
    from s3e_core.measures.catalog import ExtraColumn
    from s3e_core.pipeline.agenda import Precedent
    from s3e_core.pipeline.plan import Plan
    from s3e_core.pipeline.specs import Spec
    from s3e_core.pipeline.trying import Tried
    from s3e_core.records.draws import Array
    from s3e_core.records.progress import Stage
    from s3e_core.store.annotations import Fields
    from s3e_core.store.cache import Cache
    from s3e_core.store.run import Run

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
AfterPass = Callable[[bool], Iterable["str | Stage"]]


class Hook(Generic[Arguments, Result]):
    def __init__(self, default: Callable[Arguments, Result]) -> None:
        self.default = default
        self.target: str | None = None  # a wing's "module:function", imported at the first call

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        function = resolve_name(self.target) if self.target else self.default
        return function(*args, **kwargs)


@Hook
def extra_columns() -> "list[ExtraColumn]":
    """More measures for a run's tables, and more columns for its export."""
    return []


@Hook
def judges_columns() -> "list[Column]":
    """The scores that a wing's judges give, so that they have labels where no run is at hand."""
    return []


@Hook
def order_of_draws(run: "Run") -> "Array":
    """For each segment of a run that has had its quick pass, a number. The highest draw first."""
    return run.scores.column("surprisal_mean")


@Hook
def after_pass(
    path: "Path", plan: "Plan", precedent: "Precedent | None", cache: "Cache", device: str
) -> AfterPass:
    """Makes the step that a scoring job takes, with the lock held, on the run at this path.

    The job calls it with True at its start and after each pass, and with False after each part.
    The step gives notes, and stages of its own. The run may not exist yet.
    """
    return lambda _is_over: ()


@Hook
def check_try(tried: "Tried", cache: "Cache", device: str) -> "Tried":
    """A tried sentence, with what is found wrong in its translation."""
    return tried


@Hook
def more_jobs() -> "Sequence[type[Spec]]":
    """The specs of other jobs that a worker can do."""
    return ()


@Hook
def error_findings(
    run: "Run", predictor: str, errors: Sequence[Sequence[Any]]
) -> "tuple[dict[int, list[Fields]], list[str]]":
    """What to store, by row, of the error spans that come with attached scores; and notes."""
    return {}, ["The file's error spans were not kept."] if any(errors) else []


@Hook
def shared_annotations(run: "Run") -> "tuple[dict[str, Fields], list[str]]":
    """What others get of each of a wing's annotations, and phrases for what they don't get."""
    return {}, []


@Hook
def pack_findings(shared: "Run", packed: "Run") -> None:
    """Write into a pack what is found in the run as others get it."""


@Hook
def more_pages() -> dict[str, tuple[str, str, str]]:
    """More entries for the end of the dashboard's menu, as in `dashboard.frame.PAGES`."""
    return {}


@Hook
def page_additions() -> "Additions | None":
    """What a wing adds to the core's own pages."""
    return None


@Hook
def more_formats(core: "Readers") -> "Readers":
    """The formats that can be read, given the core's own."""
    return core


@Hook
def more_commands() -> dict[str, list[Callable[..., int | None]]]:
    """More commands for `s3e`, under the titles that its help gives them."""
    return {}
