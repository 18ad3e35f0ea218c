/* global element, elements */
/* exported POWERSHELL, decodePath, commandLine, connectCopyButtons */

const POWERSHELL = navigator.userAgent.includes("Windows");

/** Added to a byte of a path that is not UTF-8, this gives a code that no text has. */
const RAW_BYTE = 0xdc00;

/**
 * Returns the path that a part of an address stands for. A name on Linux need not be UTF-8.
 * @param {string} escaped
 * @returns {string}
 */
function decodePath(escaped) {
  try {
    return decodeURIComponent(escaped);
  } catch {
    return escaped.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16) + (hex < "80" ? 0 : RAW_BYTE)));
  }
}

/**
 * Returns words as a command that a shell splits into the same words: a POSIX
 * shell, or PowerShell, which also takes curly quotes for quotes and commas for lists.
 * @param {string[]} words
 * @param {boolean} [powerShell]
 * @returns {string}
 */
function commandLine(words, powerShell = POWERSHELL) {
  const plain = powerShell ? /^[\w.:/\\-]+$/ : /^[\w.:/,+-][\w.:/,+=-]*$/;
  /** @param {string} word */
  const escaped = (word) => (powerShell ? word.replace(/['‘-‛]/g, "$&$&") : word.replaceAll("'", "'\\''"));
  /** @param {string} byte as decodePath leaves it */
  const printed = (byte) => `'"$(printf '\\${(byte.charCodeAt(0) - RAW_BYTE).toString(8)}')"'`;
  return words.map((word) => (plain.test(word) ? word : `'${escaped(word).replace(/[\udc80-\udcff]/gu, printed)}'`)).join(" ");
}

function connectCopyButtons() {
  for (const box of elements(document, ".command")) {
    const code = element(box, "code", HTMLElement);
    const button = element(box, ".copy", HTMLButtonElement);
    button.addEventListener("click", async () => {
      getSelection()?.selectAllChildren(code);
      try {
        await navigator.clipboard.writeText(code.textContent ?? "");
        button.textContent = "Copied";
      } catch {
        button.textContent = "Selected";
      }
      setTimeout(() => (button.textContent = "Copy"), 1500);
    });
  }
}
