"""Evaluating a working in exact decimals, and finding a source for each of its operands."""

import calendar
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from functools import reduce
from typing import NamedTuple

from grounded_agent.check.evidence import Cell, Fact
from grounded_agent.check.evidence.labels import unix_time
from grounded_agent.check.expressions import (
    Aggregate,
    Column,
    Expression,
    Function,
    Moment,
    Number,
    Product,
    Sum,
)
from grounded_agent.check.rules.aggregates import (
    Row,
    Selection,
    broken,
    decimal,
    number_in,
    select,
)
from grounded_agent.check.rules.lookup import Lookup
from grounded_agent.check.rules.operands import Operands, Sourced
from grounded_agent.check.values import DAY, MINUTE, MONTH, PERCENT, Unit

_ROUNDINGS = {"round": ROUND_HALF_UP, "floor": ROUND_FLOOR, "ceil": ROUND_CEILING}
_WHOLE = Decimal(100)
_ANY_DAY, _EPOCH = date(2000, 1, 3), date(1970, 1, 1)


class Amount(NamedTuple):
    number: Decimal
    unit: Unit | None = None
    """Set for a length of time."""


class Instant(NamedTuple):
    at: datetime
    has_day: bool
    has_time: bool


Result = Amount | Instant


class Evaluation:
    """One run over a working's expression. It notes what the result rests on."""

    def __init__(self, case: Lookup, time_unit: Unit, *, prefers_factors: bool = False) -> None:
        """`time_unit` is what the time between two times of day counts in."""
        self._case, self._time_unit = case, time_unit
        self.operands = Operands(case, prefers_factors=prefers_factors)
        self.selections: list[Selection] = []
        self.subtracts_times = False

    def result(self, expression: Expression, row: Row | None = None) -> Result:
        """Return the value of an expression. Within an aggregate, it is that for one `row`."""
        match expression:
            case Number(_, amount, unit):
                self.operands.add_number(expression)
                return Amount(amount / 100) if unit is PERCENT else Amount(amount, unit)
            case Moment(_, day) if day == _EPOCH:  # a Unix time, spelled out
                return Instant(datetime.combine(_EPOCH, time(), UTC), True, True)
            case Moment():
                return self._instant(expression, self.operands.add_moment(expression))
            case Column(name):
                return self._cell(row[name] if row else [])
            case Sum():
                return self._sum(expression, row)
            case Product():
                return self._product(expression, row)
            case Function():
                return self._function(expression, row)
            case Aggregate():
                return self._aggregate(expression)

    def _instant(self, moment: Moment, zone: tzinfo | None) -> Instant:
        evidence = self._case.evidence
        if moment.clock == "now" and evidence.now:
            return Instant(evidence.now, True, True)
        day = evidence.today if moment.clock else moment.day
        if day is None and moment.time_of_day is None:
            raise broken("needs today's date, which is not known")
        at = datetime.combine(day or _ANY_DAY, moment.time_of_day or time())
        return Instant(
            at.replace(tzinfo=at.tzinfo or zone), day is not None, moment.time_of_day is not None
        )

    def _cell(self, cells: Sequence[Cell]) -> Result:
        """Return the number or the moment in a row's field. A list there counts as its sum."""
        if facts := [fact for cell in cells if (fact := number_in(cell))]:
            self.operands.add_cells(facts)
            return Amount(sum((decimal(fact.value.readings[0]) for fact in facts), Decimal()))
        facts = [Fact(value, cell) for cell in cells[:1] for value in cell.plain_values]
        parts = {fact.value.kind: fact.value.readings[0] for fact in facts}
        day = parts["date"].nearest(self._case.evidence.today) if "date" in parts else None
        if day is None and "time" not in parts:
            raise broken("reads a field that holds no number")
        self.operands.add_cells(facts[:1])
        at = datetime.combine(day or _ANY_DAY, time()) + timedelta(minutes=parts.get("time", 0))
        return Instant(at, day is not None, "time" in parts)

    def _sum(self, expression: Sum, row: Row | None, *, is_of_percents: bool = False) -> Result:
        """Add and subtract. Among percentages, 100 is the whole: `100 - 15`."""
        numbers = [term.amount for _, term in expression.terms if isinstance(term, Number)]
        if len(numbers) == len(expression.terms) > 1 and set(numbers) <= {0, 1}:
            raise broken("makes up a number from ones")
        has_a_whole = is_of_percents or self._case.value.kind == "percent"
        terms = [
            (sign, Amount(_WHOLE) if has_a_whole and _is_100(term) else self.result(term, row))
            for sign, term in expression.terms
        ]
        first = terms[0][1] if terms[0][0] > 0 else self._add(Amount(Decimal()), terms[0])
        return reduce(self._add, terms[1:], first)

    def _add(self, left: Result, term: tuple[int, Result]) -> Result:
        sign, right = term
        if isinstance(right, Instant) or (isinstance(left, Amount) and right.unit):
            left = as_instant(left) or left
        if isinstance(left, Instant):
            right = as_instant(right) or right
        if isinstance(left, Instant) and isinstance(right, Instant) and sign < 0:
            return self._between(right, left)
        if isinstance(left, Instant) and isinstance(right, Amount):
            return _moved(left, right._replace(number=sign * right.number))
        if isinstance(left, Amount) and isinstance(right, Instant) and sign > 0:
            return _moved(right, left)
        if isinstance(left, Instant) or isinstance(right, Instant):
            raise broken("adds two dates or times")
        unit = min(filter(None, (left.unit, right.unit)), key=lambda u: u.size, default=None)
        return Amount(in_unit(left, unit) + sign * in_unit(right, unit), unit)

    def _between(self, first: Instant, last: Instant) -> Amount:
        if not (first.has_time and last.has_time):
            if not (first.has_day and last.has_day):
                raise broken("takes a date from a time of day")
            return Amount(Decimal((last.at.date() - first.at.date()).days), DAY)
        self.subtracts_times = True
        start, end = first.at, last.at
        if not (start.tzinfo and end.tzinfo):
            start, end = start.replace(tzinfo=None), end.replace(tzinfo=None)
        seconds = decimal((end - start).total_seconds())
        if not (first.has_day and last.has_day):  # the end may be on the next day
            seconds = Decimal(int(seconds) % int(DAY.size))
        return Amount(seconds / decimal(self._time_unit.size), self._time_unit)

    def _product(self, product: Product, row: Row | None) -> Amount:
        """Multiply and divide. The numbers that are in no evidence must make up a conversion."""
        number, unit, free = Decimal(1), None, []
        since = len(self.operands.found)
        for power, factor in product.factors:
            if isinstance(factor, Number) and self.operands.is_a_factor(factor, power, product):
                free.append((power, factor))
                amount = Amount(factor.amount)
            elif isinstance(factor, Sum):
                by_100 = any(power < 0 and _is_100(other) for power, other in product.factors)
                amount = _amount(
                    self._sum(
                        factor,
                        row,
                        is_of_percents=by_100
                        and len(factor.terms) == 2
                        and _is_100(factor.terms[0][1]),
                    )
                )
            else:
                amount = _amount(self.result(factor, row))
            self.operands.divides |= power < 0
            if power < 0 and not amount.number:
                raise broken("divides by zero")
            if power < 0 and unit and amount.unit:  # how often one length goes into another
                number, unit = number / in_unit(amount, unit), None
            else:
                number = number * amount.number if power > 0 else number / amount.number
                unit = unit or (amount.unit if power > 0 else None)
            self.operands.units += [amount.unit] if amount.unit else []
        if free:
            self.operands.add_factors(free, self.operands.found[since:])
        return Amount(number, None if free else unit)

    def _function(self, function: Function, row: Row | None) -> Result:
        name, arguments = function
        if name in _ROUNDINGS or name == "abs":
            number, unit = _amount(self.result(arguments[0], row))
            places = [one.amount for one in arguments[1:2] if isinstance(one, Number)]
            step = Decimal(1).scaleb(-int(places[0]) if places else 0)
            number = abs(number) if name == "abs" else number.quantize(step, _ROUNDINGS[name])
            return Amount(number, unit)
        return self._combined(name, [self.result(argument, row) for argument in arguments])

    def _aggregate(self, aggregate: Aggregate) -> Result:
        selection = select(self._case, aggregate)
        self.selections.append(selection)
        if aggregate.name == "count" or aggregate.term is None or not selection.rows:
            self.operands.found.append(Sourced([selection.listing]))
            if selection.rows or aggregate.name in ("count", "sum"):
                return Amount(Decimal(len(selection.rows)))
            raise broken("matches no row")
        results = [self.result(aggregate.term, row) for row in selection.rows]
        return self._combined(aggregate.name, results)

    def _combined(self, name: str, results: list[Result]) -> Result:
        if name == "count":
            return Amount(Decimal(len(results)))
        if name in ("min", "max"):
            return (min if name == "min" else max)(results, key=_rank)
        total = _amount(reduce(self._add, ((1, result) for result in results[1:]), results[0]))
        return total._replace(number=total.number / len(results)) if name == "mean" else total


def in_unit(amount: Amount, unit: Unit | None) -> Decimal:
    """Return an amount's number in another unit of time. One with no unit is taken as it is."""
    if not (amount.unit and unit):
        return amount.number
    return amount.number * decimal(amount.unit.size) / decimal(unit.size)


def as_instant(result: Result) -> Instant | None:
    """Return a result as a moment, if it is one or could be a Unix time."""
    if isinstance(result, Instant):
        return result
    at = None if result.unit else unix_time(float(result.number))
    return Instant(at, True, True) if at else None


def _is_100(expression: Expression) -> bool:
    return isinstance(expression, Number) and expression.amount == _WHOLE and not expression.unit


def _amount(result: Result) -> Amount:
    if isinstance(result, Instant):
        raise broken("multiplies or rounds a date or a time")
    return result


def _rank(result: Result) -> Decimal:
    if isinstance(result, Amount):
        return in_unit(result, MINUTE)
    return decimal(result.at.replace(tzinfo=result.at.tzinfo or UTC).timestamp())


def _moved(start: Instant, by: Amount) -> Instant:
    """Return a moment that lies a length of time after another. Months go by the calendar."""
    unit = by.unit or (DAY if start.has_day else MINUTE)
    months = by.number * decimal(unit.size) / decimal(MONTH.size)
    if unit.size < MONTH.size or months % 1:
        at = start.at + timedelta(seconds=float(by.number) * unit.size)
        return Instant(at, start.has_day, start.has_time or unit.size < DAY.size)
    year, month = divmod(start.at.year * 12 + start.at.month - 1 + int(months), 12)
    day = min(start.at.day, calendar.monthrange(year, month + 1)[1])
    return start._replace(at=start.at.replace(year, month + 1, day))
