"""Review's function for each of the core's hooks. Nothing more of it is imported until needed."""

from s3e_core import hooks

_TARGETS: dict[hooks.Hook, str] = {
    hooks.extra_columns: "columns:extra_columns",
    hooks.error_findings: "findings.error_spans:error_findings",
    hooks.shared_annotations: "sharing:shared_annotations",
    hooks.pack_findings: "sharing:pack_findings",
}


def attach() -> None:
    for hook, target in _TARGETS.items():
        hook.target = f"s3e_core.review.{target}"
