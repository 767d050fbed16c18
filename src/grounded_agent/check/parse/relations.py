"""Finding the relations that a sentence states: superlatives, comparisons, "all", and absence."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from grounded_agent.check.assertions import Assertion, Compares, Has, IsOneOf
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.evidence.echoes import reports_an_error
from grounded_agent.check.languages import DEFAULT, Cue, Language
from grounded_agent.check.languages.language import Role
from grounded_agent.check.lazy import lazy
from grounded_agent.check.parse.clauses import Clause, Clauses
from grounded_agent.check.parse.context import Topic
from grounded_agent.check.parse.mentions import Mention, Mentions, tells_its_row
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.relation_assertions import (
    Absent,
    Direction,
    Extreme,
    Quantifies,
    Scope,
    Side,
    Way,
)
from grounded_agent.check.subjects import ANY_RECORD, Referent
from grounded_agent.check.text.normalize import words_of
from grounded_agent.check.text.words import read_key, stems_of
from grounded_agent.check.values import NUMERIC, Span, Value

_CHANGES: set[Role] = {"rise", "fall", "up", "down"}
_PREPOSITIONS: set[Role] = {"above", "below", "before", "after"}
_DIRECTIONS: set[Role] = {"less", "more", *_CHANGES, *_PREPOSITIONS}
_QUANTIFIERS: set[Role] = {"all", "both", "none", "only"}
_RELATIONS: set[Role] = {"least", "most", "absent", "unfound", *_DIRECTIONS, *_QUANTIFIERS}
_HIGH: set[Role] = {"most", "more", "rise", "up", "above", "after"}
_MOST_RELATIONS, _MOST_WORDS, _LINES_KEPT = 4, 120, 20
_MESSAGES_READ, _CHARS_READ, _LONGEST_LABEL = 3, 1000, 40
_NEAR = 4  # words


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
            reader = _Reader(self, clauses, found, inherited, others)
            for span, predicate in reader.relations():
                if (assertion := make(span, "relation", predicate)).is_stated:
                    yield assertion
        if sentence.passage.form == "heading" or sentence.text.rstrip().endswith(":"):
            self.lead_in = sentence
        elif sentence.passage.form in ("item", "row") and sentence.values and not found.names:
            self.lines = [*self.lines[-_LINES_KEPT:], sentence]

    @lazy
    def asked(self) -> list[list[str]]:
        """The words of the user's last messages."""
        messages = self.evidence.messages[:_MESSAGES_READ]
        return [words_of(str(message.data)[:_CHARS_READ]) for message in messages]

    def failed_tool(self, things: frozenset[str]) -> str | None:
        """The name of a tool for these things, if no call of any such tool has worked."""
        calls = [c for c in self.evidence.log.calls if things & read_key(c.name).stems]
        for call in calls:
            has_failed = call.state != "done" or reports_an_error(call.result)
            if not has_failed or read_key(str(call.result)).has("empty"):
                return None
        return calls[-1].name if calls and not calls[-1].is_earlier else None


class _Reader:
    """Reads the relations of one sentence."""

    def __init__(
        self,
        reply: Relations,
        clauses: Clauses,
        found: Mentions,
        inherited: Topic,
        others: Sequence[Assertion[Any]],
    ) -> None:
        self._reply, self._clauses, self._sentence = reply, clauses, clauses.sentence
        self._found, self._inherited, self._others = found, inherited, others
        self._language = clauses.sentence.language

    def relations(self) -> Iterator[tuple[Span, Any]]:
        if len(self._others) + len(self._found.labels) > 1:
            yield from self._ways()
        if _openers(self._language).isdisjoint(self._sentence.words):
            return
        for mark in [mark for mark in self._marks if mark.roles & _RELATIONS][:_MOST_RELATIONS]:
            if mark.roles & {"absent", "unfound"}:
                stated: Any = self._absence(mark)
            elif mark.roles & _QUANTIFIERS:
                stated = self._quantifier(mark)
            elif self._clauses.at(mark.start).is_negated(mark.start):
                continue
            else:
                stated = (
                    self._extreme(mark) if self._is_superlative(mark) else self._direction(mark)
                )
            if stated:
                yield (mark.start, mark.end), stated

    # The parts of the sentence

    @lazy
    def _values(self) -> list[Value]:
        return [value for clause in self._clauses.all for value in clause.values]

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
        parts: list[_Mark | Value] = [*self._marks, *self._values]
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

    def _with_gloss(self, clause: Clause) -> int:
        """Where the clause ends, with the short clause after it that only adds a value."""
        after = self._clauses.all[self._clauses.index(clause.start) + 1 :][:1]
        is_a_gloss = any(
            gloss.values and gloss.is_an_item and not (gloss.names or gloss.has(Cue.AND | Cue.BUT))
            for gloss in after
        )
        return after[0].end if is_a_gloss else clause.end

    def _spoken_of(self, position: int) -> Side:
        """What stands before a position in its clause, or else what the clause refers back to."""
        at = self._clauses.index(position)
        clause = self._clauses.all[at]
        own = self._side(clause.start, position)
        has_a_pronoun = self._sentence.has(Cue.PRONOUN, clause.start, position)
        if own.subject or (own.stems and not has_a_pronoun):
            return own
        if not at:
            return own._replace(subject=self._inherited.names) if has_a_pronoun else own
        earlier = [
            c for c in self._clauses.all[:at] if c.names or c.values or self._stems(*_span(c))
        ]
        named = [c for c in earlier[-2:] if c.names] or earlier[-1:]
        side = self._side(named[-1].start if named else 0, position)
        return side._replace(subject=side.subject or self._clauses.all[at - 1].subject.sure)

    def _scope(self, *spans: Span) -> Scope:
        sentence, reply = self._sentence, self._reply
        said = [*reply.asked, *([reply.lead_in.words] if reply.lead_in else [])]
        roles = (roles for words in said for _, roles, _ in _phrases_in(words, self._language))
        limits = (one for one in self._others if isinstance(one.predicate, Compares))
        is_narrowed = any(
            self._find("narrow", start, end) or sentence.has(Cue.NOT, start, end)
            for start, end in spans
        )
        return Scope(
            frozenset().union(*(self._stems(*span, with_names=True) for span in spans)),
            [v for v in self._values if any(start <= v.start < end for start, end in spans)],
            frozenset(stem for words in said for stem in stems_of(words)) - self._language.function,
            is_narrowed or any(a <= one.start < b for one in limits for a, b in spans),
            any("narrow" in found for found in roles),
            self._language is DEFAULT,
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
        sentence, at = self._sentence, self._clauses.index(mark.start)
        clause = self._clauses.all[at]
        if self._find("narrow", clause.start, mark.start) or clause.has(Cue.UNLIKE):
            return None  # "the second cheapest", "than the cheapest"
        verbs = [*sentence.find(Cue.COPULA, *_span(clause)), *self._has(*_span(clause))]
        verbs += [(i, i + 1) for i in range(*_span(clause)) if sentence.text[i : i + 2] == ": "]
        before = max((end for _, end in verbs if end <= mark.start), default=None)
        after = min((start for start, _ in verbs if start >= mark.end), default=None)
        end = self._with_gloss(clause)
        own = self._side(mark.end, end)
        if before is not None and not self._is_possessive(before):  # "Halo is the cheapest"
            if self._is_an_object(before, mark):
                return None
            first = self._spoken_of(before)
            holder = Side(first.subject or own.subject, [*first.values, *own.values], first.stems)
            spans = [(before, clause.end), *self._relative_clause(at)]
        elif after is None and not (own.subject or own.values):  # "Halo, the cheapest"
            holder, spans = self._apposed(at, mark), [_span(clause)]
        else:  # "the cheapest is Halo"
            holder = self._side(clause.start, end)
            spans = [(clause.scope_start, mark.end if after is None else after)]
            spans += [] if after else self._words_after(mark)
        scope = self._scope(*spans)
        stems = frozenset(sentence.content(mark.start, mark.end))
        return Extreme(mark.scale, "most" in mark.roles, holder, scope, stems)

    def _has(self, start: int, end: int) -> list[Span]:
        return [(mark.start, mark.end) for mark in self._find("has", start, end)]

    def _is_possessive(self, end: int) -> bool:
        """Whether the "'s" that ends here follows a name, and so is no verb."""
        return (
            any(name.end == end - 2 for name in self._names) and self._sentence.text[end - 2] == "'"
        )

    def _is_an_object(self, since: int, mark: _Mark) -> bool:
        """Whether a preposition stands before it: "it is close to the cheapest"."""
        sentence = self._sentence
        return any(
            sentence.words[at] in self._language.function
            and not sentence.has(Cue.THE | Cue.COPULA, sentence.starts[at], sentence.ends[at])
            and not any(
                m.start <= sentence.starts[at] < m.end
                for m in self._marks
                if m.roles & {"own", "filler"}
            )
            for at in sentence.between(since, mark.start)
        )

    def _relative_clause(self, at: int) -> list[Span]:
        """The clauses after this one, if they set a condition on it."""
        return [_span(c) for c in self._clauses.all[at + 1 : at + 2] if c.has(Cue.IF | Cue.NOT)]

    def _words_after(self, mark: _Mark) -> list[Span]:
        """Up to the first name or value after the mark."""
        parts: list[Mention | Value] = [*self._names, *self._values]
        starts = [part.start for part in parts if part.start >= mark.end]
        return [(mark.end, min([*starts, self._clauses.at(mark.start).end]))]

    def _apposed(self, at: int, mark: _Mark) -> Side:
        """What a superlative with no verb stands beside."""
        clause = self._clauses.all[at]
        if self._language.is_unspaced:  # these need no verb
            return self._spoken_of(mark.start)
        if clause.has(Cue.AND | Cue.BUT) or self._is_an_object(clause.start, mark):
            return Side()
        if self._stems(clause.start, mark.start, with_names=True):
            return Side()
        following = [c for c in self._clauses.all[at + 1 : at + 2] if c.names and c.is_an_item]
        if following:
            return self._side(*_span(following[0]))
        return self._spoken_of(mark.start) if at else Side()

    # Comparisons and changes

    def _gap(self, mark: _Mark) -> Value | None:
        """The amount right before the mark, or just after it: "€30 more", "up by 5%"."""
        clause = self._clauses.at(mark.start)
        for value in clause.values:
            is_an_end = self._leads("to", value.start) or self._is_old(value)
            if value.kind not in NUMERIC or value.is_ordinal or is_an_end:
                continue
            if value.end <= mark.start and self._words_apart(value.end, mark.start) <= 1:
                if not self._sentence.has(Cue.COPULA, value.end, mark.start):
                    return value
            elif value.start >= mark.end and not mark.roles & _PREPOSITIONS:
                is_led = self._find("than", mark.end, value.start)
                if self._words_apart(mark.end, value.start) <= 2 and not is_led:
                    return value
        return None

    def _is_old(self, value: Value) -> bool:
        """Whether "from" leads the value. That word may end the mark itself: "up from"."""
        since = self._language.relations.phrases.get(self._sentence.word_before(value.start), ())
        return any("since" in phrase.roles and not phrase.words[1:] for phrase in since)

    def _direction(self, mark: _Mark) -> Direction | None:
        if not mark.roles & _DIRECTIONS:
            return None
        gap = self._gap(mark)
        sides = self._change(mark, gap) if mark.roles & _CHANGES else self._comparison(mark, gap)
        if sides is None:
            return None
        ours, (start, end) = sides
        theirs, clause = self._side(start, end), self._clauses.at(mark.start)
        ours, theirs = (
            side._replace(values=[v for v in side.values if v is not gap])
            for side in (ours, theirs)
        )
        against: Literal["side", "past", "each step", "rest"] = "side"
        if mark.roles & _CHANGES:
            against = "each step" if self._find("steadily", *_span(clause)) else "past"
        elif self._find("rest", start, end):
            against = "rest"
        elif self._find("past", start, end) or self._find("before", start, end):
            against = "past"
        is_of_time = mark.roles & {"before", "after"}
        nouns = self._sentence.nouns_after(mark.end) if mark.roles & {"less", "more"} else []
        return Direction(
            mark.scale or ("time" if is_of_time else "amount"),
            bool(mark.roles & _HIGH),
            ours,
            theirs,
            self._stems(mark.end, self._sentence.ends[nouns[-1]]) if nouns else frozenset(),
            gap,
            against,
            self._sentence.has(Cue.SUM, start, end),
        )

    def _comparison(self, mark: _Mark, gap: Value | None) -> tuple[Side, Span] | None:
        """The side that is compared, and where the other stands."""
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        since = mark.end
        if self._language.is_unspaced and not mark.roles & _PREPOSITIONS:
            return self._comparison_before(mark)
        if not mark.roles & _PREPOSITIONS:
            thans = self._find("than", mark.end, len(sentence.text))[:1]
            if not thans or self._words_apart(mark.end, thans[0].start) > _NEAR:
                is_said = gap or sentence.leads(Cue.COPULA, mark.start) is not None
                is_alone = is_said and not self._words_apart(mark.end, clause.end)
                return (self._spoken_of(mark.start), (0, 0)) if is_alone else None
            since = thans[0].end
        is_a_limit = any(
            isinstance(one.predicate, Compares) and mark.start <= one.predicate.start <= since
            for one in self._others
        )
        if is_a_limit and not gap:
            return None
        return self._spoken_of(mark.start), (since, self._with_gloss(self._clauses.at(since)))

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
        if mark.roles & {"up", "down"} and not (gap or any(map(self._is_old, self._values))):
            return None
        clause = self._clauses.at(mark.start)
        changes = [m for m in self._marks if m.roles & _CHANGES]
        start = max([clause.statement_start, *(m.end for m in changes if m.end <= mark.start)])
        others = [
            c.start for c in self._clauses.all if c.start > mark.end and c.has(Cue.AND | Cue.BUT)
        ]
        end = min(
            [len(self._sentence.text), *others, *(m.start for m in changes if m.start > mark.start)]
        )
        values = [v for v in self._values if start <= v.start < end and v is not gap]
        ours = self._spoken_of(mark.start)
        for old, new in pairwise(values):
            if old.kind in NUMERIC and self._joins(old.end, new.start):
                return ours._replace(values=[new]), (old.start, old.end)
        olds = [v for v in values if self._is_old(v) and v.start > mark.start]
        news = [v for v in values if v.start > mark.start and v not in olds]
        news = [v for v in news if v.kind == "date" or self._leads("to", v.start)]
        ours = ours._replace(
            values=[*(() if news and news[0].kind != "date" else ours.values), *news]
        )
        return ours, (
            olds[0].start,
            self._with_gloss(self._clauses.at(olds[0].start)),
        ) if olds else (0, 0)

    # All, none and only

    def _quantifier(self, mark: _Mark) -> Quantifies | None:
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        which: Literal["all", "none", "only"] = "all"
        if mark.roles & {"none", "only"}:
            which = "none" if "none" in mark.roles else "only"
        if self._find("narrow", clause.start, len(sentence.text)) or (
            which != "none" and sentence.has(Cue.NOT, clause.start, mark.start)
        ):
            return None
        # "Both Halo and Drift are..." and "Only Halo and Drift are..." go on past the "and".
        after = self._clauses.all[self._clauses.index(mark.start) :][:2]
        last = after[-1] if clause.names and clause.is_only_a_name else clause
        counts = [v for v in clause.values if v.kind == "number" and v.start >= mark.end]
        counts = [v for v in counts[:1] if self._words_apart(mark.end, v.start) <= 2]
        said = [
            one
            for one in self._others
            if clause.start <= one.start < last.end and _is_a_property(one, counts)
        ]
        if len(said) != 1 or (which == "only" and (counts or not self._singles_out(mark))):
            return None
        holder = self._side(clause.start, last.end)._replace(values=())
        if not holder.subject and (which == "only" or "both" in mark.roles):
            holder = holder._replace(subject=self._spoken_of(mark.start).subject)
        size = 2 if "both" in mark.roles else int(counts[0].readings[0]) if counts else None
        around = (clause.scope_start, _start_of(said[0])), (said[0].end, last.end)
        scope = self._scope(*around)._replace(is_narrowed=False)
        scope = scope._replace(stems=self._stems(*around[0]) | self._stems(*around[1]))
        return Quantifies(which, said[0], holder, scope, size)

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
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        if self._language.relations.is_head_last:
            start, end = clause.start, mark.start
            things = self._stems(start, end)
        else:
            start, end = mark.end, clause.end
            fillers = self._find("filler", start, end)[:1]
            nouns = sentence.nouns_after(
                next((m.end for m in fillers if self._leads_to(start, m)), start)
            )
            things = frozenset(sentence.stems[at] for at in nouns)
        rest = self._clauses.all[self._clauses.index(mark.start) + 1 :][:1]
        scope = self._scope((clause.scope_start, mark.start), (mark.end, clause.end))
        owners = (
            m.end for m in self._find("own", *_span(clause)) if not self._language.is_unspaced
        )
        owned = {sentence.stems[at] for end in owners for at in sentence.nouns_after(end)[:1]}
        goes_on = any(c.has(Cue.AND | Cue.IF | Cue.UNLIKE) for c in rest)
        scope = scope._replace(stems=scope.stems - owned, is_narrowed=scope.is_narrowed or goes_on)
        failed = self._reply.failed_tool(things) if "absent" in mark.roles else None
        return Absent(things, scope, bool(self._find("things", start, end)), failed)

    def _leads_to(self, position: int, mark: _Mark) -> bool:
        return not self._words_apart(position, mark.start)

    # From and to

    def _joins(self, start: int, end: int) -> bool:
        """Whether only a "to" or an arrow stands in the span, and perhaps an article."""
        sentence = self._sentence
        if end - start > _LONGEST_LABEL or self._words_apart(start, end) > 2:
            return False
        if sentence.text[start:end].strip(" ()") == "→":
            return True
        has_a_mark = any(mark in sentence.text[start:end] for mark in ",;|:")
        return bool(self._find("to", start, end)) and not (has_a_mark or self._stems(start, end))

    def _ways(self) -> Iterator[tuple[Span, Way]]:
        found, ends = self._found, dict[int, tuple[int, Referent | Value]]()
        ends |= {value.start: (value.end, value) for value in self._values}
        ends |= {m.start: (m.end, m.referent) for m in (*found.labels, *found.names)}
        ordered = sorted(ends.items(), key=lambda one: one[0])
        for (start, (since, origin)), (until, (end, destination)) in pairwise(ordered):
            if not self._joins(since, until) or self._find("back", 0, len(self._sentence.text)):
                continue
            lead_in = self._reply.lead_in
            phrases = _phrases_in(lead_in.words, self._language) if lead_in else ()
            is_back = any("back" in roles for _, roles, _ in phrases)
            if not (is_back or self._clauses.at(start).is_negated(start)):
                yield (start, end), Way(origin, destination)


def _span(clause: Clause) -> Span:
    return clause.start, clause.end


def _start_of(assertion: Assertion[Any]) -> int:
    predicate = assertion.predicate
    return predicate.start if isinstance(predicate, Compares) else assertion.start


def _is_a_property(assertion: Assertion[Any], counts: Sequence[Value]) -> bool:
    """Whether it says something that each of several rows may have: a flag, a status or a limit."""
    predicate = assertion.predicate
    if isinstance(predicate, Compares):
        return predicate.value.kind in NUMERIC
    return isinstance(predicate, Has | IsOneOf)
