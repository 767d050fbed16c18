// The cards that ask for a yes, one for each waiting call.

import { announce, asWords, element } from "./dom.js";

const STATES = {
  done: "Approved, and done",
  refused: "Declined",
  failed: "Approved, but it failed",
  unknown: "Approved. It may or may not have been done",
};

/** The exact value, with any character that would be invisible or reorder text spelled out. */
function exactly(value) {
  const text = typeof value === "string" && value.trim() ? value : JSON.stringify(value, null, 1);
  return text.replace(/(?!\n)[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0).toString(16)}}`);
}

export class Approvals {
  #answers = new Map();
  #cards;

  /** `onAnswered` gets AG-UI's `resume`, once every card has its answer. */
  constructor(interrupts, onAnswered) {
    const answer = (interrupt, card, approved) => {
      settle(card, approved ? "Approved" : "Declined");
      card.focus();
      this.#answers.set(interrupt.id, { interruptId: interrupt.id, status: "resolved", payload: { approved } });
      if (this.#answers.size === interrupts.length) onAnswered([...this.#answers.values()]);
    };
    this.#cards = interrupts.map((interrupt) => cardFor(interrupt, answer));
    this.element = element("div", { class: "approvals" }, this.#cards);
    announce(`Your approval is needed: ${interrupts.map(({ metadata }) => asWords(metadata.tool)).join(", ")}`);
  }

  drop() {
    if (this.#answers.size < this.#cards.length) for (const card of this.#cards) settle(card, "Not done");
  }
}

/** One that was answered before the page was loaded. */
export function answeredCard({ name, arguments: values, summary, state }) {
  const card = cardOf({ tool: name, arguments: values, summary }, []);
  settle(card, STATES[state]);
  return card;
}

function cardFor(interrupt, answer) {
  const button = (label, approved) =>
    element("button", { type: "button", class: approved ? "primary" : null, click: () => answer(interrupt, card, approved) }, label);
  const card = cardOf(interrupt.metadata, [button("Approve", true), button("Decline", false)]);
  return card;
}

function cardOf({ tool, arguments: values, summary }, buttons) {
  const rows = Object.entries(values).flatMap(([name, value]) => [element("dt", {}, asWords(name)), element("dd", {}, exactly(value))]);
  return element(
    "div",
    { class: "approval", role: "group", tabindex: -1, "aria-label": `Approval: ${asWords(tool)}` },
    element("h2", {}, `${asWords(tool)}?`),
    summary ? element("p", {}, exactly(summary)) : null,
    element("dl", {}, rows),
    element("div", { class: "choice" }, buttons),
  );
}

function settle(card, state) {
  card.classList.add("answered");
  card.querySelector(".choice").replaceChildren(state);
}
