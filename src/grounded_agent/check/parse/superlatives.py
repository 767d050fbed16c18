"""Reading a superlative: what it is said of, and which rows it picks from."""

from grounded_agent.check.assertions import Extreme, Side
from grounded_agent.check.languages import Cue
from grounded_agent.check.parse.clauses import Clause
from grounded_agent.check.parse.mentions import Mention
from grounded_agent.check.parse.sides import Mark, Sides, span_of
from grounded_agent.check.values import Span, Value


class Superlatives(Sides):
    def _extreme(self, mark: Mark) -> Extreme | None:
        sentence, clause = self._sentence, self._clauses.at(mark.start)
        is_counted = mark.scale == "turn" and any(v.start == mark.end + 1 for v in clause.values)
        if is_counted or self._narrows(0, mark.start) or clause.has(Cue.UNLIKE):
            return None  # "the next 3 days", "the second cheapest", "than the cheapest"
        if self._grades_an_adjective(mark, clause):
            return None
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

    def _grades_an_adjective(self, mark: Mark, clause: Clause) -> bool:
        """Whether it is as in "the most urgent", with a word that names no field."""
        sentence = self._sentence
        words = sentence.nouns_after(mark.end)[:1] if "grades" in mark.roles else []
        is_an_object = self._stems(clause.start, mark.start) or self._find("has", *span_of(clause))
        return not is_an_object and any(
            sentence.stems[at] not in self._reply.evidence.key_stems for at in words
        )

    def _is_in_a_list(self, clause: Clause) -> bool:
        """Whether an "and" or a comma joins one of the clause's names to a like name beside it."""
        at = self._clauses.index(clause.start)
        beside = (c for c in self._clauses.all[max(0, at - 1) : at + 2] if c is not clause)
        items = (c for c in beside if c.is_an_item and not self._stems(*span_of(c)))
        others = [name.referent for item in items for name in item.names]
        return any(one.is_alternative_to(own.referent) for one in others for own in clause.names)

    def _holder(self, mark: Mark) -> tuple[Side, Span]:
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
        has_more = verbs or own.subject or self._sentence.nouns_after(mark.end)
        if first.subject and len(first.stems) == 1 and not has_more:
            return first._replace(values=own.values), (mark.start, clause.end)  # "Halo costs least"
        if self._is_an_object(clause.start, mark) and not first.subject:
            return Side(), (clause.start, clause.end)  # "sorted from cheapest: Halo"
        if verbs:  # "the cheapest that is open is Halo"
            start, stop = next((verb for verb in verbs[::-1] if verb[0] < until), verbs[0])
            first_name = min((n.start for n in clause.names if n.start >= stop), default=stop)
            is_direct = not self._side(stop, first_name).stems or self._language.is_unspaced
            is_direct = is_direct or bool(self._side(first_name, end).values)
            if self._is_only_a_weekday(stop, clause):  # "the earliest is Friday, 5 March at noon"
                end = self._following(clause)[0].end
            return self._side(clause.start, end if is_direct else first_name), (clause.start, start)
        if own.subject or own.values:  # "the cheapest costs €5"
            is_direct = bool(own.values) or self._words_apart(mark.end, until) < 3
            return self._side(clause.start, end) if is_direct else Side(), (clause.start, until)
        return self._apposed(mark), (mark.start, clause.end)  # "Halo, the cheapest"

    def _is_only_a_weekday(self, since: int, clause: Clause) -> bool:
        """Whether the rest of the clause is one, and the next clause has its date."""
        words = self._sentence.words_in(since, clause.end)
        dates = (v for c in self._following(clause) for v in c.values[:1] if v.kind == "date")
        has_one = any(word in self._language.weekdays for word in words)
        return has_one and len(words) <= 2 and any(dates)

    def _fronted(self, clause: Clause, holder: Side) -> list[Span]:
        """The clauses beside this one that may set a condition: "For teams, ...", "... if you"."""
        sentence, first = self._sentence, self._clauses.all[0]
        after = self._following(clause)
        found = [c for c in after if c.has(Cue.IF | Cue.NOT) and not c.has(Cue.BUT | Cue.AND)]
        is_a_subject = sentence.opens_with(Cue.THE | Cue.PRONOUN | Cue.YES)
        has_a_preposition = sentence.words[0] in self._language.function and not is_a_subject
        has_a_preposition = has_a_preposition or bool(self._find("among", *span_of(first)))
        is_apart = first is clause or self._verbs(first) or clause.has(Cue.AND | Cue.BUT)
        has_the_holder = any(name.referent in holder.subject for name in first.names)
        spans = list(map(span_of, found))
        if has_a_preposition and not (is_apart or has_the_holder):
            # In "I'd take the Halo, our lightest at 2 kg", the value picks the row that is named.
            names_a_row = any(len(name.referent.records) == 1 for name in first.names)
            spans += [] if names_a_row and not holder.subject else [span_of(first)]
        return spans

    def _is_an_object(self, since: int, mark: Mark) -> bool:
        """Whether a preposition stands before it: "it is close to the cheapest"."""
        sentence = self._sentence
        cues = Cue.THE | Cue.COPULA | Cue.AND | Cue.BUT | Cue.PRONOUN
        spans = sentence.find(cues, since, mark.start)
        spans += [(m.start, m.end) for m in self._marks if m.roles & {"own", "filler"}]
        others = {at for span in spans for at in sentence.between(*span)}
        words = {sentence.words[at] for at in set(sentence.between(since, mark.start)) - others}
        return bool(words & self._language.function or self._find("among", since, mark.start))

    def _first_after(self, mark: Mark) -> int:
        """Where the first name or value after the mark starts, or else its clause ends."""
        parts: list[Mention | Value] = [*self._names, *self._values]
        starts = [part.start for part in parts if part.start >= mark.end]
        return min([*starts, self._clauses.at(mark.start).end])

    def _apposed(self, mark: Mark) -> Side:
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
            return self._side(*span_of(following[0]))
        return self._spoken_of(mark.start) if at else Side()
