"""Make the example matrix again with the real pipeline: `python data/make_xmi_example.py`."""

import shutil
import tempfile
from pathlib import Path

import s3e_core
from s3e_core.config.paths import DATA, EXAMPLES
from s3e_core.models.catalog import CHAT_MODEL
from s3e_core.pipeline.hardware import tune_process

NAME = "example-xmi"


def main() -> None:
    tune_process()
    with tempfile.TemporaryDirectory() as home:
        s3e_core.xmi(
            DATA / f"{NAME}.tsv",
            name=NAME,
            workspace=home,
            model=CHAT_MODEL.id,
            precision="fast",
            progress=print,
        )
        shutil.rmtree(EXAMPLES / NAME, ignore_errors=True)
        shutil.copytree(
            Path(home, "runs", NAME), EXAMPLES / NAME, ignore=shutil.ignore_patterns(".*")
        )


if __name__ == "__main__":
    main()
