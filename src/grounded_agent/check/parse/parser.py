"""From a passage to its assertions: find the names, cut the clauses, and give each its subject."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from grounded_agent.check.assertions import Assertion, Equals, Mood, Names, Tense, Weekday, Wording
from grounded_agent.check.evidence import Cell, Evidence
from grounded_agent.check.evidence.match import Query
from grounded_agent.check.languages import Cue, Language, detect
from grounded_agent.check.limits import MAX_MATCHES
from grounded_agent.check.parse import values as reading
from grounded_agent.check.parse.actions import Actions
from grounded_agent.check.parse.citations import Citations
from grounded_agent.check.parse.clauses import Clause, Clauses
from grounded_agent.check.parse.context import Column, Context, Topic, column_of, is_a_field
from grounded_agent.check.parse.mentions import Finder, Mention, Mentions, tells_its_row
from grounded_agent.check.parse.relations import Relations
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.parse.states import States
from grounded_agent.check.parse.unknown import UnknownNames
from grounded_agent.check.parse.workings import pair_workings, periods_in
from grounded_agent.check.subjects import ANY_RECORD, Referent, Subject
from grounded_agent.check.text.normalize import words_of
from grounded_agent.check.text.split import Passage
from grounded_agent.check.text.words import stem
from grounded_agent.check.values import Span, Value
from grounded_agent.types.claims import Kind

_HINTS_KEPT = 20
_ENOUGH_TO_TELL_A_LANGUAGE = 1000
_NO_WORDING = Wording()


class Parser:
    """For one reply. It remembers the subject and the language of the passages so far."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._finder, self._context = Finder(evidence), Context(evidence)
        self._unknown, self._states = UnknownNames(evidence), States(evidence)
        self._citations = Citations(evidence)
        self._actions, self._relations = Actions(evidence), Relations(evidence)
        question = evidence.question[:_ENOUGH_TO_TELL_A_LANGUAGE]
        self._language: Language | None = detect(question, words_of(question), None)
        self._carried = 0
        """A "per night" or a "down from" in one sentence names the arithmetic in the next."""
        self._said_yes = self._spoke_of_the_past = False

    def parse(self, passage: Passage) -> tuple[Sentence, list[Assertion[Any]]] | None:
        """None for a passage with no word in it."""
        if passage.form == "blank":
            self._context.skip_blank()
        if not (passage.workings or any(map(str.isalnum, passage.text[passage.body :]))):
            return None
        evidence = self._evidence
        sentence = Sentence(passage, self._language, evidence.today)
        self._language = sentence.detected
        sentence.values = [reading.as_spaced_id(v, sentence, evidence) for v in sentence.values]
        workings, broken = pair_workings(sentence) if passage.workings else ({}, [])
        found = self._finder.find(sentence)
        spans = [(mention.start, mention.end) for mention in found.names]
        values = reading.stated_values(sentence, spans, evidence)
        if workings:  # such a value is a claim, even if it could be a name or an ordinary word
            values = sorted({*values, *workings}, key=lambda value: value.start)
        spans += [(value.start, value.end) for value in values]
        self._mute(sentence, spans)
        if rows := [(label.start, label.end) for label in found.labels if tells_its_row(label)]:
            sentence.mute(rows, reading.ARITHMETIC)  # "savings" may be an account
        says_yes = sentence.opens_with(Cue.YES)
        inherited = self._context.topic_for(sentence)
        mood: Mood = "confirmed" if says_yes or self._said_yes else "stated"
        if inherited.cues & (Cue.IF | Cue.QUOTE):  # "You want to:", "This is possible if:"
            mood = "supposed" if inherited.cues & Cue.IF else "quoted"
        clauses = Clauses(sentence, spans, values, mood)
        self._said_yes = says_yes and len(sentence.words) < 4 and not values
        reader = _Reader(
            self._finder,
            evidence,
            clauses,
            found,
            inherited,
            self._tense(sentence, inherited),
            self._carried,
        )
        self._carried = sentence.cues & (Cue.PRODUCT | Cue.DIFFERENCE) if values else 0

        assertions: list[Assertion[Any]] = [*reader.names(values, self._context.columns)]
        for assertion in reader.values(values, self._context.columns):
            predicate = assertion.predicate
            if workings and isinstance(predicate, Equals) and predicate.value in workings:
                predicate.working = workings[predicate.value]
                predicate.periods = periods_in(sentence)
                bases = (v for v in sentence.values if reading.is_a_basis(v, sentence))
                predicate.bases = [basis.readings[0] for basis in bases]
            assertions.append(assertion)
        for at, working in broken:
            place = sentence.folded.place_of(at)
            assertions.append(reader.assertion((place, place), "number", working))
        unknown = list(self._unknown.find(found, clauses, self._context.is_among_names))
        assertions += [reader.assertion(span, "name", name) for span, name in unknown]
        taken = [
            (one.start, one.end)
            for one in assertions
            if getattr(one.predicate, "place", "") != "opening"
        ]
        for span, flag, says_no in self._states.flags(clauses, taken):
            assertions.append(reader.assertion(span, "flag", flag))
            assertions[-1].negated = says_no
            taken.append(span)
        for (start, end), choice in self._states.choices(clauses, found.labels):
            if not any(a < end and start < b for a, b in taken):
                assertions.append(
                    reader.assertion((start, end), "choice", choice, with_wording=True)
                )

        for finder in (self._actions, self._relations):
            assertions += list(finder.find(clauses, found, inherited, assertions, reader.assertion))
        for place, cites in self._citations.find(sentence, values):
            assertions.append(reader.assertion((place, place), "citation", cites))

        if passage.form == "row" and not self._context.columns:
            self._context.columns = reader.columns()
        topic = reader.topic(any(name.place in ("result", "value") for _, name in unknown))
        begins_with_name = bool(found.names) and sentence.opens(found.names[0].start)
        self._context.remember(sentence, topic, begins_with_name=begins_with_name)
        return sentence, sorted(assertions, key=lambda assertion: assertion.start)

    def _mute(self, sentence: Sentence, spans: list[Span]) -> None:
        """Words in names and values are no cues, and one that names a field sets no mood."""
        if spans:
            sentence.mute(spans)
        if phrases := sentence.find(Cue.NEXT_DAY):
            sentence.mute(phrases, Cue.OTHER)
        adverbs = [
            (a, b)
            for a, b in sentence.find(Cue.OTHER)
            if sentence.leads(Cue.COPULA, a) is not None
            and sentence.word_before(b) in sentence.language.calendar.last.split()
        ]
        if adverbs:  # "it was last scanned"
            sentence.mute(adverbs, Cue.OTHER)
        fields = self._evidence.fields_by_stem
        cues = sentence.find(Cue.QUOTE | Cue.IF | Cue.CAN)
        if keys := [
            (start, end) for start, end in cues if stem(sentence.text[start:end]) in fields
        ]:
            sentence.mute(keys, Cue.QUOTE | Cue.IF | Cue.CAN)

    def _tense(self, sentence: Sentence, inherited: Topic) -> Tense:
        cues = (sentence.cues | inherited.cues) & (Cue.PAST | Cue.CHANGE)
        self._spoke_of_the_past = self._spoke_of_the_past or bool(cues)
        if cues:
            return "changing" if cues & Cue.CHANGE else "past"
        return "unclear" if self._spoke_of_the_past and not sentence.cues & Cue.NOW else "present"


class _Reader:
    """Makes the assertions of one sentence."""

    def __init__(
        self,
        finder: Finder,
        evidence: Evidence,
        clauses: Clauses,
        found: Mentions,
        inherited: Topic,
        tense: Tense,
        carried: int,
    ) -> None:
        self._finder, self._evidence, self._clauses = finder, evidence, clauses
        self._sentence, self._found = clauses.sentence, found
        self._inherited, self._tense, self._carried = inherited, tense, carried
        self._anchors: list[Mention] = []
        """The names, ids and labels that pick records."""
        self._moments: list[Mention] = []

    def assertion(
        self, span: Span, kind: Kind, predicate: Any, *, with_wording: bool = False
    ) -> Assertion[Any]:
        sentence, clause = self._sentence, self._clauses.at(span[0])
        wording = _NO_WORDING
        if with_wording:
            # In "Order A-17 is delivered", the order is the record that has this id.
            since = [name.start for name in clause.names if name.end <= span[0]][:1]
            is_its_noun = since and len(sentence.content(clause.start, since[0])) == 1
            is_its_noun = is_its_noun and sentence.is_content(sentence.between(0, since[0])[-1])
            before = sentence.content(since[0] if is_its_noun else clause.start, span[0])
            is_label = sentence.text[: span[0]].rstrip().endswith(":")
            wording = Wording(frozenset(before[-1:] if is_label else before[:1]), is_label=is_label)
        return Assertion(
            *span,
            kind,
            clause.subject,
            wording,
            predicate,
            clause.is_negated(span[0]),
            clause.mood,
            self._tense,
            statement=(sentence.passage.start, clause.statement_start),
            turns=len(sentence.find(Cue.OTHER | Cue.UNLIKE | Cue.VERSUS | Cue.OFFER, 0, span[0])),
            names_its_subject=bool(clause.names),
            is_of_it=clause.has(Cue.PRONOUN),
            has_a_limit=bool(sentence.cues & (Cue.BELOW | Cue.ABOVE)),
            is_understood=sentence.is_understood,
        )

    def names(self, values: list[Value], columns: dict[int, Column]) -> Iterator[Assertion[Names]]:
        """Give each clause its subject, and assert that names said of one record are on one."""
        clauses = self._clauses
        inherited = Subject(self._inherited.names.groups, self._inherited.guessed)
        names = [mention for mention in self._found.names if not mention.has_other_number]
        ids = list(self._ids(values))
        mentions = sorted([*names, *ids], key=lambda mention: mention.start) if ids else names
        topics = [
            label
            for label in self._found.labels
            if mentions
            and label.end < mentions[0].start
            and " " in self._sentence.text[label.start : label.end]
            and tells_its_row(label)
        ]
        beside = dict(_said_of_one_record([*topics[-1:], *mentions], clauses, inherited))
        self._anchors = [mention for mention in mentions if mention not in beside]
        if labels := [label for label in self._found.labels if values and self._picks(label)]:
            self._anchors = sorted([*self._anchors, *labels], key=lambda mention: mention.start)
        for anchor in self._anchors:
            clauses.at(anchor.start).names.append(anchor)
        for clause, subject in zip(
            clauses.all, clauses.subjects(self._anchors, inherited), strict=True
        ):
            clause.subject = subject
            if columns and (column := columns.get(column_of(clause))):
                clause.heading = column.heading
                clause.subject = subject.with_named(list(column.subject))
        for mention in [*self._found.names, *(one for one in ids if one in beside)]:
            kind: Kind = (
                "number" if mention.has_other_number else "id" if mention in ids else "name"
            )
            words = self._sentence.words_in(mention.start, mention.end)
            predicate = Names(
                mention.referent, words, beside.get(mention, ()), mention.has_other_number
            )
            yield self.assertion((mention.start, mention.end), kind, predicate)
        values[:] = [v for v in values if not any(m.start == v.start for m in beside)]

    def _picks(self, label: Mention) -> bool:
        """Whether a lower-case label names a row, and is not said of one that has a name."""
        if not tells_its_row(label) or self._clauses.at(label.start).is_negated(label.start):
            return False
        others = [anchor.referent for anchor in self._anchors]
        others += self._inherited.names.sure if self._sentence.opens_with(Cue.PRONOUN) else ()
        return not any(map(label.referent.clashes, others))

    def _ids(self, values: list[Value]) -> Iterator[Mention]:
        sentence = self._sentence
        for value in values:
            digits = sentence.text[value.start : value.end]
            if value.kind != "id" and not (
                value.kind == "number" and digits.isdigit() and digits[2:]
            ):
                continue
            noun = (
                sentence.word_before(value.start)
                if value.kind != "id" and len(digits) < 6
                else None
            )
            reading.mark(value, self._clauses.at(value.start))
            if (referent := self._referent(value, None if value.is_ending else noun)).cells:
                yield Mention(value.start, value.end, referent)

    def _referent(self, value: Value, noun: str | None = None) -> Referent:
        """The records that hold a value. With a `noun`, those that a short number is the id of."""
        evidence = self._evidence

        def find() -> list[Cell]:
            query = Query(value, evidence)
            for search in (query.in_fields, query.in_prose):
                found = search(evidence.results)
                if cells := [fact.cell for fact, likeness in found if likeness == "same"]:
                    return [cell for cell in cells if noun is None or _is_its_id(cell, noun)]
            return []

        return self._finder.referent((value.readings, value.zones, value.is_ending, noun), find)

    def values(self, values: list[Value], columns: dict[int, Column]) -> Iterator[Assertion[Any]]:
        """Dates narrow the subject of times, and both narrow that of other values."""
        if not values:
            return
        sentence, clauses = self._sentence, self._clauses
        stems = frozenset(sentence.content(0, len(sentence.text)))
        subjects = [clause.subject for clause in clauses.all]
        for rank in range(3):
            ranked = [value for value in values if _rank(value) == rank]
            if ranked and rank and (self._moments or self._inherited.moments):
                whens = clauses.subjects(self._moments, self._inherited.moments)
                subjects = [
                    c.subject.narrowed(when) for c, when in zip(clauses.all, whens, strict=True)
                ]
            for value in ranked:
                at = clauses.index(value.start)
                yield from self._value(value, clauses.all[at], subjects[at], stems)
                if rank < 2 and (referent := self._moment(value, subjects[at])):
                    self._moments.append(Mention(value.start, value.end, referent))

    def _value(
        self, value: Value, clause: Clause, subject: Subject, stems: frozenset[str]
    ) -> Iterator[Assertion[Any]]:
        reading.mark(value, clause)
        wording = reading.wording_of(value, clause, stems)
        predicate = reading.predicate_of(
            value, clause, wording, self._inherited.cues | self._carried
        )
        assertion = self.assertion((value.start, value.end), value.kind, predicate)
        is_a_name = any(name.start == value.start for name in clause.names)
        assertion.subject, assertion.wording = ANY_RECORD if is_a_name else subject, wording
        assertion.hints = self._hints(clause)
        yield assertion
        for day in value.parts if value.kind == "date" else ():
            yield self.assertion(
                (day.start, day.end), "date", Weekday(day.readings[0].weekday, value)
            )

    def _hints(self, clause: Clause) -> list[Referent]:
        found = self._found
        labels = (label.referent for label in found.labels if label not in self._anchors)
        hints = [*self._inherited.hints, *labels]
        if not clause.names:
            since = max((name.end for name in found.names if name.end <= clause.start), default=0)
            hints += [part.referent for part in found.parts if since <= part.start < clause.end]
        return hints[-_HINTS_KEPT:]

    def _moment(self, value: Value, subject: Subject) -> Referent | None:
        """The records that a date or a time picks, if it is on some of the subject's."""
        sentence = self._sentence
        if (
            value.kind == "id"
            or sentence.leads(Cue.BELOW | Cue.ABOVE | Cue.NOT, value.start) is not None
        ):
            return None
        if value.kind == "date" and not (value.readings[0].day or value.readings[0].month):
            return None  # opening hours come in ranges of days
        referent = self._referent(value)
        cells = referent.cells[:MAX_MATCHES]
        if value.kind == "date" and not value.readings[0].day and len(sentence.values) > 1:
            others = (v for v in sentence.values if v.kind == "date" and v is not value)
            gaps = ((min(v.end, value.end), max(v.start, value.start)) for v in others)
            if any(
                sentence.has(Cue.RANGE, *gap) and len(sentence.between(*gap)) < 3 for gap in gaps
            ):
                return None  # "from July to September" is more than those two
        return referent if any(not subject.rules_out(cell.record) for cell in cells) else None

    def columns(self) -> dict[int, Column]:
        """This row as a table's header."""
        headings = {column_of(clause): clause for clause in reversed(self._clauses.all)}
        named: dict[int, list[Referent]] = {}
        for mention in (*self._anchors, *self._moments):
            named.setdefault(column_of(self._clauses.at(mention.start)), []).append(
                mention.referent
            )
        named = named if len(named) > 1 else {}
        return {
            at: Column(c, ANY_RECORD.with_named(named.get(at, []))) for at, c in headings.items()
        }

    def topic(self, has_unknown_name: bool) -> Topic:
        """What the next sentences may take over."""
        inherited, sentence = self._inherited, self._sentence
        named = [anchor.referent for anchor in self._anchors]
        is_lost = (has_unknown_name and not named) or any(
            c.picks_by_time for c in self._clauses.all
        )
        leads_in = sentence.text.rstrip().endswith(":")
        opens = leads_in * {"supposed": Cue.IF, "quoted": Cue.QUOTE}.get(
            self._clauses.all[-1].mood, 0
        )
        labels = (label.referent for label in self._found.labels if label not in self._anchors)
        hints = (*labels, *(() if named else inherited.hints))
        return Topic(
            ANY_RECORD if is_lost else inherited.names.with_named(named),
            inherited.moments.with_named([moment.referent for moment in self._moments]),
            hints[:_HINTS_KEPT],
            inherited.cues | sentence.cues & (reading.ARITHMETIC | Cue.PAST | Cue.CHANGE) | opens,
        )


def _rank(value: Value) -> int:
    is_a_year = value.kind == "number" and value.end - value.start == 4
    if value.kind in ("date", "id") or (is_a_year and 1800 <= value.readings[0] <= 2100):
        return 0
    return 1 if value.kind == "time" else 2


def _is_its_id(cell: Cell, noun: str) -> bool:
    """Whether a short number is the id of this cell's record, as in "order 1234"."""
    if cell.is_prose:
        return noun in cell.words[:2] and cell.words[cell.words.index(noun) + 1 :][:1] > ["/"]
    if cell.field.sort == "id":
        return (
            not 1800 <= int("".join(filter(str.isdigit, str(cell.raw)))[:9] or 0) <= 2100
            or cell.field.is_distinct
        )
    return isinstance(cell.raw, str) and stem(noun) in cell.field.table.stems | cell.field.stems


def _said_of_one_record(
    mentions: Sequence[Mention], clauses: Clauses, inherited: Subject
) -> Iterator[tuple[Mention, list[Referent]]]:
    """Each name that is said of one record with others, and stands on none with them.

    That is the odd one out, or both of two.
    """
    for group in _groups(mentions, clauses):
        referents = list(dict.fromkeys(mention.referent for mention in group))
        if any(one.keys & other.keys for one, other in combinations(referents[:20], 2)):
            continue  # a list of records
        if _continues(clauses.at(group[0].start), group[0], inherited, referents):
            referents += 2 * list(inherited)  # what was said before has the greater weight
        against = [[o for o in referents[:20] if _exclude(m.referent, o)] for m in group[:20]]
        most = max(map(len, against))
        yield from (
            (m, others)
            for m, others in zip(group, against, strict=False)
            if len(others) == most > 0
        )


def _exclude(one: Referent, other: Referent) -> bool:
    are_fields = one is not other and one.keys and other.keys
    return bool(are_fields) and one.clashes(other) and not one.shares_a_whole(other)


def _groups(mentions: Sequence[Mention], clauses: Clauses) -> Iterator[list[Mention]]:
    sentence, group = clauses.sentence, list[Mention]()
    for mention in mentions:
        if group:
            since = group[-1].end
            is_apart = (
                clauses.at(mention.start).scope_start >= since and sentence.passage.form != "row"
            )
            # "A to B" is a way or a change, but "A is assigned to B" says something of A.
            is_a_way = sentence.cues & Cue.CHANGE or not sentence.content(since, mention.start)
            separating = (
                Cue.AND | Cue.OTHER | Cue.NOT | Cue.UNLIKE | (Cue.TOWARD if is_a_way else 0)
            )
            is_contrast = len(group) == 1 and sentence.has(
                Cue.UNLIKE, group[0].start - 20, group[0].start
            )
            if is_apart or is_contrast or sentence.has(separating, since, mention.start):
                yield group
                group = []
        group.append(mention)
    if group:
        yield group


def _continues(clause: Clause, first: Mention, inherited: Subject, named: list[Referent]) -> bool:
    """Whether these names add to the subject before: "It is at...", "- Carrier: DHL"."""
    sentence = clause.sentence
    if not inherited or any(new.keys & old.keys for new in named for old in inherited):
        return False
    if any(len(group) > 1 for group in inherited.groups) or clause.mood not in (
        "stated",
        "confirmed",
    ):
        return False
    if sentence.has(Cue.OTHER | Cue.NOT, 0, first.start):
        return False
    if sentence.opens_with(Cue.PRONOUN) and not sentence.opens(first.start):
        return True
    before = set(sentence.content(clause.start, first.start))
    if (
        inherited.sure
        and is_a_field(sentence)
        and sentence.text[: first.start].rstrip().endswith(":")
    ):
        return True
    if (
        sentence.passage.form == "more"
        and sentence.word_before(first.start) in sentence.language.calendar.at.split()[:1]
    ):
        return not sentence.has(Cue.OFFER | Cue.FOUND)
    return any(before & cell.field.stems for cell in first.referent.cells[:5])
