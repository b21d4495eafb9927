"""Parquet tables, in and out."""

import json
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from s3e_core.config import limits
from s3e_core.errors import InputError, first_line
from s3e_core.formats.file import File, Reading, check_columns, check_count
from s3e_core.formats.table.columns import HeaderTest
from s3e_core.formats.table.grid import Table


def read_table(file: File, _reading: Reading, _test: HeaderTest) -> Table:
    what = f"The unpacked size of {file.name} in bytes"
    try:
        parquet = pq.ParquetFile(pa.BufferReader(file.data))
        check_count(file.name, parquet.metadata.num_rows)
        check_columns(file.name, len(parquet.schema_arrow))
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
        limits.enforce(size, limits.UNPACKED_BYTES, what, "Split the file.")
        rows, size = [], 0
        # Repeated values are stored once, so the stated size can be far below the real one.
        for batch in parquet.iter_batches(256):
            size += batch.nbytes
            limits.enforce(size, limits.UNPACKED_BYTES, what, "Split the file.")
            # Through JSON, so that dates and decimals ride along as text, and NaN as a blank.
            as_json = json.dumps(batch.to_pylist(), default=str)
            rows += json.loads(as_json, parse_constant=lambda _: None)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(
            f"{file.name} is not a readable Parquet file ({first_line(error)}). Export it again."
        ) from error
    return Table(rows, [])


def write(frame: pd.DataFrame) -> bytes:
    columns = frame.astype(object).where(frame.notna(), None).to_dict("list")
    buffer = pa.BufferOutputStream()
    pq.write_table(pa.table({name: _array(cells) for name, cells in columns.items()}), buffer)
    return buffer.getvalue().to_pybytes()


def _array(cells: list[Any]) -> pa.Array:
    """A column of mixed types, which JSON input allows, is written as text."""
    try:
        array = pa.array(cells)
        if "struct<>" not in str(array.type):
            return array
    except (pa.ArrowException, OverflowError):
        pass
    return pa.array([c if c is None or isinstance(c, str) else json.dumps(c) for c in cells])
