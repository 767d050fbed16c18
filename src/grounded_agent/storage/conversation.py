"""One user's session, in a store of either kind."""

from collections.abc import Iterable
from dataclasses import dataclass

from grounded_agent.errors import InvalidInputError
from grounded_agent.storage.chat_storage import ChatStorage, TurnStorage, with_agent_ids
from grounded_agent.storage.saved import SavedTurn, discard
from grounded_agent.threads import run_to_end
from grounded_agent.types import ConversationMessage
from grounded_agent.types.messages import conversation_to_dict

NOT_SAVED = "(This reply was not saved.)"


@dataclass(frozen=True)
class Conversation:
    storage: ChatStorage
    user_id: str
    session_id: str
    max_turns: int = 100

    def __post_init__(self) -> None:
        for name, value in (("user_id", self.user_id), ("session_id", self.session_id)):
            if not isinstance(value, str):
                raise InvalidInputError(f"{name} must be a string, not {type(value).__name__}.")

    @property
    def can_replace_turns(self) -> bool:
        return isinstance(self.storage, TurnStorage)

    async def history(self, agent_id: str) -> list[ConversationMessage]:
        """An agent's own recent turns, with their calls and feeds."""
        ids = self.user_id, self.session_id
        if isinstance(self.storage, TurnStorage):
            turns = await self.storage.fetch_turns(
                *ids, agent_id=agent_id, last=self.max_turns, widgets=False
            )
            return _readable(
                m for turn in turns if not turn.is_bare_question for m in turn.messages
            )
        stored = await self.storage.fetch_chat(*ids, agent_id)
        return _readable(
            _unpacked(self.storage.trim_conversation(list(stored or []), 2 * self.max_turns))
        )

    async def turns(self) -> list[SavedTurn]:
        """The recent turns of all agents, if the store keeps turns."""
        if not isinstance(self.storage, TurnStorage):
            return []
        return await self.storage.fetch_turns(
            self.user_id, self.session_id, last=self.max_turns, widgets=False
        )

    async def overview(self, turns: int) -> list[ConversationMessage]:
        """The last questions and replies of all agents, for a classifier."""
        ids = self.user_id, self.session_id
        if isinstance(self.storage, TurnStorage):
            saved = await self.storage.fetch_turns(*ids, last=turns + 1, widgets=False)
            saved = [turn for turn in saved if turn.agent_id and not turn.is_bare_question][-turns:]
            if saved and not saved[-1].messages:
                unsaved = ConversationMessage("assistant", f"[{saved[-1].agent_id}] {NOT_SAVED}")
                return [*with_agent_ids(saved), unsaved]
            return with_agent_ids(saved)
        return list(await self.storage.fetch_all_chats(*ids) or [])[-2 * turns :]

    async def save(self, turn: SavedTurn, *, is_new: bool = True) -> None:
        """Save a turn. A cancellation waits, so that this cannot land after the next save."""
        await run_to_end(self._save(turn, is_new))

    async def note_unsaved_reply(self, agent_id: str) -> None:
        """Record who spoke last, for a follow-up, but not the words. It replaces the last note."""
        if isinstance(self.storage, TurnStorage):
            await self.save(SavedTurn(id="unsaved", agent_id=agent_id, messages=[]))

    async def _save(self, turn: SavedTurn, is_new: bool) -> None:
        ids = self.user_id, self.session_id
        if isinstance(self.storage, TurnStorage) and is_new:
            await self.storage.save_turns(*ids, [turn])
        elif isinstance(self.storage, TurnStorage):
            await self.storage.replace_turn(*ids, turn)
        else:
            await self.storage.save_chat_messages(
                *ids, turn.agent_id, _packed(turn), 2 * self.max_turns
            )

    async def paused(self) -> list[SavedTurn]:
        if not isinstance(self.storage, TurnStorage):
            return []
        return await self.storage.fetch_paused(self.user_id, self.session_id)

    async def claim(self, turn: SavedTurn) -> bool:
        assert isinstance(self.storage, TurnStorage) and turn.paused
        return await self.storage.claim_paused(self.user_id, self.session_id, turn.paused["id"])

    async def drop_paused(self) -> None:
        waiting = list(await self.paused())
        while waiting:
            await self.claim(waiting[0])
            await discard([waiting.pop(0).paused])


def _readable(messages: Iterable[ConversationMessage]) -> list[ConversationMessage]:
    """Drop unknown blocks, such as an image, which would fail every later turn of the session."""
    known = {"text", "tool_call", "tool_output", "feed", "exchange"}
    return [
        ConversationMessage(
            m.role, [b for b in m.content if not isinstance(b, dict) or known & b.keys()]
        )
        for m in messages
    ]


def _packed(turn: SavedTurn) -> list[ConversationMessage]:
    """Pack a turn as the pair of texts that a `ChatStorage` expects. The reply holds the steps."""
    question, steps = ConversationMessage("user", turn.question), turn.messages[:-1]
    extra = {} if steps == [question] else {"steps": conversation_to_dict(steps)}
    reply, block = turn.messages[-1], {"text": turn.text, **extra}
    return [
        question,
        ConversationMessage("assistant", [block], reply.citations, truncated=reply.truncated),
    ]


def _unpacked(stored: list[ConversationMessage]) -> list[ConversationMessage]:
    messages: list[ConversationMessage] = []
    for message in stored:
        match message.content:
            case [{"steps": list(steps)}]:
                messages[-1:] = [ConversationMessage(**step) for step in steps]
        messages.append(message)
    return messages
