"""Units and currencies. Babel gives their names, and a language's file adds those it lacks."""

from functools import cache

from grounded_agent.check.languages import DEFAULT, UNKNOWN, Language
from grounded_agent.check.languages.language import listed
from grounded_agent.check.values import CENTS, PERCENT, Unit

# By dimension, each unit's name in CLDR and its size.
_SIZES: dict[str, dict[str, float]] = {
    "length": {"millimeter": 1e-3, "centimeter": 0.01, "meter": 1, "kilometer": 1e3}
    | {"inch": 0.0254, "foot": 0.3048, "yard": 0.9144, "mile": 1609.344},
    "mass": {"milligram": 1e-3, "gram": 1, "kilogram": 1e3, "tonne": 1e6}
    | {"ounce": 28.349523125, "pound": 453.59237},
    "volume": {"milliliter": 1e-3, "centiliter": 0.01, "liter": 1, "gallon": 3.785411784}
    | {"fluid-ounce": 0.0295735295625, "cubic-meter": 1e3},
    "area": {"square-meter": 1, "square-foot": 0.09290304, "square-kilometer": 1e6}
    | {"hectare": 1e4, "acre": 4046.8564224},
    "duration": {"millisecond": 1e-3, "second": 1, "minute": 60, "hour": 3600, "day": 86_400}
    | {"week": 604_800, "month": 2_629_800, "year": 31_557_600},
    "speed": {"meter-per-second": 1, "kilometer-per-hour": 1 / 3.6, "mile-per-hour": 0.44704}
    | {"knot": 1852 / 3600},
    "digital": {"byte": 1, "kilobyte": 1e3, "megabyte": 1e6, "gigabyte": 1e9, "terabyte": 1e12},
    "frequency": {"hertz": 1, "kilohertz": 1e3, "megahertz": 1e6, "gigahertz": 1e9},
    "power": {"watt": 1, "kilowatt": 1e3},
    "energy": {"kilowatt-hour": 3.6e6, "kilojoule": 1e3, "kilocalorie": 4184},
    "pressure": {"hectopascal": 100, "millibar": 100, "bar": 1e5},
}
_CLDR = {
    f"{dimension}-{name}": Unit(dimension, size)
    for dimension, sizes in _SIZES.items()
    for name, size in sizes.items()
} | {
    "temperature-celsius": Unit("temperature"),
    "temperature-fahrenheit": Unit("temperature", 5 / 9, -160 / 9),
    "concentr-percent": PERCENT,
}
_OTHERS = {"cent": CENTS, "degree": Unit("temperature", 0), "watt-hour": Unit("energy", 3600)}
# Signs that are the same in every language.
_SIGNS = {
    "length-inch": '"',
    "duration-hour": "h",
    "duration-second": "s",
    "temperature-celsius": "℃",
    "temperature-fahrenheit": "℉",
    "area-square-meter": "m2 ㎡",
    "volume-cubic-meter": "m3",
    "watt-hour": "wh",
    "degree": "°",
    "cent": "¢",
    "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP": "$",
    "JPY CNY": "¥ 円 元",
    "CHF": "fr",
    "PLN": "zl",
    "CZK": "kc",
    "TRY": "₺",
    "RUB": "₽",
    "PEN": "s/",
}
CURRENCIES = """
    USD EUR GBP JPY CNY CHF CAD AUD NZD HKD SGD INR KRW BRL MXN ARS CLP COP SEK NOK DKK PLN CZK HUF
    RON UAH RUB ILS AED SAR ZAR NGN KES EGP THB IDR MYR PHP VND TWD TRY PEN
""".split()  # noqa: SIM905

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
        "ET EST Eastern": (-5, -4),
        "EDT": (-4,),
        "CT CST Central": (-6, -5),
        "CDT": (-5,),
        "MT MST Mountain": (-7, -6),
        "MDT": (-6,),
        "PT PST Pacific": (-8, -7),
        "PDT": (-7,),
        "AKST": (-9, -8),
        "AKDT": (-8,),
        "HST": (-10,),
    }.items()
    for name in names.split()
}


@cache
def units_of(dimension: str) -> list[Unit]:
    return [unit for unit in (*_CLDR.values(), *_OTHERS.values()) if unit.dimension == dimension]


def cldr_name(unit: Unit) -> str | None:
    """Return the name by which Babel prints a unit, if it has one."""
    return next((name for name, known in _CLDR.items() if known == unit), None)


def names_in(language: Language) -> dict[str, Unit]:
    """Each unit and currency by its names in one language, as they are written."""
    from babel import Locale
    from babel.numbers import get_currency_name
    from babel.units import format_unit

    if language is UNKNOWN:
        return {}
    locale, names = Locale(language.code), dict[str, Unit]()
    for count in (1, 2):
        for cldr, unit in _CLDR.items():
            for length in ("long", "short"):
                names.setdefault(format_unit(count, cldr, length, locale=locale)[1:], unit)
        for code in CURRENCIES:
            for name in (get_currency_name(code, count, locale), locale.currency_symbols.get(code)):
                names.setdefault(name or code, _unit(code))
    lists = [*language.units.items(), *(_SIGNS.items() if language is DEFAULT else ())]
    names |= {code: _unit(code) for code in CURRENCIES}
    return names | {name: _unit(key) for key, words in lists for name in listed(words)}


def _unit(key: str) -> Unit:
    return _CLDR.get(key) or _OTHERS.get(key) or Unit("money", currencies=frozenset(key.split()))
