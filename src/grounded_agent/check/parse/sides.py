"""Reading the parts of a sentence that a relation joins: its words, its sides and its scope."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from grounded_agent.check.assertions import Assertion, Compares, Scope, Side
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.languages import DEFAULT, Cue, Language
from grounded_agent.check.languages.language import Role
from grounded_agent.check.lazy import lazy
from grounded_agent.check.parse.clauses import Clause, Clauses
from grounded_agent.check.parse.context import Topic
from grounded_agent.check.parse.mentions import Mention, Mentions, tells_its_row
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.subjects import ANY_RECORD
from grounded_agent.check.text.normalize import words_of
from grounded_agent.check.text.words import stems_of
from grounded_agent.check.values import Span, Value

LONGEST_LABEL = 40
NEAR = 4  # words
_MESSAGES_READ, _CHARS_READ = 3, 1000


class Mark(NamedTuple):
    start: int
    end: int
    roles: set[Role]
    scale: str


def phrases_in(words: list[str], language: Language) -> Iterator[tuple[range, set[Role], str]]:
    """From left to right, the longest phrases that have a role, with their scale."""
    phrases, since = language.relations.phrases, 0
    for at, word in enumerate(words):
        for phrase in phrases.get(word, ()) if at >= since else ():
            if words[at : at + len(phrase.words)] == phrase.words:
                since = at + len(phrase.words)
                yield range(at, since), phrase.roles, phrase.scale
                break


def span_of(clause: Clause) -> Span:
    return clause.start, clause.end


class Memory:
    """Keeps what the reply and the user have said, since later sentences may refer to it."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.lead_in: Sentence | None = None
        self.lines: list[Sentence] = []
        self.has_named = False

    @lazy
    def asked(self) -> list[list[str]]:
        """The words of the user's last messages."""
        messages = self.evidence.messages[:_MESSAGES_READ]
        return [words_of(str(message.data)[:_CHARS_READ]) for message in messages]


@dataclass(eq=False)
class Sides:
    """Tells what the stretches of one sentence speak of."""

    _reply: Memory
    _clauses: Clauses
    _found: Mentions
    _inherited: Topic
    _others: Sequence[Assertion[Any]]
    _make: Callable[..., Assertion[Any]]

    def __post_init__(self) -> None:
        self._sentence, self._language = self._clauses.sentence, self._clauses.sentence.language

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
    def _marks(self) -> list[Mark]:
        sentence = self._sentence
        return [
            Mark(sentence.starts[run[0]], sentence.ends[run[-1]], roles, scale)
            for run, roles, scale in phrases_in(sentence.words, self._language)
            if self._taken.isdisjoint(run) or "narrow" in roles
        ]

    def _find(self, role: Role, start: int, end: int) -> list[Mark]:
        return [m for m in self._marks if role in m.roles and start <= m.start and m.end <= end]

    def _words_apart(self, start: int, end: int) -> int:
        return len(self._sentence.between(start, end))

    def _leads(self, role: Role, position: int) -> bool:
        """Whether a phrase with this role stands right before the position."""
        return any(not self._words_apart(m.end, position) for m in self._find(role, 0, position))

    def _stems(self, start: int, end: int, *, with_names: bool = False) -> frozenset[str]:
        """Of the words in a span that have no role, and are in no value."""
        sentence = self._sentence
        parts: list[Mark | Value] = [m for m in self._marks if "bound" not in m.roles]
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
        said = [label for label in labels if 1 < len(label) < LONGEST_LABEL and label in text]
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
        return bool(clause.names or clause.values or self._stems(*span_of(clause)))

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
        if own.subject or ((own.stems or is_dated) and not has_a_pronoun):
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
    def _conditions(self) -> list[Mark]:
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
            for _, found, _ in phrases_in(words, self._language)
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

    def _verbs(self, clause: Clause) -> list[Span]:
        """Each "is" and "has" in the clause, and a label's colon."""
        sentence, start, end = self._sentence, clause.start, clause.end
        possessives = {name.end + 1 for name in self._names}
        copulas = sentence.find(Cue.COPULA, start, end)
        verbs = [(a, b) for a, b in copulas if a not in possessives or b - a > 1]
        verbs += [(mark.start, mark.end) for mark in self._find("has", start, end)]
        colon = sentence.text.find(": ", start, end)
        return sorted([*verbs, (colon, colon + 1)] if colon >= 0 else verbs)

    def _owned(self, clause: Clause) -> set[str]:
        """The stems of the nouns after "your", which narrow nothing: "on your account"."""
        sentence = self._sentence
        owners = self._find("own", *span_of(clause)) if not self._language.is_unspaced else []
        return {sentence.stems[at] for m in owners for at in sentence.nouns_after(m.end)[:1]}
