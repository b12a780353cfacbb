"""Text that is written into a spreadsheet stays text."""

FORMULA_STARTS = ("=", "+", "-", "@")


def inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS):
        return f"'{cell}"
    return cell
