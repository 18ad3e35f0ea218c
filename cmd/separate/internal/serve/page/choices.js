/* global element, commandLine */
/* exported Choices */

/** What the reader wants done, as the flags of the command. */
class Choices {
  form = element(document, "#choices", HTMLFormElement);
  /** The last recording, or what stands for one. */
  file = "song.mp3";
  dir = "separated";

  constructor() {
    this.form.addEventListener("input", () => this.show());
    this.form.addEventListener("submit", (event) => event.preventDefault());
    this.show();
  }

  /** @returns {string[]} */
  get flags() {
    const data = new FormData(this.form);
    /** @param {string} name */
    const value = (name) => data.getAll(name).join(",");
    return {
      named: ["--stems", value("stem")],
      blind: ["-k", value("count")],
      textbook: ["--rank", value("rank"), "--divergence", value("divergence")],
    }[value("task")] ?? ["--stems", "voice"];
  }

  /** Points out what the choice lacks, and reports whether it is whole. */
  check() {
    const first = element(this.form, "[name=stem]", HTMLInputElement);
    first.setCustomValidity(this.form.querySelector("[name=stem]:checked") ? "" : "Tick at least one instrument.");
    return [...this.form.querySelectorAll("input")].every((input) => !input.offsetParent || input.reportValidity());
  }

  show() {
    const out = this.dir === "separated" ? [] : ["-o", this.dir];
    element(this.form, "#command", HTMLElement).textContent = commandLine(["separate", ...this.flags, ...out, this.file.replace(/^-/, "./-")]);
  }
}
