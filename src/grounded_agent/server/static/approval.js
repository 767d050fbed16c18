// The cards of a turn's writes: each asks for a yes if it needs one, and says what came of it.

import { settings } from "./api.js";
import { announce, asWords, element } from "./dom.js";
import { markdown } from "./markdown.js";

const STATES = {
  approved: "Approved. It waits for your other answers.",
  sending: "Sending your approval…",
  running: "In progress…",
  checking: "Not known yet. Checking…",
  done: "Done",
  refused: "Not done. You declined it.",
  failed: "Not done",
  unsent: "Not done. Your answer did not arrive.",
  unknown: "It is not known whether this was done. Please check before you do anything more.",
};
const OPEN = ["sending", "running", "checking"];

/** True for a plain yes, false for a plain no, and else null, as `read_answer` on the server. */
export function readAnswer(text) {
  const { yes, no, polite } = settings.answers;
  const words = `${(text.toLowerCase().replace(/['’]/g, "").match(/[\p{L}\p{N}_]+/gu) ?? []).join(" ")} `;
  const isOnly = (phrases) =>
    new RegExp(`^(?:(?:${[...phrases, ...polite].join("|")}) ){1,8}$`).test(words) && new RegExp(`(?:^| )(?:${phrases.join("|")}) `).test(words);
  if (isOnly(yes) && !/[?？]/.test(text)) return true;
  return isOnly(no) ? false : null;
}

/** The exact value, with any character that would be invisible or reorder text spelled out. */
function exactly(value) {
  const text = typeof value === "string" && value.trim() ? value : JSON.stringify(value, null, 1);
  return text.replace(/(?!\n)[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0).toString(16)}}`);
}

export class Cards {
  #cards = new Map();
  #interrupts = [];
  #answers = new Map();
  #onAnswered;
  element = element("div", { class: "approvals" });

  /** `onAnswered` gets AG-UI's `resume`, once every waiting card has its answer. */
  constructor(onAnswered) {
    this.#onAnswered = onAnswered;
  }

  get isEmpty() {
    return !this.#cards.size;
  }

  /** For each card that waits, the function that answers it. */
  get waiting() {
    return this.#interrupts.filter(({ id }) => !this.#answers.has(id)).map((one) => (approved) => this.#answer(one, approved));
  }

  /** What the cards that are shown say, for a screen reader. */
  get states() {
    return [...this.#cards.values()].filter((card) => card.element.isConnected).map((card) => card.said).join(" ");
  }

  /** A write that needed no approval is left to the reply, unless the server sent its details. */
  update(actions) {
    const ids = actions.map(({ id }) => id);
    for (const [id, card] of this.#cards) {
      if (ids.includes(id)) continue;
      card.element.remove();
      this.#cards.delete(id);
    }
    for (const action of actions) {
      const card = this.#card(action.id, action);
      if (action.state !== "waiting") card.show(action.state);
      card.showDetails(action.details);
      if (action.arguments || "details" in action) this.#reveal(card);
    }
  }

  ask(interrupts) {
    const unsent = this.#answers;
    [this.#interrupts, this.#answers] = [interrupts, new Map()];
    for (const interrupt of interrupts) {
      const { tool, warning, ...call } = interrupt.metadata;
      const card = this.#card(interrupt.toolCallId, { name: tool, ...call });
      card.ask(warning, unsent.has(interrupt.id), (approved) => (this.#answer(interrupt, approved), card.element.focus()));
      this.#reveal(card);
    }
    const asked = interrupts.map(({ metadata }) => `${asWords(metadata.tool)}. ${metadata.warning ?? ""}`);
    if (asked.length) announce(`Your approval is needed: ${asked.join(" ")}`);
  }

  askAgain() {
    this.ask(this.#interrupts);
  }

  /** No answer will be sent to the cards that wait. */
  drop(state) {
    for (const { toolCallId } of this.waiting.length ? this.#interrupts : []) this.#cards.get(toolCallId).show(state);
    this.#interrupts = [];
  }

  /** No reply is coming for now, so all cards show. Those with no result yet get `state`. */
  breakOff(state) {
    for (const card of this.#cards.values()) {
      if (OPEN.includes(card.state)) card.show(state);
      this.#reveal(card);
    }
  }

  #answer(interrupt, approved) {
    this.#answers.set(interrupt.id, { interruptId: interrupt.id, status: "resolved", payload: { approved } });
    const isLast = !this.waiting.length;
    for (const { id, toolCallId } of this.#interrupts.filter(({ id }) => this.#answers.has(id))) {
      this.#cards.get(toolCallId).show(this.#answers.get(id).payload.approved ? (isLast ? "sending" : "approved") : "refused");
    }
    if (isLast) this.#onAnswered([...this.#answers.values()]);
  }

  #card(id, action) {
    if (!this.#cards.has(id)) this.#cards.set(id, new Card(action));
    return this.#cards.get(id);
  }

  #reveal(card) {
    if (card.element.parentNode !== this.element) this.element.append(card.element);
  }
}

class Card {
  state = "waiting";
  #name;
  #title = element("h2");
  #warning = element("p", { class: "warning" });
  #details = element("div", { class: "details" });
  #outcome = element("p", { class: "outcome" });
  #choice = element("div", { class: "choice" });

  constructor({ name, arguments: values, summary }) {
    this.#name = asWords(name);
    const rows = Object.entries(values ?? {}).flatMap(([key, value]) => [element("dt", {}, asWords(key)), element("dd", {}, exactly(value))]);
    const about = [summary ? element("p", {}, exactly(summary)) : null, element("dl", {}, rows)];
    const looks = { class: "approval", role: "group", tabindex: -1, "aria-label": `${values ? "Approval" : "Action"}: ${this.#name}` };
    this.element = element("div", looks, this.#title, about, this.#warning, this.#outcome, this.#details, this.#choice);
  }

  get said() {
    return `${this.#name}: ${this.#outcome.textContent}`;
  }

  /** After a warning, to decline is the choice that stands out. */
  ask(warning, wasUnsent, answer) {
    const button = (label, approved) =>
      element("button", { type: "button", class: approved === !warning ? "primary" : null, click: () => answer(approved) }, label);
    this.show(wasUnsent ? "unsent" : "waiting");
    this.#title.textContent = `${this.#name}?`;
    this.#warning.textContent = warning ?? "";
    this.#choice.replaceChildren(button("Approve", true), button("Decline", false));
  }

  show(state) {
    this.state = this.element.dataset.state = state;
    this.#title.textContent = this.#name;
    this.#outcome.textContent = STATES[state] ?? "";
    this.#warning.textContent = "";
    this.#choice.replaceChildren();
  }

  showDetails(text) {
    this.#details.replaceChildren(...markdown(text ?? "", []));
  }
}
