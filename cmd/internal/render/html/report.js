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
  const choices = [...listing.querySelectorAll("select")];
  // html/template takes an attribute named data-action for a URL.
  const valueOf = (row, choice) => row.dataset[choice.name === "action" ? "needs" : choice.name];
  // The checks are left out: every image names all of them.
  const texts = rows.map((row) =>
    [...row.querySelectorAll(".row, h3, dd")].map((part) => part.textContent).join(" ").toLowerCase());
  for (const choice of choices) {
    for (const value of new Set(rows.map((row) => valueOf(row, choice)).filter(Boolean).sort())) {
      choice.add(new Option(value, value));
    }
  }
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    rows.forEach((row, i) => {
      const wanted = choices.every((choice) => !choice.value || valueOf(row, choice) === choice.value);
      row.hidden = !wanted || !words.every((word) => texts[i].includes(word));
    });
    listing.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  search.addEventListener("input", filter);
  choices.forEach((choice) => choice.addEventListener("change", filter));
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
