"""Review's function for each of the core's hooks. Nothing more of it is imported until needed."""

from s3e_core import hooks

_TARGETS: dict[hooks.Hook, str] = {
    hooks.more_formats: "formats.catalog:more_formats",
    hooks.extra_columns: "columns:extra_columns",
    hooks.judges_columns: "judges.kinds:judges_columns",
    hooks.order_of_draws: "scoring:order_of_draws",
    hooks.after_pass: "scoring:AfterPass",
    hooks.check_try: "scoring:check_try",
    hooks.more_jobs: "judges.job:specs",
    hooks.error_findings: "judges.mqm:error_findings",
    hooks.shared_annotations: "sharing:shared_annotations",
    hooks.pack_findings: "sharing:pack_findings",
    hooks.more_commands: "cli:commands",
    hooks.more_pages: "wiring:pages",
    hooks.page_additions: "dashboard.additions:ReviewAdditions",
}


def pages() -> dict[str, tuple[str, str, str]]:
    """Listed here, since every page shows the menu."""
    return {
        "systems": ("Compare", "Systems", "leaderboard"),
        "review": ("Deliver", "Review", "checklist"),
    }


def attach() -> None:
    for hook, target in _TARGETS.items():
        hook.target = f"s3e_core.review.{target}"
