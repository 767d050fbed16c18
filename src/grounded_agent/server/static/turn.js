// One question on the page, with all that answers it.

import { storedTurns } from "./api.js";
import { Cards } from "./approval.js";
import { announce, asWords, element } from "./dom.js";
import { markdown } from "./markdown.js";
import { inCodeUnits } from "./sources.js";
import { Widget } from "./widget.js";

const CUT_SHORT = "The answer was cut short.";
const UNFINISHED = "This answer was not finished.";
const SLOW = "This is taking longer than usual.";
const SLOW_MS = 10_000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS, MAX_CHECKS] = [200, 5000, 40];

export class Turn {
  id = null;
  #thread;
  #retry;
  #text = "";
  #claims = [];
  #drawn = [];
  #frame = 0;
  #slow = 0;
  #checking = null;
  #isSuperseded = false;
  #isClosed = false;
  #widget = null;
  #cards;
  #from = element("p", { class: "from", hidden: "" });
  #reply = element("div", { class: "reply" });
  #status = element("div");

  constructor(thread, question, { resume, retry }) {
    this.#thread = thread;
    this.#retry = retry;
    this.#cards = new Cards(resume);
    const said = element("p", { class: "question", dir: "auto" }, element("span", { class: "unseen" }, "You said: "), question);
    this.element = element("article", { class: "turn" }, said, this.#cards.element, this.#from, this.#reply, this.#status);
  }

  get waiting() {
    return this.#cards.waiting;
  }

  restore(saved) {
    this.id = saved.id;
    this.#from.hidden = false;
    this.#show(saved);
    if (saved.running) this.check();
    else this.#settle(saved);
  }

  begin() {
    this.#checking = null;
    this.#text = "";
    this.#claims = [];
    this.#draw();
    this.#work("Working on it…");
    announce("Working on it");
  }

  take(event) {
    if (event.type === "TOOL_CALL_START") this.#work(`${asWords(event.toolCallName)}…`);
    else if (event.type === "TOOL_CALL_RESULT") this.#work("Writing the answer…");
    else if (event.type === "ACTIVITY_SNAPSHOT") this.#showWidget(event.content, new Date());
    else if (event.type === "TEXT_MESSAGE_CONTENT") this.#work("Writing the answer…"), this.#add(event.delta, []);
    else if (event.type === "CUSTOM" && event.name === "claims") this.#add("", event.value.claims);
    else if (event.type === "CUSTOM" && event.name === "actions") this.#cards.update(event.value);
    else if (event.type === "RUN_FINISHED") this.#finish(event);
  }

  /** The server has ended the turn. The rest of its message is what the cards say. */
  fail(message) {
    if (this.#cards.isEmpty) this.#breakOff("failed", message);
    else this.#breakOff("", message.split("\n")[0]); // in red, it would read as if the write had failed
    this.#announce();
  }

  /** The server has not started the run. */
  refuse(message) {
    this.#cards.askAgain();
    if (this.waiting.length) this.#say("failed", message);
    else this.fail(message);
  }

  /** Asks the server what became of the turn, until it knows. A write may go on without the page. */
  async check(why = "") {
    if (this.#isClosed) return;
    const own = (this.#checking = {});
    this.#cards.breakOff("checking");
    this.#work(why ? `${why} Checking what was done…` : "Working on it…");
    for (let tries = 0, answers = 0; ; tries += 1) {
      const stored = await storedTurns(this.#thread).catch(() => null);
      if (own !== this.#checking) return;
      const saved = stored?.find(({ id }) => id === this.id);
      if (saved) this.#show(saved);
      if (stored && !(saved?.running && (answers += 1) < MAX_CHECKS)) {
        if (saved) this.#settle(saved, why);
        else this.#breakOff("", why || UNFINISHED);
        return this.#isSuperseded || this.waiting.length || this.#announce();
      }
      this.#cards.breakOff("checking");
      await new Promise((done) => setTimeout(done, Math.min(FIRST_PAUSE_MS * 1.5 ** tries, LONGEST_PAUSE_MS)));
    }
  }

  /** A newer question has come. It drops an approval, unless another tab has answered that. */
  supersede() {
    this.#isSuperseded = true;
    this.#from.hidden = false;
    this.#status.querySelector("button")?.remove();
    if (!this.waiting.length) return;
    this.#cards.drop("checking");
    this.check();
  }

  close() {
    this.#checking = null;
    this.#isClosed = true;
    return this.#widget?.close();
  }

  #show({ text, claims, outcome, widget, actions, savedAt }) {
    this.#cards.update(actions);
    if (widget && !this.#widget) this.#showWidget(widget, new Date(savedAt));
    // A turn with no whole reply is stored with fixed words, or with a mark after its last sentence.
    const isWhole = outcome !== "unfinished" && outcome !== "paused";
    const said = isWhole ? text : text.endsWith(" …") ? text.slice(0, -2) : "";
    if (isWhole || said.length > this.#text.length) [this.#text, this.#claims] = [said, claims];
    this.#draw();
  }

  #settle({ outcome, running, interrupts, truncated }, why) {
    if (outcome === "unfinished" || running) return this.#breakOff("", why || UNFINISHED);
    this.#say("", truncated ? CUT_SHORT : null);
    this.#cards.ask(interrupts);
    if (this.#isSuperseded) this.#cards.drop("failed");
  }

  /** To ask again after a write could do the same thing twice. */
  #breakOff(kind, message) {
    this.#cards.breakOff("unknown");
    const mayRetry = this.#cards.isEmpty && !this.#isSuperseded;
    this.#say(kind, message, mayRetry && element("button", { type: "button", click: this.#retry }, "Retry"));
  }

  #finish({ outcome, result }) {
    this.#draw();
    this.#say("", result?.truncated ? CUT_SHORT : null);
    this.#announce();
    this.#cards.ask(outcome?.interrupts ?? []);
  }

  #announce() {
    announce(`${this.#cards.states} ${this.#reply.innerText} ${this.#status.firstChild?.textContent ?? ""}`);
  }

  #work(message) {
    this.#say("working", message);
    this.#slow = setTimeout(() => (this.#say("working", `${message} ${SLOW}`), this.element.isConnected && announce(SLOW)), SLOW_MS);
  }

  #say(kind, ...parts) {
    clearTimeout(this.#slow);
    this.#status.className = `status ${kind}`;
    this.#status.replaceChildren(...parts.filter(Boolean));
  }

  #showWidget(activity, time) {
    this.#widget?.close();
    this.#widget = new Widget(this.#thread, activity);
    const when = time.toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
    this.#from.replaceChildren("From ", element("time", { datetime: time.toISOString() }, when));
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
