"""Finding the verbs that a sentence says have happened, by their auxiliaries and endings."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, partial
from itertools import compress, takewhile
from typing import NamedTuple

from grounded_agent.check.assertions import Voice
from grounded_agent.check.languages import DEFAULT, WORD, Cue, Language
from grounded_agent.check.languages.en import IRREGULAR
from grounded_agent.check.parse.clauses import Clause, Clauses
from grounded_agent.check.text.normalize import words_of
from grounded_agent.check.text.verbs import Verb, known_beginning, read_verb, stems_in

_VOICES: tuple[Voice, ...] = ("state", "event", "own")
_LINES = ("line", "more")
MOST_REPORTS = 8  # in a sentence
_REACH = 24  # in words, from an auxiliary to its verb
LONGEST_VERB = 6  # in characters, where each is a word
LONGEST_STATE = 4  # in words
_ANYTHING = Verb(roles=frozenset(["light"]))


class Reported(NamedTuple):
    """A verb that is said to have happened. Its places are indexes of words."""

    first: int
    """Where its auxiliary starts, or else the verb."""
    place: range
    verb: Verb
    voice: Voice


class Phrases:
    """A list of words and phrases, to look for in a sentence's words."""

    def __init__(self, phrases: str) -> None:
        self.by_first: dict[str, list[list[str]]] = {}
        for words in sorted(map(WORD.findall, phrases.split()), key=len, reverse=True):
            self.by_first.setdefault(words[0], []).append(words)

    def size_at(self, words: list[str], at: int) -> int:
        """Return the number of words in the longest phrase that starts here, or 0."""
        phrases = self.by_first.get(words[at], ()) if 0 <= at < len(words) else ()
        return next((len(one) for one in phrases if words[at : at + len(one)] == one), 0)

    def starts_in(self, words: list[str]) -> Iterator[int]:
        """Yield the places of the words that may start a phrase."""
        return compress(range(len(words)), map(self.by_first.__contains__, words))

    def is_in(self, words: list[str]) -> bool:
        return any(self.size_at(words, at) for at in self.starts_in(words))


phrase_list = cache(Phrases)


@cache
def _auxiliaries(language: Language) -> tuple[Phrases, dict[tuple[str, ...], Voice]]:
    """All of a language's auxiliaries, and the voice of each."""
    lists = {voice: getattr(language.actions, voice) for voice in _VOICES}
    voices = {tuple(WORD.findall(one)): v for v, words in lists.items() for one in words.split()}
    return Phrases(" ".join(lists.values())), voices


class ActionGrammar:
    """Finds the reports in one sentence."""

    def __init__(self, clauses: Clauses) -> None:
        self._clauses, self._sentence = clauses, clauses.sentence
        self._words, self._language = self._sentence.words, self._sentence.language
        self._lists = self._language.actions

    def reports(self) -> list[Reported]:
        """Return each action that the sentence states as done, in order."""
        if not self._words:
            return []
        candidates = [*self._with_auxiliary(), *self._without_auxiliary()]
        if not (candidates or self._language.is_unspaced):
            candidates = [*self._opening(), *self._closing()]
        found: dict[int, Reported] = {}
        for report in filter(self._is_stated, candidates[:MOST_REPORTS]):
            for one in (report, *self._joined_to(report)):
                found.setdefault(one.place.start, one)
        reports = [report for _, report in sorted(found.items()) if self._is_an_action(report)]
        return reports or list(self._bare())

    def _is_an_action(self, report: Reported) -> bool:
        """Whether its verb changes something, and the sentence does not go on to say it failed."""
        sentence, lists, verb = self._sentence, self._lists, report.verb
        if "harmless" in verb.roles or self._is(lists.idioms, report.place.start):
            return False
        buts = sentence.find(Cue.BUT, sentence.ends[report.place[-1]])
        rest = sentence.words_in(buts[0][1], len(sentence.text)) if buts else []
        return not ("begins" in verb.roles and phrase_list(lists.setbacks).is_in(rest))

    def _clause(self, at: int) -> Clause:
        return self._clauses.at(self._sentence.starts[at])

    def _places(self, at: int) -> range:
        """The indexes of the words in this word's clause."""
        clause = self._clause(at)
        return self._sentence.between(clause.start, clause.end)

    def _is(self, phrases: str, at: int) -> bool:
        return bool(phrase_list(phrases).size_at(self._words, at))

    def _written(self, at: int) -> str:
        """A word in lower case, with its accents."""
        sentence = self._sentence
        start, end = sentence.folded.original(sentence.starts[at], sentence.ends[at])
        return unicodedata.normalize("NFC", sentence.passage.text[start:end].lower())

    def _past_fillers(self, at: int) -> int:
        while self._is(self._lists.fillers, at):
            at += 1
        return at

    def _participle(self, at: int) -> Verb | None:
        """The verb of the word here, if that is a participle."""
        if at >= len(self._words) or not self._sentence.is_content(at):
            return None
        word = self._words[at]
        if self._language is DEFAULT:
            is_past = word in IRREGULAR or re.fullmatch(self._lists.participle, word)
            return read_verb(word) if is_past else None
        if not (match := re.fullmatch(self._lists.participle, self._written(at))):
            return None
        verb, root = read_verb(word, self._language), "".join(words_of(match[1]))
        return verb._replace(stems=verb.stems | read_verb(root, self._language).stems)

    def _with_auxiliary(self) -> Iterator[Reported]:
        auxiliaries, voices = _auxiliaries(self._language)
        end = 0
        for at in auxiliaries.starts_in(self._words):
            if at < end:
                continue
            end = at + auxiliaries.size_at(self._words, at)
            voice = voices.get(tuple(self._words[at:end]))
            if voice and (found := self._verb_of(at, end)):
                place, verb = found
                yield Reported(min(at, place.start), place, verb, voice)

    def _verb_of(self, start: int, end: int) -> tuple[range, Verb] | None:
        """The verb that belongs to the auxiliary between these words."""
        if self._language.is_unspaced:
            return self._unspaced_verb(start, end)
        places = [self._past_fillers(end)]
        if self._lists.is_verb_far:
            places = self._far_places(end)
        elif self._is(self._lists.before_infinitive, start) and places[0] < len(self._words):
            return range(places[0], places[0] + 1), read_verb(
                self._words[places[0]], self._language
            )
        verbs = ((range(at, at + 1), self._participle(at)) for at in places)
        return next(((place, verb) for place, verb in verbs if verb), None)

    def _far_places(self, since: int) -> list[int]:
        """Where a participle that ends its clause may be: known verbs first, and no noun."""
        sentence, auxiliaries = self._sentence, _auxiliaries(self._language)[0]
        known, last = [], []
        for at in range(since, min(since + _REACH, len(self._words))):
            if auxiliaries.size_at(self._words, at) or sentence.has(
                Cue.BUT, sentence.starts[at], sentence.ends[at]
            ):
                break
            if sentence.cased[sentence.starts[at]].islower():
                verb = read_verb(self._words[at], self._language)
                is_attribute = self._is(self._lists.determiners, at - 1)
                known += [at] if (verb.is_known or verb.roles) and not is_attribute else []
                last += [at] if at + 1 == self._places(at).stop else []
        return known + last[:1]

    def _unspaced_verb(self, start: int, end: int) -> tuple[range, Verb] | None:
        """In a script with no spaces, the known verb right before a marker, or else after it."""
        words, clause = self._words, self._places(start)
        if phrase_list(self._lists.trailing).size_at(words, start) == end - start:
            for at in range(max(clause.start, start - LONGEST_VERB), start):
                if known_beginning(text := "".join(words[at:start]), self._language) == text:
                    return range(at, end), read_verb(text, self._language)
            written = "".join(words[max(clause.start, start - LONGEST_VERB) : start])
            if self._lists.participle and (own := re.search(f"{self._lists.participle}$", written)):
                return range(start - len(own[0]), end), Verb(stems_in(own[0]))
            return None
        for at in range(end, min(clause.stop, end + _REACH)):
            text = known_beginning("".join(words[at : at + LONGEST_VERB]), self._language)
            if text and not self._is(self._lists.determiners, at - 1):
                return range(at, at + len(text)), read_verb(text, self._language)
        return None

    def _without_auxiliary(self) -> Iterator[Reported]:
        """A first person's past that is one word, as in "cancelei"."""
        sentence, lists, words = self._sentence, self._lists, self._words
        if lists.own_past and re.search(lists.own_past, sentence.passage.text.lower()):
            for at, word in enumerate(words):
                verb = read_verb(word, self._language)
                if verb.is_known and re.fullmatch(lists.own_past, self._written(at)):
                    yield Reported(at, range(at, at + 1), verb, "own")

    def _has_an_object(self, at: int) -> bool:
        return self._is(self._lists.determiners, at + 1) or self._is(self._lists.yours, at + 1)

    def _opening(self) -> Iterator[Reported]:
        """A participle that opens the sentence: "Added it to your list", "Restarted nginx"."""
        sentence, at = self._sentence, self._past_fillers(0)
        if not (verb := self._participle(at)) or at + 1 not in self._places(0):
            return
        if self._lists.is_verb_far or self._words[at] in self._lists.also_orders.split():
            return
        is_plain = sentence.passage.form in _LINES and ":" not in sentence.text
        is_plain = is_plain and verb.is_known and not sentence.cues & Cue.COPULA
        if self._has_an_object(at) or (is_plain and sentence.is_content(at + 1)):
            is_own = is_plain and self._language is DEFAULT and self._has_an_object(at)
            yield Reported(at, range(at, at + 1), verb, "own" if is_own else "state")

    def _closing(self) -> Iterator[Reported]:
        """A participle that ends a short sentence: "Card frozen", "Job 7 started successfully"."""
        sentence, size = self._sentence, len(self._words)
        if size > 2 * LONGEST_STATE:
            return
        has_an_adverb = size > 1 and self._is(self._lists.just_now, size - 1)
        is_short = has_an_adverb or size <= LONGEST_STATE
        if is_short and sentence.passage.form in _LINES and ":" not in sentence.text:
            at = size - 1 - has_an_adverb
            verb = self._participle(at)
            if verb and verb.is_known and not self._is(self._lists.done, at):
                yield Reported(at, range(at, at + 1), verb, "state")

    def _bare(self) -> Iterator[Reported]:
        """A clause that ends with words such as "done", and has little else."""
        done = phrase_list(self._lists.done)
        for at in done.starts_in(self._words):
            size, clause = done.size_at(self._words, at), self._places(at)
            report = Reported(at, range(at, at + size), _ANYTHING, "event")
            is_alone = at == clause.start == 0 or (size > 1 and at - clause.start <= LONGEST_STATE)
            is_a_line = self._sentence.passage.form in _LINES
            if size and is_alone and is_a_line and at + size == clause.stop:
                yield from [report] if self._is_stated(report) else ()
                return

    def _joined_to(self, report: Reported) -> Iterator[Reported]:
        """The verbs that share its auxiliary: "I've booked it and sent the receipt"."""
        if self._language.is_unspaced or report.voice == "state":
            return
        sentence, is_far = self._sentence, self._lists.is_verb_far
        since = self._clauses.index(sentence.starts[report.place.start]) + 1
        later = self._clauses.all[since : since + MOST_REPORTS]
        for clause in takewhile(partial(self._goes_on, report), later):
            places = sentence.between(clause.start, clause.end)
            if not places:
                continue
            is_joined = sentence.has(Cue.AND, clause.start, sentence.ends[places.start])
            at = places[-1] if is_far else self._past_fillers(places.start + is_joined)
            if (is_joined or self._has_an_object(at)) and (verb := self._participle(at)):
                yield Reported(at, range(at, at + 1), verb, report.voice)

    def _goes_on(self, report: Reported, clause: Clause) -> bool:
        """Whether a later clause is still under a report's auxiliary."""
        words = self._sentence.words_in(clause.start, clause.end)
        is_apart = clause.scope_start > self._sentence.starts[report.first]
        has_its_own = _auxiliaries(self._language)[0].is_in(
            words if self._lists.is_verb_far else words[:3]
        )
        return not (is_apart or has_its_own or clause.has(Cue.NOT | Cue.IF))

    def _is_stated(self, report: Reported) -> bool:
        """Whether it is neither denied, asked, supposed, nor a general rule."""
        sentence, clause = self._sentence, self._clause(report.first)
        places, after = self._places(report.place.start), report.place.stop
        end = sentence.ends[after - 1]
        if sentence.has(Cue.NOT, clause.start, sentence.ends[after] if after in places else end):
            return False
        if after in places and self._is(self._lists.complements, after):
            has_a_verb = sentence.has(Cue.COPULA | Cue.CAN, end, clause.end)
            if has_a_verb or not self._has_an_object(after - 1):
                return False
        # A lone word before a comma is a yes, which may differ from "if" only by an accent.
        opening = sentence.ends[0] if sentence.text.startswith(",", sentence.ends[0]) else 0
        if sentence.has(Cue.IF, max(opening, clause.scope_start), end):
            return False
        if report.voice == "own":
            return not (sentence.asks and places.stop == len(self._words))
        return not sentence.asks and not self._is_hedged(report)

    def _is_hedged(self, report: Reported) -> bool:
        sentence, lists, first = self._sentence, self._lists, report.first
        clause, places = self._clause(first), self._places(first)
        is_relative = first - 1 > 0 and self._is(lists.relatives, first - 1)
        if is_relative or self._is(lists.modals, first - 1):
            return True
        if sentence.has(Cue.QUOTE, clause.start, sentence.starts[first]):
            return True
        is_a_state = report.voice == "state"
        if is_a_state and sentence.has(Cue.IF, clause.start, clause.end + 12):
            return True
        until = places.stop if is_a_state else report.place.start
        return phrase_list(lists.hedges).is_in(self._words[places.start : until])
