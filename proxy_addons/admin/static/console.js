// Follows links and sends forms with the session's key, and shows what comes back.

import "./keys.js";
import { refresh, watch } from "./live.js";
import { announce, boxes, countShown, one, ready, replaceFeet, say, show } from "./page.js";
import { SignedOut, ask, here, parse, remember, signIn, signOut } from "./session.js";

const failed = (error) => (error instanceof SignedOut ? signIn() : announce("The gateway does not answer. Try again"));

let visits = 0;

async function visit(url, { push = true } = {}) {
  const mine = ++visits;
  const response = await ask(url);
  if (response.headers.has("Content-Disposition")) return save(response);
  const page = await parse(response);
  if (mine !== visits) return;
  if (push && !response.ok) return complain(page);
  if (push) {
    history.replaceState({ scroll: scrollY }, "");
    history.pushState({}, "", url);
  }
  show(page);
  one("main").focus({ preventScroll: true });
  scrollTo(0, history.state?.scroll ?? 0);
}

async function save(response) {
  const download = /filename="?([^";]+)/.exec(response.headers.get("Content-Disposition"))?.[1] ?? "download";
  const href = URL.createObjectURL(new Blob([await response.blob()], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download }).click();
  URL.revokeObjectURL(href);
}

function complain(page) {
  say(one("[role=alert]", page)?.textContent ?? "The gateway could not do that.", true);
}

function confirmWith(dialog) {
  one("dialog")?.remove();
  document.body.append(ready(dialog));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
}

async function post(form, fields) {
  const response = await ask(form.getAttribute("action"), { method: "POST", body: fields });
  const part = await parse(response);
  form.closest("dialog")?.close();
  if (!response.ok) return complain(part);
  if (one("main", part)) return show(part);
  if (one("dialog", part)) return confirmWith(one("dialog", part));
  replaceFeet(part);
  const { textContent, dataset } = one("output", part);
  say(textContent, "wrong" in dataset);
  if (form.matches("#several")) form.reset();
  if ("reload" in dataset) await refresh(true);
}

/** The one button that a pointer has just pressed. Any other approval is shown back before it counts. */
let pressed;

addEventListener("click", (event) => {
  const { target } = event;
  const button = target.closest("form[method=post] button");
  if (button && event.detail > 1) return event.preventDefault();
  pressed = event.detail === 1 && button?.matches("[data-sends]") ? button : null;
  if (target.matches("#sign-out")) return signOut().catch(failed);
  if (target.matches("#news")) return refresh(true).then(() => scrollTo(0, 0), failed);
  const link = target.closest("a[href]");
  if (link?.origin !== location.origin || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(link.href).catch(failed);
});

addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (submitter?.formMethod === "dialog") return;
  event.preventDefault();
  const fields = new URLSearchParams(new FormData(form, submitter));
  if (form.getAttribute("method") === "get") {
    const given = new URLSearchParams([...fields].filter(([, value]) => value));
    return visit(form.getAttribute("action") + (given.size ? `?${given}` : "")).catch(failed);
  }
  if (submitter && submitter === pressed) fields.set("confirmed", "true");
  pressed = null;
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    await post(form, fields);
  } catch (error) {
    const drafts = fields.getAll("draft");
    if (error instanceof SignedOut) signIn({ undecided: true, ...(drafts.length === 1 && { next: `/holds/${drafts[0]}` }) });
    else say("The gateway did not answer. The page will show whether that went through once it does.", true);
  } finally {
    form.ariaBusy = null;
  }
});

addEventListener("change", ({ target }) => {
  if (target.matches("#all")) for (const box of boxes()) box.checked = target.checked;
  countShown();
});

addEventListener("popstate", () => visit(here(), { push: false }).catch(failed));

const { key, next } = one("main").dataset;
if (key) {
  remember(key);
  history.replaceState({}, "", next);
}
visit(here(), { push: false }).catch(failed).then(watch);
