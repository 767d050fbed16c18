// Markdown within a line. There is no HTML and no image, and a link is http, mailto or tel.

import { element } from "./dom.js";
import { marked } from "./sources.js";

const MAX_DEPTH = 8;
const SYNTAX = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<ticks>`{1,3})(?<code>[^`]+)\k<ticks>/,
    /(?<image>!?)\[(?<label>(?:\\.|[^[\]\\]){0,500})\]\((?<target>(?:[^\s()]|\([^\s()]*\)){1,2000})(?: "[^"]*")?\)/,
    /(?<url>https?:\/\/(?:\([^\s()]*\)|[^\s<>*()])*(?:\([^\s()]*\)|[^\s<>*.,;:!?'"()\]]))/,
    // Not within a word, where stars mask or multiply: j***@example.com, 2**10.
    /(?<![\w*])\*\*(?<strong>(?!\*\*)\S(?:.{0,500}?\S)??)\*\*(?![\w*])/,
    /~~(?<del>\S(?:.{0,500}?\S)??)~~/,
    /(?<![\w*])(?<mark>[*_])(?<em>[^\s*_](?:.{0,500}?[^\s\\])??)\k<mark>(?![\w*])/,
  ].map((part) => part.source).join("|"),
  "dg",
);

const slice = ({ text, at }, start, end) => ({ text: text.slice(start, end), at: at + start });
const within = ({ text, at }, claims) => claims.filter((claim) => claim.start < at + text.length && claim.end > at);

/** The text as it is, with its claims marked. */
export function plain(piece, claims) {
  const nodes = [];
  let done = 0;
  for (const claim of within(piece, claims)) {
    const start = Math.max(done, claim.start - piece.at);
    const end = claim.end - piece.at;
    if (start < end) nodes.push(piece.text.slice(done, start), marked(claim, piece.text.slice(start, end)));
    done = Math.max(done, end);
  }
  return [...nodes, piece.text.slice(done)];
}

export function inline(piece, claims, depth = 0) {
  const nodes = [];
  let done = 0;
  for (const found of depth < MAX_DEPTH ? piece.text.matchAll(SYNTAX) : []) {
    nodes.push(...plain(slice(piece, done, found.index), claims), ...construct(found, piece, claims, depth + 1));
    done = found.index + found[0].length;
  }
  return [...nodes, ...plain(slice(piece, done), claims)];
}

function construct(found, piece, claims, depth) {
  const { escaped, code, image, target, url } = found.groups;
  const part = (name) => slice(piece, ...found.indices.groups[name]);
  if (escaped) return plain(part("escaped"), claims);
  if (code) return [element("code", {}, plain(part("code"), claims))];
  if (url) return link(url, [url], within(part("url"), claims));
  if (target && (image || !/^(https?:\/\/|mailto:|tel:)/i.test(target))) return inline(part("label"), claims, depth);
  if (target) {
    const label = inline(part("label"), [], depth).map((node) => node.textContent ?? node);
    return link(target, label, [...within(part("label"), claims), ...within(part("target"), claims)]);
  }
  const tag = ["strong", "del", "em"].find((name) => found.groups[name]);
  return [element(tag, {}, inline(part(tag), claims, depth))];
}

/** A tap on a link follows it, so its claims are marked after it. */
function link(href, label, claims) {
  const marks = claims.map((claim) => element("sup", {}, " ", marked(claim, claim.ok ? "✓" : "?", `Source of ${claim.text}`)));
  return [element("a", { href, target: "_blank", rel: "noopener noreferrer" }, label), ...marks];
}
