"""The picture and the sections of the Language difficulty page."""

import pandas as pd
import streamlit as st

from s3e_core.analysis.correlation import STATISTICS
from s3e_core.analysis.difficulty import Difficulty, difficulty, s3e_summary
from s3e_core.analysis.difficulty_terms import (
    FEATURE_NAMES,
    QUANTITIES,
    SENTENCES,
    SIDED,
    UNSIDED,
    VIEWS,
    WORDS,
)
from s3e_core.analysis.difficulty_words import Word, sentence_words
from s3e_core.dashboard import difficulty_forms
from s3e_core.dashboard.figures import difficulty as figures
from s3e_core.dashboard.figures.style import BLUE, RED
from s3e_core.dashboard.frame import alerts, link
from s3e_core.dashboard.memory import open_run, workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal, plain, show_rows
from s3e_core.dashboard.url import choose, chosen, pick
from s3e_core.dashboard.widgets import charts, choices, jobs
from s3e_core.errors import InputError
from s3e_core.pipeline.xmi_sampling import sampled_name
from s3e_core.store.memory import remember
from s3e_core.store.workspace import scoring_run
from s3e_core.store.xmi_run import XmiRun
from s3e_core.text.languages import Pair, language_name

_BITS = ("xmi", "h_lm", "h_mt")
_ORDERS = ("Hardest first", "Easiest first", "As in the files")
_WORDS_LISTED = 200


def opened(name: str) -> Difficulty:
    run = open_run(name)
    assert isinstance(run, XmiRun)
    return remember(difficulty, run)


def _names(result: Difficulty) -> pd.Series:
    sides = result.directions[["src", "tgt"]].map(language_name)
    return sides["src"] + " to " + sides["tgt"]


def _origin(result: Difficulty) -> tuple[list[str], str]:
    """What a download says of where it is from, and the start of its name."""
    return ([result.run.signature], result.run.name) if result.run else (result.notes, "published")


def _view(result: Difficulty, show: str) -> tuple[figures.View, list[str]]:
    """And the signatures of the runs that it is from."""
    credit, pattern = _origin(result)[0], "{:+.1f}"
    if show == "share":
        cells, title, pattern = result.shares(), "XMI over H_LM, %", "{:.0f}%"
        cells[["share", "low", "high"]] *= 100
    elif show == "asymmetry":
        cells, title = result.asymmetry(), "XMI less that of the reverse, bits"
    elif show == "less":
        name = result.measured().name
        if not (others := [other for other in choices.run_names("xmi") if other != name]):
            raise InputError("Measure the same texts with another model, and it will show here.")
        other = opened(pick(st.selectbox, "The other model's run", "less", others))
        cells, title = result.less(other), "XMI less the other run's, bits"
        credit = [*credit, "less", *_origin(other)[0]]
        captions(f"The other: {other.models} Both runs have {cells['n'].min():,} of the sentences.")
    else:
        cells = result.table[["src", "tgt", show]]
        title = QUANTITIES[show][0] + ", bits a sentence" * (show in _BITS)
        pattern = "{:.1f}" if result.hub or len(result.languages) < 9 else "{:.0f}"
    cells = cells.rename(columns={cells.columns[2]: "value"})
    return figures.View(cells.set_index(cells["src"] + "-" + cells["tgt"]), title, pattern), credit


def _picture(result: Difficulty, show: str, pair: Pair) -> None:
    view, credit = _view(result, show)
    charts.selectable(
        figures.paired_bars(view, result.hub, pair)
        if result.hub
        else figures.matrix(view, result.languages, pair),
        "directions",
        lambda at: choose(direction=at[0], line=None, section=None),
        credit=credit,
        data=view.cells.rename(columns={"value": view.title}),
        wide=True,
    )
    stars = "A star marks a clear difference (p < 0.05, allowing for the number of cells)."
    captions(
        VIEWS[show][1],
        stars if result.run and "p" in view.cells else None,
        f"Click a {'bar' if result.hub else 'cell'} to open its direction.",
    )


def overview(result: Difficulty) -> str:
    """Every direction, and the figures of the one that is chosen."""
    table, names = result.directions, _names(result)
    left, right = st.columns([3, 1])
    with right.container(border=True):
        lowest = str(table["xmi"].idxmin())
        direction = pick(st.selectbox, "Direction", "direction", dict(names), lowest, ("line",))
        for term in _BITS:
            label, meaning = QUANTITIES[term]
            low, high = (table.loc[direction].get(f"{term}_{end}") for end in ("low", "high"))
            with st.container(gap=None):
                st.metric(label, f"{table[term][direction]:.1f} bits", help=meaning)
                captions(f"95% interval: {low:.1f} to {high:.1f}" if pd.notna(low) else None)
        rival = None
        if result.run and (others := dict(names.drop(direction))):
            rival = pick(st.selectbox, "Test it against", "against", others, placeholder="Choose")
    with left:
        lacking = {"bleu": "bleu" not in table, "less": not result.run}
        offered = {name: label for name, (label, _) in VIEWS.items() if not lacking.get(name)}
        picture = st.container()
        show = pick(
            st.pills,
            "Show",
            "show",
            offered,
            required=True,
            wrap=True,
            label_visibility="collapsed",
        )
        with picture, alerts(gentle=True):
            _picture(result, show, result.pair(direction))
    if rival:
        verdict = result.test(direction, rival).verdict(names[direction], names[rival])
        st.info(literal(verdict), icon=":material/balance:")
    return direction


def _shaded(words: list[Word], most: float) -> str:
    """Each word over its bits. `most` bits get the deepest shade."""
    return "".join(
        f'<span class="s3e-word" title="{word.h_lm:.1f} bits without the source, {word.h_mt:.1f} '
        f'with it" style="background:{BLUE if word.xmi > 0 else RED}'
        f'{round(170 * abs(word.xmi) / most):02x}">{plain(word.text) or "∎"}'
        f'<small dir="ltr">{round(word.xmi, 1) + 0:+.1f}</small></span>'
        for word in words
    )


def _sentence(run: XmiRun, pair: Pair, row: int) -> None:
    """Its words as this source helps them, and then as each other source does."""
    sources = [pair.source, *(s for s, t in run.directions if t == pair.target)]
    found = {s: own for s in sources if (own := sentence_words(run, s, pair.target, row))}
    if pair.source not in found:
        show_rows((language_name(code), plain(run.texts[code][row])) for code in pair)
        return
    most = max(1, *(abs(word.xmi) for own in found.values() for word in own))
    shown = [
        (
            f"From {language_name(source)}: {sum(word.xmi for word in own):.1f} bits",
            f'<div dir="auto">{plain(run.texts[source][row])}</div>'
            f'<div dir="auto" class="s3e-words">{_shaded(own, most)}</div>',
        )
        for source, own in found.items()
    ]
    with st.container(border=True, key="xmi_sentence"):
        show_rows(shown[:1])
    st.caption(
        "The bits that the source gave each word: blue if it helped, and orange if it misled. "
        "With the sentence's end, ∎, they add up to its XMI."
    )
    if shown[1:]:
        with st.expander("The same translation from the other languages"):
            show_rows(shown[1:])


def sentences(result: Difficulty, direction: str) -> None:
    run, pair = result.measured(), result.pair(direction)
    credit, stem = _origin(result)
    st.subheader(f"Where the source helps, from {pair.names}", anchor=False)
    if lacking := result.lacks_words(direction):
        st.info(literal(lacking))
    opened_sentence = st.container()
    left, right = st.columns([3, 2])
    with left:
        tip = "Short sentences have few bits to save, so they tend to come out as hardest."
        label = f"The sentences of {pair.names}"
        order = pick(st.radio, label, "order", _ORDERS, None, ("line",), help=tip, horizontal=True)
        table = run.sentences(*pair)
        if order != "As in the files":
            table = table.sort_values("xmi", ascending=order == "Hardest first")
        lines = table["line"].tolist()
        charts.table(
            table,
            column_order=("line", "source", "reference", "xmi"),
            column_config=charts.explained(
                SENTENCES, ("source", "reference"), line="%d", xmi="%.1f"
            ),
            **charts.tall(len(table), 5),
            **charts.clickable("sentences", lambda at: choose(line=lines[at])),
        )
        charts.downloads(table, f"{stem}-{direction}", credit, terms=SENTENCES)
    with opened_sentence:
        _sentence(run, pair, chosen("line", lines[0], lines) - 1)
    if lacking:
        return
    with right:
        words = result.words(direction)
        st.markdown(":small[The words that the source helps least]")
        st.caption("Click a word or a sentence to open it above.")
        charts.table(
            words[:_WORDS_LISTED][list(WORDS)],
            column_config=charts.explained(WORDS, xmi="%.1f", h_mt="%.1f"),
            height=440,
            **charts.clickable("words", lambda at: choose(line=words["line"][at])),
        )
        charts.downloads(words, f"{stem}-{direction}-words", credit, terms=SENTENCES | WORDS)


def against_s3e(result: Difficulty, direction: str) -> None:
    run, pair = result.measured(), result.pair(direction)
    name = sampled_name(run, pair)
    st.subheader(f"Is the model torn where the source helps little? {pair.names}", anchor=False)
    jobs.watch(name, "score")
    if not workspace().find(name):
        model = run.manifest.models[f"model:{pair}"]
        captions(f"This draws translations of its sentences with {model}, as the run '{name}'.")
        Policy.current().require_writable()
        difficulty_forms.sample_direction(run, pair)
        return
    sampled = scoring_run(open_run(name))
    table = result.against_s3e(direction, sampled)
    st.markdown(literal(s3e_summary(table)))
    credit = [run.signature, sampled.signed(alpha=sampled.alpha)]
    charts.chart(figures.against_s3e(table), "xmi-s3e", credit=credit, data=table)
    link("explorer", "Open its draws", run=name)


def directions(result: Difficulty) -> None:
    terms = {name: term for name, term in QUANTITIES.items() if name in result.table}
    table = result.directions[list(terms)].rename(columns={n: t[0] for n, t in terms.items()})
    table.insert(0, "Direction", _names(result))
    charts.explained_table(table, terms, "%.1f")
    credit, stem = _origin(result)
    title = "XMI and its two terms, in bits a sentence"
    more = {"n": "Sentences"} | {
        f"{term}_{end}": f"{QUANTITIES[term][0]}: 95% interval, {end}"
        for term in _BITS
        for end in ("low", "high")
    }
    rest = result.directions.drop(columns=["src", "tgt", *terms])
    whole = table.join(rest.rename(columns=more | FEATURE_NAMES))
    charts.downloads(whole, f"{stem}-xmi", credit, title, paper=table)


def into_and_out(result: Difficulty, pivot: str) -> None:
    paired, name = result.around(pivot), language_name(pivot)
    if paired.empty:
        st.caption(f"No language was measured both into and out of {name}.")
        return
    st.caption(f"To the right of the line, translating out of {name} is easier than into it.")
    charts.chart(figures.differences(paired), "differences", credit=_origin(result)[0])


def correlations(result: Difficulty, pivot: str) -> None:
    statistic = pick(
        st.radio,
        "Correlation",
        "statistic",
        STATISTICS,
        format_func=str.capitalize,
        help="Spearman's asks if two figures put the directions in the same order, and Pearson's "
        "if they lie on a line. 1 is perfect, 0 chance, and −1 the reverse.",
        horizontal=True,
    )
    table = result.correlation_table(pivot, statistic)
    shown = {name.split(",")[0] for name in table["Feature"]}
    st.caption(
        "A star marks a correlation that chance would rarely give (p < 0.05, allowing for the "
        "tests in its column by Bonferroni's rule). A dash is a constant feature, or fewer than "
        "four directions.",
        help=charts.glossary(term for term in (UNSIDED | SIDED).values() if term[0] in shown),
    )
    charts.explained_table(table, {})
    credit, stem = _origin(result)
    charts.downloads(
        table, f"{stem}-features", credit, f"{statistic.capitalize()} correlation with XMI"
    )
    if "bleu" in result.table:
        charts.chart(figures.against_bleu(result.table), "bleu", credit=credit)
