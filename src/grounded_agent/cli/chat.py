"""`grounded-agent chat`: a conversation in the terminal."""

import asyncio
import logging
import sys
import uuid
from contextlib import aclosing

from grounded_agent.agents import Agent
from grounded_agent.agents.own_loop import own_loop
from grounded_agent.agents.streaming_agent import StreamingAgent, TurnOptions, new_turn
from grounded_agent.cli.questions import questions
from grounded_agent.cli.screen import Screen
from grounded_agent.errors import ContextTooLongError, GroundedAgentError
from grounded_agent.types import Claim, ConversationMessage, Reply

log = logging.getLogger(__name__)


def chat(agent: Agent, screen: Screen) -> bool:
    """Whether no turn failed."""
    history: list[ConversationMessage] = []
    options = TurnOptions(history=history, user_id="terminal", session_id=uuid.uuid4().hex)
    claims: list[Claim] = []
    all_answered = True
    # On Ctrl-C a Runner cancels the turn, waits for it to clean up, and then raises.
    with asyncio.Runner() as runner:
        if isinstance(agent, StreamingAgent):
            runner.run(agent.prepare())
        if sys.stdin.isatty():
            screen.note(f"{agent.name}. {agent.description}")
            screen.note(
                "/why shows the sources of a reply. Ctrl-C stops an answer, and Ctrl-D leaves."
            )
        for question in questions():
            if question.lower() == "/why":
                screen.why(claims)
                continue
            try:
                reply = runner.run(_show_turn(agent, question, options, screen))
                history += reply.messages
                claims = reply.claims
            except KeyboardInterrupt:
                screen.note("Stopped.")
            except BrokenPipeError:
                raise
            except Exception as error:
                all_answered = False
                _show_failure(error, screen)
                if isinstance(error, ContextTooLongError) and history:
                    history.clear()  # or else every later question would fail too
                    screen.note("The conversation starts afresh.")
    return all_answered


async def _show_turn(agent: Agent, question: str, options: TurnOptions, screen: Screen) -> Reply:
    screen.begin_turn()
    if isinstance(agent, StreamingAgent):
        events = agent.stream(question, **options)
    else:
        events = own_loop(agent, new_turn(question, **options))
    async with aclosing(events):
        async for event in events:
            screen.show(event)
            if event.type == "done":
                reply = event.reply
    return reply


def _show_failure(error: Exception, screen: Screen) -> None:
    log.error("The turn failed", exc_info=error)
    if isinstance(error, GroundedAgentError):
        screen.error(error)
    else:
        screen.error(f"The application raised {type(error).__name__}. Add --verbose to see it.")
