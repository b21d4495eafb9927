import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import answers, free_port, from_hub, wait_for

import s3e_core


class Mock(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = (
            self.server,
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
        )
        server.requests.append(request)
        status = server.fail(request)
        steps = {"content": [{"token": "x", "logprob": -0.5, "top_logprobs": []}] * 2}
        choices = [
            {
                "index": at,
                "finish_reason": "stop",
                "message": {"role": "assistant", "content": f"Hund {(request['seed'] + at) % 3}"},
                "logprobs": steps if server.logprobs else None,
            }
            for at in range(request.get("n", 1) if server.obeys_n else 1)
        ]
        body = json.dumps(
            {"error": {"message": self.headers["Authorization"]}}
            if status
            else {"choices": choices}
        ).encode()
        self.send_response(status or 200)
        for header in {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            "Retry-After-Ms": 1,
        }.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("S3E_API_KEY", "secret-key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mock) as mock:
        mock.requests, mock.fail, mock.obeys_n, mock.logprobs = [], lambda _: None, True, True
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        yield mock
        mock.shutdown()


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
    server.fail = lambda request: 401 if request["temperature"] == 0 else None
    outcome = score(server.url)
    assert outcome.refused("401", "S3E_API_KEY")
    assert "secret-key" not in outcome.err
    server.fail, server.requests = lambda _: None, []
    assert score(server.url).status == 0
    assert not any("n" in request for request in server.requests)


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
