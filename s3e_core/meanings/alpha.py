"""The α at which groups of draws are meanings, not wordings."""

from s3e_core.hub import Checkpoint

WORDINGS = 3.0


def meanings_alpha(embedder: Checkpoint | None = None, similarity: str = "embedding") -> float:
    return 1.5 if similarity == "embedding" else 0.25
