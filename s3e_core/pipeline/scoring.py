"""Scoring a test set into a run, a chunk at a time, going on from whatever is stored."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from s3e_core.analysis.entities import corpus_entities
from s3e_core.errors import InputError, Message, ModelError, Option
from s3e_core.findings.stored import project_of, renew_findings
from s3e_core.judges.protocol import Judge, declaration
from s3e_core.languages import Pair
from s3e_core.measures.catalog import stored_columns
from s3e_core.pipeline.contexts import contexts
from s3e_core.pipeline.drawing import Group
from s3e_core.pipeline.hardware import Hardware
from s3e_core.pipeline.plan import Plan, make_plan, require_same_input
from s3e_core.pipeline.precedent import Precedent
from s3e_core.pipeline.scorer import Scorer, judge_of
from s3e_core.records import Corpus, Flag, Progress, Segment
from s3e_core.settings import Settings
from s3e_core.store import files, schema
from s3e_core.store.judged import merge_verdicts
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace, scoring_run
from s3e_core.store.writer import ENTITIES, SUMMARY, Writer, restore_input, set_damaged_parts_aside

_GROUP_LIMIT = 64  # segments that share one matrix
# Findings are stored so often, or a page that watches the job would have to find them all.
_CHECKPOINT_SECONDS = 30
_WINDOW = 8  # chunks whose sources are sorted by length together


def score_steps(
    corpus: Corpus,
    pair: Pair | None,
    name: str,
    settings: Settings,
    workspace: Workspace,
    hardware: Hardware,
    since: str | None = None,
) -> Iterator[Progress]:
    """`since` names the run of the project's last version, by its name or its folder."""
    old = None if since is None else scoring_run(workspace.locate(since))
    pair = pair or corpus.pair or (old.pair if old else None)
    if pair is None:
        raise InputError(
            f"{corpus.name} doesn't state its languages. Give them",
            (", as in ", Option("pair", "en-de")),
            ".",
        )
    path, total = workspace.run_path(name), len(corpus.segments)
    with workspace.lock(name):
        tables = partial(schema.segment_tables, corpus.segments)
        digest = schema.digest(tables())
        earlier, notes = None, []
        if path.exists():
            require_same_input(scoring_run(workspace.open(name)), digest)
            notes = restore_input(path, tables()) + set_damaged_parts_aside(path)
            earlier = Run(path)
        size = hardware.sources_a_chunk(settings)
        plan = make_plan(corpus, pair, settings, earlier)
        precedent = Precedent(old, plan, earlier) if old else None
        told = contexts(corpus.segments, plan.settings) if plan.in_context else [""] * total
        unjudged = _unjudged(earlier, judge_of(plan, workspace.cache))
        chunks = _chunks(corpus.segments, told, plan, earlier, unjudged, size)
        done = total - sum(len(rows) for chunk in chunks for rows in chunk)
        notes += [*hardware.notes(), *plan.notes, *(precedent.notes() if precedent else ())]
        for note in [*notes, ""]:
            yield Progress(done, total, note)

        manifest = plan.manifest(corpus, digest)
        if earlier:
            kept = earlier.manifest
            manifest = replace(
                manifest, input=kept.input, created=kept.created, versions=kept.versions
            )
        if earlier:  # before any part is replaced, since those of format 2 hold their reasons
            for kind, fields in corpus.annotations.items():
                earlier.annotations.save(kind, fields)
            renew_findings(earlier)
        # A finished run that only gains a judge or newer columns counts as finished all the while.
        is_alike = earlier and replace(earlier.settings, judge=plan.settings.judge) == plan.settings
        whole = earlier if earlier and earlier.finished and is_alike else None
        written = whole.manifest if whole else manifest
        writer = Writer(path, written, tables(), corpus.originals, corpus.annotations)
        if precedent and precedent.is_due and earlier:
            yield Progress(done, total, precedent.hand_over(earlier))
        work = (
            [_group(rows, corpus.segments, told[rows[0]], earlier, precedent) for rows in chunk]
            for chunk in chunks
        )
        if hardware.workers or hardware.cluster:
            from s3e_core.pipeline.cluster import score_on_cluster

            parts = score_on_cluster(work, plan, workspace.cache, hardware)
        else:
            parts = map(Scorer(plan, workspace.cache, hardware.device), work)
        checkpoint = time.monotonic() + _CHECKPOINT_SECONDS
        try:
            for part, verdicts, remarks in parts:
                writer.add(part, verdicts)
                done += len(part)
                if precedent and precedent.is_due:  # the run exists from its first part on
                    yield Progress(done, total, precedent.hand_over(Run(path)))
                if (began := time.monotonic()) > checkpoint:
                    renew_findings(Run(path))
                    checkpoint = began + max(_CHECKPOINT_SECONDS, 20 * (time.monotonic() - began))
                for note in remarks:
                    if note not in notes:
                        notes.append(note)
                        yield Progress(done, total, note)
                yield Progress(done, total)
        except ModelError as error:
            if not whole:
                raise
            kept_whole = f"'{name}' stays whole, but gains no newer measures. "
            yield Progress(total, total, Message(kept_whole, error.message))
        else:
            if whole and (chunks or whole.settings != plan.settings):
                manifest.write(path)
        merge_verdicts(path)
        renew_findings(Run(path))
        if writer.started or not (path / SUMMARY).exists():
            _summarise(path)


def _unjudged(earlier: Run | None, judge: Judge | None) -> list[int]:
    if earlier is None or judge is None:
        return []
    held = earlier.judged.get("entailment")
    rows = [case.row for case in project_of(earlier).cases()]
    if held and held.declaration == declaration("entailment", judge):
        return [row for row in rows if not held.has_verdict[row]]
    return rows


def _chunks(
    segments: Sequence[Segment],
    told: list[str],
    plan: Plan,
    earlier: Run | None,
    unjudged: list[int],
    size: int,
) -> list[list[list[int]]]:
    """The rows that need work: chunks of groups, each group with one source and context."""
    open_groups: dict[object, list[int]] = {}
    groups = []
    for row, segment in enumerate(segments):
        key = (segment.source, told[row], segment.samples, segment.skip)
        if key not in open_groups or len(open_groups[key]) == _GROUP_LIMIT:
            open_groups[key] = []
            groups.append(open_groups[key])
        open_groups[key].append(row)
    if earlier:
        complete = earlier.scores.have(
            stored_columns(plan.settings.similarities), plan.settings.samples
        )
        # What a service withheld is asked for again.
        withheld = {Flag.MISSING_DRAWS, Flag.MISSING_HYPOTHESIS}
        complete &= [withheld.isdisjoint(flags or ()) for flags in earlier.scores.listed("flags")]
        complete[unjudged] = False
        # When a run gains draws, its most doubtful segments get them first.
        doubt = np.nan_to_num(earlier.scores.column("surprisal_mean"), nan=np.inf)
        groups = [rows for rows in groups if not complete[rows].all()]
        if (earlier.scores.column("asked") < plan.settings.samples).any():
            groups.sort(key=lambda rows: -doubt[rows].max())
    chunks = []
    for start in range(0, len(groups), size * _WINDOW):
        window = groups[start : start + size * _WINDOW]
        window.sort(key=lambda rows: len(segments[rows[0]].source))
        chunks += [window[at : at + size] for at in range(0, len(window), size)]
    return chunks


def _group(
    rows: list[int],
    segments: Sequence[Segment],
    context: str,
    earlier: Run | None,
    precedent: Precedent | None,
) -> Group:
    own, stored = (
        {row: segments[row] for row in rows},
        earlier.compared(rows[0]) if earlier else None,
    )
    return Group(own, stored or (precedent.record(own, context) if precedent else None), context)


def _summarise(path: Path) -> None:
    """Drop the parts that later ones replaced, and gather the scores and the entities."""
    run = Run(path)
    current = set(run.scores.listed("part"))
    for replaced in set(run.scores.held) - current:
        files.remove(path / "parts" / replaced)
    if run.damaged:
        return
    if "entity_recall" in run.scores:
        files.write_table(path / ENTITIES, pa.Table.from_pandas(corpus_entities(run)))
    files.write_table(path / SUMMARY, run.scores.table)
