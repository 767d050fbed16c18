"""`grounded-agent chat`: a conversation in the terminal."""

import asyncio
import logging
import sys
import uuid
from contextlib import aclosing

from grounded_agent.agents.approvals import undecided
from grounded_agent.cli.questions import Keyboard
from grounded_agent.cli.screen import Screen
from grounded_agent.errors import ContextTooLongError
from grounded_agent.orchestrator import AgentSquad
from grounded_agent.storage import TurnStorage
from grounded_agent.types import Claim, ToolCall
from grounded_agent.types.events import Events
from grounded_agent.types.reply import Paused

log = logging.getLogger(__name__)

USER = "local"  # as on a page that is served with no lock
ANSWERS = {"y": True, "yes": True, "n": False, "no": False}


class Chat:
    def __init__(self, squad: AgentSquad, session: str | None, screen: Screen) -> None:
        self._squad, self._screen = squad, screen
        self._is_named = session is not None
        self._session = uuid.uuid4().hex if session is None else session
        self._claims: list[Claim] = []
        self._doubts: list[Claim] = []
        self._stopped: list[Claim] = []
        self._paused: Paused | None = None
        self._decisions: dict[str, bool] = {}
        self._has_history = False
        screen.names_agents = len(squad.everyone) > 1

    def talk(self) -> bool:
        """Whether no turn failed."""
        all_answered = True
        # On Ctrl-C a Runner cancels the turn, waits for it to clean up, and then raises.
        with asyncio.Runner() as runner:
            runner.run(self._begin())
            keyboard = Keyboard()
            while (line := keyboard.read(self._prompt())) is not None:
                try:
                    runner.run(self._take(line))
                except KeyboardInterrupt:
                    self._screen.note("Stopped.")
                except BrokenPipeError:
                    raise
                except Exception as error:
                    all_answered = False
                    self._fail(error)
            if self._paused:
                kept = " It waits in this session." if self._is_named else ""
                self._screen.note(f"There was no answer, so it was not done.{kept}")
        return all_answered

    async def _begin(self) -> None:
        squad, screen = self._squad, self._screen
        await squad.prepare()
        if sys.stdin.isatty():
            for agent in squad.everyone.values():
                screen.note(f"{agent.name}. {agent.description}")
            screen.note(
                "/why shows the sources of a reply. Ctrl-C stops an answer, and Ctrl-D leaves."
            )
        if isinstance(squad.storage, TurnStorage):
            for last in await squad.storage.fetch_turns(USER, self._session, last=1, widgets=False):
                screen.note(f"Going on after: {last.question[:100] or 'an unsaved turn'}")
                self._claims, self._doubts, self._has_history = last.claims, last.doubts, True
        self._paused = await squad.paused(USER, self._session)

    def _prompt(self) -> str:
        if not self._paused:
            return "\nyou> "
        self._screen.ask(self._waiting[0])
        return "approve? [y/n] "

    @property
    def _waiting(self) -> list[ToolCall]:
        return undecided(self._paused, self._decisions) if self._paused else []

    async def _take(self, line: str) -> None:
        """While a call waits, any line but a yes or a no is a new question, which drops it."""
        if line.lower() == "/why":
            self._screen.why(self._claims, self._doubts, self._stopped)
            return
        paused, answer = self._paused, ANSWERS.get(line.lower().rstrip(".!"))
        if paused and answer is not None:
            self._decisions[self._waiting[0].id] = answer
            if not self._waiting:
                await self._show(
                    self._squad.resume_stream(paused, self._decisions, USER, self._session)
                )
            return
        if paused:
            self._screen.note("That was not done.")
        await self._show(self._squad.stream(line, USER, self._session))

    async def _show(self, events: Events) -> None:
        self._paused, self._decisions = None, {}
        self._screen.begin_turn()
        async with aclosing(events):
            async for event in events:
                self._screen.show(event)
                if event.type == "done":
                    reply = event.reply
                    self._claims, self._doubts, self._paused = (
                        reply.claims,
                        reply.doubts,
                        reply.paused,
                    )
                    self._stopped = [c for held in reply.rejected for c in held.claims if not c.ok]
                    self._has_history = True

    def _fail(self, error: Exception) -> None:
        log.error("The turn failed", exc_info=error)
        self._screen.failure(error)
        if isinstance(error, ContextTooLongError) and self._has_history:
            # Or else every later question would fail too.
            self._session, self._has_history = uuid.uuid4().hex[:8], False
            name = f", as the session {self._session}" if self._is_named else ""
            self._screen.note(f"The conversation starts afresh{name}.")
