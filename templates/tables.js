// Sorting, filtering and the reader's place in the contents. The page is complete without them.
(() => {
  const FILTER_FROM_ROWS = 10;
  const words = /** @type {Record<string, string>} */ (document.currentScript?.dataset);
  const collator = new Intl.Collator(undefined, { numeric: true });

  /**
   * @param {HTMLTableElement} table
   * @param {HTMLTableCellElement} header
   */
  function sortBy(table, header) {
    const cellOf = (/** @type {HTMLTableRowElement} */ row) => row.cells[header.cellIndex];
    const rows = [...table.tBodies[0].rows];
    const numeric = rows.some((row) => "value" in cellOf(row).dataset);
    const valueOf = (/** @type {HTMLTableRowElement} */ row) => Number(cellOf(row).dataset.value?.replace("inf", "Infinity"));
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    rows.sort((a, b) => {
      if (!numeric) return sign * collator.compare(cellOf(a).textContent, cellOf(b).textContent);
      const [x, y] = [valueOf(a), valueOf(b)];
      // Cells without a value go last in both directions.
      return isNaN(x) || isNaN(y) ? Number(isNaN(x)) - Number(isNaN(y)) : sign * (Number(x > y) - Number(x < y));
    });
    for (const other of table.rows[0].cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    table.tBodies[0].append(...rows);
  }

  /** @param {HTMLTableElement} table */
  function addFilter(table) {
    const rows = [...table.tBodies[0].rows];
    const bar = Object.assign(document.createElement("div"), { className: "r-filter" });
    const count = document.createElement("output");
    const note = Object.assign(document.createElement("div"), { className: "r-filter-note" }); // for paper
    const input = Object.assign(document.createElement("input"), { type: "search", placeholder: words.filter });
    input.setAttribute("aria-label", words.filter);
    input.addEventListener("input", () => {
      const wanted = input.value.trim().toLowerCase();
      for (const row of rows) row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
      const fields = [rows.filter((row) => !row.hidden).length, rows.length, input.value.trim()];
      const filled = (/** @type {string} */ text) => (wanted ? text.replace(/\$(\d)/g, (_, number) => `${fields[number - 1]}`) : "");
      count.value = filled(words.count);
      note.textContent = filled(words.note);
    });
    bar.append(count, input);
    table.parentElement?.before(bar, note);
  }

  for (const table of document.querySelectorAll("table")) {
    if (!("sortable" in table.dataset)) continue;
    for (const header of table.rows[0].cells) {
      const button = Object.assign(document.createElement("button"), { className: "r-sort", title: words.sort });
      button.append(...header.childNodes);
      header.append(button);
      header.addEventListener("click", () => sortBy(table, header));
    }
    if (table.tBodies[0].rows.length >= FILTER_FROM_ROWS) addFilter(table);
  }

  const sizes = new ResizeObserver((changes) => {
    for (const { target } of changes) target.classList.toggle("r-overflows", target.scrollWidth > target.clientWidth + 1);
  });
  for (const frame of document.querySelectorAll(".r-scroll")) sizes.observe(frame);

  /**
   * Marks the last of a list's links whose target the reader has reached.
   * @param {Element} list
   */
  function markPlaceIn(list) {
    const links = [...list.children].filter((child) => child instanceof HTMLAnchorElement);
    const top = (/** @type {HTMLAnchorElement} */ link) => document.getElementById(link.hash.slice(1))?.getBoundingClientRect().top ?? Infinity;
    const current = links.findLast((link) => top(link) < 120);
    for (const link of links) link.ariaCurrent = link === current ? "true" : null;
    list.scrollLeft = (current?.offsetLeft ?? 0) - 40;
  }

  function markPlace() {
    // The chapter comes first, since only the current one shows its sections.
    for (const list of document.querySelectorAll(".r-nav, .r-nav-sections")) markPlaceIn(list);
  }
  document.querySelector(".r-nav")?.classList.add("r-following");
  addEventListener("scroll", markPlace, { passive: true });
  markPlace();
})();
