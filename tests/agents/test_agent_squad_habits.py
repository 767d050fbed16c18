"""What agent-squad programs do with its classes: subclass them, mock them and import them."""

import asyncio
import importlib
import logging
from contextlib import ExitStack
from unittest.mock import AsyncMock, Mock, patch

import pytest
from support.server import Answer
from support.turns import all_text, events_of, price

from grounded_agent import (
    AgentSquad,
    Budget,
    BudgetExceededError,
    ChainAgent,
    Fallback,
    GroundedAgent,
    SupervisorAgent,
    ToolCall,
)
from grounded_agent.agents import Agent, AnthropicAgent
from grounded_agent.classifiers import Classifier, ClassifierResult
from grounded_agent.errors import ConfigurationError, UnsupportedError
from grounded_agent.testing import ScriptedModel
from grounded_agent.types import ConversationMessage
from grounded_agent.utils import AgentTool, AgentToolCallbacks, AgentTools, Logger

DRAFT = "Private notes: push the dear one."
TEXT = "The Halo costs €89."


def said(text):
    return ConversationMessage("assistant", [{"text": text}])


def kinds(events):
    return [event.type for event in events]


class Heard(AgentToolCallbacks):
    def __init__(self):
        self.heard = []

    async def on_tool_start(self, tool_name, payload_input, **_):
        self.heard.append(("start", tool_name, payload_input))

    async def on_tool_end(self, tool_name, payload_input, output, **_):
        self.heard.append(("end", tool_name, output))

    async def on_tool_error(self, tool_name, payload_input, error, **_):
        self.heard.append(("error", tool_name, str(error)))


class Reporting(Agent):
    """A gatherer that runs a tool by itself, and tells the callbacks."""

    def __init__(self, tools, run):
        super().__init__(name="Gatherer")
        self.tools, self.run = tools, run

    async def process_request(self, text, *_):
        arguments = {"product": text}
        await self.tools.callbacks.on_tool_start("price", arguments)
        await asyncio.sleep(0)
        try:
            output = self.run(text)
        except OSError as error:
            await self.tools.callbacks.on_tool_error("price", arguments, error)
        else:
            await self.tools.callbacks.on_tool_end("price", arguments, output)
        return said(DRAFT)


def reporting_shop(run=price, says=lambda _: TEXT, **options):
    mine, presenter = Heard(), ScriptedModel(says)
    tools = AgentTools([price], callbacks=mine)
    gatherer = Reporting(tools, run)
    shop = GroundedAgent(gatherer=gatherer, presenter=presenter, tools=tools, **options)
    return shop, mine, presenter


@pytest.mark.parametrize("mode", ["repair", "off"])
async def test_a_reported_call_is_captured_and_the_draft_reaches_nobody(mode):
    shop, mine, presenter = reporting_shop(on_ungrounded=mode)
    events = await events_of(shop, "Halo")
    reply = events[-1].reply
    assert [kind for kind in kinds(events) if kind != "text"] == [
        *("tool_call", "tool_result", "done")
    ]
    assert [(r.name, r.arguments, r.result) for r in reply.tools] == [
        ("price", {"product": "Halo"}, price("Halo"))
    ]
    assert reply.text == "".join(event.text for event in events if event.type == "text") == TEXT
    stored = [message.content for message in reply.messages]
    assert "Private" not in repr([events, stored, *map(all_text, presenter.requests)])
    assert mine.heard == [("start", "price", {"product": "Halo"}), ("end", "price", price("Halo"))]


async def test_a_reported_result_is_what_the_reply_is_checked_against():
    shop, *_ = reporting_shop(says=["The Halo costs €79.", TEXT])
    reply = await shop.run("Halo")
    assert (reply.text, reply.outcome) == (TEXT, "repaired")
    assert reply.claims[-1].sources[0].call_id == reply.tools[0].id


async def test_a_reported_error_is_a_failed_call():
    def run(_):
        raise OSError("password hunter2")

    shop, mine, presenter = reporting_shop(run)
    reply = await shop.run("Halo")
    assert (reply.text, [r.state for r in reply.tools]) == (Fallback().failed, ["failed"])
    assert mine.heard[1:] == [("error", "price", "password hunter2")]
    seen = repr([reply, [m.content for m in reply.messages], *map(all_text, presenter.requests)])
    assert "hunter2" not in seen and "Private" not in seen


async def test_a_call_through_the_tools_is_captured_and_heard_once():
    class Calling(Agent):
        async def process_request(self, *_):
            await tools.call("price", {"product": "Halo"})
            return said(DRAFT)

    tools = AgentTools([price], callbacks=(mine := Heard()))
    shop = GroundedAgent(gatherer=Calling(), presenter=ScriptedModel([TEXT]), tools=tools)
    assert len((await shop.run("Halo")).tools) == 1
    assert [kind for kind, *_ in mine.heard] == ["start", "end"]


async def test_reported_calls_count_against_the_budget():
    class Twice(Reporting):
        async def process_request(self, *arguments):
            await super().process_request(*arguments)
            return await super().process_request(*arguments)

    tools, ran = AgentTools([price]), []
    options = {"presenter": ScriptedModel([]), "tools": tools, "budget": Budget(tool_calls=1)}
    with pytest.raises(BudgetExceededError):
        await GroundedAgent(gatherer=Twice(tools, ran.append), **options).run("Halo")
    assert ran == ["Halo"]


async def test_two_hundred_users_reports_do_not_mix():
    def says(request):
        eur = request.messages[-1].text.partition('"eur": ')[2][:4]
        return f"It costs €{eur}."

    shop, mine, _ = reporting_shop(lambda user: {"eur": int(user) + 1000}, says)
    replies = await asyncio.gather(*(shop.run(str(user)) for user in range(200)))
    assert [(reply.text, [r.result for r in reply.tools]) for reply in replies] == [
        (f"It costs €{eur}.", [{"eur": eur}]) for eur in range(1000, 1200)
    ]
    assert len(mine.heard) == 400


async def test_outside_a_turn_the_callbacks_are_the_users_own():
    shop, mine, _ = reporting_shop()
    assert shop.tools.callbacks is mine
    async for _ in shop.stream("Halo"):
        assert shop.tools.callbacks is mine
    shop.tools.callbacks = other = Heard()
    await shop.run("Halo")
    assert (shop.tools.callbacks is other, len(mine.heard), len(other.heard)) == (True, 2, 2)


ASK = Answer(
    calls=[("a", "send_messages", '{"messages": [{"recipient": "Shop", "content": "Halo?"}]}')]
)


def provider_agent(kind=AnthropicAgent, name="Lead"):
    """For a test with the `server` fixture, which points the SDK at loopback."""
    return kind(name=name, description="d", model_id="m", api_key="dummy")


class Logged(AnthropicAgent):
    async def process_request(self, text, *arguments):
        return await super().process_request(f"{text} Be brief.", *arguments)


def product():
    return {"name": "Halo", "price_eur": 89, "cost_eur": 41}


def member(tool=product, **options):
    model = ScriptedModel([ToolCall("product"), "DONE"])
    presenter = ScriptedModel(lambda _: TEXT)
    return GroundedAgent(name="Shop", gatherer=model, presenter=presenter, tools=[tool], **options)


async def test_an_overriding_lead_asks_its_members_and_their_events_come_once(server):
    lead = provider_agent(Logged)
    server.script(ASK, TEXT)
    events = await events_of(SupervisorAgent(lead_agent=lead, team=[member()]), "Halo?")
    reply = events[-1].reply
    assert (reply.text, reply.outcome) == (TEXT, "grounded")
    assert [e.call.name for e in events if e.type == "tool_call"] == ["send_messages", "product"]
    assert [e.result.name for e in events if e.type == "tool_result"] == [
        *("product", "send_messages")
    ]
    assert [event.text for event in events if event.type == "text"] == [TEXT]
    assert ([r.name for r in reply.tools], reply.feed.count("### product")) == (["product"], 1)
    first, second = server.requests
    assert (first.items, first.tools) == ([("user", "Halo? Be brief.")], ["send_messages"])
    assert "Shop" in first.system and TEXT in second.items[-1][2]
    assert (lead.system_prompt, lead.tools.tools) == ("You are Lead. d", [])


@pytest.mark.parametrize("wrong", ["The Halo costs €79.", "Its cost is €41."])
async def test_an_overriding_lead_has_only_what_a_members_curator_shows(server, wrong):
    team = [member(curator=lambda _: "Halo: €89")]
    server.script(ASK, wrong)
    reply = await SupervisorAgent(lead_agent=provider_agent(Logged), team=team).run("Halo?")
    assert (reply.outcome, reply.feed, len(server.requests)) == ("fallback", "Halo: €89", 2)
    assert [rejection.text for rejection in reply.rejected] == [wrong]
    assert "41" not in reply.text and "79" not in reply.text
    assert "cost_eur" not in repr(server.requests[1].items)


def test_an_overriding_lead_cannot_have_a_tool_that_needs_approval(server):
    tool, lead = AgentTool(func=product, needs_approval=True), provider_agent(Logged)
    for options in ({"team": [member(tool)]}, {"extra_tools": [tool]}):
        with pytest.raises(ConfigurationError, match="product needs approval, but Logged"):
            SupervisorAgent(lead_agent=lead, **options)


@pytest.fixture(params=["AsyncMock", "Mock", "patch"])
def mocked(request, server):
    """An agent named Shop whose `process_request` is a mock."""
    with ExitStack() as stack:
        if request.param == "patch":
            agent = provider_agent(name="Shop")
            stack.enter_context(patch.object(agent, "process_request"))
        else:
            agent = Mock(spec=AnthropicAgent) if request.param == "Mock" else AsyncMock(spec=Agent)
            agent.name, agent.id, agent.description = "Shop", "shop", "Sells."
            agent.is_streaming_enabled.return_value = False
        agent.process_request.return_value = said(TEXT)
        yield agent
    assert not server.requests


def question_to(agent):
    agent.process_request.assert_awaited_once()
    return agent.process_request.call_args.args[0]


@pytest.mark.parametrize("is_default", [False, True])
async def test_a_mock_in_a_squad(mocked, is_default):
    classifier = Mock(spec=Classifier)
    classifier.classify.return_value = ClassifierResult(None if is_default else mocked, 1)
    squad = AgentSquad(classifier=classifier, default_agent=mocked if is_default else None)
    if not is_default:
        squad.add_agent(mocked)
    response = await squad.route_request("Halo?", "u", "s")
    assert (response.output.text, response.metadata.agent_id) == (TEXT, "shop")
    assert question_to(mocked) == "Halo?"
    saved = await squad.storage.fetch_chat("u", "s", "shop")
    assert [message.text for message in saved] == ["Halo?", TEXT]


async def test_a_mock_as_the_first_link(mocked):
    last = member()
    reply = await ChainAgent(agents=[mocked, last]).run("Halo?")
    assert (question_to(mocked), reply.outcome) == ("Halo?", "grounded")
    assert last.gatherer.model.requests[0].messages[-1].text == TEXT


async def test_a_mock_as_the_last_link(mocked):
    reply = await ChainAgent(agents=[member(), mocked]).run("Halo?")
    assert (question_to(mocked), reply.text, reply.outcome) == (TEXT, TEXT, "grounded")


async def test_a_mock_in_a_team(mocked):
    ask = ToolCall("send_messages", {"messages": [{"recipient": "Shop", "content": "Price?"}]})
    lead = ScriptedModel([ask, "There you are."])
    reply = await SupervisorAgent(lead_agent=lead, team=[mocked]).run("Halo?")
    assert (question_to(mocked), reply.text) == ("Price?", "There you are.")
    assert TEXT in lead.requests[1].messages[-1].tool_outputs[0].content


async def test_a_mock_as_the_lead(mocked):
    if not isinstance(mocked, AnthropicAgent):  # agent-squad refuses it too
        with pytest.raises(ConfigurationError, match="lead_agent must be"):
            SupervisorAgent(lead_agent=mocked, team=[member()])
        return
    mocked.process_request.return_value = said("Hello!")
    supervisor = SupervisorAgent(lead_agent=mocked, team=[member()])
    message = await supervisor.process_request("Hi", "u", "s", [])
    assert (question_to(mocked), message.text) == ("Hi", "Hello!")


async def test_a_mock_as_the_gatherer(mocked):
    async def gather(*_):
        await tools.callbacks.on_tool_end("product", {}, product())
        return said(DRAFT)

    tools, mocked.process_request.side_effect = AgentTools([product]), gather
    shop = GroundedAgent(gatherer=mocked, presenter=ScriptedModel([TEXT]), tools=tools)
    reply = await shop.run("Halo?")
    assert (question_to(mocked), reply.text, reply.outcome) == ("Halo?", TEXT, "grounded")


async def test_a_mock_as_the_presenter(mocked):
    if not isinstance(mocked, AnthropicAgent):  # `Agent` itself has none
        mocked.set_system_prompt = Mock()
    gatherer = ScriptedModel([ToolCall("product"), "DONE"])
    shop = GroundedAgent(gatherer=gatherer, presenter=mocked, tools=[product])
    message = await shop.process_request("Halo?", "u", "s", [])
    assert message.text == TEXT and '"price_eur": 89' in question_to(mocked)


# agent-squad's modules, and the classes and functions that each defines.
PATHS = {
    "agents.agent": "Agent AgentOptions AgentCallbacks AgentResponse AgentStreamResponse "
    "AgentProcessingResult",
    "agents.anthropic_agent": "AnthropicAgent AnthropicAgentOptions",
    "agents.bedrock_llm_agent": "BedrockLLMAgent BedrockLLMAgentOptions",
    "agents.chain_agent": "ChainAgent ChainAgentOptions",
    "agents.grounded_agent": "GroundedAgent GroundedAgentOptions CapturedToolResult "
    "DataBlockCurator PerToolCurator ToolOutputCurator PresenterPrompt",
    "agents.openai_agent": "OpenAIAgent OpenAIAgentOptions",
    "agents.supervisor_agent": "SupervisorAgent SupervisorAgentOptions",
    "classifiers.anthropic_classifier": "AnthropicClassifier AnthropicClassifierOptions",
    "classifiers.bedrock_classifier": "BedrockClassifier BedrockClassifierOptions",
    "classifiers.classifier": "Classifier ClassifierCallbacks ClassifierResult",
    "classifiers.openai_classifier": "OpenAIClassifier OpenAIClassifierOptions",
    "orchestrator": "AgentSquad",
    "storage.chat_storage": "ChatStorage",
    "storage.in_memory_chat_storage": "InMemoryChatStorage",
    "storage.sql_chat_storage": "SqlChatStorage",
    "tools.mcp_tool_provider": "MCPServerConfig MCPToolProvider",
    "types.types": "AgentProviderType AgentSquadConfig AgentTypes ConversationMessage "
    "ParticipantRole RequestMetadata TimestampedMessage ToolInput",
    "utils.helpers": "conversation_to_dict is_tool_input",
    "utils.logger": "Logger",
    "utils.tool": "AgentTool AgentToolCallbacks AgentTools ToolResult",
    "utils.ui": "UIPayload UIPolicy UISecurity",
}
LEFT_OUT = {
    "agents.amazon_bedrock_agent": "AmazonBedrockAgent",
    "agents.bedrock_flows_agent": "BedrockFlowsAgent",
    "agents.bedrock_inline_agent": "BedrockInlineAgent",
    "agents.bedrock_translator_agent": "BedrockTranslatorAgent",
    "agents.comprehend_filter_agent": "ComprehendFilterAgent",
    "agents.lambda_agent": "LambdaAgent",
    "agents.lex_bot_agent": "LexBotAgent",
    "agents.strands_agent": "StrandsAgent",
    "classifiers.anthropic_classifier": "ANTHROPIC_MODEL_ID_CLAUDE_3_5_SONNET",
    "classifiers.openai_classifier": "OPENAI_MODEL_ID_GPT_O_MINI",
    "retrievers.amazon_kb_retriever": "AmazonKnowledgeBasesRetriever",
    "retrievers.dakera_retriever": "DakeraRetriever",
    "retrievers.retriever": "Retriever",
    "storage.dynamodb_chat_storage": "DynamoDbChatStorage",
    "storage.summarizing_chat_storage": "SummarizingChatStorage",
}


@pytest.mark.parametrize("path", PATHS)
def test_a_submodule_has_the_names_that_its_package_has(path):
    module = importlib.import_module(f"grounded_agent.{path}")
    package = importlib.import_module(f"grounded_agent.{path.partition('.')[0]}")
    names = PATHS[path].split()
    assert [n for n in names if getattr(module, n, None) is not getattr(package, n)] == []


@pytest.mark.parametrize("path", LEFT_OUT)
def test_a_submodule_names_what_is_left_out(path):
    with pytest.raises(UnsupportedError, match=f"has no {LEFT_OUT[path]}. "):
        exec(f"from grounded_agent.{path} import {LEFT_OUT[path]}")


def test_logger_works_as_a_class_and_as_an_instance(caplog):
    with caplog.at_level(logging.INFO, "grounded_agent"):
        Logger.info("one %s", 1)
        Logger().error("two")
        Logger({"LOG_AGENT_CHAT": True}).log_header("three")
        Logger.get_logger().debug("not shown")
    assert caplog.messages == ["one 1", "two", "** THREE **"]
    assert Logger() is logging.getLogger("grounded_agent")
    assert Logger(logger=(mine := logging.getLogger("mine"))) is mine


def test_a_tool_keeps_its_enum_values():
    tool = AgentTool(func=price, enum_values={"product": ["Halo", "Drift"]})
    assert tool.enum_values == {"product": ["Halo", "Drift"]}
    assert tool.properties["product"]["enum"] == ["Halo", "Drift"]
    assert AgentTool(func=price).enum_values == {}
