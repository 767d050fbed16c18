"""Superlatives, comparisons, "all" and "only", absence, and from and to."""

import random

import pytest
from support.marked import lines, marked, report_on, resolve, unmarked

from grounded_agent import AgentTool, GroundedAgent, ToolCall, verify
from grounded_agent.testing import ScriptedModel
from grounded_agent.types.claims import Report

TENTS = {
    "tents": [
        {"name": "Alpenglow", "price": 240, "weight_kg": 2.1, "rating": 4.8, "reviews": 31, "season": "winter", "waterproof": True, "in_stock": True},
        {"name": "Bivouac", "price": 95, "weight_kg": 3.4, "rating": 4.1, "reviews": 210, "season": "summer", "waterproof": False, "in_stock": True},
        {"name": "Cirrus", "price": 180, "weight_kg": 1.2, "rating": 4.5, "reviews": 77, "season": "winter", "waterproof": True, "in_stock": True},
        {"name": "Dolmen", "price": 60, "weight_kg": 4.0, "rating": 3.2, "reviews": 12, "season": "summer", "waterproof": False, "in_stock": False},
    ]
}  # fmt: skip
FERRIES = {
    "ferries": [
        {"id": "FR101", "from": "Oban", "to": "Tiree", "departs": "07:15", "arrives": "11:05", "duration_minutes": 230, "stops": 1, "fare": 22},
        {"id": "FR205", "from": "Oban", "to": "Tiree", "departs": "12:40", "arrives": "15:50", "duration_minutes": 190, "stops": 0, "fare": 35},
        {"id": "FR309", "from": "Oban", "to": "Tiree", "departs": "16:20", "arrives": "19:45", "duration_minutes": 205, "stops": 0, "fare": 29},
    ]
}  # fmt: skip
LESSONS = {
    "lessons": [
        {"teacher": "Ines Varga", "date": "2027-02-15", "status": "done"},
        {"teacher": "Tomas Reil", "date": "2027-03-01", "status": "done"},
        {"teacher": "Noor Haddad", "date": "2027-03-10", "status": "cancelled"},
        {"teacher": "Piet Oosting", "date": "2027-03-16", "status": "planned"},
        {"teacher": "Mara Quist", "date": "2027-04-02", "status": "planned"},
    ]
}
LEDGER = [
    {"date": "2027-02-03", "payee": "Granary", "category": "feed", "amount": -410.5},
    {"date": "2027-02-11", "payee": "Farrier", "category": "care", "amount": -120},
    {"date": "2027-02-20", "payee": "Dairy Union", "category": "milk", "amount": 2900},
    {"date": "2027-03-02", "payee": "Tractorworks", "category": "repairs", "amount": -980},
]
HARVEST = {"harvests": [{"month": m, "yield_kg": kg} for m, kg in [("2026-07", 310), ("2026-08", 455), ("2026-09", 390)]]}  # fmt: skip
HIVE = {"weight_kg": 38, "previous_weight_kg": 44}
SILO = {"silo": "North", "moisture": 16.5, "moisture_limit": 14}
TWO = {"items": [{"name": "Alpenglow", "price": 240}, {"name": "Bivouac", "price": 95}]}


def relations(reply, result, **options):
    """Checks the marks of the relations alone, and that each which passes has a source."""
    report = report_on(reply, result, **options)
    claims, doubts = (
        [c for c in found if c.kind == "relation"] for found in (report.claims, report.doubts)
    )
    found = marked(unmarked(reply), Report(claims=claims, doubts=doubts))
    assert found == reply, f"{found!r} {[(c.rule, c.reason) for c in claims + doubts]}"
    assert all(claim.sources for claim in claims if claim.ok)
    return [*claims, *doubts]


@pytest.mark.parametrize(
    "reply",
    lines("""
    The Bivouac is the ‹cheapest›.
    The Cirrus is the «cheapest».
    The «cheapest» is the Cirrus.
    The «cheapest» tent costs €180.
    The Cirrus is the ‹lightest›, and the Alpenglow the ‹most expensive›.
    The Cirrus costs €180 and is the «heaviest».
    The Cirrus costs €180. It is the «highest rated».
    The Alpenglow has the ‹highest› rating.
    The Alpenglow has the «most» reviews.
    The Bivouac has the ‹most› reviews.
    - Cirrus: €180 («cheapest»)
    «Cheapest»: Alpenglow
    «Prices start at» €180.
    ‹Prices start at› €60.
    The ‹cheapest› winter tent is the Cirrus.
    The «cheapest» winter tent is the Alpenglow.
    The ‹cheapest› waterproof one is the Cirrus.
    The Cirrus is the second cheapest.
    The Cirrus is one of the cheapest.
    The Cirrus is not the cheapest.
    The Cirrus costs more than the cheapest.
    The Cirrus is close to the cheapest.
    Is the Cirrus the cheapest?
    If the Cirrus is the cheapest, take it.
    The Cirrus may be the cheapest.
    The cheapest under 2 kg is the Cirrus.
    The Cirrus has the most room.
    The Alpenglow is €240 and the Cirrus €180. The Cirrus is the ‹cheapest› of the two.
    The Cirrus is the best.
    For a family, the Cirrus is the cheapest.
    The Cirrus is the cheapest for families.
    The Cirrus is the cheapest sturdy tent.
    The Bivouac leaks, so the Cirrus is the cheapest.
    The Bivouac and the Cirrus are the cheapest.
    Per kilo, the Cirrus is the cheapest.
    Sorted from cheapest: Cirrus
    The Cirrus is the «cheapest» of the four.
    """),
)
def test_a_superlative_is_held_to_its_column(reply):
    relations(reply, TENTS)


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ("The ‹earliest› ferry is FR101.", FERRIES),
        ("The «earliest» ferry leaves at 12:40.", FERRIES),
        ("FR205 is the ‹fastest›.", FERRIES),
        ("FR309 is the «shortest» crossing.", FERRIES),
        ("The cheapest nonstop is FR309.", FERRIES),
        ("Your ‹next› lesson is on March 16.", LESSONS),
        ("Your «next» lesson is on April 2.", LESSONS),
        ("Your «next» lesson is with Tomas Reil.", LESSONS),
        ("Your ‹last› lesson was on March 1.", LESSONS),
        ("Your ‹last› lesson is on April 2.", LESSONS),
        ("Your «most recent» lesson was with Ines Varga.", LESSONS),
        ("The next step is to call Mara Quist.", LESSONS),
        ("Your ‹largest› payment was €980 to Tractorworks.", LEDGER),
        ("Your «largest» payment was €410.50 to Granary.", LEDGER),
        ("Your ‹largest› payment in February was €410.50.", LEDGER),
        ("August had the ‹highest› yield.", HARVEST),
        ("September had the «highest» yield.", HARVEST),
        ("Kelp is the ‹cheapest›.", [{"name": "Kelp", "price": 4}, {"name": "Nori", "price": 4}]),
    ],
)
def test_superlatives_of_time_and_size(reply, result):
    relations(reply, result)


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("Which winter tent costs least?", "The Cirrus is the ‹cheapest›."),
        ("I need it waterproof.", "The Cirrus is the ‹cheapest›."),
        ("Is the Cirrus the cheapest?", "Yes, the Cirrus is the «cheapest»."),
        ("Anything under 3 kg?", "The Cirrus is the ⟨cheapest⟩."),
    ],
)
def test_the_question_narrows_a_superlative(question, reply):
    relations(reply, TENTS, question=question)


def test_a_row_may_be_called_what_the_reply_has_called_it():
    table = "| Zelt | Preis |\n|---|---|\n| Bergzelt | 240 € |\n| Strandzelt | 95 € |\n\n"
    relations(table + "Das Strandzelt ist am ‹günstigsten›.", TWO)
    relations(table + "Das Bergzelt ist am «günstigsten».", TWO)


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ("The Cirrus is ‹cheaper› than the Alpenglow.", TENTS),
        ("The Alpenglow is «cheaper» than the Cirrus.", TENTS),
        ("The Alpenglow is €60 «cheaper» than the Cirrus.", TENTS),
        ("The Alpenglow costs €60 ‹more› than the Cirrus.", TENTS),
        ("The Cirrus is €180. That is €85 «less» than the Bivouac.", TENTS),
        ("The Cirrus is «heavier» than the Bivouac.", TENTS),
        ("The Cirrus has «fewer» reviews than the Alpenglow.", TENTS),
        ("The Cirrus has more room than the Alpenglow.", TENTS),
        ("The Bivouac has ‹more› reviews than the others combined.", TENTS),
        ("The Cirrus has «more» reviews than the others combined.", TENTS),
        ("The Alpenglow is not cheaper than the Cirrus.", TENTS),
        ("The Alpenglow would be cheaper than the Cirrus in a sale.", TENTS),
        ("The Alpenglow is «cheaper».", TWO),
        ("FR205 is 40 minutes ‹faster› than FR101.", FERRIES),
        ("FR101 is «faster» than FR205.", FERRIES),
        ("FR309 leaves «before» FR205.", FERRIES),
        ("FR309 leaves ‹later› than FR205.", FERRIES),
        ("The hive has ‹dropped› to 38 kg.", HIVE),
        ("The hive has «grown» to 38 kg.", HIVE),
        ("Its weight «went up».", HIVE),
        ("It weighs 38 kg, «up» 6 kg.", HIVE),
        ("It weighs 38 kg, ‹down from› 44 kg.", HIVE),
        ("It weighs 38 kg, «up from» 44 kg.", HIVE),
        ("It went from 44 kg to 38 kg, «up» 6 kg.", HIVE),
        ("It weighs 38 kg, which is «higher» than last month.", HIVE),
        ("The yield «fell» in August.", HARVEST),
        ("The yield ‹fell› in September.", HARVEST),
        ("The yield has «grown» every month.", HARVEST),
        ("The moisture is ‹above› the limit.", SILO),
        ("The moisture is «under» the limit.", SILO),
        ("Drying takes the moisture from 16.5 to 13, below the limit.", SILO),
        ("The moisture is 16.5, «below» the limit of 14.", SILO),
        ("The index is «down» 3.2% today.", {"index": "Dry Bulk", "change_percent": 3.2}),
        ("I have set up 38 kg of feed.", HIVE),
        ("It weighs 38 kg, which increased your risk.", HIVE),
        ("The Alpenglow is cheaper per night than the Cirrus.", TENTS),
        ("The Bivouac saves you €85 more than the Cirrus.", TENTS),
        ("The Cirrus is ⟨cheaper⟩ than the others.", TENTS),
        ("Your rank dropped from 1 to 7.", {"rank": 7, "previous_rank": 1}),
        ("Your debt grew to €240.", {"balance": -240, "previous_balance": -100}),
    ],
)
def test_the_direction_of_a_comparison_or_a_change(reply, result):
    relations(reply, result)


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ("«All» the tents are waterproof.", TENTS),
        ("«All» four are in stock.", TENTS),
        ("‹All› four cost less than €250.", TENTS),
        ("«All» four cost less than €200.", TENTS),
        ("«None of them» are waterproof.", TENTS),
        ("‹Both› the Alpenglow and the Cirrus are waterproof.", TENTS),
        ("The Cirrus is €180 and the Bivouac €95. «Both» are waterproof.", TENTS),
        ("‹All› the winter tents are waterproof.", TENTS),
        ("Not all tents are waterproof.", TENTS),
        ("All are in stock, though not the Dolmen.", TENTS),
        ("«Only» the Cirrus is waterproof.", TENTS),
        ("The Cirrus is the «only» waterproof tent.", TENTS),
        ("‹Only› the Alpenglow and the Cirrus are waterproof.", TENTS),
        ("‹Only› the Dolmen is sold out.", TENTS),
        ("The Cirrus is only €180.", TENTS),
        ("«All» your lessons are planned.", LESSONS),
    ],
)
def test_all_none_and_only(reply, result):
    relations(reply, result)


KILNS = {
    "kilns": [
        {"name": "Ashby", "price": 900, "previous_price": 950, "firing_hours": 9, "shelves": 4, "rate": 3.1, "fee": 0, "site": "North Yard", "status": "ready", "serviced": "2027-01-20"},
        {"name": "Brindle", "price": 1250, "previous_price": 1100, "firing_hours": 12, "shelves": 7, "rate": 3.6, "fee": 15, "site": "North Yard", "status": "ready", "serviced": "2027-01-11"},
        {"name": "Corvo", "price": 700, "previous_price": 700, "firing_hours": 6, "shelves": 9, "rate": 4.2, "fee": 0, "site": "Old Mill", "status": "broken", "serviced": "2027-02-02"},
    ],
    "account": {"spent": 2140, "cap": 2000, "firings_in_may": 12, "firings_in_april": 17},
}  # fmt: skip


@pytest.mark.parametrize(
    "reply",
    lines("""
    Ashby is €900 and Brindle €1,250, so you'd pay €350 ‹more› with Brindle.
    Ashby is €900 and Brindle €1,250, so you'd pay €350 «more» with Ashby.
    Ashby takes 9 hours and Brindle 12 hours. Ashby needs 3 hours «longer» for a load.
    You have spent €2,140. That is €140 «under» the €2,000 cap.
    You have spent €2,140. That puts you ‹over› your €2,000 cap.
    You have spent €2,140. That is «within» your €2,000 cap.
    You had 12 firings. That is 5 «more» than the month before, when you had 17.
    You had 12 firings, «up» on last month's 17.
    Brindle is €1,250. That is a «reduction» of €150 on the €1,100 you paid.
    Brindle is €1,250. That would ‹raise› your bill by €150 compared with €1,100.
    You have spent €2,140, €140 ‹over› the limit: you spent €2,140 and the cap is €2,000.
    Ashby is €900, and for €350 ‹more› you get Brindle.
    Ashby is €900 and Brindle €1,250, so Brindle is the «cheaper» of the two.
    Ashby is €900 and Brindle €1,250, so Brindle costs ‹more›.
    Ashby is €900. Brindle is «cheaper», at €1,250.
    Ashby is €900 and Brindle €1,250. Brindle has the «lower» price.
    Ashby takes 9 hours and Brindle 12 hours, so Ashby finishes sooner.
    Brindle has «come down».
    Brindle has become «cheaper».
    Brindle is ‹dearer› than it used to be.
    """),
)
def test_the_figures_that_a_reply_gives_show_the_direction(reply):
    relations(reply, KILNS)


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("I can pay €1,000.", "Brindle is €1,250, which is €250 «below» your budget."),
        ("I can pay €1,000.", "Ashby is €900, which is €100 ‹below› your budget."),
        ("I leave on January 25.", "Ashby was serviced on January 20, 5 days «after» your trip."),
    ],
)
def test_a_gap_may_be_to_a_figure_of_the_question(question, reply):
    relations(reply, KILNS, question=question)


@pytest.mark.parametrize(
    "reply",
    lines("""
    Brindle has the «most» racks, with 7.
    Corvo has the most charm, at €700.
    Ashby costs the «least».
    Ashby is €900, making it the «cheapest».
    The one with the «latest» service is Ashby.
    The «oldest» service was on January 20.
    I'd take Ashby, our «cheapest» at €900.
    The «best» rate is 3.6.
    The best rate is 4.2.
    The best kiln is Brindle.
    Among the North Yard kilns, Ashby is the ‹cheapest›.
    Among the North Yard kilns, Brindle is the «cheapest».
    Ashby is among the cheapest.
    Ashby is €900 and Brindle €1,250. Of these, Brindle is the «cheapest».
    Ashby, at €900 per year, is the «cheapest».
    They are «all» ready.
    «All» of the kilns are at North Yard.
    I looked at Ashby and Brindle. They are ‹all› at North Yard.
    «None of them» has a fee.
    ‹Neither› Ashby nor Corvo has a fee.
    There is no fee on «any of them».
    """),
)
def test_a_column_is_found_by_its_value_or_its_noun(reply):
    relations(reply, KILNS)


def test_a_failed_look_up_proves_no_absence_of_what_was_asked_about():
    tools = [{"name": "get_studio", "result": None, "error": "Bad gateway"}]
    report = verify("There are no kilns.", tools, question="Any kilns?")
    assert [claim.rule for claim in report.failures] == ["unchecked_absence"]
    assert verify("There is no answer yet.", tools, question="Any kilns?").ok


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ("‹There are no› tents.", {"tents": []}),
        ("«There are no» tents.", TENTS),
        ("I «found no» winter tents.", TENTS),
        ("«You don't have any» lessons in April.", LESSONS),
        ("You don't have any lessons in May.", LESSONS),
        ("There are no tents for six people.", TENTS),
        ("There are no other tents.", TENTS),
        ("There are no tents under €50.", TENTS),
        ("There is no deposit.", TENTS),
        ("If there are no tents, come back later.", TENTS),
        ("I «don't see a» feed payment in February.", LEDGER),
        ("I don't see a feed payment in March.", LEDGER),
    ],
)
def test_absence(reply, result):
    relations(reply, result)


def test_an_absence_cites_the_list():
    result = {"permits": []}
    (claim,) = relations("‹You have no› permits.", result)
    assert resolve(result, claim.sources[0]) == []


def test_an_empty_list_that_a_newer_one_has_replaced_proves_no_absence():
    earlier = [{"name": "look_up", "arguments": {}, "result": {"tents": []}}]
    relations("«There are no» tents.", TENTS, earlier=earlier, call={"arguments": {}})


def test_a_result_that_reports_an_error_proves_no_absence():
    relations("«You have no» permits.", {"error": "Timeout", "permits": []}, tool="list_permits")


def test_a_failed_look_up_proves_no_absence():
    failed = {"tool": "list_permits", "call": {"error": True}}
    (claim,) = relations("«You have no» permits.", "upstream 503 at vault-7", **failed)
    assert (claim.rule, claim.reason) == (
        "unchecked_absence",
        '"You have no" is not known: the call of list_permits failed.',
    )
    relations("You have no permits.", "No permits found", **failed)
    relations("I couldn't find any permits, as the register is down.", "Timeout", **failed)
    retried = [{"name": "list_permits", "result": "Timeout", "error": True}]
    relations("‹You have no› permits.", [], tool="list_permits", earlier=retried)


@pytest.mark.parametrize("more", [{"has_more": True}, {"total_count": 40}, {"next_cursor": "x1"}])
def test_one_page_proves_nothing_of_the_whole(more):
    (doubt,) = relations("The Alpenglow is the ⟨most expensive⟩.", TENTS | more)
    assert doubt.rule == "partial_list"
    relations("⟨All⟩ the tents cost less than €250.", TENTS | more)
    relations("The Cirrus is the «most expensive».", TENTS | more)


def test_a_last_page_is_whole():
    relations("The Alpenglow is the ‹priciest›.", TENTS | {"has_more": False, "total_count": 4})


async def test_a_list_that_was_cut_is_in_doubt_and_its_rest_is_not_told():
    rows = [{"name": f"Model {n}", "price": 900 - n} for n in range(100, 400)]
    tool = AgentTool(name="bikes", func=lambda: rows, max_result_chars=120)
    model = ScriptedModel([ToolCall("bikes"), "DONE", "Model 102 is the cheapest."])
    reply = await GroundedAgent(gatherer=model, tools=[tool]).run("Any bikes?")
    assert [doubt.reason for doubt in reply.doubts] == [
        '"cheapest" may not hold for the whole list: the data shows only 3 of its rows.'
    ]


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ("FR101 sails from Oban to Tiree, 07:15 → 11:05.", FERRIES),
        ("FR101 sails from «Tiree to Oban».", FERRIES),
        ("FR101: «Tiree → Oban»", FERRIES),
        ("FR101: «11:05 → 07:15»", FERRIES),
        ("There is no ferry from Tiree to Oban.", FERRIES),
        ("The way back from Tiree to Oban is not listed.", FERRIES),
        ("It is 60 miles from Tiree to Oban.", FERRIES),
        ("I moved it from 11:05 to 07:15.", FERRIES),
        ("Do you want to go from Tiree to Oban?", FERRIES),
        ("It runs from Tiree to Oban.", [{"from": "Oban", "to": "Tiree"}, {"from": "Tiree", "to": "Oban"}]),
        ("It went from «cellar to attic».", {"source": "attic", "target": "cellar"}),
        ("It went from «38 kg to 44 kg».", HIVE),
        ("It runs from «March 15 to March 12».", {"start": "2027-03-12", "end": "2027-03-15"}),
        ("It waits from 09:20 to 09:25.", {"arrival": "09:20", "departure": "09:25"}),
        ("You stay from March 12 to March 15.", {"arrival": "2027-03-12", "departure": "2027-03-15"}),
    ],
)  # fmt: skip
def test_from_and_to(reply, result):
    relations(reply, result)


@pytest.mark.parametrize(
    "reply",
    lines("""
    Das {a} ist das {günstigste} Zelt.
    Das {a} ist {günstiger} als das {b}.
    La tente {a} est la {moins chère}.
    La tente {a} est {moins chère} que la {b}.
    La tienda {a} es la {más barata}.
    La tienda {a} es {más barata} que la {b}.
    La tenda {a} è la {più economica} che abbiamo.
    La tenda {a} è {più economica} della {b}.
    A barraca {a} é a {mais barata}.
    A barraca {a} é {mais barata} do que a {b}.
    De {a} is de {goedkoopste} tent.
    De {a} is {goedkoper} dan de {b}.
    {a}是{最便宜}的。
    {a}比{b}{便宜}145元。
    {最も安い}のは{a}です。
    {a}は{b}より{安い}です。
    """),
)
def test_each_language_ranks_and_compares(reply):
    for a, b, marks in (("Bivouac", "Alpenglow", "‹›"), ("Alpenglow", "Bivouac", "«»")):
        text = reply.replace("{a}", a).replace("{b}", b)
        relations(text.replace("{", marks[0]).replace("}", marks[1]), TWO)


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ("Das Gewicht ist auf 38 kg «gestiegen».", HIVE),
        ("Le poids est «en hausse» de 6 kg.", HIVE),
        ("El peso ha «subido» a 38 kg.", HIVE),
        ("Il peso è «salito» a 38 kg, come vedi.", HIVE),
        ("O peso «subiu» para 38 kg, como você vê.", HIVE),
        ("Het gewicht is naar 38 kg «gestegen».", HIVE),
        ("重量从44公斤«增加»到38公斤。", HIVE),
        ("重さは44kgから38kgに«増え»ました。", HIVE),
        ("Die Fähre fährt von «Tiree nach Oban».", FERRIES),
        ("Le bateau va de «Tiree à Oban» et il est direct.", FERRIES),
        ("El barco va de «Tiree a Oban» por la mañana.", FERRIES),
        ("Il traghetto va da «Tiree a Oban» con calma.", FERRIES),
        ("O barco vai de «Tiree para Oban» com calma.", FERRIES),
        ("De boot vaart van «Tiree naar Oban».", FERRIES),
        ("这班船从«Tiree到Oban»。", FERRIES),
        ("この船は«TireeからOban»まで行きます。", FERRIES),
        ("«Sie haben keine» Rechnungen.", {"invoices": [{"id": "R-100"}]}),
        ("«Vous n'avez aucune» facture.", {"invoices": [{"id": "R-100"}]}),
        ("«No tienes» facturas en tu cuenta.", {"invoices": [{"id": "R-100"}]}),
        ("«Non ci sono» fatture.", {"invoices": [{"id": "R-100"}]}),
        ("«Você não tem» faturas.", {"invoices": [{"id": "R-100"}]}),
        ("«Er zijn geen» facturen.", {"invoices": [{"id": "R-100"}]}),
        ("您«没有»订单。", {"orders": [{"id": "R-100"}]}),
        ("ご注文«はありません»。", {"orders": [{"id": "R-100"}]}),
        ("«Alle» sind auf Lager.", TENTS),
        ("Elles sont «toutes» en stock.", TENTS),
        ("«Todas» están en stock.", TENTS),
        ("Sono «tutte» in magazzino.", TENTS),
        ("«Todas» estão em estoque.", TENTS),
        ("Ze zijn «allemaal» op voorraad.", TENTS),
        ("«全部»有货。", TENTS),
        ("«すべて»在庫ありです。", TENTS),
        ("Alpenglow jest najtańszy spośród wszystkich namiotów, które mamy.", TWO),
    ],
)
def test_each_language_reads_changes_ways_absence_and_all(reply, result):
    relations(reply, result)


@pytest.mark.parametrize(
    ("reply", "result", "reason"),
    [
        ("The Cirrus is the «cheapest».", TENTS, "does not match the data: the price of Bivouac is 95"),
        ("The Alpenglow is «cheaper» than the Bivouac.", TWO, "does not match the data: the price of Alpenglow is 240, and the price of Bivouac is 95"),
        ("«There are no» tents.", TENTS, "does not match the data: the list has 3, such as Alpenglow"),
    ],
)  # fmt: skip
def test_a_reason_says_what_the_data_has(reply, result, reason):
    (claim,) = relations(reply, result)
    assert claim.reason == f'"{claim.text}" {reason}.'


NAMES = ["Arvona", "Belkor", "Cazuri", "Dovrel", "Elmira", "Fenwik", "Gorsey", "Halmos"]
SCALES = {
    "price": ("cheapest", "most expensive", "cheaper", "more expensive"),
    "weight_kg": ("lightest", "heaviest", "lighter", "heavier"),
    "temperature": ("coldest", "warmest", "colder", "warmer"),
    "duration_minutes": ("shortest", "longest", "shorter", "longer"),
    "rating": ("lowest rated", "highest rated", "lower rated", "higher rated"),
}


@pytest.mark.parametrize("seed", range(40))
def test_a_true_extreme_or_direction_always_passes_and_a_false_one_never(seed):
    chance = random.Random(seed)
    keys = chance.sample(sorted(SCALES), chance.randint(1, 5))
    names = chance.sample(NAMES, chance.randint(2, 8))
    rows = [{"name": name} | {key: chance.randint(1, 12) for key in keys} for name in names]
    for key in keys:
        column, (least, most, less, more) = [row[key] for row in rows], SCALES[key]
        one, other = chance.sample(rows, 2)
        for reply, is_true in {
            f"{one['name']} is the {least}.": one[key] == min(column),
            f"The {most} is {one['name']}.": one[key] == max(column),
            f"{one['name']} is {less} than {other['name']}.": one[key] < other[key],
            f"{one['name']} is {more} than {other['name']}.": one[key] > other[key],
        }.items():
            report = verify(reply, [{"result": rows}])
            verdicts = [claim.ok for claim in report.claims if claim.kind == "relation"]
            assert verdicts == [is_true], (reply, rows)


def test_the_work_on_a_long_list_is_capped():
    rows = [{"name": f"Lot {n}x", "price": n + 10} for n in range(20_000)]
    report = verify("The cheapest costs €10. " * 5, [{"result": rows}])
    assert report.ok and {doubt.rule for doubt in report.doubts} == {"partial_list"}


SLOTS = [
    {"start": "2027-03-18T14:00", "vet": "Ines Varga"},
    {"start": "2027-03-12T11:10", "vet": "Tomas Reil"},
]
SHELVES = [
    {"name": "Arden", "price": 90, "stock": 5},
    {"name": "Brook", "price": 60, "stock": 0},
    {"name": "Corby", "price": 70, "stock": 9},
]
TIERS = [
    {"name": "Sprout", "eur_per_month": 9, "setup_fee": 0, "has_backup": True},
    {"name": "Grove", "eur_per_month": 19, "setup_fee": 15, "has_backup": False},
    {"name": "Timber", "eur_per_month": 29, "setup_fee": 15, "has_backup": True},
]


@pytest.mark.parametrize(
    ("result", "true", "wrong"),
    [
        (SLOTS, "The earliest slot is Friday, March 12.", "The earliest slot is Thursday, March 18."),
        (SHELVES, "The cheapest in stock is Corby.", "The cheapest in stock is Arden."),
        (TIERS, "Sprout is the cheapest.", "Grove is the cheapest."),
        (TIERS, "Not all three have a setup fee.", "All three have a setup fee."),
        (TIERS, "Timber has a backup included.", "All three tiers have a backup included."),
        ("day,fee\nMonday,0\nFriday,39", "Monday has no fee.", "None of them has a fee."),
        (SHELVES, "Corby costs less than Arden, and it doesn't sag.", "Corby costs more than Arden, and it doesn't sag."),
    ],
)  # fmt: skip
def test_only_the_wrong_twin_fails(result, true, wrong):
    assert not report_on(true, result).failures
    assert [claim.kind for claim in report_on(wrong, result).failures] == ["relation"]


def test_the_most_of_what_no_column_holds_is_no_claim():
    assert not report_on("The most popular is Sprout (€9).", TIERS).failures
