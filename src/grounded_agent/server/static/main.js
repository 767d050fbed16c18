// The open conversation, and the box to write in.

import { loadSettings, request, run, settings } from "./api.js";
import { byId, element, randomId } from "./dom.js";
import { browse, listThreads, showProblem, threadInAddress, threadLink, threadPath } from "./threads.js";
import { Turn } from "./turn.js";

const box = byId("question");
const scroller = byId("scroller");
let thread = null;
let turns = [];
let running = null;
let opening = Promise.resolve();
let followsEnd = true;

function addTurn(question) {
  turns.at(-1)?.supersede();
  const turn = new Turn(thread, question, (answered, resume) => play(answered, { resume }));
  turns.push(turn);
  byId("welcome").hidden = true;
  byId("turns").append(turn.element);
  return turn;
}

async function open() {
  running?.abort();
  showProblem(null);
  const own = (turns = [...turns]); // a later `open` makes another list
  thread = threadInAddress();
  await Promise.all(own.splice(0).map((turn) => turn.close()));
  if (own !== turns) return;
  byId("turns").replaceChildren();
  const stored = thread ? await (await request(threadPath(thread))).json() : { turns: [] };
  if (own !== turns) return;
  byId("welcome").hidden = stored.turns.length > 0;
  followsEnd = true;
  for (const saved of stored.turns) addTurn(saved.question).restore(saved);
  const last = stored.turns.at(-1);
  // To ask again after an approval could do the same thing twice.
  if (last?.outcome === "unfinished" && !last.decided.length) turns.at(-1).end("", "", () => ask(last.question, turns.at(-1)));
  await listThreads();
}

function reopen() {
  opening = open().catch(showProblem);
}

/** With a `turn`, the answer takes the place of that one's. */
function ask(question, turn) {
  if (!thread) history.pushState(null, "", threadLink((thread = randomId())));
  return play(turn ?? addTurn(question), { messages: [{ id: randomId(), role: "user", content: question }] });
}

async function play(turn, input) {
  const own = new AbortController();
  setRunning(own);
  showProblem(null);
  followsEnd = true;
  turn.begin();
  try {
    for await (const event of run(thread, input, own.signal)) turn.take(event);
  } catch (error) {
    const retry = () => {
      box.focus();
      play(turn, input);
    };
    // An approval is good for one run, so the server knows best what came of it.
    if (input.resume && (error.status === 409 || error.code === "not_paused")) reopen();
    else if (own.signal.aborted) turn.end("", "Stopped.", retry);
    else turn.end("failed", error.message, retry);
  }
  if (running === own) setRunning(null);
  listThreads().catch(() => {}); // the turn has already said what is wrong
}

function setRunning(controller) {
  running = controller;
  if ([byId("send"), byId("stop")].includes(document.activeElement)) box.focus();
  byId("send").hidden = Boolean(running);
  byId("stop").hidden = !running;
}

function fitBox() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

async function submit(event) {
  event.preventDefault();
  await opening;
  const question = box.value.trim();
  if (running || !question) return;
  if ([...question].length > settings.maxChars) {
    return showProblem(new Error(`A message can have at most ${settings.maxChars} characters.`));
  }
  box.value = "";
  fitBox();
  ask(question);
}

async function start() {
  await loadSettings();
  document.title = byId("title").textContent = settings.title;
  const offer = (text) => element("button", { type: "button", click: () => (box.focus(), ask(text)) }, text);
  byId("suggestions").append(...settings.suggestions.map(offer));
  if (matchMedia("(hover: hover)").matches) box.focus();
  await open();
}

byId("composer").addEventListener("submit", submit);
byId("stop").addEventListener("click", () => running?.abort());
byId("new").addEventListener("click", () => {
  browse(false);
  location.hash = "";
  box.focus();
});
box.addEventListener("input", fitBox);
box.addEventListener("keydown", (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event));
addEventListener("hashchange", () => (location.hash.startsWith("#token=") ? location.reload() : reopen()));

// The page follows the answer, until the reader scrolls up.
let lastTop = 0;
scroller.addEventListener("scroll", () => {
  const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  followsEnd = isAtEnd || (followsEnd && scroller.scrollTop >= lastTop);
  lastTop = scroller.scrollTop;
});
new ResizeObserver(() => followsEnd && scroller.scrollTo(0, scroller.scrollHeight)).observe(byId("turns"));

opening = start().catch(showProblem);
