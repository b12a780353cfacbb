"""Columns of numbers from CSV, TSV and xlsx files, as people really save them."""

from course_lib.files.columns import Columns, read_columns

__all__ = ["Columns", "read_columns"]
