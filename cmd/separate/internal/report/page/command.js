/* global element, elements, POWERSHELL, decodePath, commandLine */
/* exported reportFolder, showRepeatCommand */

/**
 * Returns the folder that the page lies in now, wherever it was written, if it was opened from disk.
 * @returns {string}
 */
function reportFolder() {
  if (location.protocol !== "file:") return ".";
  const path = decodePath(location.pathname.slice(0, location.pathname.lastIndexOf("/")));
  return location.host ? `//${location.host}${path}` : path.replace(/^\/([A-Za-z]:)/, "$1");
}

/**
 * Quotes the command that repeats the run.
 * @param {string} folder of the page
 */
function showRepeatCommand(folder) {
  const repeat = element(document, "#repeat-command", HTMLElement);
  const [[program, ...words], flags] = ["span", "i"].map((tag) => elements(repeat, tag).map((word) => word.textContent ?? ""));
  const root = `${folder}/again`;
  const commands = [[program, "-o", root, ...words], [program, "regroup", `${root}/${repeat.dataset.folder}`, ...flags]];
  repeat.textContent = commands.slice(0, flags.length > 0 ? 2 : 1).map((command) => commandLine(command)).join(POWERSHELL ? "; " : " && ");
}
