// Lists of objects. "and N more" opens, a batch at a time.
const BATCH = 200;

const objectLink = (row) => link(idOf(row), { row });

// `rows` may be only the start of the `total`.
function openMore(button, rows, total, batch = BATCH) {
  const shown = button.parentNode.querySelectorAll("[data-row]").length;
  const links = rows.slice(shown, shown + batch).map(objectLink);
  const left = total - shown - links.length;
  button.before(...links.flatMap((each) => [each, " "]));
  if (document.activeElement === button) links[0]?.focus();
  if (shown + links.length < rows.length) button.textContent = `and ${grouped(left)} more`;
  else button.replaceWith(left ? `and ${grouped(left)} that only a saved run's files have room for` : "");
}

function objectList(rows, first, total = rows.length) {
  const button = link("");
  const list = element("span", { className: "objects" }, button);
  button.classList.add("rest");
  button.addEventListener("click", () => openMore(button, rows, total));
  openMore(button, rows, total, first);
  return list;
}

onPress("[data-list]", (button) => openMore(button, data.lists[button.dataset.list], Number(button.dataset.total)));

// Whole ids come before those that only hold the text.
const comparable = (text) => text.normalize("NFKC").toLowerCase();
let comparableIds;
function search(text) {
  const wanted = comparable(text).trim();
  comparableIds ??= objects.ids.map(comparable);
  const [whole, partly] = [[], []];
  comparableIds.forEach((id, entry) => {
    if (id.includes(wanted)) (id === wanted || id === `row ${wanted}` ? whole : partly).push(knownRows[entry]);
  });
  return whole.concat(partly);
}
