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
    name: element(row, "a", HTMLElement).textContent ?? "",
    level: element(row, ".level", HTMLInputElement),
    solo: element(row, ".solo", HTMLButtonElement),
    mute: element(row, ".mute", HTMLButtonElement),
  }));
  level = element(this.mix, ".level", HTMLInputElement);
  /** The gain of the mix, and that of each stem within it. */
  master = 1;
  /** @type {number[]} */
  gains = [];
  /** @type {boolean[]} the stems that are muted while none is soloed. The picture shows them faintly. */
  faint = [];

  constructor() {
    super();
    for (const level of elements(document, ".level")) level.addEventListener("input", () => this.update());
    for (const button of elements(document, ".solo, .mute")) {
      button.addEventListener("click", () => {
        press(button, !isPressed(button));
        this.update();
      });
    }
    element(this.mix, "#reset", HTMLButtonElement).addEventListener("click", () => this.hearAllBut());
    // The stems are kept by name, since a regrouping may add and remove some.
    /** @type {{level: string, stems: [string, string, boolean, boolean][]}} */
    const kept = recall("mixer") ?? { level: "0", stems: [] };
    this.level.value = kept.level;
    for (const [name, level, solo, mute] of kept.stems) {
      const track = this.tracks.find((t) => t.name === name);
      if (!track) continue;
      track.level.value = level;
      press(track.solo, solo);
      press(track.mute, mute);
    }
    this.update();
  }

  /** @param {number} [stem] */
  hearAllBut(stem) {
    this.tracks.forEach(({ solo, mute }, i) => {
      press(solo, false);
      press(mute, i === stem);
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
    this.faint = this.tracks.map(({ mute }) => !anySolo && isPressed(mute));
    const stems = this.tracks.map(({ name, level, solo, mute }) => [name, level.value, isPressed(solo), isPressed(mute)]);
    remember("mixer", { level: this.level.value, stems });
    this.dispatchEvent(new Event("change"));
  }
}
