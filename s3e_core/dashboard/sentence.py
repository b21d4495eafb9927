"""Asking for a sentence, and trying it in a process that keeps its models until long idle."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from operator import call
from typing import Any, TypeVar

import streamlit as st

from s3e_core.config.settings import Settings, model_roles
from s3e_core.dashboard import workers
from s3e_core.dashboard.frame import alerts
from s3e_core.dashboard.memory import workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.url import choose, chosen
from s3e_core.dashboard.widgets import forms
from s3e_core.errors import InputError, ModelError
from s3e_core.pipeline.hardware import tune_process
from s3e_core.pipeline.trying import Tried, one_sentence, try_sentence
from s3e_core.text.languages import Pair, parse_pair

Result = TypeVar("Result")
_IDLE_SECONDS = 1800


def _box(name: str) -> str:
    """The key of a box that follows the URL, as on Back, and otherwise keeps what is typed."""
    key, asked = f"try_{name}", chosen(name, "")
    if key not in st.session_state or st.session_state.get(f"{key}_asked") != asked:
        st.session_state[key] = st.session_state[f"{key}_asked"] = asked
    return key


def ask() -> tuple[str, str, str, Pair, Settings] | None:
    """The source, its translation and context, their languages and the models. None until a try.

    The models stay out of the URL, or else a link could make the server fetch any.
    """
    stated, pair, asked = Pair("en", "de"), None, None
    with alerts():
        stated = asked = parse_pair(chosen("pair", "en>de"))
    with st.form("sentence", border=False):
        first, second = st.columns(2)
        source = first.text_input("Sentence", key=_box("text"))
        translation = second.text_input("Its translation, if you have one", key=_box("translation"))
        context = st.text_area(
            "Its context, if you have any",
            key=_box("context"),
            height=68,
            placeholder="The lines before it, or a note. This needs a chat model, under Models.",
        )
        with alerts():
            pair = forms.pick_pair(stated) or stated
        with st.expander("Models"):
            model = forms.pick_model("Translation model", forms.translators(stated), "try_model")
            embedder = forms.pick_model_of("embedding", stated)
            prompt = forms.pick_prompt("try_prompt")
        submitted = st.form_submit_button("Show its meanings", type="primary")
    if submitted and not source.strip():
        st.warning("The sentence is blank. Type one to try.")
        return None
    if submitted and pair:
        optional = {"translation": translation.strip() or None, "context": context.strip() or None}
        choose(text=source.strip(), **optional, pair=">".join(pair), meaning=None)
        st.rerun()  # the lists of languages and models start from the pair in the URL
    if not (asked and pair and (source := chosen("text", "").strip())):
        return None
    settings = Settings(model=model, prompt=prompt, embedder=embedder, similarities=("embedding",))
    return source, chosen("translation", "").strip(), chosen("context", "").strip(), asked, settings


def tried(source: str, translation: str, context: str, pair: Pair, settings: Settings) -> Tried:
    settings = Policy.current().with_judge(forms.with_embedder(settings, pair))
    roles = ("model", *model_roles(settings.similarities))
    Policy.current().require_allowed(getattr(settings, role) for role in roles)
    if settings.model and settings.model == settings.embedder:
        raise InputError(
            f"{settings.model} can't both translate and compare meanings. Choose two under Models. "
            "A shared server offers only those that its operator gave with --allow-model."
        )
    return _tried(source, translation, context, pair, repr(settings), settings)


@st.cache_resource(max_entries=64, show_spinner=False)
def _tried(
    source: str, translation: str, context: str, pair: Pair, key: str, _settings: Settings
) -> Tried:
    corpus = one_sentence(source, translation, context)
    return with_models(try_sentence, corpus, pair, _settings, workspace().cache)


def with_models(function: Callable[..., Result], *args: Any) -> Result:
    """Call it in the one process that holds a translator."""
    options = {"timeout": _IDLE_SECONDS, "initializer": tune_process}
    future = workers.submit(call, function, *args, **options)
    try:
        return future.result()
    except BrokenExecutor as error:
        raise ModelError(
            "The models' process stopped, perhaps for lack of memory. Try again, or choose a "
            "smaller model."
        ) from error
