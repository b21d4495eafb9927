"""Our languages against the language tokens that each family publishes."""

from pathlib import Path

import pytest
from test_families import codec
from tiny import marian, t5, tagged
from transformers import AutoTokenizer
from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES as M2M100
from transformers.models.mbart50.tokenization_mbart50 import FAIRSEQ_LANGUAGE_CODES as MBART
from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES as NLLB

from s3e_core.errors import ModelError, NotCoveredError
from s3e_core.models.catalog import LANGUAGES, default_translator, multilingual, suggestions
from s3e_core.models.families import translation_codec
from s3e_core.models.loading import load_vocabulary
from s3e_core.models.tags import best_tag
from s3e_core.runtime import hub
from s3e_core.text.languages import Pair, find_language, parse_pair

LINES = (Path(__file__).parent / "language_tokens.txt").read_text().splitlines()
TAGS = {line.split()[0]: line.split()[1:] for line in LINES if not line.startswith("#")}
TAGS |= {"nllb": NLLB, "m2m100": M2M100["m2m100"], "mbart": MBART}


def checkpoint(tiny, folder, family):
    """A tiny model's vocabulary, with all of the family's published tokens."""
    if family in ("m2m100", "mbart"):
        return tiny(family)

    if family == "nllb":
        model = tagged(folder, "nllb", NLLB)
    elif family == "madlad":
        model = t5(folder, gated=True, tags=[f"<2{tag}>" for tag in TAGS[family]])
    else:
        model = marian(folder, [f">>{tag}<<" for tag in TAGS[family]])
    model.config.save_pretrained(folder)
    return str(folder)


# Spellings that lead to a better tag for the same language, and tokens that name no language.
OTHERS = {
    "opus-eng-mul": "cmn ido jbo lzh qya tuk tzl yue zho zho_Hans zho_Hant",
    "madlad": "CA IR NL Orya RU Beng Thai ber fr_CA ms_Arab_BN nds_NL",
}


@pytest.mark.slow
@pytest.mark.parametrize("family", ["nllb", "m2m100", "mbart", "madlad", "opus-eng-mul"])
def test_every_published_code_gives_its_own_token_both_ways(tiny, tmp_path, family):

    vocabulary = load_vocabulary(hub.resolve(checkpoint(tiny, tmp_path, family)))
    shape = {"m2m100": "__{}__", "madlad": "<2{}>", "opus-eng-mul": ">>{}<<"}.get(family, "{}")
    wrong, tried = [], 0
    for tag in TAGS[family]:
        spelling = {"ns": "nso"}.get(tag, tag)
        if find_language(spelling) in (None, "en") or tag in OTHERS.get(family, "").split():
            continue
        tried, token = tried + 1, vocabulary.tokenizer.convert_tokens_to_ids(shape.format(tag))
        into = translation_codec(vocabulary, parse_pair(f"en>{spelling}"), None)
        wrong += [tag] * (token not in (*into.start, *into.source("")) or bool(into.notes))
        if family != "opus-eng-mul":
            back = translation_codec(vocabulary, parse_pair(f"{spelling}>en"), None)
            wrong += [tag] * (family != "madlad" and back.source("")[0] != token)
    assert wrong == []
    assert tried >= {"nllb": 201, "m2m100": 99, "mbart": 51, "madlad": 440}.get(family, 299)


@pytest.mark.parametrize(
    ("family", "spellings"),
    [
        ("opus-eng-zho", {"zh": "cmn_Hans", "zh-TW": "cmn_Hant", "Cantonese": "yue_Hant"}),
        ("opus-deu-ron", {"ro": "ron", "mol": "ron"}),
        ("opus-deu-nor", {"no": "nob", "nb-NO": "nob", "nn": "nno"}),
        ("opus-eng-mul", {"zh": "cmn_Hans", "sr": "srp_Cyrl", "sr@latin": "srp_Latn"}),
        ("nllb", {"ko": "kor_Hang", "ps": "pbt_Arab", "pbt": "pbt_Arab", "no": "nob_Latn"}),
        ("nllb", {"prs": "prs_Arab", "fa": "pes_Arab", "ff": "fuv_Latn", "sr-Latn": None}),
        ("m2m100", {"Northern Sotho": "ns", "nb": "no", "nn": None, "fil": "tl", "hi-Latn": None}),
        ("m2m100", {"zh-TW": "zh", "sr-Latn": "sr"}),
        ("madlad", {"ca": "ca", "fr": "fr", "zh-HK": "zh_Hant", "nb": "no"}),
    ],
)
def test_usual_spellings_find_the_right_tag(family, spellings):
    tags = [tag for tag in TAGS[family] if tag[0].islower()]
    assert {s: best_tag(find_language(s), tags) for s in spellings} == spellings


def test_a_script_that_the_model_lacks_or_may_not_write_is_named(tiny, tmp_path):
    assert "other script" in codec(tiny("m2m100"), Pair("en", "zh-Hant")).notes[0]
    assert codec(tiny("m2m100"), Pair("zh-Hant", "en")).notes == ()
    with pytest.raises(NotCoveredError, match="srp_Cyrl, in another script"):
        codec(checkpoint(tiny, tmp_path, "nllb"), Pair("en", "sr-Latn"))


def test_the_catalogue_lists_m2m100s_languages():
    assert sorted(best_tag(code, TAGS["m2m100"]) for code in LANGUAGES) == sorted(TAGS["m2m100"])


@pytest.mark.parametrize(
    ("pair", "opus"),
    [("de>nb-NO", "de-no"), ("en>zh-TW", "en-zh"), ("zh-TW>en", "zh-en"), ("de>sr-Latn", "de-sr")],
)
def test_a_locale_gets_the_default_models_of_its_language(pair, opus):
    automatic = [s.id for s in suggestions(parse_pair(pair)) if s.automatic]
    assert automatic == [f"Helsinki-NLP/opus-mt-{opus}", "facebook/m2m100_418M"]


@pytest.mark.parametrize(
    ("pair", "opus"),
    [
        ("en>pt-BR", "opus-mt-tc-big-en-pt"),
        ("en>tr", "opus-mt-tc-big-en-tr"),
        ("en>pl", "opus-mt-en-zlw"),
        ("en>ja", "opus-tatoeba-en-ja"),
    ],
)
def test_a_pair_with_no_plain_opus_model_gets_another_before_m2m100(pair, opus):
    first, second, *_ = suggestions(parse_pair(pair))
    assert (first.id, second.id) == (f"Helsinki-NLP/{opus}", "facebook/m2m100_418M")
    assert first not in multilingual(pair.split(">"))


def test_a_group_models_token_is_that_of_the_language():
    assert best_tag("pt", ["pob", "por"]) == "por"
    assert best_tag("pl", ["ces", "csb_Latn", "dsb", "hsb", "pol"]) == "pol"


def test_a_default_model_is_one_that_takes_the_pair(tiny, tmp_path, monkeypatch):
    folder = tmp_path / "Helsinki-NLP" / "opus-mt"
    folder.mkdir(parents=True)
    local = {"opus": hub.resolve(checkpoint(tiny, folder, "opus-deu-nor"))}
    monkeypatch.setattr(
        hub, "resolve", lambda name: local["opus"] if "opus" in name else hub.Checkpoint(name, "1")
    )
    notes = []
    assert default_translator(Pair("en", "no"), notes) == local["opus"]
    assert default_translator(Pair("en", "sv"), notes).id == "facebook/m2m100_418M"
    assert "doesn't cover it" in notes[-1]
    with pytest.raises(ModelError, match="nllb-200"):
        default_translator(Pair("en", "te"), notes)


def test_a_model_from_norwegian_takes_both_its_forms(tmp_path):
    marian(tmp_path).config.save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tmp_path, source_lang="nor").save_pretrained(tmp_path)
    for source in ("no", "nb", "nn"):
        assert codec(str(tmp_path), Pair(source, "de")).source("a")
    with pytest.raises(NotCoveredError):
        codec(str(tmp_path), Pair("sv", "de"))
