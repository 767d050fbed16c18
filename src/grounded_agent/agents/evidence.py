"""What an agent's reply is checked against."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from grounded_agent.agents.builtin import BuiltinAgent, model_within
from grounded_agent.agents.request import Request, RunContext, Upstream
from grounded_agent.check import Evidence
from grounded_agent.check.evidence.calls import Call, CallLog, Tool
from grounded_agent.grounding.feed import Feed
from grounded_agent.guard.guard import Sources
from grounded_agent.tools import AgentTool
from grounded_agent.tools.excerpts import output_for_gatherer


def sources_for(
    request: Request,
    writer: BuiltinAgent,
    prompts: Sequence[str],
    feed: Feed,
    tools: Mapping[str, AgentTool],
    *,
    sees_history: bool = True,
    worked_out: Sequence[str] = (),
) -> Sources:
    """Return the sources of a reply that `writer` makes from these prompts and this feed."""
    upstream = request.upstream or Upstream((), Feed())
    history = request.history if sees_history else ()

    def build_evidence() -> Evidence:
        evidence = Evidence(request.context.now or date.today(), _call_log(request.context))
        for prompt in dict.fromkeys([*prompts, *upstream.prompts]):
            evidence.add_prompt(prompt)
        evidence.add_history(history)
        evidence.add_withheld(request.history)
        for question in _users_words(request):
            evidence.add_message(question)
        evidence.add_retold("\n".join([*upstream.worked_out, *worked_out]), "history")
        if upstream.feed.results:
            _add_feed(evidence, upstream.feed, {})
        known = (result for result in feed.results if result.name in tools)
        _add_feed(evidence, feed, {r.id: tools[r.name].result_schema(r.result) for r in known})
        return evidence

    data = [r.structured_content or r.content for r in (*feed.results, *upstream.feed.results)]
    raw = [feed.text, data, [message.content for message in history], request.question]
    model = model_within(writer)
    return Sources(
        build_evidence,
        raw,
        lambda: Feed.joined([upstream.feed, feed]).text,
        history,
        request.meter,
        request.span,
        model.name if model else None,
    )


def _call_log(context: RunContext) -> CallLog:
    """Return the calls of all the turn's agents, and of the whole history that it was given."""
    calls = [
        Call(r.id, r.name, r.arguments, r.structured_content or r.content, r.state)
        for r in list(context.provenance.results)
    ]
    tools = [Tool(t.name, t.func_description, t.likely_writes) for t in context.tools.values()]
    return CallLog(calls, context.provenance.messages[:-1], tools)


def _users_words(request: Request) -> list[str]:
    """Return the question, or the user's own messages if it may be another agent's words."""
    if request.upstream is None:
        return [request.question]
    return [m.text for m in request.context.provenance.messages if m.role == "user" and m.text]


def _add_feed(evidence: Evidence, feed: Feed, schemas: Mapping[str, Any]) -> None:
    """Add what the feed shows, and the whole outputs, so that a left-out value is known as such."""
    shown, by_id = feed.find_shown(), {result.id: result for result in feed.results}
    evidence.add_feed(shown, schemas)
    for part in shown.results:
        result = by_id[part["id"]]
        if part["data"] is not result.structured_content:
            evidence.add_output(result.id, output_for_gatherer(result).content, part["data"])
