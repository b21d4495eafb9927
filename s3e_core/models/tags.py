"""Which of a model's own language tags stands for one of our languages."""

from collections.abc import Iterable
from functools import cache

from langcodes import Language
from langcodes.data_dicts import MACROLANGUAGES

from s3e_core.text.languages import read_tag, script_of

_OWN_TAGS = {"ns": "nso"}  # M2M100's, which no standard has
# A macrolanguage and its usual written form, where CLDR keeps the two apart.
_USUAL = {"nb": "no", "pbt": "ps", "fuv": "ff", "quy": "qu"}
_TWO_SCRIPTS = ("zh", "sr")  # a model with one tag for these has seen both of their scripts


def best_tag(language: str, tags: Iterable[str]) -> str | None:
    wanted = _read(language)
    if wanted is None:
        return None

    def distance(tag: str) -> tuple[bool | str, ...]:
        own = _read(tag)
        assert own is not None
        return (
            not writes(tag, language),
            own.language != wanted.language,
            own.territory != wanted.territory,
            own.territory is not None,
            own.script is None,  # beside cmn_Hans, cmn is what could not be sorted by script
            _is_retired(tag),  # mol, beside ron, was hardly trained
            tag,
        )

    fitting = [
        tag
        for tag in in_any_script(language, tags)
        if writes(tag, language) or (wanted.language in _TWO_SCRIPTS and not _states_script(tag))
    ]
    return min(fitting, key=distance, default=None)


def in_any_script(language: str, tags: Iterable[str]) -> list[str]:
    return sorted(tag for tag in tags if _base(tag) and _base(tag) == _base(language))


def writes(tag: str, language: str) -> bool:
    own, wanted = _read(tag), _read(language)
    return bool(own and wanted and script_of(own) == script_of(wanted))


def includes(stated: str, language: str) -> bool:
    """Whether a model made for `stated` takes `language`: one for Norwegian takes Nynorsk."""
    return _base(stated) in (_base(language), MACROLANGUAGES.get(language.split("-")[0], ""))


@cache
def _read(tag: str) -> Language | None:
    return read_tag(_OWN_TAGS.get(tag, tag).removesuffix("_XX"))  # mBART-50's "no region"


def _base(tag: str) -> str | None:
    read = _read(tag)
    code = read.language if read else None
    return _USUAL.get(code or "", code)


def _states_script(tag: str) -> bool:
    read = _read(tag)
    return bool(read and read.script)


def _is_retired(tag: str) -> bool:
    head = tag.replace("-", "_").split("_")[0]
    current = Language.get(_OWN_TAGS.get(head, head))
    return head not in (current.language, current.to_alpha3()) and head not in MACROLANGUAGES
