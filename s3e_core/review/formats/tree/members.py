"""The files within a folder or a zip, and a zip of files. Hidden ones are passed over."""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from s3e_core.config import limits
from s3e_core.errors import InputError, first_line
from s3e_core.formats.file import File, is_tree, storable, unpacked_size
from s3e_core.review.formats.catalog import SUFFIXES

_Listed = tuple[str, int, Callable[[], bytes], Path | None]  # name, size, reader and place


def opened(file: File) -> File:
    """A folder or a zip with its `members`. One that no reader knows is listed, with no content."""
    if file.members is not None or not is_tree(file.name):
        return file
    try:
        listed = _in_folder(file.path) if file.path and not file.data else _in_zip(file)
        limits.enforce(len(listed), limits.FILES, f"The number of files in {file.name}", _NARROW)
        known = {name: size for name, size, *_ in listed if _suffix(name) in (*SUFFIXES, ".txt")}
        if odd := [name for name in known if name != storable(name)]:  # a delivery would rename it
            raise InputError(f"In {file.name}, the name {odd[0]!a} is not UTF-8. Rename the file.")
        what = f"The size of the files in {file.name} in bytes"
        limits.enforce(sum(known.values()), limits.FILE_BYTES, what, _NARROW)
        members = tuple(
            File(name, read() if name in known else b"", file.encoding, path)
            for name, _, read, path in sorted(listed, key=lambda each: each[0])
        )
    except OSError as error:
        raise InputError(f"Can't read {error.filename or file.name}: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        cause = f"{file.name} can't be unpacked ({first_line(error)})"
        raise InputError(f"{cause}. Make the zip again, with no password.") from None
    return replace(file, members=members)


_NARROW = "Give only the folder of translations."


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in name.split("/"))


def _link(name: str) -> _Listed:
    """Named among the files that aren't read."""
    return f"{name} (a link)", 0, bytes, None


def _in_folder(folder: Path) -> list[_Listed]:
    def refuse(error: OSError) -> None:
        raise error

    listed: list[_Listed] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in (*names, *links) if not _is_hidden(name)):
            name = path.relative_to(folder).as_posix()
            if path.is_file():
                listed.append((name, path.stat().st_size, path.read_bytes, path.resolve()))
            else:
                listed.append(_link(name))
        if len(listed) > limits.FILES:
            break
    return listed


def _in_zip(file: File) -> list[_Listed]:
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    listed: dict[str, _Listed] = {}
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")
        if not member.flag_bits & 0x800:  # macOS writes UTF-8, and doesn't say so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if name.endswith("/") or _is_hidden(name := inside(name, file.name)):
            continue
        if name in listed:
            raise InputError(f"{file.name} has {name} twice. Make the zip again.")
        whole = name, member.file_size, partial(_unpacked, archive, member), None
        listed[name] = _link(name) if stat.S_ISLNK(member.external_attr >> 16) else whole
    return list(listed.values())


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    size = unpacked_size(member)
    with archive.open(member) as stream:
        return stream.read(size + 1)  # never more than was counted


def inside(name: str, tree: str) -> str:
    """A member's path, which must not lead out of its tree on any system."""
    if re.match(r"[/\\]|[A-Za-z]:", name) or ".." in re.split(r"[/\\]", name):
        raise InputError(f"{tree} has the path {name}, which leads out of it. Make it again.")
    return PurePosixPath(name).as_posix()


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
            archive.getinfo(name).external_attr = 0o100644 << 16  # a file that all may read
    return buffer.getvalue()
