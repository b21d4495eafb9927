"""What a language model says around its translation, or in place of it."""

import regex

from s3e_core.nontranslations.language import other_language
from s3e_core.records.draws import Span


def _pattern(text: str) -> regex.Pattern:
    return regex.compile(text, regex.IGNORECASE | regex.DOTALL)


def _any(words: str) -> str:
    return "(?:" + "|".join(word.replace("_", " ") for word in words.split()) + ")"


# The stem of "translate", in the languages that engines most often comment in.
_TRANSLATE = _any("""translat übersetz tradu[czişitç] vertal vertaal översätt oversæt oversett
    käännö tõl[gk] tłumacz překlad preklad fordít çeviri перев[ое]д переклад μετάφρασ terjemah
    bản_dịch ترجم תרגום अनुवाद 翻译 翻譯 译文 譯文 翻訳 번역""")
_NOTE = _any(r"""notes? n\.b\. explanation alternative(?:ly|s)? literally hinweis anmerkung
    erklärung remarque explication nota notă explicación opmerking märkus uwaga примечание
    ملاحظة नोट 注意? 备注 说明 注記 참고""")
_REMARK = _pattern(_TRANSLATE)
_NOTICE = _pattern(rf"(?<!\p{{Latin}}){_NOTE}(?!\p{{Latin}})")  # "Please note that …"
_COLON = regex.compile(r"[:：](?!\d|//)")
# "Sure! Here is the German translation:"
_PREFACE = _pattern(
    rf"^[^:：]{{0,80}}?{_TRANSLATE}[^:：\n]{{0,80}}[:：]"
    r"|^(?:sure|certainly|of course)\b(?:[^:\n]{0,30}\b(?:here|below)\b[^:\n]{0,50})?:"
)
# "(Note: …)", after the end of a sentence or of a line
_AFTERWORD = _pattern(
    rf"(?<=[\n.!?。！？।\"”»]\s{{0,9}}|\s(?=[(\[（]))[(\[（*]*{_NOTE}\**\s?[:：].+"
)
# A line of its own that speaks of the translation
_LAST_LINE = _pattern(rf"(?<=\S\s{{0,9}}\n)[^\n]*{_TRANSLATE}.*")
_REFUSAL = _pattern(
    r"\b(?:as an ai\b"
    r"|(?:i['’]m sorry,? (?:but )?)?i (?:cannot|can['’]t|am unable to) (?:translate|help|assist)).*"
)
_ENGLISH = _pattern(rf"\b(?:let me know if|i hope (?:this|that) helps).*|{_REFUSAL.pattern}")


def comments(text: str, source: str, language: str, is_adrift: bool = False) -> list[Span]:
    """Where the engine speaks for itself. `is_adrift` is that of `declines`."""
    if is_adrift and _is_unasked_english(text, source, language):
        return [(0, len(text))]
    # Each form is a comment only if the source has nothing that it could translate.
    has_new_colon = len(_COLON.findall(text)) > len(_COLON.findall(source))
    has_new_line = text.count("\n") > source.count("\n")
    is_off_topic = (has_new_colon or has_new_line) and not _REMARK.search(source)
    forms = {
        _PREFACE: is_off_topic and has_new_colon,
        _AFTERWORD: has_new_colon and not _NOTICE.search(source),
        _LAST_LINE: is_off_topic and has_new_line,
        _ENGLISH: (language != "en" or has_new_line or is_adrift) and not _ENGLISH.search(source),
    }
    found = [match for form, holds in forms.items() if holds and (match := form.search(text))]
    spans: list[Span] = []
    for start, end in sorted(match.span() for match in found):
        if not spans or start >= spans[-1][1]:
            spans.append((start, end))
    return spans


def declines(text: str, source: str, language: str, is_adrift: bool = False) -> bool:
    """Whether it refuses in words.

    A translation into English may rightly say the same. So there it must also be adrift: an
    embedder finds little of the source in it.
    """
    if _REFUSAL.search(text):
        return bool(comments(text, source, language, is_adrift))
    return is_adrift and _is_unasked_english(text, source, language)


def _is_unasked_english(text: str, source: str, language: str) -> bool:
    """An engine speaks for itself in English, so with none of the source, that is what this is."""
    return language != "en" and other_language(text, source, language) == "en"
