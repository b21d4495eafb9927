"""Wrote the run of format 3, and what commit 8f5c136 exported of it.

Run it with that commit's `s3e_core`, and the present `tests`, on PYTHONPATH.
"""

import json
import os
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path

import made_up
import tiny

import s3e_core

STORED = Path(__file__).resolve().parent

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ |= {"S3E_HOME": str(Path("home").resolve()), "S3E_JUDGE": "none"}
        Path("trained").mkdir()
        words = zip(made_up.PLAIN, made_up.PLAIN[8:], made_up.PLAIN[16:24], strict=False)
        run = s3e_core.score(
            [" ".join([*own, made_up.SKEWED]) for own in words],
            name="screened",
            pair="en-de",
            model=tiny.build("trained", Path("trained")),
            similarities=["chrf"],
            samples=32,
        )
        run.mark(2, "corrected", "Berichtigt", by="Ada")
        run.annotations.save("tuning", {"alphas": {"chrf": 2.5}})
        Path("scores.txt").write_text("1\n2\n3\n4\n5\n6\n7\n8\n")
        run.label("scores.txt", "rated")
        table = s3e_core.open_run("screened").table()
        (STORED / "screened-3.json").write_text(json.dumps(table.to_dict("list")) + "\n")
        with zipfile.ZipFile(STORED / "screened-3.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(run.path.rglob("*.*")):
                if not path.name.startswith("."):
                    archive.write(path, path.relative_to(run.path))
