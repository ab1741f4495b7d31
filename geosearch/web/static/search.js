// The search page. The query lives in the address, and the server draws the results for it.

import { enableDrawing } from "./drawing.js";
import { asText, boundsOf, boxOf, createMap } from "./map.js";
import { isPlain, swap } from "./page.js";
import { Preview } from "./preview.js";

const form = document.getElementById("search");
const map = createMap({ trackResize: false });
const preview = new Preview(map);
const footprints = L.layerGroup().addTo(map);
const results = () => document.getElementById("results");
const asked = () => new URLSearchParams(location.search);
const areaOf = (bounds) => (bounds.getEast() - bounds.getWest()) * (bounds.getNorth() - bounds.getSouth());
let moving = false;

/** Our own moves of the map are no searches. */
function showOnMap(bounds, padding = 30) {
  moving = true;
  map.fitBounds(bounds, { animate: false, maxZoom: 12, padding: [padding, padding] });
  moving = false;
}

function drawResults(fit) {
  footprints.clearLayers();
  const cards = [...results().querySelectorAll("[data-box]")].map((card) => ({ card, bounds: boundsOf(JSON.parse(card.dataset.box)) }));
  // The small ones go on top, where they can be pointed at.
  for (const { card, bounds } of cards.sort((a, b) => areaOf(b.bounds) - areaOf(a.bounds))) {
    const footprint = L.rectangle(bounds, { className: "footprint" }).addTo(footprints);
    const highlight = (on) => () => [card, footprint.getElement()].forEach((each) => each.classList.toggle("highlighted", on));
    footprint.bindTooltip(asText(card.querySelector("h2").textContent), { sticky: true });
    footprint.on({ mouseover: highlight(true), mouseout: highlight(false), click: () => card.scrollIntoView({ block: "nearest", behavior: "smooth" }) });
    for (const name of ["pointerenter", "focusin"]) card.addEventListener(name, highlight(true));
    for (const name of ["pointerleave", "focusout"]) card.addEventListener(name, highlight(false));
  }
  const area = results().dataset.area && boundsOf(JSON.parse(results().dataset.area));
  if (area && !asked().has("view")) L.rectangle(area, { className: "area", interactive: false }).addTo(footprints);
  if (!fit) return;
  const local = cards.map(({ bounds }) => bounds).filter((bounds) => areaOf(bounds) < 10000);
  if (area) showOnMap(area, asked().has("view") ? 0 : 60);
  else if (local.length && location.search) showOnMap(local.reduce((all, bounds) => all.extend(bounds), L.latLngBounds([])));
}

async function load(fit) {
  if (fit) for (const field of form.querySelectorAll("[name]")) field.value = asked().get(field.name) ?? "";
  results().ariaBusy = true;
  if (!(await swap(location.href).catch(() => location.reload()))) return;
  drawResults(fit);
  document.getElementById("announcement").textContent = results().querySelector(".summary b, h2").textContent;
}

function search(changes, { fit = true, replace = false } = {}) {
  const query = new URLSearchParams({ ...Object.fromEntries(asked()), offset: "", lang: "", ...Object.fromEntries(new FormData(form)), ...changes });
  const text = new URLSearchParams([...query].filter(([, value]) => value)).toString().replaceAll("%2C", ",");
  history[replace ? "replaceState" : "pushState"](null, "", text ? `?${text}` : location.pathname);
  load(fit);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  preview.close();
  if (form.place.value.trim()) search({ bbox: "", view: "" });
  else search({}, { fit: !asked().has("bbox") });
});
form.type.addEventListener("change", () => form.requestSubmit());
// A suggestion was chosen.
form.place.addEventListener("change", () => {
  const suggested = [...form.place.list.options].some((option) => option.value === form.place.value);
  if (suggested && form.place.value !== asked().get("place")) form.requestSubmit();
});

// A drawn box or a place stays while the map moves, and so do the results behind a preview.
map.on("moveend", () => {
  const isPinned = asked().has("place") || (asked().has("bbox") && !asked().has("view"));
  if (!moving && !isPinned && !preview.isOpen) {
    search({ bbox: boxOf(map.getBounds()), view: 1, place: "" }, { fit: false, replace: asked().has("view") });
  }
});
// Leaflet would take a change of the window's size for a move.
addEventListener("resize", () => {
  moving = true;
  map.invalidateSize();
  moving = false;
});

enableDrawing(map, document.getElementById("draw"), (bounds) => {
  form.place.value = "";
  search({ bbox: boxOf(bounds), view: "" }, { fit: false });
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("#results a[href^='?']");
  if (link && isPlain(event)) {
    event.preventDefault();
    history.pushState(null, "", link.href);
    await load(true);
    results().querySelector(".summary")?.focus();
  }
  if (event.target.matches("[data-preview]")) {
    const card = event.target.closest("[data-id]");
    preview.close();
    if (card.dataset.box) showOnMap(boundsOf(JSON.parse(card.dataset.box)));
    preview.open(card.dataset.id, card.querySelector("h2").textContent);
    map.getContainer().scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
});
addEventListener("popstate", () => load(true));
drawResults(true);
