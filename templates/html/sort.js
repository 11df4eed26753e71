"use strict";
// A table sorts by the column whose heading is pressed. Undefined numbers always come last.
{
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  const numberIn = (cell) => Number(cell.dataset.value.replace("inf", "Infinity"));

  const compare = (a, b, direction) => {
    if (!("value" in a.dataset)) return direction * byText(a.textContent, b.textContent);
    const [x, y] = [numberIn(a), numberIn(b)];
    return isNaN(x) - isNaN(y) || direction * ((x > y) - (x < y));
  };

  for (const button of document.querySelectorAll("button.sort")) {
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
