"""Reading comparisons and changes, and what is said to go from one thing to another."""

from collections.abc import Iterator
from itertools import pairwise

from grounded_agent.check.assertions import Against, Compares, Direction, Side, Way
from grounded_agent.check.languages import DEFAULT, Cue
from grounded_agent.check.languages.language import Role
from grounded_agent.check.parse.sides import LONGEST_LABEL, NEAR, Mark, Sides, phrases_in, span_of
from grounded_agent.check.subjects import Referent
from grounded_agent.check.text.words import key_stems
from grounded_agent.check.values import NUMERIC, Span, Value

_CHANGES: set[Role] = {"rise", "fall", "up", "down"}
_PREPOSITIONS: set[Role] = {"above", "below", "before", "after"}
DIRECTIONS: set[Role] = {"less", "more", *_CHANGES, *_PREPOSITIONS}
_HIGH: set[Role] = {"most", "more", "rise", "up", "above", "after"}
_YEARS = range(1900, 2100)


class Comparisons(Sides):
    def _gap(self, mark: Mark) -> Value | None:
        """The amount right before the mark, or just after it: "€30 more", "up by 5%"."""
        amounts = filter(self._may_be_a_gap, self._clauses.at(mark.start).values)
        for value in amounts:
            if value.end <= mark.start and self._words_apart(value.end, mark.start) <= 1:
                if not self._sentence.has(Cue.COPULA, value.end, mark.start):
                    return value
            elif value.start >= mark.end and not mark.roles & _PREPOSITIONS:
                between = mark.end, value.start
                is_apart = self._find("than", *between) or self._sentence.has(Cue.THE, *between)
                is_near = self._words_apart(*between) <= 2 and not is_apart
                if is_near or self._leads("by", value.start):
                    return value
        return None

    def _may_be_a_gap(self, value: Value) -> bool:
        is_a_year = value.end - value.start == 4 and not value.unit and value.readings[0] in _YEARS
        is_an_end = self._leads("to", value.start) or self._leads("at", value.start)
        is_a_label = value.is_ordinal or value.is_ending or is_a_year
        return value.kind in NUMERIC and not (is_a_label or is_an_end or self._is_old(value))

    def _is_old(self, value: Value) -> bool:
        """Whether "from" leads the value. That word may end the mark itself: "up from"."""
        since = self._language.relations.phrases.get(self._sentence.word_before(value.start), ())
        return any("since" in phrase.roles and not phrase.words[1:] for phrase in since)

    def _compares(self, mark: Mark, gap: Value | None) -> bool:
        """Whether the word compares here, and compares the data's own figures."""
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        is_of_a_rank = not key_stems("rank").isdisjoint(sentence.stems)
        if is_of_a_rank or self._find("inverse", *span_of(clause)) or not mark.roles & DIRECTIONS:
            return False
        if gap:
            return gap.kind == "quantity" or not mark.roles & {"before", "after"}
        if "loose" in mark.roles:
            return bool(self._find("bound", mark.end, clause.end))
        conditions = (m for m in self._conditions if m is not mark and "more" not in m.roles)
        return bool(mark.roles & _CHANGES) or all(
            sentence.has(Cue.SUM, m.start, m.end) and m.start > mark.end for m in conditions
        )

    def _direction(self, mark: Mark) -> Direction | None:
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
            self._scope().asked,
        )

    def _against(self, mark: Mark, start: int, end: int) -> Against:
        """The span is that of the other side."""
        if mark.roles & _CHANGES:
            is_steady = self._find("steadily", *span_of(self._clauses.at(mark.start)))
            return "each step" if is_steady else "past"
        has_become = not end and self._leads("become", mark.start)
        if has_become or self._find("past", start, end) or self._find("before", start, end):
            return "past"
        return "rest" if self._find("rest", start, end) else "side" if end else "unsaid"

    def _comparison(self, mark: Mark, gap: Value | None) -> tuple[Side, Span] | None:
        """The side that is compared, and where the other stands."""
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        since = mark.end
        if self._language.is_unspaced and not mark.roles & _PREPOSITIONS:
            return self._comparison_before(mark)
        if not mark.roles & _PREPOSITIONS:
            thans = self._find("than", mark.end, len(sentence.text))[:1]
            if not thans or self._words_apart(mark.end, thans[0].start) > NEAR:
                return (ours, (0, 0)) if (ours := self._compared_alone(mark, gap)) else None
            if not gap and self._find("to", mark.end, thans[0].start):
                return None  # "closer to the beach than"
            since = thans[0].end
        said = (one.predicate for one in self._others if one.kind != "id")
        is_a_limit = any(isinstance(x, Compares) and mark.start <= x.start <= since for x in said)
        if is_a_limit and not (gap or self._find("bound", since, clause.end)):
            return None
        other = self._clauses.at(since)
        end = other.end if mark.roles & {"before", "after"} else self._with_gloss(other)
        colon = sentence.text.find(": ", since, end)
        return self._spoken_of(mark.start), (since, end if colon < 0 else colon)

    def _compared_alone(self, mark: Mark, gap: Value | None) -> Side | None:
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
        is_an_adverb = mark.scale == "amount" and self._sentence.leads(Cue.THE, mark.start)
        values = [value for value in after.values if self._leads("at", value.start)]
        is_said = has_a_verb and is_bare and (nouns or not is_an_adverb)
        return ours._replace(values=values or ours.values) if is_said else None

    def _comparison_before(self, mark: Mark) -> tuple[Side, Span] | None:
        """As `_comparison`, where both sides stand before the adjective."""
        clause = self._clauses.at(mark.start)
        for than in self._find("than", clause.start, mark.start)[-1:]:
            if not self._language.relations.is_head_last:
                return self._spoken_of(than.start), (than.end, mark.start)
            topics = self._sentence.find(Cue.COPULA, clause.start, than.start)
            since = topics[-1][1] if topics else clause.start
            return self._spoken_of(since), (since, than.start)
        return None

    def _change(self, mark: Mark, gap: Value | None) -> tuple[Side, Span] | None:
        """What has changed with its new value, and where the old value stands."""
        versus = self._after_versus(mark, gap)
        has_an_end = gap or versus or any(map(self._is_old, self._values))
        if mark.roles & {"up", "down"} and not has_an_end:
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

    def _after_versus(self, mark: Mark, gap: Value | None) -> list[Value]:
        """The old value in "a rise of €5 on your €9" and in "down on last year's 17"."""
        since = max(mark.end, gap.end if gap else 0)
        for lead in self._find("versus", since, len(self._sentence.text))[:1]:
            for old in [v for v in self._values if v.start > lead.end and v.kind in NUMERIC][:1]:
                is_old = old.kind == gap.kind if gap else self._find("past", lead.end, old.start)
                return [old] if is_old and self._words_apart(since, lead.start) <= 2 else []
        return []

    def _values_of_a_change(self, mark: Mark) -> list[Value]:
        """Those that no "and" and no other change divides from the mark."""
        changes = [other for other in self._marks if other.roles & _CHANGES]
        starts = [other.end for other in changes if other.end <= mark.start]
        start = max([self._clauses.at(mark.start).statement_start, *starts])
        ends = [other.start for other in changes]
        ends += [clause.start for clause in self._clauses.all if clause.has(Cue.AND | Cue.BUT)]
        end = min((at for at in ends if at > mark.start), default=len(self._sentence.text))
        return [value for value in self._values if start <= value.start < end]

    # From and to

    def _joins(self, start: int, end: int) -> bool:
        """Whether only a "to" or an arrow stands in the span, and perhaps an article."""
        sentence = self._sentence
        if end - start > LONGEST_LABEL or self._words_apart(start, end) > 2:
            return False
        if sentence.text[start:end].strip(" ()") == "→":
            return True
        if any(mark in sentence.text[start:end] for mark in ",;|:"):
            return False
        phrases = phrases_in(sentence.words_in(start, end), self._language)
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
        if any("back" in roles for _, roles, _ in phrases_in(words, self._language)):
            return False
        froms = [m for m in self._find("since", 0, start) if self._words_apart(m.end, start) < 2]
        ends = {value.end + 1 for value in self._values if value.kind == "quantity"}
        is_a_distance = any(mark.start in ends for mark in froms)
        is_led = froms or "→" in sentence.text[since:until] or self._language.is_unspaced
        return bool(is_led) and not (is_a_distance or self._clauses.at(start).is_negated(start))
