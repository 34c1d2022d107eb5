"use strict";

// The picture is already in the page, so its download need not be a second copy.
for (const link of document.querySelectorAll('a[download$=".svg"]')) {
  link.href = link.closest("figure").querySelector("img").src;
}

function reveal(id) {
  const target = document.getElementById(id);
  for (let fold = target; (fold = fold?.parentElement.closest("details")); ) fold.open = true;
  target?.scrollIntoView();
}
document.addEventListener("click", ({ target }) => {
  const link = target.closest('a[href^="#"]');
  if (link) reveal(link.hash.slice(1));
});
reveal(location.hash.slice(1));

function verdictTable(box) {
  const PAGE = 25;
  const [search, outcome, body, count, more] = ["input", "select", "tbody", "output", ".more"].map(
    (selector) => box.querySelector(selector),
  );
  const headers = [...box.querySelectorAll("th")];
  const rows = [...body.rows].map((row) => ({
    row,
    words: [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase(),
  }));
  const collator = new Intl.Collator("en", { numeric: true });

  function show(most) {
    const wanted = search.value.toLowerCase().split(/\s+/);
    const found = rows.filter(
      ({ row, words }) =>
        wanted.every((word) => words.includes(word)) &&
        ["", row.cells[0].textContent].includes(outcome.value),
    );
    body.replaceChildren(...found.slice(0, most).map(({ row }) => row));
    count.value = `Showing ${body.rows.length} of ${found.length}`;
    more.hidden = found.length <= most;
  }

  function compare(a, b, direction) {
    if (!("value" in a.dataset)) return direction * collator.compare(a.textContent, b.textContent);
    const [x, y] = [a, b].map((cell) => Number(cell.dataset.value.replace("inf", "Infinity")));
    return isNaN(x) - isNaN(y) || direction * (x - y) || 0; // empty cells come last either way
  }

  headers.forEach((header, column) =>
    header.addEventListener("click", () => {
      const direction = header.ariaSort === "ascending" ? -1 : 1;
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = direction > 0 ? "ascending" : "descending";
      rows.sort((a, b) => compare(a.row.cells[column], b.row.cells[column], direction));
      show(Math.max(PAGE, body.rows.length));
    }),
  );
  for (const control of [search, outcome]) control.addEventListener("input", () => show(PAGE));
  more.addEventListener("click", () => show(4 * body.rows.length));
  show(PAGE);
}
document.querySelectorAll("#verdicts").forEach(verdictTable);
