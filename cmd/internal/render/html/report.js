"use strict";
document.body.classList.add("scripted");

for (const listing of document.querySelectorAll(".listing")) {
  const table = listing.querySelector("table");
  const rows = [...table.tBodies];
  enableDetails(rows);
  enableFilter(listing, rows);
  enableSort(table, rows);
}

function enableDetails(rows) {
  for (const row of rows) {
    const name = row.querySelector(".name");
    name.ariaExpanded = row.classList.contains("open");
    row.rows[0].addEventListener("click", () => {
      name.ariaExpanded = row.classList.toggle("open");
    });
  }
}

function enableFilter(listing, rows) {
  const search = listing.querySelector("input");
  const verdict = listing.querySelector("select");
  // The checks are left out: every image names all of them.
  const texts = rows.map((row) =>
    [...row.querySelectorAll(".row, h3, dd")].map((part) => part.textContent).join(" ").toLowerCase());
  for (const status of new Set(rows.map((row) => row.dataset.status).sort())) {
    verdict.add(new Option(status));
  }
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    rows.forEach((row, i) => {
      const wanted = !verdict.value || row.dataset.status === verdict.value;
      row.hidden = !wanted || !words.every((word) => texts[i].includes(word));
    });
    listing.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  search.addEventListener("input", filter);
  verdict.addEventListener("change", filter);
  listing.querySelector(".controls").hidden = false;
  filter();
}

function enableSort(table, rows) {
  const heads = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true });
  heads.forEach((head, column) => {
    const cell = (row) => row.rows[0].cells[column];
    const key = (row) => `${cell(row).dataset.rank ?? ""} ${cell(row).textContent}`;
    head.addEventListener("click", () => {
      // A first click on a ranked column brings the worst to the top.
      const descending = head.ariaSort ? head.ariaSort === "ascending" : "rank" in cell(rows[0]).dataset;
      heads.forEach((other) => other.removeAttribute("aria-sort"));
      head.ariaSort = descending ? "descending" : "ascending";
      for (const row of [...rows].sort((a, b) => collator.compare(key(a), key(b)) * (descending ? -1 : 1))) {
        table.append(row);
      }
    });
  });
}
