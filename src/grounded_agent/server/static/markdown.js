// Markdown's blocks. Every piece keeps its place in the text, which is how claims are found again.

import { element } from "./dom.js";
import { inline, plain } from "./inline.js";

const MAX_DEPTH = 8;
const FENCE = /^ *(`{3,}[^`]*|~{3,}[^~]*)$/;
const HEADING = /^ {0,3}#{1,6} +/;
const RULE = /^ {0,3}([-*_])( *\1){2,} *$/;
// "> 100 units" is a bound, and "+ 3 %" a change.
const QUOTE = /^ {0,3}>(?! ?[\d$€£]) ?/;
const ITEM = /^( *)(?:[-*•]|\+(?! +\d)|(\d{1,9})[.)]) +/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[ |:-]+$/;

export function markdown(text, claims) {
  const lines = Array.from(text.matchAll(/^.*$/gm), (line) => ({ text: line[0], at: line.index }));
  return blocks(lines.filter(({ at }) => text.slice(at - 1, at + 1) !== "\r\n"), claims, 0);
}

const after = ({ text, at }, count) => ({ text: text.slice(count), at: at + count });
const indent = (line) => line.text.match(/^ */)[0].length;
const isBlank = (line) => !line.text.trim();
const joined = (parts) => parts.flatMap((part, place) => (place ? ["\n", ...part] : part));

function takeWhile(lines, test) {
  const end = lines.findIndex((line, place) => !test(line, place));
  return lines.splice(0, end < 0 ? lines.length : end);
}

function startsTable(lines, place) {
  return lines[place].text.includes("|") && TABLE_RULE.test(lines[place + 1]?.text ?? "");
}

function blocks(lines, claims, depth) {
  const made = [];
  while (lines.length) {
    if (isBlank(lines[0])) lines.shift();
    else made.push(depth > MAX_DEPTH ? paragraph(lines, claims) : block(lines, claims, depth));
  }
  return made;
}

/** It takes its lines off the front of `lines`. */
function block(lines, claims, depth) {
  const first = lines[0].text;
  if (FENCE.test(first)) {
    lines.shift();
    const code = takeWhile(lines, (line) => !FENCE.test(line.text));
    lines.shift();
    return element("pre", {}, joined(code.map((line) => plain(line, claims))));
  }
  if (HEADING.test(first)) {
    return element("h3", {}, inline(after(lines.shift(), first.match(HEADING)[0].length), claims));
  }
  if (RULE.test(first)) return lines.shift() && element("hr");
  if (QUOTE.test(first)) {
    const quoted = takeWhile(lines, (line) => QUOTE.test(line.text));
    const inner = quoted.map((line) => after(line, line.text.match(QUOTE)[0].length));
    return element("blockquote", {}, blocks(inner, claims, depth + 1));
  }
  if (ITEM.test(first)) return list(lines, claims, depth);
  return startsTable(lines, 0) ? table(lines, claims) : paragraph(lines, claims);
}

function paragraph(lines, claims) {
  const opensBlock = (line) => [FENCE, HEADING, RULE, QUOTE, ITEM].some((start) => start.test(line.text));
  const goesOn = (line, place) => !place || !(isBlank(line) || opensBlock(line) || startsTable(lines, place));
  return element("p", { dir: "auto" }, joined(takeWhile(lines, goesOn).map((line) => inline(line, claims))));
}

function list(lines, claims, depth) {
  const [, margin, start] = lines[0].text.match(ITEM);
  const items = [];
  while (lines.length) {
    const item = lines[0].text.match(ITEM);
    const isOfThisKind = item && Boolean(item[2]) === Boolean(start);
    if (!isOfThisKind) break;
    const own = [after(lines.shift(), item[0].length)];
    const nested = takeWhile(lines, (line) => isBlank(line) || indent(line) > margin.length + 1);
    const rest = nested.map((line) => after(line, Math.min(indent(line), item[0].length)));
    items.push(element("li", { value: item[2] }, blocks([...own, ...rest], claims, depth + 1)));
  }
  return element(start ? "ol" : "ul", { dir: "auto" }, items);
}

function table(lines, claims) {
  const row = (line, tag) => element("tr", {}, cellsOf(line).map((cell) => element(tag, {}, inline(cell, claims))));
  const head = element("thead", {}, row(lines.splice(0, 2)[0], "th"));
  const body = takeWhile(lines, (line) => line.text.includes("|")).map((line) => row(line, "td"));
  return element("div", { class: "table", tabindex: 0, role: "group", "aria-label": "Table" }, element("table", {}, head, element("tbody", {}, body)));
}

function cellsOf(line) {
  const bars = Array.from(line.text.matchAll(/(?<!\\)\|/g), (bar) => bar.index);
  const ends = [...bars, line.text.length];
  const cells = [-1, ...bars].map((bar, place) => ({ text: line.text.slice(bar + 1, ends[place]), at: line.at + bar + 1 }));
  const isOutside = (cell, place) => isBlank(cell) && (place === 0 || place === bars.length);
  return cells.filter((cell, place) => !isOutside(cell, place));
}
