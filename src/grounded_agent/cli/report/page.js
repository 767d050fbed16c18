"use strict";
// Text from the logs reaches the page only as text nodes, by way of `make`.

const PAGE_SIZE = 20, TABLE_ROWS = 8;
const LEVELS = ["passed", "doubted", "failed"];

const byId = (id) => document.getElementById(id);
const dataOf = (kind) =>
  Array.from(document.querySelectorAll(`script.${kind}`), (one) => JSON.parse(one.textContent));
const number = (count) => count.toLocaleString("en");
const percent = (share) => (share && share < 0.001 ? "<0.1%" : `${(share * 100).toFixed(1)}%`);

function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

function button(label, onclick) {
  return Object.assign(make("button", label), { onclick });
}

const [summary] = dataOf("summary");
const replies = dataOf("batch").flatMap((batch) =>
  batch.index.map((reply, position) => Object.assign(reply, { batch, position })));

// The summary

function rate(level, count, of) {
  if (!count) return "–";
  const cell = make(`span.rate.${level}`, `${percent(count / of)} `, make("small", number(count)));
  cell.style.setProperty("--share", `${Math.max(1, (100 * count) / of)}%`);
  return cell;
}

function fillTable(id, header, rows) {
  const lines = rows.map((cells) => make("tr", cells.map((cell) => make("td", cell))));
  const showOnly = (count) => lines.forEach((line, at) => (line.hidden = at >= count));
  const more = button(`Show all ${number(rows.length)}`, () => (showOnly(Infinity), more.remove()));
  showOnly(TABLE_ROWS);
  byId(id).append(make("table", make("tr", header.map((name) => make("th", name))), lines));
  if (rows.length > TABLE_ROWS) byId(id).append(more);
  byId(id).hidden = !rows.length;
}

function showSummary() {
  const total = (level, label, count) => make(`div.${level}`, make("dt", label), make("dd",
    `${percent(count / (summary.replies || 1))} `, make("small", number(count))));
  byId("lines").textContent = summary.lines.join(" ");
  byId("totals").append(
    make("div", make("dt", "Replies"), make("dd", number(summary.replies))),
    total("failed", "Failed", summary.failed),
    total("doubted", "Doubted", summary.doubted));
  byId("problems").hidden = !summary.problems.length;
  byId("problems").lastChild.append(...summary.problems.map((text) => make("li", text)));

  const link = (label, filters) => button(label, () => filterBy(filters));
  const rates = (row, of) => [rate("failed", row.failed, of), rate("doubted", row.doubted, of)];
  fillTable("rules", ["Rule", "Failed", "Doubted"], summary.rules.map((row) =>
    [link(row.rule, { rule: row.rule }), ...rates(row, summary.replies)]));
  fillTable("tools", ["Tool", "Replies", "Failed", "Doubted"], summary.tools.map((row) => [
    link(row.tool, { tool: row.tool, level: row.failed + row.doubted ? "either" : "all" }),
    make("span.count", number(row.replies)), ...rates(row, row.replies)]));
  fillTable("values", ["Value", "Replies", "Rule", "If it is a false alarm"], summary.values.map((row) => [
    link(row.value, { value: row.key, rule: row.rule, level: row.level }),
    make(`span.count.${row.level}`, `${number(row.replies)} ${row.level}`),
    row.rule, row.setting && make("code.setting", row.setting)]));

  for (const { rule } of summary.rules) byId("rule").add(new Option(rule, rule));
  for (const { tool } of summary.tools) byId("tool").add(new Option(tool, tool));
  for (const [key, value] of new Map(summary.values.map((row) => [row.key, row.value]))) {
    byId("value").add(new Option(value.slice(0, 40), key));
  }
  if (!summary.hasBaseline) document.querySelector("#level [value=new]").remove();
}

// The filters

const FILTERS = { level: "either", rule: "", tool: "", value: "", search: "" };
let matching = [], first = 0;

function filterBy(chosen) {
  for (const [id, value] of Object.entries({ ...FILTERS, ...chosen })) byId(id).value = value;
  filter().then(() => byId("top").scrollIntoView());
}

function filter() {
  const [level, rule, tool, value, search] = Object.keys(FILTERS).map((id) => byId(id).value);
  const words = search.trim().toLowerCase();
  matching = replies.filter((reply) => {
    const { failures, doubts } = reply;
    if ((level === "passed" && failures.length) || (level === "new" && !reply.isNew)) return false;
    if (tool && !reply.tools.includes(tool)) return false;
    if (rule || value || !(level === "all" || level === "passed")) {
      const findings = { failed: failures, new: failures, doubted: doubts }[level];
      const fits = ([name, key]) => (!rule || name === rule) && (!value || key === value);
      if (!(findings ?? [...failures, ...doubts]).some(fits)) return false;
    }
    if (words) reply.words ??= `${reply.location}\n${reply.question}\n${reply.text}`.toLowerCase();
    return !words || reply.words.includes(words);
  });
  return showPage(0);
}

// The replies

let latest = 0;

async function showPage(start) {
  const turn = ++latest, shown = matching.slice(start, start + PAGE_SIZE);
  const unpacked = new Map(shown.map(({ batch }) => [batch, null]));
  await Promise.all([...unpacked.keys()].map(async (batch) => unpacked.set(batch, await unpack(batch))));
  if (turn !== latest) return;
  first = start;
  byId("replies").replaceChildren(...shown.map((reply) => card(reply, unpacked.get(reply.batch))));
  for (const text of byId("replies").querySelectorAll("pre")) {
    reveal(text.querySelector("mark.failed") ?? text.querySelector("mark.doubted") ?? text.querySelector("mark"));
  }
  const range = `${number(start + 1)} to ${number(start + shown.length)}`;
  byId("count").textContent = shown.length ? `${range} of ${number(matching.length)}` : "No reply matches.";
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + PAGE_SIZE >= matching.length;
  document.querySelector("nav").hidden = matching.length <= PAGE_SIZE;
}

function unpack(batch) {
  const binary = atob(batch.details), bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Cuts a text at the ends of each range, which count code points. Where ranges overlap, the worst shows.
function marked(text, ranges, layOut = (piece) => piece) {
  const characters = ranges.length && /[\ud800-\udfff]/.test(text) ? Array.from(text) : null;
  const slice = (start, end) => characters?.slice(start, end).join("") ?? text.slice(start, end);
  const cuts = [...new Set([0, ...ranges.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  return cuts.map((cut, at) => {
    const piece = layOut(slice(cut, cuts[at + 1]));
    const claims = ranges.filter(({ start, end }) => start <= cut && cut < end).map(({ claim }) => claim);
    claims.sort((a, b) => LEVELS.indexOf(b.level) - LEVELS.indexOf(a.level));
    return claims.length && piece ? Object.assign(make(`mark.${claims[0].level}`, piece), { claims }) : piece;
  });
}

function reveal(mark) {
  const text = mark?.closest("pre");
  if (!text) return;
  text.parentElement.open = true;
  text.scrollTop = mark.offsetTop - text.clientHeight / 2;
}

function finding(claim) {
  return make(`div.finding.${claim.level}`,
    make("code", claim.rule), claim.isKnown && " (in the baseline)", make("p", claim.reason),
    claim.sources.length && make("small", claim.sources.join("; ")),
    claim.setting && make("small", "If it is a false alarm: ", make("code.setting", claim.setting)));
}

function evidenceItem(item, text, ranges) {
  const title = make("summary", make("code", item.title), item.failed && make("b", "failed"));
  const details = make("details", title);
  const recordALine = (piece) => piece.replace(/\}, ?\{/g, "},\n {");
  const fill = () => details.append(make("pre", marked(text, ranges, recordALine)));
  details.open = Boolean(item.isRecent || ranges.length);
  if (details.open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

function card(reply, { replies, texts }) {
  const { claims, evidence } = replies[reply.position];
  const level = reply.failures.length ? "failed" : reply.doubts.length ? "doubted" : "passed";
  const places = claims.flatMap((claim) => claim.places.map(([item, start, end]) => ({ item, start, end, claim })));
  const text = make("p.text", marked(reply.text, claims.map((claim) => ({ ...claim, claim }))));
  const chosen = make("div");
  chosen.hidden = true;
  const article = make("article",
    make("div",
      make(`p.location.${level}`, make("b", level), reply.location),
      reply.question && make("p.question", `Asked: ${reply.question}`),
      text, chosen, claims.filter((claim) => claim.level !== "passed").map(finding)),
    make("div.evidence",
      evidence.map((item, at) => evidenceItem(item, texts[item.text], places.filter((place) => place.item === at))),
      !evidence.length && "The log has no result or prompt before this reply."));

  for (const mark of text.querySelectorAll("mark")) {
    const [claim] = mark.claims;
    Object.assign(mark, { tabIndex: 0, role: "button", title: claim.reason });
    mark.onkeydown = ({ key }) => key === "Enter" && mark.click();
    mark.onclick = () => {
      for (const one of article.querySelectorAll("mark")) one.classList.toggle("chosen", one.claims.includes(claim));
      chosen.hidden = claim.level !== "passed";
      chosen.replaceChildren(chosen.hidden ? "" : finding(claim));
      reveal(article.querySelector("pre mark.chosen"));
    };
  }
  return article;
}

showSummary();
byId("level").value = summary.failed ? "failed" : summary.doubted ? "doubted" : "all";
byId("filters").oninput = filter;
for (const [id, step] of [["previous", -PAGE_SIZE], ["next", PAGE_SIZE]]) {
  byId(id).onclick = () => showPage(first + step).then(() => byId("top").scrollIntoView());
}
filter();
