"""What every command does at its edge: pipes, full disks, and text that a terminal would obey."""

import errno
import io
import json
import os
import sys
from pathlib import Path

import pytest

from s3e_core import cli

LATIN_1 = os.fsdecode(b"caf\xe9")
SIGNS = "\x1b[2J\x9b2J"
ROW = {"source": "Go 1", "hypothesis": "Geh 2", "samples": ["a", "b"]}
OFFLINE = ("--pair", "en-de", "--similarity", "chrf", "--device", "cpu")


def failing(code):
    """A buffered stream, as the process's own is, which fails when it gets to write."""

    class Device(io.FileIO):
        def write(self, data):
            if self.is_broken:
                raise OSError(code, os.strerror(code))
            return len(data)

    device = Device(os.devnull, "w")
    device.is_broken = True
    return io.TextIOWrapper(io.BufferedWriter(device))


@pytest.fixture
def break_streams(monkeypatch):
    broken = []

    def replace(code, *names):
        for name in names:
            broken.append(failing(code))
            monkeypatch.setattr(sys, name, broken[-1])

    yield replace
    for stream in broken:
        stream.buffer.raw.is_broken = False
        stream.close()


@pytest.mark.review
@pytest.mark.parametrize("closed", [["stdout"], ["stdout", "stderr"]])
@pytest.mark.parametrize(("translation", "status"), [("Geh 2", 1), ("Geh 1 ", 0)])
def test_a_reader_that_leaves_changes_no_status(write, break_streams, closed, translation, status):
    path = write("a.jsonl", [{"source": "Go 1", "mt": translation}] * 150)
    break_streams(errno.EPIPE, *closed)
    assert cli.main(["lint", str(path), "--pair", "en-de"]) == status


@pytest.mark.parametrize("command", ["runs", "export run", "--help"])
def test_a_full_standard_output_is_an_error(s3e, scored, break_streams, command):
    scored([ROW])
    break_streams(errno.ENOSPC, "stdout")
    assert s3e(*command.split()).refused("standard output", os.strerror(errno.ENOSPC))


def test_a_closed_standard_output_is_no_error(scored, monkeypatch):
    scored([ROW])
    monkeypatch.setattr(sys, "stdout", None)
    assert cli.main(["export", "run"]) == 0


@pytest.mark.review
def test_no_command_passes_an_escape_to_the_terminal(s3e, scored, write):
    systems = (f"A{SIGNS}", "B")
    rows = [
        ROW | {"id": f"{n}{name}", "source": f"Go {n}", "system": name, "quality": n + len(name)}
        for n in range(4)
        for name in systems
    ]
    scored(rows)
    terms = write("terms.csv", f"en,de\nGo,Lauf{SIGNS}\n")
    marks = write("marks.csv", f"id,source,verdict\nx{SIGNS},y,fine\n0B,Go 0,fine\n")
    assert s3e("terms", "run", terms).status == 0
    for command in (["terms", "run"], ["systems", "run"], ["marks", "run", marks], [f"x{SIGNS}"]):
        outcome = s3e(*command)
        assert "[2J" in (said := outcome.out + outcome.err), command
        assert not {"\x1b", "\x9b"} & set(said), command


def test_data_stays_whole_except_on_a_terminal(s3e, scored, write, monkeypatch):
    row = ROW | {"source": f"Go{SIGNS}"}
    scored([row])
    assert s3e("inspect", write("a.jsonl", [row])).rows[0]["source"] == row["source"]
    assert row["source"] in s3e("export", "run").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert r"Go\u001b[2J\u009b2J" in s3e("export", "run").out


def test_help_keeps_its_colours(s3e, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    for words in (["--help"], ["score", "--help"]):
        assert "\x1b[" in (shown := s3e(*words).out)
        assert "u001b" not in shown


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
class TestNamesThatAreNotUtf8:
    def test_a_file_is_scored(self, s3e, write):
        path = write(f"{LATIN_1}.jsonl", json.dumps(ROW).replace("Go", "Gé").encode("latin-1"))
        encoding = f"{path.name}=windows-1252"
        assert s3e("score", path, "--name", "a", "--encoding", encoding, *OFFLINE).status == 0
        assert s3e("export", "a", "--format", "jsonl").rows[0]["source"] == "Gé 1"

    def test_a_workspace_is_refused(self, s3e, tmp_path):
        assert s3e("runs", "--workspace", tmp_path / LATIN_1).refused("not UTF-8", "Rename")

    @pytest.mark.review
    def test_a_file_that_a_delivery_would_rename_is_refused(self, s3e, write, tmp_path):
        for language in ("en", "de"):
            Path(tmp_path, "app", language).mkdir(parents=True)
            write(f"app/{language}/{LATIN_1}.json", '{"a": "b"}')
        assert s3e("inspect", tmp_path / "app").refused("not UTF-8", "Rename")


def test_half_a_surrogate_pair_in_a_cell_of_draws_is_refused(s3e, write):
    path = write("a.csv", 'source,samples\nGo,"[""\\ud800""]"\n')
    assert s3e("score", path, "--name", "a", *OFFLINE).refused("segment 1", "surrogate")


@pytest.mark.review
def test_an_option_that_is_not_utf8_is_refused(s3e, scored):
    scored([ROW])
    assert s3e("terms", "run", "--set", f"Go={LATIN_1}").refused("caf", "not UTF-8")
    assert s3e("terms", "run", "--json").json == []
