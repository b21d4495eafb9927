"""The cards of a page as one component, which neither a rerun nor a reload can rob of a click.

Streamlit's own buttons forget a click when the next one interrupts the script. So `desk.js` keeps
each click in the browser, and sends all that it has until the server has answered them.
"""

import threading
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

Answers = dict[str, dict[str, str | None]]  # by the click's id

_KEY = "desk"
_QUESTIONS: dict[type, str] = {
    review.ConflictError: "conflict",
    review.EmptyCorrectionError: "empty",
    review.UnchangedCorrectionError: "unchanged",
}
# For all sessions, since a page that was reloaded sends its clicks again.
_answered: LRUCache[str, dict[str, str | None]] = LRUCache(100_000)
_answering = threading.Lock()
_component = st.components.v2.component(
    "s3e_desk",
    isolate_styles=False,
    **{
        part: Path(__file__).with_suffix(f".{part}").read_text("utf-8")
        for part in ("html", "css", "js")
    },
)


def receive() -> Answers:
    """Carry out the browser's clicks, each once. Call it before anything reads the marks."""
    clicks = (st.session_state.get(_KEY) or {}).get("clicks") or {}
    with _answering:
        for click in clicks.get("waiting", []):
            if click["id"] not in _answered:
                _answered[click["id"]] = _carry_out(click)
        return {click["id"]: _answered[click["id"]] for click in clicks.get("waiting", [])}


def _receive_at_once() -> None:
    receive()


def _carry_out(click: dict[str, Any]) -> dict[str, str | None]:
    try:
        Policy.current().require_writable()
        run, wanted = scoring_run(open_run(click["run"]["name"])), click["mark"] or {}
        if _identity(run) != click["run"]:
            raise InputError(f"The run '{run.name}' has been replaced by another of that name.")
        review.Review(run).mark(
            click["row"],
            wanted.get("verdict"),
            wanted.get("correction"),
            by=click.get("by"),
            seen=Mark(**click["seen"]) if click["seen"] else None,
            allow_empty=click["confirmed"],
        )
    except S3EError as error:
        return {"message": str(error), "question": _QUESTIONS.get(type(error))}
    return {}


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
    _component(
        key=_KEY,
        data=data,
        on_clicks_change=_receive_at_once,  # also when the next thing to run is another page
        on_turn_change=lambda: choose(**{pager: st.session_state[_KEY]["turn"]["page"]}),
    )
