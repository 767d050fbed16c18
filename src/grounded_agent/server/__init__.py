"""An agent over HTTP: a chat page, AG-UI, and a host for MCP Apps. It needs the extra `server`."""

from grounded_agent.extras import import_extra

import_extra("starlette", "server")
import_extra("ag_ui", "server")

from grounded_agent.server.access import Limits, User  # noqa: E402
from grounded_agent.server.app import create_app  # noqa: E402

__all__ = ["Limits", "User", "create_app"]
