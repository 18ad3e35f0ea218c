/* global element, elements, make, ask, withFlags, JobView, Choices, showResults, connectCopyButtons */

const choices = new Choices();
const jobList = element(document, "#jobs", HTMLElement);
/** The jobs that this page has started and that have not ended, and those of them whose recording is still being sent. */
let [unfinished, sending] = [0, 0];

/** @returns {Promise<Job[]>} the server's jobs */
async function refresh() {
  try {
    const { Dir, Path, Results, Jobs } = await ask("state");
    choices.dir = Dir;
    choices.show();
    showResults(Path, Results);
    return Jobs;
  } catch (error) {
    element(document, "#trouble", HTMLElement).textContent = /** @type {Error} */ (error).message;
    return [];
  }
}

/**
 * Gives a job a row, and follows it to its end.
 * @param {string} title
 * @param {(signal: AbortSignal) => Promise<Job>} start
 * @returns {Promise<string | undefined>} the address of its report, if it succeeded without a warning
 */
async function follow(title, start) {
  const row = make("li", { className: "job" }, make("b", {}, title));
  jobList.prepend(row);
  const view = new JobView(row, "");
  if (unfinished > 0) view.button.focus(); // but not for the jobs of an earlier visit
  const job = await view.follow(start);
  if (job?.State !== "done") return undefined;
  const report = `${job.Folder}report.html`;
  view.messages.before(make("a", { href: report }, "Listen"));
  await refresh();
  return job.Messages ? undefined : report;
}

/**
 * Separates some recordings. If there is only one, its report follows.
 * @param {File[]} files
 */
async function separate(files) {
  if (files.length === 0 || !choices.check()) return;
  const { flags } = choices;
  choices.file = files[0].name;
  choices.show();
  /** @type {Promise<unknown>} Files are sent one by one, which keeps their order and leaves connections for the rest. */
  let sent = Promise.resolve();
  /** @param {File} file @param {AbortSignal} signal */
  const send = (file, signal) => {
    sending++;
    const job = sent.then(async () => {
      const { maxUpload, tooLarge } = document.body.dataset;
      if (file.size > Number(maxUpload)) throw new Error(tooLarge);
      await file.slice(0, 1).arrayBuffer().catch(() => {
        throw new Error(`separate: ${file.name}: it cannot be read; if it is a folder, drop the files in it`);
      });
      return ask(withFlags(`recordings/${encodeURIComponent(file.name)}`, flags), { method: "POST", body: file, signal });
    });
    sent = job.catch(() => {}).then(() => sending--);
    return job;
  };
  unfinished++;
  const reports = await Promise.all(files.map((file) => follow(file.name, (signal) => send(file, signal))));
  unfinished--;
  if (unfinished === 0 && reports.length === 1 && reports[0]) location.assign(reports[0]);
}

{
  const picker = element(document, "#files", HTMLInputElement);
  element(document, "#choose", HTMLElement).addEventListener("click", () => choices.check() && picker.click());
  picker.addEventListener("change", () => {
    separate([...(picker.files ?? [])]);
    picker.value = "";
  });
  for (const button of elements(document, "[data-sample]")) {
    const name = button.dataset.sample ?? "";
    button.addEventListener("click", () => {
      fetch(`samples/${name}`).then((answer) => answer.blob()).then((sample) => separate([new File([sample], name)]), refresh);
    });
  }
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") separate([...(event.dataTransfer?.files ?? [])]);
    });
  }
  addEventListener("beforeunload", (event) => sending > 0 && event.preventDefault());
  connectCopyButtons();
  // What has ended well is among the results. The rest is shown also after the tab was closed.
  refresh().then((jobs) => jobs.filter(({ State }) => State !== "done" && State !== "cancelled").forEach((job) => follow(job.Title, async () => job)));
}
