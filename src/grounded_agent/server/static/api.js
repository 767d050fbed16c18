// Requests to the server, with the token if it wants one.

import { byId, randomId } from "./dom.js";

const OFFLINE = "The server cannot be reached.";

export const settings = {};
const remembered = new Map();
let signingIn = null;
let tokenAsWritten = null;

/** Storage may be switched off, and then a value lasts as long as the page. */
function remember(key, value) {
  try {
    if (value) localStorage.setItem(`grounded-agent-${key}`, value);
    return localStorage.getItem(`grounded-agent-${key}`);
  } catch {
    if (value) remembered.set(key, value);
    return remembered.get(key);
  }
}

export async function loadSettings() {
  const [, token] = location.hash.match(/^#token=(.+)/) ?? [];
  if (token) {
    history.replaceState(null, "", location.pathname + location.search);
    // A "%" may start an escape or be the token's own, so both readings are tried.
    remember("token", token.replace(/%([2-6][\da-f]|7[\da-e])/gi, (escape) => decodeURIComponent(escape)));
    tokenAsWritten = token;
  }
  Object.assign(settings, await (await request("settings")).json());
}

function credentials() {
  if (settings.access !== "token") return {};
  const visitor = remember("visitor") ?? remember("visitor", randomId());
  return { Authorization: `Bearer ${remember("token") ?? ""}`, "X-Visitor": visitor };
}

function askForToken() {
  const other = tokenAsWritten;
  tokenAsWritten = null;
  if (other && other !== remember("token")) return remember("token", other);
  signingIn ??= new Promise((done) => {
    byId("token-problem").textContent = remember("token") ? "That token is not right." : "";
    byId("sign-in").addEventListener("close", done, { once: true });
    byId("sign-in").showModal();
  }).then(() => {
    if (byId("token").validity.valid) remember("token", byId("token").value.trim());
    byId("token").value = "";
    signingIn = null;
  });
  return signingIn;
}

export async function request(path, options = {}) {
  const headers = { "Content-Type": "application/json", ...credentials() };
  const response = await fetch(path, { ...options, headers }).catch(offline);
  if (response.ok) return response;
  if (response.status === 401 && settings.access === "token") {
    await askForToken();
    return request(path, options);
  }
  const body = await response.json().catch(() => ({}));
  // A proxy's error has no status here, as it does not tell whether the server got the request.
  throw body.error ? Object.assign(new Error(body.error), { status: response.status }) : new Error(OFFLINE);
}

function offline(error) {
  throw error.name === "AbortError" ? error : new Error(OFFLINE);
}

export const threadPath = (id) => `threads/${encodeURIComponent(id)}`;

export async function storedTurns(threadId) {
  return (await (await request(threadPath(threadId))).json()).turns;
}

/** The events of one AG-UI run. It throws unless the run finishes. */
export async function* run(threadId, input, signal) {
  const body = JSON.stringify({ threadId, runId: randomId(), messages: [], ...input });
  const response = await request("agent", { method: "POST", body, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) throw new Error("The connection was lost.");
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines.filter((line) => line.startsWith("data:"))) {
      const event = JSON.parse(line.slice(5));
      if (event.type === "RUN_ERROR") throw Object.assign(new Error(event.message), { code: event.code });
      yield event;
      if (event.type === "RUN_FINISHED") return;
    }
  }
}
