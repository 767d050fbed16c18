"""`grounded-agent serve`: the chat page and AG-UI, on uvicorn."""

import argparse
import asyncio
import logging
import os
import signal
import socket
from typing import Any

from grounded_agent.cli.app import DEMO, find_attribute
from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.orchestrator import AgentSquad

GRACE_SECONDS = 120
DEMO_QUESTIONS = ["Wireless headphones under €100?", "Where is order 1042?", "Cancel order 1045"]


def serve(squad: AgentSquad, arguments: argparse.Namespace) -> None:
    uvicorn = import_extra("uvicorn", "server")
    from grounded_agent.server import create_app
    from grounded_agent.server.access import is_loopback

    authenticate: Any = arguments.authenticate and _function(arguments.authenticate)
    token = arguments.token
    if token is None and not authenticate:
        token = os.environ.get("GROUNDED_AGENT_TOKEN") or None
    if token is None and not authenticate and not is_loopback(arguments.host):
        raise ConfigurationError(
            f"To listen on {arguments.host or 'all addresses'}, pass --token (or set "
            "GROUNDED_AGENT_TOKEN) or --authenticate. Anyone could use the agent otherwise."
        )
    app = create_app(
        squad,
        token=token,
        authenticate=authenticate,
        sandbox_origin=arguments.sandbox_origin,
        allow_origins=arguments.allow_origin,
        suggestions=DEMO_QUESTIONS if arguments.app in (None, DEMO) and not arguments.mcp else (),
    )
    if not arguments.verbose:  # whoever runs a server reads its log
        log = logging.getLogger("grounded_agent")
        log.addHandler(logging.StreamHandler())
        log.setLevel(logging.WARNING)
    level = "info" if arguments.verbose else "warning"
    config = uvicorn.Config(
        app, ws="none", log_level=level, timeout_graceful_shutdown=GRACE_SECONDS
    )

    async def run(listener: socket.socket) -> None:
        await squad.prepare()
        # uvicorn lets the running turns finish, and then raises the signal again.
        signal.signal(signal.SIGTERM, stop)
        host = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
        print(f"Serving on http://{host}:{listener.getsockname()[1]}/", flush=True)
        await server.serve([listener])

    def stop(*_: object) -> None:
        server.should_exit = True

    server = uvicorn.Server(config)
    with _listen(arguments.host, arguments.port) as listener:
        asyncio.run(run(listener))


def _function(reference: str) -> Any:
    if not callable(found := find_attribute(reference)[1]):
        raise ConfigurationError(f"--authenticate must name a function, and {reference} is none.")
    return found


def _listen(host: str, port: int) -> socket.socket:
    """Open the listening socket. Call it before the model loads, so a busy port fails at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError, UnicodeError) as error:
        why = str(getattr(error, "strerror", None) or error).partition(" (")[0].rstrip(".")
        raise ConfigurationError(f"Cannot listen on {host}, port {port}: {why}.") from error
