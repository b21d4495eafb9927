"""Review's function for each of the core's hooks. Nothing more of it is imported until needed."""

from s3e_core import hooks

_TARGETS: dict[hooks.Hook, str] = {}


def attach() -> None:
    for hook, target in _TARGETS.items():
        hook.target = f"s3e_core.review.{target}"
