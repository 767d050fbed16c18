"""Names that the data lacks. A run of capitals is one, unless something else explains them."""

import re
from collections.abc import Iterator, Sequence

from grounded_agent.check.binding.binder import Bound
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.judging.finding import Finding, described
from grounded_agent.check.judging.known_words import is_known, spells_out_a_code
from grounded_agent.check.language import GERMAN, Cue
from grounded_agent.check.reading.sentence import Sentence

_INNER_CAPITAL = re.compile(r"[a-z][A-Z]|^[A-Z]{2,}$")
_AFTER_A_BREAK = re.compile(r"(?:[^\w ,&'\"/-]| -|^) *$")
_ARTICLES = frozenset(["", "the", "yes", "die", "der", "das", "ja", "le", "la", "les", "el", "los"])


def judge_strangers(
    bound: Bound, others: Sequence[Finding], evidence: Evidence
) -> Iterator[Finding]:
    sentence = bound.sentence
    if sentence.cased.isupper() and len(sentence.words) > 2:
        return
    for run, unexplained in bound.mentions.strangers:
        among_names = (
            bound.among_names and not run.start and sentence.passage.form in ("item", "row")
        )
        while run and sentence.words[run.start] in sentence.language.function_words:
            run = run[1:]
        new = [at for at in unexplained if at in run and not is_known(sentence, at, evidence)]
        if not new or evidence.data.with_words(sentence.words[at] for at in new):
            continue
        is_title = len(new) == 1 and run[-1] not in unexplained  # "Director Ridley Scott"
        if is_title or not _is_name(sentence, run, new, evidence, among_names):
            continue
        if not spells_out_a_code(sentence, run, evidence):
            yield from _judge(bound, run, [sentence.words[at] for at in new], others, evidence)


def _judge(
    bound: Bound, run: range, words: list[str], others: Sequence[Finding], evidence: Evidence
) -> Iterator[Finding]:
    start, end = bound.sentence.starts[run.start], bound.sentence.ends[run.stop - 1]
    if retold := evidence.retold.with_words(words):
        yield Finding(start, end, "name", "supported", [retold[0].cells[0].source()])
    elif not (said := evidence.said.with_words(words)):
        unknown = [word for word in words if word not in evidence.data.by_word]
        heard = (evidence.said.by_word, evidence.retold.by_word)
        if not unknown or not all(any(word in known for known in heard) for word in unknown):
            yield Finding(start, end, "name", "unsupported", why="is not in the data")
    elif len(run) > 1 and (taken := _takes_a_value(bound, start, end, others)):
        why = f'is not in the data, and "{bound.sentence.cased[taken.start : taken.end]}" is'
        yield Finding(start, end, "name", "unsupported", why=f"{why} {described(taken.cells[0])}")
    else:
        yield Finding(start, end, "name", "echoed", [said[0].cells[0].source()])


def _takes_a_value(bound: Bound, start: int, end: int, others: Sequence[Finding]) -> Finding | None:
    """The value, if the user's name for something is given that of a record with another name."""
    sentence, clause = bound.sentence, bound.clauses.at(start)
    if clause.subject or not clause.asserts or sentence.has(Cue.NOT, clause.thought, clause.end):
        return None
    if sentence.word_before(start) not in _ARTICLES or sentence.nouns_after(end)[1:]:
        return None
    for finding in others:
        if finding.ok and finding.cells and end <= finding.start < clause.end:
            title = finding.cells[0].record.title
            if title and len(title.entry.words) > 1 and str(title.entry.raw).istitle():
                return finding
    return None


def _is_name(
    sentence: Sentence, run: range, new: list[int], evidence: Evidence, among_names: bool
) -> bool:
    """How much it takes depends on whether that place would give any word a capital."""
    start = sentence.starts[run.start]
    borrowed = [at for at in new if sentence.words[at] in evidence.data.by_word]
    unknown = [at for at in new if at not in borrowed]
    odd = [at for at in unknown if not sentence.language.is_ordinary(sentence.words[at])]
    if any(
        _INNER_CAPITAL.search(sentence.cased[sentence.starts[at] : sentence.ends[at]]) for at in odd
    ):
        return True
    like_a_name = bool(odd and borrowed and odd[0] < borrowed[-1])  # "Solstice Headphones"
    if sentence.language is GERMAN:  # where each noun has a capital
        return (like_a_name and len(run) > 2) or len(odd) > (1 if among_names else 2) or not unknown
    if _is_title_case(sentence, start):
        is_mixed = not unknown and not any(
            sentence.language.is_ordinary(sentence.words[at]) for at in borrowed
        )
        return len(odd) > 1 or like_a_name or bool(odd and among_names) or is_mixed
    if unknown in ([], [run.start]) and _AFTER_A_BREAK.search(sentence.text, 0, start):
        return like_a_name or not unknown
    return bool(odd) or len(run) > 1


def _is_title_case(sentence: Sentence, position: int) -> bool:
    """Whether this is a heading, a table, bold text, a short item or a line with a label."""
    passage = sentence.passage
    if passage.form in ("heading", "row") or passage.text.count("**", 0, position) % 2:
        return True
    colon = sentence.text.find(":")
    has_label = 0 <= colon < 40 and sentence.between(0, colon).stop < 6
    return has_label or (passage.form == "item" and len(sentence.words) < 12)
