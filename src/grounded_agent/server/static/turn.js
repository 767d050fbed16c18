// One question on the page, with all that answers it.

import { answeredCard, Approvals } from "./approval.js";
import { announce, asWords, element } from "./dom.js";
import { markdown } from "./markdown.js";
import { inCodeUnits } from "./sources.js";
import { Widget } from "./widget.js";

const CUT_SHORT = "The answer was cut short.";

export class Turn {
  #thread;
  #onAnswered;
  #text = "";
  #claims = [];
  #drawn = [];
  #frame = 0;
  #widget = null;
  #approvals = null;
  #asked = element("div", { class: "approvals" });
  #reply = element("div", { class: "reply" });
  #status = element("div");

  constructor(thread, question, onAnswered) {
    this.#thread = thread;
    this.#onAnswered = onAnswered;
    const said = element("p", { class: "question", dir: "auto" }, element("span", { class: "unseen" }, "You said: "), question);
    this.element = element("article", { class: "turn" }, said, this.#asked, this.#reply, this.#status);
  }

  restore({ text, claims, widget, decided, interrupts, truncated }) {
    this.#asked.append(...decided.map(answeredCard));
    if (widget) this.#showWidget(widget);
    this.#add(text, claims);
    this.#draw();
    if (truncated) this.#say("", CUT_SHORT);
    this.#ask(interrupts);
  }

  begin() {
    this.#text = "";
    this.#claims = [];
    this.#draw();
    this.#say("working", "Working on it…");
    announce("Working on it");
  }

  take(event) {
    if (event.type === "TOOL_CALL_START") this.#say("working", `${asWords(event.toolCallName)}…`);
    else if (event.type === "TOOL_CALL_RESULT") this.#say("working", "Writing the answer…");
    else if (event.type === "ACTIVITY_SNAPSHOT") this.#showWidget(event.content);
    else if (event.type === "TEXT_MESSAGE_CONTENT") this.#add(event.delta, []);
    else if (event.type === "CUSTOM" && event.name === "claims") this.#add("", event.value.claims);
    else if (event.type === "RUN_FINISHED") this.#finish(event);
  }

  /** With `retry`, it offers a button for that. */
  end(kind, message, retry) {
    this.#say(kind, message, retry && element("button", { type: "button", click: retry }, "Retry"));
    announce(message);
  }

  /** A newer question has come. */
  supersede() {
    this.#approvals?.drop();
    this.#status.querySelector("button")?.remove();
  }

  close() {
    return this.#widget?.close();
  }

  #finish({ outcome, result }) {
    this.#draw();
    this.#say("", result?.truncated ? CUT_SHORT : null);
    announce(`${this.#reply.innerText} ${this.#status.innerText}`);
    this.#ask(outcome?.interrupts ?? []);
  }

  #ask(interrupts) {
    if (!interrupts.length) return;
    this.#approvals = new Approvals(interrupts, (resume) => this.#onAnswered(this, resume));
    this.#asked.append(this.#approvals.element);
  }

  #say(kind, ...parts) {
    this.#status.className = `status ${kind}`;
    this.#status.replaceChildren(...parts.filter(Boolean));
  }

  #showWidget(activity) {
    this.#widget?.close();
    this.#widget = new Widget(this.#thread, activity);
    this.#reply.before(this.#widget.element);
  }

  #add(text, claims) {
    this.#text += text;
    this.#claims.push(...claims);
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  /** Blocks that have not changed stay in place, and so keep their focus and selection. */
  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const blocks = markdown(this.#text, inCodeUnits(this.#claims, this.#text));
    const looks = blocks.map((block) => block.outerHTML);
    let same = 0;
    while (same < looks.length && looks[same] === this.#drawn[same]) same += 1;
    while (this.#reply.children.length > same) this.#reply.lastChild.remove();
    this.#reply.append(...blocks.slice(same));
    this.#drawn = looks;
  }
}
