// The list of past conversations. The address says which is open, so a reload keeps it.

import { request, threadPath } from "./api.js";
import { byId, element } from "./dom.js";

export const threadLink = (id) => `#${new URLSearchParams({ thread: id })}`;
export const threadInAddress = () => new URLSearchParams(location.hash.slice(1)).get("thread");

/** With `retry`, it offers a button for that. */
export function showProblem(error, retry) {
  const button = retry && element("button", { type: "button", click: retry }, "Try again");
  byId("problem").replaceChildren(...[error?.message, button].filter(Boolean));
}

export async function listThreads() {
  const { threads } = await (await request("threads")).json();
  const focused = document.activeElement.closest("#threads li")?.firstChild.href;
  byId("threads").replaceChildren(...threads.map(entry));
  [...byId("threads").querySelectorAll("a")].find((link) => link.href === focused)?.focus();
}

function entry({ id, title }) {
  const current = id === threadInAddress() ? "page" : null;
  const link = element("a", { href: threadLink(id), dir: "auto", "aria-current": current, click: () => browse(false) }, title || "Untitled");
  const click = () => remove(id, title).catch(showProblem);
  return element("li", {}, link, element("button", { type: "button", "aria-label": `Delete: ${title}`, click }, "×"));
}

async function remove(id, title) {
  if (!confirm(`Delete “${title}”?`)) return;
  await request(threadPath(id), { method: "DELETE" });
  if (id === threadInAddress()) location.hash = "";
  await listThreads();
  byId("new").focus();
}

/** On a narrow screen the list is a drawer. */
export function browse(isOpen) {
  if (document.body.classList.contains("browsing") === isOpen) return;
  document.body.classList.toggle("browsing", isOpen);
  document.querySelector("main").inert = isOpen;
  byId("menu").setAttribute("aria-expanded", isOpen);
  byId(isOpen ? "new" : "menu").focus();
}

byId("menu").addEventListener("click", () => browse(true));
byId("shade").addEventListener("click", () => browse(false));
addEventListener("keydown", (event) => event.key === "Escape" && browse(false));
matchMedia("(max-width: 48rem)").addEventListener("change", () => browse(false));
