"""The programs in examples/, and each Python block in the README and the docs."""

import re
import sys
from pathlib import Path

import pytest
from support import complete_wires
from support.command import chat, run
from support.server import Answer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture(autouse=True)
def other_frameworks(request, monkeypatch, tmp_path):
    """What the page on other frameworks takes for granted."""
    page = request.getfixturevalue("page") if "page" in request.fixturenames else None
    if page and page.name == "existing-agents.md":
        request.getfixturevalue("server").wire_for = complete_wires.wire_for
        monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "true")
        monkeypatch.chdir(tmp_path)
        checks = re.search(r"```toml\n(.*?)```", page.read_text("utf-8"), re.S)[1]
        Path("checks.toml").write_text(checks, "utf-8")


def test_the_library_desk(server):
    find = Answer(calls=[("a", "find_books", '{"words": "moby"}')])
    terms = Answer(calls=[("b", "loan_terms", '{"shelfmark": "F-210"}')])
    server.script(find, "DONE", "It is at F-210.", terms, "DONE", "For 21 days.", "Goodbye.")
    program = [sys.executable, ROOT / "examples/library_desk.py"]
    code, out, err = run(program, "Moby-Dick?\nFor how long?\nBye\n")

    assert (code, err) == (0, "")
    assert out.splitlines()[1:] == ["It is at F-210.", "For 21 days.", "Goodbye."]
    presenter, follow_up = server.requests[2:4]
    assert presenter.system.startswith("Name each book") and "F-210" in presenter.items[0][1]
    assert presenter.body["model"] != follow_up.body["model"]
    assert [text for _, text in follow_up.items] == [
        "Moby-Dick?",
        "It is at F-210.",
        "For how long?",
    ]


@pytest.mark.parametrize(
    ("wrong", "reason"),
    [
        ("We give you a provisional credit meanwhile [1].", "No credit is given."),
        ("We decide within 10 business days [2].", "is the wrong source"),
    ],
)
def test_the_policy_desk(server, wrong, reason):
    start, rest = "You have 60 days to dispute it [1]. ", "There is no credit meanwhile [1]."

    def respond(request):
        last = request.items[-1]
        if request.tools:
            search = Answer(calls=[("a", "search_policies", '{"query": "dispute card"}')])
            return "DONE" if last[0] == "output" else search
        if "<text to judge>" not in request.system:
            return rest if "<mistake to avoid>" in last[1] else start + wrong
        objection = '[{"quote": "We give you", "reason": "No credit is given."}]'
        return objection if "We give you" in repr(request.items) else "[]"

    server.respond = respond
    code, out, err = chat(f"{ROOT}/examples/policy_desk.py:desk", stdin="Can I dispute a payment?")
    assert (code, out) == (0, f"{start}{rest}\n") and reason in err


def call_the_first_tool_once(request):
    if not request.tools:
        return "[]" if "<text to judge>" in request.system else "The reply."
    if request.items[-1][0] == "output":
        assert not request.items[-1][2].startswith("Error")
        return "DONE"
    arguments = {"search_products": '{"query": "headphones"}', "get_order": '{"order_id": "1042"}'}
    return Answer(calls=[("a", request.tools[0], arguments.get(request.tools[0], "{}"))])


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p)], ids=lambda page: page.name)
def test_the_blocks_of_a_page_run_as_one_program(page, server, tmp_path, monkeypatch):
    server.respond = call_the_first_tool_once
    program = "\n".join(blocks(page))
    for key in re.findall(r'os.environ\["(\w+_API_KEY)"\]', program):
        monkeypatch.setenv(key, "dummy")
    tests = re.findall(r"^def (test_\w+)", program, re.M)
    (tmp_path / "page.py").write_text(
        "\n".join([program, *(f"{name}()" for name in tests)]), "utf-8"
    )
    code, _, err = run([sys.executable, tmp_path / "page.py"])
    assert (code, err) == (0, "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
