"""German."""

from grounded_agent.check.languages.language import (
    ActionWords,
    Calendar,
    Cue,
    Language,
    Numerals,
    RelationWords,
    counted,
)

_CUES = {
    Cue.AND: "und oder als statt anstatt gegenuber sowie dann",
    Cue.BUT: "aber wahrend wohingegen jedoch sondern obwohl dagegen weil",
    Cue.NOT: "nicht kein keine keinen keinem keiner nie ohne weder nein statt anstatt",
    Cue.IF: "wenn falls ob sobald unbekannt unklar keine_angabe keine_angaben bestatigen_sie",
    Cue.CAN: "kann konnen kannst wurden konnte konnten sollte sollten muss mussen mochten bitte",
    Cue.QUOTE: "budget gewunscht gewunschte gewunschten genannt genannte genannten mochten suchen",
    Cue.YES: "ja genau richtig",
    Cue.COPULA: "ist sind war waren wurde wurden bereits noch derzeit betragt",
    Cue.PAST: """
        war waren hatte hatten bisher vorher zuvor fruher ursprunglich alte alten alter von statt
        storniert erhoht gesenkt
    """,
    Cue.DISABLED: "deaktiviert ausgeschaltet",
    Cue.CHANGE: "statt andern geandert wechseln umbuchen umgebucht verschoben",
    Cue.NOW: "jetzt nun aktuell aktuelle aktueller derzeit",
    Cue.COURTESY: "helfen danke dank willkommen tun",
    Cue.THE: "der die das den dem ihr ihre ihren",
    Cue.A: "ein eine einen mit",
    Cue.PRONOUN: "er es diese dieser dieses sein seine beide",
    Cue.OTHER: """
        andere anderen anderer weitere weiteres alternativ alternative auch auserdem sonst alle
        gunstiger gunstigere gunstigste gunstigsten billigste teurer teuerste teuersten nachste
        zweite dritte letzte beste neue neuer neuen
    """,
    Cue.UNLIKE: "statt anstatt anders_als im_gegensatz_zu im_gegensatz_zum gegenuber als",
    Cue.VERSUS: "vs gegenuber",
    Cue.TOWARD: "zu nach",
    Cue.ALL: "alle beide",
    Cue.RESPECTIVELY: "beziehungsweise bzw",
    Cue.OFFER: "empfehle empfehlen gefunden wir_haben es_gibt",
    Cue.ABOUT: "etwa ungefahr rund circa ca zirka fast knapp gut gerundet",
    Cue.BELOW: "unter weniger_als bis_zu hochstens maximal innerhalb_von vor bis",
    Cue.UP_TO: "bis_zu",
    Cue.ABOVE: "uber mehr_als mindestens nach",
    Cue.RANGE: "bis bis_zum und oder",
    Cue.UNTIL: "bis spatestens vor",
    Cue.OUT_OF: "von",
    Cue.ENDING: "endet endend endung endziffern endet_auf endend_auf endet_mit ziffern",
    Cue.EXAMPLE: "wie z_b zum_beispiel beispiel beispielsweise format",
    Cue.REQUEST: "format form geben gib nennen senden sieht ein_datum eine_nummer eine_uhrzeit",
    Cue.NUMBERED: "option schritt variante moglichkeit teil tag frage tipp punkt",
    Cue.DOWN: "gesunken gefallen verlust ruckgang unter uberzogen schulden weniger minus",
    Cue.SEARCH: "gesucht suche gepruft zwischen",
    Cue.SUM: """
        insgesamt gesamt summe zusammen gesamtpreis gesamtbetrag gesamtsumme gesamtkosten macht
        ergibt dazu zzgl plus inklusive beide ausgegeben
    """,
    Cue.DIFFERENCE: """
        differenz unterschied preisunterschied gunstiger billiger teurer mehr weniger hoher
        niedriger langer kurzer schwerer leichter aufpreis sparen sparst ersparnis erstattung
        erstattet zuruck rest restbetrag bleiben verbleiben ubrig abzuglich rabatt anstieg ruckgang
        gestiegen gesunken fehlen noch
    """,
    Cue.THAN: "als",
    Cue.MORE: "mehr hoher teurer anstieg gestiegen",
    Cue.LESS: "weniger niedriger gunstiger billiger ruckgang gesunken rabatt",
    Cue.PRODUCT: "je pro jeweils mal doppelt halfte",
    Cue.PERIOD: "woche wochentlich monat monatlich jahr jahrlich",
    Cue.MEAN: "durchschnitt durchschnittlich schnitt mittel",
    Cue.NEXT_DAY: "folgetag nachsten_tag tag_spater tag_danach",
    Cue.NIGHTS: "nacht nachte ubernachtungen",
    Cue.FOUND: "gefunden es_gibt gibt_es sie_haben du_hast",
    Cue.SOME: "hier_sind ersten letzten nachsten besten weitere",
    Cue.OF_THEM: "sind haben davon",
    Cue.RESULTS: "ergebnis ergebnisse treffer artikel produkte optionen eintrage angebote",
    Cue.TALK: "dinge wege moglichkeiten optionen schritte fragen grunde punkte angaben",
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

_RELATIONS = RelationWords(
    degrees={
        "amount": """
            niedrigst- geringst- wenigst- | niedriger geringer weniger | hoher mehr | hochst- meist-
        """,
        "size": "kleinst- | kleiner | groser grosser | grost- grosst-",
        "price": """
            gunstigst- billigst- preiswertest- | gunstiger billiger preiswerter | teurer | teuerst-
        """,
        "rating": """
            schlechtesten_bewertet | schlechter_bewertet | besser_bewertet | bestbewertet-
            besten_bewertet besten_bewertet- best-_bewertung
        """,
        "length": "kurzest- | kurzer | langer | langst-",
        "speed": "langsamst- | langsamer | schneller | schnellst-",
        "distance": "nachstgelegen- | naher | weiter_entfernt | weitest-",
        "weight": "leichtest- | leichter | schwerer | schwerst-",
        "warmth": "kaltest- | kalter | warmer | warmst-",
        "time": "fruhest- | fruher | spater | spatest- neuest-",
        "turn": "nachst- | | | letzt-",
    },
    roles={
        "rise": "gestiegen stieg stiegen steigt gewachsen erhoht zugenommen",
        "fall": "gesunken sank sanken sinkt gefallen fiel gesenkt zuruckgegangen",
        "up": "anstieg",
        "down": "ruckgang",
        "above": "uber",
        "below": "unter",
        "before": "vor",
        "after": "nach",
        "than": "als",
        "versus": "gegenuber",
        "by": "um",
        "since": "von vom",
        "to": "nach auf bis zum zur",
        "past": """
            vorjahr vormonat vorwoche zuvor vorher bisher letzt-_monat letzt-_jahr letzt-_woche
        """,
        "steadily": "jeden_monat jedes_jahr jede_woche",
        "rest": "die_anderen die_ubrigen alle_anderen",
        "all": "alle",
        "both": "beide",
        "none": "keiner keines keins keine_davon",
        "only": "nur einzig-",
        "absent": """
            es_gibt_kein- gibt_es_kein- es_gibt_kein sie_haben_kein- haben_sie_kein- du_hast_kein-
        """,
        "unfound": "ich_habe_kein- ich_sehe_kein- ich_finde_kein- ich_konnte_kein-",
        "narrow": """
            zweit- dritt- einer_der eine_der eines_der ander- weiter- ubrig- auser ohne direkt
            direkt- direktflug morgens abends davon der_beiden von_beiden
        """,
        "back": "zuruck ruckflug ruckfahrt ruckweg geschlossen",
        "has": "hat haben bietet am",
        "own": "ihr ihr- dein dein-",
        "things": "option optionen angebot angebote artikel eintrag eintrage zahlung zahlungen",
        "filler": "derzeit aktuell deutlich etwas gefunden finden",
        "idiom": "nicht_nur nicht_mehr vor_allem",
        "qualify": "pro je durchschnitt zusammen seit neu- fast passend- daher deshalb",
        "loose": "uber unter",
        "bound": "limit grenze budget ziel durchschnitt",
        "inverse": "sparen sparst spart",
    },
    endings="e en er es em",
)

_ACTIONS = ActionWords(
    own="ich_habe habe_ich ich_hab habe",
    event="wurde wurden wir_haben haben_wir",
    state="ist sind bist",
    is_verb_far=True,
    fillers="erfolgreich soeben auch",
    participle=r"(\w*ge\w{3,}?|\w{3,}ier|(?:be|ver|ent|er|über|unter|hinter)\w{3,}?)(?:e?t|en)",
    infix="ge",
    just_now="erfolgreich jetzt nun soeben worden erledigt",
    done="erledigt alles_erledigt hat_geklappt",
    hedges="""
        normalerweise regel immer meist automatisch nur innerhalb nachdem bevor warum wie werden
        wird kann konnen konnte soll muss
    """,
    setbacks="fehlgeschlagen fehler abgelehnt",
    already="bereits schon",
    long_ago="gestern letzte_woche letzten_monat letztes_jahr damals ursprunglich zuvor",
    about_reply="unten oben hier folgende folgenden ubersicht tabelle zusammenfassung entwurf",
    drafts="entwurf betreff vorlage",
    yours="sie ihr ihre ihren ihrem ihrer ihnen du dein deine deinen dir dich es",
    determiners="der die das den dem ein eine einen mein meine meinen meiner meinem ihre ihr",
    verbs={
        "create": "erstell anleg einricht eroffn erzeug",
        "open": "offn",
        "add": "hinzufug eintrag erganz aufnomm aufnehm",
        "save": "speicher hinterleg erfass vermerk",
        "book reserve": "buch reservier",
        "schedule": "plan einplan vereinbar terminier",
        "order buy": "bestell kauf",
        "register enrol": "anmeld registrier einschreib einschrieb",
        "cancel": "storn absag kundig annullier widerruf abbrech abbroch abbestell",
        "delete remove": "losch entfern strich abmeld",
        "update change": "ander aktualisier anpass korrigier umstell bearbeit wechsel tausch",
        "set": "setz einstell stell festleg",
        "move reschedule": "verschob verschieb verleg umbuch",
        "extend renew": "verlanger erneuer",
        "increase": "erhoh",
        "reduce": "senk reduzier",
        "reset": "zurucksetz",
        "send": "send schick verschick versend versand zusend zuschick abschick ubermittel",
        "notify": "benachrichtig informier einlad",
        "pay": "zahl bezahl beglich",
        "transfer": "uberwies uberweis ubertrag",
        "refund credit": "erstatt zuruckerstatt gutschrieb gutschreib ruckerstatt",
        "block freeze lock": "sperr blockier einfror verriegel",
        "disable turn": "deaktivier ausschalt abschalt",
        "pause stop": "pausier stopp anhalt aussetz beend",
        "unblock unfreeze unlock": "entsperr freischalt entriegel",
        "enable turn": "aktivier einschalt anschalt",
        "start": "start neustart auslos",
        "forward escalate assign": "weiterleit eskalier zuwies zuweis weitergeb meld",
        "approve": "genehmig freigeb",
        "reject": "ablehn",
        "close": "schloss schlies",
        "submit": "einreich beantrag veranlass aufgeb beauftrag anforder",
        "confirm": "bestatig",
        "complete": "erledig abschloss durchfuhr ausfuhr vornomm verarbeit",
    },
    harmless="""
        pruf uberpruf fund find such nachseh nachschau anseh anschau seh les aufliste liste
        zusammenstell zusammenfass berechn rechn verglich sortier filter verstand erhalt versuch
        erwahn sag nann feststell heraussuch raussuch auswahl berucksichtig annomm abruf ermittel
        notier irr uberseh empfohl vorschlag bekomm durchsuch
    """,
)

GERMAN = Language(
    code="de",
    letters="äöüßé",
    capitalizes_nouns=True,
    function_words="""
        aber alle als am an auch auf aus bei beim bis bitte da das dass dein deine dem den der des
        die diese dieser dieses du ein eine einem einen einer er es fur gibt habe haben hat ich ihn
        ihnen ihr ihre ihrem ihren ihrer im in ist ja kann kein keine konnen leider mit nach nein
        nicht noch nur ob oder pro sich sie sind um und uns unser unsere uber vom von vor war was
        wenn werden wie wir wird wurde zu zum zur zwischen
    """,
    everyday_words="also frau gerne gern guten hallo herr hier kommt liegt tag vielen uhr",
    everyday_endings="ung ungen heit keit schaft tion lich",
    abbreviations="hr fr bzw ggf inkl zzgl evtl usw mio mrd",
    apologies="entschuldigung entschuldige entschuldigen korrektur",
    cues=_CUES,
    actions=_ACTIONS,
    relations=_RELATIONS,
    numerals=Numerals(
        cardinals=counted("null ein/eins/eine/einen/einem/einer zwei drei vier funf/fuenf sechs")
        | counted("sieben acht neun zehn elf zwolf/zwoelf dreizehn vierzehn funfzehn sechzehn", 7)
        | counted("siebzehn achtzehn neunzehn", 17)
        | counted("zwanzig dreisig/dreissig vierzig funfzig sechzig siebzig achtzig", 20, 10)
        | {"neunzig": 90, "hundert": 100, "tausend": 1000}
        | counted("million/millionen milliarde/milliarden", 10**6, 10**9 - 10**6),
        ordinals={s + end: n for s, n in _ORDINALS.items() for end in ("e", "en", "er", "em")},
        scales={10**3: "tausend tsd", 10**6: "million millionen mio"}
        | {10**9: "milliarde milliarden mrd"},
        joint="und",
        point="komma",
        minus="minus",
        are_compounds=True,
    ),
    calendar=Calendar(
        months="""
            januar/janner/jan februar/feb marz/maerz/mrz april/apr mai juni/jun juli/jul august/aug
            september/sep/sept oktober/okt november/nov dezember/dez
        """,
        weekdays="montag/mo dienstag/di mittwoch/mi donnerstag/do freitag/fr samstag/sa sonntag/so",
        days_from_today={-2: "vorgestern", -1: "gestern", 0: "heute", 1: "morgen", 2: "ubermorgen"},
        not_a_day="guten_morgen am_morgen heute_morgen jeden_morgen",
        this="diese diesen dieser diesem",
        next="nachste nachsten nachster nachstem kommende kommenden kommender",
        last="letzte letzten letzter letztem vergangene vergangenen",
        before_day="am vom zum den dem der ab bis",
        before_month="im seit bis ab fur anfang mitte ende",
        morning="morgens vormittags fruh",
        evening="nachmittags abends",
        named_hours={0: "mitternacht"},
        clock="uhr",
        hours="h",
        at="um ab bis von",
        minutes_before_hour={-30: "halb", 15: "viertel_nach", -15: "viertel_vor"},
    ),
    units={
        "length-kilometer": "kilometern",
        "length-meter": "metern",
        "duration-day": "tagen",
        "duration-month": "monaten",
        "duration-year": "jahren",
        "area-square-meter": "qm",
        "degree": "grad",
        "CHF": "franken",
        "SEK NOK DKK": "kronen",
    },
    not_units="in a d j t ac ha kn",
    synonyms={
        "price": "preis preise kostet kosten",
        "rating": "bewertung bewertet sterne sternen",
        "stock": "lager bestand",
        "departure": "abfahrt abflug",
        "arrival": "ankunft",
        "weight": "gewicht wiegt",
        "total": "gesamt insgesamt summe gesamtbetrag",
        "temp": "temperatur",
        "balance": "kontostand saldo guthaben",
        "fee": "gebuhr gebuhren",
        "tax": "steuer steuern",
        "order": "bestellung bestellungen",
        "invoice": "rechnung rechnungen",
        "due": "fallig",
        "appointment": "termin termine",
        "flight": "flug fluge",
    },
    keys={
        "count": "anzahl menge",
        "money": "preis betrag kosten saldo",
        "score": "bewertung",
        "stock": "bestand",
        "name": "titel",
        "unit": "wahrung einheit",
        "balance": "saldo kontostand",
        "error": "fehler",
        "failure": "fehler nicht_gefunden",
        "none": "kein keine",
        "true": "ja",
        "false": "nein",
        "origin": "von abfahrt abflug",
        "destination": "nach ziel ankunft",
        "reads": "suche suchen hole",
    },
)
