/* global element, ask, withFlags, runJob, decodePath, showRepeatCommand, remember, recall */
/* exported connectServer */

/** The server's first page, and this page's folder as the server is told of it. */
const HOME = "../../";
const FOLDER = location.pathname.split("/").at(-2) ?? "";

/**
 * Has the server do what a page from disk can only give the command for.
 * @param {Player} player
 * @param {Regrouping} regrouping
 */
async function connectServer(player, regrouping) {
  document.body.classList.add("served");
  const apply = element(document, "#apply", HTMLButtonElement);
  apply.addEventListener("click", async () => {
    const box = element(document, "#applying", HTMLElement);
    if (box.querySelector("progress:not([hidden])")) return;
    player.setPlaying(false);
    const job = await runJob(box, HOME, withFlags(`../${FOLDER}`, regrouping.flags));
    if (!job) return;
    regrouping.forget();
    remember("applied", job.Messages);
    location.reload();
  });
  const warnings = recall("applied");
  if (warnings !== undefined) {
    element(document, "#trouble", HTMLElement).textContent = warnings.trim();
    element(document, "#pointed", HTMLOutputElement).value = "The changes are made.";
    element(document, "#view", HTMLElement).focus({ preventScroll: true });
    remember("applied", undefined);
  }
  showRepeatCommand(`${(await ask(`${HOME}state`)).Dir}/${decodePath(FOLDER)}`);
}
