"""Spanish."""

from grounded_agent.check.language.vocabulary import Cue, Language, counted

_CUES = {
    Cue.FUNCTION: """
        a al aqui como con de del desde el ella ellos en entre es esta estan estas este estos fue ha
        han hasta hay he la las le lo los mas me mi muy no nuestro o para pero por puede puedo que
        se sera si sin son su sus tambien te tenemos tiene tienen tu tus un una usted y ya
    """,
    Cue.JOIN: "y o que frente_a en_lugar_de en_vez_de luego",
    Cue.CONTRAST: "pero mientras sino aunque sin_embargo excepto porque",
    Cue.TOWARD: "hacia",
    Cue.VERSUS: "vs frente_a",
    Cue.CHANGE: "cambiar cambiado modificar",
    Cue.YES: "si correcto exacto",
    Cue.COPULA: "es son esta estan fue fueron sido ya sigue actualmente",
    Cue.NOT: "no ningun ninguna ninguno nunca sin ni tampoco en_lugar_de en_vez_de",
    Cue.UNSURE: """
        si cuando en_cuanto podria seria desconocido informacion especifica desea deseas quiere
        quieres confirmar confirme
    """,
    Cue.THEIRS: "presupuesto solicitado solicitada indicado mencionado mencionaste pediste buscas",
    Cue.SAME: "este esta estos estas su sus ambos cuesta cuestan tiene tienen",
    Cue.OTHER: """
        otro otra otros otras alternativa tambien ademas todos todas mas_barato mas_barata
        mas_baratos mas_caro mas_cara siguiente segundo segunda ultimo mejor nuevo nueva
    """,
    Cue.IN_TURN: "respectivamente",
    Cue.ALL: "todos todas ambos ambas",
    Cue.REQUEST: """
        formato forma indica indique indicar introduce introduzca escribe escriba una_fecha
        un_numero una_hora
    """,
    Cue.COURTESY: "ayudar ayudarte ayudarle gracias bienvenido",
    Cue.ABOUT: "unos unas aproximadamente alrededor_de cerca_de casi sobre",
    Cue.BELOW: "menos_de por_debajo_de hasta como_maximo inferior_a inferiores_a antes_de",
    Cue.ABOVE: "mas_de por_encima_de al_menos como_minimo superior_a despues_de despues_del",
    Cue.RANGE: "a al y o hasta",
    Cue.SCALE: "de sobre",
    Cue.ENDING: "terminada_en terminado_en termina_en acabada_en acaba_en digitos",
    Cue.FORMAT: "como por_ejemplo ej ejemplo formato",
    Cue.NUMBERED: "opcion paso alternativa parte dia pregunta consejo punto",
    Cue.DOWN: "bajo caida perdida descenso descubierto deuda negativo menos",
    Cue.SUM: "total suma suman juntos juntas en_conjunto asciende incluido ambos ambas",
    Cue.DIFFERENCE: """
        diferencia mas menos adicional extra ahorro ahorra ahorras reembolso devolucion resto
        restante queda quedan descuento aumento subida bajada tras
    """,
    Cue.PRODUCT: "cada por veces doble mitad",
    Cue.PERIOD: "semana mes mensual ano anual",
    Cue.MEAN: "media promedio medio",
    Cue.NEXT_DAY: "dia_siguiente dia_despues",
    Cue.FOUND: "encontrado encontre encontramos hay",
    Cue.OF_THEM: "estan tienen",
    Cue.RESULTS: "resultado resultados articulo articulos productos opciones elementos ofertas",
    Cue.TALK: "cosas formas maneras posibilidades opciones pasos preguntas razones puntos datos",
    Cue.EXTRA: "envio_para deposito_para descuento_en",
    Cue.IN_STOCK: "en_stock en_existencia en_existencias disponible disponibles",
    Cue.SOLD_OUT: "agotado agotada agotados agotadas",
}

_HUNDREDS = counted(
    "doscient trescient cuatrocient quinient seiscient setecient ochocient novecient", 200, 100
)

SPANISH = Language(
    "es",
    cues=_CUES,
    numbers=counted("cero un/uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce")
    | counted("trece catorce quince dieciseis diecisiete dieciocho diecinueve veinte", 13)
    | counted("veintiun/veintiuno/veintiuna veintidos veintitres veinticuatro veinticinco", 21)
    | counted("veintiseis veintisiete veintiocho veintinueve", 26)
    | counted("treinta cuarenta cincuenta sesenta setenta ochenta noventa", 30, 10)
    | {stem + ending: n for stem, n in _HUNDREDS.items() for ending in ("os", "as")}
    | {"cien": 100, "ciento": 100, "mil": 1000, "millon": 10**6, "millones": 10**6},
    ordinals={"primero": 1},
    number_joint="y",
    decimal_word="coma",
    everyday="""
        buenos cantidad claro detalles direccion entrega envio estado fecha hola hora importe
        llegada nombre nota numero pedido precio resumen salida senor senora
    """,
)
