"""Read the arrays and frames of numpy, pandas and polars, without importing those libraries."""

from collections.abc import Callable, Iterable
from typing import Any

Plain = Callable[[Any], Any]


def is_missing(value: Any) -> bool:
    """Whether it is pandas' `NA` or `NaT`."""
    return type(value).__name__ in ("NAType", "NaTType")


def is_frame(value: Any) -> bool:
    """Whether it is a pandas or polars frame, or a pandas series."""
    # The class is asked, because a pandas object has an attribute for each of its labels.
    kind = type(value)
    return hasattr(kind, "iloc") or hasattr(kind, "get_columns")


def array_values(array: Any) -> Any:
    """A numpy array or scalar as Python values."""
    dtype = getattr(array, "dtype", None)
    if getattr(dtype, "name", "") in ("datetime64[ns]", "timedelta64[ns]"):
        array = array.astype(str(dtype).replace("[ns]", "[us]"))  # or they come as bare integers
    return array.tolist()


def frame_values(frame: Any, plain: Plain) -> Any:
    """A frame as a list for each column, and a series as a dict by label.

    Args:
        plain: Makes JSON values of labels, which may be dates, numbers or tuples.
    """
    if hasattr(type(frame), "get_columns"):
        return {column.name: column.to_list() for column in frame.get_columns()}
    if frame.ndim == 1:
        return _series_values(frame, plain)
    names = _texts(frame.columns.tolist(), plain)
    columns = zip(names, (column.tolist() for _, column in frame.items()), strict=True)
    return _with_index(frame.index, _by_name(columns, {}), plain)


def _series_values(series: Any, plain: Plain) -> Any:
    values = series.tolist()
    if _only_counts_rows(series.index):
        return values
    by_label = dict(zip(_texts(series.index.tolist(), plain), values, strict=True))
    if len(by_label) == len(values):
        return by_label
    # A dict would keep only the last value of a label that repeats.
    [name] = _texts(["value" if series.name is None else series.name], plain)
    return _with_index(series.index, {name: values}, plain)


def _only_counts_rows(index: Any) -> bool:
    if list(index.names) != [None]:
        return False
    return all(type(label) is int and label == at for at, label in enumerate(index))


def _with_index(index: Any, columns: dict[str, Any], plain: Plain) -> dict[str, Any]:
    """The columns, after one for each level of an index that means something."""
    if _only_counts_rows(index):
        return columns
    names = _texts(["index" if name is None else name for name in index.names], plain)
    levels = ((name, index.get_level_values(at).tolist()) for at, name in enumerate(names))
    return _by_name(levels, columns) | columns


def _by_name(columns: Iterable[tuple[str, Any]], taken: dict[str, Any]) -> dict[str, Any]:
    """A name that repeats gets a number, so that no column is lost."""
    named: dict[str, Any] = {}
    for name, values in columns:
        free, count = name, 1
        while free in named or free in taken:
            count += 1
            free = f"{name}_{count}"
        named[free] = values
    return named


def _texts(labels: list[Any], plain: Plain) -> list[str]:
    return [_text(label) for label in plain(labels)]


def _text(label: Any) -> str:
    if isinstance(label, list):
        return ",".join(map(_text, label))
    if isinstance(label, bool):
        return str(label).lower()
    return "null" if label is None else str(label)
