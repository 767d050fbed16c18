"""Portuguese."""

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
    Cue.AND: "ou que contra em_vez_de depois",
    Cue.BUT: "mas enquanto porem contudo embora exceto porque entao",
    Cue.NOT: "nao nenhum nenhuma nunca sem nem em_vez_de",
    Cue.IF: "se caso quando assim_que desconhecido sem_informacao para_confirmar confirme",
    Cue.CAN: "pode podes posso poderia seria deve precisa deseja quer por_favor",
    Cue.QUOTE: "orcamento solicitado solicitada indicado mencionado mencionou pediu procura",
    Cue.YES: "sim exato isso_mesmo",
    Cue.COPULA: "e sao esta estao foi foram sido ja ainda atualmente fica",
    Cue.PAST: """
        era eram foi tinha antes anterior anteriormente original antigo antiga em_vez_de cancelado
        cancelada
    """,
    Cue.CHANGE: "alterar alterado alterada mudou remarcado",
    Cue.NOW: "agora atualmente atual",
    Cue.COURTESY: "ajudar obrigado obrigada bem_vindo",
    Cue.THE: "o a os as seu sua",
    Cue.A: "um uma com",
    Cue.PRONOUN: "ele ela eles elas este esse essa ambos custa custam",
    Cue.OTHER: """
        outro outra outros outras alternativa tambem alem todos todas mais_barato mais_barata
        mais_caro mais_cara proximo proxima segundo ultimo ultima melhor novo nova
    """,
    Cue.UNLIKE: "ao_contrario_de ao_contrario_do em_vez_de em_vez_do do_que em_relacao_ao",
    Cue.VERSUS: "vs contra",
    Cue.TOWARD: "para",
    Cue.ALL: "todos todas ambos ambas",
    Cue.RESPECTIVELY: "respectivamente respetivamente",
    Cue.OFFER: "recomendo sugiro encontrei temos",
    Cue.ABOUT: "cerca_de aproximadamente quase uns umas por_volta_de em_torno_de",
    Cue.BELOW: "menos_de abaixo_de ate no_maximo inferior_a antes_de antes_das",
    Cue.UP_TO: "ate",
    Cue.ABOVE: "mais_de acima_de pelo_menos no_minimo superior_a depois_de depois_das apos",
    Cue.RANGE: "a as e ou ate",
    Cue.UNTIL: "ate antes",
    Cue.OUT_OF: "de em",
    Cue.ENDING: "terminado_em terminada_em termina_em final digitos",
    Cue.EXAMPLE: "como por_exemplo ex exemplo formato",
    Cue.REQUEST: "formato forma indique informe digite envie uma_data um_numero",
    Cue.NUMBERED: "opcao passo alternativa parte pergunta dica ponto",
    Cue.DOWN: "queda caiu perda abaixo descoberto divida negativo menos",
    Cue.SEARCH: "procurei pesquisei busca verifiquei entre",
    Cue.SUM: "total totaliza totalizando soma somam somando juntos ao_todo incluindo ambos gastou",
    Cue.DIFFERENCE: """
        diferenca mais menos adicional extra economia economiza poupa reembolso resto restante
        restantes resta restam sobra sobram falta faltam desconto aumento queda apos
    """,
    Cue.THAN: "que",
    Cue.MORE: "a_mais mais_caro aumento subiu",
    Cue.LESS: "menos mais_barato queda desconto",
    Cue.PRODUCT: "cada por vezes dobro metade",
    Cue.PERIOD: "semana mes mensal ano anual",
    Cue.MEAN: "media medio",
    Cue.NEXT_DAY: "dia_seguinte",
    Cue.NIGHTS: "noite noites diarias",
    Cue.FOUND: "encontrei encontramos existem voce_tem",
    Cue.SOME: "aqui primeiros primeiras ultimos ultimas proximos outros outras",
    Cue.OF_THEM: "estao deles delas",
    Cue.RESULTS: "resultado resultados item itens artigos produtos opcoes ofertas",
    Cue.TALK: "coisas formas maneiras possibilidades opcoes passos perguntas motivos pontos dados",
    Cue.IN_STOCK: "em_estoque em_stock disponivel disponiveis",
    Cue.SOLD_OUT: "esgotado esgotada esgotados esgotadas indisponivel",
}

_HUNDREDS = counted(
    "duzent trezent quatrocent quinhent seiscent setecent oitocent novecent", 200, 100
)

_RELATIONS = RelationWords(
    degrees={
        "amount": "mais_baix- | mais_baix- menos | mais_alt- mais | mais_alt- mais_vendid-",
        "size": "menor = maior",
        "price": "mais_barat- mais_economic- melhor_preco = mais_car-",
        "rating": "pior_avaliad- = melhor_avaliad- mais_bem_avaliad- melhor_avaliacao",
        "length": "mais_curt- = mais_long-",
        "speed": "mais_lent- = mais_rapid-",
        "distance": "mais_proxim- mais_perto = mais_distante mais_longe",
        "weight": "mais_leve = mais_pesad-",
        "warmth": "mais_fri- = mais_quente",
        "time": "mais_cedo = mais_tarde mais_recente",
        "turn": "proxim- | | | ultim-",
    },
    roles={
        "rise": "subiu subiram aumentou aumentaram cresceu subindo",
        "fall": "caiu cairam baixou desceu diminuiu caindo",
        "up": "aumento",
        "down": "queda",
        "above": "acima ultrapassa",
        "below": "abaixo",
        "before": "antes",
        "after": "depois",
        "than": "que",
        "since": "de da do das desde",
        "to": "para a as ao ate",
        "past": "mes_passado ano_passado semana_passada anterior",
        "steadily": "todos_os_meses cada_mes cada_ano",
        "rest": "os_outros as_outras os_demais",
        "all": "todos todas",
        "both": "ambos ambas",
        "none": "nenhum_dos nenhuma_das nenhum_deles nenhuma_delas",
        "only": "apenas somente so unic-",
        "absent": "nao_ha nao_existem voce_nao_tem",
        "unfound": "nao_encontrei nao_vejo",
        "narrow": """
            segund- terceir- um_dos uma_das outr- exceto sem diret- dos_dois das_duas deles delas
        """,
        "back": "volta regresso fechado",
        "has": "tem oferece",
        "own": "seu sua seus suas",
        "things": "opcao opcoes item itens pagamento pagamentos",
        "filler": "atualmente agora muito pouco nenhum nenhuma",
        "idiom": "pelo_menos ao_menos",
        "qualify": "entre cada media junt- nov- quase portanto",
        "bound": "orcamento",
        "inverse": "economiza poupa",
    },
    endings="o a os as",
)

_ACTIONS = ActionWords(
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

PORTUGUESE = Language(
    code="pt",
    letters="áàâãçéêíóôõú",
    function_words="""
        a ao aos aqui as ate com como da das de do dos e ela ele em entre essa esse esta estao este
        eu foi ha isso ja mais mas meu minha na nao nas no nos o os ou para pela pelo pode por posso
        qual quanto que sao se sem sera seu seus sua suas tambem tem um uma voce
    """,
    everyday_words="""
        bom claro data detalhes dia endereco entrega envio estado hora nome nota numero ola
        quantidade resumo senhor senhora valor
    """,
    everyday_endings="cao coes sao dade mente mento ado ada ido ida",
    abbreviations="sra dra av",
    apologies="desculpe desculpa perdao correcao",
    cues=_CUES,
    actions=_ACTIONS,
    relations=_RELATIONS,
    numerals=Numerals(
        cardinals=counted("zero um/uma dois/duas tres quatro cinco seis sete oito nove dez onze")
        | counted("doze treze catorze/quatorze quinze dezesseis/dezasseis", 12)
        | counted("dezessete/dezassete dezoito dezenove/dezanove", 17)
        | counted("vinte trinta quarenta cinquenta sessenta setenta oitenta noventa", 20, 10)
        | {stem + ending: n for stem, n in _HUNDREDS.items() for ending in ("os", "as")}
        | {"cem": 100, "cento": 100, "mil": 1000, "milhao": 10**6, "milhoes": 10**6},
        ordinals={"primeiro": 1},
        ordinal_endings="° .°",
        scales={10**3: "mil", 10**6: "milhao milhoes", 10**9: "bilhao bilhoes"},
        joint="e",
        point="virgula",
        minus="menos",
    ),
    calendar=Calendar(
        months="""
            janeiro/jan fevereiro/fev marco/mar abril/abr maio/mai junho/jun julho/jul agosto/ago
            setembro/set outubro/out novembro/nov dezembro
        """,
        weekdays="""
            segunda-feira/segunda/seg terca-feira/terca/ter quarta-feira/quarta/qua
            quinta-feira/quinta/qui sexta-feira/sexta/sex sabado/sab domingo/dom
        """,
        days_from_today={-2: "anteontem", -1: "ontem", 0: "hoje", 1: "amanha"}
        | {2: "depois_de_amanha"},
        this="este esta neste nesta",
        next="proximo proxima",
        last="passado passada",
        fillers="de",
        before_day="dia",
        before_month="em de desde ate para",
        morning="da_manha da_madrugada",
        evening="da_tarde da_noite",
        named_hours={12: "meio-dia", 0: "meia-noite"},
        hours="h horas",
        at="as das",
        minutes_after_hour={30: "e_meia"},
    ),
    units={
        "degree": "grau graus",
        "cent": "centimos centavos",
        "BRL": "real reais",
        "USD CAD AUD": "dolar dolares",
    },
    not_units="in a d t ac sem ha mi kn",
    synonyms={
        "price": "preco custa custam custo",
        "rating": "avaliacao estrelas",
        "stock": "estoque",
        "departure": "partida",
        "arrival": "chegada chega",
        "fee": "taxa tarifa",
        "tax": "imposto impostos",
        "shipping": "frete",
        "invoice": "fatura faturas",
        "due": "vencimento",
        "flight": "voo voos",
    },
    keys={
        "count": "quantidade",
        "money": "preco custo",
        "unit": "moeda unidade",
        "error": "erro",
        "failure": "erro nao_encontrado",
        "none": "nenhum nenhuma",
        "true": "sim",
        "false": "nao",
        "origin": "origem partida",
        "destination": "chegada",
        "reads": "pesquisar procurar obter",
    },
)
