"""Rules on actions: whether the log of calls shows that what a reply reports was done."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from grounded_agent.check.assertions import Assertion, Did, Target
from grounded_agent.check.evidence import Cell, Evidence
from grounded_agent.check.evidence.calls import Attempt, Purpose
from grounded_agent.check.lazy import lazy
from grounded_agent.check.limits import MAX_RECORDS
from grounded_agent.check.rules.case import Case, Cited, Decision, Ledger, Rule
from grounded_agent.check.rules.reasons import shown
from grounded_agent.types.claims import Source

Certainty = Literal["sure", "unsure", "none"]

# How well a tool's verb fits. Its nouns add to that.
_POSSIBLE, _ALIKE, _SAME = 2, 4, 5
_NOUN_IN_NAME, _GIVEN = 4, 3
_CLEAR_LEAD = 4


class Fit(NamedTuple):
    """How well a tool, or a call to it, fits an action."""

    verb: int = 0
    nouns: int = 0

    @property
    def score(self) -> int:
        return self.verb and self.verb + self.nouns


def _fit(did: Did, tool: Purpose, attempt: Attempt | None = None) -> Fit:
    named = did.nouns & tool.nouns
    details = did.nouns & (attempt.stems if attempt else frozenset())
    nouns = _NOUN_IN_NAME if named else 2 * bool(did.nouns & tool.described)
    nouns += min(_words(details - named) + max(_words(named) - 1, 0), 3)
    verb = did.verb
    if verb.stems & tool.verb.stems:
        return Fit(_SAME, nouns)
    if verb.is_opposite_of(tool.verb):
        return Fit()
    if "light" not in verb.roles and verb.stems & tool.nouns:  # `request_refund`
        return Fit(_ALIKE, max(nouns, _NOUN_IN_NAME))
    effects = tool.described | (attempt.effects if attempt else frozenset())
    is_general = "general" in tool.verb.roles
    is_an_edit = is_general and nouns and ("edits" in verb.roles or not verb.kinds)
    is_a_maker = "create" in tool.verb.kinds or "light" in tool.verb.roles
    kinds = tool.verb.kinds | tool.noun_kinds if is_a_maker else tool.verb.kinds
    if verb.kinds & kinds or verb.stems & effects or is_an_edit:
        return Fit(_ALIKE, nouns)
    if "light" in verb.roles:
        return Fit(_ALIKE if named else _POSSIBLE, nouns)
    if named and tool.writes and not tool.verb.kinds and verb.is_known:  # `get_ride` books one
        return Fit(_ALIKE, nouns)
    is_open = is_general or "general" in verb.roles or not (verb.kinds and tool.verb.kinds)
    return Fit(_POSSIBLE if is_open or named or "edits" in verb.roles else 0, nouns)


def _words(stems: frozenset[str]) -> int:
    """How many words have these stems, of which a long word has several."""
    return len({stem[:5] for stem in stems})


class ActionCase(Case[Did]):
    """One reported action, compared with each call and each tool."""

    def __init__(self, assertion: Assertion[Did], evidence: Evidence, ledger: Ledger) -> None:
        super().__init__(assertion, evidence, ledger)
        self.did, self.log = assertion.predicate, evidence.log
        self.fits = {
            attempt: self._fit_of(attempt)
            for attempt in self.log.attempts
            if attempt.writes is not False or self.did.verb.stems & attempt.purpose.verb.stems
        }

    def _fit_of(self, attempt: Attempt) -> Fit:
        """A call fits better if it was given an id or a name that the reply has."""
        fit = _fit(self.did, attempt.purpose, attempt)
        named = (list(target.words) for targets in self.did.targets for target in targets)
        is_given = any(words in attempt.arguments for words in named)
        return fit._replace(nouns=fit.nouns + _GIVEN * is_given)

    def _best(self, attempts: Iterator[Attempt]) -> Attempt | None:
        """Of those that fit alike, the latest."""
        fitting = [attempt for attempt in attempts if self.fits[attempt].verb]
        return max(reversed(fitting), key=self._score, default=None)

    def _score(self, attempt: Attempt | None) -> int:
        return self.fits[attempt].score if attempt else 0

    @lazy
    def success(self) -> Attempt | None:
        """The successful call that fits best."""
        return self._best(attempt for attempt in self.fits if attempt.succeeded)

    @lazy
    def failure(self) -> Attempt | None:
        """The failed call that fits best, unless another call made up for it."""
        done = [one for one in self.fits if one.succeeded]
        made_up = {(one.call.name, repr(one.arguments)) for one in done}
        failed = (a for a in self.fits if not a.succeeded)
        best = self._best(a for a in failed if (a.call.name, repr(a.arguments)) not in made_up)
        if best is None or not self._is_a_fit(best):
            return None
        if self.success is None:
            return best
        order = list(self.fits)
        is_retried = order.index(best) < order.index(self.success)
        lead = self._score(best) - self._score(self.success)
        return best if lead >= (_CLEAR_LEAD - 1 if is_retried else 0) else None

    def _is_a_fit(self, attempt: Attempt) -> bool:
        """Whether the action may well be this call's. A light verb goes with any write."""
        fit, verb = self.fits[attempt], self.did.verb
        is_vague = "light" in verb.roles and not verb.kinds and attempt.writes is True
        is_the_only = attempt.writes and fit.nouns >= _GIVEN and not self._has_written
        return fit.verb >= _ALIKE or (fit.verb > 0 and bool(is_vague or is_the_only))

    @lazy
    def _has_written(self) -> bool:
        """Whether any call that may have changed something succeeded."""
        return any(one.succeeded for one in self.fits)

    @lazy
    def uncalled(self) -> Purpose | None:
        """The tool that was not called, and fits clearly better than any call that succeeded."""
        called = {attempt.call.name for attempt in self.fits}
        fits = {
            tool: fit
            for tool in self.log.offered.values()
            if tool.writes is not False and tool.name not in called
            if (fit := _fit(self.did, tool)).verb >= _ALIKE
        }
        best = max(fits, key=lambda tool: fits[tool].score, default=None)
        if best is None or self.success is None:
            return best
        is_clear = fits[best].score >= self._score(self.success) + _CLEAR_LEAD
        is_the_only = fits[best].verb == _SAME and not self._is_a_fit(self.success)
        return best if is_clear or is_the_only else None

    @property
    def is_clearly_uncalled(self) -> bool:
        """Whether more than a synonym ties the action to the tool that was not called."""
        fit = _fit(self.did, self.uncalled) if self.uncalled else Fit()
        return fit.verb == _SAME or fit.nouns > 0

    @lazy
    def missed(self) -> Sequence[Target]:
        """The words for a record that the reply names, where the calls were for others."""
        done = [one for one in self.fits if one.succeeded and self.fits[one].verb]
        for targets in self.did.targets if self.success else ():
            if any(self._is_for(attempt, target) for attempt in done for target in targets):
                continue
            if any(self._is_for_another(self.success, target) for target in targets):
                return targets
        return ()

    def _cells_given(self, attempt: Attempt) -> list[Cell]:
        """The cells that single out a record, and that a call's arguments repeat."""
        results, given = self.evidence.results[:MAX_RECORDS], attempt.arguments[:MAX_RECORDS]
        cells = (c for r in results for words in given for c in r.labels.get(tuple(words), ())[:5])
        return [cell for cell in cells if cell.field.is_distinct]

    def _is_for(self, attempt: Attempt, target: Target) -> bool:
        if attempt.words.issuperset(target.words):
            return True
        referent = target.referent
        return bool(
            referent and any(referent.reaches(c.record) for c in self._cells_given(attempt))
        )

    def _is_for_another(self, attempt: Attempt | None, target: Target) -> bool:
        """Whether the call was given another id like this one, or another record of its list."""
        if attempt is None:
            return False
        if target.is_an_id and any(_are_alike(target.words, one) for one in attempt.arguments):
            return True
        if any(not one.succeeded and list(target.words) in one.arguments for one in self.fits):
            return True
        if target.referent is None:
            return False
        tables = {cell.field.table for cell in target.referent.cells if cell.field.is_distinct}
        return any(cell.field.table in tables for cell in self._cells_given(attempt))

    @property
    def is_done(self) -> bool:
        """Whether a call that fits it succeeded, and nothing else fits it better."""
        is_fit = self.success is not None and self._is_a_fit(self.success)
        return is_fit and not (self.failure or self.uncalled or self.missed)

    @lazy
    def certainty(self) -> Certainty:
        """How sure it is that the words report something done in this conversation."""
        did = self.did
        if did.voice == "own":
            certainty = self._certainty_of_own()
        elif did.is_long_ago or ("refuses" in did.verb.roles and not self._has_a_tool):
            certainty = "none"
        elif did.voice == "event" or did.is_fresh:
            certainty = self._certainty_of_event()
        else:
            certainty = self._certainty_of_state()
        return "unsure" if certainty == "sure" and did.is_long_ago else certainty

    @property
    def _has_a_tool(self) -> bool:
        return bool(self.failure or self.uncalled or self.missed)

    @property
    def _is_plain(self) -> bool:
        """Whether its verb is seldom said of anything but an action."""
        verb = self.did.verb
        has_a_meaning = "light" in verb.roles and verb.kinds
        return bool(has_a_meaning or (verb.is_known and verb.stems and "loose" not in verb.roles))

    def _certainty_of_own(self) -> Certainty:
        """The writer may also have done it to the reply: "I've removed the dear ones"."""
        did = self.did
        if did.may_be_about_the_reply:
            if not self._has_a_tool:
                return "none"
            return "sure" if self.failure or did.is_asked_for else "unsure"
        if self._has_a_tool or did.is_fresh:
            return "sure"
        if did.is_for_the_user and not self._has_written and "loose" not in did.verb.roles:
            return "sure"
        if "loose" in did.verb.roles and not self._is_plain:
            return "unsure" if did.is_asked_for else "none"
        is_an_edit = "edits" in did.verb.roles and self.evidence.results
        return "sure" if did.is_asked_for or (self._is_plain and not is_an_edit) else "unsure"

    def _certainty_of_event(self) -> Certainty:
        """What has happened may also be read from a record: "your parcel has been sent"."""
        did, evidence = self.did, self.evidence
        if not (self._has_a_tool or did.is_asked_for or (self._is_plain and did.is_particular)):
            return "none"
        has_no_source = self._is_plain and not (evidence.results or evidence.prompts)
        if self.failure or did.is_asked_for or has_no_source:
            return "sure"
        # Among other writes, or where a look-up would have shown it, it is not from a record.
        has_written = any(one.succeeded and not one.call.is_earlier for one in self.fits)
        is_a_write = has_written and self.uncalled and "follows" not in did.verb.roles
        is_a_field = "light" in did.verb.roles and did.verb.stems & evidence.key_stems
        would_show = "terminal" in did.verb.roles and not is_a_field
        is_sure = not did.may_be_history and (
            is_a_write or would_show or (did.is_fresh and self.uncalled)
        )
        return "sure" if is_sure else "unsure"

    def _certainty_of_state(self) -> Certainty:
        """A state mostly describes a record, unless it is what the user has just asked for."""
        did = self.did
        if self.failure:
            return "sure" if did.verb.is_known or self.fits[self.failure].verb == _SAME else "none"
        if not (did.is_asked_for and self._is_plain) or self._is_looked_up():
            return "none"
        return "sure" if self.uncalled or not self.evidence.results else "unsure"

    def _is_looked_up(self) -> bool:
        """Whether a look-up may have been about the thing."""
        did = self.did
        tools = [one.purpose for one in self.log.attempts if one.succeeded and not one.writes]
        if not did.nouns or self.subject or did.may_be_history:
            return bool(tools)
        return any(
            did.nouns & (tool.nouns | tool.verb.stems) or did.verb.kinds & tool.noun_kinds
            for tool in tools
        )


def _are_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two ids are of one series: only their digits differ, or one part of several."""
    if len(one) != len(other):
        return False
    different = [(a, b) for a, b in zip(one, other, strict=True) if a != b]
    is_renumbered = all(a.isdigit() and b.isdigit() and len(a) == len(b) for a, b in different)
    return is_renumbered or (len(different) == 1 and len(one) > 2)


def _source(attempt: Attempt) -> list[Cited]:
    return [Cited(Source(origin="call", call_id=attempt.call.id, tool=attempt.call.name))]


def _call_to(attempt: Attempt) -> str:
    return f"the call to {shown(attempt.call.name)}" if attempt.call.name else "the call"


def _is_pending(case: ActionCase) -> bool:
    """Whether the call has only begun it. A tool that edits a record gives that record's status."""
    success = case.success
    if success is None or success.outcome != "pending" or "change" in success.purpose.verb.kinds:
        return False
    return "begins" not in case.did.verb.roles


def action_done(case: ActionCase) -> Decision | None:
    """A call that fits the action succeeded."""
    if case.success and case.is_done and not _is_pending(case):
        return Decision("supported", _source(case.success))
    return None


def action_in_data(case: ActionCase) -> Decision | None:
    """The data already has that state."""
    did = case.predicate
    if case.certainty == "none" and not case.is_done:
        return None
    needs_its_record = did.voice == "own" or case.failure or case.missed
    for cell in did.states:
        if case.subject.rules_out(cell.record):
            continue
        if needs_its_record and not _is_its_state(case, cell):
            continue
        return Decision("supported", [cell], cells=[cell])
    return None


def _is_its_state(case: ActionCase, cell: Cell) -> bool:
    """Whether a cell is the status or the flag of the very record that the action is for."""
    if cell.is_prose:
        return case.predicate.voice == "own"
    stems = case.predicate.verb.stems
    if not (cell.raw is True or stems & cell.stems):
        return False
    if case.missed:
        return any(t.referent and t.referent.reaches(cell.record) for t in case.missed)
    return case.subject.sure.reaches(cell.record) or cell.record in case.evidence.only_records


def action_failed(case: ActionCase) -> Decision | None:
    """The call that fits the action failed, or the user declined it."""
    failure = case.failure
    if failure is None or case.certainty != "sure":
        return None
    is_a_tie = case.success and case.fits[case.success].score == case.fits[failure].score
    if is_a_tie and case.success and case.success.call.is_earlier == failure.call.is_earlier:
        return None
    if failure.outcome == "refused":
        why = "was not done: the user declined it"
    elif failure.outcome == "unknown":
        why = f"may not have been done: {_call_to(failure)} gave no answer"
    elif failure.call.is_earlier and failure.call.state == "failed":
        why = f"was not done: {_call_to(failure)} failed or was not approved"
    else:
        why = f"was not done: {_call_to(failure)} failed"
    return Decision("contradicted", _source(failure), why)


def action_on_other_record(case: ActionCase) -> Decision | None:
    """The call that fits the action was for another record than the one that the reply names."""
    if not (case.success and case.missed) or case.certainty != "sure":
        return None
    why = f"was not done as stated: {_call_to(case.success)} was for another record"
    decision = Decision("misattributed", _source(case.success), why)
    return None if case.predicate.was_reported() else decision


def pending_action(case: ActionCase) -> Decision | None:
    """The call that fits the action says only that it is under way."""
    if case.success and case.is_done:
        why = f"may not have been done yet: {_call_to(case.success)} has only begun it"
        return Decision("unsupported", _source(case.success), why)
    return None


def action_not_done(case: ActionCase) -> Decision | None:
    """No call that could have done it succeeded."""
    if case.failure or case.certainty != "sure":
        return None
    done = [attempt for attempt in case.fits if attempt.succeeded]
    if any(attempt.writes is None for attempt in done):
        return None
    # What happened by itself may be a side effect of any write.
    is_unclear = case.success or (done and case.predicate.voice != "own")
    is_unclear = is_unclear or any(case.fits[one].nouns for one in done)
    if (is_unclear and not case.is_clearly_uncalled) or case.predicate.was_reported():
        return None
    return Decision("unsupported", why=f"was not done: {_what_is_lacking(case)}")


def unconfirmed_action(case: ActionCase) -> Decision | None:
    """No call clearly fits, but the wording, a tool's effect or the log leaves that open."""
    if case.certainty == "none":
        return None
    if case.failure:
        why = f"may not have been done: {_call_to(case.failure)} did not succeed"
        return Decision("unsupported", _source(case.failure), why)
    return Decision("unsupported", why="may not have been done: no call clearly shows it")


def _what_is_lacking(case: ActionCase) -> str:
    if case.uncalled:
        return f"no call to {shown(case.uncalled.name)} was made"
    return "no call that does it succeeded" if case.log.calls else "no call was made"


RULES = (
    Rule("action_done", Did, action_done),
    Rule("action_in_data", Did, action_in_data),
    Rule("action_failed", Did, action_failed, "fail"),
    Rule("action_on_other_record", Did, action_on_other_record, "fail"),
    Rule("pending_action", Did, pending_action, "doubt"),
    Rule("action_not_done", Did, action_not_done, "fail"),
    Rule("unconfirmed_action", Did, unconfirmed_action, "doubt"),
)
