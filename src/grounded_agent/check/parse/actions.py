"""Finding the clauses that say that something was done, by their grammar."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import compress, islice, takewhile
from typing import Any, NamedTuple

from grounded_agent.check.action_assertions import Did, Target, Voice
from grounded_agent.check.assertions import Assertion, Introduces, Names
from grounded_agent.check.evidence import Cell, Evidence
from grounded_agent.check.evidence.calls import (
    Verb,
    has_failed,
    is_denied,
    known_beginning,
    read_verb,
    stems_in,
)
from grounded_agent.check.evidence.document import Document
from grounded_agent.check.languages import DEFAULT, WORD, Cue, Language
from grounded_agent.check.languages.action_words import IRREGULAR, action_words
from grounded_agent.check.lazy import lazy
from grounded_agent.check.limits import MAX_CELLS
from grounded_agent.check.parse.clauses import Clause, Clauses
from grounded_agent.check.parse.context import Topic
from grounded_agent.check.parse.mentions import Mentions
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.text.normalize import words_of
from grounded_agent.check.text.split import Splitter
from grounded_agent.check.text.words import stem

_VOICES: tuple[Voice, ...] = ("state", "event", "own")
_LINES = ("line", "more")
_MOST_REPORTS = 8  # in a sentence
_REACH = 24  # in words, from an auxiliary to its verb
_LONGEST_VERB = 6  # in characters, where each is a word
_LONGEST_STATE = 4  # in words
_RECENT_MESSAGES, _EARLIER_REPLIES, _MESSAGE_CHARS = 4, 20, 2000
_ANYTHING = Verb(roles=frozenset(["light"]))


class _Report(NamedTuple):
    """A verb that is said to have happened. Its places are indexes of words."""

    first: int
    """Where its auxiliary starts, or else the verb."""
    place: range
    verb: Verb
    voice: Voice


class _Phrases:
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


_phrases = cache(_Phrases)


@cache
def _auxiliaries(language: Language) -> tuple[_Phrases, dict[tuple[str, ...], Voice]]:
    """All of a language's auxiliaries, and the voice of each."""
    lists = {voice: getattr(action_words(language), voice) for voice in _VOICES}
    voices = {tuple(WORD.findall(one)): v for v, words in lists.items() for one in words.split()}
    return _Phrases(" ".join(lists.values())), voices


class _Grammar:
    """Finds the reports in one sentence."""

    def __init__(self, clauses: Clauses) -> None:
        self._clauses, self._sentence = clauses, clauses.sentence
        self._words, self._language = self._sentence.words, self._sentence.language
        self._lists = action_words(self._language)

    def reports(self) -> list[_Report]:
        """Return each action that the sentence states as done, in order."""
        if not self._words:
            return []
        candidates = [*self._with_auxiliary(), *self._without_auxiliary()]
        if not (candidates or self._language.is_unspaced):
            candidates = [*self._opening(), *self._closing()]
        found: dict[int, _Report] = {}
        for report in filter(self._is_stated, candidates[:_MOST_REPORTS]):
            for one in (report, *self._joined_to(report)):
                found.setdefault(one.place.start, one)
        reports = [report for _, report in sorted(found.items()) if self._is_an_action(report)]
        return reports or list(self._bare())

    def _is_an_action(self, report: _Report) -> bool:
        """Whether its verb changes something, and the sentence does not go on to say it failed."""
        sentence, lists, verb = self._sentence, self._lists, report.verb
        if "harmless" in verb.roles or self._is(lists.idioms, report.place.start):
            return False
        buts = sentence.find(Cue.BUT, sentence.ends[report.place[-1]])
        rest = sentence.words_in(buts[0][1], len(sentence.text)) if buts else []
        return not ("begins" in verb.roles and _phrases(lists.setbacks).is_in(rest))

    def _clause(self, at: int) -> Clause:
        return self._clauses.at(self._sentence.starts[at])

    def _places(self, at: int) -> range:
        """The indexes of the words in this word's clause."""
        clause = self._clause(at)
        return self._sentence.between(clause.start, clause.end)

    def _is(self, phrases: str, at: int) -> bool:
        return bool(_phrases(phrases).size_at(self._words, at))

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

    def _with_auxiliary(self) -> Iterator[_Report]:
        auxiliaries, voices = _auxiliaries(self._language)
        end = 0
        for at in auxiliaries.starts_in(self._words):
            if at < end:
                continue
            end = at + auxiliaries.size_at(self._words, at)
            voice = voices.get(tuple(self._words[at:end]))
            if voice and (found := self._verb_of(at, end)):
                place, verb = found
                yield _Report(min(at, place.start), place, verb, voice)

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
        if _phrases(self._lists.trailing).size_at(words, start) == end - start:
            for at in range(max(clause.start, start - _LONGEST_VERB), start):
                if known_beginning(text := "".join(words[at:start]), self._language) == text:
                    return range(at, end), read_verb(text, self._language)
            written = "".join(words[max(clause.start, start - _LONGEST_VERB) : start])
            if self._lists.participle and (own := re.search(f"{self._lists.participle}$", written)):
                return range(start - len(own[0]), end), Verb(stems_in(own[0]))
            return None
        for at in range(end, min(clause.stop, end + _REACH)):
            text = known_beginning("".join(words[at : at + _LONGEST_VERB]), self._language)
            if text and not self._is(self._lists.determiners, at - 1):
                return range(at, at + len(text)), read_verb(text, self._language)
        return None

    def _without_auxiliary(self) -> Iterator[_Report]:
        """A first person's past that is one word, as in "cancelei"."""
        sentence, lists, words = self._sentence, self._lists, self._words
        if lists.own_past and re.search(lists.own_past, sentence.passage.text.lower()):
            for at, word in enumerate(words):
                verb = read_verb(word, self._language)
                if verb.is_known and re.fullmatch(lists.own_past, self._written(at)):
                    yield _Report(at, range(at, at + 1), verb, "own")

    def _has_an_object(self, at: int) -> bool:
        return self._is(self._lists.determiners, at + 1) or self._is(self._lists.yours, at + 1)

    def _opening(self) -> Iterator[_Report]:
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
            yield _Report(at, range(at, at + 1), verb, "own" if is_own else "state")

    def _closing(self) -> Iterator[_Report]:
        """A participle that ends a short sentence: "Card frozen", "Job 7 started successfully"."""
        sentence, size = self._sentence, len(self._words)
        if size > 2 * _LONGEST_STATE:
            return
        has_an_adverb = size > 1 and self._is(self._lists.just_now, size - 1)
        is_short = has_an_adverb or size <= _LONGEST_STATE
        if is_short and sentence.passage.form in _LINES and ":" not in sentence.text:
            at = size - 1 - has_an_adverb
            verb = self._participle(at)
            if verb and verb.is_known and not self._is(self._lists.done, at):
                yield _Report(at, range(at, at + 1), verb, "state")

    def _bare(self) -> Iterator[_Report]:
        """A clause that ends with words such as "done", and has little else."""
        done = _phrases(self._lists.done)
        for at in done.starts_in(self._words):
            size, clause = done.size_at(self._words, at), self._places(at)
            report = _Report(at, range(at, at + size), _ANYTHING, "event")
            is_alone = at == clause.start == 0 or (size > 1 and at - clause.start <= _LONGEST_STATE)
            is_a_line = self._sentence.passage.form in _LINES
            if size and is_alone and is_a_line and at + size == clause.stop:
                yield from [report] if self._is_stated(report) else ()
                return

    def _joined_to(self, report: _Report) -> Iterator[_Report]:
        """The verbs that share its auxiliary: "I've booked it and sent the receipt"."""
        if self._language.is_unspaced or report.voice == "state":
            return
        sentence, is_far = self._sentence, self._lists.is_verb_far
        since = self._clauses.index(sentence.starts[report.place.start]) + 1
        later = self._clauses.all[since : since + _MOST_REPORTS]
        for clause in takewhile(partial(self._goes_on, report), later):
            places = sentence.between(clause.start, clause.end)
            if not places:
                continue
            is_joined = sentence.has(Cue.AND, clause.start, sentence.ends[places.start])
            at = places[-1] if is_far else self._past_fillers(places.start + is_joined)
            if (is_joined or self._has_an_object(at)) and (verb := self._participle(at)):
                yield _Report(at, range(at, at + 1), verb, report.voice)

    def _goes_on(self, report: _Report, clause: Clause) -> bool:
        """Whether a later clause is still under a report's auxiliary."""
        words = self._sentence.words_in(clause.start, clause.end)
        is_apart = clause.scope_start > self._sentence.starts[report.first]
        has_its_own = _auxiliaries(self._language)[0].is_in(
            words if self._lists.is_verb_far else words[:3]
        )
        return not (is_apart or has_its_own or clause.has(Cue.NOT | Cue.IF))

    def _is_stated(self, report: _Report) -> bool:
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

    def _is_hedged(self, report: _Report) -> bool:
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
        return _phrases(lists.hedges).is_in(self._words[places.start : until])


class Actions:
    """Makes the assertions of one reply's actions. It reads the log only once it has found one."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._is_in_quotes = self._is_in_a_draft = False
        self._requests: dict[Language, list[Verb]] = {}

    def find(
        self,
        clauses: Clauses,
        found: Mentions,
        inherited: Topic,
        others: Sequence[Assertion[Any]],
        make: Callable[..., Assertion[Any]],
    ) -> Iterator[Assertion[Any]]:
        sentence = clauses.sentence
        was_in_quotes, was_in_a_draft = self._follow_quotes(sentence)
        is_quoted = was_in_a_draft or sentence.passage.text.lstrip().startswith(">")
        if is_quoted or sentence.passage.form in ("json", "row") or not sentence.is_understood:
            return
        reports = _Grammar(clauses).reports()
        for report in reports:
            start, end = sentence.starts[report.first], sentence.ends[report.place[-1]]
            if (was_in_quotes + sentence.text.count('"', 0, start)) % 2:
                continue
            if report.voice != "own" and inherited.cues & (Cue.IF | Cue.QUOTE):
                continue
            scope = _scope(clauses, report, reports)
            if report.voice == "state":
                # A name is no verb, and a status that the data has is checked as such.
                is_taken = any(one.start < end <= one.end for one in others)
                if is_taken or not (_is_particular(report, scope) or _is_fresh(report, scope)):
                    continue
            yield make((start, end), "action", self._did(report, scope, others))

    def _follow_quotes(self, sentence: Sentence) -> tuple[bool, bool]:
        """Note the quotation or draft that this sentence opens, and say which it began in."""
        before = self._is_in_quotes and sentence.passage.form == "more", self._is_in_a_draft
        self._is_in_quotes = bool((before[0] + sentence.text.count('"')) % 2)
        if (colon := sentence.text.find(":")) > 0:
            drafts = _phrases(action_words(sentence.language).drafts)
            self._is_in_a_draft |= drafts.is_in(sentence.words_in(0, colon))
        return before

    def _did(self, report: _Report, scope: list[Clause], others: Sequence[Assertion[Any]]) -> Did:
        sentence = scope[0].sentence
        language, lists = sentence.language, action_words(sentence.language)
        words = sentence.words_in(scope[0].start, scope[-1].end)
        (verb, stems), is_fresh = _meaning(report, scope), _is_fresh(report, scope)
        is_dated = any(value.kind == "date" for clause in scope for value in clause.values)
        is_own = report.voice == "event" and _phrases(lists.me).is_in(words)
        return Did(
            verb,
            "own" if is_own else report.voice,
            stems,
            [targets for clause in scope if (targets := _targets(clause, others))],
            [*self._states(verb, report, stems), *self._texts(report, sentence)],
            is_asked_for=self._is_asked_for(verb, language),
            is_fresh=is_fresh,
            is_particular=_is_particular(report, scope),
            is_long_ago=_phrases(lists.long_ago).is_in(words) and not is_fresh,
            may_be_history=is_dated or _phrases(lists.already).is_in(words),
            may_be_about_the_reply=_phrases(lists.about_reply).is_in(words),
            was_reported=partial(self._was_reported, verb, stems),
        )

    def _is_asked_for(self, verb: Verb, language: Language) -> bool:
        """Whether one of the last messages has this verb, or one like it, as a thing to do."""
        if language not in self._requests:
            earlier = [
                m.text for m in self._evidence.log.history[-5 * _RECENT_MESSAGES :] if m.text
            ]
            texts = [*earlier[-_RECENT_MESSAGES:], self._evidence.question]
            self._requests[language] = [
                one for text in texts for one in _requests_in(text[-_MESSAGE_CHARS:], language)
            ]
        requests = self._requests[language]
        if "light" in verb.roles and not verb.kinds:
            return any(request.kinds for request in requests)
        return any(map(verb.is_like, requests))

    def _was_reported(self, verb: Verb, nouns: frozenset[str]) -> bool:
        is_vague = "light" in verb.roles and not verb.kinds
        return any(
            is_vague or verb.stems & other.stems or (verb.is_like(other) and nouns & others)
            for other, others in self._reported
        )

    @lazy
    def _reported(self) -> set[tuple[Verb, frozenset[str]]]:
        """The verbs and nouns of the actions in earlier replies whose turns have no call."""
        found, language = set[tuple[Verb, frozenset[str]]](), None
        for text in self._evidence.log.replies_without_calls[-_EARLIER_REPLIES:]:
            for passage in Splitter().feed(text[:_MESSAGE_CHARS], last=True):
                sentence = Sentence(passage, language, None)
                language, clauses = sentence.detected, Clauses(sentence, [], [], "stated")
                reports = _Grammar(clauses).reports()
                found.update(_meaning(one, _scope(clauses, one, reports)) for one in reports)
        return found

    @lazy
    def _results(self) -> list[Document]:
        return [result for result in self._evidence.results if not has_failed(result.data)]

    @lazy
    def _cells_by_meaning(self) -> dict[str, list[Cell]]:
        """The cells that may show a state, by the stems and the kinds of their words and keys."""
        found: dict[str, list[Cell]] = {}
        for result in self._results:
            for label, cells in result.labels.items():
                if len(label) <= _LONGEST_STATE and not is_denied(label):
                    for meaning in _meanings(label):
                        found.setdefault(meaning, []).extend(cells[:MAX_CELLS])
            for field in result.contents.fields:
                for meaning in stems_in(field.key.words):
                    found.setdefault(meaning, []).extend(
                        c for c in field.cells[:MAX_CELLS] if c.raw
                    )
        return found

    def _states(self, verb: Verb, report: _Report, nouns: frozenset[str]) -> list[Cell]:
        """The values and fields that may show that it has happened, the likeliest first."""

        def cells(meanings: Iterable[str]) -> list[Cell]:
            return [
                c for m in sorted(meanings) for c in self._cells_by_meaning.get(m, [])[:MAX_CELLS]
            ]

        found = cells(report.verb.stems) + cells(f"{kind} " for kind in verb.kinds)
        if "light" not in verb.roles:
            return found
        # "The refund was processed" needs `refunded: true`, or a refund whose status is a success.
        found += (cell for cell in cells(nouns) if cell.raw is True)
        return found + [
            cell
            for cell in cells(["succeeded "])
            if not verb.kinds or nouns & (cell.field.stems | cell.field.table.stems)
        ]

    def _texts(self, report: _Report, sentence: Sentence) -> Iterator[Cell]:
        """The data's sentences with its verb, or for a first person with its very words."""
        words = sentence.words[report.place.start : report.place.stop]
        if report.voice == "own":
            words = sentence.words[report.first : report.place.stop + 2]
        cells = (cell for result in self._results for cell in result.sentences_with(words))
        return (cell for cell in islice(cells, MAX_CELLS) if not is_denied(cell.words))


def _meaning(report: _Report, scope: list[Clause]) -> tuple[Verb, frozenset[str]]:
    """A report's verb, and the stems of its nouns. A light verb takes their meaning."""
    sentence, verb = scope[0].sentence, report.verb
    lists = action_words(sentence.language)
    adverbs = _phrases(f"{lists.fillers} {lists.just_now}")
    words = [
        sentence.words[at]
        for at in sentence.between(scope[0].start, scope[-1].end)
        if at not in report.place and sentence.is_content(at)
        if not adverbs.size_at(sentence.words, at)
    ]
    for particle in set(lists.particles.split()) & {*sentence.words[report.place.stop :][:4]}:
        joined = stem(sentence.words[report.place.start])
        verb = verb._replace(
            stems=verb.stems | stems_in([joined + particle, joined + joined[-1] + particle])
        )
    actions = _verbs_among(words, sentence.language)
    stems = frozenset().union(*(action.stems for action in actions))
    return _with_nouns(verb, actions) if "light" in verb.roles else verb, stems | stems_in(words)


def _with_nouns(light: Verb, nouns: list[Verb]) -> Verb:
    """A light verb, with the meaning of its nouns. "The refund of the order" is a refund."""
    nouns = [noun for noun in nouns if "create" not in noun.kinds] or nouns
    return Verb(
        light.stems.union(*(noun.stems for noun in nouns)),
        frozenset().union(*(noun.kinds for noun in nouns)),
        light.roles.union(*(noun.roles & {"terminal"} for noun in nouns)),
    )


def _is_particular(report: _Report, scope: list[Clause]) -> bool:
    """Whether it is said of a certain thing, as "refunds are sent by post" is not."""
    sentence = scope[0].sentence
    words = sentence.words_in(scope[0].start, scope[-1].end)
    subject = sentence.words_in(scope[0].start, sentence.starts[report.first])
    lists = action_words(sentence.language)
    is_short = len(words) <= _LONGEST_STATE + 1 or not subject
    is_definite = bool(scope[0].names) or _phrases(lists.determiners).is_in(subject[:1])
    return is_short or is_definite or _phrases(lists.yours).is_in(words)


def _is_fresh(report: _Report, scope: list[Clause]) -> bool:
    """Whether a word such as "now" stands by it, or its sentence opens with "done"."""
    sentence = scope[0].sentence
    lists, places = action_words(sentence.language), sentence.between(scope[0].start, scope[-1].end)
    is_all = not any(sentence.is_content(at) for at in places if at not in report.place)
    since = 0 if sentence.language.is_unspaced else report.first - 1
    near = (at for at in places if at >= since and (is_all or at not in report.place))
    words = [sentence.words[at] for at in near]
    return (
        _phrases(lists.just_now).is_in(words) or _phrases(lists.done).size_at(sentence.words, 0) > 0
    )


def _meanings(label: Sequence[str]) -> set[str]:
    """A value's stems and, if it is one word, its kinds as a verb. A space marks those."""
    verb = read_verb(label[0]) if len(label) == 1 else Verb()
    return {*stems_in(label), *(f"{name} " for name in verb.kinds | verb.roles)}


def _verbs_among(words: Sequence[str], language: Language) -> list[Verb]:
    """The known actions that these words name, as "booking" and "Stornierung" do."""
    if language.is_unspaced:
        starts = ("".join(words[at : at + _LONGEST_VERB]) for at in range(len(words)))
        words = [known_beginning(text, language) for text in starts]
    verbs = (read_verb(word, language) for word in words if word)
    return [verb for verb in verbs if verb.kinds and "light" not in verb.roles]


def _requests_in(text: str, language: Language) -> Iterator[Verb]:
    """The words of a message that may be verbs for something still to do."""
    words, lists = words_of(text), action_words(language)
    if language.is_unspaced:
        yield from _verbs_among(words, language)
        return
    # "A refund" may be asked for, and "my refund" is asked about.
    determiners = _phrases(lists.determiners).by_first.keys() - language.cues.get(Cue.A, "").split()
    for before, word in zip(["", *words], words, strict=False):
        is_a_noun = before in determiners and not lists.is_verb_far
        is_past = language is DEFAULT and re.fullmatch(lists.participle, word)
        if not (is_a_noun or is_past or word in language.function):
            yield read_verb(word, language)


def _scope(clauses: Clauses, report: _Report, reports: Sequence[_Report]) -> list[Clause]:
    """A report's own clauses, and those around them that only list or describe its objects."""
    sentence = clauses.sentence
    first, last = (clauses.index(sentence.starts[at]) for at in (report.first, report.place[-1]))
    taken = {clauses.index(sentence.starts[other.place.start]) for other in reports}

    def is_an_object(at: int) -> bool:
        if at in taken or not 0 <= at < len(clauses.all):
            return False
        clause = clauses.all[at]
        is_near = clause.scope_start == clauses.all[first].scope_start
        return is_near and clause.is_an_item and not clause.has(Cue.IF | Cue.UNLIKE)

    while report.voice != "own" and last - first < _MOST_REPORTS and is_an_object(first - 1):
        first -= 1
    while last - first < _MOST_REPORTS and is_an_object(last + 1):
        last += 1
    return clauses.all[first : last + 1]


def _targets(clause: Clause, others: Sequence[Assertion[Any]]) -> list[Target]:
    """The ids and the names in a clause."""
    sentence, targets = clause.sentence, []
    referents = {name.start: name.referent for name in clause.names}
    for one in others:
        is_a_name = isinstance(one.predicate, Names | Introduces)
        is_named = is_a_name or one.kind in ("id", "email") or one.start in referents
        if is_named and clause.start <= one.start < clause.end:
            words = sentence.words_in(one.start, one.end)
            targets += [Target(words, referents.get(one.start), one.kind == "id")] if words else []
    return targets
