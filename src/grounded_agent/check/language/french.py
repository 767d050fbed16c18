"""French."""

from grounded_agent.check.language.vocabulary import Cue, Language, counted

_CUES = {
    Cue.FUNCTION: """
        a ai au aussi aux avec avez avons c ce ces cet cette chez d dans de des du elle elles en
        entre est et ete etre il ils j je l la le les leur mais n ne non nos notre nous ont ou oui
        par pas plus pour qu que qui s sa sans se sera ses si son sont sur tres un une vers voici
        vos votre vous y
    """,
    Cue.JOIN: "et ou que contre au_lieu_de puis",
    Cue.CONTRAST: "mais tandis_que alors_que cependant toutefois pourtant sauf car",
    Cue.TOWARD: "vers",
    Cue.VERSUS: "vs contre",
    Cue.CHANGE: "changer modifier modifie",
    Cue.YES: "oui exactement",
    Cue.COPULA: "est sont etait etaient ete deja toujours actuellement",
    Cue.NOT: "ne n pas aucun aucune jamais sans ni non au_lieu_de",
    Cue.UNSURE: """
        si s_il lorsque quand des_que pourrait serait inconnu information informations precise
        souhaitez voulez confirmer
    """,
    Cue.THEIRS: "budget demande demandee souhaite souhaitee indique mentionne souhaitez cherchez",
    Cue.SAME: "il ils elle elles ce cet cette ces son sa ses leur",
    Cue.OTHER: """
        autre autres alternative aussi egalement sinon tous toutes le_moins la_moins le_plus la_plus
        moins_cher moins_chere plus_cher plus_chere suivant prochain deuxieme dernier meilleur
        nouveau nouvelle
    """,
    Cue.IN_TURN: "respectivement",
    Cue.ALL: "tous toutes les_deux",
    Cue.REQUEST: """
        format forme indiquer indiquez saisir saisissez donner donnez une_date un_numero une_heure
    """,
    Cue.COURTESY: "aider merci bienvenue faire_pour",
    Cue.ABOUT: "environ pres_de presque autour_de approximativement a_peu_pres vers",
    Cue.BELOW: "moins_de sous jusqu_a au_plus au_maximum inferieur_a inferieurs_a avant d_ici",
    Cue.ABOVE: "plus_de au_moins au_dessus_de superieur_a superieure_a apres",
    Cue.RANGE: "a au et ou",
    Cue.SCALE: "sur",
    Cue.ENDING: "terminant_par finissant_par termine_par chiffres",
    Cue.FORMAT: "comme par_exemple ex exemple format tel_que telle_que",
    Cue.NUMBERED: "option etape choix partie jour question conseil point",
    Cue.DOWN: "baisse chute perte recul sous decouvert dette negatif moins",
    Cue.SUM: "total totale somme ensemble en_tout cumule soit revient fait compris les_deux",
    Cue.DIFFERENCE: """
        difference ecart moins plus supplement economie economisez remboursement rembourse reste
        restant remise reduction hausse baisse apres
    """,
    Cue.PRODUCT: "chacun chacune chaque par fois l_unite double moitie",
    Cue.PERIOD: "semaine mois mensuel an annuel",
    Cue.MEAN: "moyenne moyen",
    Cue.NEXT_DAY: "lendemain jour_suivant",
    Cue.FOUND: "trouve il_y_a",
    Cue.OF_THEM: "sont ont",
    Cue.RESULTS: "resultat resultats article articles produits options elements offres",
    Cue.TALK: "choses facons possibilites options etapes questions raisons points solutions",
    Cue.EXTRA: "livraison_pour caution_pour remise_sur",
    Cue.IN_STOCK: "en_stock disponible disponibles",
    Cue.SOLD_OUT: "rupture_de_stock epuise epuisee epuises epuisees indisponible indisponibles",
}

FRENCH = Language(
    "fr",
    cues=_CUES,
    numbers=counted("zero un/une deux trois quatre cinq six sept huit neuf dix onze douze treize")
    | counted("quatorze quinze seize", 14)
    | counted("vingt/vingts trente quarante cinquante soixante septante huitante nonante", 20, 10)
    | {"cent": 100, "cents": 100, "mille": 1000}
    | counted("million/millions milliard/milliards", 10**6, 10**9 - 10**6),
    ordinals={"premier": 1},
    number_joint="et",
    decimal_word="virgule",
    everyday="""
        adresse arrivee bonjour bonne commande date depart desole details heure livraison madame
        monsieur montant nom note numero prix quantite recapitulatif resume statut
    """,
)
