"""A check's work grows in step with its input. Work is counted, and never timed."""

import tracemalloc

import pytest

import s3e_core
from s3e_core.formats.file import File
from s3e_core.review.findings import consistency
from s3e_core.review.markup import compare, markdown
from s3e_core.review.terms import files
from s3e_core.text.languages import parse_pair
from s3e_core.text.unit import Unit


@pytest.mark.parametrize(
    ("check", "source", "translation"),
    [
        (markdown.broken, "`a` ", "b"),
        (markdown.broken, "[a](b) ", "b "),
        (compare.differences, "%s ", "b"),
        (compare.differences, "b", "%s "),
        (compare.differences, "<b>", "b"),
        (compare.differences, "%s %d ", "%d %s "),
    ],
)
def test_a_repeated_mark_takes_memory_in_step_with_its_copies(check, source, translation):
    def peak(copies):
        tracemalloc.start()
        try:
            assert check(Unit(source * copies, translation * copies))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # imports the parser
    assert peak(450) < 5 * peak(150)


@pytest.mark.parametrize(("shared", "other"), [("source", "mt"), ("mt", "source")])
def test_consistency_works_in_step_with_one_texts_rivals(write, monkeypatch, shared, other):
    steps = []

    class Counted(set):
        """Counts the members that Python goes through."""

        def __and__(self, others):
            steps.append(min(len(self), len(others)))
            return set.__and__(self, others)

        def __sub__(self, others):
            steps.append(len(self))
            return set.__sub__(self, others)

    where = consistency._where
    monkeypatch.setattr(consistency, "set", Counted, raising=False)
    monkeypatch.setattr(consistency, "_where", lambda own: steps.append(len(own)) or where(own))

    def work(count):
        names = ["".join(chr(97 + int(digit)) for digit in f"{n:03}") for n in range(count)]
        rows = [{shared: "Open the file", other: f"Datei x{n}"} for n in names + names[:1] * count]
        rows += [{"source": f"The file y{n}", "mt": f"Datei y{n}"} for n in names]
        steps.clear()
        problems = s3e_core.lint(write("a.jsonl", rows), pair="en-de").problems
        assert sum(problem.name == "inconsistent" for problem in problems) >= count - 1
        return sum(steps)

    assert 0 < work(120) < 4 * work(40)


def test_a_terms_many_translations_are_each_copied_once(monkeypatch):
    copied, replace = [], files.replace

    def counting(term, **fields):
        copied.extend(fields.get("allowed", ()))
        return replace(term, **fields)

    monkeypatch.setattr(files, "replace", counting)
    table = "en,de\n" + "".join(f"file,Datei{number}\n" for number in range(200))
    (term,) = files.read_terms(File("a.csv", table.encode()), parse_pair("en-de")).terms
    assert list(term.allowed) == copied
