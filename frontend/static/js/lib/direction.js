/** Which way a text runs. A browser goes by the first letter, which fails when a Latin name opens an Arabic sentence. */

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu;
const [RIGHT_TO_LEFT_ISOLATE, FIRST_STRONG_ISOLATE, END_ISOLATE] = ["\u2067", "\u2068", "\u2069"];

/** The `dir` attribute that suits most of a text's letters. @param {string} text */
export function direction(text) {
  const count = text.match(RIGHT_TO_LEFT)?.length ?? 0;
  return count && 2 * count > (text.match(/\p{L}/gu)?.length ?? 0) ? "rtl" : "auto";
}

/** Set the direction of users' texts in HTML that the server made. @param {ParentNode} root */
export function setDirections(root) {
  for (const part of root.querySelectorAll("bdi, [dir=auto]:not(input, textarea), .prose > *")) {
    part.setAttribute("dir", direction(part.textContent ?? ""));
  }
}

/** A user's text that cannot reorder the sentence around it: what <bdi> does, for plain strings. @param {string} text */
export function isolate(text) {
  if (!text.match(RIGHT_TO_LEFT)) return text;
  return `${direction(text) === "rtl" ? RIGHT_TO_LEFT_ISOLATE : FIRST_STRONG_ISOLATE}${text}${END_ISOLATE}`;
}
