"""Italian."""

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
    Cue.AND: "ed o oppure che contro invece_di poi",
    Cue.BUT: "ma mentre pero tuttavia anche_se tranne perche quindi",
    Cue.NOT: "non no nessun nessuna nessuno mai senza ne invece_di",
    Cue.IF: "se quando appena sconosciuto nessuna_informazione per_confermare confermi",
    Cue.CAN: "puo puoi posso potrebbe sarebbe deve devi desidera vuole vuoi per_favore",
    Cue.QUOTE: "budget richiesto richiesta indicato indicata menzionato cerca cerchi",
    Cue.YES: "si esatto confermo",
    Cue.COPULA: "e sono era erano stato stata gia ancora attualmente risulta",
    Cue.PAST: """
        era erano aveva prima precedente precedentemente originale vecchio vecchia invece_di
        annullato annullata
    """,
    Cue.CHANGE: "cambiare cambiato modificato modificata spostato",
    Cue.NOW: "ora adesso attualmente attuale",
    Cue.COURTESY: "aiutare aiutarla aiutarti grazie benvenuto",
    Cue.THE: "il lo la l i gli le suo sua tuo tua",
    Cue.A: "un uno una con",
    Cue.PRONOUN: "questo questa questi queste esso essa entrambi costa costano",
    Cue.OTHER: """
        altro altra altri altre alternativa anche inoltre tutti tutte piu_economico piu_caro
        prossimo prossima secondo seconda ultimo ultima migliore nuovo nuova
    """,
    Cue.UNLIKE: "a_differenza_di a_differenza_del invece_di invece_del rispetto_a rispetto_al",
    Cue.VERSUS: "vs contro",
    Cue.TOWARD: "verso",
    Cue.ALL: "tutti tutte entrambi entrambe",
    Cue.RESPECTIVELY: "rispettivamente",
    Cue.OFFER: "consiglio suggerisco propongo trovato abbiamo",
    Cue.ABOUT: "circa quasi intorno_a approssimativamente poco_piu_di poco_meno_di",
    Cue.BELOW: "meno_di sotto fino_a al_massimo inferiore_a entro prima_di prima_del prima_delle",
    Cue.UP_TO: "fino_a",
    Cue.ABOVE: "piu_di oltre sopra almeno superiore_a dopo",
    Cue.RANGE: "a al alle e o",
    Cue.UNTIL: "fino entro",
    Cue.OUT_OF: "su",
    Cue.ENDING: "termina_con finisce_con terminante_con finale cifre",
    Cue.EXAMPLE: "come ad_esempio per_esempio es esempio formato",
    Cue.REQUEST: "formato forma indichi indica inserisca inserisci fornisca una_data un_numero",
    Cue.NUMBERED: "opzione passo passaggio alternativa parte giorno domanda punto",
    Cue.DOWN: "calo sceso scesa perdita sotto scoperto debito negativo meno",
    Cue.SEARCH: "cercato ricerca controllato tra",
    Cue.SUM: "totale somma insieme in_tutto complessivo complessivamente compreso entrambi speso",
    Cue.DIFFERENCE: """
        differenza piu meno aggiuntivo extra risparmio risparmia risparmi rimborso resto restano
        resta restanti residuo rimane rimangono manca mancano sconto aumento calo dopo
    """,
    Cue.THAN: "rispetto",
    Cue.MORE: "in_piu aumento aumentato",
    Cue.LESS: "meno calo sconto risparmio",
    Cue.PRODUCT: "ciascuno ciascuna ogni volte l_uno doppio meta",
    Cue.PERIOD: "settimana mese mensile anno annuo annuale",
    Cue.MEAN: "media medio",
    Cue.NEXT_DAY: "giorno_dopo giorno_successivo indomani",
    Cue.NIGHTS: "notte notti",
    Cue.FOUND: "trovato ci_sono risultano",
    Cue.SOME: "ecco primi prime ultimi ultime prossimi altri altre",
    Cue.OF_THEM: "sono hanno di_questi",
    Cue.RESULTS: "risultato risultati articolo articoli prodotti opzioni elementi offerte",
    Cue.TALK: "cose modi possibilita opzioni passaggi domande motivi punti dati",
    Cue.IN_STOCK: "in_magazzino disponibile disponibili",
    Cue.SOLD_OUT: "esaurito esaurita esauriti esaurite",
}

_RELATIONS = RelationWords(
    degrees={
        "amount": """
            piu_bass- minore | piu_bass- meno | piu_alt- piu | piu_alt- maggiore piu_vendut-
        """,
        "size": "piu_piccol- = piu_grande",
        "price": "piu_economic- meno_car- meno_costos- piu_conveniente = piu_car- piu_costos-",
        "rating": "peggio_valutat- = meglio_valutat- piu_votat-",
        "length": "piu_breve piu_cort- = piu_lung-",
        "speed": "piu_lent- = piu_veloce piu_rapid-",
        "distance": "piu_vicin- = piu_lontan-",
        "weight": "piu_legger- = piu_pesante",
        "warmth": "piu_fredd- = piu_cald-",
        "time": "piu_presto = piu_tardi piu_recente",
        "turn": "prossim- | | | ultim-",
    },
    roles={
        "rise": "aumentat- salit- cresciut- in_aumento",
        "fall": "diminuit- sces- calat- in_calo",
        "up": "aumento",
        "down": "calo",
        "above": "sopra supera",
        "below": "sotto",
        "before": "prima",
        "after": "dopo",
        "than": "di del della dell dello dei delle che rispetto",
        "since": "da dal dalle",
        "to": "a al alle ad verso",
        "past": "mese_scorso anno_scorso settimana_scorsa precedente",
        "steadily": "ogni_mese ogni_anno ogni_settimana",
        "rest": "gli_altri degli_altri le_altre altri_due",
        "all": "tutti tutte",
        "both": "entrambi entrambe",
        "none": "nessuno nessuna_delle",
        "only": "solo soltanto unic-",
        "absent": "non_ci_sono non_c_e non_risultano non_hai non_ha_nessun non_ha_nessuna",
        "unfound": "non_ho_trovato non_vedo",
        "narrow": "second- terz- uno_dei una_delle altr- tranne senza dirett- dei_due delle_due",
        "back": "ritorno indietro chiuso",
        "has": "ha hanno offre",
        "own": "tuo tua tuoi tue suo sua",
        "things": "opzione opzioni articolo articoli pagamento pagamenti",
        "filler": "attualmente molto poco nessun nessuna",
        "idiom": "al_piu_presto non_solo",
        "qualify": "tra fra ogni media insieme nuov- quasi quindi",
        "bound": "budget",
        "inverse": "risparmia risparmi",
    },
    endings="o a i e",
)

_ACTIONS = ActionWords(
    own="ho",
    event="e_stato e_stata sono_stati sono_state sei_stato sei_stata abbiamo",
    state="e sono sei risulta",
    fillers="gia anche appena ora correttamente quindi stato stata provveduto a ad",
    participle=r"(\w{2,}?)(?:(?:at|ut|it|ss|tt|rt|nt|us|es)[oaie]|[aei]re)",
    just_now="successo correttamente ora adesso appena fatto",
    done="fatto tutto_fatto ecco_fatto",
    relatives="che cui",
    hedges="solitamente normalmente sempre automaticamente solo entro dopo prima",
    complements="che se",
    setbacks="fallito fallita errore rifiutato rifiutata",
    already="gia",
    long_ago="ieri fa settimana_scorsa mese_scorso anno_scorso precedentemente originariamente",
    about_reply="sotto sopra seguito ecco tabella riepilogo bozza errore",
    drafts="bozza oggetto modello",
    yours="suo sua suoi sue tuo tua tuoi tue ti sei",
    determiners="il lo la i gli le un una mio mia suo sua tuo tua questo questa",
    verbs={
        "create": "crea gener",
        "open": "apert apri",
        "add": "aggiun inser",
        "save": "salv",
        "book reserve": "prenot riserv",
        "schedule": "programm fiss pianific",
        "order buy": "ordin acquist compra",
        "register enrol": "registr iscri",
        "cancel": "annull cancell disd",
        "delete remove": "elimin rimoss rimuov",
        "update change": "aggiorn modific cambi corrett corregg sostitu",
        "set": "impost configur",
        "move reschedule": "spost riprogramm posticip anticip rinvi",
        "extend renew": "rinnov prolung prorog estes",
        "increase": "aument alz",
        "reduce": "ridott riduc abbass",
        "reset": "reimpost",
        "send": "invi mand spedi condivi pubblic",
        "notify": "notific avvis invit",
        "pay": "pag",
        "transfer": "trasfer bonific",
        "refund credit": "rimbors accredit",
        "block freeze lock": "blocc congel",
        "disable turn": "disattiv spent spegn",
        "pause stop": "sospe ferm interr",
        "unblock unfreeze unlock": "sblocc",
        "enable turn": "attiv acces accend riattiv abilit",
        "start": "avvi riavvi",
        "forward escalate assign": "inoltr assegn segnal",
        "approve": "approv accett",
        "reject": "rifiut respin",
        "close": "chius chiud",
        "submit": "richie present",
        "confirm": "conferm",
        "complete": "fatt effettu esegu complet elabor applic emess dispost",
    },
    harmless="""
        controll verific trov cerc consult guard vist lett elenc calcol confront filtr capit ricev
        prov tent menzion dett indic notat selezion riassun inclu identific individu potut avut
        analizz recuper situ sbagli riscontr
    """,
)

ITALIAN = Language(
    code="it",
    letters="àèéìòù",
    function_words="""
        a ad agli ai al alla alle anche che ci come con d da dal dalla degli dei del dell della
        delle di e ecco ed gli ha hai hanno ho i il in l la le lei lo ma mi ne nel nella non o per
        piu posso puo qual quanto questa questo se si sono su sua sue sul sulla suo suoi ti tra tua
        tuo un una uno
    """,
    everyday_words="""
        buongiorno certo ciao consegna data dettagli gentile importo indirizzo nome nota numero
        orario quantita riepilogo signor signora spedizione
    """,
    everyday_endings="zione zioni sione ita mente mento menti ato ata",
    abbreviations="sig dott ecc es",
    apologies="scusi scusa mi_scuso correzione",
    cues=_CUES,
    actions=_ACTIONS,
    relations=_RELATIONS,
    numerals=Numerals(
        cardinals=counted("zero un/uno/una due tre quattro cinque sei sette otto nove dieci undici")
        | counted("dodici tredici quattordici quindici sedici diciassette diciotto diciannove", 12)
        | counted("venti/vent trenta/trent quaranta/quarant cinquanta/cinquant", 20, 10)
        | counted("sessanta/sessant settanta/settant ottanta/ottant novanta/novant", 60, 10)
        | {"cento": 100, "mille": 1000, "mila": 1000, "milione": 10**6, "milioni": 10**6},
        ordinals={"primo": 1},
        ordinal_endings="°",
        scales={10**3: "mila", 10**6: "milione milioni mln", 10**9: "miliardo miliardi mld"},
        joint="e",
        point="virgola",
        minus="meno",
        are_compounds=True,
        also_words="sei",
    ),
    calendar=Calendar(
        months="""
            gennaio/gen febbraio/feb marzo/mar aprile/apr maggio/mag giugno/giu luglio/lug
            agosto/ago settembre/set ottobre/ott novembre/nov dicembre/dic
        """,
        weekdays="""
            lunedi/lun martedi/mar mercoledi/mer giovedi/gio venerdi/ven sabato/sab domenica/dom
        """,
        days_from_today={-1: "ieri", 0: "oggi stasera", 1: "domani", 2: "dopodomani"},
        this="questo questa",
        next="prossimo prossima",
        last="scorso scorsa",
        fillers="di del",
        before_day="il dal al",
        before_month="a ad in di da per inizio fine",
        morning="del_mattino di_mattina",
        evening="del_pomeriggio di_sera",
        named_hours={12: "mezzogiorno", 0: "mezzanotte"},
        at="alle dalle le ore",
        at_alone="alle dalle alle_ore",
        minutes_after_hour={30: "e_mezza e_mezzo", 15: "e_un_quarto", -15: "meno_un_quarto"},
    ),
    units={"degree": "grado gradi", "cent": "centesimi", "USD CAD AUD": "dollaro dollari"},
    not_units="in a d t ac ha mi kn",
    synonyms={
        "price": "prezzo costa costano",
        "rating": "valutazione stelle",
        "departure": "partenza parte",
        "arrival": "arrivo arriva",
        "total": "totale",
        "fee": "commissione",
        "tax": "imposta tassa",
        "order": "ordine ordini",
        "invoice": "fattura fatture",
        "bill": "bolletta bollette",
        "due": "scadenza scade",
        "appointment": "appuntamento appuntamenti",
        "flight": "volo voli",
    },
    keys={
        "count": "quantita",
        "money": "prezzo importo",
        "total": "totale",
        "name": "nome titolo",
        "unit": "valuta unita",
        "minor": "centesimi",
        "error": "errore",
        "failure": "errore non_trovato",
        "none": "nessun nessuna",
        "origin": "partenza",
        "destination": "destinazione arrivo",
        "reads": "cerca ottieni elenca",
    },
)
