"""The cards of a page as one component, which neither a rerun nor a reload can rob of a click.

Streamlit's own buttons forget a click when the next one interrupts the script. So `desk.js` keeps
each click in the browser, and sends all that it has until the server has answered them.
"""

import threading
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import streamlit as st
from cachetools import LRUCache

from s3e_core.dashboard.memory import open_run
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.url import choose
from s3e_core.errors import InputError, S3EError
from s3e_core.review.triage import workbench as review
from s3e_core.store.annotations import Mark
from s3e_core.store.run import Run
from s3e_core.store.workspace import scoring_run

Answers = dict[str, dict[str, Any]]  # by the click's id

_KEY = "desk"
_QUESTIONS: dict[type, str] = {
    review.ConflictError: "conflict",
    review.EmptyCorrectionError: "empty",
    review.UnchangedCorrectionError: "unchanged",
}
# For all sessions, since a page that was reloaded sends its clicks again, and may undo them.
_outcomes: LRUCache[str, "Outcome"] = LRUCache(100_000)
_answering = threading.Lock()
_component = st.components.v2.component(
    "s3e_desk",
    isolate_styles=False,
    **{
        part: Path(__file__).with_suffix(f".{part}").read_text("utf-8")
        for part in ("html", "css", "js")
    },
)


@dataclass(frozen=True, slots=True)
class Outcome:
    """Of a click. `left` is the segment's mark after it, as far as its tab knows."""

    left: Mark | None
    change: review.Change | None = None
    message: str | None = None  # if it was refused
    question: str | None = None

    def answer(self) -> dict[str, Any]:
        left, saved = self.left and asdict(self.left), self.change is not None
        return {"left": left, "saved": saved, "message": self.message, "question": self.question}


def receive() -> Answers:
    """Carry out the browser's clicks in order, each once. Call it before the marks are read."""
    waiting = _message().get("waiting", [])
    with _answering:
        for click in waiting:
            if click["id"] not in _outcomes:
                _outcomes[click["id"]] = _carry_out(click)
        return {click["id"]: _outcomes[click["id"]].answer() for click in waiting}


def _message() -> dict[str, Any]:
    return (st.session_state.get(_KEY) or {}).get("clicks") or {}


def _on_message() -> None:
    receive()  # also when the next thing to run is another page
    if turn := _message().get("turn"):
        choose(**turn)


def _carry_out(click: dict[str, Any]) -> Outcome:
    # The tab's last click on the segment may have been unanswered when this one was made.
    earlier = _outcomes.get(click.get("follows", ""))
    seen = earlier.left if earlier else click["seen"] and Mark(**click["seen"])
    try:
        Policy.current().require_writable()
        run = scoring_run(open_run(click["run"]["name"]))
        if _identity(run) != click["run"]:
            raise InputError(f"The run '{run.name}' has been replaced by another of that name.")
        change = _undo(run, click["undoes"]) if "undoes" in click else _mark(run, click, seen)
    except S3EError as error:
        return Outcome(seen, None, str(error), _QUESTIONS.get(type(error)))
    return Outcome(review.Review(run).marks().get(click["row"]) if change else seen, change)


def _mark(run: Run, click: dict[str, Any], seen: Mark | None) -> review.Change:
    wanted, found = click["mark"] or {}, review.Review(run).objections(click["row"])
    if wanted.get("verdict") == "fine" and not set(found).issubset(click.get("objections", found)):
        raise InputError("New terms or checks have found something here meanwhile. Read it again.")
    return review.Review(run).mark(
        click["row"],
        wanted.get("verdict"),
        wanted.get("correction"),
        by=click.get("by"),
        seen=seen,
        allow_empty=click["confirmed"],
    )


def _undo(run: Run, click_id: str) -> review.Change | None:
    """A click that was refused has replaced nothing."""
    if click_id not in _outcomes:
        raise InputError("The dashboard has been restarted since, so that can't be undone.")
    change = _outcomes[click_id].change
    return change and review.Review(run).undo(change)


def _identity(run: Run) -> dict[str, str]:
    return {"name": run.name, "digest": run.manifest.input.digest}


def show(
    run: Run, cards: list[dict[str, Any]], answers: Answers, pager: str, paging: dict[str, int]
) -> None:
    """`pager` names the page's number in the URL. `openPage` has the first unmarked card."""
    data = {
        "run": _identity(run),
        "cards": cards,
        "answers": answers,
        "pager": pager,
        **paging,
        "readOnly": Policy.current().read_only,
    }
    _component(key=_KEY, data=data, on_clicks_change=_on_message)
