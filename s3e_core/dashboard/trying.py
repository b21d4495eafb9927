"""Tries run in a process of their own, which keeps its models until it has long been idle."""

from concurrent.futures import BrokenExecutor
from functools import cache
from typing import Any

import streamlit as st
from loky import ProcessPoolExecutor

from s3e_core.dashboard.memory import workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.errors import ModelError
from s3e_core.languages import Pair
from s3e_core.pipeline.hardware import tune_process
from s3e_core.pipeline.trying import Tried, one_sentence, try_sentence
from s3e_core.settings import Settings, model_roles

_IDLE_SECONDS = 1800


@cache
def _worker() -> Any:
    return ProcessPoolExecutor(max_workers=1, timeout=_IDLE_SECONDS, initializer=tune_process)


def stop() -> None:
    _worker().shutdown(kill_workers=True)
    _worker.cache_clear()


def tried(source: str, translation: str, pair: Pair, settings: Settings) -> Tried:
    roles = ("model", *model_roles(settings.similarities))
    Policy.current().require_allowed(getattr(settings, role) for role in roles)
    return _tried(source, translation, pair, repr(settings), settings)


@st.cache_resource(max_entries=64, show_spinner=False)
def _tried(source: str, translation: str, pair: Pair, key: str, _settings: Settings) -> Tried:
    corpus = one_sentence(source, translation)
    try:
        return _worker().submit(try_sentence, corpus, pair, _settings, workspace().cache).result()
    except BrokenExecutor as error:
        stop()
        raise ModelError(
            "The models' process stopped, perhaps for lack of memory. Try again, or choose a "
            "smaller model."
        ) from error
