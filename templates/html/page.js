// What every page does. The scripts of a page are joined into one module.
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

// Also for elements that are added later.
function onPress(selector, respond) {
  document.addEventListener("click", (event) => {
    const pressed = event.target.closest(selector);
    if (pressed) respond(pressed, event);
  });
}

// In a notebook's frame, following such a link would load the notebook itself.
onPress("a[href^='#']", (link, event) => {
  event.preventDefault();
  const target = byId(link.getAttribute("href").slice(1));
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
});

// Paper cannot be pressed, so the folds open for it.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = all("details.more:not([open])");
  for (const fold of unfolded) fold.open = true;
});
addEventListener("afterprint", () => unfolded.forEach((fold) => (fold.open = false)));

// A table sorts by the column whose heading is pressed. Undefined numbers always come last.
{
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  const numberIn = (cell) => Number(cell.dataset.value.replace("inf", "Infinity"));

  const compare = (a, b, direction) => {
    if (!("value" in a.dataset)) return direction * byText(a.textContent, b.textContent);
    const [x, y] = [numberIn(a), numberIn(b)];
    return isNaN(x) - isNaN(y) || direction * ((x > y) - (x < y));
  };

  for (const button of all("button.sort")) {
    button.addEventListener("click", () => {
      const heading = button.closest("th");
      const body = heading.closest("table").tBodies[0];
      const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      const cell = (row) => row.cells[heading.cellIndex];
      body.append(...[...body.rows].sort((a, b) => compare(cell(a), cell(b), direction)));
    });
  }
}
