/* global element, elements, isPressed, press, remember, recall */
/* exported Mixer */

/**
 * Shows the value of a row's level control, and returns it as a gain.
 * @param {HTMLElement} row
 * @returns {number}
 */
function showLevel(row) {
  const decibels = element(row, ".level", HTMLInputElement).valueAsNumber;
  element(row, ".decibels", HTMLElement).textContent = `${decibels} dB`.replace("-", "−");
  return 10 ** (decibels / 20);
}

/** Each stem's solo, mute and level. It tells of each change with the event "change". */
class Mixer extends EventTarget {
  mix = element(document, "#mix", HTMLElement);
  tracks = elements(document, "#tracks .track").map((row) => ({
    row,
    solo: element(row, ".solo", HTMLButtonElement),
    mute: element(row, ".mute", HTMLButtonElement),
  }));
  levels = elements(document, ".level").filter((level) => level instanceof HTMLInputElement);
  switches = this.tracks.flatMap((track) => [track.solo, track.mute]);
  /** The gain of the mix, and that of each stem within it. */
  master = 1;
  /** @type {number[]} */
  gains = [];

  constructor() {
    super();
    for (const level of this.levels) level.addEventListener("input", () => this.update());
    for (const button of this.switches) {
      button.addEventListener("click", () => {
        press(button, !isPressed(button));
        this.update();
      });
    }
    element(this.mix, "#reset", HTMLButtonElement).addEventListener("click", () => this.hearAllBut());
    const [levels, pressed] = recall("mixer") ?? [];
    if (levels) {
      this.levels.forEach((level, i) => (level.value = levels[i]));
      this.switches.forEach((button, i) => press(button, pressed[i]));
    }
    this.update();
  }

  /** @param {number} [stem] */
  hearAllBut(stem) {
    this.tracks.forEach(({ row, solo, mute }, i) => {
      press(solo, false);
      press(mute, i === stem);
      element(row, ".level", HTMLInputElement).valueAsNumber = 0;
    });
    this.update();
  }

  update() {
    const anySolo = this.tracks.some((track) => isPressed(track.solo));
    this.master = showLevel(this.mix);
    this.gains = this.tracks.map(({ row, solo, mute }) => {
      const audible = anySolo ? isPressed(solo) : !isPressed(mute);
      row.classList.toggle("silent", !audible);
      return showLevel(row) * Number(audible);
    });
    remember("mixer", [this.levels.map((level) => level.value), this.switches.map(isPressed)]);
    this.dispatchEvent(new Event("change"));
  }
}
