"""A squad's turn, as a stream of events: choose the agent, run it, and save what happens."""

import time
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import replace
from typing import Unpack

from grounded_agent.agents import Agent
from grounded_agent.agents.approvals import NOT_WAITING, resumed_turn
from grounded_agent.agents.roles import outer_events
from grounded_agent.agents.streams import reply_of, run_blocking
from grounded_agent.agents.turn import Setting, Turn, new_turn
from grounded_agent.classifiers import ClassifierResult
from grounded_agent.errors import NotPausedError
from grounded_agent.orchestrator.recording import Recording
from grounded_agent.orchestrator.roster import Roster
from grounded_agent.storage import SavedTurn
from grounded_agent.storage.conversation import Conversation
from grounded_agent.tools.context import Decisions
from grounded_agent.types import ConversationMessage, DoneEvent, Reply, RouteEvent, TextEvent
from grounded_agent.types.events import Events
from grounded_agent.types.reply import Paused

TURNS_FOR_ROUTING = 10
NO_AGENT = "Sorry, I'm not sure what you need. Could you put it another way?"


class Squad(Roster):
    async def stream(
        self, question: str, user_id: str, session_id: str, **setting: Unpack[Setting]
    ) -> Events:
        """The events of one turn. `done` comes once the turn is saved.

        The keywords are those of an agent's `stream`, less `history`.
        """
        choice = await self._choose(question, user_id, session_id)
        events = self._ask(choice.selected_agent, question, user_id, session_id, **setting)
        async with aclosing(events):
            async for event in events:
                yield event

    async def run(
        self, question: str, user_id: str, session_id: str, **setting: Unpack[Setting]
    ) -> Reply:
        """One whole turn."""
        return await reply_of(self.stream(question, user_id, session_id, **setting))

    def run_sync(
        self, question: str, user_id: str, session_id: str, **setting: Unpack[Setting]
    ) -> Reply:
        """`run`, for code that has no event loop."""
        return run_blocking(lambda: self.run(question, user_id, session_id, **setting))

    async def paused(self, user_id: str, session_id: str) -> Paused | None:
        """The turn that waits for this user's approval. Its `"calls"` are what to ask about."""
        waiting = await self._conversation(user_id, session_id).paused()
        return waiting[-1].paused if waiting else None

    async def resume(
        self,
        paused: Paused,
        decisions: Decisions | bool,
        user_id: str,
        session_id: str,
        **setting: Unpack[Setting],
    ) -> Reply:
        """Go on with a paused turn. Only the `"id"` of `paused` is read, and the rest is stored.

        Raises:
            NotPausedError: It was answered or dropped, or is not in this user's session.
        """
        return await reply_of(self.resume_stream(paused, decisions, user_id, session_id, **setting))

    async def resume_stream(
        self,
        paused: Paused,
        decisions: Decisions | bool,
        user_id: str,
        session_id: str,
        **setting: Unpack[Setting],
    ) -> Events:
        """The events of `resume`."""
        conversation = self._conversation(user_id, session_id)
        wanted = paused.get("id") if isinstance(paused, Mapping) else None
        waiting = (t for t in await conversation.paused() if t.paused and t.paused["id"] == wanted)
        saved = next(waiting, None)
        if not (saved and saved.paused and (agent := self.everyone.get(saved.agent_id))):
            raise NotPausedError(NOT_WAITING)
        turn = resumed_turn(
            agent, saved.paused, decisions, user_id=user_id, session_id=session_id, **setting
        )
        if not await conversation.claim(saved):
            raise NotPausedError(NOT_WAITING)
        async with aclosing(self._answer(agent, turn, conversation, saved)) as events:
            async for event in events:
                yield event

    async def classify_request(
        self, user_input: str, user_id: str, session_id: str
    ) -> ClassifierResult:
        """With only one agent, the classifier is not asked."""
        question = new_turn(user_input).question
        conversation, candidates = self._conversation(user_id, session_id), self.everyone
        if len(candidates) < 2:
            return ClassifierResult(next(iter(candidates.values()), None), float(len(candidates)))
        history = await conversation.overview(TURNS_FOR_ROUTING)
        self._log("LOG_CLASSIFIER_CHAT", "The classifier reads %r", [m.text for m in history])
        start = time.perf_counter()
        self.classifier.set_agents(self.agents)
        choice = await self.classifier.classify(question, history)
        self._log("LOG_EXECUTION_TIMES", "Classifying took %.3f s", time.perf_counter() - start)
        self._log("LOG_CLASSIFIER_RAW_OUTPUT", "The classifier gave %r", choice)
        # By its id, since a classifier may hold the agents of the squad that this one copies.
        agent = candidates.get(getattr(choice.selected_agent, "id", ""))
        if agent is None and self.config.USE_DEFAULT_AGENT_IF_NONE_IDENTIFIED:
            choice, agent = ClassifierResult(None, 0.0), self.default_agent
        self._log("LOG_CLASSIFIER_OUTPUT", "%r goes to %s", question, agent and agent.id)
        return ClassifierResult(agent, choice.confidence)

    async def _choose(self, question: str, user_id: str, session_id: str) -> ClassifierResult:
        try:
            return await self.classify_request(question, user_id, session_id)
        except Exception:  # the user has moved on all the same
            await self._conversation(user_id, session_id).drop_paused()
            raise

    def _conversation(self, user_id: str, session_id: str) -> Conversation:
        return Conversation(
            self.storage, user_id, session_id, self.config.MAX_MESSAGE_PAIRS_PER_AGENT
        )

    async def _ask(
        self,
        agent: Agent | None,
        question: str,
        user_id: str,
        session_id: str,
        **setting: Unpack[Setting],
    ) -> Events:
        conversation = self._conversation(user_id, session_id)
        history = await conversation.history(agent.id) if agent else []
        turn = new_turn(
            question, history=history, user_id=user_id, session_id=session_id, **setting
        )
        await conversation.drop_paused()
        if agent is None:
            answer = ConversationMessage(
                "assistant", self.config.NO_SELECTED_AGENT_MESSAGE or NO_AGENT
            )
            yield TextEvent(answer.text)
            yield DoneEvent(
                Reply(text=answer.text, outcome="direct", messages=[*turn.steps([]), answer])
            )
            return
        self._log("LOG_AGENT_CHAT", "%s reads %r", agent.id, [m.text for m in history])
        async with aclosing(self._answer(agent, turn, conversation, None)) as events:
            async for event in events:
                yield event

    async def _answer(
        self, agent: Agent, turn: Turn, conversation: Conversation, resumed: SavedTurn | None
    ) -> Events:
        recording = Recording(conversation, agent.id, turn.question, resumed)
        yield RouteEvent(agent.id, agent.name, recording.id)
        start, events = time.perf_counter(), outer_events(agent, turn)
        if agent.save_chat:
            events = recording.of(events)
        async with aclosing(events):
            async for event in events:
                if event.type == "done":
                    seconds = time.perf_counter() - start
                    self._log("LOG_EXECUTION_TIMES", "%s took %.3f s", agent.id, seconds)
                    event = DoneEvent(replace(event.reply, agent_id=agent.id))
                yield event

    def _log(self, switch: str, message: str, *values: object) -> None:
        if getattr(self.config, switch):
            self.logger.info(message % values)
