"""The types of the options that several commands share.

A `TypedDict` holds only the options that were typed, under the keywords of the Python API.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, TypedDict

from cyclopts import Parameter, Token

from s3e_core.errors import InputError


def option(help: str, metavar: str | None = None, **more: Any) -> Parameter:
    """An option's line in `--help`."""
    if metavar:  # None would undo that of the option's type
        more["metavar"] = metavar
    return Parameter(help=help, **more)


def assignments(words: Iterable[str], form: str) -> list[tuple[str, str]]:
    """KEY=VALUE words as pairs. Where `form` has its key in brackets, one left out is ""."""
    pairs = []
    for word in words:
        key, equals, value = word.partition("=")
        if not equals and "=]" not in form:
            raise InputError(f"'{word}' should have the form {form}.")
        pairs.append((key.strip(), value) if equals else ("", word))
    return pairs


def keyed(form: str, help: str, **more: Any) -> Parameter:
    """An option that is repeated with KEY=VALUE words, and gives a dict."""

    def convert(_: type, tokens: Sequence[Token]) -> dict[str, str]:
        return dict(assignments((token.value for token in tokens), form))

    return option(help, form, converter=convert, accepts_keys=False, n_tokens=-1, **more)


def _whole(_: type, tokens: Sequence[Token]) -> list[int]:
    """Cyclopts itself would round, and read `--words 0.2` as 0."""
    return [int(token.value) for token in tokens]


Keyed = dict[str, str] | None
WHOLE = Parameter(converter=lambda kind, tokens: _whole(kind, tokens)[-1], metavar="N")
Count = Annotated[int | None, WHOLE]
Counts = Annotated[Sequence[int], Parameter(converter=_whole, metavar="N")]
Number = Annotated[float | None, Parameter(metavar="X")]
Name = Annotated[str | None, Parameter(metavar="NAME")]
Names = Annotated[Sequence[str], Parameter(metavar="NAME")]
Model = Annotated[str | None, Parameter(metavar="ID")]
File = Annotated[str | None, Parameter(metavar="FILE")]

RunName = Annotated[str, option("as `s3e runs` lists it", name="RUN")]
# A command that has an `output` takes a run first, and is kept from writing over its inputs.
Output = Annotated[File, Parameter(alias="-o")]
Json = Annotated[bool, option("write JSON", name="--json")]
TableFormat = Literal["text", "json", "csv", "latex"]
Alpha = Annotated[Number, option("default: each similarity's own")]
Estimator = Annotated[Literal["xhat", "x"] | None, option("default: the run's")]
LowerIsBetter = Annotated[bool, option("for scores such as HTER")]
Device = Annotated[str, option("auto, cpu, mps, cuda or cuda:N", "D")]
Encoding = Annotated[Name, option("default: UTF-8, or as the byte-order mark says")]
Encodings = Annotated[Keyed, keyed("[FILE=]E", "default: UTF-8, or as the byte-order mark says")]
_ROLES = "roles: id, source, hypothesis, reference, quality, key, note"
Columns = Annotated[Keyed, keyed("ROLE=NAME", _ROLES, name="--column")]
_KEYS = "its key is S3E_API_KEY or, only at OpenAI, OPENAI_API_KEY"
Endpoint = Annotated[str | None, option(f"an OpenAI-compatible API; {_KEYS}", "URL")]


class TableOptions(TypedDict, total=False):
    quotes: Annotated[Literal["text", "csv"], option("whether quotes are text or wrap cells")]
    sheet: Name
