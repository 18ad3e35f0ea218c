/* global clock */
/* exported numberList, nameFault, isEmpty, regroupFlags, passageFlags */

/**
 * A stem, or with the name null the dropped components, as the reader wants it and as the files have it.
 * @typedef {{name: string | null, numbers: number[], oldName?: string | null, oldNumbers: number[], hasPassages: boolean}} Group
 */

/**
 * Writes numbers as a list with ranges: 1,2,5-9.
 * @param {number[]} numbers in rising order
 * @returns {string}
 */
function numberList(numbers) {
  /** @type {number[][]} */
  const runs = [];
  for (const n of numbers) {
    const run = runs.at(-1);
    if (run?.at(-1) === n - 1) run.push(n);
    else runs.push([n]);
  }
  return runs.map((run) => (run.length > 2 ? `${run[0]}-${run.at(-1)}` : run.join(","))).join(",");
}

/** @param {Group} group */
function isEmpty(group) {
  return group.numbers.length === 0 && !group.hasPassages;
}

/** Not every name can stand in a list. @param {string | null} [name] */
function isListable(name) {
  return Boolean(name) && !/[=@]|^[\d –-]+$/.test(name ?? "");
}

/** @param {string | null} name @param {string} list */
function sendFlags(name, list) {
  return name === null ? ["--drop", list] : ["--stem", `${name}=${list}`];
}

/**
 * Returns why a stem cannot have its name, or "". An empty stem disappears, and its name is free.
 * @param {Group} group
 * @param {Group[]} groups
 * @returns {string}
 */
function nameFault(group, groups) {
  const { name } = group;
  if (name === null || isEmpty(group)) return "";
  if (name === "") return "A stem needs a name.";
  const alike = groups.filter((other) => !isEmpty(other) && other.name?.toLowerCase() === name.toLowerCase());
  return alike.length > 1 ? `Two stems are named ${name}.` : "";
}

/**
 * Returns the flags of `separate regroup` that make one group. Components that stay go unmentioned.
 * @param {Group} group
 * @returns {string[]}
 */
function regroupFlags({ name, numbers, oldName, oldNumbers }) {
  // A list that names a stem renames it.
  const renames = isListable(oldName) && oldName !== name && numbers.length > 0;
  const moved = numbers.filter((n) => !oldNumbers.includes(n) || (oldName !== name && !renames));
  return [renames ? (oldName ?? "") : "", numberList(moved)].filter(Boolean).flatMap((list) => sendFlags(name, list));
}

/**
 * Returns the flags that move a passage of some components, by the name of their stem if they are all of it.
 * @param {Correction} correction
 * @param {Group[]} groups
 * @returns {string[]}
 */
function passageFlags({ numbers, from, to, group }, groups) {
  const list = numberList(numbers);
  const whole = groups.find((g) => numberList(g.oldNumbers) === list && numberList(g.numbers) === list && isListable(g.oldName));
  const [start, end] = [from, to].map((seconds) => clock(seconds, 2).replace(/\.?0?0$/, ""));
  const items = whole && numbers.length > 1 ? [whole.oldName] : list.split(",");
  return sendFlags(groups[group].name, items.map((item) => `${item}@${start}-${end}`).join(","));
}
