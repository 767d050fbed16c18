"""Where a working's operands come from, and which other numbers it may use to convert units."""

from collections.abc import Iterator, Sequence
from datetime import timedelta, timezone, tzinfo
from decimal import Decimal
from itertools import chain, islice, pairwise
from math import isclose, log
from typing import NamedTuple

from grounded_agent.check.evidence import Fact
from grounded_agent.check.evidence.compare import LARGEST, amounts, unit_of
from grounded_agent.check.evidence.labels import unix_time
from grounded_agent.check.evidence.match import Query
from grounded_agent.check.evidence.records import Listing
from grounded_agent.check.expressions import Moment, Number, Product, Sum
from grounded_agent.check.limits import MAX_CELLS, MAX_MATCHES, MAX_SOURCES, SAMPLE
from grounded_agent.check.rules.aggregates import WorkingError
from grounded_agent.check.rules.case import Citable, Cited
from grounded_agent.check.rules.lookup import Lookup
from grounded_agent.check.rules.reasons import shown
from grounded_agent.check.values import (
    DAY,
    MONEY,
    NUMERIC,
    PERCENT,
    SECOND,
    Day,
    Unit,
    Value,
)
from grounded_agent.types.claims import Source

SCALES = (10**3, 10**6, 10**9)
_EXACT = 1e-9
_USUAL = (7, 12, 24, 30, 52, 60, 100, 365, 1000, 1024, 3600, 86_400, 10**6, 10**9, 2**20, 2**30)
_ROUND = (100, 1000, 10_000, 100_000, 1_000_000)
_LARGEST_COUNT = 400
_MILLISECOND = SECOND._replace(size=0.001)
# What people take a month or a year to be: 30 days, 4 weeks, 52 weeks, 365 days.
_CALENDAR = {30.4375: (28, 29, 30, 31), 4.348: (4,), 52.18: (52,), 365.25: (365, 366, 360)}


class Sourced(NamedTuple):
    """An operand, with the places that it may be from. The likeliest comes first."""

    places: Sequence[Citable]
    unit: Unit | None = None
    """That in which the reply gave it, if it did."""
    is_worked_out: bool = False
    """It is an earlier result, and `places` are all of that one's operands."""
    is_raw: bool = True
    """It is written as the data has it, and so is in the data's unit."""

    @property
    def facts(self) -> list[Fact]:
        return [place for place in self.places if isinstance(place, Fact)]

    @property
    def cited(self) -> Sequence[Citable]:
        return self.places if self.is_worked_out else self.places[:1]

    def units(self, like: Unit | None) -> set[Unit | None]:
        """Return the units that it may be in. `like` tells which dimension to look for."""
        if self.unit or self.is_worked_out or not self.is_raw:
            return {self.unit}
        return {_unit_of(fact, like) for fact in self.facts} or {None}


class Operands:
    """Collects the operands of one working. One that is nowhere raises a `WorkingError`."""

    def __init__(self, case: Lookup, *, prefers_factors: bool) -> None:
        """With `prefers_factors`, a number such as 60 converts even if the data has it too."""
        self._case, self._value, self._prefers_factors = case, case.value, prefers_factors
        self.found: list[Sourced] = []
        self.units: list[Unit] = []
        """Of the lengths of time that were multiplied or divided."""
        self.divides = False
        self.converts = False
        """The working has a factor that changes the unit."""
        self.guesses_a_unit = False
        """That factor, or an operand, holds only for a unit that the data does not name."""
        self._known: dict[Number, Sourced | None] = {}

    def add_number(self, number: Number) -> None:
        is_free = abs(number.amount) in (0, 1)
        if is_free and not number.amount.as_tuple().exponent:  # "1.00" may be a price
            return
        if found := self._find(number):
            self.found.append(found)
        elif not is_free:
            raise _nowhere(number.text)

    def add_cells(self, facts: Sequence[Fact]) -> None:
        self.found += (Sourced([fact]) for fact in facts)

    def add_moment(self, moment: Moment) -> tzinfo | None:
        """Note a date or a time, and return the zone that the data gives it, if any."""
        evidence = self._case.evidence
        today = Sourced([Cited(Source(origin="prompt", value=str(evidence.today)))])
        now = evidence.now and evidence.now.hour * 60 + evidence.now.minute
        values = [Value("date", 0, 0, (Day.of(moment.day),))] if moment.day else []
        if moment.time_of_day:
            values.append(
                Value("time", 0, 0, (moment.time_of_day.hour * 60 + moment.time_of_day.minute,))
            )
        for value in values:
            is_present = (
                moment.day == evidence.today if value.kind == "date" else now in value.readings
            )
            found = self._said(value) or self._held(value) or (today if is_present else None)
            if found is None:
                raise _nowhere(moment.text)
            self.found.append(found)
        self.found += [today] if moment.clock else []
        facts = self.found[-1].facts if moment.time_of_day and self.found[-1].is_raw else []
        zones = {fact.value.zones for fact in facts}
        hours = zones.pop() if len(zones) == 1 else ()
        return timezone(timedelta(hours=hours[0])) if len(hours) == 1 else None

    def is_a_factor(self, number: Number, power: int, product: Product) -> bool:
        """Whether a number in a product is no operand, and so has to convert a unit."""
        if number.unit or abs(number.amount) in (0, 1):
            return False
        if (
            self._prefers_factors
            and number.amount in _USUAL
            and product.factors[0][1] is not number
        ):
            return True
        if number.amount == 100 and self._value.kind == ("money" if power < 0 else "percent"):
            has_it = any(f.cell.field.sort == "count" for f in self._facts(_value_of(number)))
            return not has_it or self._value.kind == "percent"
        sizes = {Decimal(len(part.terms)) for _, part in product.factors if isinstance(part, Sum)}
        if power < 0 and number.amount in sizes:  # the mean of what is written out
            self._known[number] = self._find(number) or Sourced([])
        found = self._find(number)
        if found and power > 0 and found.places and isinstance(found.places[0], Listing):
            return not found.is_worked_out and not self._may_multiply(found.places, product)
        return found is None or (power > 0 and self._is_there_by_chance(number, found, product))

    def _may_multiply(self, lists: Sequence[Citable], product: Product) -> bool:
        """Whether a list's size may multiply: it is named, or the other factor is not in it."""
        others = (self._find(part) for _, part in product.factors if isinstance(part, Number))
        rows = {fact.cell.record.table for one in others if one for fact in one.facts}
        texts = (
            text for message in self._case.evidence.messages[:1] for text in message.contents.texts
        )
        asked = (cell.stems for text in texts for cell in text.sentences[:SAMPLE])
        stems = self._case.wording.sentence.union(*asked)
        return any(
            not stems.isdisjoint(one.stems) or (one.rows[2:] and one.rows[0].table not in rows)
            for one in lists
            if isinstance(one, Listing)
        )

    def _is_there_by_chance(self, number: Number, found: Sourced, product: Product) -> bool:
        """Whether a round multiplier of a large amount only happens to be in the data too."""
        first = product.factors[0][1]
        if number.amount not in _ROUND or first is number or not found.facts:
            return False
        if isinstance(first, Number) and first.amount <= _LARGEST_COUNT:
            return False
        case = self._case
        said = (operand.value.readings[0] for operand in (*case.asked, *case.ledger.operands))
        return number.amount not in said and not any(
            (self._value.kind == "money" and fact.cell.field.sort == "count")
            or not case.wording.sentence.isdisjoint(fact.cell.field.telling_stems)
            for fact in found.facts
        )

    def add_factors(self, free: Sequence[tuple[int, Number]], operands: Sequence[Sourced]) -> None:
        """Accept numbers that together convert these operands' unit, or else raise."""
        factor = 1.0
        for power, number in free:
            factor *= float(min(abs(number.amount), Decimal(LARGEST))) ** power
        known, guessed = self._factors(operands)
        for options in (known, known + guessed):
            products = (a * b for at, a in enumerate(options) for b in (1, *options[:at]))
            if any(_is_about(factor, option) for option in products):
                self.converts = True
                self.guesses_a_unit |= options is not known
                return
        raise _nowhere(free[-1][1].text)

    def _factors(self, operands: Sequence[Sourced]) -> tuple[list[float], list[float]]:
        """Return the factors that the units call for, and those that would need a guess."""
        value, operands = self._value, operands[:MAX_SOURCES]
        units = {unit for one in operands for unit in one.units(value.unit) if unit}
        units.update(self.units)
        known = [factor for unit in units for factor in self._conversions(unit)]
        known += [100] if value.kind == "percent" else []
        has_a_measure = any(unit.dimension in ("mass", "volume", "length") for unit in units)
        known += [1000] if has_a_measure and operands[1:] and self.divides else []  # kg over g
        known += self._case.predicate.bases
        known += (1 / scale for scale in SCALES if value.step > 1)  # "$2.66 million"
        # A rate is for a period, and may be given for another: "€59 a month is €708 a year".
        periods = {*self._case.predicate.periods, *(u for u in units if u.dimension == "duration")}
        periods.update(*(f.cell.field.key.periods for one in operands for f in one.facts[:1]))
        if not (value.unit and value.unit.dimension == "duration"):
            known += {a.size / b.size for a in periods for b in periods if a != b}
        bare = [f for one in operands if one.is_raw for f in one.facts[:1] if _is_bare(f)]
        numbers = [abs(fact.value.readings[0]) for fact in bare]
        prices = [
            n
            for n, f in zip(numbers, bare, strict=True)
            if value.kind == "money" or f.cell.field.is_money
        ]
        has_cents = any(number >= 100 and number % 1 == 0 for number in prices)
        has_a_rate = operands[1:] and any(number <= 100 for number in numbers)  # such as `tax: 19`
        known += [0.01] if has_a_rate and not has_cents else []
        guessed = [0.01] if has_cents or (bare and value.kind == "percent") else []
        guessed += [0.01] if has_cents and has_a_rate else []
        guessed += [1e-6] if has_cents and min(prices) >= 10_000 else []
        if bare and value.unit and value.kind == "quantity" and value.unit.size:
            sizes = (1, 0.001, 60) if value.unit.dimension == "duration" else (1,)
            guessed += (size / value.unit.size for size in sizes if size < value.unit.size)
        return [factor for factor in known if factor not in (0, 1)], guessed

    def _conversions(self, unit: Unit) -> list[float]:
        """Return the factors from an operand's unit to the value's, or to that of a rate."""
        ours = self._value.unit
        if unit is PERCENT:
            return [0.01]
        if ours and ours.dimension == unit.dimension:
            return [unit.size / ours.size] if ours.size else []
        if unit.dimension in ("money", "duration"):
            return [unit.size] if unit.dimension == "money" else []
        return [1000.0**-power for power in range(1, 5)]  # bytes, at a price for each gigabyte

    def _find(self, number: Number) -> Sourced | None:
        if number not in self._known:
            found = (self._said(v) or self._held(v) for v in self._readings(number))
            self._known[number] = next(filter(None, found), None) or self._other(number)
        return self._known[number]

    def _readings(self, number: Number) -> Iterator[Value]:
        """Yield what a number may be in the evidence: 0.85 may stand for 15% off."""
        value = _value_of(number)
        yield value
        amount = abs(number.amount)
        if number.unit is None and 0 < amount < 2:
            for share in (amount, abs(1 - amount)):
                yield Value("percent", 0, 0, (float(share * 100),), PERCENT, _EXACT)

    def _said(self, value: Value) -> Sourced | None:
        """Find a value among those of the reply that have passed."""
        for said in reversed(self._case.ledger.operands):
            ours, theirs = value.readings[0], said.value.readings[0]
            if value.kind in NUMERIC and said.value.kind in NUMERIC:
                unit = said.value.unit
                if value.unit and unit and value.unit.dimension == unit.dimension:
                    theirs = unit.convert(theirs, value.unit)
                elif value.unit and (unit or value.unit is PERCENT):
                    continue
                is_same = isclose(abs(ours), min(abs(theirs), LARGEST), abs_tol=_EXACT)
            elif value.kind == "date" == said.value.kind:
                is_same = bool(theirs.day) and ours.agrees(theirs)
            else:
                is_same = value.kind == said.value.kind and ours in said.value.readings
            if is_same and (said.is_worked_out or not (held := self._held(value))):
                return Sourced(said.cited, said.value.unit, said.is_worked_out, is_raw=False)
            if is_same and held:  # it may also be on the record that this sentence is about
                places = [*said.cited[:1], *held.places]
                is_raw = held.is_raw and held.places[0] in said.cited
                return Sourced(places, None if is_raw else said.value.unit, is_raw=is_raw)
        return None

    def _held(self, value: Value) -> Sourced | None:
        """Find a value in the results, the prompts or the user's words."""
        case = self._case
        facts = sorted(
            self._facts(value),
            key=lambda fact: (
                case.evidence.replacement(fact.cell) is not None,
                case.rules_out(fact.cell.record),
                not (
                    case.subject.reaches(fact.cell.record)
                    or fact.cell.record in case.ledger.records
                ),
            ),
        )
        if case.assertion.tense == "present" and not case.predicate.operations:
            facts = [fact for fact in facts if not case.evidence.replacement(fact.cell)]
        number = value.readings[0]
        is_raw = value.kind not in NUMERIC or any(
            number in map(abs, f.value.readings) for f in facts if f.value.kind in NUMERIC
        )
        return Sourced(facts, is_raw=is_raw) if facts else None

    def _facts(self, value: Value) -> list[Fact]:
        evidence = self._case.evidence
        query, texts = (
            Query(value, evidence),
            [*evidence.prompts, *evidence.retold, *evidence.messages],
        )
        matches = chain(
            query.in_fields(evidence.results),
            query.converted(evidence.results),
            query.in_prose([*evidence.results, *texts]),
        )
        facts = (fact for fact, _ in islice(matches, MAX_MATCHES) if _can_be(value, fact))
        return list(islice(dict.fromkeys(facts), MAX_SOURCES)) or self._arguments(value)

    def _arguments(self, value: Value) -> list[Fact]:
        """Find a value among the arguments of successful calls, unless a curator left it out."""
        evidence = self._case.evidence
        query = Query(value, evidence)
        facts = [fact for fact in query.anywhere(list(evidence.calls)) if _can_be(value, fact)]
        is_hidden = facts and any(any(query.anywhere([whole])) for whole, _ in evidence.withheld)
        # An amount that a model asked for says nothing of a record.
        return [] if is_hidden else [fact for fact in facts if not fact.cell.field.is_money]

    def _other(self, number: Number) -> Sourced | None:
        """Find a number as a list's size, the days of a stay, this year, a basis or minor units."""
        evidence, value = self._case.evidence, _value_of(number)
        if stay := next(self._stays(number.amount), None):
            return Sourced(stay, is_worked_out=True, is_raw=False)
        if lists := [one for one in evidence.listings if one.size == number.amount]:
            return Sourced(lists, is_raw=False)
        if evidence.today and number.amount == evidence.today.year:
            return Sourced([Cited(Source(origin="prompt", value=str(evidence.today)))])
        if any(f.key.has("per") for f in evidence.fields_by_stem.get(str(number.amount), ())):
            return Sourced([], is_raw=False)  # `fee_per_15_min`
        money = Value("money", 0, 0, value.readings, MONEY, 0.01)
        matches = islice(Query(money, evidence).converted(evidence.results), MAX_MATCHES)
        facts = [fact for fact, likeness in matches if likeness == "scaled"]
        if not facts or number.unit or self._value.kind not in ("money", "percent"):
            return None
        self.guesses_a_unit = True
        return Sourced(facts[:MAX_SOURCES], is_raw=False)

    def _stays(self, days: Decimal) -> Iterator[list[Fact]]:
        """Yield the two dates of a record that are this far apart, as those of a stay are."""
        case = self._case
        records = [*case.subject.records()[:SAMPLE], *case.evidence.only_records[:SAMPLE]]
        for record in records if case.value.kind == "money" else ():
            facts = (Fact(v, cell) for cell in record.cells[:MAX_CELLS] for v in cell.plain_values)
            dates = [
                (f.value.readings[0].nearest(None), f) for f in facts if f.value.kind == "date"
            ]
            for (first, one), (last, other) in (
                pairwise(dates) if len(dates) == 2 or DAY in case.predicate.periods else ()
            ):
                if first and last and abs((last - first).days) == days:
                    yield [one, other]


def _value_of(number: Number) -> Value:
    amount = min(abs(number.amount), Decimal(LARGEST))
    reading = int(amount) if amount == amount.to_integral() else float(amount)
    kind = "number" if number.unit is None else "percent" if number.unit is PERCENT else "quantity"
    return Value(kind, 0, 0, (reading,), number.unit, _EXACT)  # type: ignore[arg-type]


def _can_be(value: Value, fact: Fact) -> bool:
    """Whether a fact is exactly this operand. The digits of an id are none."""
    theirs, field = fact.value, fact.cell.field
    if value.kind not in NUMERIC:
        return theirs.kind == value.kind
    if theirs.kind == "date":
        return bool(theirs.readings[0].year == value.readings[0])
    if theirs.kind not in NUMERIC or (field.sort == "id" and not field.key.has("year")):
        return False
    if value.unit is PERCENT and theirs.unit is not PERCENT and field.sort in ("money", "count"):
        return False
    numbers = (n for n, likeness in amounts(value.unit, fact) if likeness != "scaled")
    return any(isclose(abs(number), value.readings[0], abs_tol=_EXACT) for number in numbers)


def _unit_of(fact: Fact, like: Unit | None) -> Unit | None:
    """Return a fact's unit. A Unix time counts in seconds or in milliseconds."""
    unit, number = unit_of(fact, like), fact.value.readings[0]
    if unit is None and fact.value.kind == "number" and unix_time(number):
        return SECOND if number < 10**11 else _MILLISECOND
    return unit


def _is_bare(fact: Fact) -> bool:
    """Whether a fact is a number of which the data says neither the unit nor the scale."""
    is_a_number = fact.value.kind == "number" and fact.cell.field.unit is None
    return is_a_number and fact.cell.field.sort != "count"


def _is_about(factor: float, exact: float) -> bool:
    """Whether a factor is a unit's, as people round it: 2.2 for pounds, or 1,024 for bytes."""
    large, written = (exact, factor) if exact > 1 else (1 / exact, 1 / factor)
    usual = next((ns for n, ns in _CALENDAR.items() if isclose(n, large, rel_tol=1e-3)), ())
    thousands = log(large, 1000)
    usual += (1024 ** round(thousands),) if isclose(thousands, round(thousands)) else ()
    slack = _EXACT if isclose(large, round(large)) else 0.007
    return isclose(written, large, rel_tol=slack) or any(isclose(written, n) for n in usual)


def _nowhere(operand: str) -> WorkingError:
    why = f"has a working with {shown(operand)}, which is not in the data"
    return WorkingError("unknown_operand", why)
