"""Cutting a sentence into clauses, each with its negation, its mood and its subject."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from grounded_agent.check.assertions import Mood
from grounded_agent.check.languages import Cue
from grounded_agent.check.parse.mentions import Mention
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.subjects import ANY_RECORD, Referent, Subject
from grounded_agent.check.values import Span, Value

_MARK = re.compile(r"[,;()|—。、+={}]|[.!?](?= )|(?<= )[-/](?= )")
_ENDS_A_STATEMENT = ";|.!?。{}"
_MOST_VALUES = 16  # in a clause, which keeps the work on a long row of numbers linear
_LONGEST_ITEM = 5


@dataclass(slots=True, eq=False)
class Clause:
    sentence: Sentence
    start: int
    end: int
    scope_start: int
    """Where the run of clauses begins that no "but" or semicolon divides."""
    statement_start: int
    """Where the run begins that no "and" divides either."""
    values: list[Value] = field(default_factory=list)
    names: list[Mention] = field(default_factory=list)
    """The names and ids in it that pick records."""
    subject: Subject = ANY_RECORD
    heading: "Clause | None" = None
    """Of its column, in a table."""
    mood: Mood = "stated"
    denied_from: int | None = None
    """What stands after this position is negated: "no parking or terrace"."""
    denied_until: int = -1
    """And so is what stands before this one: "parking is not included", "Parking: no"."""

    def has(self, cue: int) -> bool:
        return self.sentence.has(cue, self.start, self.end)

    def is_negated(self, position: int) -> bool:
        is_after = self.denied_from is not None and self.denied_from < position
        return is_after or position < self.denied_until

    @property
    def is_an_item(self) -> bool:
        """Whether it is short and has no verb, as the members of a list are."""
        is_short = len(self.sentence.between(self.start, self.end)) <= _LONGEST_ITEM
        return is_short and not self.has(Cue.COPULA | Cue.PRONOUN | Cue.CAN | Cue.NOT)

    @property
    def picks_by_time(self) -> bool:
        """As "the 07:15" and "the May 5 visit" do, which need not be the subject before."""
        sentence = self.sentence
        if self.names or not sentence.cues & Cue.THE:
            return False
        starts = [value.start for value in self.values if value.kind == "time"]
        periods = sentence.find(Cue.TIME_OF_DAY, self.start, self.end)
        periods += [(value.start, value.end) for value in self.values if value.kind == "date"]
        starts += [start for start, end in periods if sentence.nouns_after(end)]
        return any(
            sentence.leads(Cue.THE, start) is not None
            and not sentence.has(Cue.PRONOUN, self.start, start)
            for start in starts
        )

    @property
    def is_only_a_name(self) -> bool:
        """Whether it ends with its name, and so leaves what is said of that to the next clause."""
        since = self.names[-1].end if self.names else self.start
        is_short = len(self.sentence.between(since, self.end)) < 3
        return is_short and not self.sentence.has(Cue.COPULA, since, self.end)

    @property
    def turns_away(self) -> bool:
        """From the subject before it: "and the cheapest is", "plus €5 for shipping"."""
        adds = len(self.values) == 1 and self.sentence.has(Cue.SUM, self.start, self.start + 8)
        return self.has(Cue.OTHER) or (adds and self.sentence.text[self.start] not in "+=")


class Clauses:
    def __init__(
        self, sentence: Sentence, whole: Sequence[Span], values: Sequence[Value], mood: Mood
    ) -> None:
        """No clause ends within one of the spans in `whole`. `mood` is that of the text before."""
        self.sentence = sentence
        cuts = {m.start(): m[0] in _ENDS_A_STATEMENT for m in _MARK.finditer(sentence.text)}
        if sentence.passage.form == "json":
            cuts = {at: True for at in cuts if sentence.text[at] in "{}"}
        else:
            cuts |= {start: False for start, _ in sentence.find(Cue.AND | Cue.IF)}
            cuts |= {start: True for start, _ in sentence.find(Cue.BUT)}
        if len(values) > 2:  # "from 41 in 1950 to 73 in 2021"
            following = {value.start - 1 for value in values}
            cuts |= {start: False for start, end in sentence.find(Cue.RANGE) if end in following}
            cuts |= {value.start: False for value in values[_MOST_VALUES::_MOST_VALUES]}
        inside = {at for start, end in whole for at in range(start + 1, end)} if cuts else set()
        self._starts = sorted({0, *cuts} - inside)
        self.all: list[Clause] = []
        scope = statement = 0
        for start, end in zip(self._starts, [*self._starts[1:], len(sentence.text)], strict=True):
            scope = start if cuts.get(start) else scope
            statement = start if cuts.get(start) or sentence.has(Cue.AND, start, end) else statement
            self.all.append(clause := Clause(sentence, start, end, scope, statement))
            clause.mood = _mood(clause, mood)
        for value in values:
            self.at(value.start).values.append(value)
        for start, end in sorted(sentence.find(Cue.NOT), reverse=True):
            self._negate(start, end)
        for start, end in sentence.find(Cue.DISABLED):
            is_said = sentence.has(Cue.COPULA, start - 16, start) or sentence.text[
                :start
            ].rstrip().endswith(":")
            if is_said and not any(start - 3 <= value.end <= start for value in values):
                self.at(start).denied_until = end

    def at(self, position: int) -> Clause:
        return self.all[self.index(position)]

    def index(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def _negate(self, start: int, end: int) -> None:
        sentence, at = self.sentence, self.index(start)
        clause = self.all[at]
        before = sentence.text[clause.start : start].rstrip()
        is_answer = before[-1:] in (":", "|", "(") and not sentence.nouns_after(end)[1:]
        is_answer = is_answer or (bool(before) and not sentence.between(end, clause.end))
        follows_a_verb = sentence.has(Cue.COPULA, max(clause.start, start - 22), start)
        if is_answer or follows_a_verb or "'" in sentence.text[start:end]:
            clause.denied_until = max(clause.denied_until, start)
            is_a_cell = before in ("|", "(")
            has_a_subject = sentence.has(Cue.PRONOUN, clause.start, start)  # "…, and it isn't"
            listed = [] if has_a_subject else self._list(at, -1)
            for earlier in self.all[at - 1 : at] if is_a_cell else listed:
                earlier.denied_until = earlier.end
        clause.denied_from = start
        for later in self._list(at, 1):
            later.denied_from = later.start

    def _list(self, at: int, step: int) -> list[Clause]:
        """The items after or before a clause that make a list with it: "a, b or c"."""
        items: list[Clause] = []
        scope = self.all[at].scope_start
        for place in range(at + step, min(max(at + 8 * step, -1), len(self.all)), step):
            if self.all[place].scope_start != scope or not self.all[place].is_an_item:
                break
            items.append(self.all[place])
        joined = [item.has(Cue.AND) for item in (items if step > 0 else self.all[at : at + 1])]
        return [] if True not in joined else items[: joined.index(True) + 1] if step > 0 else items

    def subjects(self, mentions: Sequence[Mention], inherited: Subject) -> list[Subject]:
        """One for each clause.

        A clause with values speaks of the names in it, or else of the subject before it. Names
        that stand alone, as in "Zephyr (€39)" and "Zephyr and Nimbus cost", join the next values.
        """
        if not mentions and not inherited:
            return [inherited] * len(self.all)
        named: list[list[Referent]] = [[] for _ in self.all]
        contrasted: dict[int, list[Referent]] = {}
        for mention in mentions:
            at = self.index(mention.start)
            is_contrast = self._is_contrast(mention)
            (contrasted.setdefault(at, []) if is_contrast else named[at]).append(mention.referent)
        own = {mention.start for mention in mentions}
        stated = [[v for v in clause.values if v.start not in own] for clause in self.all]
        # In "€40 (20% off) for the Halo", the brackets do not part the price from the name.
        unglossed = [
            []
            if self.sentence.text.startswith("(", c.start) and stated[at - 1] and not named[at]
            else stated[at]
            for at, c in enumerate(self.all)
        ]
        first_name = min(own, default=0)
        leading = {v.kind for values in stated for v in values if v.start < first_name}

        subjects: list[Subject] = []
        waiting: list[Referent] = []
        subject = inherited
        for at, clause in enumerate(self.all):
            if (
                (subject or waiting)
                and not named[at]
                and ((at and clause.turns_away) or clause.picks_by_time)
            ):
                subject, waiting = ANY_RECORD, []
            waiting += named[at]
            if not stated[at]:
                subjects.append(subject.with_named(waiting))
                if clause.names and not clause.is_only_a_name:
                    subject, waiting = subjects[-1], []
                continue
            end = next(
                (i for i in range(at, len(named)) if self.all[i].scope_start > clause.scope_start),
                None,
            )
            is_row = self.sentence.passage.form == "row"
            after, is_claimed = _alone_after(at, named[: None if is_row else end], unglossed)
            is_gloss = after and named[at + 1] and self.sentence.text[clause.end] == "("
            if is_claimed and not is_gloss and leading.isdisjoint(v.kind for v in stated[at]):
                after = []
            if not after and self._dates_the_next(at):
                after = named[at + 1]
            before = subject.with_named(waiting)
            if not waiting and self._begins_another_item(at, stated):
                before, after = before.as_guess(), []
            if not after:
                subjects.append(before)
            elif waiting or not before:
                subjects.append(subject.with_named(waiting + after))
            else:  # "..., and for €59, you get the Nimbus"
                subjects.append(ANY_RECORD.with_named([*before, *after]))
            subject, waiting = before, []
        for at, referents in contrasted.items():
            self._contrast(subjects, at, referents)
        self._share(subjects, mentions, inherited, [at for at, vs in enumerate(stated) if vs])
        return subjects

    def _dates_the_next(self, at: int) -> bool:
        """As in "…, and on May 4, you paid Lidl", where the date is of what follows it."""
        clause, following = self.all[at], self.all[at + 1 : at + 2]
        is_a_moment = all(value.kind in ("date", "time") for value in clause.values)
        opens = clause.statement_start == clause.start and not clause.names and clause.is_an_item
        goes_on = any(other.statement_start == clause.start for other in following)
        return is_a_moment and opens and goes_on

    def _begins_another_item(self, at: int, stated: list[list[Value]]) -> bool:
        """As in "the plan (€120), roaming (€30)", where the second has no name that we know."""
        is_a_gloss = at > 1 and self.sentence.text[self.all[at].start] == "("
        kinds = {value.kind for values in stated[:at] for value in values}
        return is_a_gloss and not stated[at - 1] and stated[at][0].kind in kinds

    def _is_contrast(self, mention: Mention) -> bool:
        sentence = self.sentence
        if not sentence.cues & Cue.UNLIKE:
            return False
        article = sentence.leads(Cue.THE, mention.start)
        return sentence.leads(Cue.UNLIKE, mention.start if article is None else article) is not None

    def _contrast(self, subjects: list[Subject], at: int, referents: list[Referent]) -> None:
        """A name that is there for contrast has only the values in its clause or just after it."""
        is_opening = self.sentence.opens(self.all[at].start + 1)
        for place, clause in enumerate(self.all[at : at + 2], at):
            is_gloss = self.sentence.text[clause.start] == "("
            if place == at or is_gloss or not (clause.names or is_opening):
                subjects[place] = ANY_RECORD.with_named([*subjects[place], *referents])

    def _share(
        self,
        subjects: list[Subject],
        mentions: Sequence[Mention],
        inherited: Subject,
        places: list[int],
    ) -> None:
        """For clauses that are about several names: "both", "vs.", "respectively"."""
        sentence = self.sentence
        referents = [mention.referent for mention in mentions]
        shared = [self.index(start) for start, _ in sentence.find(Cue.ALL)]
        for start, _ in sentence.find(Cue.VERSUS):
            shared += [self.index(start) - 1, self.index(start)]
        for start, _ in sentence.find(Cue.RANGE) if len(referents) > 1 else ():  # "from €5 to €7"
            at = self.index(start)
            is_between_values = self.all[at].start == start and not self.all[at].has(Cue.AND)
            shared += [at - 1, at] if is_between_values else []
        for at in shared:
            if at > 0 and not any(
                self.all[at].start <= m.start < self.all[at].end for m in mentions
            ):
                subjects[at] = inherited.with_named(referents)
        for start, _ in sentence.find(Cue.VERSUS) if len(referents) < 2 else ():
            if not self.at(start).names:  # it is compared with something that was named earlier
                subjects[self.index(start)] = ANY_RECORD
        if sentence.cues & Cue.RESPECTIVELY:
            referents = referents or list(inherited.groups[-1] if inherited else ())
            if len(places) == len(referents):
                for at, referent in zip(places, referents, strict=True):
                    subjects[at] = inherited.with_named([referent])


def _mood(clause: Clause, before: Mood) -> Mood:
    sentence = clause.sentence
    if sentence.asks:
        return "asked"
    if sentence.has(Cue.QUOTE, clause.scope_start, clause.end):
        return "quoted"
    if sentence.has(Cue.IF, clause.scope_start, clause.end):
        return "supposed"
    since = max([clause.scope_start, *(end for _, end in sentence.find(Cue.YES, 0, clause.end))])
    if sentence.has(Cue.CAN, since, clause.end):  # "I can confirm" is a yes
        return "possible"
    return "stated" if before == "confirmed" and clause.scope_start else before


def _alone_after(
    at: int, named: list[list[Referent]], stated: list[list[Value]]
) -> tuple[list[Referent], bool]:
    """The names between this clause and the next with values, and whether there is such a one."""
    alone: list[Referent] = []
    for later in range(at + 1, len(named)):
        if stated[later]:
            return alone, not named[later]
        alone += named[later]
    return alone, False
