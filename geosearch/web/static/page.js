// What every page has: copying, place suggestions, and parts that are swapped for the server's latest.

export const { root, language } = document.documentElement.dataset;

const LIVE_MILLISECONDS = 1000;
let swapping;

/** Replaces each element marked data-swap by its twin at that address. Says whether no later swap overtook it. */
export async function swap(address) {
  swapping?.abort();
  const { signal } = (swapping = new AbortController());
  let page;
  try {
    const answer = await fetch(address, { signal, headers: { Accept: "text/html" } });
    page = new DOMParser().parseFromString(await answer.text(), "text/html");
  } catch (error) {
    if (signal.aborted) return false;
    throw error;
  }
  const focused = document.activeElement?.id;
  for (const part of document.querySelectorAll("[data-swap]")) {
    const twin = page.getElementById(part.id);
    // Such as the page that says what went wrong.
    if (!twin) return location.assign(address);
    if (!twin.isEqualNode(part)) part.replaceWith(twin);
  }
  document.title = page.title;
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  return true;
}

/** Whether a click is one that the page may take over from the browser. */
export function isPlain(click) {
  return !(click.ctrlKey || click.metaKey || click.shiftKey || click.altKey);
}

async function keepLive() {
  if (!document.querySelector("[data-live]")) return;
  // The server may be restarting.
  if (!document.hidden) await swap(location.href).catch(() => {});
  setTimeout(keepLive, LIVE_MILLISECONDS);
}

async function copy(button) {
  const label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
  } catch {
    // Browsers keep the clipboard from pages on plain http.
    return prompt(label, button.dataset.copy);
  }
  button.textContent = button.dataset.done;
  setTimeout(() => (button.textContent = label), 1500);
}

async function suggestPlaces(field) {
  const typed = field.value;
  const places = await (await fetch(`${root}places?q=${encodeURIComponent(typed.slice(0, 200))}`)).json();
  if (field.value !== typed) return;
  field.list.replaceChildren(...places.map((place) => new Option(place.name_zh ?? "", place.label)));
}

document.addEventListener("click", (event) => {
  if (event.target.matches("[data-copy]")) copy(event.target);
  if (event.target.matches("[data-back]") && history.length > 1) {
    event.preventDefault();
    history.back();
  }
});
document.addEventListener("submit", (event) => {
  if (event.target.dataset.confirm && !confirm(event.target.dataset.confirm)) event.preventDefault();
});
document.addEventListener("input", (event) => {
  if (event.target.name === "place") suggestPlaces(event.target);
});
setTimeout(keepLive, LIVE_MILLISECONDS);
