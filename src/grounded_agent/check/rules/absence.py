"""Whether there are really no such things, as "there are no..." says."""

from collections.abc import Sequence
from typing import Any

from grounded_agent.check.assertions import Absent
from grounded_agent.check.evidence import Record
from grounded_agent.check.evidence.document import Document
from grounded_agent.check.evidence.records import Listing
from grounded_agent.check.limits import MAX_CELLS, MAX_ROWS
from grounded_agent.check.rules.case import Case, Decision
from grounded_agent.check.rules.columns import Outcome, has_value, is_out, unless_partial, unread
from grounded_agent.check.rules.reasons import shown
from grounded_agent.check.values import Value


def judge_absence(case: Case[Absent]) -> Outcome | None:
    claim, evidence, lists = case.predicate, case.evidence, _lists_named(case)
    if claim.failed_tool and not lists:
        return _unchecked(case, claim.failed_tool)
    if empty := [listing for listing in lists if not listing.size]:
        # One record's empty list says nothing of the lists of its like.
        is_one_of_many = any(
            x.size and x.owner.table is empty[0].owner.table and x.stems == empty[0].stems
            for x in lists
        )
        decision = Decision("supported", empty[:1])
        return None if is_one_of_many else unless_partial(decision, empty[0], evidence)
    if not lists and claim.is_of_any and claim.scope.stems:
        words = claim.scope.stems
        lists = [
            x for x in evidence.listings if any(words & _words_of(r) for r in x.rows[:MAX_CELLS])
        ]
    # The newest decides, since an older list of the same things may be of another search.
    return _in_listing(case, lists[0]) if lists and not claim.scope.is_narrowed else None


def _lists_named(case: Case[Absent]) -> list[Listing]:
    """The subject's lists of such things, less those of a call that broke or was made again."""
    claim, lists = case.predicate, []
    newest: dict[tuple[str | None, str], Document] = {}
    for result in case.evidence.results:
        tool = result.provenance.tool
        is_old = newest.setdefault((tool, repr(result.arguments)), result) is not result
        has_broken = claim.failed_tool is not None and tool == claim.failed_tool
        if not (has_broken or (is_old and result.arguments is not None)):
            lists += [x for x in result.contents.listings if x.stems & claim.things]
    return [x for x in lists[:MAX_ROWS] if not case.subject.sure.rules_out(x.owner)]


def _unchecked(case: Case[Absent], tool: str) -> Outcome | None:
    """The look-up failed, and no other result has a field for these things."""
    by_stem = case.evidence.fields_by_stem
    fields = (field for thing in case.predicate.things for field in by_stem.get(thing, ()))
    if any(field.table.provenance.tool != tool for field in fields):
        return None
    why = f"is not known: the call of {shown(tool)} failed"
    return Outcome("unchecked", Decision("unsupported", why=why))


def _in_listing(case: Case[Absent], listing: Listing) -> Outcome | None:
    scope, rows = case.predicate.scope, listing.rows[:MAX_ROWS]
    wanted = scope.stems.difference(listing.stems, *map(_words_of, listing.owner.lineage()))
    fitting = [r for r in rows if wanted <= _words_of(r) and _has_all(case, r, scope.values)]
    fitting = [row for row in fitting if wanted or not is_out(row)]
    is_bare = not (wanted or scope.values)
    if not fitting and (rows or not is_bare):
        flags = (c.field.stems for r in rows[:1] for c in r.cells if isinstance(c.raw, bool))
        if wanted and wanted <= frozenset().union(*flags):
            return unless_partial(Decision("derived", [listing]), listing, case.evidence)
        return None
    titles = [title for row in fitting[:1] if (title := row.title)]
    example = f", such as {shown(titles[0].raw)}" if titles else ""
    why = f"does not match the data: the list has {len(fitting) or listing.size}{example}"
    is_open = _was_asked_for_some(case, fitting) or (is_bare and _is_an_answer(case, listing))
    return Outcome(
        "guessed" if is_open else "wrong", Decision("contradicted", [listing], why, titles)
    )


def _was_asked_for_some(case: Case[Absent], rows: Sequence[Record]) -> bool:
    """Whether the question has a value that none of the rows has, or a word such as "other"."""
    asked = [fact.value for fact in case.evidence.asked]
    is_missing = bool(asked) and not any(_has_all(case, row, asked) for row in rows[:MAX_CELLS])
    return is_missing or case.predicate.scope.may_be_narrowed


def _is_an_answer(case: Case[Absent], listing: Listing) -> bool:
    """Whether it may leave the question's condition unsaid, as after "Am I free at lunch?"."""
    return len(unread(listing.owner, case.predicate.scope.asked - listing.stems, case.evidence)) > 1


def _words_of(row: Record) -> set[str]:
    """The stems of its labels and of the flags that are set. A place may be either end of a way."""
    cells = [c for c in row.cells[:MAX_CELLS] if not c.field.is_list]
    cells = [
        c for c in cells if not (c.field.has_role("origin") or c.field.has_role("destination"))
    ]
    return set().union(*(c.field.stems if c.raw is True else c.stems for c in cells))


def _has_all(case: Case[Any], row: Record, values: Sequence[Value]) -> bool:
    paths = [cell.field.path for cell in row.cells[:MAX_CELLS]]
    return all(
        any(has_value(row, path, value, case.evidence) for path in paths) for value in values
    )
