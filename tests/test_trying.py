"""One sentence, from the page and from a notebook."""

import json

import pytest
from support import page

import s3e_core
from s3e_core.dashboard import sentence as trying
from s3e_core.errors import InputError
from s3e_core.text.languages import Pair

pytestmark = pytest.mark.slow


@pytest.fixture
def sent(monkeypatch):
    """What the page hands to the models' process."""
    calls = []

    def record(source, translation, context, pair, _, settings):
        calls.append((source, pair, settings.model, settings.embedder))
        raise InputError("No model runs here.")

    monkeypatch.setattr(trying, "_tried", record)
    return calls


def submit(app, sentence, into=None):
    app.text_input[0].set_value(sentence)
    if into:
        app.selectbox[1].select(into)
    assert not app.button[0].click().run().exception
    return " ".join(error.value for error in app.error).replace("\\", "").replace("\u2060", "")


def test_every_sentence_and_language_in_turn_is_the_one_tried(sent):
    app = page("try", pair="nonsense")
    assert "language pair" in app.error[0].value
    for sentence, into in (("One", "French"), (" Two ", "Romanian"), ("Three", None)):
        submit(app, sentence, into)
    assert "one language twice" in submit(app, "Four", "English")
    french, romanian = Pair("en", "fr"), Pair("en", "ro")
    assert [call[:2] for call in sent] == [("One", french), ("Two", romanian), ("Three", romanian)]


@pytest.mark.parametrize(
    ("policy", "said"),
    [
        ({"read_only": True}, "read-only"),
        ({"models": []}, "allows only these models"),  # as with --allow-host alone
        ({"models": ["mt"]}, "both translate and compare"),
    ],
)
def test_a_link_tries_nothing_that_the_server_forbids(sent, monkeypatch, policy, said):
    monkeypatch.setenv("S3E_POLICY", json.dumps(policy))
    assert said in page("try", text="One").error[0].value.replace("\\", "")
    assert sent == []


def test_a_shared_server_starts_each_role_on_a_model_that_suits_it(sent, monkeypatch):
    models = ["sentence-transformers/LaBSE", "google-t5/t5-small"]
    monkeypatch.setenv("S3E_POLICY", json.dumps({"models": models}))
    page("try", text="One")
    assert sent == [("One", Pair("en", "de"), models[1], models[0])]


def test_explore_gives_what_the_command_gives_for_a_run(tiny, s3e):
    options = {"model": tiny("t5"), "embedder": tiny("embedder"), "samples": 16, "device": "cpu"}
    sentence = "The <b> cat & the dog."
    found = s3e_core.explore(sentence, "en-de", alpha=1, **options)
    s3e_core.score([sentence], name="one", pair="en-de", **options)
    assert [found] == s3e("meanings", "one", "--alpha", 1, "--json").json
    assert found.meanings[0]["share"] > 0
    assert "The &lt;b&gt; cat &amp; the dog." in found._repr_html_()
    with pytest.raises(InputError, match="empty"):
        s3e_core.explore(" ", "en-de", **options)


def test_a_blank_sentence_is_said_to_be_blank(sent):
    app = page("try")
    submit(app, "  ")
    assert "is blank" in app.warning[0].value
    assert not sent
