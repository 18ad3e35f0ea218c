/* global element, elements, recording, clamp, clock, remember, recall */
/* exported Player */

/** Stems further apart than this many seconds are started afresh. On a busy machine one may miss an audio buffer. */
const MAX_DRIFT = 0.003;
/** Slowed down, each stem is stretched in grains of its own, and its clock is only as good as those. */
const MAX_SLOW_DRIFT = 0.025;
/** Each fresh start multiplies the tolerance by this, so that a browser with coarse clocks does not stutter for ever. */
const DRIFT_BACKOFF = 1.5;
/** Milliseconds between two readings of the clocks, and how many in a row must be apart: a single one may be stale. */
const CLOCK_INTERVAL = 10;
const DRIFT_READINGS = 24;
/** Browsers take a stem that is quite silent off the sound card's clock, so a muted one plays at -120 dB. */
const LEAST_VOLUME = 1e-6;

/**
 * Plays the stems together, and repeats the passage. A page opened from disk may stream files through
 * audio elements but may not read their samples, so each stem has a clock of its own, and the player
 * keeps them in step.
 */
class Player {
  button = element(document, "#play", HTMLButtonElement);
  speed = element(document, "#speed", HTMLInputElement);
  rows = elements(document, "#tracks .track");
  stems = this.rows.map((row) => element(row, "audio", HTMLAudioElement));
  /** @type {HTMLAudioElement[]} the sounds that play alone */
  others = [];
  /** The stems have been started, and not stopped by this player since. */
  running = false;
  /** @type {number} of playback, where 1 is full speed */
  rate = recall("rate") ?? 1;
  /** Safari on iPhone and iPad takes a volume, and falls back from it a moment later. */
  volumeIsFixed = false;
  /** @type {number | undefined} the time in their files to which the stems are yet to be sent */
  target;
  byPointer = false;
  backoff = 1;
  readingsApart = 0;

  /** @param {Timeline} timeline @param {Mixer} mixer */
  constructor(timeline, mixer) {
    this.timeline = timeline;
    this.mixer = mixer;
    this.button.addEventListener("click", () => this.setPlaying(!this.playing));
    this.speed.valueAsNumber = Math.round(100 * this.rate);
    this.speed.addEventListener("focus", () => this.speed.select());
    this.speed.addEventListener("input", () => this.speed.validity.valid && this.readSpeed());
    this.speed.addEventListener("change", () => this.readSpeed());
    document.addEventListener("keydown", (event) => this.onKey(event));
    document.addEventListener("pointerdown", () => (this.byPointer = true));
    // Firefox presses a button when Space comes up.
    document.addEventListener("keyup", (event) => this.playsOn(event) && event.preventDefault());
    this.stems.forEach((audio, stem) => this.connect(audio, stem));
    for (const audio of document.querySelectorAll(".other audio")) this.accompany(/** @type {HTMLAudioElement} */ (audio));
    mixer.addEventListener("change", () => this.setVolumes());
    this.setVolumes();
    let { settled } = timeline;
    timeline.addEventListener("passage", () => {
      if (timeline.settled && timeline.settled !== settled) this.seek(timeline.settled.from, false);
      settled = timeline.settled;
    });
    const shown = element(document, "#clock", HTMLElement);
    timeline.on(["position"], () => (shown.textContent = `${clock(timeline.position)} / ${clock(recording.end)}`));
    // Unlike animation frames, a timer goes on in a tab that is hidden.
    setInterval(() => this.readClocks(), CLOCK_INTERVAL);
    setInterval(() => this.checkVolumes(), CLOCK_INTERVAL);
  }

  get playing() {
    return this.timeline.playing;
  }

  readSpeed() {
    const { speed } = this;
    const percent = clamp(Math.round(speed.valueAsNumber || 100), Number(speed.min), Number(speed.max));
    if (percent !== speed.valueAsNumber) speed.valueAsNumber = percent;
    if (percent / 100 === this.rate) return;
    remember("rate", (this.rate = percent / 100));
    this.seek(this.timeline.position);
  }

  /** @param {HTMLAudioElement} audio @param {number} stem */
  connect(audio, stem) {
    element(this.rows[stem], ".without", HTMLButtonElement).addEventListener("click", () => {
      this.mixer.hearAllBut(stem);
      if (!this.playing) this.setPlaying(true);
    });
    // A headset, or the system's controls, pause and play the elements themselves.
    audio.addEventListener("pause", () => this.running && audio.paused && !audio.ended && this.setPlaying(false));
    audio.addEventListener("play", () => !this.playing && !audio.paused && this.setPlaying(true));
    audio.addEventListener("canplay", () => this.proceed());
    audio.addEventListener("seeked", () => this.proceed());
    audio.addEventListener("ended", () => {
      if (!audio.ended || this.target !== undefined) return; // another stem's end has sent it back already
      if (!this.timeline.passage) this.setPlaying(false);
      this.seek(this.timeline.passage?.from ?? recording.start);
    });
    audio.addEventListener("error", () => this.reportTrouble());
    if (audio.error) this.reportTrouble();
  }

  /** The stems whose files can be played. */
  get audios() {
    return this.stems.filter((audio) => !audio.error);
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
    const names = this.rows.filter((_, stem) => this.stems[stem].error).map((row) => element(row, "a", HTMLElement).textContent);
    element(document, "#trouble", HTMLElement).textContent =
      `Cannot play ${names.join(", ")}. The stems' files must lie beside this page, ` +
      "at a sample rate and with a number of channels that the browser supports.";
    this.proceed();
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
    if (!event.repeat) this.setPlaying(!this.playing);
  }

  /** @param {boolean} playing */
  setPlaying(playing) {
    const { timeline } = this;
    timeline.playing = playing;
    if (playing && this.speed === document.activeElement) this.readSpeed();
    this.button.textContent = playing ? "Pause" : "Play";
    this.seek(playing ? timeline.startingPoint : timeline.position, playing);
    if (playing) this.others.forEach((audio) => audio.pause());
  }

  /**
   * Stops every stem and sends it to one position. They go on once all are there.
   * @param {number} seconds of the input file
   * @param {boolean} [follow] whether the view comes along
   */
  seek(seconds, follow, backoff = 1) {
    seconds = clamp(seconds, recording.start, recording.end);
    this.running = false;
    for (const audio of this.audios) {
      audio.pause();
      audio.preload = "auto";
      audio.playbackRate = this.rate; // browsers keep the pitch
    }
    this.target = seconds - recording.start;
    this.proceed();
    [this.backoff, this.readingsApart] = [backoff, 0];
    this.timeline.moveTo(seconds, follow);
  }

  /** Sends the stems to the target, or starts them. Chromium may never finish a seek that overtakes another. */
  proceed() {
    if (this.audios.some((audio) => audio.seeking)) return;
    if (this.target !== undefined) {
      for (const audio of this.audios) audio.currentTime = this.target;
      this.target = undefined;
      return;
    }
    if (!this.playing || this.audios.some((audio) => audio.readyState < audio.HAVE_CURRENT_DATA)) return;
    this.running = true;
    // play() is rejected when a pause overtakes it, which needs no answer.
    for (const audio of this.audios) audio.play().catch(() => {});
  }

  /** Moves the playhead, repeats the passage, and brings the stems back in step. */
  readClocks() {
    const times = this.audios.filter((audio) => !audio.paused).map((audio) => recording.start + audio.currentTime);
    if (times.length === 0) return;
    const { passage, marking } = this.timeline;
    const apart = Math.max(...times) - Math.min(...times) > this.backoff * (this.rate === 1 ? MAX_DRIFT : MAX_SLOW_DRIFT);
    this.readingsApart = apart ? this.readingsApart + 1 : 0;
    if (passage && !marking && times[0] >= passage.to) this.seek(passage.from, undefined, this.backoff);
    else if (this.readingsApart >= DRIFT_READINGS) this.seek(times[0], undefined, this.backoff * DRIFT_BACKOFF);
    else this.timeline.moveTo(times[0]);
  }

  checkVolumes() {
    if (this.volumeIsFixed || !this.stems.some((audio, stem) => this.mixer.gains[stem] === 0 && audio.volume === 1)) return;
    this.volumeIsFixed = true;
    this.setVolumes();
  }

  setVolumes() {
    const { master, gains } = this.mixer;
    this.stems.forEach((audio, stem) => {
      audio.volume = Math.max(master * gains[stem], LEAST_VOLUME);
      audio.muted = gains[stem] === 0 && this.volumeIsFixed;
    });
    for (const audio of this.others) audio.volume = master;
  }
}
