"""Telling a list that is one page of a longer one."""

from collections.abc import Iterator

from grounded_agent.check.evidence.records import Cell, Listing
from grounded_agent.check.limits import MAX_CELLS, MAX_ROWS


def is_a_page(listing: Listing) -> bool:
    """Whether a field beside a list says that there are more rows."""
    beside = listing.owner.cells[:MAX_CELLS]
    pages = (c.raw for c in beside if c.field.key.has("pages") and isinstance(c.raw, int))
    return any(count > 1 for count in pages) or any(_says_more(cell, listing) for cell in beside)


def _says_more(cell: Cell, listing: Listing) -> bool:
    """Whether a field beside the list, such as `has_more` or `total`, says that it goes on."""
    field = cell.field
    if field.key.has("continues") and not field.stems_without("continues", "paging"):
        return bool(cell.truth)
    if not field.key.has("total") or field.stems_without("total", "size", "paging") - listing.stems:
        return False
    # A plain `total` beside a list of prices is their sum, unless a page is spoken of.
    has_prices = any(c.field.is_money for row in listing.rows[:1] for c in row.cells[:MAX_CELLS])
    has_pages = any(c.field.key.has("paging") for c in listing.owner.cells[:MAX_CELLS])
    is_a_sum = has_prices and not (has_pages or field.key.words[1:] or field.path[1:])
    return not is_a_sum and type(cell.raw) is int and cell.raw > listing.size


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
