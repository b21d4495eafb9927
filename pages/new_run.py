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
    with alerts():
        corpus = inputs.test_set()
        if corpus and (pair := forms.pick_pair(corpus.pair)):
            old = additions().pick_precedent(pair)
            if old:
                settings = old.settings
                share = forms.pick_share(old.draw_source.has_translator and settings.samples > 0)
            else:
                settings, share = forms.pick_settings(corpus, pair)
            given = additions().annotate(corpus, pair)
            name = forms.pick_name(corpus)
            cost = estimate(corpus, pair, settings, share)
            captions(
                f"A rough guess for two processor cores: {jobs.duration(cost.seconds)}"
                + (", if everything has changed." if old else "."),
                f"About {cost.megabytes:,} MB to download first." if cost.megabytes else None,
                f"To download, at a size we don't know: {', '.join(cost.unsized)}."
                if cost.unsized
                else None,
                None if cost.megabytes or cost.unsized else "Nothing to download.",
            )
            start = st.button("Start scoring", type="primary", disabled=not (name and given))
            if start and name and given:
                since = old.name if old else None
                spec = ScoringSpec(given, pair, settings, since, share, needs_tagger=False)
                jobs.start(name, spec)
                inputs.note_spent()
                st.rerun()  # its name is taken now
        elif corpus:
            st.caption("Choose both languages to go on.")
    jobs.watch(lead_on=True)
