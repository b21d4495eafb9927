"""The state of a review as one HTML page, for a client."""

from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from s3e_core.errors import counted
from s3e_core.meanings.corpus import signature
from s3e_core.measures import catalog
from s3e_core.review.assurance import approval, audit
from s3e_core.review.findings.catalog import joined
from s3e_core.review.findings.switches import kinds, switched_off
from s3e_core.review.triage import progress
from s3e_core.review.triage.queue import stand_in_note
from s3e_core.review.triage.workbench import Review
from s3e_core.store.run import Run


def report(run: Run) -> str:
    """It loads nothing else, and has no script."""
    review = Review(run)
    ranking, drawn = review.rank(), audit.reported(run) if audit.audits(run) else None
    table, held = ranking.table.sort_index(), run.annotations.marks
    state = progress.states(run).sort_index()
    found = table[state.isin(progress.FOUND_WRONG) & ~table["repeat"]]
    labels, off = progress.labels(run, found), switched_off(run)
    unfinished = review.unfinished()
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"count": "{:,}".format, "counted": counted}
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return template.render(
        run=run,
        signature=signature(run),
        today=datetime.now(UTC).date().isoformat(),
        ranking=ranking,
        measure=catalog.measure(drawn.measure if drawn else ranking.measure),
        stand_in=stand_in_note(run),
        checks_off=[kind.label for name, kind in kinds(run).items() if name in off],
        states=progress.STATES,
        tally=progress.tally(run).to_dict("index"),
        changes=progress.current_changes(run),
        readers=progress.by_reader(run).to_dict("index"),
        left=progress.describe_left(run),
        reasons=progress.by_reason(run).to_dict("index"),
        audit=drawn,
        estimate=audit.estimate(run, drawn) if drawn else None,
        caveats=audit.caveats(run, drawn) if drawn else [],
        approval=approval.describe_stored(run),
        promise=approval.stored(run),
        approved=table["id"][state == "approved"].tolist(),
        errors=[
            {
                "id": found["id"][row],
                "place": progress.place(run, row),
                "author": held[row].author,
                "source": found["source"][row],
                "translation": review.translation(row),
                "correction": held[row].correction,
                "still_failing": joined(unfinished.get(row, [])),
                "labels": labels[row],
                "copies": len(review.copies(row)),
            }
            for row in found.index
        ],
    )
