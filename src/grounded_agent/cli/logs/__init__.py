"""Reading logs: files and databases in, a `Case` for each reply out.

    file -> documents -> recordings -> messages -> conversation -> cases
                      \\-> traces ---/

`documents` reads JSON, `recordings` finds the conversations in it, `messages` knows each provider's
and framework's form of a message, and `traces` puts OpenTelemetry spans together.
"""

from grounded_agent.cli.logs.cases import Case, Location, Problem
from grounded_agent.cli.logs.reader import LogReader

__all__ = ["Case", "Location", "LogReader", "Problem"]
