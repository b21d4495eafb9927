"""The command that prints a run's meanings, or its glossary."""

import json
import re
from argparse import Namespace

import pandas as pd

from s3e_core import open_run
from s3e_core.commands.terminal import note, note_extent, print_table, write
from s3e_core.errors import InputError
from s3e_core.formats.export import export, format_of
from s3e_core.meanings import corpus
from s3e_core.meanings.questions import questions, why_none
from s3e_core.meanings.records import Meanings


def meanings(args: Namespace) -> None:
    run = open_run(args.run, args.workspace)
    similarity = corpus.chosen_similarity(run, args.similarity)
    alpha = corpus.run_meanings_alpha(run, similarity) if args.alpha is None else args.alpha
    if args.output and args.json:
        raise InputError("--json prints, and -o writes a table. Give one of them.")
    if args.questions and args.glossary:
        raise InputError("Give either --questions or --glossary.")
    if args.output:
        kind = format_of(None if args.output == "-" else args.output)
        tabulate = corpus.glossary if args.glossary else corpus.meanings_table
        table = (questions if args.questions else tabulate)(run, alpha, similarity)
        write(export(table, kind), args.output)
    elif args.questions:
        _print_questions(questions(run, alpha, similarity), args.json, why_none(run))
    elif args.glossary:
        _print_glossary(corpus.glossary(run, alpha, similarity), args.json)
    else:
        ids = run.texts["id"].tolist()
        found = [(ids[row], own) for row, own in corpus.each_meanings(run, alpha, similarity)]
        if args.json:
            rows = [{"id": name, **own.as_dict()} for name, own in found]
            print(json.dumps(rows, indent=1, ensure_ascii=False))
        else:
            print("\n\n".join(_readable(name, own) for name, own in found))
    note(f"{run.signed()}|meanings_alpha:{alpha:g}", f"Grouped by {similarity} at α = {alpha:g}.")
    if similarity != "embedding":
        note("Only the embedding similarity compares meaning, so these groups may be wordings.")
    if corpus.lacks_alignments(run):
        note("Source words need alignments. `s3e resume RUN --similarity embedding` adds them.")
    note_extent(run)


def _print_glossary(table: pd.DataFrame, as_json: bool) -> None:
    if as_json:
        print_table(table, as_json)
    elif table.empty:
        note("No source word is known to divide the draws.")
    else:
        words = [_visible(word) for word in table["source_word"]]
        width = max(map(len, words))
        for word, listed, ids in zip(words, table["renderings"], table["ids"], strict=True):
            print(f"{word:{width}}  {_visible(listed)}  (in {_visible(', '.join(ids))})")


def _print_questions(table: pd.DataFrame, as_json: bool, if_none: str) -> None:
    if as_json:
        print_table(table, as_json)
    elif table.empty:
        note(if_none)
    else:
        for asked in table.to_dict("records"):
            lines = [
                f"{asked['ids']}  {asked['source']}",
                asked["question"],
                *asked["readings"].split("\n"),
            ]
            print("\n  ".join(map(_visible, lines)), end="\n\n")


def _visible(text: str) -> str:
    """On one line, and with no control character for the terminal to obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)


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
    if failed := found.not_translated:
        lines.append(f"  {failed.share:4.0%}  {failed.label}: {failed.why}")
    return "\n".join(map(_visible, lines if found.draws else [*lines, f"  {found.summary}"]))
