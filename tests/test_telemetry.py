"""Spans and metrics, as OpenTelemetry's real SDK records them."""

import asyncio
import json
import sys
from collections import Counter
from contextlib import aclosing
from types import SimpleNamespace

import pytest
from opentelemetry import metrics, trace
from opentelemetry.sdk.metrics import Meter, MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from support import complete_wires
from support.command import run
from support.frameworks import FRAMEWORKS, call
from support.server import Answer
from support.turns import price, scripted

from grounded_agent import AgentTool, ChainAgent, GroundedAgent, Guard, ToolCall, errors
from grounded_agent.testing import ScriptedModel

PRICE = ToolCall("price", {"product": "Halo"})
CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


@pytest.fixture
def otel(monkeypatch):
    """The API lets a process set its providers only once, so each test swaps its own in."""
    exporter, reader, tracers = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
    tracers.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", tracers)
    monkeypatch.setattr(metrics._internal, "_METER_PROVIDER", MeterProvider([reader]))
    monkeypatch.delenv(CONTENT, raising=False)

    def points(name):
        [resource] = reader.get_metrics_data().resource_metrics
        found = (m for scope in resource.scope_metrics for m in scope.metrics if m.name == name)
        return [point for metric in found for point in metric.data.data_points]

    def counts(name, label):
        totals = Counter()
        for point in points(f"grounded_agent.{name}"):
            totals[point.attributes[label]] += point.value
        return totals

    def named(start):
        return [span for span in exporter.get_finished_spans() if span.name.startswith(start)]

    return SimpleNamespace(
        tracer=tracers.get_tracer("app"), named=named, points=points, counts=counts
    )


def shop(*replies, tools=(price,), **options):
    model = ScriptedModel([PRICE, "DONE", *replies])
    return GroundedAgent(name="Shop", gatherer=model, tools=tools, **options)


@pytest.mark.parametrize(("mode", "outcome"), [("flag", "flagged"), ("repair", "repaired")])
@pytest.mark.parametrize("kind", FRAMEWORKS)
async def test_the_guard_in_another_framework(otel, server, kind, mode, outcome):
    server.wire_for = complete_wires.wire_for
    answers = [Answer(calls=[call("get_price", product="Halo")]), "It is €79.", "It is €89."]
    server.respond = lambda request: answers.pop(0)
    async with kind(kind.STREAMED[0], "chat", Guard(on_ungrounded=mode)) as shop:
        with otel.tracer.start_as_current_span("request") as request:
            await shop.ask("How much?")

    [gate] = otel.named("gate")
    assert gate.context.trace_id == request.context.trace_id
    assert gate.attributes["grounded_agent.failed_claims"] == 1
    assert otel.counts("turns", "grounded_agent.outcome") == {outcome: 1}
    assert otel.counts("claims", "grounded_agent.verdict")["unsupported"] == 1
    assert set(otel.counts("claims", "gen_ai.request.model")) == {"m"}


async def test_the_spans_of_a_turn(otel, server, provider):
    server.script(Answer(calls=[("a", "price", '{"product": "Halo"}')]), "DONE", "It is €89.")
    agent = GroundedAgent(name="Shop", gatherer=f"{provider}:m:1", tools=[price])
    with otel.tracer.start_as_current_span("request") as request:
        await agent.run("How much?", session_id="s-1")

    [turn], [tool], [gate] = map(otel.named, ["invoke_agent Shop", "execute_tool price", "gate"])
    calls = otel.named("chat m:1")
    assert len(otel.named("")) == 7, "the SDK must not add spans of its own"
    assert turn.parent.span_id == request.context.span_id
    assert {span.parent.span_id for span in (tool, gate, *calls)} == {turn.context.span_id}
    assert turn.attributes["gen_ai.conversation.id"] == "s-1"
    assert turn.attributes["grounded_agent.outcome"] == "grounded"
    assert tool.attributes["gen_ai.tool.call.id"] == "a"
    assert (gate.attributes["grounded_agent.claims"], calls[0].kind) == (1, trace.SpanKind.CLIENT)
    assert dict(calls[0].attributes) == {
        "gen_ai.operation.name": "chat",
        "gen_ai.agent.name": "Shop",
        "gen_ai.provider.name": provider.partition("-")[0].replace("bedrock", "aws.bedrock"),
        "gen_ai.request.model": "m:1",
        "gen_ai.response.finish_reasons": ("tool_call",),
        "gen_ai.usage.input_tokens": 15,
        "gen_ai.usage.output_tokens": 7,
        "gen_ai.usage.cache_read.input_tokens": 5,
        "gen_ai.usage.cache_write.input_tokens": 0,
        "gen_ai.usage.cache_creation.input_tokens": 0,
        "grounded_agent.role": "gatherer",
    }
    assert sum(point.sum for point in otel.points("gen_ai.client.token.usage")) == 3 * 22


async def test_a_guard_alone_has_one_span_for_all_its_attempts(otel):
    def write(note):
        return "It is €89." if note else "It is €79."

    tools = [{"result": price("Halo")}]
    with otel.tracer.start_as_current_span("request") as request:
        await Guard().run(write, tools)
        await Guard(on_ungrounded="off").run(write, tools)

    [gate] = otel.named("gate")
    assert (gate.parent.span_id, len(otel.named(""))) == (request.context.span_id, 2)
    assert dict(gate.attributes) == {
        "grounded_agent.mode": "repair",
        "grounded_agent.claims": 2,
        "grounded_agent.failed_claims": 1,
    }


async def test_a_guards_span_ends_when_its_reader_leaves(otel):
    async with aclosing(Guard().stream(lambda _: "Hello. Goodbye.", [])) as events:
        await anext(events)
        assert otel.named("gate") == []
    assert len(otel.named("gate")) == 1


async def test_outcomes_and_verdicts_are_counted_with_what_was_held_back(otel):
    await shop("It is €89.").run("How much?")
    await shop("It is €79.", "It is €89.").run("How much?")
    await shop("It is €79.", on_ungrounded="flag").run("How much?")
    await shop("It is €79.", max_repairs=0).run("How much?")
    with pytest.raises(errors.UngroundedError):
        await shop("It is €79.", on_ungrounded="raise").run("How much?")

    outcomes = ["grounded", "repaired", "flagged", "fallback", "error"]
    assert otel.counts("turns", "grounded_agent.outcome") == Counter(outcomes)
    assert otel.counts("claims", "grounded_agent.verdict") == {"supported": 2, "unsupported": 4}
    assert otel.counts("claims", "gen_ai.request.model") == {"scripted": 6}


async def test_content_is_opt_in(otel, monkeypatch):
    async def recorded():
        await shop("It is €79.", "It is €89.", instructions="RULES").run("QUESTION")
        return repr([dict(span.attributes) for span in otel.named("")])

    secrets = ("QUESTION", "RULES", "Halo", "€79", "€89")
    assert [secret for secret in secrets if secret in await recorded()] == []
    monkeypatch.setenv(CONTENT, "true")
    assert [secret for secret in secrets if secret not in await recorded()] == []
    asked = json.loads(otel.named("chat")[-3].attributes["gen_ai.input.messages"])
    assert [(message["role"], message["parts"][0]["type"]) for message in asked] == [
        ("user", "text"),
        ("assistant", "tool_call"),
        ("tool", "tool_call_response"),
    ]


async def test_a_failure_has_its_type_and_not_its_message(otel):
    def fail(product: str):
        raise OSError("password=hunter2")

    agent = shop(errors.ModelServerError("hunter2"), tools=[AgentTool("price", func=fail)])
    with pytest.raises(errors.ModelServerError):
        await agent.run("How much?")
    failed = [span for span in otel.named("") if not span.status.is_ok]
    assert [(span.name, span.attributes["error.type"]) for span in failed] == [
        ("execute_tool price", "OSError"),
        ("chat scripted", "ModelServerError"),
        ("invoke_agent Shop", "ModelServerError"),
    ]
    assert not any("hunter2" in span.to_json() for span in otel.named(""))


async def test_a_tools_spans_are_under_it_and_the_readers_are_not(otel):
    def traced(product: str):
        otel.tracer.start_span("query").end()

    async for _ in shop("Here.", tools=[AgentTool("price", func=traced)]).stream("How much?"):
        assert trace.get_current_span() is trace.INVALID_SPAN
    assert otel.named("query")[0].parent.span_id == otel.named("execute_tool")[0].context.span_id


@pytest.mark.parametrize(("last", "outcome"), [("text", "cancelled"), ("done", "grounded")])
async def test_a_reader_that_leaves_ends_each_span(otel, last, outcome):
    async with aclosing(shop("It is €89. That is all. Bye.").stream("How much?")) as events:
        async for event in events:
            if event.type == last:
                break
    assert len(otel.named("")) == 6 and all(span.status.is_ok for span in otel.named(""))
    assert otel.counts("turns", "grounded_agent.outcome") == {outcome: 1}


async def test_turns_at_once_have_traces_of_their_own_and_members_are_no_turns(otel):
    def chain():
        return ChainAgent(name="Chain", agents=[scripted([price], PRICE, name="Link")[0]])

    await asyncio.gather(*(chain().run("How much?") for _ in range(5)))
    assert set(Counter(span.context.trace_id for span in otel.named("")).values()) == {7}
    assert otel.counts("turns", "gen_ai.agent.name") == {"Chain": 5}


def test_nothing_of_it_is_imported_unless_the_application_has():
    program = """
import sys
from grounded_agent import GroundedAgent
from grounded_agent.testing import ScriptedModel
GroundedAgent(gatherer=ScriptedModel(["Hi."]), tools=[]).run_sync("Hi")
print("opentelemetry" in sys.modules)
"""
    assert run([sys.executable, "-c", program]) == (0, "False\n", "")


async def test_a_provider_that_is_too_old_does_not_fail_the_turn(otel, monkeypatch, caplog):
    monkeypatch.setattr(Meter, "create_histogram", lambda self, name, unit="": None)
    assert (await shop("It is €89.").run("How much?")).outcome == "grounded"
    assert "too old" in caplog.text and not otel.named("")


@pytest.mark.parametrize(
    ("answer", "ruling"),
    [
        ("[]", "passed"),
        ('[{"quote": "spent", "reason": "It is a price."}]', "objected"),
        ("Fine.", "nonsense"),
        (errors.ModelServerError("down"), "error"),
        (errors.ModelTimeoutError("slow"), "timeout"),
    ],
)
async def test_a_judge_has_a_span_and_its_rulings_are_counted(otel, answer, ruling):
    await shop("You spent €89.", judge=ScriptedModel([answer]), on_ungrounded="flag").run("Price?")
    [gate], [review], call = otel.named("gate"), otel.named("judge"), otel.named("chat")[-1]
    assert (review.parent, call.parent) == (gate.context, review.context)
    assert call.attributes["grounded_agent.role"] == "judge"
    assert otel.counts("reviews", "grounded_agent.ruling") == {ruling: 1}
    assert otel.counts("claims", "grounded_agent.rule")["judge"] == (ruling == "objected")


async def test_doubts_are_counted_by_rule(otel):
    await shop("It is €89. You can pay by SEPA.").run("Price?")
    assert otel.counts("doubts", "grounded_agent.rule") == {"unfamiliar_name": 1}
