"""The state of a review as one HTML page, for a client."""

from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from s3e_core.measures import catalog
from s3e_core.review import approval, audit, marks, progress
from s3e_core.review.checked import switched_off
from s3e_core.review.checks import CHECKS
from s3e_core.review.queue import rank, stand_in_note
from s3e_core.store.run import Run


def report(run: Run) -> str:
    """It loads nothing else, and has no script."""
    ranking, drawn = rank(run), audit.audits(run)
    table, held = ranking.table.sort_index(), run.annotations.marks
    state = progress.states(run, ranking).sort_index()
    found = table[state.isin(["wrong", "corrected"]) & ~table["repeat"]]
    labels, off = progress.labels(run, found), switched_off(run)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["count"] = "{:,}".format
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return template.render(
        run=run,
        today=datetime.now(UTC).date().isoformat(),
        ranking=ranking,
        measure=catalog.measure(drawn[-1].measure if drawn else ranking.measure),
        stand_in=stand_in_note(run),
        checks_off=[check.label for name, check in CHECKS.items() if name in off],
        states=progress.STATES,
        tally=progress.tally(run, ranking).to_dict("index"),
        failing=int(((state == "open") & (table["checks"] != "")).sum()),
        reasons=progress.by_reason(run, ranking).to_dict("index"),
        audit=drawn[-1] if drawn else None,
        estimate=audit.estimate(run) if drawn else None,
        caveats=audit.caveats(run, ranking) if drawn else [],
        approval=approval.describe_stored(run, table),
        promise=approval.stored(run),
        approved=table["id"][state == "approved"].tolist(),
        errors=[
            {
                "id": found["id"][row],
                "source": found["source"][row],
                "translation": marks.translation(run, row),
                "correction": held[row].correction,
                "labels": labels[row],
                "copies": len(marks.copies(run, row)),
            }
            for row in found.index
        ],
    )
