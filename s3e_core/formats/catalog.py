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
    return lambda *args: getattr(import_module(f"s3e_core.formats.{module}"), name)(*args)


def _back(module: str) -> dict[str, Any]:
    return {"write_back": _lazy(module, "write_back"), "check": _lazy(module, "check")}


def _keyed(name: str, label: str, suffixes: tuple[str, ...], module: str, **more: Any) -> Format:
    return Format(name, label, suffixes, keyed=module, **_back("keyed.write"), **more)


_DELIMITED = _lazy("delimited.read", "read_table")
_CATALOG = _lazy("keyed.xcstrings", "read")
FORMATS = {
    kind.name: kind
    for kind in (
        Format("tsv", "TSV", (".tsv", ".tab"), read_table=_DELIMITED, **_back("delimited.write")),
        Format(
            "csv",
            "CSV",
            (".csv",),
            read_table=_DELIMITED,
            write=_lazy("export", "as_csv"),
            **_back("delimited.write"),
        ),
        Format(
            "jsonl",
            "JSON Lines",
            (".jsonl", ".ndjson", ".json"),
            read_table=_lazy("jsonl.read", "read_table"),
            write=_lazy("export", "as_jsonl"),
            **_back("jsonl.write"),
        ),
        Format(
            "parquet",
            "Parquet",
            (".parquet",),
            read_table=_lazy("parquet", "read_table"),
            write=_lazy("parquet", "write"),
        ),
        Format(
            "xlsx",
            "Excel",
            (".xlsx", ".xlsm"),
            read_table=_lazy("xlsx.read", "read_table"),
            write=_lazy("xlsx.export", "write"),
            **_back("xlsx.write"),
        ),
        Format(
            "xliff",
            "XLIFF",
            (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".xlf2"),
            roots=("xliff",),
            read=_lazy("xliff.read", "read"),
            **_back("xliff.write"),
        ),
        Format(
            "tmx",
            "TMX",
            (".tmx",),
            roots=("tmx",),
            read=_lazy("tmx", "read"),
            **_back("tmx"),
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
        Format("wmt", "WMT XML", (".xml",), roots=("dataset",), read=_lazy("wmt", "read")),
        Format(
            "po",
            "PO",
            (".po", ".pot"),
            read=_lazy("po.read", "read"),
            fitted=_lazy("po.write", "fitted"),
            **_back("po.write"),
        ),
    )
}
SUFFIXES = {suffix: kind for kind in FORMATS.values() for suffix in kind.suffixes}
ROOTS = {root: kind for kind in FORMATS.values() for root in kind.roots}
EXPORTS = {kind.name: kind.write for kind in FORMATS.values() if kind.write}
