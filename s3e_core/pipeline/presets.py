"""`--preset paper`: the S3E paper's settings, and what still differs from them."""

from dataclasses import replace

from s3e_core.config.settings import PAPER_EMBEDDER, Settings, model_roles
from s3e_core.errors import Command, Message, Option
from s3e_core.runtime.hub import parted
from s3e_core.similarity.embedders import language_warning
from s3e_core.text.languages import Pair

SIMCSE = "princeton-nlp/sup-simcse-roberta-large"
TAGGER = "en_core_web_trf"
_MANY_TO_ONE = "facebook/mbart-large-50-many-to-one-mmt"
_TRANSLATORS = {"en-de": "facebook/wmt19-en-de", "et-en": _MANY_TO_ONE, "ne-en": _MANY_TO_ONE}


def apply_preset(settings: Settings, pair: Pair) -> tuple[Settings, list[str]]:
    """Models that the user names win over the preset's, and are listed as differences."""
    if not settings.preset:
        return settings, []
    english = pair.target == "en"
    multilingual = None if language_warning(PAPER_EMBEDDER, pair) else PAPER_EMBEDDER
    paper = Settings(
        model=_TRANSLATORS.get(str(pair)),
        embedder=SIMCSE if english else multilingual,
        ner=TAGGER if english else None,
    )
    embedder = settings.embedder or paper.embedder
    settings = replace(
        settings,
        embedder=embedder,
        pooling=settings.pooling or ("cls" if parted(embedder or "")[0] == SIMCSE else None),
        ner=settings.ner or paper.ner,
        precision="exact",
    )
    compared = ["model", *model_roles(settings.similarities), "samples", "epsilon"]
    compared += [*settings.reshaping, "beams"]
    sides = {name: (getattr(settings, name), getattr(paper, name)) for name in compared}
    differences: list[str] = [
        Message(
            Option(name),
            f" is {'chosen for you' if ours is None else ours}, where the paper has "
            f"{'none for this pair' if theirs is None else theirs}",
        )
        for name, (ours, theirs) in sides.items()
        if theirs is None or theirs != (parted(ours)[0] if isinstance(ours, str) else ours)
    ]
    if str(pair) == "en-de":
        differences.append(f"its translator is an ensemble, of which {paper.model} is one member")
    differences.append(
        Message("CometKiwi is not run here; attach its scores with ", Command("label"))
    )
    return settings, [Message("Unlike the paper: ", each, ".") for each in differences]
