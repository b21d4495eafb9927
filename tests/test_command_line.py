import os

import pytest
from support import drawn_rows

from s3e_core.dashboard import server
from s3e_core.store.workspace import Workspace


@pytest.mark.parametrize(
    "line",
    [
        "scor a.txt",
        "score a.txt",
        "export",
        "export example --alpa 3",
        "export example --alpha high",
        "export example --format pdf",
        "export example --estimator x-hat",
        "export example other",
        "inspect a.txt --limit 0.2",
        "resume example --segment 1.5",
        "ui --port 80.5",
    ],
)
def test_a_wrong_line_gets_one_message_that_points_to_the_help(s3e, line):
    outcome = s3e(*line.split())
    assert outcome.refused("--help`.")
    assert (outcome.out, outcome.err.count("\n")) == ("", 1)


def test_the_workspace_may_be_named_before_or_after_the_command(s3e, write, tmp_path, home):
    other, rows = tmp_path / "other", write("in.jsonl", drawn_rows(2))
    options = ["--pair", "en-de", "--name", "there", "--similarity", "chrf", "--device", "cpu"]
    assert s3e("--workspace", other, "score", rows, *options).status == 0
    assert "there" in s3e("runs", f"--workspace={other}").out
    assert "there" not in s3e("runs").out
    assert os.environ["S3E_HOME"] == str(home)


def test_options_with_no_command_are_the_dashboards(s3e, monkeypatch, tmp_path):
    served = []

    def serve(policy, host, port, *rest, open_browser):
        served.append((Workspace.at().path, port, open_browser))

    monkeypatch.setattr(server, "serve", serve)
    assert s3e("--workspace", tmp_path, "--port", 0, "--no-browser").status == 0
    assert served == [(tmp_path, 0, False)]


def test_repeated_assignments_add_up_and_a_repeated_number_is_replaced(s3e, write):
    table = write("a.tsv", "foo\tbar\na\tb\nc\td\ne\tf\n")
    roles = ["--column", "source=foo", table, "--column", "hypothesis=bar"]
    rows = s3e("inspect", *roles, "--limit", 1, "--limit", 2).rows
    assert [(row["source"], row["hypothesis"]) for row in rows] == [("a", "b"), ("c", "d")]
