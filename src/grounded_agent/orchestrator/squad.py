"""A squad: choose the agent, run it, save what happens, and answer in events or a response."""

import copy
import logging
import time
from collections.abc import Iterable, Mapping
from contextlib import aclosing
from dataclasses import fields, replace
from typing import Any, Self, Unpack, cast

from grounded_agent.agents import Agent, AgentProcessingResult, AgentResponse, AgentStreamResponse
from grounded_agent.agents.adapter import as_builtin
from grounded_agent.agents.approvals import NOT_WAITING
from grounded_agent.agents.builtin import (
    Chunks,
    chunks_of,
    resumed_request,
    run_blocking,
    tool_needing_approval,
)
from grounded_agent.agents.composite import read_agents
from grounded_agent.agents.history import turn_messages
from grounded_agent.agents.request import CallerOptions, Request, new_request, read_question
from grounded_agent.classifiers import Classifier, ClassifierResult, ModelClassifier
from grounded_agent.errors import ConfigurationError, NotPausedError
from grounded_agent.models import Model
from grounded_agent.models.names import resolve_model
from grounded_agent.options import at_least
from grounded_agent.orchestrator.progress import Progress
from grounded_agent.orchestrator.recording import Recording
from grounded_agent.storage import ChatStorage, InMemoryChatStorage, SavedTurn, TurnStorage
from grounded_agent.storage.conversation import Conversation
from grounded_agent.storage.saved import discard
from grounded_agent.tools.context import Decisions
from grounded_agent.types import (
    AgentSquadConfig,
    ConversationMessage,
    DoneEvent,
    Reply,
    RouteEvent,
    TextEvent,
)
from grounded_agent.types.events import Events, replay, reply_of
from grounded_agent.types.reply import Paused

TURNS_FOR_ROUTING = 10
NO_AGENT = "Sorry, I'm not sure what you need. Could you put it another way?"
FAILED = "Sorry, something went wrong. Please try again."
NO_AGENT_PARAMS = {"error_type": "classification_failed"}


class AgentSquad:
    """Routes each question to one of its agents, and keeps the conversation in its storage."""

    def __init__(
        self,
        options: AgentSquadConfig | Mapping[str, Any] | None = None,
        storage: ChatStorage | None = None,
        classifier: Classifier | Model | str | None = None,
        logger: logging.Logger | None = None,
        default_agent: Agent | None = None,
        *,
        agents: Iterable[Agent] = (),
    ) -> None:
        """
        Args:
            storage: By default in memory.
            classifier: Or a model to classify with. By default the first agent's model.
            default_agent: It answers what the classifier gives to no agent.
        """
        self.config = _config_from(options)
        at_least(1, "MAX_MESSAGE_PAIRS_PER_AGENT", self.config.MAX_MESSAGE_PAIRS_PER_AGENT)
        self.storage = InMemoryChatStorage() if storage is None else storage
        if not isinstance(self.storage, ChatStorage):
            raise ConfigurationError(
                'storage must be a ChatStorage, such as SqlChatStorage("chat.db").'
            )
        self.classifier = (
            classifier if isinstance(classifier, Classifier) else ModelClassifier(classifier)
        )
        self.logger = logger or logging.getLogger("grounded_agent.orchestrator")
        self.agents: dict[str, Agent] = {}
        self.default_agent: Agent | None = None
        for agent in read_agents("agents", agents):
            self.add_agent(agent)
        self.set_default_agent(default_agent)

    def add_agent(self, agent: Agent) -> None:
        self._check(agent)
        default = self.default_agent or agent
        if agent.id in self.agents or (default.id == agent.id and default is not agent):
            raise _same_id(agent)
        self.agents[agent.id] = agent
        self.classifier.set_agents(self.agents)

    def get_all_agents(self) -> dict[str, dict[str, str]]:
        return {id: {"name": a.name, "description": a.description} for id, a in self.agents.items()}

    def get_default_agent(self) -> Agent | None:
        return self.default_agent

    def set_default_agent(self, agent: Agent | None) -> None:
        if agent is not None:
            self._check(agent)
            if self.agents.get(agent.id, agent) is not agent:
                raise _same_id(agent)
        self.default_agent = agent

    @property
    def everyone(self) -> dict[str, Agent]:
        """The agents that may answer, by id. The default agent need not have been added."""
        default = self.default_agent if self.config.USE_DEFAULT_AGENT_IF_NONE_IDENTIFIED else None
        return ({default.id: default} if default else {}) | self.agents

    def _check(self, agent: Agent) -> None:
        read_agents("A squad", [agent])
        if not (tool := tool_needing_approval(as_builtin(agent))):
            return
        if not isinstance(self.storage, TurnStorage):
            raise ConfigurationError(
                f"{tool} needs approval, but {type(self.storage).__name__} has no atomic claim on "
                "a paused turn. Use SqlChatStorage, or make it a TurnStorage."
            )
        if not agent.save_chat:
            raise ConfigurationError(f"{tool} needs approval, which is stored. Set save_chat=True.")

    async def prepare(self) -> None:
        """Open the storage, find keys and load local weights now, so that a fault shows early."""
        if not self.everyone:
            raise ConfigurationError("The squad has no agent. Add one with add_agent.")
        if isinstance(self.storage, TurnStorage):
            await self.storage.initialize()
        for agent in self.everyone.values():
            await as_builtin(agent).prepare()
        if len(self.everyone) > 1 and isinstance(self.classifier, ModelClassifier):
            await self.classifier.prepare()

    def with_model(self, model: str | Model) -> Self:
        """A copy that uses `model` wherever this squad uses one."""
        shared = resolve_model(model)

        def on_model(agent: Agent) -> Agent:
            return as_builtin(agent).with_model(shared).unwrapped

        changed = copy.copy(self)
        changed.agents = {id: on_model(agent) for id, agent in self.agents.items()}
        if default := self.default_agent:
            changed.default_agent = changed.agents.get(default.id) or on_model(default)
        changed.classifier = copy.copy(self.classifier)
        changed.classifier.set_agents(changed.agents)
        if isinstance(changed.classifier, ModelClassifier):
            changed.classifier.model = shared
        return changed

    async def stream(
        self,
        question: str,
        user_id: str,
        session_id: str,
        **options: Unpack[CallerOptions],
    ) -> Events:
        """The events of one turn. `done` comes once the turn is saved.

        The keywords are those of an agent's `stream`, less `history`.
        """
        events = self._ask(None, question, user_id, session_id, Progress.take(), **options)
        async with aclosing(events):
            async for event in events:
                yield event

    async def run(
        self, question: str, user_id: str, session_id: str, **options: Unpack[CallerOptions]
    ) -> Reply:
        """One whole turn."""
        return await reply_of(self.stream(question, user_id, session_id, **options))

    def run_sync(
        self, question: str, user_id: str, session_id: str, **options: Unpack[CallerOptions]
    ) -> Reply:
        """`run`, for code that has no event loop."""
        return run_blocking(lambda: self.run(question, user_id, session_id, **options))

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
        **options: Unpack[CallerOptions],
    ) -> Reply:
        """Go on with a paused turn. Only the `"id"` of `paused` is read, and the rest is stored.

        Raises:
            NotPausedError: It was answered or dropped, or is not in this user's session.
        """
        return await reply_of(self.resume_stream(paused, decisions, user_id, session_id, **options))

    async def resume_stream(
        self,
        paused: Paused,
        decisions: Decisions | bool,
        user_id: str,
        session_id: str,
        **options: Unpack[CallerOptions],
    ) -> Events:
        """The events of `resume`."""
        conversation, progress = self._conversation(user_id, session_id), Progress.take()
        try:
            agent, request, saved = await self._claim(conversation, paused, decisions, options)
        except NotPausedError:
            progress.actions.clear()  # another answer to them may have had them done
            raise
        progress.turn_id, progress.actions, progress.widget = saved.id, saved.actions, saved.widget
        progress.resuming(saved.paused or {}, request.context.decisions)
        async with (
            Recording(conversation, request.question, progress, saved) as recording,
            aclosing(self._answer(agent, request, recording)) as events,
        ):
            async for event in events:
                yield event

    async def _claim(
        self,
        conversation: Conversation,
        paused: Paused,
        decisions: Decisions | bool,
        options: CallerOptions,
    ) -> tuple[Agent, Request, SavedTurn]:
        """Take a paused turn for this caller alone, and return what is needed to go on with it."""
        wanted = paused.get("id") if isinstance(paused, Mapping) else None
        waiting = (t for t in await conversation.paused() if t.paused and t.paused["id"] == wanted)
        saved = next(waiting, None)
        del waiting  # or it would keep hold of what is discarded below
        if not (saved and saved.paused and (agent := self.everyone.get(saved.agent_id))):
            raise NotPausedError(NOT_WAITING)
        request = await resumed_request(
            as_builtin(agent),
            saved.paused,
            decisions,
            user_id=conversation.user_id,
            session_id=conversation.session_id,
            **options,
        )
        # The turn has its own copy. The claim and the recording read only the id and the calls.
        unwanted = [saved.paused]
        saved = replace(saved, paused={key: saved.paused[key] for key in ("id", "calls")})
        await discard(unwanted)
        if not await conversation.claim(saved):
            raise NotPausedError(NOT_WAITING)
        return agent, request, saved

    async def route_request(
        self,
        user_input: str,
        user_id: str,
        session_id: str,
        additional_params: dict[str, Any] | None = None,
        stream_response: bool | None = False,
        *,
        context: Any = None,
    ) -> AgentResponse:
        """It does not raise. A failure gives the configured message, and `metadata.error`."""
        asked, choice = (user_input, user_id, session_id), None
        try:
            choice = await self._choose(*asked)
            response = await self.agent_process_request(
                *asked, choice, additional_params, stream_response, context=context
            )
        except Exception as error:
            own_words = None if choice else self.config.CLASSIFICATION_ERROR_MESSAGE
            metadata = _metadata(None, *asked, additional_params)
            return _failure_response(
                error, metadata, own_words or apology(self.config, error), self.logger
            )
        return _apologising_on_failure(response, self.config, self.logger)

    async def agent_process_request(
        self,
        user_input: str,
        user_id: str,
        session_id: str,
        classifier_result: ClassifierResult,
        additional_params: dict[str, Any] | None = None,
        stream_response: bool | None = False,
        *,
        context: Any = None,
    ) -> AgentResponse:
        """The output is a stream if the agent streams and `stream_response` is set."""
        agent, asked = classifier_result.selected_agent, (user_input, user_id, session_id)
        options = CallerOptions(additional_params=additional_params, context=context)
        return await _response_from(
            self._ask(classifier_result, *asked, Progress(), **options),
            _metadata(agent, *asked, additional_params),
            streaming=bool(agent and stream_response and agent.is_streaming_enabled()),
        )

    async def classify_request(
        self, user_input: str, user_id: str, session_id: str
    ) -> ClassifierResult:
        """With only one agent, the classifier is not asked."""
        question = read_question(user_input)
        conversation, candidates = self._conversation(user_id, session_id), self.everyone
        if len(candidates) < 2:
            only = next(iter(candidates.values()), None)
            return ClassifierResult(only, 1.0 if only else 0.0)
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
        choice: ClassifierResult | None,
        question: str,
        user_id: str,
        session_id: str,
        progress: Progress,
        **options: Unpack[CallerOptions],
    ) -> Events:
        conversation = self._conversation(user_id, session_id)
        async with Recording(conversation, read_question(question), progress) as recording:
            if all(agent.save_chat for agent in self.everyone.values()):
                await recording.keep_question()  # otherwise that depends on who answers
            agent = (choice or await self._choose(question, user_id, session_id)).selected_agent
            history = await conversation.history(agent.id) if agent else []
            request = new_request(
                question, history=history, user_id=user_id, session_id=session_id, **options
            )
            await conversation.drop_paused()
            if agent:
                self._log("LOG_AGENT_CHAT", "%s reads %r", agent.id, [m.text for m in history])
                events = self._answer(agent, request, recording)
            else:
                text = self.config.NO_SELECTED_AGENT_MESSAGE or NO_AGENT
                said = [*turn_messages(request.question), ConversationMessage("assistant", text)]
                events = recording.of(replay(Reply(text=text, outcome="direct", messages=said)))
            async with aclosing(events):
                async for event in events:
                    yield event

    async def _answer(self, agent: Agent, request: Request, recording: Recording) -> Events:
        builtin = as_builtin(agent)
        recording.begin(builtin, request.context)
        await recording.keep_question()
        if not agent.save_chat and len(self.everyone) > 1:
            await recording.conversation.note_unsaved_reply(agent.id)
        yield RouteEvent(agent.id, agent.name, recording.progress.turn_id)
        start = time.perf_counter()
        async with aclosing(recording.of(builtin.outer_events(request))) as events:
            async for event in events:
                if event.type == "done":
                    seconds = time.perf_counter() - start
                    self._log("LOG_EXECUTION_TIMES", "%s took %.3f s", agent.id, seconds)
                    event = DoneEvent(replace(event.reply, agent_id=agent.id))
                yield event

    def _log(self, switch: str, message: str, *values: object) -> None:
        if getattr(self.config, switch):
            self.logger.info(message % values)


def as_squad(agent: Agent | AgentSquad) -> AgentSquad:
    """A squad of one stores a lone agent's turns, and makes no routing call."""
    return agent if isinstance(agent, AgentSquad) else AgentSquad(agents=[agent])


def apology(config: AgentSquadConfig, error: Exception | None = None) -> str:
    """What the user is told when a turn fails. After a write, that is what came of it."""
    return getattr(error, "for_user", None) or config.GENERAL_ROUTING_ERROR_MSG_MESSAGE or FAILED


def _same_id(agent: Agent) -> ConfigurationError:
    return ConfigurationError(f"An agent with the id {agent.id!r} already exists. Rename one.")


def _config_from(options: AgentSquadConfig | Mapping[str, Any] | None) -> AgentSquadConfig:
    if isinstance(options, AgentSquadConfig):
        return copy.copy(options)
    if not isinstance(options, Mapping | None):
        raise ConfigurationError(
            "options must be an AgentSquadConfig or a dict. Pass agents as agents=[...]."
        )
    known = {field.name for field in fields(AgentSquadConfig)}
    return AgentSquadConfig(**{k: value for k, value in (options or {}).items() if k in known})


def _metadata(
    agent: Agent | None, question: str, user_id: str, session_id: str, params: dict[str, Any] | None
) -> AgentProcessingResult:
    id, name = (agent.id, agent.name) if agent else ("no_agent_selected", "No Agent")
    params = dict(params if isinstance(params, dict) else {}) | ({} if agent else NO_AGENT_PARAMS)
    return AgentProcessingResult(question, id, name, user_id, session_id, params)


async def _response_from(
    events: Events, metadata: AgentProcessingResult, *, streaming: bool
) -> AgentResponse:
    async def noting_the_reply() -> Events:
        async with aclosing(events):
            async for event in events:
                if event.type == "done":
                    response.reply = event.reply
                    if event.reply.approvals:  # chunks have no other way to tell of them
                        yield TextEvent(event.reply.messages[-1].text)
                yield event

    response = AgentResponse(metadata, ConversationMessage("assistant"), streaming)
    noted = noting_the_reply()
    response.output = chunks_of(noted) if streaming else (await reply_of(noted)).messages[-1]
    return response


def _failure_response(
    error: Exception, metadata: AgentProcessingResult, apology: str, logger: logging.Logger
) -> AgentResponse:
    _record_failure(error, metadata, logger)
    return AgentResponse(metadata, ConversationMessage("assistant", apology), False)


def _apologising_on_failure(
    response: AgentResponse, config: AgentSquadConfig, logger: logging.Logger
) -> AgentResponse:
    """Make a response's stream end with the apology if it fails."""

    async def guarded(chunks: Chunks) -> Chunks:
        gap = ""
        try:
            async with aclosing(chunks):
                async for chunk in chunks:
                    gap = "\n\n" if chunk.text else gap
                    yield chunk
        except Exception as error:
            _record_failure(error, response.metadata, logger)
            words = apology(config, error)
            yield AgentStreamResponse(text=gap + words)
            yield AgentStreamResponse(final_message=ConversationMessage("assistant", words))

    if not isinstance(response.output, ConversationMessage):
        response.output = guarded(cast(Chunks, response.output))
    return response


def _record_failure(
    error: Exception, metadata: AgentProcessingResult, logger: logging.Logger
) -> None:
    logger.error("The request failed", exc_info=error)
    metadata.error = f"{type(error).__name__}: {error}"
    metadata.additional_params |= NO_AGENT_PARAMS
