"""One turn, spoken, and what is left of it when the user breaks in."""

import asyncio
from collections.abc import Collection
from contextlib import aclosing
from dataclasses import replace

from grounded_agent.agents.history import UNFINISHED
from grounded_agent.agents.streaming_agent import has_our_loop
from grounded_agent.orchestrator import AgentSquad
from grounded_agent.storage import SavedTurn, TurnStorage
from grounded_agent.types import ConversationMessage, Event, Reply, RouteEvent
from grounded_agent.types.events import Events
from grounded_agent.voice.events import InterruptedEvent
from grounded_agent.voice.realtime import Realtime
from grounded_agent.voice.sentences import Sentences
from grounded_agent.voice.speaker import Line, Speaker


class SpokenTurn:
    def __init__(
        self, squad: AgentSquad, line: Line, events: Events, decided: Collection[str] = ()
    ) -> None:
        """It starts at once. `decided` are calls that the user has answered, which always run."""
        self._squad, self._line = squad, line
        self._speaker, self._sentences = Speaker(line), Sentences("whole")
        self._route: RouteEvent | None = None
        self._running = set(decided)
        self._work = asyncio.create_task(self._follow(events))
        self.is_interrupted = False
        self.reply: Reply | None = None

    def interrupt(self) -> None:
        """A tool may have side effects, so those that are running finish first."""
        if not self.is_interrupted:
            self.is_interrupted = True
            self._speaker.stop()
            self._line.emit(InterruptedEvent(self._speaker.heard))
            if not self._running:
                self._work.cancel()

    async def finish(self) -> None:
        """Until it has been said or stopped. It raises what the turn or the voice raised."""
        await asyncio.wait([self._work])
        await self._speaker.finish()
        if not self._work.cancelled():
            self._work.result()

    async def _follow(self, events: Events) -> None:
        async with aclosing(events):
            async for event in events:
                self._take(event)
                if self.is_interrupted and not self._running:
                    return

    def _take(self, event: Event) -> None:
        if event.type == "text":
            for sentence in self._sentences.feed(event):
                self._speaker.say(sentence)
        elif event.type == "done":
            self.reply = event.reply
            self._running.clear()
            for sentence in self._sentences.end():
                self._speaker.say(sentence)
        else:
            self._line.emit(event)
        if event.type == "route":
            self._route, agent = event, self._squad.everyone[event.agent_id]
            is_gated = has_our_loop(agent) and agent.policy.holds
            if not isinstance(self._line.tts, Realtime):  # whose audio cannot be cut at a sentence
                self._sentences = Sentences("sentences" if is_gated else "tokens")
        elif event.type == "tool_call" and not event.asks_agents:
            self._running.add(event.call.id)
        elif event.type == "tool_result":
            self._running.discard(event.result.id)

    async def keep_what_was_heard(
        self, storage: TurnStorage, user_id: str, session_id: str, question: str
    ) -> bool:
        """Whether anything of the turn is left. If not, its question is still open."""
        heard = self._speaker.heard
        if self.reply and heard.strip() == self.reply.text.strip():
            return True
        if self._route is None:
            return False
        route, asked = self._route, ConversationMessage("user", question)
        saved = await storage.fetch_turn(user_id, session_id, route.turn_id)
        if saved and saved.outcome == "paused":
            return True
        steps = saved.messages[:-1] if saved else [asked]
        if not heard.strip() and len(steps) == 1:
            await storage.delete_turns(user_id, session_id, [route.turn_id])
            return False
        answer = ConversationMessage(
            "assistant", f"{heard.rstrip()} …" if heard.strip() else UNFINISHED
        )
        saved = saved or SavedTurn(id=route.turn_id, agent_id=route.agent_id, messages=[])
        claims = [claim for claim in self._speaker.claims if claim.end <= len(heard)]
        if self._squad.everyone[route.agent_id].save_chat:
            doubts = [doubt for doubt in saved.doubts if doubt.end <= len(heard)]
            cut = replace(
                saved, messages=[*steps, answer], claims=claims, doubts=doubts, outcome="unfinished"
            )
            await storage.save_turns(user_id, session_id, [cut])
        return True
