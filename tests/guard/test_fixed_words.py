"""The fixed words follow the conversation's language, and an application's own win."""

from dataclasses import fields

import pytest

from grounded_agent import AgentTool, Fallback, GroundedAgent, Guard, ToolCall
from grounded_agent.check.languages import LANGUAGES
from grounded_agent.errors import ConfigurationError
from grounded_agent.guard.fallback import fixed_words
from grounded_agent.guard.language import language_of
from grounded_agent.guard.translations import WORDS
from grounded_agent.testing import ScriptedModel


def test_each_language_of_the_check_has_every_word():
    assert {"en", *WORDS} == {language.code for language in LANGUAGES}
    for words in WORDS.values():
        assert words.keys() == {field.name for field in fields(Fallback)} - {"language"}


@pytest.mark.parametrize(
    ("conversation", "code"),
    [
        (["Storniere Bestellung 1045"], "de"),
        (["Annule ma commande"], "fr"),
        (["¿Cuánto cuesta el Halo?"], "es"),
        (["Annulla il mio ordine"], "it"),
        (["Cancele o meu pedido"], "pt"),
        (["Wat kost de Halo?"], "nl"),
        (["Haloはいくらですか"], "ja"),
        (["Halo多少钱"], "zh"),
        (["Was kostet der Halo?", "ok", "1045"], "de"),
        (["Was kostet der Halo?", "Sorry, can you say that in English?"], "en"),
        (["El Paso weather"], "en"),
        (["Die Hard tickets"], "en"),
        (["Is the 東京 hotel free?"], "en"),
        (["Vad kostar Halo? Är den i lager"], "en"),
        (["Сколько стоит Halo?"], "en"),
        ([], "en"),
    ],
)
def test_the_language_is_that_of_the_latest_text_that_shows_one(conversation, code):
    assert language_of(conversation) == code


def test_an_applications_own_words_and_language_win():
    german = ["Was kostet der Halo?"]
    words = fixed_words(Fallback(unsure="Keine Ahnung."), german)
    assert (words.unsure, words.intro) == ("Keine Ahnung.", "Das kann ich bestätigen:")
    assert fixed_words(Fallback(language="en"), german).intro == Fallback.intro
    assert fixed_words(Fallback(language="fr-CA"), german).yes == "oui"
    assert fixed_words("Ask us.", german).no == "nein"


@pytest.mark.parametrize("language", ["German", "xx", 5])
def test_an_unknown_language_is_refused(language):
    with pytest.raises(ConfigurationError, match="must be a locale"):
        Fallback(language=language)


async def test_the_reply_shows_the_language_where_the_question_does_not():
    reply = await Guard().run(lambda _: "Der Akku hält 30 Stunden.", [], question="Akku?")
    assert reply.text == "Das kann ich leider nicht bestätigen."


async def test_a_refusal_is_reported_in_the_language_of_the_question():
    def cancel_order() -> str:
        """Cancel the order."""
        return "Cancelled."

    model = ScriptedModel([ToolCall("cancel_order", {}), "DONE", "Annulée."])
    agent = GroundedAgent(gatherer=model, tools=[AgentTool(func=cancel_order, needs_approval=True)])
    paused = await agent.run("Annule ma commande")
    reply = await agent.resume(paused.paused, {paused.approvals[0].id: False})
    assert reply.text == "Vous ne l'avez pas approuvé, donc rien n'a été effectué."
    assert Fallback().undone(reply.tools) == Fallback.refused
    assert Fallback().undone([]) is None
