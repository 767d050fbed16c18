"""Making an assertion of each action that a sentence reports, with its objects and context."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from grounded_agent.check.assertions import Assertion, Did, Introduces, Names, Target
from grounded_agent.check.evidence import Cell, Evidence
from grounded_agent.check.evidence.calls import has_failed, is_denied, is_past
from grounded_agent.check.evidence.document import Document
from grounded_agent.check.languages import DEFAULT, Cue, Language
from grounded_agent.check.lazy import lazy
from grounded_agent.check.limits import MAX_CELLS
from grounded_agent.check.parse.action_grammar import (
    LONGEST_STATE,
    LONGEST_VERB,
    MOST_REPORTS,
    ActionGrammar,
    Reported,
    phrase_list,
)
from grounded_agent.check.parse.clauses import Clause, Clauses
from grounded_agent.check.parse.context import Topic
from grounded_agent.check.parse.mentions import Mentions
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.text.normalize import words_of
from grounded_agent.check.text.split import Splitter
from grounded_agent.check.text.verbs import Verb, known_beginning, read_verb, stems_in
from grounded_agent.check.text.words import stem

_RECENT_MESSAGES, _EARLIER_REPLIES, _MESSAGE_CHARS = 4, 20, 2000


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
        reports = ActionGrammar(clauses).reports()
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
            drafts = phrase_list(sentence.language.actions.drafts)
            self._is_in_a_draft |= drafts.is_in(sentence.words_in(0, colon))
        return before

    def _did(self, report: Reported, scope: list[Clause], others: Sequence[Assertion[Any]]) -> Did:
        sentence = scope[0].sentence
        language, lists = sentence.language, sentence.language.actions
        words = sentence.words_in(scope[0].start, scope[-1].end)
        (verb, stems), is_fresh = _meaning(report, scope), _is_fresh(report, scope)
        is_dated = any(value.kind == "date" for clause in scope for value in clause.values)
        is_own = report.voice == "event" and phrase_list(lists.me).is_in(words)
        return Did(
            verb,
            "own" if is_own else report.voice,
            stems,
            [targets for clause in scope if (targets := _targets(clause, others))],
            [*self._states(verb, report, stems), *self._texts(report, sentence)],
            is_asked_for=self._is_asked_for(verb, language),
            is_fresh=is_fresh,
            is_particular=_is_particular(report, scope),
            is_for_the_user=phrase_list(lists.yours).is_in(words),
            is_long_ago=phrase_list(lists.long_ago).is_in(words) and not is_fresh,
            may_be_history=is_dated or phrase_list(lists.already).is_in(words),
            may_be_about_the_reply=phrase_list(lists.about_reply).is_in(words),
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
                reports = ActionGrammar(clauses).reports()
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
                if len(label) <= LONGEST_STATE and not is_denied(label):
                    for meaning in _meanings(label):
                        found.setdefault(meaning, []).extend(cells[:MAX_CELLS])
            for field in result.contents.fields:
                for meaning in stems_in(field.key.words):
                    found.setdefault(meaning, []).extend(
                        c for c in field.cells[:MAX_CELLS] if c.raw
                    )
        return found

    def _states(self, verb: Verb, report: Reported, nouns: frozenset[str]) -> list[Cell]:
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

    def _texts(self, report: Reported, sentence: Sentence) -> Iterator[Cell]:
        """The data's sentences with its verb, or for a first person with its very words."""
        words = sentence.words[report.place.start : report.place.stop]
        if report.voice == "own":
            words = sentence.words[report.first : report.place.stop + 2]
        cells = (cell for result in self._results for cell in result.sentences_with(words))
        return (cell for cell in islice(cells, MAX_CELLS) if not is_denied(cell.words))


def _meaning(report: Reported, scope: list[Clause]) -> tuple[Verb, frozenset[str]]:
    """A report's verb, and the stems of its nouns. A light verb takes their meaning."""
    sentence, verb = scope[0].sentence, report.verb
    lists = sentence.language.actions
    adverbs = phrase_list(f"{lists.fillers} {lists.just_now}")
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


def _is_particular(report: Reported, scope: list[Clause]) -> bool:
    """Whether it is said of a certain thing, as "refunds are sent by post" is not."""
    sentence = scope[0].sentence
    words = sentence.words_in(scope[0].start, scope[-1].end)
    subject = sentence.words_in(scope[0].start, sentence.starts[report.first])
    lists = sentence.language.actions
    is_short = len(words) <= LONGEST_STATE + 1 or not subject
    is_definite = bool(scope[0].names) or phrase_list(lists.determiners).is_in(subject[:1])
    return is_short or is_definite or phrase_list(lists.yours).is_in(words)


def _is_fresh(report: Reported, scope: list[Clause]) -> bool:
    """Whether a word such as "now" stands by it, or its sentence opens with "done"."""
    sentence = scope[0].sentence
    lists, places = sentence.language.actions, sentence.between(scope[0].start, scope[-1].end)
    is_all = not any(sentence.is_content(at) for at in places if at not in report.place)
    since = 0 if sentence.language.is_unspaced else report.first - 1
    near = (at for at in places if at >= since and (is_all or at not in report.place))
    words = [sentence.words[at] for at in near]
    return (
        phrase_list(lists.just_now).is_in(words)
        or phrase_list(lists.done).size_at(sentence.words, 0) > 0
    )


def _meanings(label: Sequence[str]) -> set[str]:
    """A value's stems and, if it is one word, its kinds as a verb. A space marks those."""
    verb = read_verb(label[0]) if len(label) == 1 else Verb()
    kinds = verb.kinds if label and is_past(label[0]) else ()  # "payment" is no state
    return {*stems_in(label), *(f"{name} " for name in (*kinds, *verb.roles))}


def _verbs_among(words: Sequence[str], language: Language) -> list[Verb]:
    """The known actions that these words name, as "booking" and "Stornierung" do."""
    if language.is_unspaced:
        starts = ("".join(words[at : at + LONGEST_VERB]) for at in range(len(words)))
        words = [known_beginning(text, language) for text in starts]
    verbs = (read_verb(word, language) for word in words if word)
    return [verb for verb in verbs if verb.kinds and "light" not in verb.roles]


def _requests_in(text: str, language: Language) -> Iterator[Verb]:
    """The words of a message that may be verbs for something still to do."""
    words, lists = words_of(text), language.actions
    if language.is_unspaced:
        yield from _verbs_among(words, language)
        return
    # "A refund" may be asked for, and "my refund" is asked about.
    determiners = (
        phrase_list(lists.determiners).by_first.keys() - language.cues.get(Cue.A, "").split()
    )
    for before, word in zip(["", *words], words, strict=False):
        is_a_noun = before in determiners and not lists.is_verb_far
        is_past = language is DEFAULT and re.fullmatch(lists.participle, word)
        if not (is_a_noun or is_past or word in language.function):
            yield read_verb(word, language)


def _scope(clauses: Clauses, report: Reported, reports: Sequence[Reported]) -> list[Clause]:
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

    while report.voice != "own" and last - first < MOST_REPORTS and is_an_object(first - 1):
        first -= 1
    while last - first < MOST_REPORTS and is_an_object(last + 1):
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
