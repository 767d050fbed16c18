// The open conversation, and the box to write in.

import { loadSettings, run, settings, storedTurns } from "./api.js";
import { readAnswer } from "./approval.js";
import { byId, element, randomId } from "./dom.js";
import { browse, listThreads, showProblem, threadInAddress, threadLink } from "./threads.js";
import { Turn } from "./turn.js";

const DOUBLE_TAP_MS = 600;
const ARRIVAL_MS = 3000;

const box = byId("question");
const scroller = byId("scroller");
let thread = null;
let turns = [];
let running = null;
let opening = Promise.resolve();
let hasFailedToOpen = false;
let sendTappedAt = -Infinity;
let followsEnd = true;

function addTurn(question) {
  turns.at(-1)?.supersede();
  const turn = new Turn(thread, question, { resume: (resume) => play(turn, { resume }), retry: () => (box.focus(), ask(question, turn)) });
  turns.push(turn);
  byId("welcome").hidden = true;
  byId("turns").append(turn.element);
  return turn;
}

async function open() {
  running?.stop();
  setRunning(null);
  showProblem(null);
  hasFailedToOpen = false;
  if (!settings.suggestions) await start();
  const own = (turns = [...turns]); // a later `open` makes another list
  thread = threadInAddress();
  await Promise.all(own.splice(0).map((turn) => turn.close()));
  if (own !== turns) return;
  byId("turns").replaceChildren();
  byId("welcome").hidden = true;
  listThreads().catch((error) => hasFailedToOpen || showProblem(error));
  const stored = thread ? await storedTurns(thread).catch((error) => own === turns && Promise.reject(error)) : [];
  if (own !== turns) return;
  byId("welcome").hidden = stored.length > 0;
  followsEnd = true;
  for (const saved of stored) addTurn(saved.question).restore(saved);
}

function reopen() {
  opening = open().catch((error) => {
    hasFailedToOpen = true;
    showProblem(new Error(`This conversation could not be loaded. ${error.status ? "" : error.message}`), reopen);
  });
  return opening;
}

/** With a `turn`, the answer takes the place of that one's. */
function ask(question, turn) {
  if (!thread) history.pushState(null, "", threadLink((thread = randomId())));
  turn ??= addTurn(question);
  turn.id = randomId();
  return play(turn, { messages: [{ id: randomId(), role: "user", content: question }], forwardedProps: { turnId: turn.id } });
}

async function play(turn, input) {
  const connection = new AbortController();
  // An approval that is still on its way could be carried out after the page had said that it was not.
  let hasArrived = !input.resume;
  let isStopped = false;
  const own = {
    stop() {
      isStopped = true;
      if (hasArrived) connection.abort();
      else setTimeout(() => connection.abort(), ARRIVAL_MS);
    },
  };
  setRunning(own);
  showProblem(null);
  followsEnd = true;
  turn.begin();
  try {
    for await (const event of run(thread, input, connection.signal)) {
      turn.take(event);
      hasArrived ||= event.type !== "RUN_STARTED";
      if (isStopped && hasArrived) connection.abort();
    }
  } catch (error) {
    if (error.code === "failed") turn.fail(error.message);
    else if (error.code || error.status === 409) turn.check(); // it has been answered or sent before
    else if (error.status) turn.refuse(error.message);
    else turn.check(isStopped ? "Stopped." : error.message);
  }
  if (running === own) setRunning(null);
  listThreads().catch(() => {}); // the turn has already said what is wrong
}

function setRunning(answer) {
  running = answer;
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
  await (hasFailedToOpen ? reopen() : opening);
  const question = box.value.trim();
  if (running || !question || hasFailedToOpen) return;
  if ([...question].length > settings.maxChars) {
    return showProblem(new Error(`A message can have at most ${settings.maxChars} characters.`));
  }
  const waiting = turns.at(-1)?.waiting ?? [];
  const isYes = waiting.length ? readAnswer(question) : null;
  if (isYes !== null && waiting.length > 1) {
    return showProblem(new Error("More than one approval is waiting. Please answer each on its card."));
  }
  box.value = "";
  fitBox();
  if (isYes === null) ask(question);
  else waiting[0](isYes);
}

async function start() {
  await loadSettings();
  document.title = byId("title").textContent = settings.title;
  const offer = (text) => element("button", { type: "button", click: () => (box.focus(), ask(text)) }, text);
  byId("suggestions").replaceChildren(...settings.suggestions.map(offer));
  if (matchMedia("(hover: hover)").matches) box.focus();
}

byId("composer").addEventListener("submit", submit);
// Stop takes the place of Send, and so would get the second tap of two.
byId("send").addEventListener("click", (event) => (sendTappedAt = event.detail ? event.timeStamp : -Infinity));
byId("stop").addEventListener("click", (event) => {
  if (event.detail < 2 && event.timeStamp - sendTappedAt > DOUBLE_TAP_MS) running?.stop();
});
byId("threads").addEventListener("click", ({ target }) => hasFailedToOpen && target.href === location.href && reopen());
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

reopen();
