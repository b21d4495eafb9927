"""The command that prints a run's meanings, or its glossary."""

import json
from argparse import Namespace

from s3e_core.api import open_run
from s3e_core.commands.terminal import note, print_table
from s3e_core.meanings import corpus
from s3e_core.meanings.records import Meanings


def meanings(args: Namespace) -> None:
    run = open_run(args.run, args.workspace)
    similarity = corpus.chosen_similarity(run, args.similarity)
    alpha = corpus.run_meanings_alpha(run, similarity) if args.alpha is None else args.alpha
    if args.glossary:
        table = corpus.glossary(run, alpha, similarity)
        if args.json or len(table):
            print_table(
                table if args.json else table.assign(ids=table["ids"].map(" ".join)), args.json
            )
        else:
            note("No source word is known to divide the draws.")
    else:
        ids = run.texts["id"]
        found = [(ids[row], own) for row, own in corpus.each_meanings(run, alpha, similarity)]
        if args.json:
            rows = [{"id": name, **own.as_dict()} for name, own in found]
            print(json.dumps(rows, indent=1, ensure_ascii=False))
        else:
            print("\n\n".join(_readable(name, own) for name, own in found))
    note(f"Grouped by {similarity} at α = {alpha:g}.")
    if similarity != "embedding":
        note("Only the embedding similarity compares meaning, so these groups may be wordings.")
    if not run.finished:
        note(f"Only {run.done:,} of {len(run):,} segments are scored. `s3e resume` does the rest.")


def _readable(name: str, found: Meanings) -> str:
    lines = [f"{name}  {found.source}"]
    if found.source_words:
        lines[0] += f"  [{', '.join(found.source_words)}]"
    width = max((len(m.label) for m in found.meanings if m.words or m.leaves_out), default=0)
    for at, meaning in enumerate(found.meanings):
        label = meaning.label if meaning.words or meaning.leaves_out else ""
        lines.append(f"  {meaning.share:4.0%}  {label:{width and width + 2}}{meaning.text}")
        for fork in found.forks:
            if fork.meaning == at:
                named = f"{fork.source_word} → " if fork.source_word else ""
                lines.append(f"          fork: {named}{fork.label}")
    if found.other:
        lines.append(f"  {found.other:4.0%}  other")
    return "\n".join(lines if found.meanings else [*lines, f"  {found.summary}"])
