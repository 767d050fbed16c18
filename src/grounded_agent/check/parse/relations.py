"""Finding the relations that a sentence states: superlatives, comparisons, "all", and absence."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from grounded_agent.check.assertions import (
    Absent,
    Against,
    Assertion,
    Compares,
    Direction,
    Extreme,
    Has,
    IsOneOf,
    Quantifies,
    Scope,
    Side,
    Way,
    Which,
)
from grounded_agent.check.evidence import Evidence, Field
from grounded_agent.check.evidence.calls import Call
from grounded_agent.check.evidence.echoes import reports_an_error
from grounded_agent.check.languages import DEFAULT, Cue, Language
from grounded_agent.check.languages.language import Role
from grounded_agent.check.lazy import lazy
from grounded_agent.check.limits import MAX_CELLS, SAMPLE
from grounded_agent.check.parse.clauses import Clause, Clauses
from grounded_agent.check.parse.context import Topic
from grounded_agent.check.parse.mentions import Mention, Mentions, tells_its_row
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.subjects import ANY_RECORD, Referent
from grounded_agent.check.text.normalize import words_of
from grounded_agent.check.text.words import key_stems, read_key, stems_of
from grounded_agent.check.values import NUMERIC, Span, Value

_CHANGES: set[Role] = {"rise", "fall", "up", "down"}
_PREPOSITIONS: set[Role] = {"above", "below", "before", "after"}
_DIRECTIONS: set[Role] = {"less", "more", *_CHANGES, *_PREPOSITIONS}
_QUANTIFIERS: set[Role] = {"all", "both", "none", "any", "only"}
_RELATIONS: set[Role] = {"least", "most", "absent", "unfound", *_DIRECTIONS, *_QUANTIFIERS}
_LEVELS: set[Role] = {"to", "at"}
_HIGH: set[Role] = {"most", "more", "rise", "up", "above", "after"}
_MOST_RELATIONS, _MOST_WORDS, _LINES_KEPT = 4, 120, 20
_MESSAGES_READ, _CHARS_READ, _LONGEST_LABEL = 3, 1000, 40
_NEAR = 4  # words
_YEARS = range(1900, 2100)


class _Mark(NamedTuple):
    start: int
    end: int
    roles: set[Role]
    scale: str


def _phrases_in(words: list[str], language: Language) -> Iterator[tuple[range, set[Role], str]]:
    """From left to right, the longest phrases that have a role, with their scale."""
    phrases, since = language.relations.phrases, 0
    for at, word in enumerate(words):
        for phrase in phrases.get(word, ()) if at >= since else ():
            if words[at : at + len(phrase.words)] == phrase.words:
                since = at + len(phrase.words)
                yield range(at, since), phrase.roles, phrase.scale
                break


@cache
def _openers(language: Language) -> frozenset[str]:
    """The words without which a sentence has no relation, but for a way."""
    phrases = (phrase for alike in language.relations.phrases.values() for phrase in alike)
    return frozenset(
        max(phrase.words, key=lambda word: (word not in language.function, len(word)))
        for phrase in phrases
        if phrase.roles & _RELATIONS
    )


class Relations:
    """For one reply. It remembers the lines of lists, since later sentences may refer to them."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.lead_in: Sentence | None = None
        self.lines: list[Sentence] = []
        self.named = ANY_RECORD
        """What the last sentence named."""

    def find(
        self,
        clauses: Clauses,
        found: Mentions,
        inherited: Topic,
        others: Sequence[Assertion[Any]],
        make: Callable[..., Assertion[Any]],
    ) -> Iterator[Assertion[Any]]:
        sentence = clauses.sentence
        is_prose = sentence.is_understood and sentence.passage.form != "json"
        if is_prose and not sentence.asks and len(sentence.words) <= _MOST_WORDS:
            reader = _Reader(self, clauses, found, inherited, others, make)
            for span, predicate in reader.relations():
                if reader.is_stated(span[0], predicate):
                    yield make(span, "relation", predicate)
        self.named = clauses.all[-1].subject
        if sentence.passage.form == "heading" or sentence.text.rstrip().endswith(":"):
            self.lead_in = sentence
        elif sentence.passage.form in ("item", "row") and sentence.values and not found.names:
            self.lines = [*self.lines[-_LINES_KEPT:], sentence]

    @lazy
    def asked(self) -> list[list[str]]:
        """The words of the user's last messages."""
        messages = self.evidence.messages[:_MESSAGES_READ]
        return [words_of(str(message.data)[:_CHARS_READ]) for message in messages]

    def failed_tool(self, things: frozenset[str], asked: frozenset[str]) -> str | None:
        """The name of a tool for these things, if no call of any such tool has worked.

        If the user asked about them and no tool is named for them, any tool may be for them.
        """
        calls = [c for c in self.evidence.log.calls if things & read_key(c.name).stems]
        calls = calls or (list(self.evidence.log.calls) if things <= asked else [])
        is_unknown = calls and all(map(_has_broken, calls)) and not calls[-1].is_earlier
        return calls[-1].name if is_unknown else None


class _Reader:
    """Reads the relations of one sentence."""

    def __init__(
        self,
        reply: Relations,
        clauses: Clauses,
        found: Mentions,
        inherited: Topic,
        others: Sequence[Assertion[Any]],
        make: Callable[..., Assertion[Any]],
    ) -> None:
        self._reply, self._clauses, self._sentence = reply, clauses, clauses.sentence
        self._found, self._inherited, self._others = found, inherited, others
        self._language, self._make = clauses.sentence.language, make

    def relations(self) -> Iterator[tuple[Span, Any]]:
        if len(self._others) + len(self._found.labels) > 1:
            yield from self._ways()
        if _openers(self._language).isdisjoint(self._sentence.words):
            return
        for mark in [mark for mark in self._marks if mark.roles & _RELATIONS][:_MOST_RELATIONS]:
            if predicate := self._relation(mark):
                yield (mark.start, mark.end), predicate

    def _relation(self, mark: _Mark) -> Absent | Quantifies | Extreme | Direction | None:
        if mark.roles & {"absent", "unfound"}:
            return self._absence(mark)
        if mark.roles & _QUANTIFIERS:
            return self._quantifier(mark)
        if self._clauses.at(mark.start).is_negated(mark.start):
            return self._unbeaten(mark)
        return self._extreme(mark) if self._is_superlative(mark) else self._direction(mark)

    def is_stated(self, position: int, predicate: object) -> bool:
        """Whether the reply vouches for a relation, as it does for "you would pay €5 more".

        A word such as "budget" quotes the user's value, but what is under it is stated.
        """
        sentence, clause = self._sentence, self._clauses.at(position)
        if clause.mood == "possible":
            return isinstance(predicate, Direction) and predicate.gap is not None
        scope = clause.scope_start, clause.end
        if clause.mood != "quoted" or sentence.has(Cue.IF | Cue.CAN, *scope):
            return clause.mood in ("stated", "confirmed")
        quotes = sentence.find(Cue.QUOTE, *scope)
        return bool(quotes) and all(self._find("bound", *span) for span in quotes)

    # The parts of the sentence

    @lazy
    def _values(self) -> list[Value]:
        values = (value for clause in self._clauses.all for value in clause.values)
        return [
            value
            for value in values
            if not (value.is_ordinal and value.is_spelled and value.is_ambiguous)
        ]

    @lazy
    def _names(self) -> list[Mention]:
        """The names, ids and labels that pick records."""
        anchors = [name for clause in self._clauses.all for name in clause.names]
        labels = filter(tells_its_row, self._found.labels)
        return list(dict.fromkeys([*anchors, *self._found.names, *labels]))

    @lazy
    def _taken(self) -> set[int]:
        """The words of names and values."""
        parts: list[Mention | Value] = [*self._names, *self._values]
        return {at for part in parts for at in self._sentence.between(part.start, part.end)}

    @lazy
    def _marks(self) -> list[_Mark]:
        sentence = self._sentence
        return [
            _Mark(sentence.starts[run[0]], sentence.ends[run[-1]], roles, scale)
            for run, roles, scale in _phrases_in(sentence.words, self._language)
            if self._taken.isdisjoint(run) or "narrow" in roles
        ]

    def _find(self, role: Role, start: int, end: int) -> list[_Mark]:
        return [m for m in self._marks if role in m.roles and start <= m.start and m.end <= end]

    def _words_apart(self, start: int, end: int) -> int:
        return len(self._sentence.between(start, end))

    def _leads(self, role: Role, position: int) -> bool:
        """Whether a phrase with this role stands right before the position."""
        return any(not self._words_apart(m.end, position) for m in self._find(role, 0, position))

    def _stems(self, start: int, end: int, *, with_names: bool = False) -> frozenset[str]:
        """Of the words in a span that have no role, and are in no value."""
        sentence = self._sentence
        parts: list[_Mark | Value] = [m for m in self._marks if "bound" not in m.roles]
        parts += self._values
        used = {at for part in parts for at in sentence.between(part.start, part.end)}
        used |= set() if with_names else self._taken
        free = [at for at in sentence.between(start, end) if at not in used]
        if self._language.is_unspaced:  # a run of characters counts as one word
            known = self._reply.evidence.key_stems
            runs = [at for at in free if at - 1 not in free or sentence.stems[at] in known]
            free = [at for at in runs if at + 1 in free]
        return frozenset(sentence.stems[at] for at in free if sentence.is_content(at))

    def _side(self, start: int, end: int) -> Side:
        names = [name for name in self._names if start <= name.start < end]
        starts = {name.start for name in names}
        values = [v for v in self._values if start <= v.start < end and v.start not in starts]
        if not names:
            values += self._values_of_a_line(self._sentence.text[start:end])
        subject = ANY_RECORD.with_named([name.referent for name in names])
        return Side(subject, values, self._stems(start, end))

    def _values_of_a_line(self, text: str) -> list[Value]:
        """Those of the earlier line whose label the text repeats, such as a translated name."""
        labels = {
            line.text.strip(" |").split("|")[0].split(":")[0].strip(): line
            for line in self._reply.lines
        }
        said = [label for label in labels if 1 < len(label) < _LONGEST_LABEL and label in text]
        return list(labels[said[0]].values) if len(said) == 1 else []

    def _following(self, clause: Clause, count: int = 1) -> list[Clause]:
        start = self._clauses.index(clause.start) + 1
        return self._clauses.all[start : start + count]

    def _with_gloss(self, clause: Clause) -> int:
        """Where the clause ends, with the short clause after it that only adds a value."""
        after = self._following(clause)
        is_a_gloss = any(
            gloss.values
            and gloss.is_an_item
            and not (gloss.names or gloss.has(Cue.AND | Cue.BUT))
            and self._sentence.text[gloss.start] != ")"
            for gloss in after
        )
        return after[0].end if is_a_gloss else clause.end

    def _says_something(self, clause: Clause) -> bool:
        return bool(clause.names or clause.values or self._stems(*_span(clause)))

    def _spoken_of(self, position: int) -> Side:
        """What stands before a position in its clause, or else what the clause refers back to."""
        at = self._clauses.index(position)
        clause = self._clauses.all[at]
        start = clause.start
        if at > 1 and self._sentence.text[start] == ")":  # "Storage (€5) costs"
            start = self._clauses.all[at - 2].start
        own = self._side(start, position)
        has_a_pronoun = self._sentence.has(Cue.PRONOUN, clause.start, position)
        is_dated = any(value.kind == "date" for value in own.values)
        is_a_second_verb = (  # "Halo is cheap and arrives sooner"
            len(own.stems) == 1
            and self._sentence.has(Cue.AND, start, position)
            and not self._sentence.has(Cue.THE | Cue.COPULA, start, position)
        )
        if own.subject or ((own.stems or is_dated) and not (has_a_pronoun or is_a_second_verb)):
            return own
        if not at:
            return own._replace(subject=self._inherited.names) if has_a_pronoun else own
        earlier = [c for c in self._clauses.all[:at] if self._says_something(c)]
        others = [c for c in earlier if c.has(Cue.UNLIKE)]  # "than Drift"
        earlier = [c for c in earlier if c not in others]
        if not earlier:
            return own
        since = ([c for c in earlier[-2:] if c.names] or earlier)[-1].start
        side = self._side(since, min([position, *(c.start for c in others if c.start > since)]))
        return side._replace(subject=side.subject or earlier[-1].subject.sure)

    def _narrows(self, start: int, end: int) -> bool:
        return any(start <= mark.start and mark.end <= end for mark in self._conditions)

    @lazy
    def _conditions(self) -> list[_Mark]:
        """The words that set a condition, as those of "€5 per month" and "€5, so" do not."""
        ends, sentence = {value.end + 1 for value in self._values}, self._sentence
        return [
            mark
            for mark in self._marks
            if "narrow" in mark.roles or ("qualify" in mark.roles and mark.start not in ends)
            if not sentence.has(Cue.BUT, mark.start, mark.end)
            or not (sentence.opens(mark.start) or any(end <= mark.start for end in ends))
        ]

    def _scope(self, *spans: Span) -> Scope:
        sentence, reply = self._sentence, self._reply
        said = [*reply.asked, *([reply.lead_in.words] if reply.lead_in else [])]
        roles = {
            role
            for words in said
            for _, found, _ in _phrases_in(words, self._language)
            for role in found
        }
        limits = (one for one in self._others if isinstance(one.predicate, Compares))
        is_narrowed = any(
            self._narrows(start, end) or sentence.has(Cue.NOT, start, end) for start, end in spans
        )
        function = self._language.function
        stems = [frozenset(stems_of([w for w in words if w not in function])) for words in said]
        return Scope(
            stems=frozenset().union(*(self._stems(*span, with_names=True) for span in spans)),
            values=[v for v in self._values if any(a <= v.start < b for a, b in spans)],
            context=frozenset().union(*stems),
            asked=stems[0] if reply.asked else frozenset(),
            is_narrowed=is_narrowed or any(a <= x.start < b for x in limits for a, b in spans),
            is_of_those_shown=bool(self._find("shown", 0, len(sentence.text))),
            may_be_narrowed="narrow" in roles,
            was_asked_for=not roles.isdisjoint(("least", "most")),
            is_in_the_datas_language=self._language is DEFAULT,
        )

    # Superlatives

    def _is_superlative(self, mark: _Mark) -> bool:
        if not mark.roles & {"least", "most"}:
            return False
        if not mark.roles & {"less", "more"}:
            return True
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        verbs = sentence.find(Cue.COPULA, clause.start, mark.start)
        since = verbs[-1][1] if verbs else clause.start
        return sentence.has(Cue.THE, since, mark.start) and not self._gap(mark)

    def _extreme(self, mark: _Mark) -> Extreme | None:
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        is_counted = mark.scale == "turn" and any(v.start == mark.end + 1 for v in clause.values)
        if is_counted or self._narrows(0, mark.start) or clause.has(Cue.UNLIKE):
            return None  # "the next 3 days", "the second cheapest", "than the cheapest"
        asked = {word for words in self._reply.asked[:1] for word in words}
        if "echo" in mark.roles and not asked.issuperset(sentence.words_in(mark.start, mark.end)):
            return None  # "the first option"
        holder, phrase = self._holder(mark)
        if "loose" in mark.roles and (holder.subject or holder.stems):
            return None  # "team prices start at"
        if self._is_in_a_list(clause):
            return None  # "Halo and Drift are the cheapest"
        fronted = self._fronted(clause, holder)
        nouns = sentence.nouns_after(mark.end)
        tail = sentence.ends[nouns[-1]] if nouns else mark.end, phrase[1]
        apart = [] if self._language.is_unspaced else [tail, *fronted]
        conditions = frozenset().union(*(self._stems(*span, with_names=True) for span in apart))
        scope = self._scope(phrase, *fronted)._replace(conditions=conditions - self._owned(clause))
        stems = frozenset(sentence.content(mark.start, mark.end))
        if mark.scale == "merit":  # only its noun can make it a matter of fact: "the best rate"
            stems = frozenset(sentence.stems[at] for at in nouns)
        return Extreme(mark.scale, "most" in mark.roles, holder, scope, stems)

    def _unbeaten(self, mark: _Mark) -> Extreme | None:
        """Read "there is nothing cheaper" as "it is the cheapest"."""
        end = len(self._sentence.text)
        if not (mark.roles & {"less", "more"} and self._leads("nothing", mark.start)):
            return None
        start = self._clauses.at(mark.start).start
        thans = self._find("than", mark.end, end)
        holder = self._side(thans[0].end, end) if thans else Side(self._reply.named)
        scope = self._scope((0, start), (mark.end, thans[0].start if thans else end))
        scope = scope._replace(conditions=scope.stems)
        return Extreme(mark.scale, "more" in mark.roles, holder, scope, frozenset())

    def _is_in_a_list(self, clause: Clause) -> bool:
        """Whether an "and" or a comma joins one of the clause's names to a like name beside it."""
        at = self._clauses.index(clause.start)
        beside = (c for c in self._clauses.all[max(0, at - 1) : at + 2] if c is not clause)
        names = [
            name for c in beside if c.is_an_item and not self._stems(*_span(c)) for name in c.names
        ]
        return any(
            one.referent.is_alternative_to(own.referent) for one in names for own in clause.names
        )

    def _holder(self, mark: _Mark) -> tuple[Side, Span]:
        """What the superlative is said of, and the span of its own phrase."""
        clause, until = self._clauses.at(mark.start), self._first_after(mark)
        end, verbs = self._with_gloss(clause), self._verbs(clause)
        own = self._side(mark.end, end)
        if before := [stop for _, stop in verbs if stop <= mark.start]:  # "Halo is the cheapest"
            first = self._spoken_of(before[-1])
            holder = Side(first.subject or own.subject, [*first.values, *own.values], first.stems)
            is_an_object = self._is_an_object(before[-1], mark)
            return Side() if is_an_object else holder, (before[-1], clause.end)
        first = self._side(clause.start, mark.start)
        if (
            first.subject
            and len(first.stems) == 1
            and not (verbs or own.subject or self._sentence.nouns_after(mark.end))
        ):
            return first._replace(values=own.values), (mark.start, clause.end)  # "Halo costs least"
        if self._is_an_object(clause.start, mark) and not first.subject:
            return Side(), (clause.start, clause.end)  # "sorted from cheapest: Halo"
        if verbs:  # "the cheapest that is open is Halo"
            start, stop = next((verb for verb in verbs[::-1] if verb[0] < until), verbs[0])
            first_name = min((n.start for n in clause.names if n.start >= stop), default=stop)
            is_direct = not self._side(stop, first_name).stems or self._language.is_unspaced
            is_direct = is_direct or bool(self._side(first_name, end).values)
            return self._side(clause.start, end if is_direct else first_name), (clause.start, start)
        if own.subject or own.values:  # "the cheapest costs €5"
            is_direct = own.values or self._words_apart(mark.end, until) < 3
            return self._side(clause.start, end) if is_direct else Side(), (clause.start, until)
        return self._apposed(mark), (mark.start, clause.end)  # "Halo, the cheapest"

    def _verbs(self, clause: Clause) -> list[Span]:
        """Each "is" and "has" in the clause, and a label's colon."""
        sentence, start, end = self._sentence, clause.start, clause.end
        possessives = {name.end + 1 for name in self._names}
        verbs = [
            (a, b)
            for a, b in sentence.find(Cue.COPULA, start, end)
            if a not in possessives or b - a > 1
        ]
        verbs += [(mark.start, mark.end) for mark in self._find("has", start, end)]
        colon = sentence.text.find(": ", start, end)
        return sorted([*verbs, (colon, colon + 1)] if colon >= 0 else verbs)

    def _fronted(self, clause: Clause, holder: Side) -> list[Span]:
        """The clauses beside this one that may set a condition: "For teams, ...", "... if you"."""
        sentence, first = self._sentence, self._clauses.all[0]
        after = self._following(clause)
        found = [c for c in after if c.has(Cue.IF | Cue.NOT) and not c.has(Cue.BUT | Cue.AND)]
        is_a_subject = sentence.opens_with(Cue.THE | Cue.PRONOUN | Cue.YES)
        has_a_preposition = sentence.words[0] in self._language.function and not is_a_subject
        has_a_preposition = has_a_preposition or bool(self._find("among", *_span(first)))
        is_apart = first is clause or self._verbs(first) or clause.has(Cue.AND | Cue.BUT)
        has_the_holder = any(name.referent in holder.subject for name in first.names)
        spans = list(map(_span, found))
        if has_a_preposition and not (is_apart or has_the_holder):
            # In "I'd take the Halo, our lightest at 2 kg", the value picks the row that is named.
            names_a_row = any(len(name.referent.records) == 1 for name in first.names)
            spans += [] if names_a_row and not holder.subject else [_span(first)]
        return spans

    def _owned(self, clause: Clause) -> set[str]:
        """The stems of the nouns after "your", which narrow nothing: "on your account"."""
        sentence = self._sentence
        owners = self._find("own", *_span(clause)) if not self._language.is_unspaced else []
        return {sentence.stems[at] for m in owners for at in sentence.nouns_after(m.end)[:1]}

    def _is_an_object(self, since: int, mark: _Mark) -> bool:
        """Whether a preposition stands before it: "it is close to the cheapest"."""
        sentence = self._sentence
        spans = sentence.find(
            Cue.THE | Cue.COPULA | Cue.AND | Cue.BUT | Cue.PRONOUN, since, mark.start
        )
        spans += [(m.start, m.end) for m in self._marks if m.roles & {"own", "filler"}]
        others = {at for span in spans for at in sentence.between(*span)}
        words = (
            sentence.words[at] for at in sentence.between(since, mark.start) if at not in others
        )
        return bool(
            self._find("among", since, mark.start)
        ) or not self._language.function.isdisjoint(words)

    def _first_after(self, mark: _Mark) -> int:
        """Where the first name or value after the mark starts, or else its clause ends."""
        parts: list[Mention | Value] = [*self._names, *self._values]
        starts = [part.start for part in parts if part.start >= mark.end]
        return min([*starts, self._clauses.at(mark.start).end])

    def _apposed(self, mark: _Mark) -> Side:
        """What a superlative with no verb stands beside."""
        at = self._clauses.index(mark.start)
        clause = self._clauses.all[at]
        since = max([clause.start, *(n.end for n in clause.names if n.end <= mark.start)])
        is_bare = not (self._stems(since, mark.start) or self._is_an_object(since, mark))
        if self._language.is_unspaced or (is_bare and since > clause.start):
            return self._spoken_of(mark.start)
        if not is_bare or clause.has(Cue.AND | Cue.BUT):
            return Side()
        if following := [c for c in self._following(clause) if c.names and c.is_an_item]:
            return self._side(*_span(following[0]))
        return self._spoken_of(mark.start) if at else Side()

    # Comparisons and changes

    def _gap(self, mark: _Mark) -> Value | None:
        """The amount right before the mark, or just after it: "€30 more", "up by 5%"."""
        amounts = filter(self._may_be_a_gap, self._clauses.at(mark.start).values)
        for value in amounts:
            if value.end <= mark.start and self._words_apart(value.end, mark.start) <= 1:
                if not self._sentence.has(Cue.COPULA, value.end, mark.start):
                    return value
            elif value.start >= mark.end and not mark.roles & _PREPOSITIONS:
                between = mark.end, value.start
                is_apart = self._find("than", *between) or self._find("to", *between)
                is_apart = is_apart or self._sentence.find(Cue.THE, *between)  # "of the two"
                is_near = self._words_apart(*between) <= 2 and not is_apart
                if is_near or self._leads("by", value.start):
                    return value
        return None

    def _may_be_a_gap(self, value: Value) -> bool:
        is_a_year = (
            value.kind == "number" and value.readings[0] in _YEARS and value.end - value.start == 4
        )
        is_an_end = self._is_old(value) or any(self._leads(r, value.start) for r in _LEVELS)
        return value.kind in NUMERIC and not (
            value.is_ordinal or value.is_ending or is_a_year or is_an_end
        )

    def _is_old(self, value: Value) -> bool:
        """Whether "from" leads the value. That word may end the mark itself: "up from"."""
        since = self._language.relations.phrases.get(self._sentence.word_before(value.start), ())
        return any("since" in phrase.roles and not phrase.words[1:] for phrase in since)

    def _compares(self, mark: _Mark, gap: Value | None) -> bool:
        """Whether the word compares here, and compares the data's own figures."""
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        is_of_a_rank = not key_stems("rank").isdisjoint(sentence.stems)
        if is_of_a_rank or self._find("inverse", *_span(clause)) or not mark.roles & _DIRECTIONS:
            return False
        if gap:
            return gap.kind == "quantity" or not mark.roles & {"before", "after"}
        if "loose" in mark.roles:
            return bool(self._find("bound", mark.end, clause.end))
        others = (m for m in self._conditions if m is not mark)
        conditions = (m for m in others if m.start >= clause.start or not m.roles & _DIRECTIONS)
        conditions = (m for m in conditions if m.start < clause.end or "more" not in m.roles)
        return bool(mark.roles & _CHANGES) or all(
            sentence.has(Cue.SUM, m.start, m.end) and m.start > mark.end for m in conditions
        )

    def _direction(self, mark: _Mark) -> Direction | None:
        gap = self._gap(mark)
        if not self._compares(mark, gap):
            return None
        sides = self._change(mark, gap) if mark.roles & _CHANGES else self._comparison(mark, gap)
        if sides is None:
            return None
        ours, (start, end) = sides
        theirs = self._side(start, end)
        ours, theirs = (
            side._replace(values=[v for v in side.values if v is not gap])
            for side in (ours, theirs)
        )

        nouns = self._sentence.nouns_after(mark.end) if mark.roles & {"less", "more"} else []
        return Direction(
            mark.scale or ("time" if mark.roles & {"before", "after"} else "amount"),
            bool(mark.roles & _HIGH),
            ours,
            theirs,
            self._stems(mark.end, self._sentence.ends[nouns[-1]]) if nouns else frozenset(),
            gap,
            self._against(mark, start, end),
            self._sentence.has(Cue.SUM, start, end),
        )

    def _against(self, mark: _Mark, start: int, end: int) -> Against:
        """The span is that of the other side."""
        if mark.roles & _CHANGES:
            is_steady = self._find("steadily", *_span(self._clauses.at(mark.start)))
            return "each step" if is_steady else "past"
        has_become = not end and self._leads("become", mark.start)
        if has_become or self._find("past", start, end) or self._find("before", start, end):
            return "past"
        return "rest" if self._find("rest", start, end) else "side" if end else "unsaid"

    def _comparison(self, mark: _Mark, gap: Value | None) -> tuple[Side, Span] | None:
        """The side that is compared, and where the other stands."""
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        since = mark.end
        if self._language.is_unspaced and not mark.roles & _PREPOSITIONS:
            return self._comparison_before(mark)
        if not mark.roles & _PREPOSITIONS:
            thans = self._find("than", mark.end, len(sentence.text))[:1]
            if not thans or self._words_apart(mark.end, thans[0].start) > _NEAR:
                return (ours, (0, 0)) if (ours := self._compared_alone(mark, gap)) else None
            if not gap and self._find("to", mark.end, thans[0].start):
                return None  # "closer to the beach than"
            since = thans[0].end
        is_a_limit = any(
            isinstance(one.predicate, Compares)
            and mark.start <= one.predicate.start <= since
            and one.kind != "id"
            for one in self._others
        )
        if is_a_limit and not (gap or self._find("bound", since, clause.end)):
            return None
        other = self._clauses.at(since)
        end = other.end if mark.roles & {"before", "after"} else self._with_gloss(other)
        colon = sentence.text.find(": ", since, end)
        return self._spoken_of(mark.start), (since, end if colon < 0 else colon)

    def _compared_alone(self, mark: _Mark, gap: Value | None) -> Side | None:
        """What a comparative with no "than" is said of: "it is cheaper", "€5 more with Halo"."""
        clause, ours = self._clauses.at(mark.start), self._spoken_of(mark.start)
        before, after = self._side(clause.start, mark.start), self._side(mark.end, clause.end)
        if gap and after.subject:
            return None if before.subject or clause.names[1:] else Side(after.subject, after.values)
        if gap:
            return ours if before.subject or not self._words_apart(mark.end, clause.end) else None
        has_a_verb = before.subject or any(end <= mark.start for _, end in self._verbs(clause))
        nouns = self._sentence.nouns_after(mark.end) if mark.scale == "amount" else []
        is_bare = not after.subject and len(after.stems) <= len(nouns)
        is_an_adverb = (
            mark.scale == "amount" and not nouns and self._sentence.leads(Cue.THE, mark.start)
        )
        values = [value for value in after.values if self._leads("at", value.start)]
        is_said = has_a_verb and is_bare and not is_an_adverb
        return ours._replace(values=values or ours.values) if is_said else None

    def _comparison_before(self, mark: _Mark) -> tuple[Side, Span] | None:
        """As `_comparison`, where both sides stand before the adjective."""
        clause = self._clauses.at(mark.start)
        for than in self._find("than", clause.start, mark.start)[-1:]:
            if not self._language.relations.is_head_last:
                return self._spoken_of(than.start), (than.end, mark.start)
            topics = self._sentence.find(Cue.COPULA, clause.start, than.start)
            since = topics[-1][1] if topics else clause.start
            return self._spoken_of(since), (since, than.start)
        return None

    def _change(self, mark: _Mark, gap: Value | None) -> tuple[Side, Span] | None:
        """What has changed with its new value, and where the old value stands."""
        versus = self._after_versus(mark, gap)
        has_an_end = versus or any(
            self._is_old(v)
            or (
                self._leads("to", v.start)
                and self._words_apart(mark.end, v.start) == 1
                and v.kind in NUMERIC
            )
            for v in self._values
        )
        if mark.roles & {"up", "down"} and not (gap or has_an_end):
            return None
        if self._sentence.trails(Cue.THE, mark.end) and self._language is DEFAULT and not gap:
            return None  # "it increased your risk"
        values = [value for value in self._values_of_a_change(mark) if value is not gap]
        ours = self._spoken_of(mark.start)
        for old, new in pairwise(values):
            if old.kind in NUMERIC and self._joins(old.end, new.start):
                return ours._replace(values=[new]), (old.start, old.end)
        after = [value for value in values if value.start > mark.start]
        olds = list(filter(self._is_old, after)) or versus
        dates = [value for value in after if value.kind == "date" and value not in olds]
        news = [v for v in after if v.kind != "date" and self._leads("to", v.start)]
        ours = ours._replace(values=[*(news or ours.values), *dates])
        if not olds:
            return ours, (0, 0)
        return ours, (olds[0].start, self._with_gloss(self._clauses.at(olds[0].start)))

    def _after_versus(self, mark: _Mark, gap: Value | None) -> list[Value]:
        """The old value in "a rise of €5 on your €9" and in "down on last year's 17"."""
        since = max(mark.end, gap.end if gap else 0)
        for lead in self._find("versus", since, len(self._sentence.text))[:1]:
            for old in [v for v in self._values if v.start > lead.end and v.kind in NUMERIC][:1]:
                is_old = old.kind == gap.kind if gap else self._find("past", lead.end, old.start)
                return [old] if is_old and self._words_apart(since, lead.start) <= 2 else []
        return []

    def _values_of_a_change(self, mark: _Mark) -> list[Value]:
        """Those that no "and" and no other change divides from the mark."""
        changes = [other for other in self._marks if other.roles & _CHANGES]
        starts = [other.end for other in changes if other.end <= mark.start]
        start = max([self._clauses.at(mark.start).statement_start, *starts])
        ends = [other.start for other in changes]
        ends += [clause.start for clause in self._clauses.all if clause.has(Cue.AND | Cue.BUT)]
        end = min((at for at in ends if at > mark.start), default=len(self._sentence.text))
        return [value for value in self._values if start <= value.start < end]

    # All, none and only

    def _quantifier(self, mark: _Mark) -> Quantifies | None:
        at = self._clauses.index(mark.start)
        clause, last = self._clauses.all[at], self._clauses.all[at : at + 2][-1]
        if self._verbs(clause) or not (
            clause.names and clause.is_only_a_name
        ):  # as in "Only Halo and Drift are"
            last = clause
        said = [
            x for x in self._others if clause.start <= _start_of(x) < last.end and _is_a_property(x)
        ]
        said = said or list(self._properties(last))
        if "any" in mark.roles and not clause.is_negated(mark.start):
            return None
        counts = [v for v in clause.values if v.kind == "number" and v.start >= mark.end]
        counts = [v for v in counts[:1] if self._words_apart(mark.end, v.start) <= 2]
        if len(said) != 1 or self._is_qualified(mark, self._clauses.at(said[0].start)):
            return None
        if "only" in mark.roles and (counts or not self._singles_out(mark)):
            return None
        names = (n for n in self._names if clause.start <= n.start < last.end)
        subject = ANY_RECORD.with_named([n.referent for n in names if n.start != said[0].start])
        if not subject and mark.roles & {"only", "both"}:
            subject = self._spoken_of(mark.start).subject
        around = [
            (clause.statement_start, _start_of(said[0])),
            (said[0].end, self._clauses.at(said[0].start).end),
        ]
        scope = self._scope(*around)._replace(
            stems=self._stems(*around[0]) | self._stems(*around[1])
        )
        size = 2 if "both" in mark.roles else int(counts[0].readings[0]) if counts else None
        is_none = not mark.roles.isdisjoint(("none", "any"))
        which: Which = "none" if is_none else "only" if "only" in mark.roles else "all"
        return Quantifies(which, said[0], subject, scope, size)

    def _is_qualified(self, mark: _Mark, last: Clause) -> bool:
        """Whether it is denied, has an exception, or goes on: "not all", "all but", "and also"."""
        sentence, start = self._sentence, self._clauses.at(mark.start).start
        is_denied = not mark.roles & {"none", "any"} and sentence.has(Cue.NOT, start, mark.start)
        after = self._following(last, 2)
        goes_on = any(
            (c.has(Cue.BUT) and c.names) or (c.has(Cue.AND) and c.is_an_item) for c in after
        )
        return is_denied or goes_on or self._narrows(start, len(sentence.text))

    def _properties(self, clause: Clause) -> Iterator[Assertion[Any]]:
        """The classes and flags after a clause's verb, which are no claims by themselves."""
        sentence, evidence = self._sentence, self._reply.evidence
        since = max((end for _, end in self._verbs(clause) if end < clause.end), default=clause.end)
        classes = [name for name in self._found.names if len(name.referent.records) > 1]
        for label in dict.fromkeys([*self._found.labels, *classes]):
            if since <= label.start < clause.end and not tells_its_row(label):
                keys = frozenset(key for path in label.referent.keys for key in path)
                span = label.start, label.end
                if not clause.is_negated(label.start) or self._find("none", *_span(clause)):
                    yield self._make(span, "choice", IsOneOf(sentence.words_in(*span), keys))
                    return
        last: list[Field] = []
        stems = set(sentence.content(*_span(clause)))
        for at in sentence.between(*_span(clause)):
            stem, span = sentence.stems[at], (sentence.starts[at], sentence.ends[at])
            flags = (f for r in evidence.results for f in r.flags.get(stem, ()))
            fields = [f.field for f in flags if len(f.stems) == 1 and not f.is_count]
            if not (fields or clause.values) and sentence.is_content(at):
                fields = [f for f in evidence.fields_by_stem.get(stem, ()) if _may_be_nil(f, stems)]
            if fields and fields != last:
                last = fields
                said = self._make(span, "flag", Has(fields, [sentence.words[at]]))
                said.negated = clause.is_negated(span[0])
                yield said

    def _singles_out(self, mark: _Mark) -> bool:
        """Whether "only" is about which record, as it is not in "it is only available in red"."""
        if self._language.relations.is_head_last:
            return any(name.end == mark.start for name in self._names)
        is_before_a_name = any(
            name.start >= mark.end
            and not self._stems(mark.end, name.start)
            and self._words_apart(mark.end, name.start) <= 1
            for name in self._names
        )
        return is_before_a_name or self._sentence.leads(Cue.THE, mark.start) is not None

    # Absence

    def _absence(self, mark: _Mark) -> Absent | None:
        sentence, at = self._sentence, self._clauses.index(mark.start)
        clause, things = self._clauses.all[at], self._things(mark)
        is_a_bare_no = self._words_apart(mark.start, mark.end) == 1
        if not things or (
            is_a_bare_no and (not sentence.opens(mark.start) or self._find("has", *_span(clause)))
        ):
            return None  # "with no fees", "no plans include it"
        earlier = [_span(c) for c in self._clauses.all[:at] if self._says_something(c)]
        scope = self._scope(*earlier[-1:], (clause.start, mark.start), (mark.end, clause.end))
        goes_on = any(c.has(Cue.AND | Cue.IF | Cue.UNLIKE) for c in self._following(clause))
        scope = scope._replace(
            stems=scope.stems - self._owned(clause), is_narrowed=scope.is_narrowed or goes_on
        )
        is_plain = "absent" in mark.roles and len(scope.stems - scope.asked) < _NEAR
        failed = self._reply.failed_tool(things, scope.asked) if is_plain else None
        return Absent(things, scope, bool(self._find("things", *_span(clause))), failed)

    def _things(self, mark: _Mark) -> frozenset[str]:
        """The stems of what there is none of."""
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        if self._language.relations.is_head_last:
            return self._stems(clause.start, mark.start)
        fillers = self._find("filler", mark.end, clause.end)
        start = next((m.end for m in fillers if not self._words_apart(mark.end, m.start)), mark.end)
        return frozenset(sentence.stems[at] for at in sentence.nouns_after(start))

    # From and to

    def _joins(self, start: int, end: int) -> bool:
        """Whether only a "to" or an arrow stands in the span, and perhaps an article."""
        sentence = self._sentence
        if end - start > _LONGEST_LABEL or self._words_apart(start, end) > 2:
            return False
        if sentence.text[start:end].strip(" ()") == "→":
            return True
        if any(mark in sentence.text[start:end] for mark in ",;|:"):
            return False
        phrases = _phrases_in(sentence.words_in(start, end), self._language)
        return any("to" in roles for _, roles, _ in phrases) and not self._stems(start, end)

    def _ways(self) -> Iterator[tuple[Span, Way]]:
        found, ends = self._found, dict[int, tuple[int, Referent | Value]]()
        ends |= {value.start: (value.end, value) for value in self._values}
        ends |= {m.start: (m.end, m.referent) for m in (*found.labels, *found.names)}
        ordered = sorted(ends.items(), key=lambda one: one[0])
        for (start, (since, origin)), (until, (end, destination)) in pairwise(ordered):
            if not self._joins(since, until):
                continue
            is_a_moment = isinstance(origin, Value) and origin.kind in ("date", "time")
            is_moved = is_a_moment and self._sentence.has(Cue.CHANGE, 0, start)  # to another time
            if not is_moved and self._is_a_way(start, since, until):
                yield (start, end), Way(origin, destination)

    def _is_a_way(self, start: int, since: int, until: int) -> bool:
        """Whether two things that a "to" joins are said to be a way, and not the way back."""
        sentence, lead_in = self._sentence, self._reply.lead_in
        words = [*sentence.words, *(lead_in.words if lead_in else ())]
        if any("back" in roles for _, roles, _ in _phrases_in(words, self._language)):
            return False
        froms = [m for m in self._find("since", 0, start) if self._words_apart(m.end, start) < 2]
        is_a_distance = any(
            value.kind == "quantity" and value.end + 1 == mark.start
            for value in self._values
            for mark in froms
        )
        is_led = froms or "→" in sentence.text[since:until] or self._language.is_unspaced
        return bool(is_led) and not (is_a_distance or self._clauses.at(start).is_negated(start))


def _has_broken(call: Call) -> bool:
    """Whether the call failed, and not because there was nothing to find."""
    result = call.result
    parts = list(result.items())[:SAMPLE] if isinstance(result, dict) else []
    has_an_error = any(value and read_key(str(key)).has("error") for key, value in parts)
    if call.state == "done" and not (has_an_error or reports_an_error(result)):
        return False
    return not read_key(str([value for _, value in parts] or result or "")).has("empty")


def _may_be_nil(field: Field, stems: set[str]) -> bool:
    """Whether these words name an amount that some rows have none of, such as a fine."""
    return field.telling_stems <= stems and any(c.raw == 0 for c in field.cells[:MAX_CELLS])


def _span(clause: Clause) -> Span:
    return clause.start, clause.end


def _start_of(assertion: Assertion[Any]) -> int:
    predicate = assertion.predicate
    return predicate.start if isinstance(predicate, Compares) else assertion.start


def _is_a_property(assertion: Assertion[Any]) -> bool:
    """Whether it says something that each of several rows may have: a flag, a status or a limit."""
    predicate = assertion.predicate
    if isinstance(predicate, Compares):
        return predicate.value.kind in NUMERIC
    return isinstance(predicate, Has | IsOneOf)
