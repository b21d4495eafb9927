"""Every file format. Each one's module is imported when the format is first used."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

Function = Callable[..., Any]


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    label: str
    suffixes: tuple[str, ...]
    roots: tuple[str, ...] = ()  # the root elements by which XML is known, under any suffix
    read: Function | None = None  # (File, Reading) -> Corpus, for a document
    read_table: Function | None = None  # (File, Reading, HeaderTest) -> Table, for named columns
    write: Function | None = None  # (DataFrame) -> bytes, for an export
    write_back: Function | None = None  # (Original, Pair, {row: Edit}) -> bytes
    check: Function | None = None  # (Original, row, Segment, correction): can it be written back?
    fitted: Function | None = None  # (source, correction) -> the text that is written, if another
    keyed: str = ""  # its module in `keyed`, if it names each text by a key and has no states


def _lazy(module: str, name: str) -> Function:
    return lambda *args: getattr(import_module(f"s3e_core.{module}"), name)(*args)


def _back(module: str) -> dict[str, Any]:
    return {"write_back": _lazy(module, "write_back"), "check": _lazy(module, "check")}


def _keyed(name: str, label: str, suffixes: tuple[str, ...], module: str, **more: Any) -> Format:
    return Format(
        name, label, suffixes, keyed=module, **_back("review.formats.keyed.write"), **more
    )


_DELIMITED = _lazy("formats.delimited.read", "read_table")
_CATALOG = _lazy("review.formats.keyed.xcstrings", "read")
FORMATS = {
    kind.name: kind
    for kind in (
        Format(
            "tsv",
            "TSV",
            (".tsv", ".tab"),
            read_table=_DELIMITED,
            **_back("review.formats.tables.delimited"),
        ),
        Format(
            "csv",
            "CSV",
            (".csv",),
            read_table=_DELIMITED,
            write=_lazy("formats.export", "as_csv"),
            **_back("review.formats.tables.delimited"),
        ),
        Format(
            "jsonl",
            "JSON Lines",
            (".jsonl", ".ndjson", ".json"),
            read_table=_lazy("formats.jsonl.read", "read_table"),
            write=_lazy("formats.export", "as_jsonl"),
            **_back("review.formats.tables.jsonl"),
        ),
        Format(
            "parquet",
            "Parquet",
            (".parquet",),
            read_table=_lazy("formats.parquet", "read_table"),
            write=_lazy("formats.parquet", "write"),
        ),
        Format(
            "xlsx",
            "Excel",
            (".xlsx", ".xlsm"),
            read_table=_lazy("formats.xlsx.read", "read_table"),
            write=_lazy("formats.xlsx.export", "write"),
            **_back("review.formats.tables.xlsx"),
        ),
        Format(
            "xliff",
            "XLIFF",
            (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".xlf2"),
            roots=("xliff",),
            read=_lazy("review.formats.xliff.read", "read"),
            **_back("review.formats.xliff.write"),
        ),
        Format(
            "tmx",
            "TMX",
            (".tmx",),
            roots=("tmx",),
            read=_lazy("review.formats.tmx", "read"),
            **_back("review.formats.tmx"),
        ),
        _keyed("json", "key-value JSON", (".arb",), "keyvalue"),  # and .json, by its content
        _keyed("android", "Android XML", (".xml",), "android", roots=("resources",)),
        _keyed("fluent", "Fluent", (".ftl",), "fluent"),
        _keyed("properties", "Java properties", (".properties",), "properties"),
        _keyed("strings", "Apple strings", (".strings",), "strings"),
        _keyed("xcstrings", "string catalog", (".xcstrings",), "xcstrings", read=_CATALOG),
        _keyed("srt", "SRT", (".srt",), "subtitles"),
        _keyed("vtt", "WebVTT", (".vtt",), "subtitles"),
        _keyed("lines", "plain text", (), "lines"),
        Format("wmt", "WMT XML", (".xml",), roots=("dataset",), read=_lazy("formats.wmt", "read")),
        Format(
            "po",
            "PO",
            (".po", ".pot"),
            read=_lazy("review.formats.po.read", "read"),
            fitted=_lazy("review.formats.po.write", "fitted"),
            **_back("review.formats.po.write"),
        ),
    )
}
SUFFIXES = {suffix: kind for kind in FORMATS.values() for suffix in kind.suffixes}
ROOTS = {root: kind for kind in FORMATS.values() for root in kind.roots}
EXPORTS = {kind.name: kind.write for kind in FORMATS.values() if kind.write}
