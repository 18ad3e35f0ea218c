/* exported numberList, nameFault, regroupFlags */

/**
 * A stem, or with the name null the dropped components, as the reader wants it and as the files have it.
 * @typedef {{name: string | null, numbers: number[], oldName?: string | null, oldNumbers: number[]}} Group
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

/**
 * Returns why a stem cannot have its name, or "". An empty stem disappears, and its name is free.
 * @param {Group} group
 * @param {Group[]} groups
 * @returns {string}
 */
function nameFault({ name, numbers }, groups) {
  if (name === null || numbers.length === 0) return "";
  if (name === "") return "A stem needs a name.";
  const alike = groups.filter((other) => other.numbers.length > 0 && other.name?.toLowerCase() === name.toLowerCase());
  return alike.length > 1 ? `Two stems are named ${name}.` : "";
}

/**
 * Returns the flags of `separate regroup` that make one group. Components that stay go unmentioned.
 * @param {Group} group
 * @returns {string[]}
 */
function regroupFlags({ name, numbers, oldName, oldNumbers }) {
  // A list that names a stem renames it. Not every name can stand in a list.
  const renames = oldName && oldName !== name && numbers.length > 0 && !/=|^[\d –-]+$/.test(oldName);
  const moved = numbers.filter((n) => !oldNumbers.includes(n) || (oldName !== name && !renames));
  const lists = [renames ? oldName : "", numberList(moved)].filter(Boolean);
  return lists.flatMap((list) => (name === null ? ["--drop", list] : ["--stem", `${name}=${list}`]));
}
