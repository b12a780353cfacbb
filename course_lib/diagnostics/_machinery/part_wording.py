"""Where an output's structure is, in words. `d` is always a `VectorReport`."""

from itertools import groupby
from typing import Any

from course_lib._internal.tables import Table, as_text
from course_lib._internal.wording import advice, summary
from course_lib.diagnostics._machinery.cells import LOCAL_INPUTS
from course_lib.diagnostics.verdict import NEGLIGIBLE, Diagnosis

MOST_LISTED = 8  # components, or runs of them


def structured(d: Any) -> dict[str, list[Any]]:
    """In a field, a part is named only if what it would remove is not negligible in the whole."""
    least = NEGLIGIBLE * d.epsilon * d.mean_square if d.pieces.grid else 0

    def ranked(parts: dict[Any, Diagnosis], least: float) -> list[Any]:
        sizes = {
            name: part.removable_share.estimate * (part.mean_square if d.pieces.grid else 1)
            for name, part in parts.items()
            if part.structure
        }
        return sorted((name for name in sizes if sizes[name] >= least), key=lambda n: -sizes[n])

    return {"components": ranked(d.components, least), "wavenumbers": ranked(d.wavenumbers, least)}


def where_to_improve(d: Any) -> str:
    whole, where = Diagnosis(d.evidence, d.tolerance, d.epsilon), d.where
    if not d.structure:
        unsettled = [name for name, part in d.components.items() if part.structure is None]
        if d.structure is None and whole.structure is False:
            return f"{advice(d)} What is unsettled is {_components(d, unsettled)}."
        return advice(d)
    places = [_components(d, where["components"])] if where["components"] else []
    if where["wavenumbers"]:
        places.append(_counted("wavenumber", where["wavenumbers"], len(d.wavenumbers)))
    if not places:
        return f"{advice(d)} No one part of the output surely holds it."
    place = f"Structure is left in {', and in '.join(places)}"
    if where["wavenumbers"][1:]:
        place += f", most of all in wavenumber {where['wavenumbers'][0]}"
    if whole.structure:
        return f"{advice(d)} {place}."
    worst = d.components[where["components"][0]]
    start = f", starting with {worst.directions[0].name}" if worst.directions else ""
    return (
        f"{place}. The mean over components hides it, but {worst.removable_share.estimate:.0%} of "
        f"the error in {_components(d, where['components'][:1])} can be removed{start}."
    )


def reading(d: Any) -> list[str]:
    grid = d.pieces.grid
    if not grid:
        return ["The error and the floor are means over the components, each in its own units."]
    notes = [f"Read each output as a periodic field of {' × '.join(map(str, grid))} points."]
    if d.structure is False and len(d.evidence.case.names) > LOCAL_INPUTS:
        notes.append(
            f"The stop assumes that fine structure would involve at most {LOCAL_INPUTS} inputs."
        )
    return notes


def part_summary(d: Any) -> Table:
    table = summary(d)
    rows: list[Any] = list(table.rows)
    if len(d.components) <= MOST_LISTED:
        for name, part in d.components.items():
            rows.append([f"Floor of {_components(d, [name])}", _floor(part)])
    else:
        floors = [part.floor.estimate for part in d.components.values()]
        rows.append(["Floor by component", f"{as_text(min(floors))} to {as_text(max(floors))}"])
    for _, octave in groupby(d.wavenumbers, key=lambda q: q and 1 + (q - 1).bit_length()):
        numbers = list(octave)
        floor = sum(d.wavenumbers[q].floor.estimate for q in numbers)
        error = sum(d.wavenumbers[q].mean_square for q in numbers)
        label = f"Floor in {_counted('wavenumber', numbers, 0)}"
        rows.append([label, f"{as_text(floor)}, of an error of {as_text(error)}"])
    return Table(table.header, rows)


def _floor(part: Diagnosis) -> str:
    return f"{part.floor}, of an error of {as_text(part.mean_square)}"


def _components(d: Any, names: list[Any]) -> str:
    if d.evidence.case.outputs is None:
        return _counted("component", names, len(d.components))
    return _listed(names)


def _counted(noun: str, numbers: list[int], total: int) -> str:
    """As in "components 0 to 2, 7 and 9"."""
    if len(numbers) == total:
        return f"every {noun}"
    runs = []
    for _, pairs in groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        runs += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    if len(runs) > MOST_LISTED:
        return f"{len(numbers):,} of the {total:,} {noun}s (led by {_listed(numbers[:3])})"
    return f"{noun}{'s' * (len(numbers) > 1)} {_listed(runs)}"


def _listed(names: list[Any]) -> str:
    shown = [str(name) for name in names[:MOST_LISTED]]
    if len(names) > MOST_LISTED:
        shown.append(f"{len(names) - MOST_LISTED:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
