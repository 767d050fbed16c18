// A checked value, and the card that shows its source on hover, tap or focus.

import { byId, element } from "./dom.js";

const GAP = 8;
const NEAR = 160;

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
  if (claim.card === null) return label ? "" : text; // a word such as "available"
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
  const { heading, lines, language } = claim.card;
  card.className = claim.ok ? "" : "failed";
  card.lang = language;
  card.replaceChildren(element("strong", {}, heading), ...lines.map(line));
  card.hidden = false;
  anchor.setAttribute("aria-describedby", card.id);
  place();
}

function line({ text, note, sign }) {
  const said = element("span", {}, text, note && element("small", {}, note));
  return element("p", { class: sign === "=" ? "result" : null }, sign === null ? null : element("b", {}, `${sign} `), said);
}

/** Clear of the value's paragraph or row if that has room, and always clear of the value. */
function place() {
  if (!anchor?.isConnected) return hide();
  card.style.maxHeight = "";
  const height = card.offsetHeight;
  const value = anchor.getBoundingClientRect();
  const block = (anchor.closest("p, li, tr") ?? anchor).getBoundingClientRect();
  const below = (edge) => ({ edge, isBelow: true, room: innerHeight - edge - 2 * GAP });
  const above = (edge) => ({ edge, isBelow: false, room: edge - 2 * GAP });
  const beside = [below(value.bottom), above(value.top)];
  const isNear = ({ edge }) => Math.abs(edge - value.top) < NEAR;
  const sides = [...[below(block.bottom), above(block.top)].filter(isNear), ...beside];
  const { edge, isBelow, room } = sides.find((side) => side.room >= height) ?? beside.sort((a, b) => b.room - a.room)[0];
  if (room < height) card.style.maxHeight = `${room}px`;
  card.style.top = `${isBelow ? edge + GAP : edge - GAP - card.offsetHeight}px`;
  card.style.left = `${Math.max(GAP, Math.min(value.left, innerWidth - card.offsetWidth - GAP))}px`;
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
addEventListener("scroll", ({ target }) => target === card || place(), true);
addEventListener("resize", place);
addEventListener("hashchange", hide);
