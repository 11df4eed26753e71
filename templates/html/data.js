// What view.py packed. An object is known by its row, and a drawn one also by its slot.
const NOISE = -1;
const PENDING = -2;

const bytes = Uint8Array.from(atob(byId("view-data").textContent), (letter) => letter.charCodeAt(0));
const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();

const { objects, clusters, columns } = data;
const knownRows = objects.rows ?? [...objects.ids.keys()];
const entries = objects.rows && new Map(objects.rows.map((row, entry) => [row, entry]));
const entryOf = (row) => (entries ? entries.get(row) : row);
const idOf = (row) => objects.ids[entryOf(row)];
const codeOf = (row) => objects.codes[entryOf(row)];
const slots = new Map(data.drawn.map((row, slot) => [row, slot]));
const finalCodes = data.drawn.map(codeOf);

const grouped = (number) => number.toLocaleString("en", { maximumSignificantDigits: 15 });

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
const note = (...children) => element("p", { className: "note" }, ...children);
const isolated = (text) => element("bdi", {}, text);

function link(text, dataset = {}) {
  const button = element("button", { type: "button", className: "link", dir: "auto" }, text);
  Object.assign(button.dataset, dataset);
  return button;
}
