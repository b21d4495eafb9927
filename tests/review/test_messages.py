import ast
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import s3e_core
from s3e_core.cli import main
from s3e_core.cli.terminal import in_terminal
from s3e_core.config.settings import Settings
from s3e_core.dashboard.text import CONTROLS, on_page
from s3e_core.errors import AmbiguousInputError, Command, InputError, Message, Option, counted
from s3e_core.pipeline.jobs import Job, Status
from s3e_core.store.workspace import Workspace

CORE = Path(s3e_core.__file__).parent
USERS_TEXT = '--model none {0} `s3e resume` {"argument": "seed"}'
ERROR = InputError(
    f"'{USERS_TEXT}' failed. Try ",
    Option("precision", "exact"),
    (", or ", Option("device", "cpu")),
    Message(". Then use ", Command("resume", "news"), "."),
)


def wordings(said):
    start = f"'{USERS_TEXT}' failed. Try "
    return [way(said).removeprefix(start) for way in (str, in_terminal, on_page)]


def test_each_way_in_words_the_options_and_leaves_users_text_alone():
    assert wordings(ERROR) == [
        "`precision='exact'`, or `device='cpu'`. Then use `resume('news')`.",
        "--precision exact, or --device cpu. Then use `s3e resume news`.",
        "“Precision: exact”. Then use “Resume”.",
    ]


@pytest.mark.parametrize(
    ("option", "flag"),
    [
        (Option("max_length"), "--max-length"),
        (Option("header", False), "--no-header"),
        (Option("columns", {"source": "NAME"}), "--column source=NAME"),
        (Option("systems", ["a b", "c"]), "--system 'a b' --system c"),
    ],
)
def test_a_terminal_spells_an_option_as_its_flag(option, flag):
    assert in_terminal(Message(option)) == flag


def test_options_survive_a_job_status_and_a_worker_process(tmp_path):
    job = Job(Workspace.at(tmp_path), "news")
    job.report(Status(state="failed", error=ERROR.message, notes=[ERROR.message]))
    status = job.status()
    pickled = pickle.loads(pickle.dumps(AmbiguousInputError(ERROR.message, "sheet", ["a"])))
    for said in (status.error, *status.notes, pickled):
        assert wordings(said) == wordings(ERROR)
    assert pickled.choices == ("a",)


def test_one_error_in_python_on_a_terminal_and_on_a_page(capsys):
    def script():
        from s3e_core.config.settings import Settings
        from s3e_core.dashboard.frame import alerts

        with alerts():
            Settings(samples=10**9)

    with pytest.raises(InputError, match="Lower `samples=`"):
        Settings(samples=10**9)
    assert main(["score", "any.txt", "--name", "any", "--samples", "1000000"]) == 2
    assert "Lower --samples." in capsys.readouterr().err
    (error,) = AppTest.from_function(script, default_timeout=120).run().error
    assert "Lower “Draws for each segment”" in error.value


def strings(path):
    """Those of the code, without the docstrings."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    docs = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in docs)
    return [node.value for node in constants if isinstance(node.value, str)]


def test_no_sentence_of_the_core_spells_a_flag_or_a_command():
    ways_in = {"cli", "dashboard", "errors.py"}
    spelled = [
        (path.name, text)
        for path in CORE.rglob("*.py")
        if ways_in.isdisjoint(path.relative_to(CORE).parts)
        for text in strings(path)
        if re.search(r"(?<![\w(!-])--[a-z]+[\w-]*(?![\w:)-])|`s3e ", text)
    ]
    assert spelled == []


def test_each_label_in_a_message_is_on_some_page():
    paths = [
        *CORE.glob("**/dashboard/**/*.py"),
        *CORE.parent.glob("pages/*.py"),
        CORE / "config/settings.py",
    ]
    shown = [text for path in paths if path.name != "text.py" for text in strings(path)]
    assert [c for c in CONTROLS.values() if not any(text.startswith(c) for text in shown)] == []


def test_a_count_agrees_with_its_noun_and_no_message_has_a_bracketed_plural():
    assert [counted(n, "row", "have") for n in (1, np.int64(1200))] == [
        "1 row has",
        "1,200 rows have",
    ]
    assert counted(1, "fix", "still fail") == "1 fix still fails"
    for path in (*CORE.rglob("*.py"), *CORE.rglob("*.html"), *(CORE.parent / "pages").glob("*.py")):
        assert not re.findall(r"\} [a-z ]+\(s\)", path.read_text("utf-8")), path
