"""Measuring XMI into a run: one model at a time, a chunk of sentences at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from s3e_core.config.settings import XmiSettings, require_choice
from s3e_core.errors import InputError, NotCoveredError, Option
from s3e_core.formats.parallel import Parallel
from s3e_core.models.catalog import multilingual
from s3e_core.models.codec import CODEC_VERSION
from s3e_core.pipeline.hardware import Hardware
from s3e_core.pipeline.plan import refusal, require_same_files, require_same_input
from s3e_core.records.progress import Progress
from s3e_core.runtime.hub import Checkpoint, first_available, parted, resolve
from s3e_core.store import schema
from s3e_core.store.cache import Cache
from s3e_core.store.manifest import Input, XmiManifest
from s3e_core.store.workspace import Workspace
from s3e_core.store.writer import Writer, restore_input, set_damaged_parts_aside
from s3e_core.store.xmi_run import TERMS, XmiRun
from s3e_core.text.languages import Pair, language_name, parse_language, parse_pair

if TYPE_CHECKING:
    from s3e_core.models.cross_entropy import CrossEntropy

_TERMS_A_CHUNK = 512
Term = tuple[str, str]  # source and target language; the source is "" for the language model


class _Models:
    """Loads each checkpoint when it is first needed."""

    def __init__(self, precision: str, device: str) -> None:
        self.precision, self.device = precision, device
        self.loaded: dict[Checkpoint, CrossEntropy] = {}

    def __getitem__(self, checkpoint: Checkpoint) -> "CrossEntropy":
        from s3e_core.models.cross_entropy import CrossEntropy
        from s3e_core.models.loading import Network
        from s3e_core.runtime.devices import pick_device

        if checkpoint not in self.loaded:
            network = Network(checkpoint, self.precision, pick_device(self.device))
            self.loaded[checkpoint] = CrossEntropy(network)
        return self.loaded[checkpoint]

    def release(self, checkpoint: Checkpoint) -> list[str]:
        """Free its memory, and give what was amiss in its weights."""
        return self.loaded.pop(checkpoint).network.notes if checkpoint in self.loaded else []


def term_named(key: str, languages: list[str]) -> str:
    """The translator's term by its pair, or the language model's by its language."""
    names = [*languages, *(str(Pair(s, t)) for s in languages for t in languages if s != t)]
    require_choice(key := key.strip().lower(), spelt := {n.lower(): n for n in names}, "term")
    return spelt[key]


def xmi_steps(
    texts: Parallel,
    name: str,
    settings: XmiSettings,
    workspace: Workspace,
    device: str,
    bits: Mapping[str, list[float | None]] | None = None,
) -> Iterator[Progress]:
    """`bits` has the sentences' values for each of `settings.supplied`."""
    path, table = workspace.run_path(name), pa.table(texts)
    with workspace.lock(name):
        notes = [f"Read {', '.join(map(language_name, texts))}."]
        held: set[tuple[int, str, str]] = set()
        if path.exists():
            earlier = workspace.open(name)
            require_same_input(earlier, schema.digest([table]))
            if not isinstance(earlier, XmiRun) or settings not in (
                earlier.settings,
                replace(earlier.settings, precision=None),
            ):
                raise refusal(earlier, "it was made with other settings")
            require_same_files(earlier)
            notes += restore_input(path, [table]) + set_damaged_parts_aside(path)
            manifest = earlier.manifest
            held = set(earlier.terms[["row", "src", "tgt"]].itertuples(index=False, name=None))
        else:
            manifest = _plan(table, settings, _Models("exact", device), notes)
        settings, by_model = manifest.settings, _terms_by_model(manifest)
        models = _Models(settings.precision or "exact", device)
        count, done = sum(map(len, by_model.values())), len(held)
        for note in [*notes, *Hardware(device=device).notes(settings.precision), ""]:
            yield Progress(done // count, len(table), note)
        writer = Writer(path, manifest, [table])
        # What came in files is stored first and at once, so that resuming needs no file.
        own = [t for terms in by_model.values() for t in terms if _key(t) in settings.supplied]
        if work := [(row, t) for row in range(len(table)) for t in own if (row, *t) not in held]:
            if not bits:
                raise InputError(f"'{name}' lacks its files' log-probabilities. Give them again.")
            part = [{"row": r, "src": t[0], "tgt": t[1], "bits": bits[_key(t)][r]} for r, t in work]
            writer.add(pa.Table.from_pylist(part, TERMS))
            held |= {(row, *term) for row, term in work}
            yield Progress((done := len(held)) // count, len(table))
        for checkpoint, terms in by_model.items():
            step = max(1, _TERMS_A_CHUNK // len(terms))
            for start in range(0, len(table), step):
                rows = range(start, min(start + step, len(table)))
                if work := [(row, t) for row in rows for t in terms if (row, *t) not in held]:
                    part = _score(work, terms, texts, checkpoint, settings, models, workspace.cache)
                    writer.add(pa.Table.from_pylist(part, TERMS))
                    done += len(work)
                    yield Progress(done // count, len(table))
            for note in models.release(checkpoint):
                yield Progress(done // count, len(table), note)


def _key(term: Term) -> str:
    return str(Pair(*term)) if term[0] else term[1]


def _plan(table: pa.Table, settings: XmiSettings, models: _Models, notes: list[str]) -> XmiManifest:
    languages = table.column_names
    found = cache(resolve)
    own = {parse_pair(pair): found(model) for pair, model in settings.models.items() if pair}
    lms = {key and parse_language(key): lm for key, lm in settings.lms.items()}
    pairs = [
        Pair(source, target) for source in languages for target in languages if source != target
    ]
    if strangers := [str(p) for p in own if p not in pairs] + [
        k for k in lms if k not in ("", *languages)
    ]:
        raise InputError(f"A model is given for {strangers[0]}, but the test set has no such text.")
    shared = found(settings.models[""]) if "" in settings.models else None
    files = {key: Checkpoint(*parted(signed)) for key, signed in settings.supplied.items()}
    if settings.bleu and any(str(pair) in files for pair in pairs):
        raise InputError("BLEU needs a model's translations, and a file has only probabilities.")
    if not settings.models and not any(str(pair) in files for pair in pairs):
        shared = first_available(multilingual(languages), "these languages", notes)
    chosen: dict[str, Checkpoint] = {}
    for pair in pairs:
        if str(pair) in files:
            chosen[f"model:{pair}"] = files[str(pair)]
        elif pair in own:
            models[own[pair]].codec(pair)  # a model named for a direction must cover it
            chosen[f"model:{pair}"] = own[pair]
        elif shared and models[shared].covers(pair):
            chosen[f"model:{pair}"] = shared
    directions = [pair for pair in pairs if f"model:{pair}" in chosen]
    if not directions:
        raise NotCoveredError(
            f"The model translates between none of {', '.join(languages)}. Name another with ",
            Option("model"),
            ".",
        )
    for pair in directions:
        lm, translator = lms.get(pair.target, lms.get("", "self")), chosen[f"model:{pair}"]
        if pair.target in files:
            chosen[f"lm:{pair.target}"] = files[pair.target]
        elif lm != "self":
            chosen[f"lm:{pair.target}"] = found(lm)
            models[found(lm)].codec(Pair("", pair.target))
        elif translator != shared or models[translator].codec(pair).sourceless is None:
            raise InputError(
                f"{translator.id} serves one direction, so it can't be the language model that "
                "all directions share. Name a causal language model for that with ",
                Option("lm"),
                (", or give ", Option("logprobs", {pair.target: "FILE"})),
                ".",
            )
    if settings.precision is None:
        loaded = [model for model in chosen.values() if model not in files.values()]
        settings = replace(settings, precision=_best_precision(loaded, models, notes))
    given = Input(segments=len(table), digest=schema.digest([table]))
    return XmiManifest(input=given, models=chosen, settings=settings, directions=directions)


def _best_precision(checkpoints: list[Checkpoint], models: _Models, notes: list[str]) -> str:
    """XMI is a small difference of two large sums, so rounding can move it by bits a sentence."""
    for checkpoint in checkpoints:
        if not models[checkpoint].network.fits("exact"):
            notes.append(
                f"{checkpoint.id} won't fit the free memory in exact precision, so this run uses "
                "fast, which can move a direction by a bit or more."
            )
            return "fast"
    return "exact"


def _terms_by_model(manifest: XmiManifest) -> dict[Checkpoint, dict[Term, Pair]]:
    """For each model, its terms, each with the pair whose codec scores it."""
    models = manifest.models
    terms: dict[Term, tuple[Checkpoint, Pair]] = {}
    for pair in manifest.directions:
        terms[pair] = models[f"model:{pair}"], pair
        lm = models.get(f"lm:{pair.target}")
        terms.setdefault(("", pair.target), (lm, Pair("", pair.target)) if lm else terms[pair])
    grouped: dict[Checkpoint, dict[Term, Pair]] = {}
    for term, (checkpoint, pair) in terms.items():
        grouped.setdefault(checkpoint, {})[term] = pair
    return grouped


def _score(
    work: list[tuple[int, Term]],
    pairs: dict[Term, Pair],
    texts: Parallel,
    checkpoint: Checkpoint,
    settings: XmiSettings,
    models: _Models,
    store: Cache,
) -> list[dict[str, Any]]:
    rows = [{"row": row, "src": source, "tgt": target} for row, (source, target) in work]
    items = {
        at: (
            pairs[source, target],
            texts[source][row].strip() if source else None,
            texts[target][row].strip(),
        )
        for at, (row, (source, target)) in enumerate(work)
        if all(column[row].strip() for column in texts.values())
    }
    scope = [checkpoint.revision, settings.precision, CODEC_VERSION]
    scored = store.through(
        ["bits", *scope], list(items.values()), lambda new: models[checkpoint].score(new)
    )
    for at, entry in zip(items, scored, strict=True):
        rows[at] |= entry
    if settings.bleu:
        wanted = {at: item[:2] for at, item in items.items() if item[1] and rows[at]["bits"]}
        outputs = store.through(
            ["translation", *scope],
            list(wanted.values()),
            lambda new: models[checkpoint].translate(new),
        )
        for at, text in zip(wanted, outputs, strict=True):
            rows[at]["translation"] = text
    return rows
