"""Parts that others wrote, unchanged, from npm."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect
from support.bank import Bank
from support.browser import ask, widget_in
from support.command import run
from support.serving import serving
from support.turns import scripted

from grounded_agent import MCPServerConfig, ToolCall
from grounded_agent.server import create_app

pytestmark = [
    pytest.mark.downloads,
    pytest.mark.skipif(
        not shutil.which("npm") and not os.environ.get("CI"), reason="npm is not installed"
    ),
]
EXAMPLES = "@modelcontextprotocol/server-"
CLIENT = """
import { HttpAgent } from "@ag-ui/client";
const agent = new HttpAgent({ url: process.argv[2] });
async function say(content, parameters) {
  if (content) agent.addMessage({ id: content, role: "user", content });
  await agent.runAgent(parameters);
  console.log(agent.messages.at(-1).content ?? agent.pendingInterrupts[0].message);
}
await say("balance");
await say("pay 5");
const interruptId = agent.pendingInterrupts[0].id;
await say(null, { resume: [{ interruptId, status: "resolved", payload: { approved: true } }] });
"""


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    wanted = [
        "@ag-ui/client@1.0.5",
        *(f"{EXAMPLES}{name}@2.0.3" for name in ("basic-vanillajs", "budget-allocator")),
    ]
    subprocess.run(
        [
            "npm",
            "install",
            "--prefix",
            folder,
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
            "--no-update-notifier",
            *wanted,
        ],
        check=True,
    )
    return folder


def example(packages, name, tool):
    script = packages / f"node_modules/{EXAMPLES}{name}/dist/index.js"
    agent, *_ = scripted(
        [MCPServerConfig(command="node", args=[str(script), "--stdio"])], ToolCall(tool)
    )
    return serving(create_app(agent))


def test_the_ag_ui_client_completes_a_turn_and_an_approval(packages):
    (packages / "client.mjs").write_text(CLIENT)
    bank = Bank()
    with serving(create_app(bank.agent)) as url:
        code, out, err = run(["node", packages / "client.mjs", f"{url}/agent"])
    assert (code, err) == (0, "")
    assert out.splitlines() == ["You have €250.", 'Approve pay with {"amount": 5}?', "Paid."]
    assert bank.ran == ["balance", "pay 5 as local"]


def test_the_basic_example_calls_its_server_and_offers_a_message(page, packages):
    with example(packages, "basic-vanillajs", "get-time") as url:
        page.goto(url)
        ask(page, "Time?")
        clock = widget_in(page).locator("#server-time")
        expect(clock).to_contain_text("Z")
        before = clock.inner_text()
        widget_in(page).get_by_role("button", name="Get Server Time").click()
        expect(clock).not_to_have_text(before)
        expect(clock).to_contain_text("Z")
        widget_in(page).get_by_role("button", name="Send Message").click()
        expect(page.get_by_label("Your message")).not_to_be_empty()


def test_the_budget_example_draws_and_reacts(page, packages):
    with example(packages, "budget-allocator", "get-budget-data") as url:
        page.goto(url)
        ask(page, "Budget?")
        widget = widget_in(page)
        expect(widget.get_by_role("slider")).to_have_count(5)
        widget.get_by_role("slider").first.fill("90")
        expect(widget.locator("body")).to_contain_text("90.0%")
