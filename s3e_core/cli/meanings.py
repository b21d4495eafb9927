"""The command that prints a run's meanings, its glossary or its questions."""

from typing import TYPE_CHECKING, Annotated

import s3e_core
from s3e_core.cli.options import Json, Name, Number, Output, RunName, option
from s3e_core.cli.terminal import note, note_extent, print_json, print_table, visible, write_table
from s3e_core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from s3e_core.api.runs import Run
    from s3e_core.meanings.records import Meanings

_NO_GLOSSARY = "No source word is known to divide the draws."


def meanings(
    name: RunName,
    /,
    *,
    alpha: Annotated[Number, option("the α of meanings; higher is finer")] = None,
    similarity: Annotated[Name, option("default: embedding, if the run has it")] = None,
    glossary: Annotated[bool, option("instead, the source words that divide the draws")] = False,
    questions: Annotated[bool, option("instead, what to ask the text's author")] = False,
    contrast: Annotated[bool, option("instead, draw without context too, and compare")] = False,
    as_json: Json = False,
    output: Annotated[Output, option("write a table: .csv, .xlsx, .jsonl or .parquet")] = None,
) -> None:
    """Show each segment's rival meanings and forks."""
    from s3e_core.meanings import corpus

    run = s3e_core.open_run(name)
    similarity = corpus.chosen_similarity(run, similarity)
    alpha = run.meanings_alpha(similarity) if alpha is None else alpha
    if output and as_json:
        raise InputError("--json prints, and -o writes a table. Give one of them.")
    if questions + glossary + contrast > 1:
        raise InputError("Give either --questions or --glossary, or else --contrast.")
    if contrast:
        if output:
            raise InputError("--contrast prints, and writes no table. Use --json.")
        _print_contrasts(run, alpha, similarity, as_json)
    elif output or questions or glossary:
        tabulate = corpus.glossary if glossary else corpus.meanings_table
        table = (corpus.questions if questions else tabulate)(run, alpha, similarity)
        if output:
            write_table(table, output)
        elif as_json:
            print_table(table, as_json)
        elif table.empty:
            note(corpus.why_none(run) if questions else _NO_GLOSSARY)
        else:
            (_print_questions if questions else _print_glossary)(table)
    else:
        ids = run.texts["id"].tolist()
        found = [(ids[row], each) for row, each in corpus.each_meanings(run, alpha, similarity)]
        if as_json:
            print_json([{"id": id, **each.as_dict()} for id, each in found])
        else:
            print("\n\n".join(_readable(id, each) for id, each in found))
    note(f"{run.signed()}|meanings_alpha:{alpha:g}", f"Grouped by {similarity} at α = {alpha:g}.")
    if similarity != "embedding":
        note("Only the embedding similarity compares meaning, so these groups may be wordings.")
    if corpus.lacks_alignments(run):
        note("Source words need alignments. `s3e resume RUN --similarity embedding` adds them.")
    note_extent(run)


def _print_contrasts(run: "Run", alpha: float, similarity: str, as_json: bool) -> None:
    rows = sorted(row for row, own in run.each_compared() if own.context and own.draws.picks)
    if not rows:
        raise InputError(f"No segment of '{run.name}' has draws that were made with context.")
    found = (run.contrast(run.texts["id"][row], alpha, similarity) for row in rows)
    if as_json:
        print_json(list(found))
    for each in found:
        print("\n".join(map(visible, f"{each.id}  {each}".split("\n"))), end="\n\n", flush=True)


def _print_glossary(table: "pd.DataFrame") -> None:
    words = [visible(word) for word in table["source_word"]]
    width = max(map(len, words))
    for word, listed, ids in zip(words, table["renderings"], table["ids"], strict=True):
        print(f"{word:{width}}  {visible(listed)}  (in {visible(', '.join(ids))})")


def _print_questions(table: "pd.DataFrame") -> None:
    for asked in table.to_dict("records"):
        heading, readings = f"{asked['ids']}  {asked['source']}", asked["readings"].split("\n")
        print("\n  ".join(map(visible, [heading, asked["question"], *readings])), end="\n\n")


def _readable(name: str, found: "Meanings") -> str:
    lines = [f"{name}  {found.source}"]
    if found.source_words:
        lines[0] += f"  [{', '.join(found.source_words)}]"
    width = max(len(m.label) for m in found.meanings) if found.splits else 0
    for at, meaning in enumerate(found.meanings):
        label = meaning.label if found.splits else ""
        lines.append(f"  {meaning.share:4.0%}  {label:{width and width + 2}}{meaning.text}")
        for fork in found.forks:
            if fork.meaning == at:
                named = f"{fork.source_word} → " if fork.source_word else ""
                lines.append(f"          fork: {named}{fork.label}")
    if found.other:
        lines.append(f"  {found.other:4.0%}  other")
    if failed := found.not_translated:
        lines.append(f"  {failed.share:4.0%}  {failed.label}: {failed.why}")
    return "\n".join(map(visible, lines if found.draws else [*lines, f"  {found.summary}"]))
