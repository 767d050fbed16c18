"""The command's start, and its exit codes."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from grounded_agent.cli.app import keep_conversations, load_app
from grounded_agent.cli.arguments import parser
from grounded_agent.cli.audit import Audit, JsonAudit
from grounded_agent.cli.chat import Chat
from grounded_agent.cli.check import check
from grounded_agent.cli.screen import Screen
from grounded_agent.cli.serve import serve
from grounded_agent.errors import GroundedAgentError

TURN_FAILED, NOT_STARTED, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    # Without a handler, Python would print a tool's traceback into the conversation.
    log = logging.getLogger("grounded_agent")
    log.addHandler(logging.StreamHandler() if arguments.verbose else logging.NullHandler())
    log.setLevel(logging.INFO)
    logging.getLogger("mcp").addHandler(log.handlers[-1])
    screen = Screen()
    try:
        return _run(arguments, screen)
    except GroundedAgentError as error:
        screen.error(error)
        return NOT_STARTED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as after `| head`; Python would fail again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run(arguments: argparse.Namespace, screen: Screen) -> int:
    if arguments.command == "check":
        return check(arguments.files, (JsonAudit if arguments.json else Audit)(screen))
    squad = load_app(arguments.app, arguments.model, arguments.mcp)
    if arguments.command == "serve":
        keep_conversations(squad, arguments.db)
        serve(squad, arguments)
        return 0
    if arguments.session is not None or arguments.db is not None:
        keep_conversations(squad, arguments.db)
        arguments.session = "default" if arguments.session is None else arguments.session
    if arguments.command == "voice":
        from grounded_agent.cli.voice import voice  # which needs its extra

        return 0 if voice(squad, arguments, screen) else TURN_FAILED
    return 0 if Chat(squad, arguments.session, screen).talk() else TURN_FAILED
