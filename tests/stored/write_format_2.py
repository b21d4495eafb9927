"""Wrote the files of format 2, with what commit 0ac8797 said of them. Run it from that commit:

PYTHONPATH=.:tests python PATH/TO/write_format_2.py
"""

import io
import json
import os
import shutil
import tempfile
import zipfile
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path

import tiny
from support import INPUTS, job_rows

import s3e_core
from s3e_core import cli

STORED = Path(__file__).resolve().parent


def s3e(line):
    stream = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with redirect_stdout(stream):
        try:
            assert cli.main(line.split()) == 0, line
        except SystemExit:
            assert line.endswith("--help")
    return stream.buffer.getvalue().decode()


def reviewed():
    """Row 100 fails a check that is off, 101 one that is on, and 102 has a caution."""
    rows = job_rows(128)
    for number, row in enumerate(rows):
        row["system"] = "AB"[number % 2]
        row["source"] = rows[number // 2 * 2]["source"]
        row["quality"] = row["hypothesis_logprob"] + number % 3
    rows[100]["source"] += " 17"
    rows[100]["hypothesis"] += " 18"
    rows[101]["source"] += " {name}"
    rows[102]["source"] += " https://example.com"
    Path("job.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    s3e("score job.jsonl --name reviewed --pair en-de --similarity chrf --samples 16 --device cpu")
    Path("hter.txt").write_text("".join(f"{n * 7 % 10 / 10}\n" for n in range(len(rows))))
    s3e("label reviewed hter.txt --name hter --lower-is-better")
    s3e("evaluate reviewed --save")
    s3e("checks reviewed --off numbers_differ")
    run = s3e_core.open_run("reviewed")
    run.mark("s0", "fine")
    run.mark("s1", "wrong")
    run.mark("s2", "corrected", "Das rote Haus steht nahe c")
    for name in run.audit(5, seed=1)["id"]:
        run.mark(name, "fine")
    for place, name in enumerate(run.audit(40, seed=2)["id"]):
        run.mark(name, "wrong" if place == 7 else "fine")
    assert "s100" in run.approve(0.3)["approved"]
    s3e("pack reviewed -o packed.zip")
    shutil.unpack_archive("packed.zip", "packed")
    deflate(Path("packed"), "reviewed")


def deflate(folder, name):
    """The same members as `s3e pack` gives, but smaller."""
    with zipfile.ZipFile(STORED / f"{name}-2.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and not path.name.startswith("."):
                archive.write(path, path.relative_to(folder))


def stop(step):
    if step.done > 2:  # two segments are skipped
        raise KeyboardInterrupt


def with_models():
    models = {"model": tiny.build("t5", Path("t5")), "device": "cpu"}
    options = models | {"embedder": tiny.build("embedder", Path("embedder")), "max_length": 6}
    run = s3e_core.score(INPUTS / "full.po", name="po", pair="en-de", samples=4, **options)
    run.mark(run.table()["id"][0], "corrected", "Berichtigt")
    run.mark(run.table()["id"][1], "wrong")
    with suppress(KeyboardInterrupt):  # with this many draws, a part holds two segments
        options |= {"samples": 512, "epsilon": 0.1, "max_length": 2, "progress": stop}
        s3e_core.score(INPUTS / "job.xlf", name="unfinished", **options)
    run = s3e_core.open_run("unfinished")
    run.mark(run.table()["id"].iloc[-1], "corrected", "Schließen Sie das Fenster.")
    assert not run.finished
    Path("both.csv").write_text("en,de\nthe dog,der Hund\na cat,eine Katze\n")
    xmi = s3e_core.xmi("both.csv", name="xmi", **models)
    for name in ("po", "unfinished", "xmi"):
        deflate(Path("home/runs") / name, name)
    return xmi.table.to_dict("records")


def said():
    runs = {}
    for name in ("reviewed", "po", "unfinished"):
        lines = s3e(f"export {name} --format jsonl").splitlines()
        rows = list(map(json.loads, lines))
        runs[name] = {column: [row[column] for row in rows] for column in rows[0]}
    run = s3e_core.open_run("reviewed")
    correlations = s3e_core.evaluate(run, against="hter").table.set_index("measure")["spearman"]
    return {
        "exports": runs,
        "alpha": run.alpha,
        "sample": run.audit()["id"].tolist(),
        "rate": run.error_rate(),
        "approval": run.approve(0.3),
        "against_hter": correlations["surprisal_total"],
        "po": s3e("review po --own-file -o -"),
    }


def save(name, held):
    lines = (f" {json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in held.items())
    (STORED / name).write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["S3E_HOME"] = str(Path("home").resolve())
        reviewed()
        expected = {"xmi": with_models()} | said()
        expected["larger_sample"] = s3e_core.open_run("reviewed").audit(50)["id"].tolist()
        save("expected-2.json", expected)
