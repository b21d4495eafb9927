"""The embedders that we suggest, and the languages that their model cards list."""

from s3e_core.config.settings import DEFAULT_EMBEDDER, LABSE, NO_MODEL, PAPER_EMBEDDER, Settings
from s3e_core.errors import InputError, Option, Part
from s3e_core.runtime.hub import Suggestion
from s3e_core.text.languages import Pair, language_name

_FIFTY = """ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk
    mn mr ms my nb no nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh""".split()
_HUNDRED = """af am as az be bn bo bs ceb co cy eo eu fil fy ga gd ha haw hmn ht ig is jv kk km kn
    ky la lb lo mg mi ml mt ne ny or pa rw si sm sn so st su sw ta te tg tk tl tt ug uz wo xh yi
    yo zu""".split()
_LICENCE = "Apache-2.0"
LANGUAGES = {
    Suggestion(DEFAULT_EMBEDDER, 470, _LICENCE, "quick, and covers 50 languages"): _FIFTY,
    Suggestion(LABSE, 1880, _LICENCE, "slower, and covers 109 languages"): _FIFTY + _HUNDRED,
    Suggestion(PAPER_EMBEDDER, 1110, _LICENCE, "the S3E paper's, for 50 languages", False): _FIFTY,
    Suggestion("sentence-transformers/all-MiniLM-L6-v2", 90, _LICENCE, "English only", False): [
        "en"
    ],
}


def _lacking(embedder: Suggestion, pair: Pair) -> list[str]:
    return [code for code in pair if code.split("-")[0] not in LANGUAGES[embedder]]


def covering_first(pair: Pair) -> list[Suggestion]:
    return sorted(LANGUAGES, key=lambda known: bool(_lacking(known, pair)))


def covering(pair: Pair) -> list[str]:
    return [known.id for known in LANGUAGES if not _lacking(known, pair)]


def default_embedder(pair: Pair, settings: Settings) -> str:
    if names := covering(pair):
        return names[0]
    raise InputError(f"No embedder that we know covers {pair.names}.", *other_ways(settings))


def other_ways(settings: Settings) -> tuple[Part, ...]:
    """The end of a message that no embedder could be chosen. A run with no translator needs one."""
    others = [name for name in settings.similarities if name != "embedding"]
    without = (", or do without the embedding similarity, with ", Option("similarities", others))
    named = (" Name one that covers the pair with ", Option("embedder"))
    return (*named, without, ".") if others and settings.model != NO_MODEL else (*named, ".")


def language_warning(embedder: str, pair: Pair) -> str | None:
    """None if the embedder covers both languages, or is not one that we know."""
    lacking = next((_lacking(known, pair) for known in LANGUAGES if known.id == embedder), None)
    if not lacking:
        return None
    better = next(iter(covering(pair)), None)
    return (
        f"The embedder {embedder} was not trained on {' or '.join(map(language_name, lacking))}, "
        "so what it says about meaning is less reliable here."
    ) + (f" The embedder {better} covers this pair." if better else "")
