"""Choices live in the URL, so that reloading, sharing and Back all work.

Streamlit adds a step to the browser's history at each write. So only a user's action writes, and
only once: a default is never written.
"""

from collections.abc import Callable, Collection, Container, Mapping
from functools import partial
from typing import Any

import streamlit as st

_SELECTION = ("lasso", "slice", "search", "sort")  # see `selection.py`
_SHARED = ("run", "segment", "similarity", "xmi", *_SELECTION)  # these follow from page to page
ALPHAS = ("alpha", "meanings_alpha")  # a slider's value is that of one similarity
_PARSERS: dict[type, Callable[[str], Any]] = {bool: "true".__eq__, int: int, float: float}

Valid = Container[Any] | Callable[[Any], bool] | None


def shared(with_alphas: bool = False) -> dict[str, Any]:
    names = _SHARED + ALPHAS if with_alphas else _SHARED
    return {name: st.query_params.get_all(name) for name in names if name in st.query_params}


def chosen(name: str, default: Any, valid: Valid = None) -> Any:
    """The URL's value, of the default's type (text, if that is None), or else the default."""
    allows = valid if callable(valid) else lambda value: valid is None or value in valid
    if name not in st.query_params:
        return default
    if isinstance(default, list):
        return [text for text in st.query_params.get_all(name) if text and allows(text)]
    try:
        value = _PARSERS.get(type(default), str)(st.query_params[name])
    except ValueError:
        return default
    return value if allows(value) else default


def _spelt(value: Any) -> str | list[str]:
    if isinstance(value, list):
        return value or ""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


def _query() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def choose(**values: Any) -> None:
    """None takes a choice away. Another run starts afresh, but for the similarity."""
    query = _query()
    if "run" in values:
        query = {name: query[name] for name in ("similarity", "xmi") if name in query}
    elif run := st.session_state.get("default_run"):
        query = {"run": [run]} | query  # so that the link shows the same run to others
    merged = query | {name: value is not None and _spelt(value) for name, value in values.items()}
    st.query_params.from_dict({name: v for name, v in merged.items() if v is not False})


def rerun_later() -> Callable[[], None]:
    """For a fragment on a timer: a function that reruns the page, unless that would undo a click.

    A tick that the browser sent before a click's answer reached it carries the old URL. The next
    tick has the new one.
    """
    shown = _query()
    return lambda: st.rerun() if _query() == shown else None


def on_click(key: str, act: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a table or a chart whose selection is given to `act`, which chooses.

    A click on what is already selected is no event. So once the URL has moved on, as by Back, the
    widget gets a new key and starts with nothing selected.
    """
    clicks = st.session_state.setdefault(f"clicks_{key}", {"round": 0, "led_to": None})
    if clicks["led_to"] not in (None, st.query_params.to_dict()):
        clicks.update(round=clicks["round"] + 1, led_to=None)
    own = f"{key}_{clicks['round']}"

    def notify() -> None:
        act(st.session_state[own]["selection"])
        clicks["led_to"] = st.query_params.to_dict()

    return {"key": own, "on_select": notify}


def in_url(name: str, default: Any, valid: Valid = None, resets: tuple[str, ...] = ()) -> dict:
    """Arguments that tie a widget to the URL. A change takes the choices in `resets` away."""
    key = f"widget_{name}"
    st.session_state[key] = chosen(name, default, valid)
    return {
        "key": key,
        "on_change": lambda: choose(**{name: st.session_state[key]}, **dict.fromkeys(resets)),
    }


def pick(
    widget: Callable[..., Any],
    label: str,
    name: str,
    options: Collection[str],
    default: str | None = None,
    resets: tuple[str, ...] = (),
    **more: Any,
) -> Any:
    """Show a widget whose choice is `name` in the URL. A mapping gives the options' labels.

    It starts on the `default`, or else on the first option. With a placeholder, it starts on none.
    """
    if isinstance(options, Mapping):
        more["format_func"] = options.__getitem__
    if "placeholder" in more:
        more["index"] = None
    elif default is None:
        default = next(iter(options), None)
    return widget(label, list(options), **in_url(name, default, options, resets), **more)


pick_section = partial(pick, st.segmented_control, "More", "section", label_visibility="collapsed")
pick_view = partial(pick, st.segmented_control, required=True, label_visibility="collapsed")
