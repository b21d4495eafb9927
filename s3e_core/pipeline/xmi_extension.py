"""Going on with a stored XMI run, which may gain languages but keeps its texts and settings."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from s3e_core.config.settings import XmiSettings
from s3e_core.errors import InputError, Option, StoreError, counted
from s3e_core.formats.parallel import Parallel
from s3e_core.pipeline.resuming import refusal
from s3e_core.runtime.hub import is_named
from s3e_core.store import schema
from s3e_core.store.manifest import XmiManifest
from s3e_core.store.workspace import open_folder
from s3e_core.store.xmi_run import XmiRun
from s3e_core.text.languages import Pair, language_name, parse_language, parse_pair


def stored_texts(path: Path) -> Parallel:
    """Those of the XMI run in this folder, if there is one and they are sound."""
    with suppress(StoreError):
        if path.exists() and isinstance(run := open_folder(path), XmiRun):
            return run.texts
    return {}


def own_input(path: Path, given: Parallel) -> pa.Table:
    """The languages that the run's manifest stands for. The `given` ones mend a damaged input.

    A job that died between writing the input and the manifest leaves columns too many.
    """
    columns = [*(stored_texts(path) or given).items()]
    digest = open_folder(path).manifest.input.digest
    while len(columns) > 1 and schema.digest([pa.table(dict(columns))]) != digest:
        columns.pop()
    return pa.table(dict(columns))


def extended(run: XmiRun, given: Parallel, asked: XmiSettings) -> tuple[Parallel, XmiSettings]:
    """The texts and the settings to go on with."""
    held = own_input(run.path, given).to_pydict()
    added = [language for language in given if language not in held]
    for language, lines in given.items():
        name = language_name(language)
        if len(lines) != len(run):
            raise InputError(
                f"The run '{run.name}' already exists, and has {counted(len(run), 'sentence')}, "
                f"but {name} has {len(lines):,}. To add a language, give the same sentences",
                (", or take the first with ", Option("limit", len(run))) * (len(lines) > len(run)),
                ". Otherwise use another name.",
            )
        if lines != held.get(language, lines):
            raise refusal(run, f"its sentences in {name} are not the ones given now")
        if blank := [row + 1 for row in run.kept if not lines[row].strip()]:
            raise InputError(
                f"Line {blank[0]:,} is blank in {name}. All directions share their sentences, so "
                f"that would change the figures of '{run.name}'. Fill it in, or measure all the "
                "languages under another name."
            )
    return held | given, _continued(run, asked, added)


def _continued(run: XmiRun, asked: XmiSettings, added: list[str]) -> XmiSettings:
    """What is not asked for is as stored. Only an added language may bring models or files."""
    held, languages = run.settings, [*run.texts, *added]
    if not held.models and not {*map(str, run.directions)} & {*held.supplied}:  # it chose its own
        held = replace(held, models={"": run.manifest.models[f"model:{run.directions[0]}"].id})
    pairs = (Pair(s, t) for s in languages for t in languages)
    free = {*added, *(str(pair) for pair in pairs if {*pair} & {*added})}
    new, old = _choices(asked), _choices(held)
    old.setdefault(("language model", ""), "self")
    for (kind, key), value in new.items():
        stored = old.get((kind, key))
        if key in free or value == stored or _is_in_use(run.manifest, kind, key, value):
            continue
        raise refusal(run, f"it was made with other settings: its {kind} is not {value}")
    for name in ("prompt", "precision", "bleu"):
        if (value := getattr(asked, name)) and value != getattr(held, name):
            raise refusal(run, f"it was made with other settings: its {name} differs")
    return replace(
        held,
        models=held.models | {k: v for k, v in asked.models.items() if _pair(k) in free},
        lms=held.lms | {k: v for k, v in asked.lms.items() if _language(k) in free},
        supplied=held.supplied | asked.supplied,
    )


def _pair(key: str) -> str:
    return key and str(parse_pair(key))


def _language(key: str) -> str:
    return key and parse_language(key)


def _choices(settings: XmiSettings) -> dict[tuple[str, str], str]:
    return (
        {("model", _pair(key)): name for key, name in settings.models.items()}
        | {("language model", _language(key)): name for key, name in settings.lms.items()}
        | {("file", key): signed for key, signed in settings.supplied.items()}
    )


def _is_in_use(manifest: XmiManifest, kind: str, key: str, name: str) -> bool:
    """Whether this names the run's translator, though it was spelt otherwise."""
    used = (manifest.models[f"model:{p}"] for p in manifest.directions if key in ("", str(p)))
    checkpoints = set(used)
    return kind == "model" and len(checkpoints) == 1 and is_named(checkpoints.pop(), name)
