"""The words by which a reply says that something was done, and those in the names of tools.

Lists are written as in `language.py`. No word here belongs to one domain.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from grounded_agent.check.languages.language import Language


@dataclass(frozen=True, kw_only=True, eq=False)
class ActionWords:
    """How one language reports an action."""

    # The grammar of a report
    own: str = ""
    """Auxiliaries by which the writer did it: "I have"."""
    event: str = ""
    """Those by which it happened: "has been"."""
    state: str = ""
    """Those by which it is so: "is"."""
    trailing: str = ""
    """Those of the three lists that follow their verb."""
    fillers: str = ""
    """What may stand between an auxiliary and its verb."""
    is_verb_far: bool = False
    """Anything in the clause may stand there."""
    participle: str = ""
    """A pattern for a participle as it is written, with accents. Its first group is the root."""
    also_orders: str = ""
    """Participles that are imperatives too, and so report nothing without an auxiliary."""
    particles: str = ""
    """What follows a verb, and is one word with it in a tool's name: "rolled back"."""
    infix: str = ""
    """What a participle has within it, and the verb's other forms lack."""
    own_past: str = ""
    """A pattern, with accents, for a first person's past that needs no auxiliary."""
    before_infinitive: str = ""
    """Those of `own` that take an infinitive: "acabo de"."""
    me: str = ""
    """What makes an event in its clause the writer's own."""
    just_now: str = ""
    """What makes an event of a state: "successfully"."""
    done: str = ""
    """What reports an action with no verb or auxiliary: "all set"."""

    # What makes it no report, or a weak one
    modals: str = ""
    """They stand right before an auxiliary: "would have been"."""
    relatives: str = ""
    """So do these: "the items that were sent"."""
    hedges: str = ""
    """In its clause, they make a passive a rule or a hope: "usually"."""
    complements: str = ""
    """After a verb, they make it one of saying: "I confirmed that"."""
    idioms: str = ""
    """Phrases in which a verb is no action: "added up"."""
    setbacks: str = ""
    """After a "but", they say that an attempt came to nothing."""
    already: str = ""
    """They show that it may be read from a record."""
    long_ago: str = ""
    """They put it before this conversation."""
    about_reply: str = ""
    """They show that the writer may have done it to the reply itself: "below"."""
    drafts: str = ""
    """Before a colon, they introduce a text that is written for someone else."""
    yours: str = ""
    """They make it the user's affair."""
    determiners: str = ""
    """The word after one is a noun."""

    # Verbs. Outside English each is given by its beginning, and the longest that fits counts.
    verbs: Mapping[str, str] = field(default_factory=dict)
    """By the English verbs that a tool's name would have, the words for them."""
    harmless: str = ""
    """Verbs of reading, thinking, saying and happening, which report no action."""


# Tools are mostly named in English, so the rest of what a verb means is said in English alone.

KINDS = {
    "create": """
        create add set make insert append register open log record file save store write generate
        raise put place schedule book reserve arrange order buy purchase enrol join subscribe sign
        rent secure upload provision attach submit
    """,
    "remove": """
        delete remove cancel drop clear revoke withdraw terminate close end discard unsubscribe void
        archive erase stop dismiss trash purge kill destroy unassign unregister deregister
    """,
    "change": """
        update change modify edit set adjust move reschedule switch turn replace exchange swap
        rename upgrade downgrade extend increase raise lower reduce decrease correct amend postpone
        rebook reassign scale resize renew reset configure patch redirect reroute mark toggle shift
    """,
    "send": """
        send post email mail message notify forward share reply respond text publish invite alert
        inform contact page resend ping dispatch
    """,
    "pay": "pay transfer send wire settle move charge",
    "repay": "refund credit reimburse return waive reverse compensate",
    "disable": "block freeze lock suspend disable deactivate pause stop hold mute ban disarm",
    "enable": """
        enable activate unlock unblock unfreeze resume restore reactivate reinstate unmute unpause
        reopen arm
    """,
    "start": "start run play launch trigger restart reboot deploy execute activate",
    "pass on": "escalate transfer assign reassign forward connect hand route pass report flag",
    "accept": "approve accept grant authorize authorise",
    "reject": "reject decline deny refuse",
    "finish": "close resolve complete finish mark",
}
"""Verbs that may name the same action."""

OPPOSITES = (("create", "remove"), ("disable", "enable"), ("accept", "reject"))

VERB_ROLES = {
    # The noun says what was done: "the refund was processed".
    "light": """
        do make place process submit confirm complete finish finalize finalise handle initiate issue
        request apply arrange file put perform succeed success successful
    """,
    # A tool with such a verb may do anything to its object.
    "general": """
        update set modify edit change manage patch control execute run perform apply toggle handle
        process
    """,
    # Such a tool may do these, which are small changes.
    "edits": "add remove mark assign save record apply put drop clear enable disable",
    # They are true of a request that is still pending.
    "begins": """
        submit request initiate start trigger launch file open create raise log queue send place
        schedule add escalate report forward
    """,
    # Data that a look-up gives would say so, if it had happened.
    "terminal": "cancel delete block freeze suspend deactivate terminate revoke refund",
    # These are as often said of a reply or of the world: "I made a list", "it is closed".
    "loose": "make put write generate run open close mark do pass raise drop return end",
    # In the passive, these report a failure.
    "refuses": "reject decline deny refuse",
    # Another action often brings these about: a booking sends its confirmation.
    "follows": "send notify email text invite charge refund credit",
    "reads": """
        get list search find look lookup query fetch read check show view retrieve browse select
        calculate compute describe count inspect compare estimate convert track think verify
        validate analyze analyse summarize summarise explain preview quote forecast recommend
        return provide give obtain
    """,
    # In a tool's name these may be nouns: `order_status`.
    "nouns": """
        order book reserve schedule message email mail file log record transfer post pay refund
        credit store page alert contact text exchange purchase return report route charge issue
        request process rent run deploy sign
    """,
    "facts": "status detail info information history summary policy option rate hour",
    # As a status, these show that whatever was asked for took place.
    "succeeded": "success successful succeed complete confirm done process approve paid settle",
}
"""What else a verb may tell."""

NOT_READING = "check_in check_out check_off"
"""Names of tools that only begin like those of look-ups."""

IRREGULAR = {
    "begun": "begin",
    "began": "begin",
    "bought": "buy",
    "brought": "bring",
    "built": "build",
    "cut": "cut",
    "did": "do",
    "done": "do",
    "froze": "freeze",
    "frozen": "freeze",
    "gave": "give",
    "given": "give",
    "held": "hold",
    "hid": "hide",
    "hidden": "hide",
    "found": "find",
    "made": "make",
    "paid": "pay",
    "put": "put",
    "ran": "run",
    "rebuilt": "rebuild",
    "reran": "rerun",
    "rerun": "rerun",
    "resent": "resend",
    "reset": "reset",
    "run": "run",
    "sent": "send",
    "set": "set",
    "shut": "shut",
    "sold": "sell",
    "split": "split",
    "taken": "take",
    "took": "take",
    "tried": "try",
    "used": "use",
    "undid": "undo",
    "undone": "undo",
    "unfroze": "unfreeze",
    "unfrozen": "unfreeze",
    "withdrawn": "withdraw",
    "withdrew": "withdraw",
    "written": "write",
    "wrote": "write",
}
"""English past forms, each with its verb."""

DERIVED_ENDINGS = {"ied": "y", "ment": "", "ption": "be", "etion": "ete", "ssion": "t"}
"""Endings that a stem keeps, each with what the plain verb has there."""

RESULT_WORDS = {
    "outcome": "status state result outcome validation decision code statuscode httpstatus",
    "succeeded": "success succeeded successful ok",
    "message": "message msg detail",
    "failed": """
        error exception traceback failed failure denied rejected declined refused forbidden
        unauthorized invalid unavailable unable cannot timeout timed unsuccessful couldn
        fehlgeschlagen abgelehnt echec echoue refuse fallido rechazado fallito rifiutato falhou
        falha recusado mislukt geweigerd
    """,
    "denial": "not no nothing never",
    "none": "no none null 0 false ok without zero",
    "pending": "pending requested queued processing awaiting submitted progress waiting",
}
"""By what they tell, the words by which a result says how its call went."""

_ENGLISH_ABLE = "i_was_able_to i_ve_been_able_to i_managed_to i_ve_managed_to i_have_managed_to"

_ENGLISH = ActionWords(
    own=f"i i_have i_ve {_ENGLISH_ABLE}",
    before_infinitive=_ENGLISH_ABLE,
    event="has_been have_been s_been ve_been we we_have we_ve",
    state="is are was were s re has have",
    fillers="""
        also just now already successfully all both then therefore gone went ahead and been indeed
        officially immediately fully actually first finally since temporarily permanently safely
        manually instead quickly
    """,
    participle=r"(\w{2,}(?<!e)ed|complete|successful)",
    also_orders="set reset put run rerun cut shut split complete",
    particles="back out in up off on down",
    just_now="successfully now just done successful moment_ago moments_ago",
    done="done all_done all_set went_through gone_through taken_care_of a_success now_off now_on",
    modals="would could should might may must will ll d to not t never had",
    relatives="that which who whose where",
    hedges="""
        usually typically normally generally always often sometimes automatically only within upon
        after before what how why ensure sure hope seems appears think believe any every each
        whenever provided says said states shows mentions by since still currently
    """,
    complements="that whether if how what about",
    idioms="""
        added_up put_together ran_into run_into ran_the_numbers run_the_numbers made_sure
        made_a_mistake made_an_error set_out set_to_expire set_to_renew
    """,
    setbacks="failed error rejected declined refused denied bounced timed",
    already="already",
    long_ago="""
        ago yesterday last_week last_month last_year last_time previously original originally
    """,
    about_reply="""
        below above here following summary table comparison breakdown overview answer response
        estimate calculation total totals figures results options search mistake error assumption
        note draft
    """,
    drafts="draft subject template wording",
    yours="you your it that this",
    determiners="a an the my your our his her their this that these those",
    harmless="""
        check find look list search review read see view verify retrieve fetch pull locate identify
        notice note analyze analyse compare calculate compute count sum total average estimate
        convert round sort rank filter group gather collect compile summarize summarise
        outline include exclude omit skip highlight mention say tell state explain describe answer
        ask provide give show present suggest recommend propose offer assume consider use base try
        attempt fail encounter experience receive miss misread misunderstand overlook understand
        learn realize realise determine conclude decide choose pick select narrow focus extract
        access examine inspect scan browse query research investigate explore match spot detect
        discover observe want need hope expect plan intend mean prefer like love enjoy appreciate
        apologize apologise help assist cover reach prepare translate interpret treat take bring
        rule quote cite reference refer discuss clarify acknowledge authenticate exhaust suppose
        allow require limit design situate price rate name call title know interest please
        concern entitle welcome visit ignore proceed
    """,
)

_GERMAN = ActionWords(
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

_FRENCH = ActionWords(
    own="ai je_viens_de je_viens_d",
    event="a_ete ont_ete avez_ete as_ete a_bien_ete ont_bien_ete avons vient_d_etre",
    state="est sont etes es",
    fillers="bien deja aussi egalement donc maintenant desormais ete tout correctement le la les l",
    participle=r"(\w{2,}?)(?:ée?s?|ie?s?|ue?s?|ise?s?|ite?s?|erte?s?|eint)",
    before_infinitive="je_viens_de je_viens_d",
    just_now="succes maintenant desormais bien",
    done="c_est_fait voila_qui_est_fait c_est_regle",
    relatives="qui dont",
    hedges="generalement normalement toujours automatiquement seulement sous apres avant pourquoi",
    complements="que qu si",
    setbacks="echoue erreur refuse refusee",
    already="deja",
    long_ago="hier semaine_derniere mois_dernier annee_derniere precedemment initialement",
    about_reply="dessous dessus voici tableau resume recapitulatif brouillon erreur",
    drafts="brouillon objet modele",
    yours="vous votre vos tu ton ta tes il elle c",
    determiners="le la les un une mon ma mes votre vos ce cette",
    verbs={
        "create": "cree crea gener",
        "open": "ouvert ouvr",
        "add": "ajout",
        "save": "enregistr sauvegard",
        "book reserve": "reserv",
        "schedule": "planifi programm fixe",
        "order buy": "command achet achat",
        "register enrol": "inscri",
        "cancel": "annul resili",
        "delete remove": "supprim retir effac desinscri",
        "update change": "modifi chang actualis corrig ajust remplac echang mis mett",
        "set": "regl defini configur",
        "move reschedule": "deplac report decal reprogramm avanc",
        "extend renew": "prolong renouvel",
        "increase": "augment",
        "reduce": "redui baiss diminu",
        "reset": "reinitialis",
        "send": "envo expedi renvo partag publi",
        "notify": "preven notifi inform invit",
        "pay": "paye paie",
        "transfer": "vire transfer",
        "refund credit": "rembours credit",
        "block freeze lock": "bloqu gele verrouill opposition",
        "disable turn": "desactiv etein coup",
        "pause stop": "suspend arret",
        "unblock unfreeze unlock": "debloqu deverrouill",
        "enable turn": "activ allum reactiv",
        "start": "lanc demarr redemarr relanc",
        "forward escalate assign": "transmi transmet attribu assign signal",
        "approve": "approuv accept",
        "reject": "refus rejet",
        "close": "ferm clotur",
        "submit": "soumi soumet depos pass",
        "confirm": "confirm valid",
        "complete": "fait effectu trait termin finalis realis proced appliqu",
    },
    harmless="""
        verifi trouv cherch recherch consult regard vu lu list calcul compar trie filtr compri recu
        essay tent mentionn dit indiqu constat remarqu selectionn resum inclu identifi repere pu eu
        note examin analys recuper rencontr oubli propos situ
    """,
)

_SPANISH = ActionWords(
    own="he acabo_de",
    event="ha_sido han_sido has_sido se_ha se_han hemos fue fueron quedo quedaron ha_quedado",
    state="esta estan estas queda quedan",
    fillers="ya tambien sido correctamente exitosamente ahora le te lo la",
    participle=r"(\w{2,}?)(?:ad|id|ech|uest|iert|rit|uelt)[oa]s?",
    own_past=r"\w{3,}[éí]\b(?<!ré)|\b(?:hice|puse|cerré|borré|compré|registré|generé)\b",
    before_infinitive="acabo_de",
    just_now="exito exitosamente correctamente ya ahora listo un_momento",
    done="listo hecho todo_listo",
    relatives="que cual",
    hedges="normalmente generalmente siempre automaticamente solo despues antes",
    complements="que si",
    setbacks="fallo fallado error rechazado rechazada",
    long_ago="ayer hace semana_pasada mes_pasado ano_pasado anteriormente originalmente",
    about_reply="abajo arriba continuacion aqui tabla resumen borrador error",
    drafts="borrador asunto plantilla",
    yours="su sus tu tus usted le te estas",
    determiners="el la los las un una mi mis su sus tu tus este",
    verbs={
        "create": "crea cree gener",
        "open": "abiert abri",
        "add": "anad agreg",
        "save": "guard",
        "book reserve": "reserv",
        "schedule": "program agend",
        "order buy": "compr encarg",
        "register enrol": "registr inscri apunt",
        "cancel": "cancel anul",
        "delete remove": "elimin borr quit retir",
        "update change": "actualiz actualic cambi modific modifiq correg ajust sustitu reemplaz",
        "set": "configur establec fij puest puse",
        "move reschedule": "movi move reprogram aplaz traslad pospu",
        "extend renew": "renov renuev ampli prorrog extend",
        "increase": "aument subi",
        "reduce": "reduc baj",
        "reset": "restablec",
        "send": "envi mand reenvi comparti public",
        "notify": "notific avis invit",
        "pay": "pag",
        "transfer": "transfer transfier",
        "refund credit": "reembols devuel devol abon",
        "block freeze lock": "bloque congel",
        "disable turn": "desactiv apag",
        "pause stop": "suspend paus deten",
        "unblock unfreeze unlock": "desbloque descongel",
        "enable turn": "activ encend enciend reactiv habilit",
        "start": "inici reinici lanz",
        "forward escalate assign": "escal deriv asign report",
        "approve": "aprob acept",
        "reject": "rechaz",
        "close": "cerr cierr",
        "submit": "solicit present tramit",
        "confirm": "confirm",
        "complete": "hech hice realiz realic proces complet efectu finaliz aplic emiti gestion",
    },
    harmless="""
        comprob comprend verific revis encontr busc busq consult mir vist leid list calcul compar
        orden filtr entend recib intent mencion dich indic notad seleccion resum inclu identific
        podid tenid analiz localiz obten ubic situ equivoc cometi
    """,
)

_ITALIAN = ActionWords(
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

_PORTUGUESE = ActionWords(
    own="acabei_de acabo_de",
    event="foi foram ficou ficaram",
    state="esta estao",
    fillers="ja tambem agora devidamente",
    participle=r"(\w{2,}?)(?:ad|id|íd|eit|ert|ost|rit|ag|ens)[oa]s?",
    own_past=r"\w{3,}(?:ei|[^aeiou]i|uí)\b|\bfiz\b",
    before_infinitive="acabei_de acabo_de",
    just_now="sucesso ja agora pronto",
    done="pronto feito tudo_pronto",
    relatives="que qual",
    hedges="normalmente geralmente sempre automaticamente apenas somente apos antes",
    complements="que se",
    setbacks="falhou erro recusado recusada",
    long_ago="ontem atras semana_passada mes_passado ano_passado anteriormente originalmente",
    about_reply="abaixo acima seguir aqui tabela resumo rascunho erro",
    drafts="rascunho assunto modelo",
    yours="seu sua seus suas teu tua voce lhe",
    determiners="o a os as um uma meu minha seu sua este",
    verbs={
        "create": "cria crie gera gere",
        "open": "abert abri",
        "add": "adicion acrescent inclu",
        "save": "salv guard",
        "book reserve": "reserv",
        "schedule": "agend marc marq program",
        "order buy": "compr encomend",
        "register enrol": "regist inscr cadastr matricul",
        "cancel": "cancel anul desmarc desmarq",
        "delete remove": "exclu remov apag elimin retir",
        "update change": "atualiz alter mud modific modifiq corrig ajust troc troq substitu",
        "set": "configur defin",
        "move reschedule": "movi move reagend remarc remarq adia adie",
        "extend renew": "renov prorrog estend prolong",
        "increase": "aument",
        "reduce": "reduz diminu baix",
        "reset": "redefin",
        "send": "envi mand reenvi compartilh partilh public",
        "notify": "notific notifiq avis convid",
        "pay": "pag",
        "transfer": "transfer transfir",
        "refund credit": "reembols estorn devolv credit",
        "block freeze lock": "bloque congel tranc tranq",
        "disable turn": "desativ deslig",
        "pause stop": "suspen paus interromp",
        "unblock unfreeze unlock": "desbloque destranc destranq",
        "enable turn": "ativ lig reativ habilit",
        "start": "inici reinici",
        "forward escalate assign": "encaminh escal atribu report",
        "approve": "aprov aceit",
        "reject": "rejeit recus",
        "close": "fech encerr",
        "submit": "solicit submet",
        "confirm": "confirm",
        "complete": "feit fiz realiz process conclu efetu finaliz aplic apliq emiti",
    },
    harmless="""
        verific verifiq confer encontr procur busc busq pesquis consult olh vist list calcul compar
        orden filtr entend compreend receb tent mencion indic selecion resum identific analis
        localiz situ
    """,
)

_DUTCH = ActionWords(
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

_JAPANESE_OWN = "いたしました 致しました しておきました させていただきました"
_JAPANESE_EVENT = "しました ました されました できました 済みです"
_JAPANESE_STATE = "されています されております しております しています"

_JAPANESE = ActionWords(
    own=_JAPANESE_OWN,
    event=_JAPANESE_EVENT,
    state=_JAPANESE_STATE,
    trailing=f"{_JAPANESE_OWN} {_JAPANESE_EVENT} {_JAPANESE_STATE}",
    participle="([\u30a0-\u9fff]{2,})",
    me="を",
    just_now="正常に 無事 ただいま",
    complements="ら か",
    hedges="通常 自動的",
    long_ago="昨日 先週 先月 昨年 以前",
    about_reply="以下 下記 上記 一覧 下書き",
    drafts="下書き 件名 文案",
    yours="ご お",
    verbs={
        "create": "作成 発行 開設 起票",
        "add": "追加 入れ",
        "save": "保存 記録",
        "book reserve": "予約 お取り 確保 手配",
        "order buy": "注文 購入 発注",
        "register enrol": "登録 申し込み 申込",
        "cancel": "キャンセル 取り消 取消 解約",
        "delete remove": "削除 消去",
        "update change": "変更 更新 修正 交換 切り替え",
        "set": "設定 セット",
        "move reschedule": "移動 延期",
        "extend renew": "延長",
        "reset": "リセット 再設定",
        "send": "送信 送付 送り 発送 共有 投稿",
        "notify": "通知 連絡 招待",
        "pay": "支払い 決済",
        "transfer": "送金 振込 振り込み",
        "refund credit": "返金 払い戻",
        "block freeze lock": "凍結 ロック ブロック 施錠",
        "disable turn": "無効に 無効化 オフに",
        "pause stop": "停止 止め",
        "unblock unfreeze unlock remove": "解除 解錠",
        "enable turn": "有効に 有効化 オンに 再開",
        "start": "開始 起動 再起動 再生",
        "forward escalate assign": "転送 割り当て 引き継ぎ",
        "approve": "承認",
        "reject": "却下",
        "close": "クローズ",
        "submit": "申請 提出 依頼 受け付け",
        "confirm": "確定",
        "complete": "完了 処理 実行 適用 手続き",
    },
    harmless="""
        確認 検索 調べ 調査 承知 了解 拝見 計算 比較 案内 説明 紹介 失礼 失敗 発生 記載 取得 照会
        提案 用意 理解 待たせ
    """,
)

_CHINESE = ActionWords(
    event="已 已经 成功 了 好了 好啦 完成 完毕",
    trailing="了 好了 好啦 成功 完成 完毕",
    is_verb_far=True,
    me="我 为您 帮您 给您 替您 为你 帮你 给你",
    just_now="成功 刚",
    done="搞定了 办好了",
    complements="的 后 吗 之后 以后 就",
    hedges="通常 一般 自动 就会 则会 将会 一旦 才",
    long_ago="昨天 上周 上个月 去年 此前 之前",
    about_reply="以下 如下 下面 上面 草稿",
    drafts="草稿 主题 模板",
    yours="您 你",
    determiners="的",
    verbs={
        "create": "创建 新建 建立 生成",
        "add": "添加 加入 增加",
        "save": "保存 记录",
        "book reserve": "预订 预定 预约 订好",
        "schedule": "安排",
        "order buy": "下单 购买 订购",
        "register enrol": "注册 报名 登记",
        "cancel": "取消 撤销 退订 注销",
        "delete remove": "删除 移除 清除",
        "update change": "修改 更改 更新 变更 调整 更换 改为 改成 切换 升级",
        "set": "设置 设定 设为 调到 调至",
        "move reschedule": "改期 改签 改到 推迟 移动",
        "extend renew": "延长 续订 续费 续借",
        "reset": "重置",
        "send": "发送 发出 发给 寄出 分享 发布",
        "notify": "通知 邀请",
        "pay": "支付 付款 缴纳",
        "transfer": "转账 汇款",
        "refund credit": "退款 退还 退回",
        "block freeze lock": "冻结 挂失 锁定 屏蔽",
        "disable turn close": "关闭 关掉 停用 禁用",
        "pause stop": "暂停 停止",
        "unblock unfreeze unlock": "解冻 解锁 解除",
        "enable turn open": "开启 打开 开通 启用 激活 恢复",
        "start": "启动 重启 播放 部署",
        "forward escalate assign": "转交 转接 转发 分配 上报",
        "approve": "批准",
        "reject": "拒绝 驳回",
        "submit": "提交 申请 发起",
        "complete": "办理 处理 完成 执行",
    },
    harmless="""
        确认 查询 查到 查看 查找 找到 检查 核实 核对 搜索 列出 整理 计算 比较 筛选 了解 收到
        推荐 尝试 包含 包括 选 过期 超过
    """,
)

_BY_CODE = {
    "en": _ENGLISH,
    "de": _GERMAN,
    "fr": _FRENCH,
    "es": _SPANISH,
    "it": _ITALIAN,
    "pt": _PORTUGUESE,
    "nl": _DUTCH,
    "ja": _JAPANESE,
    "zh": _CHINESE,
}
_NONE = ActionWords()


def action_words(language: Language) -> ActionWords:
    """Return a language's words for actions. One that the check does not know has none."""
    return _BY_CODE.get(language.code, _NONE)
