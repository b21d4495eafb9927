"""The formats that are read and exported. Each one's module is imported when it is first used."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, NamedTuple

from s3e_core import hooks

Function = Callable[..., Any]


class Format(NamedTuple):
    name: str
    label: str
    suffixes: tuple[str, ...]
    roots: tuple[str, ...] = ()  # the root elements by which XML is known, under any suffix
    read: Function | None = None  # (File, Reading) -> Corpus, for a document
    read_table: Function | None = None  # (File, Reading, HeaderTest) -> Table, for named columns
    sign: str = ""  # a pattern that finds it in a file's first lines, under an unknown suffix


class Readers(NamedTuple):
    """All that can be read. A wing adds to it through `hooks.more_formats`."""

    formats: tuple[Format, ...]
    # (File) -> File: a folder or a zip, with its members.
    opened: Function = lambda file: file
    # (File, {role: [File]}, Reading) -> (Corpus, {role: [Lines]}), for a source whose translations
    # are paired with it by key or by path. None for any other source.
    read_paired: Function = lambda *_: None

    @property
    def by_suffix(self) -> dict[str, Format]:
        return {suffix: kind for kind in self.formats for suffix in kind.suffixes}

    @property
    def by_root(self) -> dict[str, Format]:
        return {root: kind for kind in self.formats for root in kind.roots}


def lazy(target: str, package: str = "s3e_core.formats") -> Function:
    """The function that "module:function" names."""
    return lambda *args: resolve_name(f"{package}.{target}")(*args)


TSV = Format("tsv", "TSV", (".tsv", ".tab"), read_table=lazy("delimited:read_table"))
CORE_FORMATS = (
    TSV,
    Format("csv", "CSV", (".csv",), read_table=TSV.read_table),
    Format(
        "jsonl",
        "JSON Lines",
        (".jsonl", ".ndjson", ".json"),
        read_table=lazy("jsonl:read_table"),
        sign=r'\A\s*(\[\s*)?\{\s*"[^"\n]*"\s*:',
    ),
    Format(
        "parquet",
        "Parquet",
        (".parquet",),
        read_table=lazy("parquet:read_table"),
        sign=r"\APAR1\x15",
    ),
    Format(
        "xlsx",
        "Excel",
        (".xlsx", ".xlsm"),
        read_table=lazy("xlsx:read_table"),
        sign=r"\APK\x03\x04",
    ),
    Format(
        "sgml",
        "SGML",
        (".sgm", ".sgml"),
        read_table=lazy("sgml:read_table"),
        sign=r"(?i)\A\s*<(src|ref|tst)set\b",
    ),
    Format(
        "fairseq",
        "fairseq's output",
        (),
        read_table=lazy("engines:read_fairseq"),
        sign=r"(?<![^\r\n])[HD]-\d+\t-?\d[\d.e-]*\t",
    ),
    Format(
        "nbest",
        "an n-best list",
        (),
        read_table=lazy("engines:read_nbest"),
        sign=r"\A\s*\d+ ?\|\|\|(?>.*?\|\|\|){2}",
    ),
    Format("wmt", "WMT XML", (".xml",), roots=("dataset",), read=lazy("wmt:read")),
)
EXPORTS = {  # each is (DataFrame) -> bytes
    "csv": lazy("export:as_csv"),
    "jsonl": lazy("export:as_jsonl"),
    "parquet": lazy("parquet:write"),
    "xlsx": lazy("xlsx:write"),
}


def readers() -> Readers:
    return hooks.more_formats(Readers(CORE_FORMATS))
