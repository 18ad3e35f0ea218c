/* global element, elements, recording, clock, remember, recall */
/* exported Player */

/** Stems further apart than this many seconds are started afresh. On a busy machine one may miss an audio buffer. */
const MAX_DRIFT = 0.003;
/** Each fresh start multiplies the tolerance by this, so that a browser with coarse clocks does not stutter for ever. */
const DRIFT_BACKOFF = 1.5;
/** Milliseconds between two readings of the clocks, and how many in a row must be apart: a single one may be stale. */
const DRIFT_INTERVAL = 80;
const DRIFT_READINGS = 3;

/** @param {Element} button @returns {boolean} */
function isPressed(button) {
  return button.getAttribute("aria-pressed") === "true";
}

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

/**
 * Plays the stems together. A page opened from disk may stream files through
 * audio elements but may not read their samples, so each stem has a clock of
 * its own, and the player keeps them in step.
 */
class Player {
  button = element(document, "#play", HTMLButtonElement);
  slider = element(document, "#seek", HTMLInputElement);
  mix = element(document, "#mix", HTMLElement);
  layers = elements(document, ".layers img");
  tracks = elements(document, "#tracks .track").map((row) => ({
    row,
    audio: element(row, "audio", HTMLAudioElement),
    solo: element(row, ".solo", HTMLButtonElement),
    mute: element(row, ".mute", HTMLButtonElement),
  }));
  /** @type {HTMLAudioElement[]} the sounds that play alone */
  others = [];
  playing = false;
  byPointer = false;
  tolerance = MAX_DRIFT;
  readingsApart = 0;

  constructor() {
    this.button.addEventListener("click", () => this.toggle());
    this.slider.addEventListener("input", () => this.seek(this.slider.valueAsNumber));
    this.mix.addEventListener("input", () => this.setVolumes());
    element(this.mix, "#reset", HTMLButtonElement).addEventListener("click", () => this.hearAll());
    document.addEventListener("keydown", (event) => this.onKey(event));
    this.tracks.forEach((track) => this.connect(track));
    document.addEventListener("pointerdown", () => (this.byPointer = true));
    // Firefox presses a button when Space comes up.
    document.addEventListener("keyup", (event) => this.playsOn(event) && event.preventDefault());
    this.restore();
    for (const audio of document.querySelectorAll(".other audio")) this.accompany(/** @type {HTMLAudioElement} */ (audio));
    setInterval(() => this.checkDrift(), DRIFT_INTERVAL);
    this.setVolumes();
    this.showPosition(0);
    this.followPlayback();
  }

  /** @param {Player["tracks"][number]} track */
  connect({ row, audio, solo, mute }) {
    row.addEventListener("input", () => this.setVolumes());
    for (const button of [solo, mute]) {
      button.addEventListener("click", () => {
        button.setAttribute("aria-pressed", String(!isPressed(button)));
        this.setVolumes();
      });
    }
    audio.addEventListener("canplay", () => this.startIfReady());
    audio.addEventListener("seeked", () => this.startIfReady());
    audio.addEventListener("ended", () => {
      this.setPlaying(false);
      this.seek(0);
    });
    audio.addEventListener("error", () => this.reportTrouble());
    if (audio.error) this.reportTrouble();
  }

  /** The audio elements whose files can be played. */
  get audios() {
    return this.tracks.map((track) => track.audio).filter((audio) => !audio.error);
  }

  get levels() {
    return elements(document, ".level").filter((level) => level instanceof HTMLInputElement);
  }

  get switches() {
    return this.tracks.flatMap((track) => [track.solo, track.mute]);
  }

  restore() {
    const [levels, pressed] = recall("mixer") ?? [];
    if (!levels) return;
    this.levels.forEach((level, i) => (level.value = levels[i]));
    this.switches.forEach((button, i) => button.setAttribute("aria-pressed", String(pressed[i])));
  }

  /**
   * Makes another sound follow the level of the mix, and play only alone.
   * @param {HTMLAudioElement} audio
   */
  accompany(audio) {
    this.others.push(audio);
    audio.addEventListener("play", () => {
      if (audio.paused) return;
      this.setPlaying(false);
      for (const other of this.others) if (other !== audio) other.pause();
    });
    this.setVolumes();
  }

  reportTrouble() {
    const names = this.tracks.filter((t) => t.audio.error).map((t) => element(t.row, "a", HTMLElement).textContent);
    element(document, "#trouble", HTMLElement).textContent =
      `Cannot play ${names.join(", ")}. The stems' files must lie beside this page, ` +
      "at a sample rate and with a number of channels that the browser supports.";
    this.startIfReady();
  }

  /**
   * Space plays and pauses wherever the focus is, but for text, another player,
   * and a menu that was reached by keyboard. Enter presses a button.
   * @param {KeyboardEvent} event
   */
  playsOn(event) {
    const owners = this.byPointer ? ".stem-name, audio" : ".stem-name, audio, select";
    return event.key === " " && !(event.target instanceof Element && event.target.matches(owners));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.key === "Tab") this.byPointer = false;
    if (!this.playsOn(event)) return;
    event.preventDefault();
    if (!event.repeat) this.toggle();
  }

  toggle() {
    this.setPlaying(!this.playing);
  }

  /** @param {boolean} playing */
  setPlaying(playing) {
    this.playing = playing;
    this.button.textContent = playing ? "Pause" : "Play";
    this.seek(this.slider.valueAsNumber);
    if (playing) this.others.forEach((audio) => audio.pause());
  }

  /**
   * Stops every stem and sends it to one position. They go on once all are there.
   * @param {number} seconds
   * @param {number} tolerance the drift to allow from there on
   */
  seek(seconds, tolerance = MAX_DRIFT) {
    for (const audio of this.audios) {
      audio.pause();
      audio.preload = "auto";
      audio.currentTime = seconds;
    }
    this.tolerance = tolerance;
    this.readingsApart = 0;
    this.showPosition(seconds);
  }

  startIfReady() {
    const ready = this.audios.every((audio) => !audio.seeking && audio.readyState >= audio.HAVE_CURRENT_DATA);
    if (!this.playing || !ready) return;
    // play() is rejected when a pause overtakes it, which needs no answer.
    for (const audio of this.audios) audio.play().catch(() => {});
  }

  checkDrift() {
    const times = this.audios.filter((audio) => !audio.paused).map((audio) => audio.currentTime);
    const apart = Math.max(...times) - Math.min(...times) > this.tolerance;
    this.readingsApart = apart ? this.readingsApart + 1 : 0;
    if (this.readingsApart >= DRIFT_READINGS) this.seek(times[0], this.tolerance * DRIFT_BACKOFF);
  }

  followPlayback() {
    const leader = this.audios[0];
    if (leader && !leader.paused) this.showPosition(leader.currentTime);
    requestAnimationFrame(() => this.followPlayback());
  }

  /** @param {number} seconds */
  showPosition(seconds) {
    const text = `${clock(recording.start + seconds)} / ${clock(recording.end)}`;
    this.slider.valueAsNumber = seconds;
    this.slider.setAttribute("aria-valuetext", text);
    element(document, "#clock", HTMLElement).textContent = text;
  }

  hearAll() {
    for (const { row, solo, mute } of this.tracks) {
      solo.setAttribute("aria-pressed", "false");
      mute.setAttribute("aria-pressed", "false");
      element(row, ".level", HTMLInputElement).valueAsNumber = 0;
    }
    this.setVolumes();
  }

  /** Applies solo, mute and level to the sound, and to the spectrogram if it has a layer for each stem. */
  setVolumes() {
    const master = showLevel(this.mix);
    const anySolo = this.tracks.some((track) => isPressed(track.solo));
    this.tracks.forEach(({ row, audio, solo, mute }, i) => {
      const gain = showLevel(row);
      const audible = anySolo ? isPressed(solo) : !isPressed(mute);
      audio.volume = audible ? master * gain : 0;
      audio.muted = !audible; // Safari on iPhone and iPad ignores the volume
      row.classList.toggle("silent", !audible);
      if (this.layers.length === this.tracks.length) this.layers[i].style.opacity = String(audible ? gain ** 0.3 : 0);
    });
    for (const audio of this.others) audio.volume = master;
    remember("mixer", [this.levels.map((level) => level.value), this.switches.map(isPressed)]);
  }
}
