// The host's side of MCP Apps. A widget runs two frames deep, and can only send messages.

import { run, settings } from "./api.js";
import { byId, element } from "./dom.js";

const PROTOCOL = "2026-01-26";
const MAX_HEIGHT = 1200;
const PERMISSIONS = { camera: "camera", microphone: "microphone", geolocation: "geolocation", clipboardWrite: "clipboard-write" };

const dark = matchMedia("(prefers-color-scheme: dark)");
const theme = () => (dark.matches ? "dark" : "light");

export class Widget {
  #thread;
  #activity;
  #frame = null;
  #resource = null;
  #isApp = false;
  #life = new AbortController();
  // A long conversation loads only the widgets that come into view.
  #watcher = new IntersectionObserver((seen) => seen.some((one) => one.isIntersecting) && this.#load(), { rootMargin: "400px" });
  element = element("div", { class: "widget" }, element("div", { class: "status" }, "Loading…"));

  constructor(thread, activity) {
    this.#thread = thread;
    this.#activity = activity;
    this.#watcher.observe(this.element);
  }

  /** An app gets a moment to stop its work. */
  async close() {
    this.#watcher.disconnect();
    if (this.#isApp) {
      this.#post({ id: "teardown", method: "ui/resource-teardown", params: {} });
      await new Promise((done) => setTimeout(done, 50));
    }
    this.#life.abort();
    this.element.remove();
  }

  async #load() {
    this.#watcher.disconnect();
    try {
      const { resource, resourceUri: uri } = this.#activity;
      this.#resource = resource ?? (await this.#ask("resources/read", { uri })).contents[0];
    } catch {
      return this.element.replaceChildren(element("div", { class: "status" }, "This card cannot be shown."));
    }
    if (!this.#resource.text) return this.element.replaceChildren();
    const { csp, prefersBorder } = this.#resource._meta.ui;
    const { pathname } = new URL("sandbox", location.href);
    this.#frame = element("iframe", {
      title: "Interactive card",
      src: `${settings.sandbox ?? ""}${pathname}?${new URLSearchParams({ csp: JSON.stringify(csp) })}`,
      sandbox: `allow-scripts allow-forms${this.#origin === "*" ? "" : " allow-same-origin"}`,
      allow: this.#allowed,
    });
    const { signal } = this.#life;
    addEventListener("message", (event) => event.source === this.#frame.contentWindow && this.#receive(event.data), { signal });
    dark.addEventListener("change", () => this.#notify("host-context-changed", { theme: theme() }), { signal });
    this.element.classList.toggle("bordered", prefersBorder);
    this.element.replaceChildren(this.#frame);
  }

  /** With no second origin the sandbox gets an opaque one, which has no name to address. */
  get #origin() {
    return settings.sandbox && settings.sandbox !== location.origin ? settings.sandbox : "*";
  }

  get #allowed() {
    return Object.keys(PERMISSIONS).filter((name) => name in this.#resource._meta.ui.permissions).map((name) => `${PERMISSIONS[name]} *`).join("; ");
  }

  async #ask(method, params) {
    const forwardedProps = { __proxiedMCPRequest: { serverId: this.#activity.serverId, method, params } };
    for await (const event of run(this.#thread, { forwardedProps }, this.#life.signal)) {
      if (event.type === "RUN_FINISHED") return event.result;
    }
  }

  #post(message) {
    this.#frame.contentWindow?.postMessage({ jsonrpc: "2.0", ...message }, this.#origin);
  }

  #notify(name, params) {
    this.#post({ method: `ui/notifications/${name}`, params });
  }

  async #receive(message) {
    if (typeof message?.method !== "string") return;
    const { id, method, params } = message;
    if (id === undefined) return this.#hear(method.replace("ui/notifications/", ""), params ?? {});
    try {
      this.#post({ id, result: await this.#answer(method, params ?? {}) });
    } catch (error) {
      this.#post({ id, error: { code: error.isUnknown ? -32601 : -32000, message: error.message } });
    }
  }

  #hear(name, params) {
    const { result, toolInput } = this.#activity;
    if (name === "sandbox-proxy-ready") {
      this.#notify("sandbox-resource-ready", { html: this.#resource.text, allow: this.#allowed, data: result.structuredContent });
    } else if (name === "initialized") {
      this.#notify("tool-input", { arguments: toolInput });
      this.#notify("tool-result", result);
    } else if (name === "size-changed" && Number.isFinite(params.height) && !(params.measured && this.#isApp)) {
      this.#frame.style.height = `${Math.min(Math.max(Math.ceil(params.height), 0), MAX_HEIGHT)}px`;
    } else if (name === "request-teardown") {
      this.close();
    }
  }

  #answer(method, params) {
    switch (method) {
      case "ui/initialize":
        this.#isApp = true;
        return this.#greeting();
      case "tools/call":
      case "resources/read":
        return this.#ask(method, params);
      case "ping":
        return {};
      case "ui/request-display-mode":
        return { mode: "inline" };
      case "ui/open-link":
        return { isError: !openLink(params.url) };
      case "ui/message":
        return { isError: !offerMessage(params.content) };
      default:
        throw Object.assign(new Error("This host has no such method."), { isUnknown: true });
    }
  }

  #greeting() {
    return {
      protocolVersion: PROTOCOL,
      hostInfo: { name: "grounded-agent", version: "1" },
      hostCapabilities: { serverTools: {}, serverResources: {}, openLinks: {}, message: { text: {} } },
      hostContext: {
        theme: theme(),
        platform: "web",
        locale: navigator.language,
        timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
        displayMode: "inline",
        availableDisplayModes: ["inline"],
        containerDimensions: { width: this.#frame.clientWidth, maxHeight: MAX_HEIGHT },
      },
    };
  }
}

function openLink(url) {
  const isAllowed = /^https?:\/\//i.test(url) && navigator.userActivation?.isActive !== false && confirm(`Open ${url}?`);
  if (isAllowed) open(url, "_blank", "noopener,noreferrer");
  return isAllowed;
}

/** Only the user sends a message, since their words can give an argument its source. */
function offerMessage(content) {
  const text = [content].flat().map((part) => part?.text ?? "").join(" ").trim();
  const box = byId("question");
  if (!text || box.value.trim() || navigator.userActivation?.isActive === false) return false;
  box.value = text;
  box.dispatchEvent(new Event("input"));
  box.focus();
  return true;
}
