import streamlit as st

from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.frame import alerts, page
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions
from s3e_core.dashboard.widgets import forms, inputs, jobs
from s3e_core.pipeline.plan import estimate
from s3e_core.pipeline.scoring import ScoringSpec

INTRODUCTION = (
    "Bring source sentences and, if you have them, translations, references and quality scores. "
    "Scoring goes on if you close this tab, and you can browse segments as they finish."
)

with page("new_run", INTRODUCTION):
    Policy.current().require_writable()
    corpus, is_read = inputs.latest("corpus", inputs.test_set)
    pair, is_chosen = inputs.latest("pair", lambda: corpus and forms.pick_pair(corpus.pair))
    if corpus and not is_chosen:
        st.caption("Choose both languages to go on.")
    if corpus and pair:
        above = st.container()
        given = additions().annotate(corpus, pair)  # first, so that no error hides its uploads
        with alerts():
            with above:
                if old := additions().pick_precedent(pair):
                    settings, has_translator = old.settings, old.draw_source.has_translator
                    share = forms.pick_share(has_translator and settings.samples > 0)
                else:
                    settings, share = forms.pick_settings(corpus, pair)
            name = forms.pick_name(corpus)
            cost = estimate(corpus, pair, settings, share)
            said = (
                f"A rough guess for two processor cores: {jobs.duration(cost.seconds)}"
                + (", if everything has changed." if old else "."),
                f"About {cost.megabytes:,} MB to download first." if cost.megabytes else None,
                f"To download, at a size we don't know: {', '.join(cost.unsized)}."
                if cost.unsized
                else None,
                None if cost.megabytes or cost.unsized else "Nothing to download.",
            )
            captions(*said if is_read else ["To go on, bring a source that can be read."])
            given = given if is_read and is_chosen else None
            start = st.button("Start scoring", type="primary", disabled=not (name and given))
            if start and name and given:
                since = old.name if old else None
                spec = ScoringSpec(given, pair, settings, since, share, needs_tagger=False)
                jobs.start(name, spec)
                inputs.note_spent()
                st.rerun()  # its name is taken now
    jobs.watch(lead_on=True)
