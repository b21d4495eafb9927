"""The mock's replies and errors are shaped as OpenAI's and Azure's references describe them."""

import gzip
import json
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from llama import llama_server
from support import answers, free_port, from_hub, wait_for

import s3e_core
from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError
from s3e_core.models.endpoint import EndpointTranslator
from s3e_core.records.flags import Flag
from s3e_core.text.languages import Pair


def steps(*logprobs):
    return {"content": [{"token": "x", "logprob": value} for value in logprobs]}


def about(word, request):
    return word in request["messages"][0]["content"]


class Mock(BaseHTTPRequestHandler):
    """`fail` gives a request's status or raw body, and `change` a choice's other fields."""

    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        failure = server.fail(request)
        choices = [
            {
                "index": at,
                "finish_reason": "stop",
                "message": {"content": f"Hund {(request.get('seed', 0) + at) % 3}"},
                "logprobs": steps(-0.5, -0.5)
                if server.logprobs and "logprobs" in request
                else None,
            }
            | (server.change(request, at) or {})
            for at in range(request.get("n", 1) if server.obeys_n else 1)
        ]
        error = {"error": {"message": self.headers["Authorization"]} | server.extra}
        body = json.dumps(error if failure else {"choices": choices} | server.extra).encode()
        status, body = (200, failure) if isinstance(failure, bytes) else (failure or 200, body)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(body))
        if server.names_a_wait:
            self.send_header("Retry-After-Ms", 1)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("S3E_API_KEY", "secret-key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mock) as mock:
        mock.requests, mock.obeys_n, mock.logprobs, mock.extra = [], True, True, {}
        mock.names_a_wait = True
        mock.fail = mock.change = lambda *_: None
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        yield mock
        mock.shutdown()


def hosted(server, **options):
    settings = Settings(model="m", endpoint=server.url, **options)
    return EndpointTranslator(Pair("en", "de"), settings)


@pytest.fixture
def score(s3e, write):
    def run(url, model="m", *more):
        options = [
            "--endpoint",
            url,
            "--model",
            model,
            "--samples",
            6,
            "--similarity",
            "chrf",
            *more,
        ]
        return s3e(
            "score",
            write("a.txt", ["The dog sleeps.", "Good morning."]),
            "--pair",
            "en-de",
            "--name",
            "run",
            *options,
        )

    return run


def test_log_probabilities_are_used_and_the_key_is_never_stored(server, score, home):
    outcome = score(server.url)
    run = s3e_core.open_run("run")
    assert "Up to 4 requests" in outcome.err
    assert "temperature:1.0" in run.signature
    assert (run.estimator, run.table()["surprisal_mean"].tolist()) == ("xhat", [0.5, 0.5])
    assert not any(b"secret-key" in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize("refuses", [False, True])
def test_a_server_that_ignores_or_refuses_n_and_has_rate_limits(server, score, refuses):
    server.obeys_n = server.logprobs = False
    server.fail = lambda r: (
        429 if len(server.requests) % 4 == 0 else 400 if refuses and "n" in r else None
    )
    assert score(server.url).status == 0
    run = s3e_core.open_run("run")
    assert (run.estimator, run.scores.column("draws").tolist()) == ("x", [6, 6])
    assert run.scores.column("distinct").max() > 1


def test_a_failure_hides_the_key_and_resumes(server, score):
    server.fail = lambda r: 401 if about("dog", r) and "n" in r else None
    outcome = score(server.url)
    assert outcome.refused("401", "S3E_API_KEY")
    assert "secret-key" not in outcome.err
    server.fail, server.requests = lambda _: None, []
    assert score(server.url).status == 0
    assert all("n" in request for request in server.requests)  # the translations were kept


@pytest.mark.parametrize(
    ("field", "status"),
    [("max_tokens", 400), ("seed", 422), ("logprobs", 403), ("n", 500), ("temperature", 400)],
)
def test_a_refused_option_is_found_at_the_start_and_costs_no_other(server, field, status):
    server.fail = lambda request: status if field in request else None
    translator = hosted(server)
    server.requests.clear()
    assert len(translator.sample([("a dog", range(3))])[0].picks) == 3
    limit = "max_completion_tokens" if field == "max_tokens" else "max_tokens"
    rest = {"model", "messages", "generation_config", "temperature", "seed", "logprobs", "n", limit}
    assert set(server.requests[0]) == rest - {field} | {"top_p", "top_k", "min_p"}


def test_a_model_with_one_temperature_says_so_and_refuses_another(server):
    server.fail = lambda request: 400 if request.get("temperature", 1) != 1 else None
    translator = hosted(server)
    assert translator.search(["a dog"])[0].text.startswith("Hund")
    assert "no temperature of 0" in translator.notes()[0]
    with pytest.raises(ModelError, match="refuses a temperature"):
        hosted(server, temperature=0.7)


def test_a_passing_400_drops_no_option_and_no_draw(server):
    expected = hosted(server).accepted
    for number in range(1, len(server.requests) + 2):
        server.requests = []
        server.fail = lambda _, number=number: 400 if len(server.requests) == number else None
        translator = hosted(server)
        (draws,) = translator.sample([("a dog", range(3))])
        assert (translator.accepted, len(draws.picks)) == (expected, 3)
        assert {"n", "logprobs"} <= set(server.requests[-1])


NO_TRANSLATIONS = {
    "refused": {"message": {"content": None, "refusal": "I can't help with that."}},
    "filtered": {"finish_reason": "content_filter"},
    "filtered part way": {"finish_reason": "content_filter: RECITATION"},  # Gemini's
    "filtered to no message": {"finish_reason": "content_filter", "message": None},
    "broken off": {"finish_reason": "insufficient_system_resource"},  # DeepSeek's
    "empty": {"message": {"content": " "}},
    "thoughts apart": {"message": {"content": None, "reasoning_content": "Hm."}},
    "thoughts cut off": {"message": {"content": "<think>Hm"}, "finish_reason": "length"},
    "thoughts alone": {"message": {"content": "<think>Hm.</think>"}},
    "thoughts as a part": {"message": {"content": [{"type": "thinking", "thinking": []}]}},
}


@pytest.mark.parametrize("kind", NO_TRANSLATIONS)
def test_a_reply_with_no_translation_is_a_missing_draw(server, kind):
    translator = hosted(server)
    server.change = lambda _, at: NO_TRANSLATIONS[kind] if at < 2 else None
    (draws,) = translator.sample([("a dog", range(5))])
    assert (len(draws.picks), draws.flags) == (3, (Flag.MISSING_DRAWS,))
    assert translator.search(["a dog"])[0].flags == (Flag.MISSING_HYPOTHESIS,)


@pytest.mark.parametrize("reason", [None, "eos", "STOP", "end_turn", "length", "model_length"])
def test_other_names_for_a_whole_reply_and_a_cut_one(server, reason):
    translator = hosted(server)
    server.change = lambda *_: {"finish_reason": reason}
    cut = (Flag.HYPOTHESIS_CUT_OFF,) if "length" in str(reason) else ()
    assert translator.search(["a dog"])[0].flags == cut


@pytest.mark.slow
@pytest.mark.parametrize(
    "failure", [400, 403, b"<html>", b"[]", b'{"choices": []}', b'{"choices": [{"message": 1}]}']
)
def test_one_bad_segment_is_missing_but_a_bad_service_stops_the_job(server, failure):
    translator, requests = hosted(server), [("a dog", range(4)), ("a cat", range(4))]
    server.fail = lambda request: failure if about("dog", request) else None
    dog, cat = translator.sample(requests)
    assert (dog.picks, dog.flags, len(cat.picks)) == ((), (Flag.MISSING_DRAWS,), 4)
    server.fail = lambda _: failure
    for attempt in (lambda: translator.sample(requests), lambda: hosted(server)):
        with pytest.raises(ModelError, match="The endpoint"):
            attempt()


def test_the_options_are_recorded_and_a_resumed_run_keeps_to_them(server, score, s3e):
    server.fail = lambda request: 400 if "seed" in request else None
    assert score(server.url).err.count("takes no seed") == 1
    accepted = s3e_core.open_run("run").manifest.accepted
    assert ("seed" in accepted, "logprobs" in accepted) == (False, True)
    server.fail, server.requests = lambda _: None, []
    assert s3e("resume", "run", "--samples", 8).status == 0
    assert [("seed" in request, request["n"]) for request in server.requests] == [(False, 2)] * 2
    assert s3e_core.open_run("run").manifest.accepted == accepted


@pytest.mark.slow
@pytest.mark.parametrize("withheld", ["everything", "two draws", "the translation"])
@pytest.mark.review
def test_what_is_withheld_is_flagged_never_cached_and_asked_for_again(
    server, score, s3e, tiny, home, withheld
):
    def refuse(request, at):
        greedy = request.get("temperature") == 0
        hit = {"everything": True, "two draws": at in (1, 2), "the translation": greedy}[withheld]
        return NO_TRANSLATIONS["refused"] if about("dog", request) and hit else None

    server.change = refuse
    more = ["--similarity", "embedding", "--embedder", tiny("embedder"), "--device", "cpu"]
    assert "missing_" in score(server.url, "m", *more).err
    dog, morning = s3e("export", "run", "--format", "jsonl").rows
    draws = {"everything": 0, "two draws": 4, "the translation": 6}[withheld]
    assert s3e_core.open_run("run").scores.column("draws").tolist() == [draws, 6]
    assert (dog["s3e_embedding"] is None, dog["sss_embedding"] is None) == (not draws, draws != 4)
    assert ("missing_draws" in dog["flags"], "missing_hypothesis" in dog["flags"]) == (
        draws < 6,
        draws != 4,
    )
    assert "no_hypothesis" not in dog["flags"]
    assert "missing" not in morning["flags"]
    assert s3e("review", "run", "--words", 9, "-o", home.parent / "queue.csv").status == 0
    assert s3e("resume", "run").status == 0
    assert not any(b"missing" in gzip.decompress(p.read_bytes()) for p in home.rglob("*.json.gz"))

    server.change, server.requests = lambda *_: None, []
    assert s3e("resume", "run").status == 0
    assert all(about("dog", request) for request in server.requests)
    dog, _ = s3e("export", "run", "--format", "jsonl").rows
    assert s3e_core.open_run("run").scores.column("draws").tolist() == [6, 6]
    assert ("missing" in dog["flags"], dog["sss_embedding"] is None) == (False, False)


def test_a_service_that_withholds_every_segment_leaves_a_run_that_opens(server, score, s3e, tiny):
    server.change = lambda request, _: not about("Hello", request) and NO_TRANSLATIONS["empty"]
    more = ["--similarity", "embedding", "--embedder", tiny("embedder"), "--device", "cpu"]
    assert "(Their flag is missing_draws.)" in score(server.url, "m", *more).err
    assert [row["s3e_embedding"] for row in s3e("export", "run", "--format", "jsonl").rows] == [
        None
    ] * 2


def test_an_unknown_log_probability_leaves_blank_what_needs_it(server, score, s3e):
    server.change = lambda r, at: about("dog", r) and at == 0 and {"logprobs": steps(-9999.0)}
    assert score(server.url).status == 0
    dog, morning = s3e("export", "run", "--format", "jsonl").rows
    assert (dog["surprisal_total"], morning["surprisal_total"]) == (None, 1)
    assert "no_probabilities" in dog["flags"]


@pytest.mark.parametrize("unknown", [-9999.0, None])
def test_an_unknown_log_probability_is_not_a_number_to_add(server, unknown):
    translator = hosted(server)
    server.change = lambda *_: {"logprobs": steps(-0.5, unknown)}
    assert translator.search(["a dog"])[0].logprob is None


@pytest.mark.parametrize("hidden", [False, True])
def test_a_thinking_model_gets_room_to_think_and_its_answer_no_probability(server, hidden):
    content = "Hund" if hidden else "<think>A dog.</think>\n\nHund"
    server.change = lambda *_: {"message": {"content": content}, "logprobs": steps(-0.1)}
    server.extra = {"usage": {"completion_tokens_details": {"reasoning_tokens": 64 * hidden}}}
    translator = hosted(server)
    (best,) = translator.search(["a dog"])
    assert (best.text, best.logprob, "logprobs" in translator.accepted) == ("Hund", None, False)
    assert not {"max_tokens", "max_completion_tokens"} & set(server.requests[-1])


def test_a_limit_that_unreported_thoughts_use_up_is_not_sent(server):
    spent = {"message": {"content": None}, "finish_reason": "length"}
    server.change = lambda r, _: {"max_tokens", "max_completion_tokens"} & set(r) and spent
    assert hosted(server).search(["a dog"])[0].text.startswith("Hund")


def test_a_spent_quota_is_named_and_loses_few_paid_replies(server, s3e, write):
    sources = write("a.txt", [f"Dog {number:02}." for number in range(20)])
    options = "--pair en-de --name run --model m --samples 2 --similarity chrf --device cpu"
    server.fail = lambda request: 429 if about("Dog 17", request) and "n" in request else None
    assert s3e("score", sources, *options.split(), "--endpoint", server.url).refused("quota")
    server.fail, server.requests = lambda _: None, []
    assert s3e("resume", "run").status == 0
    assert len(server.requests) == 4


@pytest.mark.parametrize("key", ["secret…", "sec ret"])
def test_a_key_that_cannot_be_sent_is_named_but_not_shown(server, score, monkeypatch, key):
    monkeypatch.setenv("S3E_API_KEY", key)
    outcome = score(server.url)
    assert outcome.refused("S3E_API_KEY holds")
    assert key not in outcome.err


def test_a_line_end_after_the_key_is_dropped(server, monkeypatch):
    monkeypatch.setenv("S3E_API_KEY", "secret-key\r")
    assert "logprobs" in hosted(server).accepted


def test_a_url_that_cannot_be_read_gives_a_message(score):
    assert score("http://127.0.0.1:PORT/v1").refused("not a valid URL", "PORT")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_does_not_wait_for_replies(server, write):
    released = threading.Event()
    server.fail = lambda request: about("dog", request) and released.wait() and None
    command = [sys.executable, "-m", "s3e_core.cli", "score", write("a.txt", ["A dog."])]
    options = "--pair en-de --name run --model m --similarity chrf --device cpu --endpoint"
    with subprocess.Popen(
        [*command, *options.split(), server.url],
        # A shell's background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_for(lambda: any(about("dog", request) for request in server.requests))
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            released.set()
            process.kill()


@pytest.mark.hub
def test_a_real_server(score, tmp_path):
    model, port = from_hub("HuggingFaceTB/SmolLM2-135M-Instruct").id, free_port()
    command = [
        sys.executable,
        "-m",
        "transformers.cli.transformers",
        "serve",
        model,
        "--dtype",
        "float32",
    ]
    log = tmp_path / "server.log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)], stdout=output, stderr=output
        ) as process,
    ):
        try:
            wait_for(
                lambda: process.poll() is not None or answers(f"http://127.0.0.1:{port}/health")
            )
            assert process.poll() is None, log.read_text()
            outcome = score(f"http://127.0.0.1:{port}/v1", model, "--max-length", 8, "--samples", 4)
        finally:
            process.kill()
    assert outcome.status == 0, outcome.err
    run = s3e_core.open_run("run")
    assert run.scores.column("draws").tolist() == [4, 4]
    assert run.scores.column("distinct").max() > 1
    assert run.table()["s3e_chrf"].notna().all()


def test_top_p_is_sent_and_what_no_endpoint_has_is_refused(server, score):
    assert "|top_p:0.9|" in score(server.url, "m", "--top-p", 0.9).err
    assert {request["top_p"] for request in server.requests} == {0.9}
    assert score(server.url, "m", "--beams", 2).refused("--beams must be left out")


@pytest.mark.parametrize(("lowest", "sent"), [(-1, -1), (0, 0), (1, None)])
def test_the_servers_own_cuts_are_switched_off_or_else_named(server, lowest, sent):
    server.fail = lambda request: 400 if request.get("top_k", lowest) < lowest else None
    translator = hosted(server)
    translator.sample([("a dog", range(3))])
    last = server.requests[-1]
    assert (last["top_p"], last.get("top_k"), last["min_p"]) == (1, sent, 0)
    assert json.loads(last["generation_config"])["top_k"] == 0
    assert ["no setting for top-k, so" in note for note in translator.notes()] == [True] * (
        sent is None
    )


def test_a_run_that_began_with_the_servers_cuts_keeps_them(server):
    settings = Settings(model="m", endpoint=server.url)
    EndpointTranslator(Pair("en", "de"), settings, ["generation_config"]).sample([("a", range(1))])
    assert "top_" not in json.dumps(server.requests)


@pytest.mark.slow
def test_llama_cpp_draws_uncut_and_as_many_at_once_as_it_has_slots(tmp_path):
    with llama_server(tmp_path, 4, "--top-k", "1", "--top-p", "0.01", "--min-p", "1") as url:
        settings = Settings(model="m", endpoint=url, max_length=3)
        uncut = EndpointTranslator(Pair("en", "de"), settings)
        assert [option for option in uncut.accepted if option.startswith("n")] == ["n=4"]
        cut = EndpointTranslator(uncut.pair, settings, ["temperature", "max_tokens", "seed"])
        assert len(cut.sample([("a dog", range(8))])[0].sequences) == 1
        (draws,) = uncut.sample([("a dog", range(32))])
    assert len(draws.picks) == 32
    # If the replies to one request shared a seed, the eight requests would give one text each.
    assert sum(len(set(draws.picks[at : at + 4])) for at in range(0, 32, 4)) > 8


def test_the_count_of_requests_allows_for_a_small_n(server, score):
    server.fail = lambda request: 400 if request.get("n", 1) > 3 else None
    assert "Up to 8 requests" in score(server.url).err
    assert sorted(r.get("n", 1) for r in server.requests if about("dog", r)) == [1, 2, 2, 2]


@pytest.fixture
def slept(server, monkeypatch):
    server.names_a_wait, seconds = False, []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


def test_a_rate_limit_that_names_no_time_is_waited_out(server, slept):
    translator = hosted(server)
    server.fail = lambda _: 429 if sum(slept) < 60 else None
    assert translator.search(["a dog"])[0].text.startswith("Hund")


def test_the_wait_goes_on_while_other_requests_get_the_quota(server, slept, monkeypatch):
    service = hosted(server).service

    def sleep(seconds):
        slept.append(seconds)
        if seconds == 60:
            service.send("a cat", {})

    monkeypatch.setattr(time, "sleep", sleep)
    server.fail = lambda request: 429 if about("dog", request) and slept.count(60) < 3 else None
    assert service.send("a dog", {}).choices


@pytest.mark.parametrize(("code", "minutes"), [(None, 1), ("insufficient_quota", 0)])
def test_a_quota_that_does_not_come_back_stops_the_job(server, slept, code, minutes):
    translator = hosted(server)
    server.fail, server.extra = lambda _: 429, {"code": code}
    with pytest.raises(ModelError, match="quota"):
        translator.search(["a dog"])
    assert slept.count(60) == minutes
