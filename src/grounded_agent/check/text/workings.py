"""Taking workings such as `<<89 - 59>>` out of a stream of text, and parsing them."""

import re
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from typing import Any, Literal, get_args

from grounded_agent.check.expressions import (
    Aggregate,
    Aggregator,
    Clock,
    Column,
    Condition,
    Expression,
    Function,
    Moment,
    Number,
    Product,
    Rounder,
    Sum,
    Working,
)
from grounded_agent.check.languages import LANGUAGES
from grounded_agent.check.limits import MAX_WORKING_CHARS, MAX_WORKING_DEPTH
from grounded_agent.check.text.normalize import fold
from grounded_agent.check.text.words import unit_names
from grounded_agent.check.values import MINUTE, PERCENT

# The words of the notation, which is the same in every language.
Keyword = Literal["where", "and", "or", "in", "contains"]
Conversion = Literal["as", "in", "to"]
Constant = Literal["true", "false", "null"]
Cast = Literal["date", "time", "datetime", "timestamp", "unix", "from_unixtime", "to_date"]
Alias = Literal["avg", "average"]

_OPENING = re.compile(r"<<(?=[^<])")
_CLOSING_OR_LINE_END = re.compile(r">>|(?=\n)")
_WORDS = re.compile(r"<< +[^\W\d](?![^<>\n]*[\d(][^<>\n]*>>)")  # "cout << x", "<< Bonjour >>"
_TOKEN = re.compile(
    r"""\s*(?:(?P<moment>\d{4}-\d\d-\d\d(?:[T ](?=\d\d:))?(?P<time>\d\d:\d\d(?::\d\d(?:\.\d+)?)?
            (?:Z|[+-]\d\d:\d\d(?!\d))?)?|\d\d?:\d\d(?::\d\d)?(?:\ ?[aApP][mM]\b)?)
        |(?P<length>P(?=T?\d)(?:\d{1,4}D)?(?:T(?:\d{1,6}[HMS]){1,3})?\b)
        |[$€£¥]?(?P<number>\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)
            |\d+(?:[.,]\d+)?|\.\d+)(?:\ ?[$€£¥])?
        |(?P<string>"[^"]*"|'[^']*'|\u201c[^\u201d]*\u201d)
        |(?P<word>`[^`]+`|[^\W\d][\w.]*(?:\[\*?\][\w.]*)*)
        |(?P<sign>[<>!=]=|[-+*/()%,=<>\u00d7÷\u2212\u2013≈]))""",
    re.VERBOSE,
)
_SIGNS = {"\u00d7": "*", "÷": "/", "\u2212": "-", "\u2013": "-", "==": "=", "≈": "="}
_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
_NO_UNITS = ("x", *get_args(Keyword), *get_args(Conversion))
_CONSTANTS = dict(zip(get_args(Constant), (True, False, None), strict=True))


class WorkingFilter:
    """Separates a stream into its text and its workings, whatever the chunks."""

    def __init__(self, *, were_asked_for: bool) -> None:
        """If workings were asked for, a broken one is taken out too. Otherwise it is text."""
        self._were_asked_for = were_asked_for
        self._held = ""
        self._is_in_code = False
        """An odd number of backticks has gone by."""
        self._is_skipping = False
        """The rest of a working that was too long is still to come."""

    def feed(self, chunk: str, *, last: bool = False) -> Iterator[str | Working]:
        """Yield the pieces that this chunk decides. With `last`, also what remains."""
        text, at = self._held + chunk, 0
        while at < len(text):
            if self._is_skipping:
                end = _CLOSING_OR_LINE_END.search(text, at)
                at = end.end() if end else max(at, len(text) - (not last))
                self._is_skipping = end is None
                if end is None:
                    break
            opening = _OPENING.search(text, at)
            start = opening.start() if opening else max(at, len(text) - _open_brackets(text, last))
            if start > at:
                self._is_in_code ^= text.count("`", at, start) % 2 == 1
                yield text[at:start]
            at = start
            if at == len(text) or not (opening or last):
                break
            piece = self._piece(text[at : at + MAX_WORKING_CHARS], last)
            if piece is None:
                break
            yield piece
            at += len(piece) if isinstance(piece, str) else piece.length
        self._held = text[at:]

    def _piece(self, text: str, last: bool) -> str | Working | None:
        """Read what begins with "<<". None if that depends on text that is yet to come."""
        close, reopen, is_long = text.find(">>"), text.find("<<", 2), False
        if close > 0 and not 0 < reopen < close:
            working = parse_working(text[2:close])
        elif last or reopen > 0 or len(text) == MAX_WORKING_CHARS:
            body = (text[:reopen] if reopen > 0 else text).partition("\n")[0]
            is_long = len(body) == MAX_WORKING_CHARS
            fault = f"is longer than {MAX_WORKING_CHARS} characters" if is_long else "is not closed"
            working = Working(body[2:].strip(), len(body) - is_long, fault=fault)
        else:
            return None
        if working.fault and (not self._were_asked_for or self._is_in_code or _WORDS.match(text)):
            return text[:2]
        self._is_skipping = is_long
        return working


def without_workings(text: str) -> str:
    """Return a whole text less its workings, the broken ones included."""
    pieces = WorkingFilter(were_asked_for=True).feed(text, last=True)
    return "".join(piece for piece in pieces if isinstance(piece, str))


def _open_brackets(text: str, last: bool) -> int:
    """Count the characters at the end that may open a working."""
    return 2 if text.endswith("<<") else int(text.endswith("<") and not last)


def parse_working(body: str) -> Working:
    """Parse what stands between the brackets. It is never passed to `eval`."""
    parser = _Parser(body)
    try:
        expression = parser.whole()
    except _Fault as fault:
        rest = " ".join(body[parser.end :].split())[:20]
        unread = f'cannot be read at "{rest}"' if rest else "is incomplete"
        return Working(body.strip(), len(body) + 4, fault=str(fault) or unread)
    return Working(body[: parser.end].strip(), len(body) + 4, expression)


class _Fault(ValueError):
    """A working cannot be parsed. With no message, that is for the token ahead."""


class _Parser:
    """A recursive-descent parser, which reads one token ahead."""

    def __init__(self, text: str) -> None:
        self._text, self._depth, self._is_in_rows = text, 0, False
        self._kind, self._token, self._next = "", "", 0
        self.end = 0
        """Where the tokens that have been read end."""

    def _advance(self) -> str:
        """Move to the next token, and return the one before it."""
        before, self.end = self._token, self._next
        match = _TOKEN.match(self._text, self._next)
        if match is None and self._text[self._next :].strip():
            raise _Fault
        self._kind = (match and match.lastgroup) or ""
        self._token = _SIGNS.get(match[self._kind], match[self._kind]) if match else ""
        self._next = match.end() if match else self._next
        return before

    def _takes(self, token: Keyword | str) -> bool:
        return self._token.lower() == token and bool(self._advance())

    def _expect(self, token: str) -> None:
        if not self._takes(token):
            raise _Fault

    def whole(self) -> Expression:
        self._advance()
        expression = self._sum()
        if self._token.lower() in get_args(Conversion):  # "as date" only names the result's kind
            while self._kind == "word":
                self._advance()
        if self._token not in ("", "="):  # what follows "=" is the writer's own result
            raise _Fault
        return expression

    def _sum(self) -> Expression:
        self._depth += 1
        if self._depth > MAX_WORKING_DEPTH:
            raise _Fault(f"has more than {MAX_WORKING_DEPTH} levels of brackets")
        terms = [(1, self._product())]
        while self._token in ("+", "-"):
            terms.append((1 if self._advance() == "+" else -1, self._product()))
        self._depth -= 1
        return Sum(terms) if terms[1:] else terms[0][1]

    def _product(self) -> Expression:
        factors = [(1, self._signed())]
        while self._token in ("*", "/", "x"):
            factors.append((-1 if self._advance() == "/" else 1, self._signed()))
        return Product(factors) if factors[1:] else factors[0][1]

    def _signed(self) -> Expression:
        is_negative = self._token in ("+", "-") and self._advance() == "-"
        atom = self._atom()
        if is_negative and isinstance(atom, Number):
            return atom._replace(amount=-atom.amount)
        return Sum([(-1, atom)]) if is_negative else atom

    def _atom(self) -> Expression:
        if self._kind == "number":
            return self._number()
        if self._kind == "moment":
            return _moment(self._advance())
        if self._kind == "length":
            return _iso_duration(self._advance())
        if self._token.lower() in get_args(Cast) and self._is_before_a_bracket():
            self._advance()  # `date(…)` only names the result's kind
        if self._takes("("):
            inner = self._sum()
            self._expect(")")
            return inner
        name: Any = self._token.lower()
        if self._kind == "word" and self._is_before_a_bracket():
            self._advance()
            return self._call("mean" if name in get_args(Alias) else name)
        if name in get_args(Clock):
            return Moment(self._advance(), clock=name)
        if self._is_in_rows:
            return self._column()
        raise _Fault

    def _is_before_a_bracket(self) -> bool:
        return self._text[self._next :].lstrip().startswith("(")

    def _number(self) -> Number:
        text = self._advance()
        is_grouped = re.fullmatch(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?", text)
        digits = text.replace(".", "") if "," in text and not is_grouped else text
        amount = Decimal(digits.replace(",", "" if is_grouped else "."))
        if self._takes("%"):
            return Number(f"{text}%", amount, PERCENT)
        is_a_unit = self._kind == "word" and self._token.lower() not in _NO_UNITS
        units = (unit_names(language).get(fold(self._token)) for language in LANGUAGES)
        unit = next(filter(None, units), None) if is_a_unit else None
        if unit is None:
            return Number(text, amount)
        text = f"{text} {self._advance()}"
        return Number(text, amount, unit if unit.dimension == "duration" else None)

    def _call(self, name: Any) -> Expression:
        """Read a function's arguments, which are values or else fields of a list."""
        if name not in (*get_args(Aggregator), *get_args(Rounder)):
            raise _Fault("has an unknown function")
        self._expect("(")
        has_values = self._kind in ("number", "moment") or self._token in ("(", "-")
        has_values = has_values or self._token.lower() in (*get_args(Aggregator), *get_args(Clock))
        if name in get_args(Aggregator) and not (has_values and self._lists_values()):
            called: Expression = self._aggregate(name)
        else:
            arguments = [self._sum()]
            while self._takes(","):
                arguments.append(self._sum())
            called = Function(name, arguments)
        self._expect(")")
        return called

    def _lists_values(self) -> bool:
        """Whether the arguments ahead name no field, as in `max(89, 59)`."""
        state = dict(vars(self))
        try:
            self._sum()
        except _Fault:
            return False
        finally:
            vars(self).update(state)
        return True

    def _aggregate(self, name: Aggregator) -> Aggregate:
        if self._is_in_rows:
            raise _Fault
        self._is_in_rows = True
        is_bare = self._takes("*") or self._token.lower() in (")", *get_args(Keyword))
        term = None if is_bare else self._sum()
        alternatives = []
        if isinstance(term, Column) and self._is_at_a_comparison():  # `count(status = "open")`
            alternatives, term = self._alternatives(term), None
        elif self._takes("where"):
            alternatives = self._alternatives(self._column())
        if term is None and name != "count":
            raise _Fault
        self._is_in_rows = False
        return Aggregate(name, term, alternatives)

    def _is_at_a_comparison(self) -> bool:
        return self._token.lower() in (*_COMPARISONS, *get_args(Keyword)[3:])

    def _column(self) -> Column:
        if self._kind == "string":
            return Column(self._advance()[1:-1])
        words = []
        while self._kind == "word" and self._token.lower() not in get_args(Keyword):
            words.append(self._advance().strip("`"))
        if not words:
            raise _Fault
        return Column(" ".join(words))

    def _alternatives(self, column: Column) -> list[list[Condition]]:
        """Read conditions that "and" and "or" join. The first one's column has been read."""
        done: list[list[Condition]] = []
        open_: list[list[Condition]] = [[]]
        while True:
            choices = self._conditions(column)
            open_ = [[*so_far, choice] for so_far in open_ for choice in choices]
            if len(open_) > MAX_WORKING_CHARS:
                raise _Fault("has too many conditions")
            if self._takes("or"):
                done, open_ = done + open_, [[]]
            elif not self._takes("and"):
                return done + open_
            column = self._column()

    def _conditions(self, column: Column) -> list[Condition]:
        """Read one comparison. `in (…)` gives a condition for each of its choices."""
        if self._takes("contains"):
            return [Condition(column, "~", self._constant())]
        if self._takes("in"):
            self._expect("(")
            choices = [self._constant()]
            while self._takes(","):
                choices.append(self._constant())
            self._expect(")")
            return [Condition(column, "=", choice) for choice in choices]
        if self._token not in _COMPARISONS:
            return [Condition(column, "=", True)]
        return [Condition(column, self._advance(), self._constant())]

    def _constant(self) -> str | bool | Number | Moment | None:
        if self._token.lower() in _CONSTANTS:
            return _CONSTANTS[self._advance().lower()]
        if self._kind == "string":
            text = self._advance()[1:-1]
            token = _TOKEN.fullmatch(text)
            return _moment(text.strip()) if token and token["moment"] else text
        constant = self._signed()
        if isinstance(constant, Column | Number | Moment):
            return constant.name if isinstance(constant, Column) else constant
        raise _Fault


def _iso_duration(text: str) -> Number:
    seconds = {"D": 86_400, "H": 3600, "M": 60, "S": 1}
    total = sum(int(count) * seconds[unit] for count, unit in re.findall(r"(\d+)(\w)", text))
    return Number(text, Decimal(total) / 60, MINUTE)


def _moment(text: str) -> Moment:
    has_day = text[4:5] == "-"
    clock, half = (text[11:] if has_day else text).lower(), ""
    if clock.endswith("m"):
        clock, half = clock[:-2].strip(), clock[-2]
    try:
        day = date.fromisoformat(text[:10]) if has_day else None
        at = time.fromisoformat(clock.upper().zfill(5 if len(clock) < 6 else 8)) if clock else None
    except ValueError:
        raise _Fault("has a date or a time that does not exist") from None
    if at and half:
        at = at.replace(hour=at.hour % 12 + 12 * (half == "p"))
    return Moment(text, day, at)
