"""Checking many cases at once, in their order. Only a few are read ahead, so memory stays flat."""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import NamedTuple, TypeVar

from grounded_agent.check import Checks, verify
from grounded_agent.cli.logs import Case, Problem
from grounded_agent.errors import GroundedAgentError
from grounded_agent.guard import Guard
from grounded_agent.types import Claim, Report

log = logging.getLogger(__name__)

T = TypeVar("T")
Entry = Case | Problem
Outcome = Report | Problem

SERIAL_CASES = 200
"""Starting processes takes longer than checking this many."""
BATCH_CASES = 50
MAX_JUDGE_FAILURES = 10
"""In a row. By then its key or its name is wrong, and the other replies would fail too."""

_NO_RULING = "cannot be checked: The judge gave no ruling. Add --verbose to see why."


class Checked(NamedTuple):
    case: Case
    report: Report
    known: Sequence[Claim] = ()
    """Those of its failures that the baseline has."""

    @property
    def new_failures(self) -> list[Claim]:
        return [claim for claim in self.report.failures if claim not in self.known]


def check_all(
    entries: Iterable[Entry], checks: Checks, judge: str | None, jobs: int | None
) -> Generator[Checked | Problem, None, None]:
    """Yield each case with its report. A problem among the entries keeps its place."""
    jobs = jobs or _cores()
    if judge is None:
        outcomes = _verified(iter(entries), checks, jobs)
    else:
        outcomes = _judged(entries, Guard(on_ungrounded="flag", checks=checks, judge=judge), jobs)
    for entry, outcome in outcomes:
        if isinstance(outcome, Problem):
            yield outcome
        elif isinstance(entry, Case):
            settled = [claim for claim in entry.settled if claim.ok or judge is None]
            yield Checked(entry, _with_settled(outcome, settled))


def _cores() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1


def _read_ahead(started: Iterable[T], count: int) -> Iterator[T]:
    """Yield each item once `count` later ones have been taken, and so started."""
    waiting: deque[T] = deque()
    for item in started:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    yield from waiting


def _verified(
    entries: Iterator[Entry], checks: Checks, jobs: int
) -> Iterator[tuple[Entry, Outcome]]:
    for entry in islice(entries, SERIAL_CASES if jobs > 1 else None):
        yield entry, _verify(entry, checks)
    # A fork is not safe beside the threads of a database.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent)
    batches = iter(lambda: list(islice(entries, BATCH_CASES)), [])
    started = (
        (batch, _without_interrupt(lambda: pool.submit(_verify_batch, batch, checks)))  # noqa: B023
        for batch in batches
    )
    try:
        for batch, future in _read_ahead(started, 2 * jobs):
            # What cannot be sent to a process, such as a lambda or very deep data, is checked here.
            is_unsent = not isinstance(future.exception(), BrokenProcessPool | None)
            outcomes = _verify_batch(batch, checks) if is_unsent else future.result()
            yield from zip(batch, outcomes, strict=True)
    except BrokenProcessPool:
        raise GroundedAgentError(
            "A process that was checking replies has died. If memory ran out, lower --jobs."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _without_interrupt(submit: Callable[[], Future[T]]) -> Future[T]:
    """Hold Ctrl-C back meanwhile. A process that starts now never gets it, nor prints a trace."""
    if not hasattr(signal, "pthread_sigmask"):
        return submit()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return submit()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent() -> None:
    """Have this process end if the command is killed. It would wait for work for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger("grounded_agent").addHandler(logging.NullHandler())
    threading.Thread(target=watch, daemon=True).start()


def _verify_batch(entries: list[Entry], checks: Checks) -> list[Outcome]:
    return [_verify(entry, checks) for entry in entries]


def _verify(entry: Entry, checks: Checks) -> Outcome:
    if isinstance(entry, Problem):
        return entry
    try:
        return verify(entry.reply, entry.tools, checks=checks, **entry.options)
    except Exception as error:
        return _as_problem(entry, error)


def _as_problem(case: Case, error: Exception) -> Problem:
    """One reply's error, such as that of an application's `decide`, must not end the others."""
    if isinstance(error, GroundedAgentError):
        return Problem(case.location, f"cannot be checked: {error}")
    log.error("%s could not be checked", case.location, exc_info=error)
    advice = "Add --verbose --jobs 1 to see it."
    return Problem(case.location, f"cannot be checked: It raised {type(error).__name__}. {advice}")


def _judged(entries: Iterable[Entry], guard: Guard, jobs: int) -> Iterator[tuple[Entry, Outcome]]:
    """Ask the judge from this process alone, since most of its time is waiting."""

    async def outcome_of(task: asyncio.Task[Outcome]) -> Outcome:
        return await task

    with asyncio.Runner() as runner:
        runner.run(guard.prepare())
        started = ((e, runner.get_loop().create_task(_judge(e, guard))) for e in entries)
        failures = 0
        for entry, task in _read_ahead(started, jobs - 1):
            outcome = runner.run(outcome_of(task))
            yield entry, outcome
            failures = failures + 1 if outcome == Problem(entry.location, _NO_RULING) else 0
            if failures == MAX_JUDGE_FAILURES:
                last = f"is the last that was read, as the judge failed {failures} times in a row."
                yield entry, Problem(entry.location, last)
                return


async def _judge(entry: Entry, guard: Guard) -> Outcome:
    if isinstance(entry, Problem):
        return entry
    try:
        reply = await guard.run(lambda note: entry.reply, entry.tools, **entry.options)
    except Exception as error:
        return _as_problem(entry, error)
    if reply.outcome == "unchecked":
        return Problem(entry.location, _NO_RULING)
    return Report(reply.claims, reply.doubts)


def _with_settled(report: Report, settled: Sequence[Claim]) -> Report:
    """Put the claims that were settled in the place of what the check now finds there."""
    if not settled:
        return report

    def stands(claim: Claim) -> bool:
        overlapping = (one for one in settled if one.start < claim.end and claim.start < one.end)
        return claim.rule == "judge" or not any(one.ok for one in overlapping)

    claims = sorted([*filter(stands, report.claims), *settled], key=lambda claim: claim.start)
    return Report(claims, list(filter(stands, report.doubts)))
