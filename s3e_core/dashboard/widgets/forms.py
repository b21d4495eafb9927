"""The settings of a new run."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from s3e_core.config import limits
from s3e_core.config.settings import (
    MOST_BEAMS,
    MOST_CONTEXT,
    NO_MODEL,
    NO_MODEL_LIMIT,
    PRECISIONS,
    SIMILARITIES,
    Settings,
)
from s3e_core.dashboard.additions import additions
from s3e_core.dashboard.memory import workspace
from s3e_core.dashboard.policy import Policy
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.widgets.choices import similarity_label
from s3e_core.errors import InputError
from s3e_core.models.catalog import CHAT_MODEL, LANGUAGES, OPUS, suggestions
from s3e_core.models.prompts import CHAT_PROMPT
from s3e_core.pipeline.jobs import Job, jobs
from s3e_core.records.test_set import Corpus
from s3e_core.similarity.embedders import covering, default_embedder, language_warning, other_ways
from s3e_core.similarity.entities import ENGLISH
from s3e_core.similarity.protocol import similarity
from s3e_core.text.languages import Pair, language_name, parse_language, parse_pair

_AUTOMATIC = "Automatic: the best that downloads"


def pick_language(label: str, default: str | None, key: str) -> str | None:
    codes = sorted({*LANGUAGES, *filter(None, [default])}, key=language_name)
    names = [language_name(code) for code in codes]
    index = codes.index(default) if default else None
    name = st.selectbox(label, names, index, accept_new_options=True, key=f"{key}_{default}")
    return name and (codes[names.index(name)] if name in names else parse_language(name))


def pick_pair(stated: Pair | None) -> Pair | None:
    codes = []
    for column, label, code in zip(
        st.columns(2), ("From", "Into"), stated or ("en", None), strict=True
    ):
        with column:
            codes.append(pick_language(label, code, label))
    return parse_pair(f"{codes[0]}>{codes[1]}") if all(codes) else None


def pick_model(
    label: str, offered: dict[str, str], key: str, automatic: str = _AUTOMATIC
) -> str | None:
    """`offered` maps ids to descriptions.

    On a shared server, only the operator's list is offered.
    """
    allowed = Policy.current().models
    if allowed is not None:
        names = sorted(allowed, key=lambda name: name not in offered)
        # Which embedder suits depends on the pair, so `with_embedder` chooses among ours.
        index = None if key == "embedder" and offered.keys() & names else 0
        return st.selectbox(label, names, index, placeholder=automatic, key=key)
    return st.selectbox(
        label,
        list(offered),
        index=None,
        placeholder=automatic,
        format_func=lambda name: f"{name} ({offered[name]})" if offered.get(name) else name,
        accept_new_options=True,
        help="Choose one, or type any Hugging Face id or local folder.",
        key=key,
    )


def pick_model_of(name: str, pair: Pair) -> str | None:
    """The model behind a similarity."""
    kind = SIMILARITIES[name]
    offered = {s.id: f"{s.megabytes:,} MB, {s.why}" for s in similarity(name).suggestions(pair)}
    return pick_model(kind.model_label, offered, kind.model, "Automatic")


def with_embedder(settings: Settings, pair: Pair) -> Settings:
    """Refuses a pair that no embedder covers. A shared server names one that it allows."""
    is_needed = "embedding" in settings.similarities or settings.model == NO_MODEL
    if settings.embedder or not is_needed:
        return settings
    best, allowed = default_embedder(pair, settings), Policy.current().models
    if allowed is None:
        return settings
    if usable := [name for name in covering(pair) if name in allowed]:
        return replace(settings, embedder=usable[0])
    raise InputError(
        f"This server allows only these models: {', '.join(allowed) or 'none'}. None is an embedder"
        f" known to cover {pair.names}. Its operator can add {best} with --allow-model.",
        *other_ways(settings),
    )


def pick_prompt(key: str) -> str | None:
    return st.text_area("Prompt, for a chat model", placeholder=CHAT_PROMPT, key=key) or None


def translators(pair: Pair) -> dict[str, str]:
    offered = {s.id: f"{s.megabytes:,} MB, {s.licence}" for s in suggestions(pair)}
    return offered | {CHAT_MODEL.id: f"{CHAT_MODEL.megabytes:,} MB, {CHAT_MODEL.why}"}


def _pick_translator(corpus: Corpus, pair: Pair, offered: dict[str, str]) -> str | None:
    """A file with translations can do without one, and starts so if none is known for its pair."""
    # OPUS-MT is suggested for every pair, whether or not it has a model for it.
    is_known = any(s.automatic and OPUS not in s.id for s in suggestions(pair))
    if corpus.has_translations and st.checkbox(
        "Judge the translations with no translation model",
        not is_known,
        help=NO_MODEL_LIMIT,
        key=f"alone_{pair}",
    ):
        captions(NO_MODEL_LIMIT)
        return NO_MODEL
    return pick_model("Translation model", offered, "model")


def _pick_decoding(default: Settings) -> dict[str, Any]:
    first, second, third, fourth = st.columns(4)
    top_k, beams = "0 keeps every token.", "For the model's own translation."
    return {
        "temperature": first.number_input("Temperature", 0.01, 2.0, default.temperature, 0.1),
        "top_k": second.number_input("Top-k", 0, value=default.top_k, help=top_k),
        "top_p": third.number_input("Top-p", 0.01, 1.0, default.top_p, 0.05),
        "beams": fourth.number_input("Beams", 1, MOST_BEAMS, default.beams, help=beams),
    }


def pick_share(has_draws: bool) -> float | None:
    """Of the segments, that get draws. None is all of them."""
    tip = additions().wording("share", "“Resume” on Home draws for the rest.")
    label = "Segments that get draws, %"
    percent = st.number_input(label, 1, 100, 100, 10, help=tip, disabled=not has_draws)
    return percent / 100 if has_draws and percent < 100 else None


def pick_settings(corpus: Corpus, pair: Pair) -> tuple[Settings, float | None]:
    """And the share of the segments that get draws."""
    default, share = Settings(), None
    picks: dict[str, Any] = {}
    left, right = st.columns(2)
    if corpus.has_draws:
        right.info("The file brings its own draws, so no translation model is needed.")
    else:
        with left:
            picks["model"] = _pick_translator(corpus, pair, translators(pair))
        each, some = right.columns(2)
        picks["samples"] = each.number_input(
            "Draws for each segment",
            0,
            limits.DRAWS,
            default.samples,
            step=16,
            help=additions().wording("quick_pass", "0 is a quick pass. Draws can be added later."),
            disabled=picks["model"] == NO_MODEL,
        )
        with some:
            share = pick_share(picks["model"] != NO_MODEL and picks["samples"] > 0)
    allowed = Policy.current().models
    has_tagger = "en" in pair and (allowed is None or ENGLISH in allowed)
    with_names = has_tagger and picks.get("model") != NO_MODEL
    picks["similarities"] = st.pills(
        "Ways to compare translations",
        list(SIMILARITIES),
        selection_mode="multi",
        default=[*default.similarities, *["entities"] * with_names],
        format_func=similarity_label,
        help="; ".join(f"{s.label} compares {s.compares}" for s in SIMILARITIES.values()),
    )
    with st.expander("More settings"):
        for name in picks["similarities"]:
            if role := SIMILARITIES[name].model:
                picks[role] = pick_model_of(name, pair)
        picks |= additions().pick_settings()
        first, second, third = st.columns(3)
        picks["precision"] = first.selectbox("Precision", PRECISIONS)
        picks["epsilon"] = second.number_input("ε", 0.0, 0.99, default.epsilon, format="%.3f")
        picks["seed"] = third.number_input("Seed", 0, value=default.seed)
        if not corpus.has_draws and picks["model"] != NO_MODEL:
            picks |= _pick_decoding(default)
        picks["prompt"] = pick_prompt("prompt")
        picks["context"] = st.number_input(
            "Segments of context",
            0,
            MOST_CONTEXT,
            help="A chat model is given so many segments before each, from the same document.",
        )
    if picks.get("model") == NO_MODEL:
        del picks["samples"]
    if picks.get("embedder"):
        captions(language_warning(picks["embedder"], pair))
    return with_embedder(Settings(**picks), pair), share


def pick_name(corpus: Corpus, key: str = "run_name") -> str | None:
    """None if the name would clash with a run, or with a job's input."""
    about = hash(tuple((s.source, s.hypothesis) for s in corpus.segments))
    return ask_name(corpus.name, about, key, lambda job: job.holds_other_input(corpus))


def ask_name(
    file_name: str, about: object, key: str, is_other: Callable[[Job], bool] | None = None
) -> str | None:
    """A name for a new run, or None while it is in use.

    One is suggested whenever the input, `about`, changes, but a typed one stays until a job has it.
    `is_other` tells whether a stopped job of that name must be kept; by default, it must.
    """
    held = st.session_state.setdefault(f"{key}_held", {"about": None, "name": "", "typed": False})
    is_spent = held["name"].strip() == st.session_state.get("last_job")
    if held["about"] != about and (is_spent or not held["typed"]):
        held.update(name=free_name(file_name), typed=False)
    held["about"], st.session_state[key] = about, held["name"]
    typed = st.text_input(
        "Name of the run",
        key=key,
        on_change=lambda: held.update(name=st.session_state[key], typed=True),
    )
    job = Job(workspace(), typed.strip())
    status = job.status()
    is_kept = is_other(job) if is_other else bool(status and status.state != "done")
    if not (job.workspace.find(job.name) or is_kept or (status and status.active)):
        return job.name
    if st.session_state.get("last_job") == job.name and not (is_other and is_kept):
        captions(f"'{job.name}' has been started. To make another run, give another name.")
    else:
        st.warning(literal(f"The name '{job.name}' is in use. Give another to make a new run."))
    return None


def free_name(file_name: str) -> str:
    stem = re.sub(r"[^\w]+", "-", Path(file_name).stem)[:50].strip("-") or "run"
    taken = {*workspace().names(), *(job.name for job, s in jobs(workspace()) if s.state != "done")}
    return next(
        n for n in (stem, *(f"{stem}-{i}" for i in range(2, len(taken) + 3))) if n not in taken
    )
