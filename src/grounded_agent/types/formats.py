"""Tools and their outputs in each provider's format, for our adapters and for users' own loops."""

from typing import Any

from grounded_agent.types.messages import ToolOutput, ToolSpec


def anthropic_tool(tool: ToolSpec) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}


def bedrock_tool(tool: ToolSpec) -> dict[str, Any]:
    schema = {"json": tool.parameters}
    return {"toolSpec": {"name": tool.name, "description": tool.description, "inputSchema": schema}}


def openai_tool(tool: ToolSpec) -> dict[str, Any]:
    return {"type": "function", "function": dict(vars(tool))}


def anthropic_output(output: ToolOutput) -> dict[str, Any]:
    block = {"type": "tool_result", "tool_use_id": output.id, "content": output.content}
    return {**block, "is_error": True} if output.failed else block


def bedrock_output(output: ToolOutput) -> dict[str, Any]:
    # No `status`: only some models take it, and a failed output's text starts with "Error".
    return {"toolResult": {"toolUseId": output.id, "content": [{"text": output.content}]}}
