/* global element, elements, clock, numberOf, connectGestures */
/* exported Activations */

/** The size of an activation's drawing, in its own units. */
const ACTIVATION_WIDTH = 320;
const ACTIVATION_HEIGHT = 100;

/** Draws the activations of the cards that are on the screen, over the span in view. */
class Activations {
  /** @type {Map<HTMLElement, number>} each drawing's component */
  components = new Map(elements(document, ".card").map((card) => [element(card, ".activation", HTMLElement), numberOf(card) - 1]));
  /** @type {Set<HTMLElement>} */
  visible = new Set();

  /** @param {Model} model @param {Player} player @param {Corrections} corrections */
  constructor(model, player, corrections) {
    const { timeline } = player;
    this.model = model;
    this.timeline = timeline;
    const watcher = new IntersectionObserver((entries) => entries.forEach((entry) => this.notice(entry)), { rootMargin: "300px" });
    for (const [box, c] of this.components) {
      const readout = element(box.parentElement ?? box, "output", HTMLOutputElement);
      element(box, "svg", SVGSVGElement).setAttribute("viewBox", `0 0 ${ACTIVATION_WIDTH} ${ACTIVATION_HEIGHT}`);
      connectGestures(box, timeline, {
        point: ({ seconds }) => (readout.value = clock(seconds, 2)),
        click: ({ seconds }) => player.seek(seconds),
        drag: () => {
          corrections.offer({ what: `component ${c + 1}`, components: [c] });
          corrections.begin();
        },
      });
      watcher.observe(box);
    }
    timeline.on(["view"], () => this.visible.forEach((box) => this.draw(box)));
    timeline.on(["passage", "position"], () => this.visible.forEach((box) => timeline.place(box)));
  }

  /** @param {IntersectionObserverEntry} entry */
  notice({ target, isIntersecting }) {
    const box = /** @type {HTMLElement} */ (target);
    if (!isIntersecting) return this.visible.delete(box);
    this.visible.add(box);
    this.draw(box);
  }

  /** Also those off the screen, for a page that is printed. */
  drawStrongest() {
    for (const box of this.components.keys()) if (box.offsetParent) this.draw(box);
  }

  /** Each is scaled to its own peak in the whole recording. @param {HTMLElement} box */
  draw(box) {
    const { model, timeline } = this;
    const scale = model.scaleFor(timeline.width / ACTIVATION_WIDTH);
    const levels = model.activations[this.components.get(box) ?? 0]?.[scale] ?? [];
    const peak = scale === 0 ? 1 : model.magnitudes[levels.reduce((a, b) => Math.max(a, b), 1)];
    const steps = Array.from({ length: ACTIVATION_WIDTH }, (_, x) => {
      const level = levels[model.column(timeline.timeAt((x + 0.5) / ACTIVATION_WIDTH), scale)] ?? 0;
      return `V${Math.round(ACTIVATION_HEIGHT * (1 - model.magnitudes[level] / peak))}h1`;
    });
    element(box, "path", SVGPathElement).setAttribute("d", `M0,${ACTIVATION_HEIGHT}${steps.join("")}V${ACTIVATION_HEIGHT}`);
    timeline.place(box);
  }
}
