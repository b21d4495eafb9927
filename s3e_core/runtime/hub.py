"""Where a model's files are, and which version they are, found without loading it."""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from s3e_core.errors import ModelError, Option, S3EError, first_line


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """A hub id with its commit, or a local folder with a hash of its files."""

    id: str
    revision: str

    def __str__(self) -> str:
        """For a signature, which is shared: a folder's name, but not its path."""
        return f"{without_path(self.id).removeprefix('./')}@{self.revision[:8]}"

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


def without_path(name: str) -> str:
    """A folder as ./NAME, since its path may tell who uses it. Any other name stays."""
    path = PureWindowsPath(name)  # which takes either slash
    return f"./{path.name}" if path.root or name.startswith(("~", ".")) else name


def parted(name: str) -> tuple[str, str]:
    """The id or folder of ID@REVISION, and its revision or else nothing."""
    base, _, revision = name.rpartition("@")
    return (base, revision) if base and not Path(name).expanduser().is_dir() else (name, "")


def resolve(name: str) -> Checkpoint:
    """A hub id or a folder. After an @ may come a branch, a tag, or the start of a revision."""
    base, revision = parted(name)
    if (folder := Path(base).expanduser()).is_dir():
        found = Checkpoint(str(folder.resolve()), _hash_folder(folder))
        if not found.revision.startswith(revision):
            raise ModelError(f"The files in {base} are not those of {revision[:8]}: it is {found}.")
        return found
    from huggingface_hub import hf_hub_download

    with loading(name):
        asked = _commit(base, revision) if revision else None
        # The hub client keeps each commit's files in a folder named after the commit.
        config = hf_hub_download(base, "config.json", revision=asked)
        return Checkpoint(base, Path(config).parent.name)


def _commit(name: str, revision: str) -> str:
    """A signature has only a commit's start, which neither the client nor a mirror can complete."""
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.file_download import repo_folder_name

    folder = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=name, repo_type="model"))
    if not re.fullmatch(r"[0-9a-f]{7,39}", revision):
        return revision
    if not any(folder.glob(f"snapshots/{revision}*")):
        hf_hub_download(name, "config.json")  # it may be the newest
    return next((path.name for path in folder.glob(f"snapshots/{revision}*")), revision)


def is_named(checkpoint: Checkpoint, name: str) -> bool:
    """Whether a name, with or without a revision, stands for this checkpoint."""
    base, revision = parted(name)
    return checkpoint.id == name or (
        checkpoint.id in (base, str(Path(base).expanduser().resolve()))
        and (checkpoint.revision.startswith(revision) or resolve(name) == checkpoint)
    )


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
        if name.startswith("./") and not Path(folder := parted(name)[0]).is_dir():
            raise ModelError(
                f"The model's folder {folder} is not in the working directory. A packed run has "
                "only that name, so start s3e in the directory that holds the folder."
            ) from error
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
