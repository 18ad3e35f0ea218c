/* global element, make, recording, clamp, clock, press, remember, recall, connectKeys, connectGestures, Spectrogram, Roll */
/* exported View */

const TICK_STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21600];
/** Pixels from one time to the next on the axis, at least. */
const TICK_GAP = 64;

/**
 * Fills an axis with labels, each at a share of the way from a side.
 * @param {string} selector
 * @param {"left" | "bottom"} side
 * @param {[string, number][]} ticks
 */
function showTicks(selector, side, ticks) {
  const spans = ticks.map(([label, share]) => {
    const span = make("span", {}, label);
    span.style[side] = `${100 * share}%`;
    return span;
  });
  element(document, selector, HTMLElement).replaceChildren(...spans);
}

/** The large picture: the spectrogram or the notes of the span in view, and its controls. */
class View {
  box = element(document, "#view", HTMLElement);
  canvas = element(this.box, "canvas", HTMLCanvasElement);
  cursor = element(this.box, "#pitch-cursor", HTMLElement);
  readout = element(document, "#pointed", HTMLOutputElement);
  slider = element(document, "#pan", HTMLInputElement);
  spectrogram = new Spectrogram();
  roll = new Roll();
  /** @type {Spectrogram | Roll} */
  picture = this.spectrogram;
  /** The keyboard's cursor, as a share of the way up. */
  height = 0.4;
  frame = 0;

  /** @param {Model} model @param {Player} player @param {Corrections} corrections */
  constructor(model, player, corrections) {
    const { timeline, mixer } = player;
    this.model = model;
    this.player = player;
    this.timeline = timeline;
    this.corrections = corrections;
    this.roll.fit(this.scene);
    mixer.addEventListener("change", () => this.roll.fit(this.scene));
    if (recall("notes")) this.choose(this.roll);
    for (const [id, act] of Object.entries({
      "#show-spectrogram": () => this.choose(this.spectrogram),
      "#show-notes": () => this.choose(this.roll),
      "#zoom-in": () => timeline.zoom(2),
      "#zoom-out": () => timeline.zoom(0.5),
      "#zoom-all": () => timeline.zoom(0),
    })) element(document, id, HTMLButtonElement).addEventListener("click", act);
    this.slider.addEventListener("input", () => timeline.look(recording.start + this.slider.valueAsNumber * timeline.hidden, 0));
    this.connectKeys();
    connectGestures(this.box, timeline, {
      ownsWheel: true,
      point: (spot) => this.point(spot),
      click: (spot) => {
        corrections.offer(this.point(spot));
        player.seek(spot.seconds);
      },
      drag: (start) => this.picture === this.spectrogram && corrections.offer(this.point(start)),
    });
    timeline.on(["view", "passage", "position"], () => this.showMarks());
    timeline.on(["view"], () => this.drawSoon());
    for (const source of [mixer, corrections.regrouping]) source.addEventListener("change", () => this.drawSoon());
    corrections.addEventListener("pick", () => this.picture === this.roll && this.drawSoon());
    new ResizeObserver(() => this.drawSoon()).observe(this.box);
  }

  /** @returns {Scene} */
  get scene() {
    const [{ owners, picked }, { gains, faint }] = [this.corrections, this.player.mixer];
    return { model: this.model, timeline: this.timeline, owners, gains, faint, picked: picked?.note };
  }

  /** @param {Spectrogram | Roll} picture */
  choose(picture) {
    this.picture = picture;
    remember("notes", picture === this.roll);
    press(element(document, "#show-spectrogram", HTMLElement), picture !== this.roll);
    press(element(document, "#show-notes", HTMLElement), picture === this.roll);
    this.box.parentElement?.classList.toggle("roll", picture === this.roll);
    [this.cursor.hidden, this.readout.value] = [true, ""];
    this.drawSoon();
  }

  drawSoon() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => {
      const { timeline, canvas, box } = this;
      canvas.width = Math.max(Math.round(box.clientWidth * devicePixelRatio), 1);
      this.picture.draw(canvas, this.scene);
      showTicks(".keys", "bottom", this.roll.ticks(box.clientHeight).map(({ label, height }) => [label, height]));
      const step = TICK_STEPS.find((s) => (s * box.clientWidth) / timeline.width >= TICK_GAP) ?? timeline.width;
      const first = Math.ceil(timeline.view.from / step - 1e-6);
      const times = Array.from({ length: Math.floor(timeline.view.to / step + 1e-6) - first + 1 }, (_, i) => (first + i) * step);
      showTicks(".time", "left", times.map((t) => [clock(t, step < 1 ? 1 : 0), timeline.shareOf(t)]));
      this.slider.disabled = timeline.hidden === 0;
      this.slider.valueAsNumber = (timeline.view.from - recording.start) / (timeline.hidden || 1);
    });
  }

  showMarks() {
    this.timeline.place(this.box);
    this.box.setAttribute("aria-valuenow", this.timeline.position.toFixed(1));
    this.box.setAttribute("aria-valuetext", clock(this.timeline.position));
  }

  /** @param {Spot} spot @returns {Finding} */
  point(spot) {
    const finding = this.picture.find(spot, this.scene, this.box.clientWidth, this.box.clientHeight);
    this.tell(spot.seconds, finding);
    return finding;
  }

  /** @param {number} seconds @param {Finding} finding */
  tell(seconds, { text, note }) {
    this.readout.value = [note ? "" : clock(seconds, 2), text].filter(Boolean).join(" · ");
  }

  /** @param {number} step 1 for the next note, and -1 for the one before */
  pickNext(step) {
    const [notes, { position }] = [this.roll.heard(this.scene), this.timeline];
    const last = notes.findIndex((note) => note === this.scene.picked);
    const note = notes[last >= 0 ? last + step : notes.filter((n) => n.from < position).length + Math.min(step, 0)];
    if (!note) return;
    this.choose(this.roll);
    const finding = this.roll.describe(note, this.corrections.owners);
    this.corrections.offer(finding);
    this.tell(note.from, finding);
    this.showCursor(this.roll.edges(note.row)[0]);
    if (!this.timeline.shows(note.from)) this.timeline.look(note.from, 0.5);
  }

  /** @param {number} height */
  showCursor(height) {
    this.height = clamp(height, 0, 0.9999);
    this.cursor.hidden = false;
    this.cursor.style.top = `${100 * (1 - this.height)}%`;
  }

  /** @param {number} steps */
  raiseCursor(steps) {
    const { rows, centre } = this.picture;
    this.showCursor((Math.round(this.height * rows - centre + 1e-6) + steps + centre) / rows);
    this.corrections.offer(this.point({ seconds: this.timeline.position, height: this.height }));
  }

  connectKeys() {
    const { timeline, player } = this;
    /** @param {number} seconds */
    const seek = (seconds) => {
      player.seek(seconds, true);
      if (this.cursor.hidden) this.corrections.offer(undefined);
      else this.raiseCursor(0);
    };
    /** @param {KeyboardEvent} event @param {number} way */
    const step = ({ shiftKey }, way) => (shiftKey ? timeline.pan(way / 4) : seek(timeline.position + (way * timeline.width) / 50));
    connectKeys(this.box, {
      arrowleft: (event) => step(event, -1),
      arrowright: (event) => step(event, 1),
      home: () => seek(recording.start),
      end: () => seek(recording.end),
      arrowup: ({ shiftKey }) => this.raiseCursor(shiftKey ? 12 : 1),
      arrowdown: ({ shiftKey }) => this.raiseCursor(shiftKey ? -12 : -1),
      enter: () => this.corrections.begin(),
    });
    connectKeys(document.body, {
      "+": () => timeline.zoom(2),
      "=": () => timeline.zoom(2),
      "-": () => timeline.zoom(0.5),
      0: () => timeline.zoom(0),
      n: () => this.pickNext(1),
      p: () => this.pickNext(-1),
    });
  }
}
