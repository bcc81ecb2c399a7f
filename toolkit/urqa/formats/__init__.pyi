from .csvfile import csv_rows
from .hashing import records_hash
from .health import warn_about_gaps
from .records import Source, read_records

__all__ = ["Source", "csv_rows", "read_records", "records_hash", "warn_about_gaps"]
