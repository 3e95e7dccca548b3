// Puts what the server has rendered on the screen.

const SETTLE_MS = 600;
const SAID_MS = 6000;
const CLOCK = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit" });

export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** A button that has just appeared may be under a click that was meant for something else. */
export function ready(element) {
  for (const time of all(".clock", element)) time.textContent = CLOCK.format(new Date(time.dateTime));
  for (const button of all("[data-sends]", element)) {
    button.disabled = true;
    setTimeout(() => (button.disabled = false), SETTLE_MS);
  }
  return element;
}

export function show(page) {
  document.title = page.title;
  if (one("nav", page) && one("header").innerHTML !== one("header", page).innerHTML) one("header").replaceWith(one("header", page));
  one("main").replaceWith(ready(one("main", page)));
  announce("");
}

/** Each card keeps its height, so that no other slides under the pointer. A long outcome lies over its own card. */
export function replaceFeet(part) {
  for (const foot of all("footer[data-draft]", part)) {
    const old = document.getElementById(foot.id);
    if (!old || old.dataset.version === foot.dataset.version) continue;
    const card = old.closest("article");
    const focused = old.contains(document.activeElement);
    if (card.matches("#cards *")) {
      foot.style.minHeight = `${old.getBoundingClientRect().height}px`;
      if (foot.dataset.state !== "held") {
        card.style.height = `${card.getBoundingClientRect().height}px`;
        card.classList.add("decided");
      }
    }
    old.replaceWith(ready(foot));
    if (focused) card.focus({ preventScroll: true });
    const box = one("h2 [type=checkbox]", card);
    if (box && foot.dataset.state !== "held") Object.assign(box, { checked: false, disabled: true });
  }
  countShown();
}

export const boxes = () => all("article h2 [type=checkbox]:enabled");

export function countShown() {
  if (!one("#all")) return;
  one("#shown").textContent = `All ${boxes().length} shown`;
  one("#all").checked = boxes().length > 0 && boxes().every((box) => box.checked);
}

let silence;

export function say(text, wrong = false) {
  Object.assign(one("#said"), { textContent: text, className: wrong ? "wrong" : "" });
  clearTimeout(silence);
  silence = setTimeout(() => (one("#said").textContent = ""), wrong ? 2 * SAID_MS : SAID_MS);
}

export function announce(text) {
  Object.assign(one("#news"), { textContent: text, hidden: !text });
}
