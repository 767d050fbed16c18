// A checked value, and the card that shows its source on hover, tap or focus.

import { asWords, byId, element } from "./dom.js";

const VERDICTS = { supported: "Checked against the data", derived: "Worked out from the data", echoed: "Your own words" };
const ORIGINS = { prompt: "The assistant's instructions", user: "Your message", history: "An earlier answer", call: "What was asked for" };
const GAP = 8;

const card = byId("source");
let anchor = null;
let closing = 0;

/** The server counts characters, and JavaScript counts an emoji as two. */
export function inCodeUnits(claims, text) {
  const places = [0];
  for (const character of text) places.push(places.at(-1) + character.length);
  return claims.map((claim) => ({ ...claim, start: places[claim.start], end: places[claim.end] }));
}

export function marked(claim, text, label = null) {
  const open = ({ currentTarget }) => show(currentTarget, claim);
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    open(event);
  };
  const looks = { class: `claim ${claim.ok ? claim.verdict : "failed"}`, role: "button", tabindex: 0, "aria-label": label };
  return element("span", { ...looks, mouseenter: open, focus: open, click: open, keydown, mouseleave: hideSoon, blur: hideSoon }, text);
}

function show(target, claim) {
  hide();
  anchor = target;
  const isAsked = claim.verdict === "echoed" && claim.sources[0]?.origin === "call";
  const isDone = claim.ok && claim.kind === "action" && claim.sources[0]?.origin === "call";
  const heading = isDone ? "This was done" : isAsked ? "Taken from the request" : VERDICTS[claim.verdict];
  const sources = isDone ? claim.sources.map(({ tool }) => element("p", {}, asWords(tool))) : claim.sources.map(describe);
  card.className = claim.ok ? "" : "failed";
  card.replaceChildren(element("strong", {}, heading ?? "This could not be confirmed"), ...sources);
  card.hidden = false;
  anchor.setAttribute("aria-describedby", card.id);
  place();
}

function describe({ origin, tool, pointer, value }) {
  const steps = pointer.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const isPlace = (step) => /^\d{1,3}$/.test(step);
  const path = steps.map((step) => (isPlace(step) ? `item ${Number(step) + 1}` : asWords(step)));
  const field = steps.length && !isPlace(steps.at(-1)) ? path.pop() : "";
  const shown = typeof value === "boolean" ? (value ? "yes" : "no") : value;
  const where = [ORIGINS[origin] ?? asWords(tool ?? "look-up"), ...path].join(" › ");
  return element("p", {}, [field, shown].filter((part) => part !== "" && part != null).join(": "), element("small", {}, where));
}

function place() {
  if (!anchor?.isConnected) return hide();
  const { top, bottom, left } = anchor.getClientRects()[0];
  const fitsBelow = bottom + GAP + card.offsetHeight < innerHeight - GAP;
  card.style.top = `${Math.max(GAP, fitsBelow ? bottom + GAP : top - GAP - card.offsetHeight)}px`;
  card.style.left = `${Math.max(GAP, Math.min(left, innerWidth - card.offsetWidth - GAP))}px`;
}

function hide() {
  clearTimeout(closing);
  anchor?.removeAttribute("aria-describedby");
  anchor = null;
  card.hidden = true;
}

/** Not at once, so that the pointer can move onto the card. */
function hideSoon() {
  clearTimeout(closing);
  closing = setTimeout(() => {
    if (!card.matches(":hover") && anchor !== document.activeElement) hide();
  }, 200);
}

card.addEventListener("mouseleave", hideSoon);
addEventListener("keydown", (event) => event.key === "Escape" && hide());
addEventListener("pointerdown", ({ target }) => {
  if (target !== anchor && !card.contains(target)) hide();
});
addEventListener("scroll", place, true);
addEventListener("resize", place);
addEventListener("hashchange", hide);
