"""What the assistant does with each thing that the user says."""

import logging
from collections.abc import Collection

from grounded_agent.agents.turn import Setting
from grounded_agent.errors import ConfigurationError
from grounded_agent.orchestrator.squad import AgentSquad, apology
from grounded_agent.storage import TurnStorage
from grounded_agent.types import DoneEvent, TextEvent
from grounded_agent.types.events import Events
from grounded_agent.voice.consent import Consent, Phrases
from grounded_agent.voice.events import ErrorEvent, InterruptedEvent
from grounded_agent.voice.speaker import Line, Speaker
from grounded_agent.voice.spoken_turn import SpokenTurn

log = logging.getLogger(__name__)


class Dialogue:
    line: Line

    def __init__(
        self, squad: AgentSquad, user_id: str, session_id: str, setting: Setting, phrases: Phrases
    ) -> None:
        if not isinstance(squad.storage, TurnStorage):
            raise ConfigurationError("Voice needs a TurnStorage, such as SqlChatStorage.")
        self._squad, self._storage, self._ids = squad, squad.storage, (user_id, session_id)
        self._setting, self._phrases = setting, phrases
        self._consent: Consent | None = None
        self._turn: SpokenTurn | None = None
        self._speaker: Speaker | None = None
        self._was_cut_off = False
        self.has_the_floor = True
        """False from when the user starts to speak until their words have been taken up."""

    def give_way(self) -> None:
        if self.has_the_floor:
            self._was_cut_off = bool(self._turn or self._speaker)
        self.has_the_floor = False
        if self._turn:
            self._turn.interrupt()
        if speaker := self._speaker:
            self._speaker = None
            speaker.stop()
            self.line.emit(InterruptedEvent(speaker.heard))

    async def answer(self, words: str) -> bool:
        """False if the user went on before anything came of these words."""
        try:
            consent = await self._waiting()
            if not self.has_the_floor:  # as in "Yes … but not that one"
                return False
            if consent and (meaning := self._phrases.read(words)) != "other":
                await self._decide(consent, meaning)
            elif not await self._take_turn(
                words, self._squad.stream(words, *self._ids, **self._setting)
            ):
                return False
            await self._read_out()
        except Exception as error:
            await self.fail(error)
        return True

    async def go_on(self) -> None:
        """After a sound with no words in it, such as a cough."""
        try:
            if self._was_cut_off and await self._waiting():
                await self._read_out()
            elif self._was_cut_off:
                await self._say(self._phrases.missed)
        except Exception as error:
            await self.fail(error)

    async def _decide(self, consent: Consent, meaning: str) -> None:
        consent.answer(meaning)
        if consent.next_call is None:
            paused, decisions, self._consent = consent.paused, consent.decisions, None
            events = self._squad.resume_stream(paused, decisions, *self._ids, **self._setting)
            await self._take_turn(paused["question"], events, decisions)

    async def fail(self, error: Exception, words: str | None = None) -> None:
        if self._consent:
            self._consent.is_read_out = False
        log.error("A spoken turn failed", exc_info=error)
        self.line.emit(ErrorEvent(error))
        try:
            await self._say(words or apology(self._squad.config))
        except Exception:
            log.exception("The apology could not be spoken either")

    async def _waiting(self) -> Consent | None:
        paused = await self._squad.paused(*self._ids)
        if not (paused and self._consent and self._consent.paused["id"] == paused["id"]):
            self._consent = Consent(paused) if paused else None
        return self._consent

    async def _take_turn(
        self, question: str, events: Events, decided: Collection[str] = ()
    ) -> bool:
        turn = self._turn = SpokenTurn(self._squad, self.line, events, decided)
        try:
            await turn.finish()
        finally:
            self._turn = None
            is_kept = await turn.keep_what_was_heard(self._storage, *self._ids, question)
        if turn.reply and not turn.is_interrupted:
            self.line.emit(DoneEvent(turn.reply))
        return is_kept or not turn.is_interrupted

    async def _read_out(self) -> None:
        if (consent := await self._waiting()) and (call := consent.next_call):
            details = self._phrases.describe(call)
            heard = await self._say(details, self._phrases.confirm)
            consent.is_read_out = heard.startswith(details)

    async def _say(self, *texts: str) -> str:
        """Fixed words. It gives as much of them as was heard."""
        if not self.has_the_floor:
            return ""
        speaker = self._speaker = Speaker(self.line)
        for text in texts:
            speaker.say(TextEvent(text))
        try:
            await speaker.finish()
        finally:
            self._speaker = None
        return speaker.heard
