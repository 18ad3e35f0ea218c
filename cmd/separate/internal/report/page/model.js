/* global element, recording, clamp */
/* exported Model */

/** A level is the cube root of a magnitude, up to this. */
const TOP_LEVEL = 63;

/**
 * A note, in a row of the roll: its MIDI key, or -3 to -1 for the drums. Its stem is that of the files.
 * It goes where the first of its components does; the others hold its partials.
 * @typedef {{stem: number, row: number, from: number, to: number, velocity: number, components: number[]}} Note
 */

/** W, H and the notes, as factors.go has packed them. Components count from 0. */
class Model {
  /**
   * @type {{Bands: number, Lags: number, Frames: number, Pooled: number, Hop: number, Power: number,
   *   Gains: number[], Notes: number[][], Bars: number[], Levels: string}}
   */
  packed = JSON.parse(element(document, "#factors", HTMLScriptElement).text);
  /** Each level's magnitude, and its value in WH. */
  magnitudes = Float32Array.from({ length: TOP_LEVEL + 1 }, (_, level) => (level / TOP_LEVEL) ** 3);
  values = this.magnitudes.map((magnitude) => magnitude ** this.packed.Power);
  /** @type {Note[]} */
  notes = this.packed.Notes.map(([stem, row, from, to, velocity, ...components]) => ({
    stem, row, velocity, components, from: recording.start + from / 1000, to: recording.start + to / 1000,
  })).sort((a, b) => a.from - b.from || a.row - b.row);
  /** The times at which bars begin. */
  bars = this.packed.Bars.map((ms) => recording.start + ms / 1000);
  /** @type {Float32Array[]} each component's bands, lag by lag, times its gain */
  templates = [];
  /** @type {Uint8Array[][]} each component's levels frame by frame, then by twos, by fours and so on */
  activations = [];
  /** The level of the RMS of two levels. */
  means = Uint8Array.from({ length: (TOP_LEVEL + 1) ** 2 }, (_, pair) => {
    const [a, b] = [Math.floor(pair / (TOP_LEVEL + 1)), pair % (TOP_LEVEL + 1)];
    return Math.round(((a ** 6 + b ** 6) / 2) ** (1 / 6));
  });

  /** Until this is done, every component is silent. */
  async unpack() {
    const { Bands, Lags, Frames, Gains, Levels } = this.packed;
    const deflated = await fetch(`data:application/octet-stream;base64,${Levels}`);
    const levels = new Uint8Array(await new Response(deflated.body?.pipeThrough(new DecompressionStream("deflate-raw"))).arrayBuffer());
    let at = 0;
    /** @param {number} length */
    const next = (length) => {
      const row = levels.subarray(at, (at += length));
      for (let i = 1; i < length; i++) row[i] += row[i - 1];
      return row;
    };
    for (const gain of Gains) {
      this.templates.push(Float32Array.from(next(Bands * Lags), (level) => gain * this.values[level]));
      const scales = [next(Frames)];
      for (let row = scales[0]; row.length > 64; scales.push((row = this.halved(row))));
      this.activations.push(scales);
    }
  }

  /** @param {Uint8Array} row */
  halved(row) {
    const half = new Uint8Array(Math.ceil(row.length / 2));
    for (let i = 0; i < half.length; i++) half[i] = this.means[row[2 * i] * (TOP_LEVEL + 1) + row[Math.min(2 * i + 1, row.length - 1)]];
    return half;
  }

  /**
   * Returns the finest scale at which a pixel of so many seconds misses no column.
   * @param {number} seconds
   */
  scaleFor(seconds) {
    return clamp(Math.ceil(Math.log2(seconds / (this.packed.Hop * this.packed.Pooled))), 0, (this.activations[0]?.length ?? 1) - 1);
  }

  /** @param {number} seconds @param {number} scale @returns {number} the column that holds a time */
  column(seconds, scale) {
    const frame = (seconds - recording.start) / this.packed.Hop + 0.5;
    return Math.min(Math.floor(frame / this.packed.Pooled), this.packed.Frames - 1) >> scale;
  }

  /**
   * Calls back with each part of WH at a time: a component, a spectrum, and what it is multiplied by.
   * @param {number} seconds
   * @param {number} scale
   * @param {(component: number, spectrum: Float32Array, h: number) => void} take
   */
  eachPart(seconds, scale, take) {
    const { Bands, Lags, Hop } = this.packed;
    for (let lag = 0; lag < Lags; lag++) {
      const column = this.column(seconds - lag * Hop, scale);
      this.activations.forEach((scales, c) => {
        const level = scales[scale][column];
        if (level > 0) take(c, this.templates[c].subarray(lag * Bands, (lag + 1) * Bands), this.values[level]);
      });
    }
  }
}
