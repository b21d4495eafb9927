"""Make the example with context again: `python data/make_context_example.py`.

It goes through the workspace's cache, so a second time needs no translator.
"""

import gc
import shutil
import tempfile
from pathlib import Path

import s3e_core
from s3e_core.analysis.source_map import make_map
from s3e_core.config.paths import DATA, EXAMPLES
from s3e_core.models.catalog import CHAT_MODEL
from s3e_core.pipeline.hardware import tune_process
from s3e_core.store.workspace import Workspace

NAME = "example-context"


def main() -> None:
    tune_process()
    cache = Workspace.at(None).cache
    cache.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        Workspace(Path(home)).cache.folder.symlink_to(cache.folder)
        run = s3e_core.score(
            DATA / f"{NAME}.tsv",
            pair="en-fr",
            name="made",
            workspace=home,
            model=CHAT_MODEL.id,
            context=2,
            samples=32,
            judge="none",
            progress=print,
        )
        gc.collect()  # the model is loaded again
        for row, compared in run.each_compared():
            if compared.context:
                print(run.contrast(row + 1, workspace=home))
        make_map(run.path)
        shutil.rmtree(EXAMPLES / NAME, ignore_errors=True)
        shutil.copytree(run.path, EXAMPLES / NAME, ignore=shutil.ignore_patterns(".*"))


if __name__ == "__main__":
    main()
