"""German."""

from grounded_agent.check.language.vocabulary import Cue, Language, counted

_CUES = {
    Cue.FUNCTION: """
        aber alle als am an auch auf aus bei beim bis bitte da das dass dein deine dem den der des
        die diese dieser dieses du ein eine einem einen einer er es fur gibt habe haben hat ich ihn
        ihnen ihr ihre ihrem ihren ihrer im in ist ja kann kein keine konnen leider mit nach nein
        nicht noch nur ob oder pro sich sie sind um und uns unser unsere uber vom von vor war was
        wenn werden wie wir wird wurde zu zum zur zwischen
    """,
    Cue.JOIN: "und oder als statt anstatt gegenuber sowie dann",
    Cue.CONTRAST: "aber wahrend wohingegen jedoch sondern obwohl dagegen weil",
    Cue.TOWARD: "zu nach",
    Cue.VERSUS: "vs gegenuber",
    Cue.CHANGE: "andern geandert wechseln umbuchen",
    Cue.YES: "ja genau richtig",
    Cue.COPULA: "ist sind war waren wurde wurden bereits noch derzeit",
    Cue.NOT: "nicht kein keine keinen keinem keiner nie ohne weder nein statt anstatt",
    Cue.UNSURE: """
        wenn falls ob sobald wurden konnte konnten sollte unbekannt unklar angabe angaben
        information informationen mochten bestatigen
    """,
    Cue.THEIRS: "budget gewunscht gewunschte gewunschten genannt genannte genannten mochten suchen",
    Cue.SAME: "er sie es diese dieser dieses sein seine beide",
    Cue.OTHER: """
        andere anderen anderer weitere weiteres alternativ alternative auch auserdem sonst alle
        gunstiger gunstigere gunstigste gunstigsten billigste teurer teuerste teuersten nachste
        zweite dritte letzte beste neue neuer neuen
    """,
    Cue.IN_TURN: "beziehungsweise bzw",
    Cue.ALL: "alle beide",
    Cue.REQUEST: """
        format form geben gib nennen senden sieht ein_datum eine_nummer eine_uhrzeit
    """,
    Cue.COURTESY: "helfen danke dank willkommen tun",
    Cue.ABOUT: "etwa ungefahr rund circa ca zirka fast knapp gut gerundet",
    Cue.BELOW: "unter weniger_als bis_zu hochstens maximal innerhalb_von vor bis",
    Cue.ABOVE: "uber mehr_als mindestens nach",
    Cue.RANGE: "bis und oder",
    Cue.SCALE: "von",
    Cue.ENDING: "endet endend endung endziffern endet_auf endend_auf endet_mit ziffern",
    Cue.FORMAT: "wie z_b zum_beispiel beispiel beispielsweise format",
    Cue.NUMBERED: "option schritt variante moglichkeit teil tag frage tipp punkt",
    Cue.DOWN: "gesunken gefallen verlust ruckgang unter uberzogen schulden weniger minus",
    Cue.SUM: """
        insgesamt gesamt summe zusammen gesamtpreis gesamtbetrag gesamtsumme gesamtkosten macht
        ergibt dazu zzgl plus inklusive beide
    """,
    Cue.DIFFERENCE: """
        differenz unterschied preisunterschied gunstiger billiger teurer mehr weniger hoher
        niedriger langer kurzer schwerer leichter aufpreis sparen ersparnis erstattung erstattet
        zuruck rest restbetrag bleiben verbleiben ubrig abzuglich rabatt anstieg ruckgang
    """,
    Cue.PRODUCT: "je pro jeweils mal doppelt halfte",
    Cue.PERIOD: "woche wochentlich monat monatlich jahr jahrlich",
    Cue.MEAN: "durchschnitt durchschnittlich schnitt mittel",
    Cue.NEXT_DAY: "folgetag nachsten_tag tag_spater tag_danach",
    Cue.FOUND: "gefunden es_gibt gibt_es",
    Cue.OF_THEM: "sind haben davon",
    Cue.RESULTS: "ergebnis ergebnisse treffer artikel produkte optionen eintrage angebote",
    Cue.TALK: "dinge wege moglichkeiten optionen schritte fragen grunde punkte angaben",
    Cue.EXTRA: "versand_fur versandkosten_fur kaution_fur rabatt_auf",
    Cue.IN_STOCK: "auf_lager vorratig lieferbar verfugbar erhaltlich",
    Cue.SOLD_OUT: "ausverkauft vergriffen ausgebucht",
}

_ORDINALS = counted(
    """
    erst zweit dritt viert funft sechst siebt acht neunt zehnt elft zwolft dreizehnt vierzehnt
    funfzehnt sechzehnt siebzehnt achtzehnt neunzehnt zwanzigst
    """,
    1,
) | {"dreisigst": 30, "dreissigst": 30}

GERMAN = Language(
    "de",
    cues=_CUES,
    numbers=counted("null ein/eins/eine/einen/einem/einer zwei drei vier funf/fuenf sechs sieben")
    | counted("acht neun zehn elf zwolf/zwoelf dreizehn vierzehn funfzehn sechzehn siebzehn", 8)
    | counted("achtzehn neunzehn", 18)
    | counted("zwanzig dreisig/dreissig vierzig funfzig sechzig siebzig achtzig neunzig", 20, 10)
    | {"hundert": 100, "tausend": 1000}
    | counted("million/millionen milliarde/milliarden", 10**6, 10**9 - 10**6),
    ordinals={stem + end: n for stem, n in _ORDINALS.items() for end in ("e", "en", "er", "em")},
    number_joint="und",
    decimal_word="komma",
    everyday="also betragt frau gerne guten hallo herr hier kommt kostet liegt tag vielen",
)
