"""Telling a list that is one page of a longer one."""

from collections.abc import Iterator

from grounded_agent.check.evidence.records import Cell, Listing
from grounded_agent.check.limits import MAX_CELLS, MAX_ROWS


def is_a_page(listing: Listing) -> bool:
    """Whether a field beside a list says that there are more rows."""
    return any(is_a_size(total, listing) for total in totals_beside(listing))


def totals_beside(listing: Listing) -> Iterator[Cell]:
    """The fields that may say how many there are in all, if this list is one page of them."""
    for cell in listing.owner.cells[:MAX_CELLS]:
        key = cell.field.key
        is_a_size = key.has("total") and (
            len(key.words) == 1 or key.has("size") or key.stems & listing.stems
        )
        if is_a_size and type(cell.raw) is int and cell.raw > listing.size and listing.rows:
            yield cell


def is_a_size(total: Cell, listing: Listing) -> bool:
    """A plain `total` beside a list of prices may be their sum."""
    if len(total.field.key.words) > 1 or len(total.field.path) > 1:
        return True
    prices = [c.raw for row in listing.rows[:MAX_ROWS] for c in row.cells if c.field.is_money]
    numbers = [price for price in prices if isinstance(price, int | float)]
    return not prices or (isinstance(total.raw, int) and total.raw < max(numbers, default=0))
