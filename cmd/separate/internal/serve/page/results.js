/* global element, make, runJob */
/* exported showResults */

/**
 * @typedef {{Name: string, URL: string}} Link
 * @typedef {Link & {Stems: Link[], Changed: string, HasReport: boolean, Outdated: boolean}} Result
 */

/**
 * Returns a result's row: a link to its report, and to its stems.
 * @param {Result} result
 */
function resultRow({ Name, URL, Stems, Changed, HasReport, Outdated }) {
  const [report, progress] = [`${URL}report.html`, make("div", { className: "job" })];
  const renew = make("button", { title: "Writes the same results again, with a report that can apply corrections" }, "Renew the report");
  renew.addEventListener("click", async () => {
    renew.disabled = true;
    if (await runJob(progress, "", URL.slice(0, -1))) location.assign(report);
    renew.disabled = false;
  });
  return make(
    "li", {},
    HasReport ? make("a", { className: "name", href: report }, Name) : make("span", { className: "name" }, Name),
    Outdated ? renew : "",
    make("p", { className: "stems hint" }, ...Stems.map((stem) => make("a", { href: stem.URL, download: `${Name} - ${stem.Name}` }, stem.Name))),
    make("small", {}, new Date(Changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })),
    progress,
  );
}

/** @param {string} dir @param {Result[]} results */
function showResults(dir, results) {
  element(document, "#folder", HTMLElement).textContent = results.length > 0 ? `They are in the folder ${dir}.` : `There are none yet in the folder ${dir}.`;
  element(document, "#results ul", HTMLElement).replaceChildren(...results.map(resultRow));
}
