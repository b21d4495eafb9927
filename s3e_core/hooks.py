"""The places where a wing adds to the core, which never imports one.

Each hook is a function that the core calls, and its body is what the core does on its own.
`review/wiring.py` puts Review's functions in their places.
"""

from collections.abc import Callable, Iterable, Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, ParamSpec, TypeVar

if TYPE_CHECKING:
    from pathlib import Path

    from s3e_core.config.settings import Column
    from s3e_core.formats.catalog import Readers
    from s3e_core.measures.catalog import ExtraColumn
    from s3e_core.pipeline.plan import Plan
    from s3e_core.pipeline.specs import Spec
    from s3e_core.pipeline.trying import Tried
    from s3e_core.records.draws import Array
    from s3e_core.records.progress import Stage
    from s3e_core.records.test_set import Corpus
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


class ExtraColumns(NamedTuple):
    derived: "Sequence[ExtraColumn]" = ()  # measures for a run's tables, and columns for its export
    judged: "Sequence[Column]" = ()  # judges' scores, which need labels where no run is at hand


@Hook
def extra_columns() -> ExtraColumns:
    """The columns that a wing adds."""
    return ExtraColumns()


@Hook
def order_of_draws(run: "Run") -> "Array":
    """For each segment of a run that has had its quick pass, a number. The highest draw first."""
    return run.scores.column("surprisal_mean")


@Hook
def hand_on(
    old: "Run", corpus: "Corpus", earlier: "Run | None", translates_alike: bool
) -> "tuple[dict[str, Fields], list[str]]":
    """The annotations of a run that follows `old`, and notes. `earlier` already has its name.

    A new run is created with them, so no kill can leave it without.
    """
    return corpus.annotations, []


@Hook
def after_pass(path: "Path", plan: "Plan", cache: "Cache", device: str) -> AfterPass:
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


class SharedPart(NamedTuple):
    annotations: "dict[str, Fields]"  # what others get of each
    left_out: list[str]  # phrases for what they don't get
    # Given the run as others get it, this writes what is found in it into the pack's run.
    pack_findings: "Callable[[Run, Run], None]" = lambda _shared, _packed: None


@Hook
def shared_part(run: "Run") -> SharedPart:
    """What a pack or a read-only server gives others of a wing's part of the run."""
    return SharedPart({}, [])


class MorePages(NamedTuple):
    menu: dict[str, tuple[str, str, str]]  # entries for its end, as in `dashboard.frame.PAGES`
    additions: str  # "module:class", with what the wing adds to the core's own pages


@Hook
def more_pages() -> MorePages:
    """What a wing adds to the dashboard."""
    return MorePages({}, "s3e_core.dashboard.additions:Additions")


@Hook
def more_formats(core: "Readers") -> "Readers":
    """The formats that can be read, given the core's own."""
    return core


@Hook
def more_commands() -> dict[str, list[Callable[..., int | None]]]:
    """More commands for `s3e`, under the titles that its help gives them."""
    return {}
