"""A scoring run on the sentences of one direction, so that XMI can be set against S3E."""

from s3e_core.config.settings import Settings
from s3e_core.errors import InputError
from s3e_core.pipeline.scoring import ScoringSpec
from s3e_core.records.test_set import Corpus, Segment
from s3e_core.store.xmi_run import XmiRun
from s3e_core.text.languages import Pair


def sampled_name(run: XmiRun, pair: Pair) -> str:
    return f"{run.name[: 59 - len(str(pair))]}-{pair}"


def sampling(run: XmiRun, pair: Pair, samples: int) -> ScoringSpec:
    """With the direction's own translator, revision and prompt."""
    if str(pair) in run.settings.supplied:
        raise InputError(f"{pair.names} came from a file, so it has no model to draw from.")
    segments = tuple(
        Segment(id=str(row.line), source=row.source, reference=row.reference)
        for row in run.sentences(*pair).itertuples()
    )
    model = run.manifest.models[f"model:{pair}"]
    settings = Settings(
        model=f"{model.id}@{model.revision}", prompt=run.settings.prompt, samples=samples
    )
    return ScoringSpec(Corpus(segments=segments, name=run.name, pair=pair), pair, settings)
