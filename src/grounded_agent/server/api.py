"""The routes that act for a user. A thread is that user's session, whatever its id."""

from contextlib import nullcontext

from ag_ui.core import RunAgentInput
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from grounded_agent.agents.approvals import NOT_WAITING
from grounded_agent.errors import ConfigurationError
from grounded_agent.orchestrator.squad import AgentSquad, apology
from grounded_agent.server.access import Access, User
from grounded_agent.server.ag_ui import TurnRun, WireEvents, result_run
from grounded_agent.server.event_stream import EventStream
from grounded_agent.server.json_response import json_response
from grounded_agent.server.limits import Limits, Slots
from grounded_agent.server.runs import decisions_in, question_in, read_run
from grounded_agent.server.views import thread_view
from grounded_agent.server.widgets import answer_widget
from grounded_agent.storage import TurnStorage
from grounded_agent.types.reply import Paused

MAX_THREADS, MAX_TURNS = 200, 200


class Api:
    def __init__(self, squad: AgentSquad, access: Access, limits: Limits) -> None:
        if not isinstance(squad.storage, TurnStorage):
            raise ConfigurationError("The server needs a TurnStorage, such as SqlChatStorage.")
        self._squad, self._storage = squad, squad.storage
        self._access, self._limits = access, limits
        self._turns = Slots("turns", limits.turns, limits.turns_per_user)
        self._widget_requests = Slots(
            "widget requests", limits.widget_requests, limits.widget_requests_per_user
        )
        self.apology = apology(squad.config)

    async def agent(self, request: Request) -> Response:
        user = await self._access.user(request)
        run = await read_run(request, self._limits.body_bytes)
        match run.forwarded_props:
            case {"__proxiedMCPRequest": asked}:
                with self._widget_requests.taken_by(user.id):
                    result = await answer_widget(
                        self._squad, self._storage, user, run.thread_id, asked
                    )
                return EventStream(result_run(run, result), nullcontext())
        return EventStream(await self._turn(run, user), self._turns.taken_by(user.id))

    async def _turn(self, run: RunAgentInput, user: User) -> WireEvents:
        squad, ids = self._squad, (user.id, run.thread_id)
        paused = await squad.paused(*ids) if run.resume else None
        if run.resume and not _moves_on(run, paused):
            if paused is None:
                raise HTTPException(409, NOT_WAITING)
            decisions = decisions_in(run.resume, paused)
            events = squad.resume_stream(paused, decisions, *ids, context=user.context)
            return TurnRun(run, self.apology, decisions).of(events)
        question = question_in(run, self._limits.message_chars)
        return TurnRun(run, self.apology).of(squad.stream(question, *ids, context=user.context))

    async def threads(self, request: Request) -> Response:
        user = await self._access.user(request)
        sessions = await self._storage.list_sessions(user.id, MAX_THREADS)
        listed = [
            {"id": s.id, "title": s.title, "updatedAt": s.updated_at.isoformat()} for s in sessions
        ]
        return json_response({"threads": listed})

    async def thread(self, request: Request) -> Response:
        user, thread_id = await self._access.user(request), request.path_params["id"]
        if request.method == "DELETE":
            await self._storage.delete_session(user.id, thread_id)
            return Response(status_code=204)
        turns = await self._storage.fetch_turns(user.id, thread_id, last=MAX_TURNS)
        return json_response(thread_view(turns))

    async def health(self, request: Request) -> Response:
        await self._storage.initialize()
        return json_response({"status": "ok"})


def _moves_on(run: RunAgentInput, paused: Paused | None) -> bool:
    """AG-UI's clients must cancel the open interrupts in order to ask something else."""
    if any(answer.status != "cancelled" for answer in run.resume or ()) or not run.messages:
        return False
    last = run.messages[-1]
    return last.role == "user" and (paused is None or last.content != paused["question"])
