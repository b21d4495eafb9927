"""A rule of terminology."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Term:
    """How a source term is to be translated. With no `source`, it holds for every segment."""

    source: str
    allowed: tuple[str, ...] = ()  # any of them will do, and the first is preferred
    forbidden: tuple[str, ...] = ()
    note: str = ""
    exact: bool = False  # only as whole words in this form, and with this first letter's case

    @property
    def is_kept(self) -> bool:
        """Whether it is not to be translated."""
        return self.allowed == (self.source,)
