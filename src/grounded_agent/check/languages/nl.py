"""Dutch."""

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
    Cue.AND: "en of dan tegenover in_plaats_van",
    Cue.BUT: "maar terwijl echter hoewel behalve omdat want dus",
    Cue.NOT: "niet geen nooit zonder noch nee in_plaats_van",
    Cue.IF: "als indien zodra wanneer tenzij onbekend geen_informatie ter_bevestiging",
    Cue.CAN: "kan kunt kun kunnen zou zouden moet moeten wilt wil graag",
    Cue.QUOTE: "budget gevraagd gevraagde genoemd genoemde gewenste zoekt",
    Cue.YES: "ja klopt inderdaad",
    Cue.COPULA: "is zijn was waren al nog momenteel bedraagt",
    Cue.PAST: """
        was waren had hadden eerder vorige voorheen oorspronkelijk oude in_plaats_van geannuleerd
        verhoogd verlaagd
    """,
    Cue.CHANGE: "wijzigen gewijzigd veranderd verplaatst",
    Cue.NOW: "nu momenteel huidige huidig",
    Cue.COURTESY: "helpen bedankt dank welkom",
    Cue.THE: "de het uw je jouw",
    Cue.A: "een met",
    Cue.PRONOUN: "hij deze dit die beide",
    Cue.OTHER: """
        ander andere alternatief ook bovendien anders alle goedkoper goedkoopste duurder duurste
        volgende tweede derde laatste beste nieuw nieuwe
    """,
    Cue.UNLIKE: "in_tegenstelling_tot in_plaats_van vergeleken_met dan",
    Cue.VERSUS: "vs tegenover",
    Cue.TOWARD: "naar",
    Cue.ALL: "alle beide allebei",
    Cue.RESPECTIVELY: "respectievelijk resp",
    Cue.OFFER: "raad aanbevelen adviseer gevonden we_hebben wij_hebben",
    Cue.ABOUT: "ongeveer circa ca rond bijna zo_n ruim afgerond",
    Cue.BELOW: "onder minder_dan tot maximaal hoogstens binnen uiterlijk",
    Cue.UP_TO: "maximaal",
    Cue.ABOVE: "boven meer_dan minstens minimaal na",
    Cue.RANGE: "tot tot_en_met t_m en of",
    Cue.UNTIL: "tot uiterlijk",
    Cue.OUT_OF: "van_de op uit",
    Cue.ENDING: "eindigend_op eindigt_op cijfers",
    Cue.EXAMPLE: "zoals bijvoorbeeld bijv voorbeeld formaat",
    Cue.REQUEST: "formaat vorm geef geven noem stuur een_datum een_nummer",
    Cue.NUMBERED: "optie stap keuze deel dag vraag tip punt",
    Cue.DOWN: "gedaald daling verlies onder rood schuld negatief minder",
    Cue.SEARCH: "gezocht zoekopdracht gecontroleerd tussen",
    Cue.SUM: "totaal totale samen som bij_elkaar opgeteld inclusief plus beide uitgegeven",
    Cue.DIFFERENCE: """
        verschil goedkoper duurder meer minder hoger lager langer korter extra bespaart besparing
        terug terugbetaling rest resterend resterende over blijft korting stijging daling nog
    """,
    Cue.THAN: "dan",
    Cue.MORE: "meer hoger duurder stijging gestegen",
    Cue.LESS: "minder lager goedkoper daling gedaald korting",
    Cue.PRODUCT: "elk elke per keer dubbel helft",
    Cue.PERIOD: "week wekelijks maand maandelijks jaar jaarlijks",
    Cue.MEAN: "gemiddeld gemiddelde",
    Cue.NEXT_DAY: "volgende_dag dag_erna dag_later",
    Cue.NIGHTS: "nacht nachten",
    Cue.FOUND: "gevonden er_zijn u_heeft u_hebt je_hebt",
    Cue.SOME: "hier_zijn eerste laatste volgende andere",
    Cue.OF_THEM: "zijn hebben daarvan",
    Cue.RESULTS: "resultaat resultaten artikel artikelen producten opties items",
    Cue.TALK: "dingen manieren mogelijkheden opties stappen vragen redenen punten gegevens",
    Cue.IN_STOCK: "op_voorraad beschikbaar leverbaar",
    Cue.SOLD_OUT: "uitverkocht volgeboekt",
}

_RELATIONS = RelationWords(
    degrees={
        "amount": "laagste laagst minste | lager minder | hoger meer | hoogste hoogst meeste",
        "size": "kleinste kleinst | kleiner | groter | grootste grootst",
        "price": """
            goedkoopste goedkoopst voordeligste | goedkoper voordeliger | duurder | duurste duurst
        """,
        "rating": """
            slechtst_beoordeelde | slechter_beoordeeld | beter_beoordeeld | best_beoordeelde
            best_beoordeeld
        """,
        "length": "kortste kortst | korter | langer | langste langst",
        "speed": "langzaamste | langzamer | sneller | snelste snelst",
        "distance": "dichtstbijzijnde | dichterbij | verder_weg | verste",
        "weight": "lichtste lichtst | lichter | zwaarder | zwaarste zwaarst",
        "warmth": "koudste | kouder | warmer | warmste",
        "time": "vroegste | eerder vroeger | later | nieuwste meest_recente",
        "turn": "volgende eerstvolgende | | | laatste",
    },
    roles={
        "rise": "gestegen steeg stijgt gegroeid verhoogd toegenomen",
        "fall": "gedaald daalde daalt verlaagd afgenomen",
        "up": "stijging",
        "down": "daling",
        "above": "boven",
        "below": "onder",
        "after": "na",
        "than": "dan",
        "since": "van vanaf",
        "to": "naar tot",
        "past": "vorige_maand vorig_jaar vorige_week voorheen",
        "steadily": "elke_maand elk_jaar elke_week",
        "rest": "de_andere de_rest",
        "all": "alle allemaal",
        "both": "beide allebei",
        "none": "geen_van geen_enkele",
        "only": "alleen enige",
        "absent": "er_zijn_geen er_is_geen zijn_er_geen u_heeft_geen u_hebt_geen je_hebt_geen",
        "unfound": "ik_heb_geen ik_zie_geen ik_vond_geen",
        "narrow": """
            tweede derde een_van op_een_na andere overige behalve zonder directe rechtstreekse
            daarvan van_de_twee
        """,
        "back": "terug terugreis retour gesloten",
        "has": "heeft hebben biedt",
        "own": "uw je jouw",
        "things": "optie opties artikel artikelen betaling betalingen",
        "filler": "momenteel nu veel iets gevonden",
        "idiom": "niet_alleen niet_meer",
        "qualify": "per gemiddeld samen sinds nieuwe bijna dus",
        "loose": "onder",
        "bound": "limiet grens budget doel gemiddelde",
        "inverse": "bespaart",
    },
)

_ACTIONS = ActionWords(
    own="ik_heb heb_ik",
    event="werd werden we_hebben wij_hebben hebben_we",
    state="is zijn bent staat",
    is_verb_far=True,
    fillers="succesvol zojuist ook",
    participle=r"(\w*ge\w{2,}?|(?:be|ver|ont|her)\w{2,}?)(?:d|t|en)",
    infix="ge",
    just_now="succesvol succes nu zojuist inmiddels gelukt",
    done="gelukt geregeld gedaan is_gelukt",
    hedges="meestal normaal altijd automatisch alleen binnen nadat voordat waarom worden wordt kan",
    setbacks="mislukt fout geweigerd",
    already="al reeds",
    long_ago="gisteren geleden vorige_week vorige_maand vorig_jaar eerder oorspronkelijk",
    about_reply="hieronder hierboven hier volgende overzicht tabel samenvatting concept fout",
    drafts="concept onderwerp sjabloon",
    yours="u uw je jouw jij",
    determiners="de het een mijn uw jouw deze dit",
    verbs={
        "create": "aanmaak aanmak",
        "make": "maak",
        "open": "open",
        "add": "toevoeg",
        "save": "opslag opsla vastleg",
        "book reserve": "boek reserve",
        "schedule": "plan inplan",
        "order buy": "bestel kocht koop",
        "register enrol": "aanmeld inschr registre",
        "cancel": "annule opzeg afzeg",
        "delete remove": "verwijder wist afmeld uitschr",
        "update change": "wijzig aanpas bijwerk verander corrige vervang ruil",
        "set": "instel zet",
        "move reschedule": "verplaats verzet omboek",
        "extend renew": "verleng vernieuw",
        "increase": "verhoog",
        "reduce": "verlaag",
        "reset": "reset",
        "send": "stuur verstuur verstur verzond verzend deel mail",
        "notify": "informe uitnodig",
        "pay": "betaal betal",
        "transfer": "overmaak overmak overboek",
        "refund credit": "terugbeta terugstort vergoed credite",
        "block freeze lock": "blokke bevr vergrendel",
        "disable turn": "deactive uitschakel uitzet",
        "pause stop": "pauze stop beeindig",
        "unblock unfreeze unlock": "deblokke ontgrendel",
        "enable turn": "active inschakel aanzet",
        "start": "start herstart",
        "forward escalate assign": "doorstu doorzet escale toewez toewijz meld doorgev",
        "approve": "goedkeur accepte",
        "reject": "afwez afwijz weiger",
        "close": "slot sluit",
        "submit": "indien aanvra plaats",
        "confirm": "bevestig",
        "complete": "daan regel verwerk uitvoer afrond voltooi doorvoer",
    },
    harmless="""
        controle check vond zocht opzocht bekek kek nakek zien lez bereken vergelek sorte filter
        begrep ontvang probe noem zegd selecte samenvat ophaal kreg note legen vestig
    """,
)

DUTCH = Language(
    code="nl",
    letters="éèëïöóá",
    function_words="""
        aan al als bij dan dat de deze die dit door een en er geen heb hebben hebt heeft het hier
        hoe hoeveel ik in is ja je jij jouw kan kunt maar met mijn na naar nee niet nog of om ons
        onze ook op per te tot u uit uw van voor waar wat we wij wordt worden zal ze zijn
    """,
    everyday_words="""
        aantal adres bedrag beste datum goed goedemorgen hallo levering meneer mevrouw naam nummer
        overzicht status tijd uur staat ligt
    """,
    everyday_endings="ing ingen heid tie lijk",
    abbreviations="dhr mevr bijv incl excl resp",
    apologies="excuses sorry_voor correctie",
    cues=_CUES,
    actions=_ACTIONS,
    relations=_RELATIONS,
    numerals=Numerals(
        cardinals=counted(
            "nul een twee drie vier vijf zes zeven acht negen tien elf twaalf dertien"
        )
        | counted("veertien vijftien zestien zeventien achttien negentien", 14)
        | counted("twintig dertig veertig vijftig zestig zeventig tachtig negentig", 20, 10)
        | {"honderd": 100, "duizend": 1000, "miljoen": 10**6, "miljard": 10**9},
        ordinals={"eerste": 1},
        ordinal_endings="e ste de",
        scales={10**3: "duizend", 10**6: "miljoen mln", 10**9: "miljard mld"},
        joint="en",
        point="komma",
        minus="min",
        are_compounds=True,
    ),
    calendar=Calendar(
        months="""
            januari/jan februari/feb maart/mrt april/apr mei juni/jun juli/jul augustus/aug
            september/sep/sept oktober/okt november/nov december/dec
        """,
        weekdays="maandag/ma dinsdag/di woensdag/wo donderdag/do vrijdag/vr zaterdag/za zondag/zo",
        days_from_today={-2: "eergisteren", -1: "gisteren", 0: "vandaag vanavond"}
        | {1: "morgen", 2: "overmorgen"},
        not_a_day="de_morgen elke_morgen",
        this="deze",
        next="volgende komende aanstaande",
        last="vorige afgelopen",
        before_day="op",
        before_month="in sinds tot van voor begin half eind",
        morning="'s_ochtends 's_morgens",
        evening="'s_middags 's_avonds",
        named_hours={0: "middernacht"},
        hours="uur u",
        at="om vanaf tot tussen en van voor na",
        minutes_before_hour={-30: "half", 15: "kwart_over", -15: "kwart_voor"},
    ),
    units={"degree": "graad graden"},
    not_units="in a d t ac ha mi kn",
    synonyms={
        "price": "prijs kost",
        "rating": "beoordeling sterren",
        "stock": "voorraad",
        "departure": "vertrek vertrekt",
        "arrival": "aankomst",
        "weight": "weegt",
        "total": "totaal",
        "tax": "belasting btw",
        "order": "bestelling bestellingen",
        "invoice": "factuur facturen",
        "parcel": "pakket pakketten",
        "appointment": "afspraak afspraken",
        "flight": "vlucht vluchten",
    },
    keys={
        "count": "aantal",
        "money": "prijs bedrag",
        "stock": "voorraad",
        "total": "totaal",
        "name": "naam",
        "unit": "eenheid",
        "error": "fout",
        "failure": "fout niet_gevonden",
        "none": "geen",
        "false": "nee",
        "origin": "van vertrek",
        "destination": "naar bestemming aankomst",
        "reads": "zoek zoeken haal",
    },
)
