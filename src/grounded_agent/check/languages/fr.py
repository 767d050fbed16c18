"""French."""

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
    Cue.AND: "et ou que contre au_lieu_de puis",
    Cue.BUT: "mais tandis_que alors_que cependant toutefois pourtant sauf car",
    Cue.NOT: "ne n pas aucun aucune jamais sans ni non au_lieu_de",
    Cue.IF: "si s_il lorsque quand des_que inconnu aucune_information veuillez_confirmer",
    Cue.CAN: "peut peux pouvez pourrait pourrez serait devez doit souhaitez voulez veuillez",
    Cue.QUOTE: "budget demande demandee souhaite souhaitee indique mentionne souhaitez cherchez",
    Cue.YES: "oui exactement",
    Cue.COPULA: "est sont etait etaient ete deja toujours actuellement",
    Cue.PAST: """
        etait etaient avait avant auparavant ancien ancienne initial initialement precedent
        precedente au_lieu_de annule passe
    """,
    Cue.CHANGE: "changer modifier modifie deplace",
    Cue.NOW: "maintenant actuellement actuel actuelle desormais",
    Cue.COURTESY: "aider merci bienvenue faire_pour",
    Cue.THE: "le la les l votre vos",
    Cue.A: "un une avec",
    Cue.PRONOUN: "il ils elle elles ce cet cette ces son sa ses leur",
    Cue.OTHER: """
        autre autres alternative aussi egalement sinon tous toutes le_moins la_moins le_plus la_plus
        moins_cher moins_chere plus_cher plus_chere suivant prochain deuxieme dernier meilleur
        nouveau nouvelle
    """,
    Cue.UNLIKE: "contrairement_a contrairement_au au_lieu_de au_lieu_du par_rapport_a plutot_que",
    Cue.VERSUS: "vs contre",
    Cue.TOWARD: "vers",
    Cue.ALL: "tous toutes les_deux",
    Cue.RESPECTIVELY: "respectivement",
    Cue.OFFER: "recommande conseille propose suggere trouve nous_avons",
    Cue.ABOUT: "environ pres_de presque autour_de approximativement a_peu_pres vers",
    Cue.BELOW: "moins_de sous jusqu_a au_plus au_maximum inferieur_a inferieurs_a avant d_ici",
    Cue.UP_TO: "jusqu_a",
    Cue.ABOVE: "plus_de au_moins au_dessus_de superieur_a superieure_a apres",
    Cue.RANGE: "a au et ou",
    Cue.UNTIL: "jusqu avant d_ici au_plus_tard",
    Cue.OUT_OF: "sur",
    Cue.ENDING: "terminant_par finissant_par termine_par chiffres",
    Cue.EXAMPLE: "comme par_exemple ex exemple format tel_que telle_que",
    Cue.REQUEST: """
        format forme indiquer indiquez saisir saisissez donner donnez une_date un_numero une_heure
    """,
    Cue.NUMBERED: "option etape choix partie jour question conseil point",
    Cue.DOWN: "baisse chute perte recul sous decouvert dette negatif moins",
    Cue.SEARCH: "cherche recherche verifie entre",
    Cue.SUM: """
        total totale somme ensemble en_tout cumule soit revient fait compris les_deux depense
    """,
    Cue.DIFFERENCE: """
        difference ecart moins plus supplement economie economisez economiseriez remboursement
        rembourse pris perdu reste restent restant restants remise reduction hausse baisse apres
        manque gain perte
    """,
    Cue.THAN: "que qu",
    Cue.MORE: "de_plus plus_cher hausse augmente",
    Cue.LESS: "moins baisse remise reduction",
    Cue.PRODUCT: "chacun chacune chaque par fois l_unite double moitie",
    Cue.PERIOD: "semaine mois mensuel an annuel",
    Cue.MEAN: "moyenne moyen",
    Cue.NEXT_DAY: "lendemain jour_suivant",
    Cue.NIGHTS: "nuit nuits",
    Cue.FOUND: "trouve il_y_a vous_avez",
    Cue.SOME: "voici premiers premieres derniers dernieres prochains autres",
    Cue.OF_THEM: "sont ont d_entre",
    Cue.RESULTS: "resultat resultats article articles produits options elements offres",
    Cue.TALK: "choses facons possibilites options etapes questions raisons points solutions",
    Cue.IN_STOCK: "en_stock disponible disponibles",
    Cue.SOLD_OUT: "rupture_de_stock epuise epuisee epuises epuisees indisponible indisponibles",
}

_RELATIONS = RelationWords(
    degrees={
        "amount": """
            plus_bas plus_basse plus_faible le_moins_de le_moins_avec | plus_bas plus_basse moins
            moins_eleve moins_elevee | plus plus_eleve plus_elevee | plus_eleve plus_elevee
            le_plus_de le_plus_avec
        """,
        "size": "plus_petit plus_petite = plus_grand plus_grande plus_gros plus_grosse",
        "price": "moins_cher moins_chere meilleur_prix = plus_cher plus_chere",
        "rating": "moins_bien_note moins_bien_notee = mieux_note mieux_notee meilleure_note",
        "length": "plus_court plus_courte = plus_long plus_longue",
        "speed": "plus_lent plus_lente = plus_rapide",
        "distance": "plus_proche = plus_eloigne plus_eloignee",
        "weight": "plus_leger plus_legere = plus_lourd plus_lourde",
        "warmth": "plus_froid plus_froide = plus_chaud plus_chaude",
        "time": "plus_tot = plus_tard plus_recent plus_recente",
        "turn": "prochain prochaine | | | dernier derniere",
    },
    roles={
        "rise": "augmente augment- grimpe en_hausse",
        "fall": "a_baisse ont_baisse diminue chute en_baisse",
        "up": "hausse augmentation",
        "down": "baisse diminution",
        "above": "au_dessus depasse",
        "below": "en_dessous au_dessous",
        "before": "avant",
        "after": "apres",
        "than": "que qu",
        "since": "de du depuis",
        "to": "a au vers",
        "past": """
            mois_dernier an_dernier annee_derniere semaine_derniere precedent precedent- auparavant
        """,
        "steadily": "chaque_mois chaque_annee chaque_semaine",
        "rest": "les_autres",
        "all": "tous toutes",
        "both": "les_deux",
        "none": "aucun_des aucune_des aucun_d_entre aucune_d_entre",
        "only": "seul seul-",
        "absent": """
            il_n_y_a_pas_de il_n_y_a_pas_d il_n_y_a_aucun il_n_y_a_aucune vous_n_avez_pas_de
            vous_n_avez_pas_d vous_n_avez_aucun vous_n_avez_aucune
        """,
        "unfound": """
            n_ai_trouve_aucun n_ai_trouve_aucune n_ai_pas_trouve_de ne_vois_aucun ne_vois_aucune
        """,
        "narrow": """
            deuxieme troisieme second seconde un_des une_des autre autres sauf hors sans direct
            direct- matin soir des_deux
        """,
        "back": "retour ferme",
        "has": "a ont offre",
        "own": "votre vos ton ta tes",
        "things": "option options offre offres article articles paiement paiements",
        "filler": "actuellement nettement peu",
        "idiom": "au_moins au_plus au_plus_tard non_plus",
        "qualify": "parmi par moyenne ensemble nouveau nouvelle presque donc",
        "bound": "budget",
        "inverse": "economisez economise",
    },
    endings="e s es",
)

_ACTIONS = ActionWords(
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

FRENCH = Language(
    code="fr",
    letters="àâçéèêëîïôùûüœ",
    function_words="""
        a ai au aussi aux avec avez avons c ce ces cet cette chez d dans de des du elle elles en
        entre est et ete etre il ils j je l la le les leur mais n ne non nos notre nous ont ou oui
        par pas plus pour qu que qui s sa sans se sera ses si son sont sur tres un une vers voici
        vos votre vous y
    """,
    everyday_words="""
        adresse bien bonjour bonne date desole details heure livraison madame monsieur montant nom
        note numero quantite recapitulatif resume statut
    """,
    everyday_endings="tion sion ment ite ance ence able",
    abbreviations="mme mlle env",
    apologies="desole_pour desolee_pour excusez pardon",
    cues=_CUES,
    actions=_ACTIONS,
    relations=_RELATIONS,
    numerals=Numerals(
        cardinals=counted("zero un/une deux trois quatre cinq six sept huit neuf dix onze douze")
        | counted("treize quatorze quinze seize", 13)
        | counted("vingt/vingts trente quarante cinquante soixante septante huitante", 20, 10)
        | {"nonante": 90, "cent": 100, "cents": 100, "mille": 1000}
        | counted("million/millions milliard/milliards", 10**6, 10**9 - 10**6),
        ordinals={"premier": 1},
        ordinal_endings="er re eme e",
        scales={10**3: "mille", 10**6: "million millions", 10**9: "milliard milliards"},
        joint="et",
        point="virgule",
        minus="moins",
        has_twenties=True,
    ),
    calendar=Calendar(
        months="""
            janvier/janv fevrier/fevr mars avril/avr mai juin juillet/juil aout septembre/sept
            octobre/oct novembre/nov decembre/dec
        """,
        weekdays="lundi/lun mardi/mar mercredi/mer jeudi/jeu vendredi/ven samedi/sam dimanche/dim",
        days_from_today={-2: "avant-hier", -1: "hier", 0: "aujourd'hui"}
        | {1: "demain", 2: "apres-demain"},
        this="ce",
        next="prochain",
        last="dernier",
        fillers="de",
        before_day="le du au",
        before_month="en de depuis debut mi fin pour",
        morning="du_matin",
        evening="du_soir de_l'apres-midi",
        named_hours={12: "midi", 0: "minuit"},
        hours="h heure heures",
        at="a vers des avant apres entre et de",
        minutes_after_hour={30: "et_demie", 15: "et_quart", -15: "moins_le_quart"},
    ),
    units={"degree": "degre degres", "cent": "centime centimes", "concentr-percent": "pour_cent"},
    not_units="a d j t ac nd sem an po pi ha mi kn",
    synonyms={
        "price": "prix coute coutent cout",
        "rating": "etoiles",
        "departure": "depart",
        "arrival": "arrivee",
        "weight": "poids pese",
        "balance": "solde",
        "fee": "frais",
        "tax": "taxe taxes",
        "order": "commande commandes",
        "invoice": "facture factures",
        "due": "echeance",
    },
    keys={
        "count": "quantite",
        "money": "prix montant solde",
        "name": "nom titre",
        "unit": "devise unite",
        "minor": "centimes",
        "balance": "solde",
        "error": "erreur",
        "failure": "erreur introuvable",
        "none": "aucun aucune",
        "true": "oui",
        "false": "non",
        "origin": "origine",
        "destination": "arrivee",
        "reads": "chercher rechercher obtenir lister",
    },
)
