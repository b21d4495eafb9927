"""`--preset paper`: the S3E paper's settings, and what still differs from them."""

from dataclasses import replace

from s3e_core.errors import Command, Message
from s3e_core.languages import Pair
from s3e_core.settings import PAPER_EMBEDDER, Settings, model_roles

SIMCSE = "princeton-nlp/sup-simcse-roberta-large"
TAGGER = "en_core_web_trf"
_MANY_TO_ONE = "facebook/mbart-large-50-many-to-one-mmt"
_TRANSLATORS = {"en-de": "facebook/wmt19-en-de", "et-en": _MANY_TO_ONE, "ne-en": _MANY_TO_ONE}


def apply_preset(settings: Settings, pair: Pair) -> tuple[Settings, list[str]]:
    """Models that the user names win over the preset's, and are listed as differences."""
    if not settings.preset:
        return settings, []
    english = pair.target == "en"
    paper = Settings(
        model=_TRANSLATORS.get(str(pair)),
        embedder=SIMCSE if english else PAPER_EMBEDDER,
        ner=TAGGER if english else None,
    )
    embedder = settings.embedder or paper.embedder
    settings = replace(
        settings,
        embedder=embedder,
        pooling=settings.pooling or ("cls" if embedder == SIMCSE else None),
        ner=settings.ner or paper.ner,
        precision="exact",
    )
    compared = ["model", *model_roles(settings.similarities), "samples", "epsilon"]
    differences = [
        f"--{name} is {getattr(settings, name) or 'chosen for you'}, where the paper has "
        f"{getattr(paper, name) or 'none for this pair'}"
        for name in compared
        if getattr(settings, name) != getattr(paper, name) or getattr(paper, name) is None
    ]
    differences.append(
        Message("CometKiwi is not run here; attach its scores with ", Command("label"))
    )
    return settings, [Message("Unlike the paper: ", each, ".") for each in differences]
