// Every request carries the session's key. The cookie alone opens nothing, because other ports are sent it too.

const STORED = "holdgate-key";

export class SignedOut extends Error {}

export const here = () => location.pathname + location.search;

export function remember(key) {
  localStorage.setItem(STORED, key);
}

export async function ask(url, options = {}) {
  const response = await fetch(url, { ...options, headers: { "Holdgate-Key": localStorage.getItem(STORED) ?? "none" } });
  if (response.status === 401) throw new SignedOut();
  return response;
}

export async function parse(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

export function signIn(query = {}) {
  location.replace(`/login?${new URLSearchParams({ next: here(), ...query })}`);
}

export async function signOut() {
  await ask("/logout", { method: "POST" });
  localStorage.removeItem(STORED);
  location.assign("/login");
}
