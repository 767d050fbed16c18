"""`grounded-agent chat`: a conversation in the terminal."""

import asyncio
import io
import logging
import sys
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import aclosing, suppress
from functools import partial

from grounded_agent.agents.answers import read_answer
from grounded_agent.agents.approvals import undecided
from grounded_agent.cli.decoding import text_lines
from grounded_agent.cli.terminal import Terminal
from grounded_agent.errors import ContextTooLongError
from grounded_agent.orchestrator import AgentSquad
from grounded_agent.orchestrator.progress import Progress
from grounded_agent.storage import TurnStorage
from grounded_agent.threads import cancel_all
from grounded_agent.types import Claim, ToolCall
from grounded_agent.types.events import Events
from grounded_agent.types.reply import Paused

log = logging.getLogger(__name__)


USER = "local"  # the same user as on a page served without authentication
WAITING_FOR_WRITE = "Stopping once the action under way has ended. Ctrl-C again does not wait."


class Chat:
    """One conversation with a squad, read from standard input and shown in the terminal."""

    def __init__(self, squad: AgentSquad, session: str | None, terminal: Terminal) -> None:
        self._squad, self._terminal = squad, terminal
        self._is_named = session is not None
        self._session = uuid.uuid4().hex if session is None else session
        self._claims: list[Claim] = []
        self._doubts: list[Claim] = []
        self._blocked: list[Claim] = []
        self._paused: Paused | None = None
        self._decisions: dict[str, bool] = {}
        self._has_history = False
        self._progress: Progress | None = None
        """That of a turn whose writes the user has yet to be told about."""
        self._task: asyncio.Task[object] | None = None
        terminal.shows_agent_names = len(squad.everyone) > 1

    def run(self) -> bool:
        """Answer questions until the input ends. Return True if no turn failed."""
        all_answered = True
        # On Ctrl-C a Runner cancels the turn, waits for it to clean up, and then raises.
        with asyncio.Runner() as runner:
            runner.run(self._start())
            reader = InputReader()
            while (line := reader.read(self._prompt())) is not None:
                try:
                    runner.run(self._handle_line(line))
                except KeyboardInterrupt:
                    # A second Ctrl-C raises at once, and leaves the turn running.
                    runner.run(cancel_all([self._task] if self._task else []))
                    self._terminal.note("Stopped.")
                except BrokenPipeError:
                    raise
                except Exception as error:
                    all_answered = False
                    self._fail(error)
                runner.run(self._report())
            if self._paused:
                kept = " It waits in this session." if self._is_named else ""
                self._terminal.note(f"The approval was not answered.{kept}")
                runner.run(self._report_last_turn())
        return all_answered

    async def _start(self) -> None:
        squad, terminal = self._squad, self._terminal
        await squad.prepare()
        if sys.stdin.isatty():
            for agent in squad.everyone.values():
                terminal.note(f"{agent.name}. {agent.description}")
            terminal.note(
                "/why shows the sources of a reply. Ctrl-C stops an answer, and Ctrl-D leaves."
            )
        if isinstance(squad.storage, TurnStorage):
            for last in await squad.storage.fetch_turns(USER, self._session, last=1, widgets=False):
                terminal.note(f"Going on after: {last.question[:100] or 'an unsaved turn'}")
                self._claims, self._doubts, self._has_history = last.claims, last.doubts, True
        self._paused = await squad.paused(USER, self._session)
        if not self._paused:
            await self._report_last_turn()

    def _prompt(self) -> str:
        if not self._paused:
            return "\nyou> "
        self._terminal.ask_approval(self._pending_calls[0])
        return "approve? [y/n] "

    @property
    def _pending_calls(self) -> list[ToolCall]:
        return undecided(self._paused, self._decisions) if self._paused else []

    async def _handle_line(self, line: str) -> None:
        """Handle `/why`, a yes or no, or a question. A question drops any call that waits."""
        if line.lower() == "/why":
            self._terminal.why(self._claims, self._doubts, self._blocked)
            return
        self._task = asyncio.current_task()
        paused, answer, ids = self._paused, read_answer(line), (USER, self._session)
        if paused and answer is not None:
            self._decisions[self._pending_calls[0].id] = answer
            if not self._pending_calls:
                progress = Progress().resuming(paused, self._decisions)
                events = self._squad.resume_stream(paused, self._decisions, *ids)
                await self._run_turn(events, progress)
            return
        if paused:
            await self._report_last_turn()
        progress = Progress()
        await self._run_turn(self._squad.stream(line, *ids), progress)

    async def _run_turn(self, turn: Events, progress: Progress) -> None:
        self._paused, self._decisions, self._progress = None, {}, progress
        self._terminal.begin_turn()
        on_wait = partial(self._terminal.note, WAITING_FOR_WRITE)
        async with aclosing(progress.follow(progress.of(turn), on_wait)) as events:
            async for event in events:
                self._terminal.show(event)
                if event.type == "done":
                    reply = event.reply
                    self._claims, self._doubts = reply.claims, reply.doubts
                    self._paused = reply.paused
                    self._blocked = [c for held in reply.rejected for c in held.claims if not c.ok]
                    self._has_history = True
                    if reply.paused or progress.is_told_by(reply):
                        self._progress = None

    async def _report(self) -> None:
        progress, self._progress = self._progress, None
        if progress:
            self._terminal.report(await progress.report())

    async def _report_last_turn(self) -> None:
        """Report it as it is stored, since another program may have answered its approval."""
        self._progress = await Progress.of_last_turn(
            self._squad.storage, self._squad.everyone, USER, self._session
        )
        await self._report()

    def _fail(self, error: Exception) -> None:
        log.error("The turn failed", exc_info=error)
        self._terminal.failure(error)
        if isinstance(error, ContextTooLongError) and self._has_history:
            # Start a new session, or every later question would fail too.
            self._session, self._has_history = uuid.uuid4().hex[:8], False
            name = f", as the session {self._session}" if self._is_named else ""
            self._terminal.note(f"The conversation starts afresh{name}.")


class InputReader:
    """A reader of lines from the keyboard, or from a pipe in its place."""

    def __init__(self) -> None:
        self._piped: Iterator[str] | None = None
        if sys.stdin.isatty():
            with suppress(ImportError):  # Windows has no readline, and edits lines without it
                import readline  # noqa: F401
        else:
            assert isinstance(sys.stdin.buffer, io.BufferedReader)
            self._piped = piped_questions(sys.stdin.buffer)

    def read(self, prompt: str) -> str | None:
        """Return the next line that is not blank, or None at the end of the input."""
        return next(self._piped, None) if self._piped else _read_typed(prompt)


def _read_typed(prompt: str) -> str | None:
    while True:
        try:
            line = input(prompt).strip()
        except KeyboardInterrupt:
            print("\n(Ctrl-D or /quit leaves.)")
            continue
        except EOFError:
            print()
            return None
        if line:
            return None if line.lower() in ("/quit", "quit", "exit") else line


def piped_questions(pipe: io.BufferedReader) -> Iterator[str]:
    """Yield each line that is not blank, with its Unicode and white space normalized."""
    for line, _ in text_lines(pipe):
        if question := " ".join(unicodedata.normalize("NFC", line).replace("\ufeff", "").split()):
            yield question
