"""Putting a figure or a table on a page, with its numbers to download."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from s3e_core.dashboard.figures.style import SELECTION
from s3e_core.dashboard.url import on_click
from s3e_core.formats.export import export, latex
from s3e_core.meanings.corpus import signature
from s3e_core.store.run import Run

TALL_ROW = 72  # three lines of text; Streamlit wraps none in a row of 64 or less
_CONFIG = {
    "displaylogo": False,
    "modeBarButtonsToRemove": ["toImage", "zoomIn", "zoomOut", "autoScale"],
}
_PAPER_JS = Path(__file__).with_name("paper.js").read_text("utf-8")


def file_name(name: str, alpha: float | None) -> str:
    return name if alpha is None else f"{name}-alpha-{alpha:g}"


def download(label: str, content: Callable[[], bytes | str], file: str, **options: Any) -> None:
    """A button whose file is made only when it is pressed."""
    st.download_button(
        label, content, file, icon=":material/download:", on_click="ignore", **options
    )


def offer_figure(file: str, credit: str, wide: bool = False) -> None:
    """A button that saves the nearest chart or drawing for a paper: see `paper.js`.

    It leaves out traces whose `meta` is `SELECTION`, and shapes and annotations of that name.
    """
    button = st.components.v2.component(
        "s3e_paper",
        html='<button class="s3e-link" title="An SVG for a paper, at the width of a column">'
        "Figure for a paper</button>",
        js=_PAPER_JS,
        isolate_styles=False,
    )
    data = {"file": f"{file}.svg", "credit": credit, "wide": wide}
    button(key=f"figure_of_{file}".replace("__", "_"), data=data, width="content")


def chart(
    figure: go.Figure,
    name: str,
    alpha: float | None = None,
    *,
    credit: Run | Sequence[str],
    data: pd.DataFrame | None = None,
    wide: bool = False,
    **options: Any,
) -> DeltaGenerator:
    """Gives the row of downloads under the chart: a figure for a paper, and its numbers.

    Both carry the `credit`: a run's signature, or the given lines. `alpha` is given if the figure
    depends on it, `data` if its points don't say all, and `wide` if it needs two columns.
    """
    file, options = file_name(name, alpha), {"key": name} | options
    signed = signature(credit, alpha=alpha) if isinstance(credit, Run) else " ".join(credit)

    with st.container(gap=None):
        st.plotly_chart(figure, config=_CONFIG, **options)
        return offer_downloads(
            name, file, signed, lambda: figure_data(figure) if data is None else data, wide
        )


def offer_downloads(
    name: str, file: str, credit: str, data: Callable[[], pd.DataFrame], wide: bool = False
) -> DeltaGenerator:
    """The row of two buttons under a chart."""
    row = st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center")
    with row:
        offer_figure(file, credit, wide)
        download(
            ":small[Chart data]",
            lambda: export(data().assign(signature=credit), "csv"),
            f"{file}.csv",
            key=f"data_of_{name}",
            type="tertiary",
        )
    return row


def _custom_data(selection: Any) -> list[list[Any]]:
    # Plotly sends a point's data as a list or as an object keyed by position.
    data = (point["customdata"] for point in selection["points"] if point.get("customdata"))
    return [list(item.values()) if isinstance(item, dict) else item for item in data]


def selectable(
    figure: go.Figure,
    name: str,
    on_pick: Callable[[list[Any]], None],
    alpha: float | None = None,
    **options: Any,
) -> None:
    """`on_pick` gets the custom data of the point that was clicked. See `chart` for the rest."""

    def act(selection: Any) -> None:
        for point in _custom_data(selection)[:1]:
            on_pick(point)

    chart(figure, name, alpha, **on_click(name, act), **options)


def lassoed(
    figure: go.Figure, name: str, on_pick: Callable[[list[list[Any]]], None], **options: Any
) -> DeltaGenerator:
    """`on_pick` gets the custom data of the points that were clicked or lassoed, if any were."""

    def act(selection: Any) -> None:
        if points := _custom_data(selection):
            on_pick(points)

    return chart(figure, name, **on_click(name, act), **options)


def clickable(key: str, on_pick: Callable[[int], None]) -> dict[str, Any]:
    """Arguments for a table. `on_pick` gets the position of the row that was clicked."""

    def act(selection: Any) -> None:
        for position, _ in selection["cells"]:
            on_pick(position)

    return on_click(key, act) | {"selection_mode": "single-cell"}


def excel(
    frame: pd.DataFrame, columns: Mapping[str, Any], name: str, alpha: float | None, label: str = ""
) -> None:
    """A table to download, under the headings that `columns` gives it on the page."""
    headings = {
        column: config if isinstance(config, str) else config["label"]
        for column, config in columns.items()
        if column in frame
    }
    shown = frame[list(headings)].rename(columns=headings)
    download(label or "Excel", lambda: export(shown, "xlsx"), f"{file_name(name, alpha)}.xlsx")


def explained(
    terms: Mapping[str, tuple[str, str]], texts: Sequence[str] = (), /, **patterns: str
) -> dict[str, Any]:
    """Columns with a label, and its meaning on hover. `patterns` are those of the numbers.

    The `texts` are kept narrow: a long sentence would push the next column out of sight.
    """
    return {
        name: st.column_config.NumberColumn(label, help=meaning, format=patterns[name])
        if name in patterns
        else st.column_config.Column(label, help=meaning, width=210 if name in texts else None)
        for name, (label, meaning) in terms.items()
    }


def glossary(terms: Iterable[tuple[str, str]]) -> str:
    """Labels and their meanings, as the help of a widget or a caption."""
    return "\n".join(f"- **{label}:** {meaning}" for label, meaning in terms)


def table(frame: pd.DataFrame, **options: Any) -> Any:
    return st.dataframe(frame, hide_index=True, placeholder="–", **options)


def tall(rows: int, most: int = 6) -> dict[str, Any]:
    """Arguments for a table whose cells wrap. Part of a row past `most` shows that it goes on."""
    return {"row_height": TALL_ROW, "height": 38 + int(TALL_ROW * min(rows, most + 0.6))}


def explained_table(
    frame: pd.DataFrame, terms: Mapping[str, tuple[str, str]], pattern: str = "%.3f"
) -> None:
    """`frame` has the labels of `terms` as its header."""
    config = explained(
        {label: (label, meaning) for label, meaning in terms.values()},
        **dict.fromkeys(frame.select_dtypes(float), pattern),
    )
    # Streamlit sizes a column by its first rows, and would cut a longer name further down.
    name = frame.columns[0]
    longest = max(len(str(text)) for text in [name, *frame[name]])
    config[name] = config.get(name, {}) | {"width": min(7 * longest + 10, 300)}
    table(frame, column_config=config, height="content" if len(frame) <= 30 else "auto")


def downloads(
    frame: pd.DataFrame,
    name: str,
    signatures: Sequence[str],
    title: str = "",
    paper: pd.DataFrame | None = None,
    terms: Mapping[str, tuple[str, str]] | None = None,
) -> None:
    """CSV and, for a table with a title, LaTeX. `paper` is the table to print, if it differs.

    `terms` gives the columns the headings that they have on the page.
    """
    frame = frame.rename(columns={name: label for name, (label, _) in (terms or {}).items()})
    signed = frame.assign(signature=" ".join(signatures))
    printed = frame if paper is None else paper
    with st.container(horizontal=True):
        download("CSV", lambda: export(signed, "csv"), f"{name}.csv", key=f"{name}.csv")
        if title:
            download(
                "LaTeX", lambda: latex(printed, signatures, title), f"{name}.tex", key=f"{name}.tex"
            )


def figure_data(figure: go.Figure) -> pd.DataFrame:
    """A row for each point, bar or cell. Columns are named after the axes."""
    drawn = [trace for trace in figure.data if trace.meta not in ("decoration", SELECTION)]
    parts = [_points(trace).assign(series=trace.name or None) for trace in drawn]
    if not parts:
        return pd.DataFrame()
    table = pd.concat(parts, ignore_index=True).dropna(axis=1, how="all").map(_as_typed)
    titles = {axis: _as_typed(figure.layout[f"{axis}axis"].title.text) for axis in "xy"}
    if not titles["y"] and "y" in table and pd.api.types.is_string_dtype(table["y"]):
        titles["y"] = "name"  # an axis of names needs no title in the picture
    distinct = titles["x"] != titles["y"]
    return table.rename(columns={a: title for a, title in titles.items() if title and distinct})


def _points(trace: Any) -> pd.DataFrame:
    if trace.type == "heatmap":
        cells = pd.DataFrame(list(trace.z), index=trace.y, columns=trace.x).rename_axis("y")
        cells = cells.melt(var_name="x", ignore_index=False).reset_index().dropna(subset="value")
        return cells.rename(columns={"value": trace.colorbar.title.text or "value"})
    given: dict[str, Any] = {
        name: getattr(trace, name, None)
        for name in ("x", "y", "labels", "values", "text", "hovertext")
    }
    table = pd.DataFrame({n: pd.Series(list(v)) for n, v in given.items() if np.ndim(v) == 1})
    for axis in "xy":
        bars = getattr(trace, f"error_{axis}", None)
        if bars is not None and bars.array is not None:
            below = bars.array if bars.arrayminus is None else bars.arrayminus
            table["low"] = table[axis] - np.array(below, float)
            table["high"] = table[axis] + np.array(bars.array, float)
    return table


def _as_typed(cell: Any) -> Any:
    """Undoes `text.hover`."""
    return html.unescape(cell.replace("<br>", " ")) if isinstance(cell, str) else cell
