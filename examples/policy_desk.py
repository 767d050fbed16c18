"""A bank's policy assistant. It cites its sources, and a judge reads each reply for meaning.

Set ANTHROPIC_API_KEY, and run: grounded-agent chat examples/policy_desk.py:desk
"""

import re

from grounded_agent import GroundedAgent

POLICIES = {
    "disputes": (
        "You can dispute a card payment within 60 days of its statement. We decide within 10 "
        "business days. No provisional credit is given while we investigate."
    ),
    "lost-cards": (
        "Freeze a lost or stolen card in the app at once. A replacement card costs €8, and arrives "
        "within 5 business days."
    ),
    "overdrafts": (
        "An arranged overdraft costs 11.9% a year. We refuse any payment that would take the "
        "account past its limit, and charge no fee for that."
    ),
}


def search_policies(query: str) -> list[dict]:
    """Find the bank's policies that have any of these words."""
    stems = {word[:5] for word in re.findall(r"\w{4,}", query.lower())}
    found = [
        (name, text) for name, text in POLICIES.items() if any(s in text.lower() for s in stems)
    ]
    return [{"source": n, "title": name, "text": text} for n, (name, text) in enumerate(found, 1)]


desk = GroundedAgent(
    name="Policy desk",
    gatherer="anthropic:claude-sonnet-5-6",
    presenter="anthropic:claude-haiku-5-5",
    judge="anthropic:claude-sonnet-5-6",
    tools=[search_policies],
    instructions="Search the bank's policies for each question. Never answer from memory.",
    presenter_prompt=(
        "Answer the customer in a few sentences, from the policies alone. End each sentence with "
        "the number of its source, as in [1]. If the policies do not say, tell the customer so."
    ),
)
