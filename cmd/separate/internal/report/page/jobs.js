/* global make */
/* exported ask, withFlags, JobView, runJob */

/** Milliseconds between two questions to the server. */
const POLL_INTERVAL = 250;

/**
 * A command that the server runs, as queue.go tells of it.
 * @typedef {{ID: number, Title: string, State: string, Stage: string, Share: number, Messages: string, Folder: string}} Job
 */

/**
 * Returns the server's answer, or throws its reason.
 * @param {string} address
 * @param {RequestInit} [request]
 * @returns {Promise<any>}
 */
async function ask(address, request) {
  const answer = await fetch(address, request).catch((error) => {
    throw request?.signal?.aborted ? error : new Error("The program does not answer. Start it again, and use the page that it opens.");
  });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json();
}

/** @param {string} address @param {string[]} flags */
function withFlags(address, flags) {
  return `${address}?${new URLSearchParams(flags.map((word) => ["word", word]))}`;
}

/** Shows a job in an element: its progress and a way to cancel it, and then what it said. */
class JobView {
  bar = make("progress", { ariaLabel: "Progress" });
  stage = make("span", { className: "hint" });
  button = make("button", {}, "Cancel");
  messages = make("p", { className: "warning", role: "alert" });

  /** @param {HTMLElement} box @param {string} home the address of the server's first page */
  constructor(box, home) {
    this.home = home;
    box.append(this.bar, this.stage, this.button, this.messages);
  }

  /** @param {string} stage @param {() => void} cancel @param {number} [share] of the work that is done, if that is known */
  showWork(stage, cancel, share) {
    this.stage.textContent = stage;
    this.button.onclick = cancel;
    if (share) this.bar.value = share;
  }

  /** @param {string} stage @param {string} [messages] */
  showEnd(stage, messages = "") {
    this.bar.hidden = this.button.hidden = true;
    this.stage.textContent = stage;
    this.messages.textContent = messages.trim();
  }

  /**
   * Starts a job, and returns it once it has ended. If it cannot be had, the view says why.
   * @param {(signal: AbortSignal) => Promise<Job>} start
   * @returns {Promise<Job | undefined>}
   */
  async follow(start) {
    const upload = new AbortController();
    this.showWork("sending", () => upload.abort());
    try {
      let job = await start(upload.signal);
      const address = `${this.home}jobs/${job.ID}`;
      // If the server is gone, the next question tells of it.
      const cancel = () => ask(address, { method: "DELETE" }).catch(() => {});
      while (job.State === "waiting" || job.State === "running") {
        this.showWork(job.State === "waiting" ? "waiting its turn" : job.Stage || "reading", cancel, job.Share);
        await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL));
        job = await ask(address);
      }
      this.showEnd(job.State, job.State === "cancelled" ? "" : job.Messages);
      return job;
    } catch (error) {
      if (upload.signal.aborted) this.showEnd("cancelled");
      else this.showEnd("failed", /** @type {Error} */ (error).message);
      return undefined;
    }
  }
}

/**
 * Has the server run a job that needs no upload, and shows it in place of what an element held.
 * @param {HTMLElement} box
 * @param {string} home
 * @param {string} address
 * @returns {Promise<Job | undefined>} the job, if it succeeded
 */
async function runJob(box, home, address) {
  box.replaceChildren();
  const job = await new JobView(box, home).follow(() => ask(address, { method: "POST" }));
  return job?.State === "done" ? job : undefined;
}
