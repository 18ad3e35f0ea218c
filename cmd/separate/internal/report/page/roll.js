/* global noteName, clock, FAINT */
/* exported Roll */

/** The rows -3 to -1. */
const DRUMS = ["kick", "snare", "cymbals"];
/** A note is picked from this many pixels away, so that a finger finds it. */
const PICK_REACH = 14;
/** Bar lines are drawn only if they are this many pixels apart. */
const BAR_GAP = 6;
const LEAST_KEYS = 18;
/** In pixels: the letters of a note's name, and the height of a row that has its own name on the axis. */
const LETTER_SIZE = 11;
const NAMED_ROW = 13;

/** @typedef {[number, number, number, number]} Box its left, top, width and height in the canvas */

/** @param {number} row */
function rowName(row) {
  return row < 0 ? DRUMS[row + DRUMS.length] : noteName(row);
}

/** Draws the notes in the colours of their stems, with the drums below, and the bar lines. */
class Roll {
  /** @type {(number | undefined)[]} the row of each step of the height; a drum takes several, and a gap parts them from the keys */
  steps = [];
  centre = 0.5;

  /** Makes the rows those of the notes that are shown. @param {Scene} scene */
  fit(scene) {
    const used = [...new Set(this.shown(scene).map((note) => note.row))];
    this.steps = [];
    const keys = used.filter((row) => row >= 0);
    if (used.length === 0) keys.push(60);
    const [low, high] = [Math.min(...keys), Math.max(...keys)];
    const tall = Math.max(Math.ceil((high - low) / 16), 2);
    if (keys.length < used.length) this.steps.push(...[-3, -2, -1].flatMap((row) => Array(tall).fill(row)), undefined);
    const margin = Math.max(1, Math.ceil((LEAST_KEYS - (high - low)) / 2));
    for (let key = Math.max(low - margin, 0); key <= high + margin && keys.length > 0; key++) this.steps.push(key);
  }

  get rows() {
    return this.steps.length;
  }

  /** @param {number} row @returns {number[]} its lower and its upper edge, as shares of the height */
  edges(row) {
    return [this.steps.indexOf(row) / this.rows, (this.steps.lastIndexOf(row) + 1) / this.rows];
  }

  /** @param {number} tall the picture's height in pixels @returns {{label: string, height: number}[]} */
  ticks(tall) {
    const named = [...new Set(this.steps)].filter((row) => row !== undefined);
    const every = tall / this.rows >= NAMED_ROW ? [0, 2, 4, 5, 7, 9, 11] : this.rows > 30 ? [0] : [0, 4, 7];
    return named.filter((row) => row < 0 || every.includes(row % 12)).map((row) => {
      const [low, high] = this.edges(row);
      return { label: rowName(row), height: (low + high) / 2 };
    });
  }

  /** @param {Note} note @param {Owners} owners @returns {number} its group */
  groupOf(note, owners) {
    return owners.at(note.components[0], (note.from + note.to) / 2);
  }

  /** @param {Scene} scene @returns {Note[]} those of the stems that are heard */
  heard({ model, gains }) {
    return model.notes.filter((note) => gains[note.stem] !== 0);
  }

  /** @param {Scene} scene @returns {Note[]} also those that are shown faintly */
  shown({ model, gains, faint }) {
    return model.notes.filter((note) => gains[note.stem] !== 0 || faint[note.stem]);
  }

  /** @param {HTMLCanvasElement} canvas @param {Scene} scene */
  draw(canvas, scene) {
    const { timeline, owners } = scene;
    const [width, height] = [canvas.width, (canvas.height = Math.round(canvas.clientHeight * devicePixelRatio))];
    const pen = canvas.getContext("2d");
    /** @param {number} row @param {number} left @param {number} right @returns {Box} */
    const boxOf = (row, left, right) => {
      const [bottom, top] = this.edges(row).map((edge) => Math.round((1 - edge) * height));
      return [Math.round(left), top, Math.max(Math.round(right) - Math.round(left), 1), Math.max(bottom - top - 1, 1)];
    };
    /** @param {Note} note */
    const noteBox = ({ row, from, to }) => boxOf(row, timeline.shareOf(from) * width, timeline.shareOf(to) * width - devicePixelRatio);
    if (!pen) return;
    pen.fillStyle = "#f1f2f5";
    for (const row of this.steps) if (row !== undefined && [-2, 1, 3, 6, 8, 10].includes(row % 12)) pen.fillRect(...boxOf(row, 0, width));
    pen.fillStyle = "#b9bec9";
    const bars = scene.model.bars.filter((bar) => bar >= timeline.view.from && bar <= timeline.view.to);
    if (bars.length * BAR_GAP * devicePixelRatio < width) {
      for (const bar of bars) pen.fillRect(Math.round(timeline.shareOf(bar) * width), 0, Math.round(devicePixelRatio), height);
    }
    const shown = this.shown(scene).filter((note) => note.to >= timeline.view.from && note.from <= timeline.view.to);
    for (const note of shown.sort((a, b) => a.velocity - b.velocity)) {
      pen.fillStyle = owners.colors[this.groupOf(note, owners)];
      pen.globalAlpha = scene.faint[note.stem] ? FAINT : 0.45 + (0.55 * note.velocity) / 127;
      pen.fillRect(...noteBox(note));
    }
    pen.globalAlpha = 1;
    this.name(pen, shown.filter((note) => note.row >= 0).reverse().map((note) => [rowName(note.row), noteBox(note)]));
    Object.assign(pen, { strokeStyle: "#1f2430", lineWidth: 2 * devicePixelRatio });
    if (scene.picked && shown.includes(scene.picked)) pen.strokeRect(...noteBox(scene.picked));
  }

  /**
   * Writes their names on the notes that are long enough, the first before the others, and none over another.
   * @param {CanvasRenderingContext2D} pen
   * @param {[string, Box][]} notes
   */
  name(pen, notes) {
    const size = LETTER_SIZE * devicePixelRatio;
    Object.assign(pen, { font: `${size}px sans-serif`, textBaseline: "middle", fillStyle: "#1f2430", strokeStyle: "#fffc", lineWidth: size / 4, lineJoin: "round" });
    /** @type {number[][]} */
    const written = [];
    for (const [text, [left, top, wide, tall]] of notes) {
      const [x, y, length] = [Math.max(left, 0) + size / 4, top + tall / 2, pen.measureText(text).width];
      if (x + length > left + wide || written.some(([a, b]) => Math.abs(a - x) < 2 * size && Math.abs(b - y) < size)) continue;
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
      written.push([x, y]);
    }
  }

  /** @param {Note} note @param {Owners} owners @returns {Finding} */
  describe(note, owners) {
    const what = `${rowName(note.row)} of ${owners.names[this.groupOf(note, owners)]}`;
    const when = `from ${clock(note.from, 2)} for ${(note.to - note.from).toFixed(2)} s`;
    return { text: `${this.hzOf(note.row)}${what} · ${when}`, what: `${what} at ${clock(note.from)}`, components: note.components, note };
  }

  /** @param {number} row */
  hzOf(row) {
    return row < 0 ? "" : `${Math.round(440 * 2 ** ((row - 69) / 12))} Hz · `;
  }

  /**
   * @param {Spot} spot
   * @param {Scene} scene
   * @param {number} width of the picture, in pixels
   * @param {number} tall likewise
   * @returns {Finding} the nearest note, or else the row
   */
  find({ seconds, height }, scene, width, tall) {
    /** @type {Note | undefined} */
    let nearest;
    let least = PICK_REACH;
    for (const note of this.shown(scene)) {
      const across = (Math.max(note.from - seconds, seconds - note.to, 0) * width) / scene.timeline.width;
      if (across > least) continue;
      const [low, high] = this.edges(note.row);
      const distance = Math.hypot(across, Math.max(low - height, height - high, 0) * tall);
      if (distance < least || (distance === least && note.velocity > (nearest?.velocity ?? 0))) [nearest, least] = [note, distance];
    }
    if (nearest) return this.describe(nearest, scene.owners);
    const row = this.steps[Math.floor(height * this.rows)];
    return { text: row === undefined ? "" : this.hzOf(row) + rowName(row), what: "", components: [] };
  }
}
