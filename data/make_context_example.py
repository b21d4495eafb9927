"""Make the example with context again: `python data/make_context_example.py`.

It goes through the workspace's cache, so a second time needs no translator.
"""

import gc
import shutil
import tempfile
from pathlib import Path

import pyarrow as pa

import s3e_core
from s3e_core.analysis.source_map import make_map
from s3e_core.config.contexts import contexts
from s3e_core.config.paths import CONTRAST, DATA, EXAMPLES
from s3e_core.models.catalog import CHAT_MODEL
from s3e_core.pipeline.hardware import tune_process
from s3e_core.pipeline.trying import one_sentence, try_sentence
from s3e_core.store import files, migrations, schema
from s3e_core.store.workspace import Workspace

NAME = "example-context"
SHOWN = 4  # the row that Home shows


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
            progress=print,
        )
        make_map(run.path)
        shutil.rmtree(EXAMPLES / NAME, ignore_errors=True)
        shutil.copytree(run.path, EXAMPLES / NAME, ignore=shutil.ignore_patterns(".*"))
        gc.collect()  # the try loads the model again
        segment, context = run.segments[SHOWN], contexts(run.segments, run.settings)[SHOWN]
        sentence = one_sentence(segment.source, segment.hypothesis, context)
        both = try_sentence(sentence, run.pair, run.settings, cache).both
        assert both is not None
        layout = schema.part_schema(run.settings.similarities)
        part = pa.Table.from_pylist(schema.part_rows(both, [{}]), layout)
        files.write_table(CONTRAST, migrations.stamped(part))


if __name__ == "__main__":
    main()
