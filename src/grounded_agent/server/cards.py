"""The card that tells a customer where a value is from, in the language of its sentence."""
# ruff: noqa: RUF001

import re
from collections.abc import Sequence
from math import prod
from typing import Any

from grounded_agent.check.evidence.labels import read_label
from grounded_agent.check.text.words import read_key
from grounded_agent.check.values import NUMERIC
from grounded_agent.guard.fallback import Fallback, fixed_words
from grounded_agent.guard.formats import format_field, format_name
from grounded_agent.types import Claim, Source

MAX_SOURCES = 8

_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "ja", "zh")
_WORDS = {
    "checked": "Checked against the data|Mit den Daten abgeglichen|Vérifié dans les données"
    "|Comprobado con los datos|Verificato nei dati|Verificado nos dados"
    "|Gecontroleerd in de gegevens|データと照合済み|已与数据核对",
    "derived": "Worked out from the data|Aus den Daten berechnet|Calculé à partir des données"
    "|Calculado a partir de los datos|Calcolato dai dati|Calculado a partir dos dados"
    "|Berekend uit de gegevens|データから算出|根据数据算出",
    "counted": "Counted in the data|In den Daten gezählt|Compté dans les données"
    "|Contado en los datos|Contato nei dati|Contado nos dados|Geteld in de gegevens"
    "|データから集計|根据数据计数",
    "done": "This was done|Das wurde ausgeführt|Cela a été effectué|Esto se ha realizado"
    "|Questo è stato eseguito|Isto foi realizado|Dit is uitgevoerd|実行済み|已执行",
    "failed": "This could not be confirmed|Das ließ sich nicht bestätigen"
    "|Cela n'a pas pu être confirmé|No se ha podido confirmar|Non è stato possibile confermarlo"
    "|Não foi possível confirmar|Dit kon niet worden bevestigd|確認できませんでした|无法确认",
    # These are the origins of a source.
    "user": "Your own words|Ihre eigenen Worte|Vos propres mots|Sus propias palabras"
    "|Le sue parole|As suas palavras|Uw eigen woorden|お客様のご発言|您的原话",
    "call": "Taken from the request|Aus der Anfrage übernommen|Repris de la demande"
    "|Tomado de la solicitud|Ripreso dalla richiesta|Retirado do pedido"
    "|Overgenomen uit het verzoek|ご依頼の内容|来自请求",
    "prompt": "General information|Allgemeine Angaben|Informations générales|Información general"
    "|Informazioni generali|Informações gerais|Algemene informatie|一般情報|一般信息",
    "history": "An earlier answer|Eine frühere Antwort|Une réponse précédente"
    "|Una respuesta anterior|Una risposta precedente|Uma resposta anterior"
    "|Een eerder antwoord|以前の回答|之前的回答",
}
_HALF_A_CENT = 0.005001
_ARITHMETIC = re.compile(r"[\d\s.+*/()-]+")
_OPERATORS = str.maketrans({"-": "−", "*": "×", "/": "÷"})


def card_view(claim: Claim) -> dict[str, Any] | None:
    """Return a claim's heading and lines, or None if it is a word and no value, and so unmarked."""
    language = claim.language if claim.language in _LANGUAGES else "en"
    if not claim.ok:
        return {"heading": _word("failed", language), "lines": [], "language": language}
    if _is_only_a_word(claim):
        return None
    heading, words = _heading(claim), fixed_words(Fallback(language=language), ())
    sources, signs = _as_sum(claim) if heading == "derived" else (claim.sources, [])
    told = ("tool", "call" if heading == "done" else heading)
    lines = [
        _line(
            _text(source, words, heading),
            signs[at] if signs else None,
            None if source.origin in told else _word(source.origin, language),
        )
        for at, source in enumerate(sources[:MAX_SOURCES])
    ]
    if len(sources) > MAX_SOURCES:
        lines.append(_line("…", signs[MAX_SOURCES] if signs else None))
    if signs:
        lines += [_line(str(len(sources)), sign) for sign in signs[len(sources) :]]
        lines.append(_line(claim.text, "="))
    elif claim.working and _ARITHMETIC.fullmatch(claim.working) and len(sources) > 1:
        is_of_dates = any(_number(source) is None for source in sources)
        working = claim.working if is_of_dates else claim.working.translate(_OPERATORS)
        lines.append(_line(f"{working} = {claim.text}"))
    return {"heading": _word(heading, language), "lines": lines, "language": language}


def _line(text: str, sign: str | None = None, note: str | None = None) -> dict[str, str | None]:
    return {"text": text, "sign": sign, "note": note}


def _word(key: str, language: str) -> str:
    return _WORDS[key].split("|")[_LANGUAGES.index(language)]


def _is_only_a_word(claim: Claim) -> bool:
    """Such are "available", "cheaper", and "headphones" where that is a part of some name."""
    if claim.kind == "name" and claim.sources:
        name = str(claim.sources[0].value)
        is_a_part = len(claim.text) < len(name) and claim.text not in name
        return is_a_part and claim.text.rpartition(" ")[2].islower()
    return claim.kind in ("flag", "relation")


def _heading(claim: Claim) -> str:
    origin = claim.sources[0].origin if claim.sources else "tool"
    if claim.kind == "action" and origin == "call":
        return "done"
    if claim.verdict == "derived" and claim.rule in ("count", "selection"):
        return "counted"
    if claim.verdict == "derived" and claim.rule not in ("in_field", "within_limit"):
        return "derived"
    return "checked" if origin == "tool" else origin


def _text(source: Source, words: Fallback, heading: str) -> str:
    """Return a source as "Halo: price €89.00"."""
    name = format_name(source.record, words.locale) if source.record else ""
    if source.origin == "user":
        return f"“{source.value}”"
    if source.value is None:  # a call, or a list that was counted
        key = source.tool if heading == "done" else _last_key(source) or source.tool
        return ": ".join(filter(None, [_in_words(key or "").capitalize(), name]))
    if name and source.label is None:
        return name
    label = _in_words(_last_key(source)) if source.label is None else source.label
    field = format_field(label, source.value, source.unit, words)
    return f"{name}: {field}" if name else field[:1].upper() + field[1:] if label else field


def _last_key(source: Source) -> str:
    """Return the field's name from the pointer, for a source that was stored with no label."""
    keys = [step for step in source.pointer.split("/") if step and not step.isdigit()]
    return keys[-1].replace("~1", "/").replace("~0", "~") if keys else ""


def _in_words(key: str) -> str:
    return " ".join(read_key(key).words) if key.isascii() else key


def _as_sum(claim: Claim) -> tuple[Sequence[Source], list[str]]:
    """Return the operands with a sign before each, if one operation on them gives the value.

    A claim keeps no formula, so the arithmetic is done again here: no card shows a wrong sum.
    A mean has one more sign, for the count.
    """
    sources, stated = claim.sources, read_label(claim.text)
    numbers = [number for source in sources if (number := _number(source)) is not None]
    if len(numbers) < max(2, len(sources)) or not stated or stated[0].kind not in NUMERIC:
        return sources, []
    largest = numbers.index(max(numbers))
    largest_first = [sources[largest], *sources[:largest], *sources[largest + 1 :]]
    ways = {
        "sum": (sum(numbers), sources, "+"),
        "difference": (2 * numbers[largest] - sum(numbers), largest_first, "−"),
        "product": (prod(numbers), sources, "×"),
        "mean": (sum(numbers) / len(numbers), sources, "+"),
    }
    for name, (result, operands, sign) in ways.items():
        is_equal = any(abs(result - reading) <= _HALF_A_CENT for reading in stated[0].readings)
        if is_equal and claim.rule in (name, "working", "breakdown", "repeated", None):
            return operands, ["", *sign * (len(operands) - 1), *"÷" * (name == "mean")]
    return sources, []


def _number(source: Source) -> float | None:
    values = read_label(str(source.value)) if source.value is not None else ()
    if len(values) != 1 or values[0].kind not in NUMERIC:
        return None
    return float(values[0].readings[0]) / int((source.unit or "").partition("/")[2] or 1)
