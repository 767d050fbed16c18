"""agent-squad's import path for retrievers. Here a retriever is a tool, and an import says so."""

from grounded_agent.unsupported import explain_missing_names

__getattr__ = explain_missing_names(__name__)
