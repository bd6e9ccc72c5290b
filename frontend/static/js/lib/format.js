/** Labels, counts and long texts, as they are written for people. */

/** `nearly_similar` as "Nearly similar". @param {string} label */
export const labelTitle = (label) => label.replaceAll("_", " ").replace(/^./u, (first) => first.toUpperCase());

/** "1 link" or "2,000 links". @param {number} count @param {string} noun */
export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} text @param {number} length in code points */
export function truncate(text, length) {
  return [...text].length > length ? `${[...text].slice(0, length - 1).join("")}…` : text;
}
