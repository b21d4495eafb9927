"""Which files of a tree belong together, and all of them as one corpus."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from posixpath import basename, dirname
from typing import NamedTuple

from s3e_core.errors import AmbiguousInputError, InputError, Message, Option, counted
from s3e_core.formats.catalog import Format
from s3e_core.formats.detection import format_of
from s3e_core.formats.file import File, Reading, check_count
from s3e_core.formats.pairs import choose_locales
from s3e_core.formats.reading import read_file
from s3e_core.records.test_set import Corpus, Original, Segment
from s3e_core.review.formats.catalog import FORMATS, WRITERS
from s3e_core.review.formats.keyed import android
from s3e_core.review.formats.keyed import read as keyed
from s3e_core.review.formats.keyed.dialect import some
from s3e_core.review.formats.keyed.read import keyed_format
from s3e_core.review.formats.tree.locales import DEFAULT, Marked, languages_in, marks
from s3e_core.text.languages import find_language, find_locale, find_pair, parse_pair

Locales = tuple[str, str]


class _Part(NamedTuple):
    """A file, or a file and its translation. It is read only if its languages are chosen."""

    files: tuple[File, ...]
    read: Callable[[Reading], Corpus]
    locales: Locales | None = None


def read_tree(tree: File, translations: File | None, reading: Reading) -> Corpus:
    """`translations` is a second tree, whose files are paired with the first's by their paths."""
    name, (parts, notes) = (translations or tree).name, _parts(tree, translations, reading)
    stated = [part.locales for part in parts if part.locales]
    chosen = choose_locales(name, sorted(stated), reading)
    if others := sorted({locales[1] for locales in stated if locales != chosen}):
        notes.append(f"{name} has other languages too, which were not read: {some(others)}.")
    return _read(tree, translations, parts, chosen, reading, notes)


def read_each_language(tree: File, reading: Reading) -> Iterator[Corpus]:
    """A corpus for each of the tree's pairs, or for the one that `reading` names."""
    if reading.pair:
        yield read_tree(tree, None, reading)
        return
    parts, notes = _parts(tree, None, reading)
    for chosen in dict.fromkeys(part.locales for part in parts) or [None]:
        apart = [p if p.locales or not chosen else p._replace(locales=("", "")) for p in parts]
        corpus = _read(tree, None, apart, chosen, reading, notes)
        count, *rest = corpus.notes
        yield replace(corpus, notes=(f"{'-'.join(chosen)}: {count}", *rest)) if chosen else corpus


def _parts(
    tree: File, translations: File | None, reading: Reading
) -> tuple[list[_Part], list[str]]:
    ours, theirs = tree.members or (), (translations or tree).members or ()
    notes: list[str] = []
    if translations:
        parts = list(_by_path(ours, theirs, reading))
    else:
        parts = list(_by_language(tree.name, ours, reading, notes))
    parts = [*_merged(parts, theirs, reading), *_documents(theirs, reading)] or list(
        _others(theirs, reading)
    )
    return sorted(parts, key=lambda part: part.files[-1].name), notes


def _read(
    tree: File,
    translations: File | None,
    parts: list[_Part],
    chosen: Locales | None,
    reading: Reading,
    notes: list[str],
) -> Corpus:
    pair = reading.pair or (find_pair(*chosen) if chosen else None)
    reading = replace(reading, pair=pair, spelt="-".join(chosen or ()))
    corpora, known = [], {id(file) for part in parts for file in part.files}
    count = 0
    for part in (part for part in parts if part.locales in (None, chosen)):
        if (corpus := part.read(reading)).segments and corpus.originals:
            corpora.append(corpus)
            check_count((translations or tree).name, count := count + len(corpus.segments))
        else:
            known -= set(map(id, part.files))
    used = {
        name
        for original in (corpus.originals[0] for corpus in corpora)
        for name in (original.options.get("source_name"), *original.options.get("more_sources", ()))
    }
    for each in filter(None, (tree, translations)):
        known |= {id(file) for file in each.members or () if each is tree and file.name in used}
        if unread := [file.name for file in each.members or () if id(file) not in known]:
            said = (
                f"{counted(len(unread), 'file', 'were')} not read from {each.name}: "
                f"{some(unread, 50)}."
            )
            notes = [*notes, said]
    if not corpora:
        raise InputError(" ".join([f"{tree.name} has no file with texts to read.", *notes]))
    return _joined((translations or tree).name, corpora, notes, has_sources=translations is None)


def _keyed(kind: Format, source: File, target: File, locales: Locales | None = None) -> _Part:
    return _Part((source, target), partial(keyed.read, kind, source, target), locales)


def _merged(parts: list[_Part], theirs: Sequence[File], reading: Reading) -> Iterator[_Part]:
    """To Android, the files of a folder are one, so a translation may lie in any of them."""
    folders: dict[str, list[_Part]] = defaultdict(list)
    for part in parts:
        source, target = part.files[0], part.files[-1]
        # Files that differ by name, as en.xml and de.xml do, lie in no folder of one language.
        if target.suffix == ".xml" and basename(source.name) == basename(target.name):
            folders[dirname(target.name)].append(part)
        else:
            yield part
    paired = {file.name for part in parts for file in part.files}
    for file in (f for f in theirs if dirname(f.name) in folders and f.name not in paired):
        if _keyed_kind(file, reading) is FORMATS["android"]:
            own = folders[dirname(file.name)]
            own.append(own[0]._replace(files=(own[0].files[0], file)))
    for own in folders.values():
        yield from (part._replace(read=partial(_read_android, part, own)) for part in own)


def _read_android(part: _Part, folder: list[_Part], reading: Reading) -> Corpus:
    source, target = part.files[0], part.files[-1]
    sources, targets = ([each.files[side] for each in folder] for side in (0, -1))
    options = android.merged(source, target, sources, targets) if len(folder) > 1 else {}
    return keyed.read(FORMATS["android"], source, target, reading, **options)


def _kind(file: File) -> Format | None:
    try:
        return format_of(file)
    except InputError:
        if file.suffix == ".xml":  # such as a layout, or a manifest
            return None
        raise


def _keyed_kind(file: File, reading: Reading, is_paired: bool = True) -> Format | None:
    return _kind(file) and keyed_format(file, reading, is_paired)


def _by_path(ours: Sequence[File], theirs: Sequence[File], reading: Reading) -> Iterator[_Part]:
    """A path may also name its language, and a zip may wrap its files in a folder."""

    def roots(files: Sequence[File]) -> list[str]:
        tops = {"".join(file.name.partition("/")[:2]) for file in files}
        return ["", *(top for top in tops if len(tops) == 1 and top.endswith("/"))]

    def matches(tops: tuple[str, str]) -> dict[str, File]:
        index: dict[object, File] = {}
        for file in theirs:
            path = file.name.removeprefix(tops[1])
            index |= {path: file} | {(m.before, m.after): file for m in marks(path)}
        found = {}
        for file in ours:
            path = file.name.removeprefix(tops[0])
            keys = (path, *((m.before, m.after) for m in marks(path)))
            if partner := next(filter(None, map(index.get, keys)), None):
                found[file.name] = partner
        return found

    tops = max(product(roots(ours), roots(theirs)), key=lambda tops: len(matches(tops)))
    partners = matches(tops)
    names = {file.name for file in ours}
    for file in ours:
        partner = partners.get(file.name)
        if partner is None or (partner.name != file.name and partner.name in names):
            partner = File(tops[1] + _renamed(file.name.removeprefix(tops[0]), reading), b"")
        if kind := _keyed_kind(file, reading):
            yield _keyed(kind, file, partner)
        elif file.suffix == ".txt" and partner.data:
            yield _keyed(FORMATS["lines"], file, partner)


def _renamed(path: str, reading: Reading) -> str:
    """The path that a source's translation would have: app_de.arb for app_en.arb."""
    for mark in marks(path):
        if reading.pair and find_language(mark.locale) == reading.pair.source:
            return mark.before + reading.pair.target + mark.after
    return path


def _by_language(
    name: str, files: Sequence[File], reading: Reading, notes: list[str]
) -> Iterator[_Part]:
    found = languages_in(file.name for file in files if file.suffix == ".txt" or _kind(file))
    groups: dict[tuple[str, str], dict[str, File]] = defaultdict(dict)
    kinds: dict[str, Format] = {}
    spellings: dict[tuple[str, str], str] = {}
    for file in (file for file in files if file.name in found):
        mark: Marked = found[file.name]
        if kind := FORMATS["lines"] if file.suffix == ".txt" else _keyed_kind(file, reading):
            groups[mark.before, mark.after][mark.locale], kinds[file.name] = file, kind
            spellings |= {(key, mark.locale): mark.spelling for key in (mark.before, file.suffix)}
    locales = sorted({locale for group in groups.values() for locale in group})
    if len(locales) < 2:
        return
    source = _source_language(name, locales, reading, notes)
    # A default file is complete, where one for its own language only overrides a few texts.
    order = (DEFAULT, source) if find_language(source) == "en" else (source, DEFAULT)
    targets = [locale for locale in locales if locale not in (DEFAULT, source)]
    for ((before, after), group), target in product(groups.items(), targets):
        if not (sources := [group[each] for each in order if each in group]):
            continue
        file = sources[0]
        spelling = spellings.get((before, target)) or spellings.get((file.suffix, target), target)
        partner = group.get(target) or File(before + spelling + after, b"")
        if partner.data or file.suffix != ".txt":
            part = _keyed(kinds[file.name], file, partner, (source, target))
            yield part._replace(files=(*sources, partner))


def _source_language(name: str, locales: list[str], reading: Reading, notes: list[str]) -> str:
    wanted = reading.pair.source if reading.pair else "en"
    fitting = [each for each in locales if each and wanted in (each, find_language(each))]
    fitting.sort(key=lambda each: (each != wanted, each != "en-US"))
    if not reading.pair and (fitting or DEFAULT in locales) and locales != [DEFAULT, "en"]:
        overrides = ("; ", Option("pair"), " overrides")
        notes.append(Message("The source is taken to be English", overrides, "."))
    elif not reading.pair or not (fitting or DEFAULT in locales):
        named = list(filter(None, locales))
        message = Message(
            f"{name} has {', '.join(named)}, and doesn't say which is the source.",
            (" Choose with ", Option("pair"), "."),
        )
        choices = [f"{a}-{b}" for a, b in product(named, named) if a != b]
        raise AmbiguousInputError(message, "pair", choices) if choices else InputError(message)
    return wanted if DEFAULT in locales and wanted not in locales else fitting[0]


def _documents(files: Sequence[File], reading: Reading) -> list[_Part]:
    """Files that hold both languages. A template is left out, unless there is nothing else.

    So is the source language's own catalogue, and an untranslated file that names no target
    where others do.
    """
    parts: list[_Part] = []
    templates: list[_Part] = []
    unnamed: list[_Part] = []
    for file in files:
        if not ((kind := _kind(file)) and kind.read and kind.name in WRITERS):
            continue
        named = [mark.locale for mark in marks(file.name) if mark.locale]
        try:
            corpus = read_file(file, replace(reading, pair=None))
        except AmbiguousInputError as error:
            if error.option != "pair":
                raise
            stated = [_locales(choice) for choice in error.choices]
            parts += [_Part((file,), partial(read_file, file), each) for each in stated]
            continue
        source, target = corpus.pair or ("en", named[-1] if named and kind.name == "po" else "")
        if reading.pair and kind.name == "po":  # it seldom states its source
            source = reading.pair.source
        target = next((each for each in reversed(named) if find_language(each) == target), target)
        part = _Part((file,), partial(_again, file, corpus), (source, target) if target else None)
        if file.suffix == ".pot" or source == target:
            templates.append(part)
        elif target or any(segment.hypothesis for segment in corpus.segments):
            parts.append(part)
        else:
            unnamed.append(part)
    return parts if any(part.locales for part in parts) else [*parts, *unnamed] or templates


def _locales(choice: str) -> Locales:
    pair = parse_pair(choice)
    source, dash, region = choice.rpartition(f"-{pair.target}")
    return source, find_locale(dash[1:] + region) or pair.target


def _again(file: File, corpus: Corpus, reading: Reading) -> Corpus:
    return corpus if corpus.pair == reading.pair else read_file(file, reading)


def _others(files: Sequence[File], reading: Reading) -> Iterator[_Part]:
    """Tables, and sources with no translation. Beside other files they are terms or settings."""
    for file in files:
        if (kind := _kind(file)) and kind.name in WRITERS and file.data:
            own = keyed_format(file, reading, is_paired=False)
            read = partial(keyed.read, own, file, None) if own else partial(read_file, file)
            yield _Part((file,), read)


def _joined(name: str, corpora: list[Corpus], notes: list[str], has_sources: bool) -> Corpus:
    pairs = dict.fromkeys(corpus.pair for corpus in corpora if corpus.pair)
    if len(pairs) > 1:
        listed = ", ".join(map(str, pairs))
        raise InputError(f"{name} has tables of several language pairs ({listed}). Give one's.")
    segments: list[Segment] = []
    originals: list[Original] = []
    files_by_note = defaultdict(list)
    for corpus in corpora:
        (original,) = corpus.originals
        with_source = has_sources and original.source is not None
        options = original.options | ({"with_source": True} if with_source else {})
        originals.append(replace(original, first_row=len(segments), options=options))
        segments += [replace(s, id=f"{original.name}:{s.id}") for s in corpus.segments]
        for note in corpus.notes:
            files_by_note[note].append(original.name)
    notes = notes + [
        note if files[0] in note else Message(f"{some(files, 3)}: ", note)
        for note, files in files_by_note.items()
    ]
    return Corpus(
        segments=tuple(segments),
        name=name,
        pair=next(iter(pairs), None),
        notes=(f"{counted(len(corpora), 'file', 'were')} read from {name}.", *notes),
        originals=tuple(originals),
    )
