"""Measuring XMI into a run: one model at a time, a chunk of sentences at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, Any, ClassVar

import pyarrow as pa

from s3e_core.config.settings import XmiSettings, require_choice
from s3e_core.errors import InputError, NotCoveredError, Option
from s3e_core.formats.parallel import Parallel, coverage_warnings, unread_warnings
from s3e_core.models.catalog import multilingual
from s3e_core.models.codec import CODEC_VERSION
from s3e_core.pipeline.hardware import Hardware
from s3e_core.pipeline.resuming import resuming
from s3e_core.pipeline.xmi_extension import extended, own_input
from s3e_core.records.progress import Progress
from s3e_core.runtime.hub import Checkpoint, first_available, is_named, parted, resolve
from s3e_core.store import schema
from s3e_core.store.cache import Cache
from s3e_core.store.manifest import Input, XmiManifest
from s3e_core.store.workspace import Workspace
from s3e_core.store.writer import Writer
from s3e_core.store.xmi_run import TERMS, XmiRun
from s3e_core.text.languages import Pair, language_name, parse_language, parse_pair

if TYPE_CHECKING:
    from s3e_core.models.cross_entropy import CrossEntropy

_TERMS_A_CHUNK = 512
Term = tuple[str, str]  # source and target language; the source is "" for the language model


class _Models:
    """Loads each checkpoint when it is first needed."""

    def __init__(self, precision: str, device: str, prompt: str | None) -> None:
        self.precision, self.device, self.prompt = precision, device, prompt
        self.loaded: dict[Checkpoint, CrossEntropy] = {}

    def __getitem__(self, checkpoint: Checkpoint) -> "CrossEntropy":
        from s3e_core.models.cross_entropy import CrossEntropy
        from s3e_core.models.loading import Network
        from s3e_core.runtime.devices import pick_device

        if checkpoint not in self.loaded:
            network = Network(checkpoint, self.precision, pick_device(self.device))
            self.loaded[checkpoint] = CrossEntropy(network, self.prompt)
        return self.loaded[checkpoint]

    def release(self, checkpoint: Checkpoint) -> list[str]:
        """Free its memory, and give what was amiss in its weights."""
        return self.loaded.pop(checkpoint).network.notes if checkpoint in self.loaded else []


def term_named(key: str, languages: list[str]) -> str:
    """The translator's term by its pair, or the language model's by its language."""
    names = [*languages, *(str(Pair(s, t)) for s in languages for t in languages if s != t)]
    require_choice(key := key.strip().lower(), spelt := {n.lower(): n for n in names}, "term")
    return spelt[key]


@dataclass(frozen=True)
class XmiSpec:
    """What an XMI job is asked to do."""

    kind: ClassVar[str] = "xmi"
    texts: Parallel
    settings: XmiSettings
    bits: dict[str, list[float | None]] | None = None  # for each of `settings.supplied`
    unread: tuple[str, ...] = ()  # the table's columns that name no language

    def steps(self, workspace: Workspace, name: str, hardware: Hardware) -> Iterator[Progress]:
        """If the run exists, it goes on, and gains those of the languages that it lacks."""
        path = workspace.run_path(name)
        with resuming(workspace, name, XmiRun, lambda: [own_input(path, self.texts)]) as held:
            earlier, notes = held
            notes.insert(0, f"Read {', '.join(map(language_name, self.texts))}.")
            texts, settings = self.texts, self.settings
            if earlier:
                texts, settings = extended(earlier, texts, settings)
            table = pa.table(texts)
            is_new = not earlier or schema.digest([table]) != earlier.manifest.input.digest
            if earlier and not is_new:
                manifest = earlier.manifest
            else:
                manifest = _plan(table, settings, self.unread, hardware.device, notes, earlier)
            writer = Writer(path, manifest, [table], is_wider=is_new)
            keys = earlier.terms[["row", "src", "tgt"]].to_numpy().tolist() if earlier else []
            stored = {(row, (source, target)) for row, source, target in keys}
            count, done = sum(map(len, _terms_by_model(manifest).values())), len(stored)
            for note in [*notes, *hardware.notes(), ""]:
                yield Progress(done // count, len(table), note)
            for part, note in self._parts(texts, manifest, stored, workspace.cache, hardware):
                if part:
                    writer.add(pa.Table.from_pylist(part, TERMS))
                    done += len(part)
                yield Progress(done // count, len(table), note)

    def _parts(
        self,
        texts: Parallel,
        manifest: XmiManifest,
        stored: set[tuple[int, Term]],
        cache: Cache,
        hardware: Hardware,
    ) -> Iterator[tuple[list[dict[str, Any]], str]]:
        """The rows of each part that the run lacks, or a note on a model."""
        settings, by_model = manifest.settings, _terms_by_model(manifest)
        models = _Models(settings.precision or "exact", hardware.device, settings.prompt)
        rows = range(manifest.input.segments)
        # What came in files is stored first and at once, so that resuming needs no file.
        own = [t for terms in by_model.values() for t in terms if _key(t) in settings.supplied]
        if work := [each for each in product(rows, own) if each not in stored]:
            if not (bits := self.bits):
                raise InputError("The run lacks its files' log-probabilities. Give them again.")
            stored.update(work)
            part = [{"row": r, "src": t[0], "tgt": t[1], "bits": bits[_key(t)][r]} for r, t in work]
            yield part, ""
        for checkpoint, terms in by_model.items():
            step = max(1, _TERMS_A_CHUNK // len(terms))
            for chunk in (rows[start : start + step] for start in rows[::step]):
                if work := [each for each in product(chunk, terms) if each not in stored]:
                    yield _score(work, terms, texts, checkpoint, settings, models, cache), ""
            for note in models.release(checkpoint):
                yield [], note


def _key(term: Term) -> str:
    return str(Pair(*term)) if term[0] else term[1]


def _plan(
    table: pa.Table,
    settings: XmiSettings,
    unread: Sequence[str],
    device: str,
    notes: list[str],
    earlier: XmiRun | None,
) -> XmiManifest:
    """With an `earlier` run, its directions and the revisions of its models stay."""
    languages, models = table.column_names, _Models("exact", device, settings.prompt)
    held = earlier.manifest.models if earlier else {}

    @cache
    def found(name: str) -> Checkpoint:
        return next((each for each in held.values() if is_named(each, name)), None) or resolve(name)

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
    if earlier:
        directions = _after(earlier, directions, languages)
    if not directions:
        raise NotCoveredError(
            f"The model translates between none of {', '.join(languages)}. Name another with ",
            Option("model"),
            ".",
        )
    translators = {chosen[f"model:{pair}"] for pair in directions}
    for pair in directions:
        lm, translator = lms.get(pair.target, lms.get("", "self")), chosen[f"model:{pair}"]
        if pair.target in files:
            chosen[f"lm:{pair.target}"] = files[pair.target]
        elif lm != "self":
            chosen[f"lm:{pair.target}"] = found(lm)
            models[found(lm)].codec(Pair("", pair.target))
        elif (
            translator in files.values()
            or (translator != shared and len(translators) > 1)
            or models[translator].codec(pair).sourceless is None
        ):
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
    manifest = XmiManifest(
        input=given, models=chosen, settings=settings, directions=directions, unread=[*unread]
    )
    notes += unread_warnings(unread) + coverage_warnings(languages, directions)
    if not earlier:
        return manifest
    was = earlier.manifest
    standing = len(was.directions) if earlier.finished else was.standing
    unread = [*dict.fromkeys([*was.unread, *unread])]
    return replace(manifest, created=was.created, standing=standing, unread=[*unread])


def _after(earlier: XmiRun, directions: list[Pair], languages: list[str]) -> list[Pair]:
    """The run's own directions, and then the new ones. Each added language must have some."""
    old = earlier.manifest.directions
    new = [pair for pair in directions if pair not in old]
    for language in languages:
        if language not in earlier.texts and not any(language in pair for pair in new):
            raise NotCoveredError(
                f"No model of '{earlier.name}' translates into or out of "
                f"{language_name(language)}, so nothing was added. Make a new run, and choose one "
                "that does with ",
                Option("model"),
                ".",
            )
    return old + new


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
    scope = [checkpoint.revision, settings.precision, settings.prompt, CODEC_VERSION]
    scored = store.through(
        ["tokens", *scope], list(items.values()), lambda new: models[checkpoint].score(new)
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
