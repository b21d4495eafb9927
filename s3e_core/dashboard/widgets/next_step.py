"""The page that a finished run is best opened on."""

import streamlit as st

from s3e_core.dashboard.memory import remember_scored
from s3e_core.store.run import Run


def link_to_next_step(run: Run) -> None:
    page, label = remember_scored(_next_step, run)
    st.page_link(
        f"pages/{page}.py",
        label=label,
        icon=":material/arrow_forward:",
        query_params={"run": run.name},
    )


def _next_step(run: Run) -> tuple[str, str]:
    if len({str(extras.get("system")) for extras in run.extras}) > 1:
        return "systems", "Next: compare the systems"
    if run.input_table["hypothesis"].null_count < len(run) or not run.settings.samples:
        return "review", "Next: review the most doubtful segments"
    return "explorer", "Next: see where the meanings split"
