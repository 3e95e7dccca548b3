// The keyboard. Letters act only on a card that was reached with j or k, and none of them sends anything.

import { all, one } from "./page.js";

function select(card) {
  one("article.current")?.classList.remove("current");
  card?.classList.add("current");
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

function step(by) {
  const cards = all("article");
  const from = cards.indexOf(one("article.current"));
  const firstInView = cards.find((card) => card.getBoundingClientRect().bottom > 0);
  select(from < 0 ? firstInView : (cards[from + by] ?? cards[from]));
}

addEventListener("pointerdown", () => select(null));

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const card = one("article.current");
  if (one("dialog[open]")) {
    if (key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    return one("dialog[open] [data-sends]").form.requestSubmit(one("dialog[open] [data-sends]"));
  }
  if (key === "Enter" && target.matches("[type=checkbox]")) return event.preventDefault();
  if (key === "Escape") return select(target === card ? null : card);
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input:not([type=checkbox]), select, textarea")) return;
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  const control = !event.repeat && (key === "/" ? document : card)?.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  card?.scrollIntoView({ block: "nearest" });
  if (control.matches("button")) return control.form.requestSubmit(control);
  control.focus();
  control.click();
  control.closest("details")?.scrollIntoView({ block: "nearest" });
});
