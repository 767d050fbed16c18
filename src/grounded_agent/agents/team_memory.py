"""What a supervisor's members were asked earlier in a conversation, and what they answered."""

from collections.abc import Sequence

from grounded_agent.agents.agent import Agent
from grounded_agent.agents.history import read_history, with_calls_to
from grounded_agent.agents.parts import tools_within
from grounded_agent.agents.turn import Turn
from grounded_agent.storage import ChatStorage, SavedTurn
from grounded_agent.storage.conversation import Conversation
from grounded_agent.types import ConversationMessage, Reply
from grounded_agent.types.messages import Block, conversation_to_dict, turns_of


class TeamMemory:
    """The exchanges travel in the turn's messages, or else are kept in `storage`."""

    def __init__(self, turn: Turn, storage: ChatStorage | None) -> None:
        who = turn.tool_context
        self._history = turn.history
        self._stored = (
            None if storage is None else Conversation(storage, who.user_id, who.session_id)
        )

    async def history(self, member: Agent, this_turn: Sequence[Block]) -> list[ConversationMessage]:
        if not member.save_chat:
            return []
        if self._stored:
            return read_history(await self._stored.history(member.id))
        earlier = [m for turn in turns_of(self._history) for m in _part_in(turn, member)]
        return read_history([*earlier, *_exchanged(this_turn, member)])

    async def keep(self, member: Agent, reply: Reply) -> list[Block]:
        """The blocks for the turn's messages."""
        if not member.save_chat:
            return []
        if self._stored:
            await self._stored.save(SavedTurn.of(member.id, reply))
            return []
        return [
            {"exchange": {"agent": member.id, "messages": conversation_to_dict(reply.messages)}}
        ]


def _part_in(turn: list[ConversationMessage], member: Agent) -> list[ConversationMessage]:
    if any("exchange" in block for block in turn[0].content):
        return _exchanged(turn[0].content, member)
    # A turn that broke off has only its calls, which the member should not make again.
    own = with_calls_to(tools_within(member), turn)
    return [message.without("feed") for message in own] if any(m.tool_calls for m in own) else []


def _exchanged(blocks: Sequence[Block], member: Agent) -> list[ConversationMessage]:
    exchanges = (block["exchange"] for block in blocks if "exchange" in block)
    return read_history(
        [m for one in exchanges if one["agent"] == member.id for m in one["messages"]]
    )
