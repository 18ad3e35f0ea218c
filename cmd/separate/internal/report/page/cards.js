/* global element, elements, isPressed, press, connectTemplate */
/* exported numberOf, connectCards */

/** @param {HTMLElement} card @returns {number} */
function numberOf(card) {
  return Number(card.dataset.number);
}

/**
 * Makes each preview button play its sound, alone.
 * @param {Player} player
 */
function connectPreviews(player) {
  const audio = new Audio();
  audio.id = "preview";
  document.body.append(audio);
  const buttons = elements(document, ".preview");
  /** @param {HTMLElement} [pressed] */
  const mark = (pressed) => buttons.forEach((b) => press(b, b === pressed));
  audio.addEventListener("pause", () => audio.paused && mark());
  player.accompany(audio);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      audio.pause();
      if (isPressed(button)) return mark();
      mark(button);
      audio.src = `data:audio/wav;base64,${button.dataset.wav}`;
      // play() is rejected when another preview overtakes it.
      audio.play().catch(() => {});
    });
  }
}

/**
 * Makes a group's button show and hide its faint cards.
 * @param {HTMLElement} group
 */
function connectFaintCards(group) {
  const button = element(group, ".more", HTMLButtonElement);
  /** @param {boolean} open */
  const show = (open) => {
    group.classList.toggle("open", open);
    button.setAttribute("aria-expanded", String(open));
    button.textContent = open ? "Show only the strongest" : `Show ${elements(group, ".faint").length} more`;
  };
  button.addEventListener("click", () => {
    show(!group.classList.contains("open"));
    if (!group.classList.contains("open")) button.scrollIntoView({ block: "nearest" });
  });
  // A card that is dragged away no longer counts.
  new MutationObserver(() => show(group.classList.contains("open"))).observe(element(group, ".cards", HTMLElement), { childList: true });
  show(false);
}

/** @param {Player} player */
function connectCards(player) {
  for (const card of elements(document, ".card")) {
    connectTemplate(element(card, ".template", SVGSVGElement), element(card, "output", HTMLOutputElement));
  }
  elements(document, ".group").forEach(connectFaintCards);
  connectPreviews(player);
}
