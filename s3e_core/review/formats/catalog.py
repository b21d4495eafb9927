"""The formats of localisation, which join the core's through `hooks.more_formats`."""

from functools import partial

from s3e_core.formats.catalog import CORE_FORMATS, Format, Readers, lazy

_own = partial(lazy, package=__package__)
_LOCALISATION = (
    Format(
        "xliff",
        "XLIFF",
        (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".xlf2"),
        roots=("xliff",),
        read=_own("xliff.read:read"),
    ),
    Format("tmx", "TMX", (".tmx",), roots=("tmx",), read=_own("tmx:read")),
    Format("po", "PO", (".po", ".pot"), read=_own("po:read")),
    Format("json", "key-value JSON", (".arb",)),  # and .json, by its content
    Format("android", "Android XML", (".xml",), roots=("resources",)),
    Format("fluent", "Fluent", (".ftl",)),
    Format("properties", "Java properties", (".properties",)),
    Format("strings", "Apple strings", (".strings",)),
    Format("xcstrings", "string catalog", (".xcstrings",), read=_own("keyed.xcstrings:read")),
    Format("srt", "SRT", (".srt",)),
    Format("vtt", "WebVTT", (".vtt",)),
    Format("lines", "plain text", ()),
)
# The formats that name each text by a key and have no states, each with its module in `keyed`.
KEYED = {"json": "keyvalue", "srt": "subtitles", "vtt": "subtitles"} | {
    name: name for name in ("android", "fluent", "properties", "strings", "xcstrings", "lines")
}
# The formats that go back out, each with the module that has its `write_back` and its `check`.
WRITERS = dict.fromkeys(KEYED, "keyed.write") | {
    "tsv": "tables.delimited",
    "csv": "tables.delimited",
    "jsonl": "tables.jsonl",
    "xlsx": "tables.xlsx",
    "xliff": "xliff.write",
    "tmx": "tmx",
    "po": "po",
}


def more_formats(core: Readers) -> Readers:
    formats = (*_LOCALISATION, *core.formats)
    return Readers(formats, _own("tree.members:opened"), _own("pairing:read_paired"))


FORMATS = {kind.name: kind for kind in (*_LOCALISATION, *CORE_FORMATS)}
SUFFIXES = more_formats(Readers(CORE_FORMATS)).by_suffix
