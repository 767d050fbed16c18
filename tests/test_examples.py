"""The programs in examples/, and each Python block in the README and the docs."""

import re
import sys
from pathlib import Path

import pytest
from support.command import run
from support.server import Answer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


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


def call_the_first_tool_once(request):
    if not request.tools:
        return "The reply."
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
