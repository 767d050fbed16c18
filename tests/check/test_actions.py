"""Replies that say that something was done, against the log of calls."""

import json
import random

import pytest
from support.marked import TODAY, lines, marked, unmarked

from grounded_agent import verify
from grounded_agent.check import Checker, Evidence
from grounded_agent.check.evidence.calls import CallLog, Tool, read_tool
from grounded_agent.guard.fallback import Fallback
from grounded_agent.types import ConversationMessage
from grounded_agent.types.claims import Report


def call(name, result="ok", error=None, **arguments):
    return {"name": name, "result": result, "error": error, "arguments": arguments}


def offered(*names):
    return [{"name": name} for name in names]


def check(reply, *calls, tools=None, **options):
    """Only the actions of the reply are marked. Returns their findings."""
    text = unmarked(reply)
    report = verify(text, calls, available_tools=tools, today=TODAY, **options)
    claims, doubts = (
        [c for c in cs if c.kind == "action"] for cs in (report.claims, report.doubts)
    )
    found = marked(text, Report(claims, doubts))
    assert found == reply, f"{found!r} {[(c.rule, c.reason) for c in claims + doubts]}"
    return claims + doubts


def passing(reply):
    return reply.replace("«", "‹").replace("»", "›")


def turn(question, reply, *outputs):
    """An earlier turn. Each output is a tool's name, its text and whether it failed."""
    messages = [ConversationMessage("user", question)]
    for name, content, failed in outputs:
        asked = {"id": name, "name": name, "arguments": {}}
        output = {"id": name, "name": name, "content": content, "failed": failed}
        messages.append(ConversationMessage("assistant", [{"tool_call": asked}]))
        messages.append(ConversationMessage("user", [{"tool_output": output}]))
    return [*messages, ConversationMessage("assistant", reply)]


REPORTS = [
    line.split(" | ")
    for line in lines("""
    lock_door | Lock the back door. | «I've locked» the back door.
    lock_door | Lock the back door. | The back door «has been locked».
    lock_door | Lock the back door. | The back door «is now locked».
    lock_door | Lock the back door. | «I went ahead and locked» it, anything else?
    lock_door | Lock the back door. | Door «locked».
    lock_door | Lock the back door. | «Done»!
    lock_door | Lock the back door. | As you asked, «I have locked» it.
    lock_door | Lock the back door. | I checked the sensor and «locked» the door.
    dim_lights | Dim the hall. | «I've dimmed» the hall.
    set_thermostat | It is cold in here. | «I've turned» the thermostat up.
    k8s.rollbackDeployment | Roll back the deployment. | «I rolled» back the deployment.
    restart_service | Restart nginx. | «Restarted» nginx.
    submit_leave_request | I need Monday off. | «I've submitted» your leave request.
    book_appointment | Can you book me in? | Done, you'«re booked».
    create_refund | Please refund me. | Your refund «has been processed».
    create_transfer | Move it to savings. | «I've moved» it to savings.
    shipment_cancel | Cancel the shipment. | Your shipment «was successfully cancelled».
    freeze_card | Bitte sperren Sie meine Karte. | Ihre Karte «wurde gesperrt».
    cancel_appointment | Bitte den Termin absagen. | «Ich habe den Termin für Sie abgesagt».
    karte_sperren | Bitte sperren Sie meine Karte. | «Ich habe die Karte gesperrt».
    cancel_shipment | Annulez mon envoi, s'il vous plaît. | J'«ai annulé» votre envoi.
    reset_password | Pouvez-vous réinitialiser mon mot de passe ? | Votre mot de passe «a été réinitialisé».
    send_invoice | Envíame la factura, por favor. | Le «he enviado» la factura.
    block_card | Quiero bloquear mi tarjeta. | Listo, ya «bloqueé» su tarjeta.
    cancelar_cita | Quiero cancelar mi cita. | Sí, su cita «ha sido cancelada».
    book_visit | Vorrei prenotare una visita. | «Ho prenotato» la visita per lei.
    delete_alarm | Puoi eliminare la sveglia? | La sveglia «è stata eliminata».
    cancel_delivery | Quero cancelar a minha entrega. | Já «cancelei» a sua entrega.
    update_address | Pode alterar o meu endereço? | O seu endereço «foi alterado» com sucesso.
    cancel_subscription | Ik wil mijn abonnement opzeggen. | «Ik heb uw abonnement opgezegd».
    block_card | Kunt u mijn pas blokkeren? | Uw pas «is geblokkeerd».
    cancel_order | 请帮我取消订单。 | «已为您取消»订单。
    turn_off_light | 把灯关掉。 | 客厅的灯«已经关闭»。
    book_room | 帮我预订会议室。 | 会议室«预订成功»。
    cancel_booking | 予約をキャンセルしてください。 | ご予約を«キャンセルいたしました»。
    send_mail | メールを送信して。 | メールを«送信しました»。
    """)
]


@pytest.mark.parametrize(("tool", "question", "reply"), REPORTS)
def test_a_report_needs_its_call_to_have_succeeded(tool, question, reply):
    options = {"question": question, "tools": offered("get_status", tool)}
    [done] = check(passing(reply), call(tool) | {"id": "c1"}, **options)
    assert (done.rule, done.sources[0].origin) == ("action_done", "call")
    assert (done.sources[0].call_id, done.sources[0].tool) == ("c1", tool)
    [failed] = check(reply, call(tool, error="down"), **options)
    assert failed.reason.endswith(f"was not done: the call to {tool} failed.")
    [missing] = check(reply, **options)
    assert missing.rule == "action_not_done"
    check(reply, question=question)


@pytest.mark.parametrize(
    "reply",
    lines("""
    Shall I cancel it?
    Has it been cancelled?
    Have I cancelled the right one?
    I can cancel it for you.
    Set the time again, and complete the form.
    I submitted the request, but it failed.
    I added up the fees.
    It will be cancelled tonight.
    It would have been cancelled by now.
    Once it is cancelled, the slot is free again.
    If the visit has been cancelled, you pay nothing.
    I couldn't cancel it, so nothing was changed.
    I haven't cancelled it.
    I have made no changes.
    It has not been cancelled.
    I tried to cancel it, and the system refused.
    I checked your visits and found nothing.
    I've looked it up and listed the options below.
    I've added the prices below.
    I've confirmed that the visit is still on.
    You said it was cancelled.
    Visits are usually cancelled by phone.
    The visits that were cancelled cost nothing.
    Some patients have raised concerns.
    She wrote: "I have cancelled it."
    Here is a draft:⏎⏎I have cancelled my visit.
    Ich konnte den Termin leider nicht absagen.
    Der Termin wurde nicht abgesagt.
    Ich habe Ihre Termine geprüft.
    Sobald der Termin abgesagt ist, erhalten Sie eine Nachricht.
    Je n'ai pas annulé votre rendez-vous.
    J'ai trouvé votre rendez-vous.
    No he cancelado su cita.
    ¿Quiere que cancele su cita?
    Non ho annullato la sua visita.
    Não cancelei a sua consulta.
    Ik heb uw afspraak niet geannuleerd.
    抱歉，未能为您取消预约。
    已为您查询到预约信息。
    取消成功后，我们会通知您。
    ご予約をキャンセルできませんでした。
    ご予約を確認いたしました。
    Olen peruuttanut käyntisi, eikä siitä peritä maksua.
    """),
)
def test_these_are_no_claims(reply):
    check(reply, call("cancel_visit", error="down"), tools=offered("cancel_visit"))


@pytest.mark.parametrize(
    ("words", "last"),
    [
        (Fallback.done, call("cancel_visit")),
        *((words, call("cancel_visit", error="down")) for words in (Fallback.refused, Fallback.not_done)),
        *((words, call("cancel_visit", error="down")) for words in (Fallback.partly_done, Fallback.maybe_done)),
        *((words, call("get_visit", error="down")) for words in (Fallback.failed, Fallback.unsure, Fallback.nothing)),
    ],
)  # fmt: skip
def test_the_fixed_words_pass(words, last):
    report = verify(words, [last], question="Cancel my visit.")
    assert report.ok and not report.doubts


@pytest.mark.parametrize(
    "result",
    [
        {"error": "no such door"},
        {"Errors": [{"Code": "Jammed"}]},
        {"errorCode": 17},
        {"success": False},
        {"ok": False},
        {"locked": False},
        {"status": "failed"},
        {"status": 503},
        {"job": {"state": "REJECTED"}},
        {"code": 9, "msg": "lock failed: battery low"},
        [{"isError": True}],
        "Error: jammed",
        "Could not reach the hub",
        '{"success": false}',
    ],
)
def test_a_result_that_reports_an_error_is_no_success(result):
    check("«I've locked» the door.", call("lock_door", result))
    text = result if isinstance(result, str) else json.dumps(result)
    check("«I've locked» the door.", history=turn("Lock it.", "Hm.", ("lock_door", text, False)))


@pytest.mark.parametrize(
    "result",
    [
        None,
        {"error": None, "errors": []},
        {"error_code": 0, "error_rate": 3},
        {"ok": True, "last_run": {"status": "failed"}},
        {"status": 200},
        "Locked, although one sensor failed",
        "No errors",
    ],
)
def test_other_results_are_successes(result):
    check("‹I've locked› the door.", call("lock_door", result))


def test_a_status_that_the_call_was_to_set_is_no_error():
    check("‹I've rejected› the claim.", call("reject_claim", {"status": "rejected"}))
    check("‹I've marked› it as failed.", call("update_test", {"status": "failed"}, status="failed"))


def test_what_is_pending_is_begun_and_not_done():
    pending = call("refund_payment", {"status": "pending"})
    [doubt] = check("⟨I've refunded⟩ the payment.", pending)
    assert doubt.rule == "pending_action"
    check("‹I've requested› the refund.", pending)
    check("‹I've changed› the address.", call("update_order", {"status": "pending"}))


def test_one_call_excuses_no_other_action():
    tools = offered("freeze_card", "unfreeze_card", "order_card", "cancel_order", "cancel_plan")
    _, failure = check("‹I've frozen› your card and «ordered» a new one.", call("freeze_card"), tools=tools)  # fmt: skip
    assert failure.reason == '"ordered" was not done: no call to order_card was made.'
    check("«I've unfrozen» your card.", call("freeze_card"))
    check("«I've cancelled» your plan.", call("cancel_order"), tools=tools)
    check("«I've booked» your room.", call("cancel_booking"))
    check("⟨I've cancelled⟩ your order.", call("update_order_address"))


def test_arguments_results_and_descriptions_make_a_fit():
    check("‹I've cancelled› the order.", call("update_order", status="cancelled"))
    check("‹I've refunded› it too.", call("cancel_order", {"refund": {"amount": 5}}))
    tools = [{"name": "op_7", "description": "Archive a project."}]
    check("‹I've archived› the project.", call("op_7"), tools=tools)


PALLETS = call("list_pallets", [{"id": "PL-204", "owner": "Norrby"}, {"id": "PL-377", "owner": "Ostrava"}])  # fmt: skip


def test_a_call_for_another_record_is_no_fit():
    done = call("hold_pallet", id="PL-204")
    check("‹I've held› PL-204.", PALLETS, done)
    check("‹I've held› the pallet for Norrby.", PALLETS, done)
    check("‹I've held› PL-204, and PL-377 is on its way.", PALLETS, done)
    check("‹I've held› PL-204 and PL-377.", PALLETS, done, call("hold_pallet", id="PL-377"))
    [failure] = check("«I've held» PL-377.", PALLETS, done)
    assert failure.rule == "action_on_other_record"
    check("«I've held» the pallet for Ostrava.", PALLETS, done)
    check("«I've held» PL-204 and PL-377.", PALLETS, done)
    refused = call("hold_pallet", error="gone", id="PL-377")
    check("«I've held» PL-377.", PALLETS, refused, done)
    check("‹I've held› PL-204, but PL-377 has left.", PALLETS, done, refused)


def test_a_retry_makes_up_for_a_failure():
    check("‹I've locked› it.", call("lock_door", error="busy"), call("lock_door"))
    check("‹I've locked› it.", call("lock_door"), call("lock_door", error="is locked"))


def test_a_state_in_the_data_is_no_false_claim():
    tools = offered("get_parcel", "cancel_parcel", "ship_parcel", "schedule_pickup")
    for reply, result, pointer in [
        ("Your parcel ‹has been cancelled›.", {"status": "CANCELED"}, "/status"),
        ("Ihr Paket ‹wurde storniert›.", {"status": "cancelled"}, "/status"),
        ("Your parcel ‹has been shipped›.", {"shipped_at": "2027-03-02"}, "/shipped_at"),
    ]:
        [claim] = check(reply, call("get_parcel", result), tools=tools)
        assert (claim.rule, claim.sources[0].pointer) == ("action_in_data", pointer)
    parcel = call("get_parcel", {"status": "in_transit", "since": "2027-03-02", "cancelled": False})
    check("Your parcel was shipped on March 2.", parcel, tools=tools)
    check("Your pickup is scheduled for March 2.", parcel, tools=tools)
    check("Your parcel «has been cancelled».", parcel, tools=tools)


def test_a_refusal_holds_in_later_turns():
    refused = call("cancel_visit", error="no") | {"approval": "refused"}
    [failure] = check("«I've cancelled» it.", refused)
    assert failure.reason.endswith("was not done: the user declined it.")
    history = turn("Cancel it.", Fallback.refused, ("cancel_visit", "Not approved.", True))
    check("Yes, it «is cancelled».", history=history, question="Is it cancelled?")
    history += turn("Try again.", "Sure.", ("cancel_visit", "ok", False))
    check("Yes, it ‹is cancelled›.", history=history, question="Is it cancelled?")


def test_a_log_that_may_be_incomplete_gives_a_doubt():
    reply = "⟨I've cancelled⟩ your visit."
    check(reply, history=turn("Cancel it.", "Your visit has been cancelled."))
    check("⟨I cancelled⟩ your visit last week.")
    check("«I've cancelled» your visit.", history=turn("Hello.", "I can cancel visits."))
    lie = turn("Cancel it.", "I've cancelled it.", ("get_visit", "{}", False))
    check("«I've cancelled» your visit.", history=lie)


def test_a_tool_of_unknown_effect_gives_a_doubt():
    check("⟨I've cancelled⟩ your visit.", call("clinic_api"))
    check("«I've cancelled» your visit.", call("clinic_api"), tools=[{"name": "clinic_api", "writes": False}])  # fmt: skip


@pytest.mark.parametrize(
    ("name", "description", "writes"),
    [
        ("getPayslip", "", False),
        ("hr_list_absences", "", False),
        ("order_status", "", False),
        ("order_lookup", "", False),
        ("get_plan", "Schedule and price of the plan.", False),
        ("get_returns", "Returns the open returns.", False),
        ("weather", "Get the forecast.", False),
        ("buscar_pedido", "", False),
        ("create_list", "", True),
        ("github_close_issue", "", True),
        ("op_7", "Deletes a project.", True),
        ("check_in", "", None),
        ("get_taxi", "Book a taxi.", None),
        ("thermostat", "", None),
    ],
)
def test_whether_a_tool_writes(name, description, writes):
    assert read_tool(Tool(name, description)).writes is writes


def test_the_log_is_not_read_without_a_claim():
    log = CallLog(history=turn("Hello.", "Hello."), tools=[Tool("lock_door")])
    Checker(Evidence(TODAY, log)).feed("I checked. The hall is warm, and doors are locked at dusk.", last=True)  # fmt: skip
    assert not {"calls", "attempts", "offered"} & vars(log).keys()


def test_a_reply_with_many_actions_and_calls_is_checked_up_to_the_limits():
    calls = [call("lock_door", {"id": f"D-{n}"}, id=f"D-{n}") for n in range(2000)]
    report = verify("I've locked the door, and " * 200 + "it is is is " * 1000, calls)
    assert report.ok and {claim.rule for claim in report.claims} == {"action_done"}


def test_nothing_crashes_it_and_no_reason_quotes_a_call():
    rng, secret = random.Random(5), "zq7secret"
    words = " ".join(unmarked(reply) for _, _, reply in REPORTS).split()
    words += [
        '"',
        ",",
        ":",
        "and",
        "not",
        "?",
        "\n- ",
        "PL-204",
        "**",
        "\u0301",
        "了",
        "ました",
        "½",
    ]
    names = ["", ".", "取消", *(tool for tool, _, _ in REPORTS)]
    keys = ["error", "status", "ok", "message", "data", "", 3, None, secret]

    def data(depth=3):
        if depth and rng.random() < 0.5:
            items = [data(depth - 1) for _ in range(rng.randrange(4))]
            return items if rng.random() < 0.3 else {rng.choice(keys): item for item in items}
        return rng.choice([secret, f"Error: {secret}", "pending", "{", "[" * 50, "", None, True, False, 404, 1.5, b"x"])  # fmt: skip

    reasons = []
    for _ in range(400):
        calls = [
            {"name": rng.choice(names), "result": data(), "arguments": data(), "error": rng.choice([None, None, secret])}
            for _ in range(rng.randrange(4))
        ]  # fmt: skip
        reply = " ".join(
            [*rng.choices(words, k=rng.randrange(9)), unmarked(rng.choice(REPORTS)[2])]
        )
        history = turn(reply, reply, *[(rng.choice(names), str(data()), False)] * rng.randrange(2))
        tools = [{"name": n, "description": rng.choice(words)} for n in rng.sample(names, 4)]
        report = verify(reply, calls, history=history, available_tools=rng.choice([None, tools]))
        reasons += [c.reason for c in report.failures + report.doubts if c.kind == "action"]
    assert len(reasons) > 50
    assert not [reason for reason in reasons if secret in reason or "\n" in reason]


def test_a_refund_to_the_original_card_is_no_history():
    check("«I've refunded» it to your original card.", call("refund_order", error="timed out"))


def test_an_attempt_that_is_said_to_have_failed_is_no_claim():
    check("I ran the payment, but it was declined.", call("pay_invoice", error="declined"))
