/* global isTextField */
/* exported connectKeys */

/**
 * Makes some keys act wherever the focus is within an element, but in a text field.
 * @param {HTMLElement} scope
 * @param {Record<string, (event: KeyboardEvent) => void>} acts by the keys' names in lower case
 */
function connectKeys(scope, acts) {
  scope.addEventListener("keydown", (event) => {
    const act = acts[event.key.toLowerCase()];
    if (!act || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isTextField(event.target)) return;
    event.preventDefault();
    act(event);
  });
}
