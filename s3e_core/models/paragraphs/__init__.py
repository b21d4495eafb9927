"""Paragraphs for a translator that was trained on single sentences."""

from s3e_core.config.settings import Settings
from s3e_core.errors import counted
from s3e_core.models.paragraphs.splitting import sentences
from s3e_core.models.paragraphs.translator import BySentence
from s3e_core.records.test_set import Corpus
from s3e_core.runtime.hub import Checkpoint
from s3e_core.text.languages import Pair
from s3e_core.text.markup import strip_markup


def goes_by_sentence(
    corpus: Corpus, pair: Pair, settings: Settings, model: Checkpoint | None, notes: list[str]
) -> bool:
    """Whether a new run splits its segments. Chat and hosted models don't, nor does the paper."""
    if model is None or settings.endpoint or settings.keep_paragraphs or settings.preset:
        return False
    sources = (segment.source for segment in corpus.segments if not segment.skip)
    shown = sources if settings.keep_markup else map(strip_markup, sources)
    count = sum(len(sentences(source, pair.source)) > 1 for source in shown)
    if not count:
        return False
    from s3e_core.models.loading import is_encoder_decoder

    if splits := is_encoder_decoder(model):
        notes.append(
            f"{counted(count, 'segment', 'have')} several sentences, which the model takes singly."
        )
    return splits


__all__ = ["BySentence", "goes_by_sentence", "sentences"]
