"""Where a model's files are, and which version they are, found without loading it."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from s3e_core.errors import ModelError, Option, S3EError, first_line


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """A hub id with its commit, or a local folder with a hash of its files."""

    id: str
    revision: str

    def __str__(self) -> str:
        """For a signature, which is shared: a folder's name, but not its path."""
        return (
            f"{Path(self.id).name if Path(self.id).is_absolute() else self.id}@{self.revision[:8]}"
        )

    @property
    def hub_revision(self) -> str | None:
        return None if Path(self.id).is_dir() else self.revision


@dataclass(frozen=True, slots=True)
class Suggestion:
    id: str
    megabytes: int
    licence: str
    why: str
    automatic: bool = True  # may be taken when the user names no model


def resolve(name: str) -> Checkpoint:
    folder = Path(name).expanduser()
    if folder.is_dir():
        return Checkpoint(str(folder.resolve()), _hash_folder(folder))
    from huggingface_hub import hf_hub_download

    with loading(name):
        # The hub client keeps each commit's files in a folder named after the commit.
        return Checkpoint(name, Path(hf_hub_download(name, "config.json")).parent.name)


def first_available(
    choices: list[Suggestion],
    purpose: str,
    notes: list[str],
    suits: Callable[[Checkpoint], bool] = bool,
) -> Checkpoint:
    passed = []
    for suggestion in choices:
        if suggestion.automatic:
            try:
                checkpoint = resolve(suggestion.id)
                is_suited = suits(checkpoint)
            except ModelError:
                passed.append(f"{suggestion.id} could not be had")
                continue
            if not is_suited:
                passed.append(f"{suggestion.id} doesn't cover it")
                continue
            aside = f" ({'; '.join(passed)})" if passed else ""
            notes.append(f"Using {suggestion.id}: {suggestion.why}{aside}.")
            return checkpoint
    others = "".join(f", such as {s.id} ({s.licence})" for s in choices if not s.automatic)
    raise ModelError(
        f"No model for {purpose} could be downloaded ({'; '.join(passed)}). Check your "
        "connection to huggingface.co, or name a model or a local folder with ",
        Option("model"),
        f"{others}.",
    )


def _hash_folder(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        if path.is_file() and not any(p.startswith((".", "__pycache__")) for p in relative.parts):
            with path.open("rb") as file:
                digest.update(relative.as_posix().encode())
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def is_downloaded(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    weights = ("model.safetensors", "pytorch_model.bin", "model.safetensors.index.json")
    try:
        return Path(name).is_dir() or any(
            isinstance(try_to_load_from_cache(name, file), str) for file in weights
        )
    except ValueError:  # not a hub id
        return False


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn whatever the hub or a loader raises into one message."""
    try:
        with _no_loading_bar():
            yield
    except S3EError:
        raise
    except Exception as error:
        if "out of memory" in str(error):
            raise ModelError(
                f"The model '{name}' doesn't fit in the GPU's free memory. Close other programs "
                "that use it or choose a smaller model",
                (", or use ", Option("device", "cpu")),
                ".",
            ) from error
        raise ModelError(
            f"Can't load the model '{name}' ({first_line(error)}). Check the name and your "
            "connection to huggingface.co, or give a local folder that holds the model."
        ) from error


@contextmanager
def _no_loading_bar() -> Iterator[None]:
    """transformers' own bar would break up ours. The hub's download bars stay."""
    library = sys.modules.get("transformers.utils.logging")
    swap = getattr(library, "set_tqdm_hook", lambda _: None)
    before = swap(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        swap(before)
