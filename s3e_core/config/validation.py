"""Checking records with pydantic, which is imported only once there is something to check."""

from dataclasses import Field, field, fields
from functools import cache
from typing import Annotated, Any, TypeVar

from s3e_core.errors import InputError, Option

Record = TypeVar("Record")


def must(rule: str, *, default: Any, **constraints: Any) -> Any:
    """A dataclass's field with pydantic's constraints, and the words for them after "must"."""
    return field(default=default, metadata={"description": rule, **constraints})


def require_valid(options: Any) -> None:
    """Refuse a dataclass with a field of the wrong type or out of bounds, and name its option."""
    for option in fields(options):
        value = getattr(options, option.name)
        default = option.default_factory() if callable(option.default_factory) else option.default
        if type(value) is type(default) and value == default:
            continue  # so `s3e --help` can show the defaults without pydantic
        try:
            _field_adapter(option).validate_python(value, strict=True)
        except ValueError as error:  # it quotes the value, which may hold a key
            rule = option.metadata.get("description") or _fault(error)[1].partition("should ")[2]
            raise InputError(Option(option.name), f" must {rule}.") from None


def parsed(kind: type[Record], stored: Any) -> Record:
    """The record that some JSON holds. Raises a `ValueError` that names the first faulty field."""
    try:
        return _adapter(kind).validate_python(stored)  # type: ignore[arg-type]
    except ValueError as error:
        raise ValueError(": ".join(_fault(error))) from None


def _fault(error: Any) -> tuple[str, str]:
    first = error.errors()[0]
    return ".".join(map(str, first["loc"])), first["msg"]


@cache
def _field_adapter(option: Field) -> Any:
    import pydantic

    return _adapter(Annotated[option.type, pydantic.Field(**option.metadata)])


@cache
def _adapter(kind: Any) -> Any:
    import pydantic

    return pydantic.TypeAdapter(kind)
