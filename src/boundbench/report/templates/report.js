// Folds stay as they were after a reload or Back, or the place on the page would be lost.
const folds = [...document.querySelectorAll("details")];
const restore = () => history.state?.open.forEach((open, at) => { if (folds[at]) folds[at].open = open; });
const remember = () => history.replaceState({ open: folds.map((fold) => fold.open) }, "");
for (const event of ["toggle", "hashchange"]) addEventListener(event, remember, true);
addEventListener("popstate", restore);
restore();

// Not every browser opens the fold that hides a link's target.
function reveal(hash) {
  let fold = document.getElementById(hash.slice(1));
  while ((fold = fold?.parentElement.closest("details"))) fold.open = true;
}
reveal(location.hash);
remember();
jQuery(document).on("click", 'a[href^="#"]', function () {
  reveal(this.hash);
  document.querySelector(":popover-open")?.hidePopover();
});

// A legend's name hides and shows its curves.
jQuery("[data-switch]").on("click keydown", function (event) {
  if (event.key && !["Enter", " "].includes(event.key)) return;
  const [svg, key] = [jQuery(this.ownerSVGElement), this.dataset.switch];
  const parts = svg.find(`[data-key="${key}"], [data-switch="${key}"]`).toggleClass("off");
  parts.filter("[role]").attr("aria-checked", !parts.hasClass("off"));
  return false;
});

// The pointer, or the arrow keys, choose a mark. Its numbers were spelled by explore.py.
const named = (axis, value) => (axis ? `${axis}: ${value}` : value);
for (const svg of document.querySelectorAll(".plot svg")) {
  const tip = svg.nextSibling;
  const marks = () => jQuery("[data-marks]:not(.off)", svg).get().flatMap((curve) => {
    const [[name, across, up], ...points] = jQuery(curve).data("marks");
    return points.map(([x, y, a, b]) => ({ x, y, text: [name, named(across, a), named(up, b)].join("\n") }));
  });
  function show(mark) {
    const { width, height } = svg.viewBox.baseVal;
    tip.value = mark?.text ?? "";
    if (mark) svg.parentElement.style = `--x: ${100 * mark.x / width}%; --y: ${100 * mark.y / height}%`;
  }
  let at;
  jQuery(svg).on("pointermove click", ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    const far = (mark) => Math.hypot(mark.x - x, mark.y - y);
    show(marks().filter((mark) => far(mark) < 12).sort((a, b) => far(a) - far(b))[0]);
  }).on("keydown", ({ key, altKey, metaKey }) => {
    const step = altKey || metaKey ? 0 : { ArrowRight: 1, ArrowLeft: -1 }[key]; // Alt+← is Back
    if (step) at = ((at ?? Math.min(-step, 0)) + step) % marks().length || 0;
    show(step ? marks().at(at) : undefined);
    return !step;
  }).on("mouseleave blur", () => show());
  jQuery(svg).closest("figure").find('[download$=".svg"]').on("click", function () {
    this.href = "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(svg));
  });
}

// DataTables sorts the checks, pages them, and remembers both. A word matches from its start.
const [words, standing] = document.querySelectorAll("#verdicts :is(input, select)");
const plain = (text) => " " + text.toLowerCase().replace(/(?<=\d),(?=\d{3})/g, "").replace(/(?<!\d)\.|\.(?!\d)|[^\p{L}\p{N}.]/gu, " ").replace(/ +/g, " ");
jQuery.fn.dataTable.ext.search.push((table, _, index) => {
  const row = table.api.row(index).node();
  const text = plain([row.dataset.words, ...[...row.cells].map((cell) => cell.textContent)].join(" "));
  const wanted = words.value.split(/\s+/).every((word) => text.includes(plain(word).replace(/ +/, " ").trimEnd()));
  return wanted && ["", row.cells[0].textContent].includes(standing.value);
});
const table = jQuery("#verdicts table").DataTable({
  order: [], pageLength: 25, autoWidth: false, layout: { topStart: null, topEnd: null },
  stateSave: true, stateDuration: -1,
  stateSaveParams: (_, state) => { state.filter = [words.value, standing.value]; },
  stateLoadParams: (_, state) => { [words.value, standing.value] = state.filter; },
});
jQuery([words, standing]).on("input", () => table.draw());
