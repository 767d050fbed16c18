"""A turn's events as agent-squad's `AgentResponse`."""

from contextlib import aclosing
from logging import Logger
from typing import Any, cast

from grounded_agent.agents import Agent, AgentProcessingResult, AgentResponse, AgentStreamResponse
from grounded_agent.agents.builtin import Chunks, chunks_of
from grounded_agent.types import ConversationMessage, TextEvent
from grounded_agent.types.events import Events, reply_of

NO_AGENT_PARAMS = {"error_type": "classification_failed"}


def metadata_of(
    agent: Agent | None, question: str, user_id: str, session_id: str, params: dict[str, Any] | None
) -> AgentProcessingResult:
    id, name = (agent.id, agent.name) if agent else ("no_agent_selected", "No Agent")
    params = dict(params if isinstance(params, dict) else {}) | ({} if agent else NO_AGENT_PARAMS)
    return AgentProcessingResult(question, id, name, user_id, session_id, params)


async def response_of(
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


def failure(
    error: Exception, metadata: AgentProcessingResult, apology: str, logger: Logger
) -> AgentResponse:
    _note(error, metadata, logger)
    return AgentResponse(metadata, ConversationMessage("assistant", apology), False)


def never_raising(response: AgentResponse, apology: str, logger: Logger) -> AgentResponse:
    """If its stream fails, it ends with the apology."""

    async def guarded(chunks: Chunks) -> Chunks:
        gap = ""
        try:
            async with aclosing(chunks):
                async for chunk in chunks:
                    gap = "\n\n" if chunk.text else gap
                    yield chunk
        except Exception as error:
            _note(error, response.metadata, logger)
            yield AgentStreamResponse(text=gap + apology)
            yield AgentStreamResponse(final_message=ConversationMessage("assistant", apology))

    if not isinstance(response.output, ConversationMessage):
        response.output = guarded(cast(Chunks, response.output))
    return response


def _note(error: Exception, metadata: AgentProcessingResult, logger: Logger) -> None:
    logger.error("The request failed", exc_info=error)
    metadata.error = f"{type(error).__name__}: {error}"
    metadata.additional_params |= NO_AGENT_PARAMS
