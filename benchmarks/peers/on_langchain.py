"""The turn on LangChain. The presenter has no tools, so it is the bare model."""

import scenario
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI


def build(url, tools, history):
    model = ChatOpenAI(model="model", base_url=url, api_key="dummy")
    gatherer = create_agent(model, tools, system_prompt=scenario.INSTRUCTIONS)

    async def turn(question):
        state = await gatherer.ainvoke({"messages": [*history, ("user", question)]})
        feed = "\n".join(message.content for message in state["messages"] if message.type == "tool")
        asked = scenario.presenter_message(question, feed)
        async for chunk in model.astream([("system", scenario.PRESENTER_PROMPT), ("user", asked)]):
            yield chunk.content

    return turn
