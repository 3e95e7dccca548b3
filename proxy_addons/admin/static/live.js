// Keeps the page up to date. While a person may be about to press something, nothing on it moves.

import { all, announce, countShown, one, ready, replaceFeet, show } from "./page.js";
import { SignedOut, ask, here, parse } from "./session.js";

const POLL_MS = 1500;
const STILL_MS = 3000;
const RESTLESS_MS = 4000;
const STALE_MS = 60_000;
const MOST_CARDS = 200;

let stirred = -Infinity;
let hasFinger = matchMedia("(hover: none)").matches;
for (const kind of ["pointermove", "pointerdown", "wheel", "keydown"]) {
  addEventListener(kind, (event) => {
    stirred = performance.now();
    hasFinger ||= event.pointerType === "touch";
  }, { passive: true });
}

const isEdited = (input) => input.checked || (input.type !== "checkbox" && input.value !== input.defaultValue);

/** A finger gives no warning, so on a touch screen a page with buttons is always in use. */
function isInUse(fresh) {
  const main = one("main");
  if (all("input", main).some(isEdited) || one("input:focus, :popover-open, dialog[open]")) return true;
  if (one("details[open]", main) || !getSelection().isCollapsed) return true;
  const astir = performance.now() - stirred < STILL_MS;
  if (one(".rows", main) && (astir || one(":focus-visible", main))) return true;
  if (!(one("form[method=post]", main) && one("main form[method=post]", fresh))) return false;
  const near = astir || hasFinger || main.matches(":hover");
  return near || scrollY > 0 || Boolean(one("article.current, article :focus", main));
}

/** New drafts go at the end, and a decided one says so where it stands. Gives the number added. */
async function updateInPlace(fresh) {
  document.title = fresh.title;
  for (const id of ["waiting", "agents", "timeline"]) {
    const [old, part] = [document, fresh].map((page) => page.getElementById(id));
    if (old && part && old.innerHTML !== part.innerHTML) old.replaceWith(ready(part));
  }
  const open = all("footer[data-draft]").filter((foot) => !["sent", "failed", "denied", "expired"].includes(foot.dataset.state));
  if (open.length) replaceFeet(await parse(await ask(`/decisions?${new URLSearchParams(open.map((foot) => ["id", foot.dataset.draft]))}`)));
  const added = all("#cards article", fresh).filter((card) => !document.getElementById(card.id));
  if (added.length) one("#cards .empty")?.remove();
  one("#cards")?.append(...added.slice(0, Math.max(MOST_CARDS - all("article").length, 0)).map(ready));
  countShown();
  return added.length;
}

export async function refresh(force = false) {
  const main = one("main");
  const response = await ask(here());
  const fresh = await parse(response);
  if (!response.ok) throw new Error(response.statusText);
  if (main !== one("main")) return;
  if (force || !isInUse(fresh)) return show(fresh);
  const { pulse } = one("main", fresh).dataset;
  const known = all("[data-alert]").map((alert) => alert.dataset.alert);
  const alerted = all("[data-alert]", fresh).some((alert) => !known.includes(alert.dataset.alert));
  const changed = pulse !== main.dataset.pulse;
  const added = Number(main.dataset.behind ?? 0) + (await updateInPlace(fresh));
  if (main !== one("main")) return;
  Object.assign(main.dataset, { pulse, behind: added });
  if (alerted) announce("Something needs your attention. Show it");
  else if (added) announce("More drafts have been added below. Tidy the list");
  else if (one("#cards, article")) announce("");
  else if (changed) announce("There are changes. Show them");
}

export async function watch() {
  let refreshed = performance.now();
  let trouble = false;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const main = one("main");
    if (!main.dataset.pulse && !trouble) continue;
    try {
      const response = await ask("/pulse");
      if (!response.ok) throw new Error(response.statusText);
      const changed = (await response.text()) !== main.dataset.pulse;
      const untidy = "behind" in main.dataset && !isInUse(document);
      const stale = !document.hidden && performance.now() - refreshed > ("restless" in main.dataset ? RESTLESS_MS : STALE_MS);
      if (trouble) announce("");
      if (changed || untidy || stale || trouble) {
        await refresh();
        refreshed = performance.now();
      }
      trouble = false;
    } catch (error) {
      trouble = true;
      announce(error instanceof SignedOut ? "Your session has ended. Sign in" : "The gateway does not answer. Try again");
    }
  }
}
