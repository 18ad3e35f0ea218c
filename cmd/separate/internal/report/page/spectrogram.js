/* global recording, clamp, noteName, pitchOf */
/* exported Spectrogram, FAINT */

/** The picture shows so many dB below the loudest component. */
const SPECTROGRAM_RANGE = 66;
/** How opaque a muted stem is, in either picture. */
const FAINT = 0.25;

/**
 * Whose each component is, by the index of a group: in the files, as a whole, and at a time.
 * @typedef {{colors: string[], names: string[], inFiles: number[], whole: number[], at: (component: number, seconds: number) => number}} Owners
 */

/**
 * What a picture is drawn from. The gains are those of the stems in the files, and so are the faint ones.
 * @typedef {{model: Model, timeline: Timeline, owners: Owners, gains: number[], faint: boolean[], picked?: Note}} Scene
 */

/**
 * What lies at a spot: in words, and as components that can be given to another stem.
 * @typedef {{text: string, what: string, components: number[], note?: Note}} Finding
 */

/** Draws WH over log Hz, with each cell in the colours of the stems that have it. */
class Spectrogram {
  /** The steps of the keyboard's cursor: semitones. The first has its centre so far up, in steps. */
  rows = 12 * Math.log2(recording.highHz / recording.lowHz);
  centre = Math.round(pitchOf(recording.lowHz)) - pitchOf(recording.lowHz);

  /** @param {HTMLCanvasElement} canvas @param {Scene} scene */
  draw(canvas, scene) {
    const { model, timeline, owners } = scene;
    const [width, height] = [canvas.width, (canvas.height = model.packed.Bands)];
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const colors = owners.colors.map((hex) => [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16)));
    const scale = model.scaleFor(timeline.width / width);
    const shades = new Uint8ClampedArray(4 * height);
    const column = new Uint32Array(shades.buffer);
    for (let x = 0, last = NaN; x < width; x++) {
      const seconds = timeline.timeAt((x + 0.5) / width);
      if (last !== (last = model.column(seconds, scale))) this.shade(shades, this.spectra(scene, seconds, scale), colors, model.packed.Power);
      for (let band = 0; band < height; band++) pixels[(height - 1 - band) * width + x] = column[band];
    }
    canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  /**
   * Returns the spectrum of each group that is shown at a time. What is muted has the complement of its index, ~group.
   * @param {Scene} scene
   * @param {number} seconds
   * @param {number} scale
   */
  spectra({ model, owners, gains, faint }, seconds, scale) {
    /** @type {Map<number, Float32Array>} */
    const spectra = new Map();
    const { Gains, Power } = model.packed;
    const least = 10 ** ((-Power * (SPECTROGRAM_RANGE + 10)) / 20);
    model.eachPart(seconds, scale, (c, template, h) => {
      const stem = owners.inFiles[c];
      if (!faint[stem]) h *= (gains[stem] ?? 0) ** Power;
      if (h * Gains[c] < least) return;
      const group = faint[stem] ? ~owners.at(c, seconds) : owners.at(c, seconds);
      const sum = spectra.get(group) ?? new Float32Array(template.length);
      for (let band = 0; band < sum.length; band++) sum[band] += h * template[band];
      spectra.set(group, sum);
    });
    return spectra;
  }

  /**
   * Colours a column. The leading stem all but decides the hue, and the level how deep it is.
   * @param {Uint8ClampedArray} shades
   * @param {Map<number, Float32Array>} spectra
   * @param {number[][]} colors
   * @param {number} power
   */
  shade(shades, spectra, colors, power) {
    const [sums, groups] = [[...spectra.values()], [...spectra.keys()]];
    const hues = groups.map((group) => colors[group < 0 ? ~group : group]);
    for (let band = 0; band < shades.length / 4; band++) {
      let total = 0, weights = 1e-300, red = 0, green = 0, blue = 0, opacity = 0;
      for (let i = 0; i < sums.length; i++) {
        const v = sums[i][band], weight = v * v * v;
        total += v;
        weights += weight;
        opacity += groups[i] < 0 ? FAINT * weight : weight;
        red += weight * hues[i][0];
        green += weight * hues[i][1];
        blue += weight * hues[i][2];
      }
      const depth = clamp(1 + (20 * Math.log10(total)) / (power * SPECTROGRAM_RANGE), 0, 1);
      const light = (1 - 0.6 * depth * depth * depth) / weights;
      shades[4 * band] = red * light;
      shades[4 * band + 1] = green * light;
      shades[4 * band + 2] = blue * light;
      shades[4 * band + 3] = (255 * Math.min(1.6 * depth * Math.sqrt(depth), 1) * opacity) / weights;
    }
  }

  /**
   * @param {Spot} spot
   * @param {Scene} scene
   * @param {number} pixels the width of the picture
   * @returns {Finding} the frequency, and the component that is loudest there
   */
  find({ seconds, height }, { model, timeline, owners, gains }, pixels) {
    const hz = recording.lowHz * (recording.highHz / recording.lowHz) ** height;
    const text = `${Math.round(hz)} Hz · ${noteName(pitchOf(hz))}`;
    let [loudest, top] = [-1, 10 ** ((-model.packed.Power * SPECTROGRAM_RANGE) / 20)];
    model.eachPart(seconds, model.scaleFor(timeline.width / pixels), (c, template, h) => {
      const value = h * template[Math.floor(height * template.length)];
      if (value > top && gains[owners.inFiles[c]] > 0) [loudest, top] = [c, value];
    });
    if (loudest < 0) return { text, what: "", components: [] };
    const what = `component ${loudest + 1}`;
    return { text: `${text} · ${what} of ${owners.names[owners.at(loudest, seconds)]}`, what, components: [loudest] };
  }
}
