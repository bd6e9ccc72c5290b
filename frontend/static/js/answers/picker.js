/** A searchable list of options to tick (templates/answers/picker.html). The answer is their values, sorted. */
import { control, onPress, readOut } from "../labelling/controls.js";
import { element, find, showStatus } from "../lib/dom.js";
import { setSegment } from "../originals/originals.js";

/**
 * @typedef {{value: string, text: string, heading?: string, segment?: import("../lib/segments.js").Segment}} Option
 * @typedef {(option: Option, above?: Option) => Node[]} OptionContent
 */

/** The options that everyone ticked, as an adjudicator's draft. @param {import("./widgets.js").Opinion[]} opinions */
function tickedByAll(opinions) {
  /** @type {string[][]} */
  const answers = opinions.flatMap(({ label, counted }) => (label && counted ? [label] : []));
  return answers[0]?.filter((value) => answers.every((answer) => answer.includes(value)));
}

export class Picker {
  #list = find("#options");
  /** @type {HTMLInputElement} */
  #search = find("#find");
  /** @type {Option[]} */
  #options = [];
  /** @type {HTMLElement[]} */
  #rows = [];
  /** @type {Set<string>} */
  #ticked = new Set();
  /** The options whose ticks differ from those first shown. @type {Set<string>} */
  #edited = new Set();
  #cursor = 0;

  /** @param {import("./widgets.js").WidgetContext} context @param {{noun: string, hasDigitKeys: boolean}} options */
  constructor({ settings, submit, onEdit }, { noun, hasDigitKeys }) {
    this.allowsSeveral = Boolean(settings.several);
    this.hasDigitKeys = hasDigitKeys;
    this.submit = submit;
    this.onEdit = onEdit;
    onPress({
      "previous-option": () => this.#step(-1),
      "next-option": () => this.#step(1),
      tick: () => this.#tick(this.#cursor),
      save: () => this.#ticked.size ? submit([...this.#ticked].sort()) : showStatus(`Tick at least one ${noun} first`),
      find: () => this.#search.focus(),
    });
    document.addEventListener("keydown", (event) => {
      if (event.key !== " " || document.activeElement?.closest("input, select, a, button, dialog")) return;
      event.preventDefault();
      if (!event.repeat) this.#tick(this.#cursor);
    });
    this.#search.addEventListener("input", () => this.#filter());
    this.#search.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#search.value = "";
      if (!["Enter", "Escape", "ArrowDown"].includes(event.key) || event.isComposing) return;
      this.#filter();
      this.#list.focus();
    });
  }

  /** @param {Option[]} offered @param {import("./widgets.js").AnswerState} state @param {OptionContent} content */
  show(offered, { answer, draft, opinions = [] }, content) {
    this.#ticked = new Set(answer ?? draft ?? tickedByAll(opinions));
    this.#edited.clear();
    const named = new Set([...this.#ticked, ...opinions.flatMap(({ label }) => label ?? [])]);
    // A ticked option may have been withdrawn since. It gets a row, or it could never be unticked.
    const withdrawn = [...named].filter((value) => !offered.some((option) => option.value === value));
    /** @type {Option[]} */
    const options = [...offered, ...withdrawn.map((value) => ({ value, text: value }))];
    const isDrawn = options.length === this.#options.length
      && options.every(({ value, heading }, i) =>
        value === this.#options[i].value && heading === this.#options[i].heading
      );
    if (!isDrawn) this.#draw(options, content);
    options.forEach(({ value }, index) => {
      const voters = opinions.filter(({ label }) => label?.includes(value));
      const badges = voters.map(({ annotator }) => element("bdi", { class: "badge" }, annotator));
      this.#rows[index].setAttribute("aria-selected", String(this.#ticked.has(value)));
      this.#rows[index].lastElementChild?.replaceChildren(...badges);
    });
    this.#search.value = "";
    this.#filter();
    this.#moveTo(Math.max(options.findIndex(({ value }) => named.has(value)), this.hasDigitKeys ? -1 : 0));
    this.#showCount();
  }

  get isEdited() {
    return this.#edited.size > 0;
  }

  /** @param {Option[]} options @param {OptionContent} content */
  #draw(options, content) {
    [this.#options, this.#cursor] = [options, 0];
    this.#rows = options.map((option, index) => {
      const words = element("div", {}, ...content(option, options[index - 1]));
      const row = element("li", { id: `option-${index}`, role: "option" }, words, element("span", { class: "voters" }));
      if (this.hasDigitKeys && index < 9) {
        row.setAttribute("aria-keyshortcuts", String(index + 1));
        row.prepend(element("kbd", {}, String(index + 1)));
      }
      row.addEventListener("click", () => {
        const isSelectingText = getSelection()?.toString() && row.contains(getSelection()?.anchorNode ?? null);
        if (!isSelectingText) this.#tick(index);
      });
      return row;
    });
    this.#list.replaceChildren();
    for (const row of this.#rows) this.#list.append(row); // a large group has too many to pass in one call
  }

  /** Hide the unticked options that lack a searched word. */
  #filter() {
    const words = this.#search.value.toLocaleLowerCase().split(/\s+/).filter(Boolean);
    const matches = this.#options.map(({ text }) => words.every((word) => text.toLocaleLowerCase().includes(word)));
    this.#options.forEach(({ value }, i) => (this.#rows[i].hidden = !matches[i] && !this.#ticked.has(value)));
    find("#no-match").hidden = matches.includes(true);
    this.#moveTo(words.length ? matches.indexOf(true) : this.#cursor);
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    let index = this.#cursor + direction;
    while (this.#rows[index]?.hidden) index += direction;
    this.#moveTo(index);
    if (document.activeElement !== this.#list) readOut(this.#options[this.#cursor]?.text ?? "");
  }

  /** @param {number} index */
  #moveTo(index) {
    const row = this.#rows[index];
    if (!row) return;
    this.#rows[this.#cursor].classList.remove("cursor");
    this.#cursor = index;
    row.classList.add("cursor");
    this.#list.setAttribute("aria-activedescendant", row.id);
    row.scrollIntoView({ block: "nearest" });
    setSegment(1, this.#options[index].segment);
  }

  /** Tick or untick an option. Where only one may be chosen, this is the answer. @param {number} index */
  #tick(index) {
    if (!this.#rows[index] || this.#rows[index].hidden || control("tick").matches(":disabled")) return;
    const { value } = this.#options[index];
    this.#moveTo(index);
    if (!this.allowsSeveral) return this.submit([value]);
    if (!this.#ticked.delete(value)) this.#ticked.add(value);
    if (!this.#edited.delete(value)) this.#edited.add(value);
    this.onEdit();
    this.#rows[index].setAttribute("aria-selected", String(this.#ticked.has(value)));
    this.#showCount();
  }

  #showCount() {
    find("span", control("save")).textContent = this.#ticked.size ? `Save ${this.#ticked.size} ticked` : "Save";
  }
}
