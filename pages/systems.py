from contextlib import suppress

import streamlit as st

from s3e_core.analysis import targets
from s3e_core.dashboard.frame import alerts, is_usable, link, page
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.url import pick_section
from s3e_core.dashboard.widgets import charts, choices
from s3e_core.errors import InputError
from s3e_core.review.dashboard import systems as views
from s3e_core.review.systems import agreement, yardsticks
from s3e_core.review.systems import ranking as systems
from s3e_core.store.memory import remember

INTRODUCTION = "Which engine is better on your text, and where?"
SECTIONS = ("Side by side", "All figures", "Faults by kind", "Every pair", "Agreement with scores")

with page("systems", INTRODUCTION):
    run = choices.pick_run()
    ranking = None
    with alerts(gentle=True):
        remember(systems.shared_rows, run)
        answer = st.container()
        measure, alpha = views.pick_yardstick(run)
        ranking = remember(systems.rank, run, measure, alpha)
    if ranking is None:
        if is_usable("new_run"):
            link("new_run", "Start a new run")
        st.stop()

    people = remember(yardsticks.people_of, run)
    if ranking.question:
        with answer:
            st.warning(literal(ranking.question), icon=":material/swap_vert:")
            views.ask_direction(run, ranking.yardstick)
        charts.chart(views.means(ranking), "systems", credit=run)
        st.stop()
    with answer:
        said, warning = [ranking.verdict], ranking.yardstick.warning
        if warning and people:  # people's word goes before a measure's
            said.insert(0, remember(agreement.say_agreement, run, measure, people, alpha))
        elif warning:
            warning += " Attach people's scores on Evaluate, to see whether they agree."
        st.info("\n\n".join(map(literal, said)), icon=":material/leaderboard:")
        with suppress(InputError):  # too few scores to rank by
            if warning and people and (theirs := remember(systems.rank, run, people)).question:
                views.ask_direction(run, theirs.yardstick)
        if warning:
            st.warning(literal(warning))
    charts.chart(views.means(ranking), "systems", credit=run)
    captions(*ranking.notes)

    section = pick_section(SECTIONS if remember(targets.all_targets, run) else SECTIONS[:-1])
    with alerts(gentle=True):
        if section == "Side by side":
            views.side_by_side(run, ranking, alpha)
        elif section == "All figures":
            views.figures(run, ranking, alpha)
        elif section == "Faults by kind":
            views.faults(run, ranking)
        elif section == "Every pair":
            views.pairs(run, ranking, alpha)
        elif section == "Agreement with scores":
            views.with_people(run, people, alpha)
