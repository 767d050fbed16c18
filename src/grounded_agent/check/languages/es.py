"""Spanish."""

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
    Cue.AND: "y o que frente_a en_lugar_de en_vez_de luego",
    Cue.BUT: "pero mientras sino aunque sin_embargo excepto porque",
    Cue.NOT: "no ningun ninguna ninguno nunca sin ni tampoco en_lugar_de en_vez_de",
    Cue.IF: "si cuando en_cuanto desconocido sin_informacion para_confirmar confirme",
    Cue.CAN: "puede puedes puedo podria seria debe debes desea deseas quiere quieres por_favor",
    Cue.QUOTE: "presupuesto solicitado solicitada indicado mencionado mencionaste pediste buscas",
    Cue.YES: "correcto exacto asi_es",
    Cue.COPULA: "es son esta estan fue fueron sido ya sigue actualmente",
    Cue.PAST: """
        era eran fue tenia antes anterior anteriormente original antiguo antigua en_lugar_de
        cancelado cancelada
    """,
    Cue.CHANGE: "cambiar cambiado modificar modificado movido",
    Cue.NOW: "ahora actualmente actual",
    Cue.COURTESY: "ayudar ayudarte ayudarle gracias bienvenido",
    Cue.THE: "el la los las tu su",
    Cue.A: "un una con",
    Cue.PRONOUN: "este esta estos estas su sus ambos cuesta cuestan tiene tienen",
    Cue.OTHER: """
        otro otra otros otras alternativa tambien ademas todos todas mas_barato mas_barata
        mas_baratos mas_caro mas_cara siguiente segundo segunda ultimo mejor nuevo nueva
    """,
    Cue.UNLIKE: "a_diferencia_de a_diferencia_del en_lugar_de en_vez_de en_vez_del frente_a",
    Cue.VERSUS: "vs frente_a",
    Cue.TOWARD: "hacia",
    Cue.ALL: "todos todas ambos ambas",
    Cue.RESPECTIVELY: "respectivamente",
    Cue.OFFER: "recomiendo sugiero encontrado encontre tenemos",
    Cue.ABOUT: "unos unas aproximadamente alrededor_de cerca_de casi sobre",
    Cue.BELOW: "menos_de por_debajo_de hasta como_maximo inferior_a inferiores_a antes_de",
    Cue.UP_TO: "hasta",
    Cue.ABOVE: "mas_de por_encima_de al_menos como_minimo superior_a despues_de despues_del",
    Cue.RANGE: "a al y o hasta",
    Cue.UNTIL: "hasta antes",
    Cue.OUT_OF: "de sobre",
    Cue.ENDING: "terminada_en terminado_en termina_en acabada_en acaba_en digitos",
    Cue.EXAMPLE: "como por_ejemplo ej ejemplo formato",
    Cue.REQUEST: """
        formato forma indica indique indicar introduce introduzca escribe escriba proporcione
        una_fecha un_numero una_hora
    """,
    Cue.NUMBERED: "opcion paso alternativa parte dia pregunta consejo punto",
    Cue.DOWN: "bajo caida perdida descenso descubierto deuda negativo menos",
    Cue.SEARCH: "buscado busque busqueda revisado entre",
    Cue.SUM: "total suma suman juntos juntas en_conjunto asciende incluido ambos ambas gastado",
    Cue.DIFFERENCE: """
        diferencia mas menos adicional extra ahorro ahorra ahorras ahorrara ahorraras ahorraria
        descontando reembolso devolucion resto restante restantes queda quedan quedarian falta
        faltan descuento aumento subida bajada tras
    """,
    Cue.THAN: "que",
    Cue.MORE: "mas_caro aumento subida subio",
    Cue.LESS: "menos mas_barato bajada descuento ahorro",
    Cue.PRODUCT: "cada por veces doble mitad",
    Cue.PERIOD: "semana mes mensual ano anual",
    Cue.MEAN: "media promedio medio",
    Cue.NEXT_DAY: "dia_siguiente dia_despues",
    Cue.NIGHTS: "noche noches",
    Cue.FOUND: "encontrado encontre encontramos hay tienes",
    Cue.SOME: "aqui primeros primeras ultimos ultimas proximos proximas otros otras",
    Cue.OF_THEM: "estan tienen de_ellos de_ellas",
    Cue.RESULTS: "resultado resultados articulo articulos productos opciones elementos ofertas",
    Cue.TALK: "cosas formas maneras posibilidades opciones pasos preguntas razones puntos datos",
    Cue.IN_STOCK: "en_stock en_existencia en_existencias disponible disponibles",
    Cue.SOLD_OUT: "agotado agotada agotados agotadas",
}

_HUNDREDS = counted(
    "doscient trescient cuatrocient quinient seiscient setecient ochocient novecient", 200, 100
)

_RELATIONS = RelationWords(
    degrees={
        "amount": """
            mas_baj- menor | mas_baj- menor menos | mas_alt- mayor mas | mas_alt- mayor mas_vendid-
        """,
        "size": "mas_pequen- = mas_grande",
        "price": "mas_barat- mas_economic- menos_car- mejor_precio = mas_car-",
        "rating": "peor_valorad- = mejor_valorad- mejor_valoracion",
        "length": "mas_cort- = mas_larg-",
        "speed": "mas_lent- = mas_rapid-",
        "distance": "mas_cercan- mas_cerca = mas_lejan- mas_lejos",
        "weight": "mas_liger- = mas_pesad-",
        "warmth": "mas_fri- = mas_calid- mas_caluros-",
        "time": "mas_tempran- = mas_tarde mas_reciente",
        "turn": "proxim- | | | ultim-",
    },
    roles={
        "rise": "subio subido subieron aumentado aumentaron crecio crecido subiendo",
        "fall": "bajado bajaron disminuyo disminuido cayo caido bajando",
        "up": "aumento subida",
        "down": "bajo bajada descenso",
        "above": "por_encima supera",
        "below": "por_debajo",
        "before": "antes",
        "after": "despues",
        "than": "que",
        "since": "de del desde",
        "to": "a al hasta hacia",
        "past": "mes_pasado ano_pasado semana_pasada anterior",
        "steadily": "cada_mes cada_ano cada_semana todos_los_meses",
        "rest": "los_otros las_otras los_demas las_demas",
        "all": "todos todas",
        "both": "ambos ambas",
        "none": "ninguno ninguna_de",
        "only": "solo solamente unic-",
        "absent": """
            no_hay no_tienes no_tiene_ningun no_tiene_ninguna no_hay_ningun no_hay_ninguna
            no_tienes_ningun no_tienes_ninguna
        """,
        "unfound": "no_encontre no_he_encontrado no_veo",
        "narrow": """
            segund- tercer tercer- uno_de una_de otr- excepto salvo sin direct- de_los_dos
            de_las_dos de_ellos de_ellas
        """,
        "back": "vuelta regreso cerrado",
        "has": "tiene tienen ofrece",
        "own": "tu tus su sus",
        "things": "opcion opciones articulo articulos pago pagos",
        "filler": "actualmente ahora mucho poco ningun ninguna",
        "idiom": "al_menos por_lo_menos",
        "qualify": "entre cada promedio junt- nuev- casi asi_que",
        "bound": "presupuesto",
        "inverse": "ahorra ahorras",
    },
    endings="o a os as",
)

_ACTIONS = ActionWords(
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

SPANISH = Language(
    code="es",
    letters="áéíóúüñ",
    function_words="""
        a al aqui como con de del desde el ella ellos en entre es esta estan estas este estos fue ha
        han hasta hay he la las le lo los mas me mi muy no nuestro o para pero por puede puedo que
        se sera si sin son su sus tambien te tenemos tiene tienen tu tus un una usted y ya
    """,
    everyday_words="""
        buenos cantidad claro detalles direccion entrega envio estado fecha hola hora importe
        nombre nota numero resumen senor senora
    """,
    everyday_endings="cion ciones sion dad mente miento ado ada ido ida",
    abbreviations="sra srta dra ej",
    apologies="disculpa disculpe disculpas perdon correccion",
    cues=_CUES,
    actions=_ACTIONS,
    relations=_RELATIONS,
    numerals=Numerals(
        cardinals=counted("cero un/uno/una dos tres cuatro cinco seis siete ocho nueve diez once")
        | counted("doce trece catorce quince dieciseis diecisiete dieciocho diecinueve veinte", 12)
        | counted("veintiun/veintiuno/veintiuna veintidos veintitres veinticuatro veinticinco", 21)
        | counted("veintiseis veintisiete veintiocho veintinueve", 26)
        | counted("treinta cuarenta cincuenta sesenta setenta ochenta noventa", 30, 10)
        | {stem + ending: n for stem, n in _HUNDREDS.items() for ending in ("os", "as")}
        | {"cien": 100, "ciento": 100, "mil": 1000, "millon": 10**6, "millones": 10**6},
        ordinals={"primero": 1},
        ordinal_endings="° .°",
        scales={10**3: "mil", 10**6: "millon millones"},
        joint="y",
        point="coma",
        minus="menos",
    ),
    calendar=Calendar(
        months="""
            enero/ene febrero/feb marzo/mar abril/abr mayo/may junio/jun julio/jul agosto/ago
            septiembre/setiembre/sept/sep octubre/oct noviembre/nov diciembre/dic
        """,
        weekdays="lunes/lun martes/mar miercoles/mie jueves/jue viernes/vie sabado/sab domingo/dom",
        days_from_today={-2: "anteayer", -1: "ayer", 0: "hoy", 1: "manana", 2: "pasado_manana"},
        not_a_day="la_manana esta_manana cada_manana",
        this="este",
        next="proximo",
        last="pasado",
        fillers="de del",
        before_day="el del al",
        before_month="en de desde hasta para",
        morning="de_la_manana de_la_madrugada",
        evening="de_la_tarde de_la_noche",
        named_hours={12: "mediodia", 0: "medianoche"},
        hours="h horas",
        at="las",
        at_alone="a_las hasta_las desde_las sobre_las",
        minutes_after_hour={30: "y_media", 15: "y_cuarto", -15: "menos_cuarto"},
    ),
    units={
        "degree": "grado grados",
        "cent": "centimos centavos",
        "USD CAD AUD MXN ARS CLP COP": "dolar dolares",
        "PEN": "soles",
    },
    not_units="in a d t ac sem ha mi kn",
    synonyms={
        "price": "precio cuesta cuestan coste costo",
        "rating": "valoracion estrellas",
        "stock": "existencias",
        "departure": "salida",
        "arrival": "llegada llega",
        "weight": "pesa",
        "temp": "temperatura",
        "balance": "saldo",
        "fee": "comision",
        "tax": "impuesto impuestos",
        "order": "pedido pedidos",
        "invoice": "factura facturas",
        "appointment": "cita citas",
        "due": "vence vencimiento",
        "flight": "vuelo vuelos",
    },
    keys={
        "count": "cantidad",
        "money": "precio importe monto costo",
        "name": "nombre titulo",
        "unit": "moneda unidad",
        "minor": "centimos centavos",
        "failure": "no_encontrado",
        "none": "ningun ninguna",
        "true": "si",
        "origin": "origen salida",
        "destination": "destino llegada",
        "reads": "buscar obtener consultar listar",
    },
)
