"""The models that we suggest, best first."""

from collections import Counter
from functools import cache

from s3e_core.errors import NotCoveredError
from s3e_core.models.prompts import T5_LANGUAGES
from s3e_core.models.tags import best_tag
from s3e_core.runtime.hub import Checkpoint, Suggestion, first_available
from s3e_core.text.languages import Pair

LANGUAGES = (  # those of M2M100
    "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fil fr fy ga gd gl "
    "gu ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn "
    "mr ms my ne nl no nso oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tn tr "
    "uk ur uz vi wo xh yi yo zh zu"
).split()
CHAT_MODEL = Suggestion(
    "HuggingFaceTB/SmolLM3-3B",
    6200,
    "Apache-2.0",
    "takes context, in six languages",
    automatic=False,
)
_M2M100 = Suggestion("facebook/m2m100_418M", 1940, "MIT", "covers 100 languages")
_T5 = Suggestion("google-t5/t5-small", 240, "Apache-2.0", "quick, but a weak translator")
_FLAN_T5 = Suggestion("google/flan-t5-base", 990, "Apache-2.0", "a weak translator")
_NLLB = Suggestion(
    "facebook/nllb-200-distilled-600M",
    2460,
    "CC BY-NC 4.0 (non-commercial)",
    "covers 200 languages",
    automatic=False,
)
_OPUS_CODES = {"nb": "no", "nn": "no", "fil": "tl"}
# Pairs with no good model under the plain name, and the megabytes of what stands in. Korean has
# none: the conversion of opus-mt-tc-big-en-ko is reported to have a broken vocabulary.
_OPUS_OTHERS = {
    "en-ja": ("opus-tatoeba-en-ja", 300),  # opus-mt-en-jap has seen only the Bible
    "en-pl": ("opus-mt-en-zlw", 300),
    "en-pt": ("opus-mt-tc-big-en-pt", 470),
    "en-sr": ("opus-mt-tc-base-en-sh", 300),  # it can be told which script to write
    "en-tr": ("opus-mt-tc-big-en-tr", 470),
    "pt-en": ("opus-mt-ROMANCE-en", 300),
}
OPUS = "Helsinki-NLP/"


def suggestions(pair: Pair) -> list[Suggestion]:
    in_t5 = set(pair) <= set(T5_LANGUAGES)
    codes = "-".join(_OPUS_CODES.get(code, code.split("-")[0]) for code in pair)
    opus, size = _OPUS_OTHERS.get(codes, (f"opus-mt-{codes}", 300))
    made_for_it = Suggestion(
        OPUS + opus, size, "CC BY 4.0 or Apache-2.0", "small, and made for this pair"
    )
    covers = {
        made_for_it: True,
        _M2M100: all(map(_in_m2m100, pair)),
        _T5: in_t5 and pair.source == "en",
        _FLAN_T5: in_t5,
        _NLLB: True,
    }
    return [suggestion for suggestion in covers if covers[suggestion]]


@cache
def _in_m2m100(language: str) -> bool:
    return best_tag(language, LANGUAGES) is not None


def default_translator(pair: Pair, notes: list[str]) -> Checkpoint:
    def covers(checkpoint: Checkpoint) -> bool:
        if OPUS not in checkpoint.id:  # the others' languages are known beforehand
            return True
        from s3e_core.models.families import translation_codec
        from s3e_core.models.loading import load_vocabulary

        try:
            translation_codec(load_vocabulary(checkpoint), pair, None)
        except NotCoveredError:
            return False
        return True

    return first_available(suggestions(pair), pair.names, notes, suits=covers)


def multilingual(languages: list[str]) -> list[Suggestion]:
    """The suggestions that cover more than one direction, the widest for these languages first."""
    pairs = [Pair(s, t) for s in languages for t in languages if s != t]
    covering = Counter(s for pair in pairs for s in suggestions(pair) if OPUS not in s.id)
    return [suggestion for suggestion, _ in covering.most_common()]
