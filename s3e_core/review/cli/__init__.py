"""Review's commands of `s3e`. Like the core's, they import what is heavy only when they run."""

from collections.abc import Callable

from s3e_core.review.cli import checking, reviewing, systems


def commands() -> dict[str, list[Callable[..., int | None]]]:
    return {
        "Uncertainty": [checking.score],
        "Review": [*checking.COMMANDS, *reviewing.COMMANDS, systems.systems],
    }
