"""The largest input that the product takes. docs/files.md lists these for users."""

from s3e_core.errors import InputError, Part

FILE_BYTES = 500 * 2**20
UNPACKED_BYTES = 1024 * 2**20  # of an xlsx or Parquet file
RUN_BYTES = 20 * 2**30  # of an imported run
FILES = 10_000  # in a folder or a zip
SEGMENTS = 200_000
SEGMENT_CHARACTERS = 50_000
TERMS = 50_000
TERM_CHARACTERS = 200
TRY_CHARACTERS = 1000
DRAWS = 2048
NESTING = 32
COLUMNS = 1000


def enforce(amount: int, limit: int, what: str, *remedy: Part) -> None:
    if amount > limit:
        raise InputError(f"{what} is {amount:,}, and the limit is {limit:,}. ", *remedy)
