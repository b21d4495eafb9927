"""The command that shows what α does to a run, fits it to answers, and saves it."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import s3e_core
from s3e_core.cli.options import File, Json, LowerIsBetter, Name, Number, Output, RunName, option
from s3e_core.cli.slices import Search, Where
from s3e_core.cli.terminal import note, note_extent, print_json, print_table, visible, write_table
from s3e_core.errors import InputError

if TYPE_CHECKING:
    from s3e_core.analysis.alpha_curves import Study
    from s3e_core.api.runs import Run

_KEYS = {"y": True, "n": False, "s": None}


def alpha(
    name: RunName,
    /,
    *,
    similarity: Annotated[Name, option("default: the run's first")] = None,
    against: Annotated[Name, option("for the curves: quality, chrf, netr or a column")] = None,
    lower_is_better: LowerIsBetter = False,
    where: Where = (),
    search: Search = "",
    ask: Annotated[bool, option("answer on pairs of draws, to fit the α of meanings")] = False,
    answers: Annotated[File, option("fit it to a table of id, first, second and same")] = None,
    save_fit: Annotated[bool, option("keep the fitted value as the α of meanings")] = False,
    save: Annotated[Number, option("keep this as the α of S3E and SSS")] = None,
    save_meanings: Annotated[Number, option("keep this as the α that groups the draws")] = None,
    clear: Annotated[Literal["alpha", "meanings"] | None, option("go back to its default")] = None,
    as_json: Json = False,
    output: Annotated[Output, option("instead, write the stored answers to a table")] = None,
) -> None:
    """Show a run's curves against α, fit α to answers, or save it."""
    run, fits = s3e_core.open_run(name), ask or answers is not None or save_fit
    changes = [save is not None, save_meanings is not None, clear is not None]
    if sum([fits, *changes, output is not None]) > 1 or (ask and answers):
        raise InputError("Give only one of --ask, --answers, --save, --save-meanings, --clear, -o.")
    if output is not None:
        return write_table(run.answers(), output)
    if ask:
        _ask(run, similarity, where, search)
    if fits:
        return _fit(run, similarity, answers, save_fit, as_json)
    if save is not None or clear == "alpha":
        run.save_alpha(save, similarity)
    if save_meanings is not None or clear == "meanings":
        run.save_meanings_alpha(save_meanings, similarity)
    if any(changes):
        return _show(run, similarity, None, as_json)
    study = run.alpha_curves(similarity, against, lower_is_better, where=where, search=search)
    return _show(run, similarity, study, as_json)


def _show(run: "Run", similarity: str | None, study: "Study | None", as_json: bool) -> None:
    """Both α of every similarity, and the curves of the one that was studied."""
    import pandas as pd

    from s3e_core.formats.export import records

    rows = [(each, float(value), run.meanings_alpha(each)) for each, value in run.alphas().items()]
    settings = pd.DataFrame(rows, columns=["similarity", "alpha", "meanings_alpha"])
    if as_json:
        found = {study.similarity: records(study.table)} if study else {}
        print_json([row | {"curves": found.get(row["similarity"])} for row in records(settings)])
    else:
        print_table(settings, digits=2)
        if study:
            print(f"\nCurves for {study.similarity}")
            print_table(study.table, digits=2)
    note(run.signature, *(study.notes if study else ()), *run.alpha_methods(similarity).values())
    note_extent(run)


def _fit(run: "Run", similarity: str | None, file: str | None, save: bool, as_json: bool) -> None:
    from s3e_core.analysis.saved_alpha import sentence

    fit = run.fit_alpha(file, similarity)
    if save:
        run.save_meanings_alpha(fit)
    if as_json:
        fields = (
            "similarity",
            "alpha",
            "low",
            "high",
            "answers",
            "left_out",
            "is_usable",
            "summary",
        )
        print_json({name: getattr(fit, name) for name in fields})
    else:
        print(fit.summary)
    note(fit.note, "It is saved as the α of meanings." if save else None)
    if fit.alpha is not None and fit.is_usable:
        note(sentence("meanings_alpha", fit.similarity, fit.alpha, fit.method))


def _ask(run: "Run", similarity: str | None, where: Where, search: str) -> None:
    while pair := run.next_pair(similarity, where=where, search=search):
        source, first, second = map(visible, (run.texts["source"][pair.row], *pair[1:]))
        print(f"\n{source}\n  A: {first}\n  B: {second}", file=sys.stderr)
        note("Do these mean the same? y: yes, n: no, s: can't tell, u: undo, q: stop")
        line = sys.stdin.readline()
        if not line or (key := line.strip().lower()) == "q":
            return
        if key in _KEYS:
            run.answer(pair, _KEYS[key])
        elif key == "u":
            run.undo_answer()
        note(run.fit_alpha(similarity=similarity).summary)
    note("There is no pair of draws left to ask about.")
