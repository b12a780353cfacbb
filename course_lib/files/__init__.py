"""Tables from CSV, TSV and xlsx files, as people really save them."""

from course_lib.files.columns import Columns, read_columns
from course_lib.files.table import read_table

__all__ = ["Columns", "read_columns", "read_table"]
