"""Names that the data lacks. A run of capitals is one, unless something else explains them."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from grounded_agent.check.assertions import Introduces
from grounded_agent.check.evidence import Evidence, Field
from grounded_agent.check.languages import DEFAULT, Cue
from grounded_agent.check.languages.en import ACRONYMS, ADJECTIVE_ENDINGS
from grounded_agent.check.languages.units import ZONES
from grounded_agent.check.limits import SAMPLE
from grounded_agent.check.parse.clauses import Clause, Clauses
from grounded_agent.check.parse.mentions import Mentions
from grounded_agent.check.parse.sentence import Sentence
from grounded_agent.check.text.lexer import calendar_words
from grounded_agent.check.text.words import place_codes, unit_names
from grounded_agent.check.values import Span

Place = Literal["result", "value", "prose", "opening"]

_INNER_CAPITAL = re.compile(r"[a-z][A-Z]|^[A-Z]{2,}$")
_AFTER_A_BREAK = re.compile(r"(?:[^\w ,&'\"/-]| -|^) *$")
_CODE_IN_BRACKETS = re.compile(r"[^()\d.;|]{0,30}\( *([A-Z]{2,5})\b")


class UnknownNames:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._mentioned: set[Field] = set()
        """The fields whose names the reply has given."""

    def find(
        self, found: Mentions, clauses: Clauses, is_among_names: bool
    ) -> Iterator[tuple[Span, Introduces]]:
        sentence, self._clauses = clauses.sentence, clauses
        for name in found.names:
            self._mentioned.update(cell.field for cell in name.referent.cells[:SAMPLE])
        if sentence.cased.isupper() and len(sentence.words) > 2:
            return
        for run, unexplained in found.unknown:
            heads_an_item = (
                is_among_names and not run.start and sentence.passage.form in ("item", "row")
            )
            while run and sentence.words[run.start] in sentence.language.function:
                run = run[1:]
            new = [at for at in unexplained if at in run and not self._is_plain(sentence, at)]
            is_a_title = len(new) == 1 and run[-1] not in unexplained  # "Director Ridley Scott"
            if not new or is_a_title:
                continue
            is_marked = self._is_marked(sentence, run, new, heads_an_item)
            if not is_marked and all(
                sentence.language.is_ordinary(sentence.words[at]) for at in new
            ):
                continue
            span = sentence.starts[run.start], sentence.ends[run.stop - 1]
            if is_marked:
                new = [at for at in new if not self._is_in_the_evidence(sentence, at)]
                words = [sentence.words[at] for at in new]
                if not new or any(result.labels_with(words) for result in self._evidence.results):
                    continue
                if self._spells_out_a_code(sentence, run):
                    continue
                is_marked = self._is_marked(sentence, run, new, heads_an_item)
            clause = clauses.at(span[0])
            place = self._place(clause, run, new, heads_an_item) if is_marked else "opening"
            is_priced = any(v.kind == "money" and v.start > span[0] for v in clause.values)
            yield (
                span,
                Introduces([sentence.words[at] for at in new], place, is_priced and len(run) > 1),
            )

    def _in_labels(self, word: str) -> bool:
        return any(word in result.labels_by_word for result in self._evidence.results)

    def _in_prose(self, word: str) -> bool:
        return any(
            word in d.prose_words for d in (*self._evidence.results, *self._evidence.prompts)
        )

    def _is_plain(self, sentence: Sentence, at: int) -> bool:
        """Whether the word is the language's, a field's, a unit's or a zone's."""
        word, language = sentence.words[at], sentence.language
        if (
            len(word) < 2
            or word in language.function
            or not ACRONYMS.isdisjoint([word, word.removesuffix("s")])
        ):
            return True
        if sentence.stems[at] in self._evidence.key_stems:
            return True
        written = sentence.cased[sentence.starts[at] : sentence.ends[at]]
        is_a_zone = (word.upper() if len(word) == 2 else written) in ZONES  # WEST, and not West
        is_a_day = not calendar_words(language).isdisjoint([word, word.removesuffix("s")])
        return is_a_zone or is_a_day or word in unit_names(language)

    def _is_in_the_evidence(self, sentence: Sentence, at: int) -> bool:
        """Whether the prose has the word, or the evidence has another form of it."""
        word = sentence.words[at]
        forms = [word.removesuffix("s"), f"{word}s"]
        if any(map(self._in_prose, (word, *forms))):
            return True
        if self._in_labels(word):
            return False  # a part of some name, which has to fit the words beside it
        if len(word) > 5 and word.endswith(ADJECTIVE_ENDINGS):
            places = place_codes(sentence.language)
            forms += [word[:-cut] + end for cut in (1, 2, 3) for end in ("", *"aeoy")]
            if codes := places.get(word):
                forms += [
                    name for name, theirs in places.items() if codes & theirs and len(theirs) < 3
                ]
        if any(self._in_labels(form) or self._in_prose(form) for form in forms):
            return True
        keys = ("".join(field.key.words) for field in self._evidence.fields)
        return word in keys or (len(word) > 5 and bool(self._labels_beginning(word)))

    def _labels_beginning(self, letters: str) -> list[str]:
        words = (word for result in self._evidence.results for word in result.labels_by_word)
        return [word for word in words if word.startswith(letters)]

    def _is_marked(
        self, sentence: Sentence, run: range, new: list[int], heads_an_item: bool
    ) -> bool:
        """Whether the capitals mark a name. It takes more where any word would have one."""
        language, start = sentence.language, sentence.starts[run.start]
        borrowed = [at for at in new if self._in_labels(sentence.words[at])]
        unknown = [at for at in new if at not in borrowed]
        odd = [at for at in unknown if not language.is_ordinary(sentence.words[at])]
        written = (sentence.cased[sentence.starts[at] : sentence.ends[at]] for at in odd)
        if any(map(_INNER_CAPITAL.search, written)):
            return True
        is_like_a_name = bool(odd and borrowed and odd[0] < borrowed[-1])  # "Solstice Headphones"
        if language.capitalizes_nouns:
            is_long = len(odd) > (1 if heads_an_item else 2)
            return (is_like_a_name and len(run) > 2) or is_long or not unknown
        if _is_title_case(sentence, start):
            is_mixed = not unknown and not any(
                language.is_ordinary(sentence.words[at]) for at in borrowed
            )
            return (
                len(odd) > 1
                or is_like_a_name
                or bool(odd and heads_an_item)
                or is_mixed
                or (bool(odd) and _is_set_in_prose(sentence, start))
            )
        if unknown in ([], [run.start]) and _AFTER_A_BREAK.search(
            sentence.text, max(0, start - 20), start
        ):
            return is_like_a_name or not unknown
        return bool(odd) or len(run) > 1

    def _place(self, clause: Clause, run: range, new: list[int], heads_an_item: bool) -> Place:
        """Whether it stands where a name from the data would."""
        sentence, evidence = clause.sentence, self._evidence
        start, end = sentence.starts[run.start], sentence.ends[run.stop - 1]
        names = [field for field in evidence.fields if field.holds_names]
        if clause.is_negated(start) or clause.mood == "quoted" or clause.has(Cue.IF):
            return "prose"
        if sentence.leads(Cue.AROUND, start) is not None:
            return "prose"
        if not evidence.results:
            article = sentence.leads(Cue.THE, start)
            is_offered = article is not None and sentence.leads(Cue.OFFER, article) is not None
            is_odd = not all(sentence.language.is_ordinary(sentence.words[at]) for at in new)
            return "result" if is_offered and is_odd and not sentence.nouns_after(end) else "prose"

        is_a_label = _is_title_case(sentence, start) and not _is_set_in_prose(sentence, start)
        has_values = bool(sentence.values)
        is_priced = any(value.kind in ("money", "date", "time") for value in sentence.values)
        if is_a_label and not clause.start and sentence.opens(start):
            return "result" if heads_an_item and is_priced else "prose"
        if len(run) > 1 and self._is_like_a_name(
            [sentence.words[at] for at in run if sentence.is_content(at)]
        ):
            return "result"
        odd = [at for at in new if not sentence.language.is_ordinary(sentence.words[at])]
        if not odd or (sentence.language is not DEFAULT and len(odd) < 2):  # it may be translated
            return "prose"
        before = set(sentence.content(clause.start, start)[-2:])
        if clause.heading:
            before.update(clause.heading.sentence.content(clause.heading.start, clause.heading.end))
        if any(evidence.telling(before & field.stems) for field in names):
            return "value"
        # It can stand for a field only if the reply has not given that field's name already.
        free = [field for field in names if field not in self._mentioned]
        is_attribute = bool(sentence.nouns_after(end)) and len(run) == 1
        follows_a_value = any(0 <= start - value.end < 2 for value in clause.values)
        is_attribute |= len(run) == 1 and any(0 < v.start - end < 2 for v in clause.values)
        if is_attribute or follows_a_value:
            return "prose"
        is_beside_data = has_values or any(other.names for other in self._clauses.all)
        if (
            len(odd) > 1
            and is_beside_data
            and clause.mood == "stated"
            and not sentence.nouns_after(end)[1:]
            and not is_a_label
        ):
            return "value"
        if not free or is_a_label:
            return "prose"
        is_offered = sentence.has(Cue.OFFER, max(clause.scope_start, start - 40), start)
        if is_offered and any(field.key.has("name") or field.is_distinct for field in free):
            return "result"
        if clause.mood == "possible" and not has_values:
            return "prose"
        is_of_it = sentence.opens_with(Cue.PRONOUN) and sentence.leads(Cue.COPULA, start) is None
        if is_of_it and not has_values and all(f.key.has("name") for f in free):
            return "prose"  # those name what "it" stands for
        is_instead = not self._mentioned and not sentence.cased[start:end].isupper()
        is_instead = is_instead and any(field.key.has("name") for field in free)
        is_of_a_record = clause.subject.sure or sentence.opens_with(Cue.PRONOUN) or has_values
        return "value" if is_of_a_record or is_instead else "prose"

    def _is_like_a_name(self, words: list[str]) -> bool:
        """As "Maple Room" is like "Cedar Room"."""
        return any(
            len(label) <= len(words) + 2 and result.labels[label][0].field.holds_names
            for word in words
            for result in self._evidence.results
            for label in result.labels_by_word.get(word, ())[:20]
        )

    def _spells_out_a_code(self, sentence: Sentence, run: range) -> bool:
        """As "Chicago (ORD)" does, or "California" where the data has CA. Or the reverse."""
        results, start = self._evidence.results, sentence.starts[run.start]
        words = [word for word in sentence.words[run.start : run.stop] if word[1:]] or [""]
        places = place_codes(sentence.language)
        short = set(frozenset.intersection(*(places.get(word, frozenset()) for word in words)))
        if code := _CODE_IN_BRACKETS.match(sentence.cased, sentence.ends[run.stop - 1]):
            short.add(code[1].lower())
        if any((code,) in result.labels for code in short for result in results):
            return True
        codes = [code for result in results for code in result.codes]
        if sentence.text.endswith("(", 0, start) and sentence.word_before(start) in codes:
            return True
        name, initials = "".join(words), _initials(words)
        if len(words) > 1 and any(
            name.endswith(word) or word.endswith(name)
            for r in results
            for word in r.labels_by_word
            if len(word) > len(words[-1]) + 2
        ):
            return True  # "Ground Advantage" in "GroundAdvantage"
        if len(words) == 1 and sentence.cased[start : start + len(name)].isupper():
            labels = (label for result in results for label in result.labels if label[1:])
            return any(name in (_initials(label), f"{_initials(label)}c") for label in labels)
        if len(words) == 1:
            return any(code[0] == name[0] and _is_within(code, name) for code in codes)
        if words[0] in codes or any(code.startswith(initials) for code in codes):
            return True
        if initials not in sentence.language.function and any(
            map(self._in_prose, (initials, f"{initials}c"))
        ):
            return True  # NY, NYC
        # "Oak Street" in "Oak St", and "Whole Foods" in "WHOLEFDS"
        labels = (label for result in results for label in result.labels_with(words[:-1])[:20])
        ends = (word for label in labels for word in label if word[0] == words[-1][0])
        if any(1 < len(word) < 5 and _is_within(word, words[-1]) for word in ends):
            return True
        alike = self._labels_beginning(name[:4])
        return any(len(word) > len(words[0]) + 1 and _is_within(word, name) for word in alike)


def _is_title_case(sentence: Sentence, position: int) -> bool:
    """Whether this is a heading, a table, bold text, a short item or a line with a label."""
    passage = sentence.passage
    written = sentence.folded.original(position, position + 1)[0]
    if passage.form in ("heading", "row", "json") or passage.text.count("**", 0, written) % 2:
        return True
    colon = sentence.text.find(":")
    has_label = 0 <= colon < 40 and sentence.between(0, colon).stop < 6
    return has_label or (passage.form == "item" and len(sentence.words) < 12)


def _is_set_in_prose(sentence: Sentence, position: int) -> bool:
    """Whether a word in lower case leads up to it, as in "signed by **Thompson**"."""
    at = sentence.between(0, position).stop - 1
    if (
        at < 1
        or sentence.passage.form == "heading"
        or sentence.text[sentence.ends[at] : position].strip()
    ):
        return False
    return all(sentence.cased[sentence.starts[i]].islower() for i in (at - 1, at))


def _initials(words: Sequence[str]) -> str:
    return "".join(word[0] for word in words)


def _is_within(letters: str, word: str) -> bool:
    remaining = iter(word)
    return all(letter in remaining for letter in letters)
