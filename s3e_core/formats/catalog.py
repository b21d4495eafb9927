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


def _lazy(module: str, name: str) -> Function:
    return lambda *args: getattr(import_module(f"s3e_core.formats.{module}"), name)(*args)


_DELIMITED = _lazy("delimited.read", "read_table")
_DELIMITED_OUT = _lazy("delimited.write", "write_back")
FORMATS = {
    kind.name: kind
    for kind in (
        Format("tsv", "TSV", (".tsv", ".tab"), read_table=_DELIMITED, write_back=_DELIMITED_OUT),
        Format(
            "csv",
            "CSV",
            (".csv",),
            read_table=_DELIMITED,
            write=_lazy("export", "as_csv"),
            write_back=_DELIMITED_OUT,
        ),
        Format(
            "jsonl",
            "JSON Lines",
            (".jsonl", ".ndjson", ".json"),
            read_table=_lazy("jsonl.read", "read_table"),
            write=_lazy("export", "as_jsonl"),
            write_back=_lazy("jsonl.write", "write_back"),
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
            write=_lazy("xlsx.read", "write"),
            write_back=_lazy("xlsx.write", "write_back"),
        ),
        Format(
            "xliff",
            "XLIFF",
            (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".xlf2"),
            roots=("xliff",),
            read=_lazy("xliff.read", "read"),
            write_back=_lazy("xliff.write", "write_back"),
        ),
        Format(
            "tmx",
            "TMX",
            (".tmx",),
            roots=("tmx",),
            read=_lazy("tmx", "read"),
            write_back=_lazy("tmx", "write_back"),
        ),
        Format("wmt", "WMT XML", (".xml",), roots=("dataset",), read=_lazy("wmt", "read")),
        Format(
            "po",
            "PO",
            (".po", ".pot"),
            read=_lazy("po.read", "read"),
            write_back=_lazy("po.write", "write_back"),
        ),
    )
}
SUFFIXES = {suffix: kind for kind in FORMATS.values() for suffix in kind.suffixes}
ROOTS = {root: kind for kind in FORMATS.values() for root in kind.roots}
EXPORTS = {kind.name: kind.write for kind in FORMATS.values() if kind.write}
