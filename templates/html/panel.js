// What stands beside the picture. Each function gives the panel's title, and then its content.
function table(headings, rows) {
  const cells = (tag, texts) => texts.map((text, i) => element(tag, { className: i ? "number" : "" }, isolated(text)));
  const head = element("thead", {}, element("tr", {}, ...cells("th", headings)));
  const body = element("tbody", {}, ...rows.map((row) => element("tr", {}, ...cells("td", row))));
  return element("table", { className: "compact" }, head, body);
}

function overviewPanel() {
  const hint = note("Choose a cluster to see it alone, with its profile, or an object to see its values.");
  if (columns.length < 2) return [null, hint];
  const telling = columns.toSorted((a, b) => b.telling - a.telling);
  const rows = telling.map((column) => [column.name, `${Math.round(100 * column.telling)}%`]);
  return [null, hint, table(["Column", "Variance that the clusters explain"], rows)];
}

function clusterPanel(code) {
  const { title, panel, size, usual = [] } = clusters[code];
  const members = knownRows.filter((row) => codeOf(row) === code);
  const list = element("p", { className: "small" }, objectList(members, 20, size));
  // The panel was rendered, and escaped, by the same templates as the page.
  const profile = element("div", { innerHTML: panel ?? "" });
  const [across, up] = usual.map(([name]) => columns.findIndex((column) => column.name === name)).filter((at) => at >= 0);
  if (columns.length > 2 && up !== undefined) {
    const draw = link("Draw the two columns in which it differs most", { across, up });
    profile.querySelector("table").before(element("p", { className: "small" }, draw));
  }
  const everyone = element("details", { open: !panel }, element("summary", {}, "Its objects"), list);
  return [title[0].toUpperCase() + title.slice(1), profile, everyone];
}

function objectPanel(row) {
  const [code, slot] = [codeOf(row), slots.get(row)];
  const suspicion = objects.suspicion ? `, suspicion ${(objects.suspicion[entryOf(row)] / 100).toFixed(2)}` : "";
  const content = [element("p", {}, "In ", link(clusters[code].title, { cluster: code }), `${suspicion}.`)];
  if (row in objects.reasons) content.push(element("p", {}, element("b", {}, objects.reasons[row])));
  if (slot === undefined) {
    content.push(note("It is not in the sample that is drawn, so this page lacks its place and its values."));
  } else if (columns.length) {
    const usual = new Map(clusters[code].usual);
    const rows = columns.map((column) => [column.name, valueOf(column, slot), usual.get(column.name) ?? ""]);
    content.push(table(["Column", "Its value", "Cluster's mean"], rows));
  }
  return [idOf(row), ...content];
}

function valueOf({ values, categories }, slot) {
  return values[slot] === null ? "missing" : categories.length ? categories[values[slot]] : grouped(values[slot]);
}
