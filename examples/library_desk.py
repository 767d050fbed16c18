"""A library's help desk, written as agent-squad programs are.

Set ANTHROPIC_API_KEY, and run: python examples/library_desk.py
"""

import asyncio
import sys

from grounded_agent.agents import (
    AnthropicAgent,
    AnthropicAgentOptions,
    GroundedAgent,
    GroundedAgentOptions,
    PresenterPrompt,
)
from grounded_agent.types import ConversationMessage, ParticipantRole
from grounded_agent.utils import AgentTool, AgentTools

BOOKS = [
    {"shelfmark": "F-210", "title": "Moby-Dick", "on_shelf": 2, "loan_days": 21},
    {"shelfmark": "F-344", "title": "Middlemarch", "on_shelf": 0, "loan_days": 21},
    {"shelfmark": "S-018", "title": "On the Origin of Species", "on_shelf": 1, "loan_days": 14},
]


def find_books(words: str) -> list[dict]:
    """Find books by their title.

    :param words: some part of the title
    """
    return [book for book in BOOKS if words.casefold() in book["title"].casefold()]


def loan_terms(shelfmark: str) -> dict | str:
    """Say whether a book can be borrowed now, and for how long.

    :param shelfmark: as `find_books` gives it
    """
    return next((book for book in BOOKS if book["shelfmark"] == shelfmark), "No such shelfmark.")


tools = AgentTools(
    [AgentTool(name="find_books", func=find_books), AgentTool(name="loan_terms", func=loan_terms)]
)

researcher = AnthropicAgent(
    AnthropicAgentOptions(
        name="Researcher",
        description="Looks books up.",
        model_id="claude-sonnet-5-6",
        tool_config={"tool": tools, "toolMaxRecursions": 4},
        custom_system_prompt={"template": "Look up what the reader needs in the catalogue."},
    )
)

librarian = AnthropicAgent(
    AnthropicAgentOptions(
        name="Librarian", description="Talks to readers.", model_id="claude-haiku-5-5"
    )
)

desk = GroundedAgent(
    GroundedAgentOptions(
        name="Help desk",
        description="Answers questions about the library's books.",
        gatherer=researcher,
        presenter=librarian,
        tools=tools,
        presenter_prompt=PresenterPrompt(
            default="Answer the reader in one sentence, from the data alone.",
            per_tool={"find_books": "Name each book in the data, with its shelfmark. Add nothing."},
        ),
    )
)


async def main() -> None:
    history: list[ConversationMessage] = []
    print("Ask about a book. Ctrl-D leaves.")
    for question in filter(None, map(str.strip, sys.stdin)):
        answer = await desk.process_request(question, "reader", "visit", history)
        print(answer.content[0]["text"])
        history += [ConversationMessage(ParticipantRole.USER.value, [{"text": question}]), answer]


if __name__ == "__main__":
    asyncio.run(main())
