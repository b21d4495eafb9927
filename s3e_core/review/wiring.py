"""Review's function for each of the core's hooks. Nothing more of it is imported until needed."""

from s3e_core import hooks

_TARGETS: dict[hooks.Hook, str] = {
    hooks.more_formats: "formats.catalog:more_formats",
    hooks.extra_columns: "columns:extra_columns",
    hooks.order_of_draws: "scoring:order_of_draws",
    hooks.hand_on: "versions.carry_over:carry_over",
    hooks.after_pass: "scoring:AfterPass",
    hooks.check_try: "scoring:check_try",
    hooks.more_jobs: "judges.job:specs",
    hooks.error_findings: "judges.mqm:error_findings",
    hooks.shared_part: "sharing:shared_part",
    hooks.more_commands: "cli:commands",
    hooks.more_pages: "wiring:pages",
}


def pages() -> hooks.MorePages:
    """Listed here, since every page shows the menu."""
    menu = {
        "systems": ("Compare", "Systems", "leaderboard"),
        "review": ("Deliver", "Review", "checklist"),
    }
    return hooks.MorePages(menu, "s3e_core.review.dashboard.additions:ReviewAdditions")


def attach() -> None:
    for hook, target in _TARGETS.items():
        hook.target = f"s3e_core.review.{target}"
