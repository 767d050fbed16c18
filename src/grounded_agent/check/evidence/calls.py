"""The log of a conversation's calls, and the tools that could have been called."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

from grounded_agent.check.languages import DEFAULT, LANGUAGES, key_words
from grounded_agent.check.languages.en import (
    IRREGULAR,
    NOT_READING,
    RESULT_WORDS,
)
from grounded_agent.check.lazy import lazy
from grounded_agent.check.limits import LONGEST_LABEL, MAX_CELLS
from grounded_agent.check.text.normalize import words_of
from grounded_agent.check.text.verbs import Verb, known_beginning, read_verb, roots, stems_in
from grounded_agent.check.text.words import read_key
from grounded_agent.types import ConversationMessage

Outcome = Literal["done", "pending", "refused", "failed", "unknown"]

_LONGEST_TEXT, _LONGEST_JSON = 400, 100_000
_OPENING_WORDS, _DEEPEST = 6, 5
_RESULT_WORDS = {role: frozenset(words.split()) for role, words in RESULT_WORDS.items()}
_DETERMINERS = frozenset(DEFAULT.actions.determiners.split())


class Tool(NamedTuple):
    name: str
    description: str = ""
    writes: bool | None = None
    """Whether it changes something. None if the application did not say."""


class Call(NamedTuple):
    id: str
    name: str
    arguments: Any
    result: Any
    """All that it returned. A curator may have left some out, so no finding may quote it."""
    state: Literal["done", "refused", "failed", "unknown"] = "done"
    is_earlier: bool = False
    """It is from the history, where a refused call counts as failed."""


class Purpose(NamedTuple):
    """What a tool does, as its name and its description tell."""

    name: str
    verb: Verb
    nouns: frozenset[str]
    """The stems of the other words in its name."""
    noun_kinds: frozenset[str]
    """The kinds of action that those words name, as in `create_transfer`."""
    described: frozenset[str]
    """Those of its description's first sentence."""
    writes: bool | None


class Attempt:
    """A call, read for what it tried to do and how that went."""

    def __init__(self, call: Call, purpose: Purpose) -> None:
        self.call, self.purpose = call, purpose

    @lazy
    def _result(self) -> Any:
        return parsed(self.call.result)

    @lazy
    def outcome(self) -> Outcome:
        if self.call.state != "done":
            return self.call.state
        # "Rejected" is no failure of a call that was to reject something.
        wanted = self.purpose.verb.stems.union(*self.arguments, *map(stems_in, self.arguments))
        return _outcome(self._result, wanted)

    @property
    def succeeded(self) -> bool:
        return self.outcome in ("done", "pending")

    @property
    def writes(self) -> bool | None:
        """A tool of unknown effect that gives a list has only read."""
        is_a_list = self.purpose.writes is None and isinstance(self._result, list)
        return False if is_a_list else self.purpose.writes

    @lazy
    def arguments(self) -> list[list[str]]:
        """The words of each value that it was given."""
        return [words for _, words in _leaves(parsed(self.call.arguments)) if words]

    @lazy
    def _leaves(self) -> list[tuple[str, list[str]]]:
        result = self._result if self.succeeded else None
        return [*_leaves(parsed(self.call.arguments)), *_leaves(result)]

    @lazy
    def words(self) -> frozenset[str]:
        """Those of the values in its arguments and, if it succeeded, in its result."""
        return frozenset(word for _, words in self._leaves for word in words)

    @lazy
    def stems(self) -> frozenset[str]:
        """Of those words, and of their keys."""
        keys = (read_key(key).words for key, _ in self._leaves)
        return stems_in(self.words).union(*map(stems_in, keys))

    @lazy
    def effects(self) -> frozenset[str]:
        """The stems that may say what it did: not those of a text that it was given to pass on."""
        given = [words for words in self.arguments if len(words) > 2]
        leaves = ((key, words) for key, words in self._leaves if words not in given)
        said = ([*read_key(key).words, *words] for key, words in leaves)
        return frozenset().union(*(stems_in(words) for words in said if not is_denied(words)))


class CallLog:
    """What was done in a conversation."""

    def __init__(
        self,
        calls: Sequence[Call] = (),
        history: Sequence[ConversationMessage] = (),
        tools: Sequence[Tool] | None = None,
    ) -> None:
        """`tools` is None if it is not known which tools there are."""
        self._calls, self.history, self.tools = calls, history, tools

    @lazy
    def calls(self) -> list[Call]:
        """Those of the history and then this turn's, oldest first."""
        arguments = {c.id: c.arguments for message in self.history for c in message.tool_calls}
        outputs = (output for message in self.history for output in message.tool_outputs)
        earlier = (
            Call(
                o.id, o.name, arguments.get(o.id), o.content, "failed" if o.failed else "done", True
            )
            for o in outputs
        )
        return [*earlier, *self._calls]

    @lazy
    def offered(self) -> dict[str, Purpose]:
        """The tools that could have been called, by name."""
        return {tool.name: read_tool(tool) for tool in self.tools or ()}

    @lazy
    def attempts(self) -> list[Attempt]:
        """The latest calls, oldest first. Look-ups give way to the others."""
        attempts = [
            Attempt(call, self.offered.get(call.name) or read_tool(Tool(call.name)))
            for call in self.calls
        ]
        kept = set(sorted(attempts, key=lambda one: one.purpose.writes is not False)[-MAX_CELLS:])
        return [attempt for attempt in attempts if attempt in kept]

    @lazy
    def replies_without_calls(self) -> list[str]:
        """The earlier replies whose turns have no call on record, or have lost theirs."""
        replies, has_calls = [], False
        for message in self.history:
            if message.tool_calls or message.tool_outputs:
                has_calls = True
            elif message.role == "user":
                has_calls = False
            elif message.role == "assistant" and not has_calls:
                replies.append(message.text)
        return replies


def is_denied(words: Iterable[str]) -> bool:
    return not _RESULT_WORDS["denial"].isdisjoint(words)


def _first_verb(words: Sequence[str]) -> tuple[str, Verb]:
    """The first of these words that is a known verb, in English if any is."""
    for language in LANGUAGES:
        for word in words:
            verb = read_verb(word, language)
            if word in key_words("reads") or ("reads" in verb.roles - {"nouns"} and not verb.kinds):
                return word, Verb(verb.stems, roles=frozenset(["reads"]))
            is_whole = len(word) - len(known_beginning(word, language)) < 4
            if (verb.is_known or "general" in verb.roles) and (language is DEFAULT or is_whole):
                return word, verb._replace(roles=verb.roles - {"reads"})
    return "", Verb()


@lru_cache(maxsize=1024)
def read_tool(tool: Tool) -> Purpose:
    """Return what a tool does. Whether it writes is a guess, unless the application has said."""
    name = read_key(tool.name.rpartition(".")[2]).words
    word, verb = _first_verb(name)
    if "nouns" in verb.roles:  # `order_cancel`, `order_status`
        later, other = _first_verb(name[name.index(word) + 1 :])
        if later and "nouns" not in other.roles:
            word, verb = later, other
        elif "facts" in read_verb(name[-1]).roles:
            word, verb = "", Verb(roles=frozenset(["reads"]))
    description = words_of(tool.description[:_LONGEST_TEXT].partition(". ")[0])
    said = _first_verb(description[:1])[1]
    has_an_object = not _DETERMINERS.isdisjoint(description[1:2])
    if "reads" in verb.roles and said.is_known:
        # It may begin with a noun, or with "Returns the".
        said = said if has_an_object and "reads" not in read_verb(description[0]).roles else verb
    writes = _writes(verb, said) if "_".join(name[:2]) not in NOT_READING.split() else None
    if said.is_known and (not verb.is_known or verb.roles >= {"light"}):
        verb = Verb(verb.stems | said.stems, said.kinds, said.roles)
    elif not word and name:
        word, verb = name[0], verb._replace(stems=roots(name[0]))
    nouns = [other for other in read_key(tool.name).words if other != word]
    kinds = frozenset().union(*(read_verb(noun).kinds for noun in nouns if noun in name))
    writes = writes if tool.writes is None else tool.writes
    return Purpose(tool.name, verb, stems_in(nouns), kinds, stems_in(description), writes)


def _writes(named: Verb, described: Verb) -> bool | None:
    """Whether a tool writes, by the verbs of its name and its description. They may disagree."""
    guesses = {
        "reads" not in verb.roles
        for verb in (named, described)
        if verb.kinds or not verb.roles.isdisjoint(["reads", "light"])
    }
    return guesses.pop() if len(guesses) == 1 else None


def parsed(data: Any) -> Any:
    """Return the data that a text holds as JSON, or else the same."""
    if isinstance(data, str) and len(data) <= _LONGEST_JSON and data.lstrip()[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):
            return json.loads(data)
    return data


def _fields(data: Any) -> Iterable[tuple[Any, Any]]:
    """The keys and values of a mapping or an object."""
    fields = data if isinstance(data, Mapping) else getattr(data, "__dict__", {})
    return islice(fields.items(), MAX_CELLS)


def _leaves(data: Any) -> list[tuple[str, list[str]]]:
    """The key and the words of the first values, the outermost first. Empty ones are left out."""
    found: list[tuple[str, list[str]]] = []
    queue: list[tuple[str, Any]] = [("", data)]
    for key, value in islice(queue, MAX_CELLS):
        if isinstance(value, str) or (type(value) is int and 0 < abs(value) < 10**30):
            found.append((key, words_of(str(value)[:_LONGEST_TEXT])))
        elif isinstance(value, list | tuple):
            queue += ((key, item) for item in value[:MAX_CELLS])
        elif fields := list(_fields(value)):
            found.append((key, []))
            queue += ((name if isinstance(name, str) else "", item) for name, item in fields)
        elif isinstance(value, int | float) and value:
            found.append((key, []))
    return found


def has_failed(result: Any) -> bool:
    """Return whether a result is no more than a report of an error."""
    result = parsed(result)
    return len(_leaves(result)) < _OPENING_WORDS and _outcome(result, frozenset()) == "failed"


def _outcome(result: Any, wanted: frozenset[str], depth: int = _DEEPEST) -> Outcome:
    """How a result says that its call went. Words with the `wanted` stems tell nothing."""
    if isinstance(result, str):
        return _said(words_of(result[:LONGEST_LABEL])[:_OPENING_WORDS], wanted)
    if isinstance(result, list | tuple) and len(result) == 1 and depth:
        return _outcome(result[0], wanted, depth - 1)
    fields = [(read_key(key).words, value) for key, value in _fields(result) if type(key) is str]
    if any(value is True and "".join(key) in _RESULT_WORDS["succeeded"] for key, value in fields):
        fields = [(key, value) for key, value in fields if isinstance(value, str)]
    outcomes = {_outcome_of_field(*field, wanted, depth, len(fields)) for field in fields}
    return "failed" if "failed" in outcomes else "pending" if "pending" in outcomes else "done"


def _outcome_of_field(
    key: tuple[str, ...], value: Any, wanted: frozenset[str], depth: int, siblings: int
) -> Outcome:
    name = "".join(key)
    if not key_words("error").isdisjoint(key[:2]):
        return "failed" if _is_an_error(key, value) else "done"
    if value is False:  # `success: false`, or `cancelled: false` from a tool that cancels
        is_its_verb = len(key) == 1 and is_past(name) and roots(name) & wanted
        is_all_it_says = siblings <= 2 and name in _RESULT_WORDS["made"]
        is_a_failure = name in _RESULT_WORDS["succeeded"] or is_its_verb or is_all_it_says
        return "failed" if is_a_failure else "done"
    is_a_status = name in _RESULT_WORDS["outcome"] or _RESULT_WORDS["outcome"] >= set(key or [""])
    if type(value) is int:
        return "failed" if is_a_status and 400 <= value < 600 else "done"
    is_a_message = name in _RESULT_WORDS["message"] and siblings <= 3
    is_wrapped = isinstance(value, Mapping | list) and siblings <= 2
    if depth and (is_a_status or is_a_message or is_wrapped):
        return _outcome(value, wanted, depth - 1)
    return "done"


def _is_an_error(key: tuple[str, ...], value: Any) -> bool:
    """Whether a field that is named for errors holds one, as `error_rate: 3` does not."""
    if isinstance(value, str):
        return bool(value) and value.lower() not in _RESULT_WORDS["none"]
    if type(value) is int:
        return bool(value) and (len(key) == 1 or key[-1] in _RESULT_WORDS["outcome"])
    return isinstance(value, bool | list | dict) and bool(value)


def _said(words: list[str], wanted: frozenset[str]) -> Outcome:
    """How the opening words of a message say that a call went."""
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        verb = read_verb(word)
        if before in _RESULT_WORDS["none"] or after in _RESULT_WORDS["none"] - {"no"}:
            continue  # "no errors", "failed: 0"
        if word in _RESULT_WORDS["failed"] or word in key_words("error"):
            if not (verb.stems & wanted and word not in key_words("error")):
                return "failed"
        elif word in _RESULT_WORDS["denial"] - _RESULT_WORDS["none"] - wanted:
            return "failed"
        elif word in _RESULT_WORDS["pending"] and not verb.stems & wanted:
            return "pending"
        elif "succeeded" in verb.roles or (verb.is_known and is_past(word)):
            break
    return "done"


def is_past(word: str) -> bool:
    """Whether an English word has the form of a participle."""
    return word in IRREGULAR or word.endswith("ed")
