"""agent-squad's way to ask a squad, over the same stream of events."""

from contextlib import aclosing
from typing import Any

from grounded_agent.agents import Agent, AgentProcessingResult, AgentResponse, AgentStreamResponse
from grounded_agent.agents.streams import Chunks, chunks_of, reply_of
from grounded_agent.classifiers import ClassifierResult
from grounded_agent.orchestrator.squad import Squad
from grounded_agent.types import AgentSquadConfig, ConversationMessage, TextEvent
from grounded_agent.types.events import Events

FAILED = "Sorry, something went wrong. Please try again."
NO_AGENT_PARAMS = {"error_type": "classification_failed"}


class AgentSquad(Squad):
    """Routes each question to one of its agents, and keeps the conversation in its storage."""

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
        message = self.config.CLASSIFICATION_ERROR_MESSAGE
        try:
            choice = await self._choose(user_input, user_id, session_id)
            message = None
            response = await self.agent_process_request(
                user_input,
                user_id,
                session_id,
                choice,
                additional_params,
                stream_response,
                context=context,
            )
        except Exception as error:
            metadata = _metadata(None, user_input, user_id, session_id, additional_params)
            return AgentResponse(metadata, self._apology(error, metadata, message), False)
        if not isinstance(response.output, ConversationMessage):
            response.output = self._never_raising(response.output, response.metadata)  # type: ignore[arg-type]
        return response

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
        agent = classifier_result.selected_agent
        metadata = _metadata(agent, user_input, user_id, session_id, additional_params)
        response = AgentResponse(metadata, ConversationMessage("assistant"), False)
        events = self._ask(
            agent,
            user_input,
            user_id,
            session_id,
            additional_params=additional_params,
            context=context,
        )
        events = _noted_in(response, events)
        if agent and stream_response and agent.is_streaming_enabled():
            response.output, response.streaming = chunks_of(events), True
        else:
            response.output = (await reply_of(events)).messages[-1]
        return response

    async def _never_raising(self, chunks: Chunks, metadata: AgentProcessingResult) -> Chunks:
        gap = ""
        try:
            async with aclosing(chunks):
                async for chunk in chunks:
                    gap = "\n\n" if chunk.text else gap
                    yield chunk
        except Exception as error:
            apology = self._apology(error, metadata, None)
            yield AgentStreamResponse(text=gap + apology.text)
            yield AgentStreamResponse(final_message=apology)

    def _apology(
        self, error: Exception, metadata: AgentProcessingResult, message: str | None
    ) -> ConversationMessage:
        self.logger.error("The request failed", exc_info=error)
        metadata.error = f"{type(error).__name__}: {error}"
        metadata.additional_params |= NO_AGENT_PARAMS
        return ConversationMessage("assistant", message or apology(self.config))


def apology(config: AgentSquadConfig) -> str:
    """What the user is told when a turn fails."""
    return config.GENERAL_ROUTING_ERROR_MSG_MESSAGE or FAILED


async def _noted_in(response: AgentResponse, events: Events) -> Events:
    async with aclosing(events):
        async for event in events:
            if event.type == "done":
                response.reply = event.reply
                if event.reply.approvals:
                    yield TextEvent(event.reply.messages[-1].text)
            yield event


def _metadata(
    agent: Agent | None, question: str, user_id: str, session_id: str, params: dict[str, Any] | None
) -> AgentProcessingResult:
    id, name = (agent.id, agent.name) if agent else ("no_agent_selected", "No Agent")
    params = dict(params if isinstance(params, dict) else {}) | ({} if agent else NO_AGENT_PARAMS)
    return AgentProcessingResult(question, id, name, user_id, session_id, params)
