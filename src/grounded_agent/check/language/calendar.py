"""The words of dates and times, in all the languages at once. Babel names months and weekdays."""

from functools import cache

from grounded_agent.check.language import LANGUAGES
from grounded_agent.check.language.folding import fold

DAYS_FROM_TODAY = {
    phrase.replace("_", " "): days
    for days, phrases in {
        -2: "day_before_yesterday vorgestern avant-hier anteayer",
        -1: "yesterday gestern hier ayer",
        0: "today tonight heute aujourd'hui hoy",
        1: "tomorrow morgen demain manana",
        2: "day_after_tomorrow ubermorgen apres-demain pasado_manana",
    }.items()
    for phrase in phrases.split()
}
NEXT = "next|coming|this|nachste[nrm]?|kommende[nrm]?|diese[nrm]?|prochain|ce|proximo|este"
LAST = "last|past|letzte[nrm]?|vergangene[nrm]?|dernier|pasado"

MORNING = "morning|morgens|vormittags|fruh|du matin|de la manana|de la madrugada"
EVENING = (
    "afternoon|evening|night|tonight|nachmittags|abends|du soir|de l'apres-midi|de la tarde"
    "|de la noche"
)
NAMED_HOURS = {"noon": 12, "midday": 12, "midi": 12, "mediodia": 12} | dict.fromkeys(
    ["midnight", "mitternacht", "minuit", "medianoche"], 0
)
MINUTES_BEFORE_HOUR = {"half past": 30, "quarter past": 15, "quarter to": -15} | {
    "halb": -30,
    "viertel nach": 15,
    "viertel vor": -15,
}
MINUTES_AFTER_HOUR = {"et demie": 30, "et quart": 15, "moins le quart": -15} | {
    "y media": 30,
    "y cuarto": 15,
    "menos cuarto": -15,
}

# Hours from UTC. People say "CET" and "EST" all year, so those may mean summer time.
ZONES: dict[str, tuple[float, ...]] = {
    name: hours
    for names, hours in {
        "UTC GMT Z": (0,),
        "WET": (0, 1),
        "BST WEST WAT": (1,),
        "CET MEZ": (1, 2),
        "CEST MESZ SAST CAT": (2,),
        "EET": (2, 3),
        "EEST MSK EAT": (3,),
        "IST": (5.5, 1, 2),
        "PKT": (5,),
        "ICT WIB": (7,),
        "SGT HKT AWST PHT": (8,),
        "JST KST": (9,),
        "ACST": (9.5, 10.5),
        "ACDT": (10.5,),
        "AEST": (10, 11),
        "AEDT": (11,),
        "NZST": (12, 13),
        "NZDT": (13,),
        "BRT ADT": (-3,),
        "AST": (-4, -3, 3),
        "ET EST": (-5, -4),
        "EDT": (-4,),
        "CT CST": (-6, -5),
        "CDT": (-5,),
        "MT MST": (-7, -6),
        "MDT": (-6,),
        "PT PST": (-8, -7),
        "PDT": (-7,),
        "AKST": (-9, -8),
        "AKDT": (-8,),
        "HST": (-10,),
    }.items()
    for name in names.split()
}


@cache
def months() -> dict[str, int]:
    from babel import Locale

    return {
        fold(name).rstrip("."): number
        for language in LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in Locale(language.code).months["format"][width].items()
    } | {"maerz": 3}


@cache
def weekdays(width: str = "wide") -> dict[str, int]:
    """Monday is 0."""
    from babel import Locale

    return {
        fold(name).rstrip("."): number
        for language in LANGUAGES
        for number, name in Locale(language.code).days["format"][width].items()
    }
