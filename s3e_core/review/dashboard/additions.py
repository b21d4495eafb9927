"""What Review adds to the core's pages."""

from typing import Any

import streamlit as st

from s3e_core.config.settings import NO_MODEL
from s3e_core.dashboard.additions import Additions
from s3e_core.dashboard.memory import open_run, workspace
from s3e_core.dashboard.text import captions
from s3e_core.dashboard.widgets.choices import run_names
from s3e_core.review.dashboard import termbase_form
from s3e_core.review.findings.reasons import AGAINST_BITS
from s3e_core.review.findings.stored import has_stale_findings
from s3e_core.review.triage.progress import headline
from s3e_core.review.triage.workbench import Review
from s3e_core.store.manifest import read_manifest
from s3e_core.store.memory import remember
from s3e_core.store.run import Run
from s3e_core.store.workspace import scoring_run
from s3e_core.text.languages import Pair

_WORDING = {
    "formats": "A table, JSON, plain text, fairseq's output, XLIFF, TMX, PO, strings of an app, "
    "subtitles, or a zip of them",
    "pairing": "A file of keys, or a zip, is paired with its source by key and path.",
    "quick_pass": "0 is a quick pass, enough for a first review queue. Draws can be added later.",
    "share": "The most doubtful get them. “Resume” on Home draws for the rest.",
    "context_example": "See an error that context shows",
    "blend_saved": "Saved. Review now ranks by it, and runs with no labels can borrow it there.",
    "predictions": "Evaluate, the blend, the review queue and Systems can then use them, and "
    "xCOMET's error spans become findings.",
}


class ReviewAdditions(Additions):
    job_page = "review"
    against_bits = AGAINST_BITS
    is_outdated = staticmethod(has_stale_findings)
    offer_renderings = staticmethod(termbase_form.pick_rendering)
    annotate = staticmethod(termbase_form.for_new_run)

    def wording(self, topic: str, usual: str) -> str:
        return _WORDING[topic]

    def headline(self, run: Run) -> str:
        return remember(headline, run)

    def next_step(self, run: Run) -> tuple[str, str] | None:
        if len({str(extras.get("system")) for extras in run.extras}) > 1:
            return "systems", "Next: compare the systems"
        if run.input_table["hypothesis"].null_count < len(run) or not run.settings.samples:
            return "review", "Next: review the most doubtful segments"
        return super().next_step(run)

    def suspicions(self, run: Run, row: int, under_meanings: bool) -> list[str]:
        # The stored reason would repeat the meanings above it or, at another α, contradict them.
        left_out = "rival_meanings" if under_meanings else None
        return [each.sentence for each in Review(run).findings(row) if each.name != left_out]

    def offer_early_start(self, name: str) -> None:
        label = "The queue is whole: start to review"
        st.page_link("pages/review.py", label=label, query_params={"run": name})

    def pick_precedent(self, pair: Pair) -> Run | None:
        """The run of the project's last version, among those of this pair."""
        home = workspace()
        own = (name for name in run_names() if not home.is_example(name))
        names = [
            name for name in own if getattr(read_manifest(home.run_path(name)), "pair", 0) == pair
        ]
        if not names:
            return None
        name = st.selectbox(
            "Is it the next version of an earlier run?",
            names,
            index=None,
            placeholder="No, it is a new project",
            help="Its settings, marks, terms and switches carry over, and Review shows what "
            "changed.",
            key="since",
        )
        if not name:
            return None
        captions(
            f"It is scored with the settings of '{name}'. What has not changed is not scored again."
        )
        return scoring_run(open_run(name))

    def pick_settings(self) -> dict[str, Any]:
        tip = "An entailment model reads each translation against its source. It takes longer."
        is_wanted = st.toggle("Look for changes of meaning", True, help=tip)
        return {} if is_wanted else {"judge": NO_MODEL}
