"""Word stems, by which "rated" in a reply names the field `rating`."""

import re
from functools import lru_cache

_ENDING = re.compile(r"(?<=[a-z]{3})(?:ations?|ances?|ings?|ures?|ies|als?|ed|es|e|y|(?<!s)s)$")
_DOUBLED = re.compile(r"(?<=[a-z]{2})([a-z])\1$")

# Fields are mostly named in English, whatever language the reply is in.
_SYNONYMS = {
    "price": "cost costs preis preise kostet kosten prix coute coutent precio cuesta cuestan",
    "rating": "star stars bewertung bewertet sterne sternen etoiles valoracion estrellas",
    "stock": "inventory lager bestand existencias",
    "departure": "leave leaves leaving abfahrt abflug salida",
    "arrival": "land lands landing ankunft arrivee llegada llega",
    "weight": "weigh weighs weighing gewicht wiegt poids pese pesa",
    "end": "expire expires expiry expiration",
    "start": "begin begins",
    "total": "gesamt insgesamt summe",
    "max": "maximum high highs",
    "min": "minimum low lows",
    "temp": "temperature temperatures temperatur temperatura",
}
_CANONICAL = {word: first for first, words in _SYNONYMS.items() for word in words.split()}


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", _CANONICAL.get(word, word)))
