// The picture of the final clusters. What is chosen stays chosen until something else is.
const axes = [...columns, ...data.computed];

function currentPlane() {
  const plane = data.planes[byId("plane").value];
  const isOwn = plane.across < columns.length && columns.length > 1;
  const [across, up] = isOwn ? ["across", "up"].map((id) => Number(byId(id).value)) : [plane.across, plane.up];
  return { ...plane, isOwn, across: axes[across], up: axes[up] };
}

{
  const [canvas, panel, explorer] = ["objects", "panel", "explorer"].map(byId);
  const view = new View(canvas);
  // One of: nothing, { code } or { row }.
  let choice = {};
  let pointed = null;
  let origin = null;

  function draw() {
    const slotsOf = (row) => (slots.has(row) ? [slots.get(row)] : []);
    const marks = { alone: choice.code, ringed: slotsOf(pointed), chosen: slotsOf(choice.row) };
    view.draw(currentPlane(), finalCodes, marks);
  }

  function showPlane() {
    const { isOwn, across, up, note } = currentPlane();
    for (const label of all(".column")) label.hidden = !isOwn;
    const sample = `${grouped(data.drawn.length)} of the ${grouped(objects.total)} objects are drawn: those that this page names, some that moved, and a random sample.`;
    const notes = new Set([note, across.remark, up.remark, data.drawn.length < objects.total && sample]);
    byId("view-notes").textContent = [...notes].filter(Boolean).join(" ");
    draw();
  }

  function panelParts() {
    if ("code" in choice) return clusterPanel(choice.code);
    if ("row" in choice) return objectPanel(choice.row);
    return overviewPanel();
  }

  function choose(next) {
    choice = next;
    const [title, ...content] = panelParts();
    const close = element("button", { type: "button", id: "close" }, origin ? "Back" : "Show all");
    const head = element("div", { className: "head" }, element("h3", {}, isolated(title)), close);
    panel.replaceChildren(...(title === null ? [] : [head]), ...content);
    panel.scrollTop = 0;
    for (const key of all("#legend button")) key.ariaPressed = Number(key.dataset.cluster) === choice.code;
    draw();
  }

  // The focus goes with the reader, and "Back" returns it to where it was.
  function goTo(next, pressed) {
    if (!explorer.contains(pressed)) origin = pressed;
    choose(next);
    panel.focus({ preventScroll: true });
    const { top, bottom } = canvas.getBoundingClientRect();
    if (top < 0 || bottom + 120 > innerHeight) canvas.parentNode.scrollIntoView();
  }

  function close() {
    const back = origin ?? canvas;
    origin = null;
    choose({});
    back.focus({ preventScroll: true });
    back.scrollIntoView({ block: back === canvas ? "nearest" : "center" });
  }

  function point(row) {
    if (row === pointed) return;
    pointed = row;
    byId("pointed").replaceChildren(...(row === null ? [] : [isolated(idOf(row)), `: ${clusters[codeOf(row)].title}`]));
    draw();
  }

  onPress("[data-row]", (button) => goTo({ row: Number(button.dataset.row) }, button));
  onPress("[data-cluster]", (button) => {
    const code = Number(button.dataset.cluster);
    if (button.closest("#legend")) choose(code === choice.code ? {} : { code });
    else goTo({ code }, button);
  });
  onPress("[data-across]", ({ dataset }) => {
    [byId("plane").value, byId("across").value, byId("up").value] = [0, dataset.across, dataset.up];
    byId("plane").dispatchEvent(new Event("change", { bubbles: true }));
  });
  onPress("#close", close);
  panel.addEventListener("keydown", ({ key }) => key === "Escape" && close());

  canvas.addEventListener("pointermove", (event) => point(view.rowAt(event)));
  canvas.addEventListener("pointerleave", () => point(null));
  canvas.addEventListener("click", (event) => {
    const row = view.rowAt(event);
    if (row !== null) choose({ row });
  });
  canvas.addEventListener("keydown", (event) => {
    if (event.key === "Escape") choose({});
    if (event.key === "Enter" && pointed !== null) goTo({ row: pointed }, canvas);
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const rows = data.drawn.filter((row) => !("code" in choice) || codeOf(row) === choice.code);
    rows.sort((a, b) => view.x[slots.get(a)] - view.x[slots.get(b)]);
    const place = rows.indexOf(pointed);
    point(rows.at(place < 0 ? Math.min(step, 0) : (place + step) % rows.length) ?? null);
  });

  let matches = [];
  byId("search").addEventListener("input", ({ target }) => {
    const isEmpty = !target.value.trim();
    matches = isEmpty ? [] : search(target.value);
    const answer = ["No id holds that text.", "One id holds that text."][matches.length] ?? objectList(matches, 6);
    const partial = ` This page knows ${grouped(knownRows.length)} of the ids, and objects.csv has them all.`;
    byId("found").replaceChildren(...(isEmpty ? [] : [answer, objects.rows ? partial : ""]));
    if (matches.length === 1) choose({ row: matches[0] });
  });
  byId("search").addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && matches.length) goTo({ row: matches[0] }, target);
  });

  const fill = (id, items, chosen) => byId(id).append(...items.map(({ name }, at) => new Option(name, at, false, at === chosen)));
  fill("plane", data.planes, data.best);
  fill("across", columns, data.planes[0].across);
  fill("up", columns, data.planes[0].up);
  byId("plane").parentNode.hidden = data.planes.length === 1;
  explorer.addEventListener("change", showPlane);
  showPlane();
  choose({});
  view.keepDrawn(draw);
}
