"""agent-squad's import path for retrievers. Here a retriever is a tool, and an import says so."""

from grounded_agent.compat import alias_submodules, explain_missing_names

__getattr__ = explain_missing_names(__name__)
alias_submodules(__name__, "retriever amazon_kb_retriever dakera_retriever")
