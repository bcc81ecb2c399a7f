from .csvfile import csv_rows
from .hashing import records_hash
from .health import warn_about_gaps
from .labels import read_labels
from .mapping import with_columns
from .records import Source, read_records, stream_records

__all__ = [
    "Source",
    "csv_rows",
    "read_labels",
    "read_records",
    "records_hash",
    "stream_records",
    "warn_about_gaps",
    "with_columns",
]
