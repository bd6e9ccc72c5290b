/** Two documents that face each other: moving between them, along their links and on to other documents. */
import { element, find, pageData } from "../dom.js";
import "../keys.js";
import { placeOf, textOf } from "../labelling/texts.js";
import { Leaf } from "./leaf.js";
import { Links } from "./links.js";
import { draw } from "./threads.js";

/** @typedef {import("../labelling/texts.js").Side} Side */

export const data = pageData("documents");

/** @param {string} label */
export const titleOf = (label) => label.replaceAll("_", " ").replace(/^./u, (first) => first.toUpperCase());
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
/** @param {string} text */
export const say = (text) => (find("#said").textContent = text);

/** Events: "change" after every move. */
export class Facing extends EventTarget {
  left = new Leaf("left", data.left);
  right = new Leaf("right", data.right);
  links = new Links(data.aligned, data.links);
  current = location.hash === "#on-right" ? this.right : this.left;
  /** Linked segments outside the two lists. @type {Map<string, Side>} */
  others = new Map();
  #frame = 0;

  /** @param {{follows: boolean}} options `follows`: the other side scrolls to the match, which would disturb choosing there */
  constructor({ follows }) {
    super();
    this.follows = follows;
    this.learn(data.others);
    for (const leaf of [this.left, this.right]) this.#listen(leaf);
    document.addEventListener("keydown", (event) => this.#changeSides(event));
    find("[data-do=previous]").addEventListener("click", () => this.#step(-1));
    find("[data-do=next]").addEventListener("click", () => this.#step(1));
    find("[data-do=jump]").addEventListener("click", () => this.#jump());
    new ResizeObserver(() => this.#redraw()).observe(find(".facing"));
    this.showLinks();
    for (const leaf of [this.left, this.right]) leaf.reveal(leaf.cursor);
    this.current.list.focus({ preventScroll: true });
  }

  get opposite() {
    return this.current === this.left ? this.right : this.left;
  }

  /** @param {Side[]} others */
  learn(others) {
    for (const side of others) this.others.set(side.segment_id, side);
  }

  /** Call this when the links have changed. */
  showLinks() {
    let between = 0;
    for (const [near, far] of [[this.left, this.right], [this.right, this.left]]) {
      near.segments.forEach(({ segment_id }, i) => {
        const partners = this.links.partners(segment_id);
        const here = partners.filter(({ id }) => far.index.has(id)).length;
        const note = [here && counted(here, "link"), partners.length > here && `${partners.length - here} elsewhere`].filter(Boolean).join(", ");
        if (near.notes[i].textContent !== note) near.notes[i].textContent = note;
        between += near === this.left ? here : 0;
      });
    }
    const isOneDocument = this.right.index.has(this.left.id);
    find("#link-count").textContent = `${counted(isOneDocument ? Math.ceil(between / 2) : between, "link")} between these documents`;
    this.#update();
  }

  /** @param {Leaf} leaf */
  #listen(leaf) {
    leaf.addEventListener("enter", () => {
      this.current = leaf;
      this.#update();
    });
    leaf.addEventListener("move", () => {
      const match = this.opposite.index.get(this.#partners()[0]?.side.segment_id);
      if (this.follows && leaf === this.current && match !== undefined) this.opposite.reveal(match);
      say("");
      this.#update();
    });
    leaf.list.addEventListener("scroll", () => this.#redraw(), { passive: true });
    const form = find("form", leaf.box);
    /** @type {HTMLSelectElement} */
    const select = find("select", form);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#open(leaf, select.value);
    });
    // Arrow keys change a closed select at every step, so the keyboard confirms with Open and only a pointer opens at once.
    let byPointer = false;
    select.addEventListener("pointerdown", () => (byPointer = true));
    select.addEventListener("keydown", () => (byPointer = false));
    select.addEventListener("change", () => byPointer && this.#open(leaf, select.value));
    for (const part of form.querySelectorAll("button[value]")) {
      part.addEventListener("click", () => this.#open(leaf, part.getAttribute("value") ?? ""));
    }
  }

  /** Load another document on one side. Back returns to this very place. @param {Leaf} leaf @param {string} id */
  #open(leaf, id) {
    const here = { left: this.left.id, right: this.right.id };
    history.replaceState(null, "", `?${new URLSearchParams(here)}#on-${this.current.side}`);
    const there = `?${new URLSearchParams({ ...here, [leaf.side]: id })}`;
    if (there !== location.search) location.assign(`${there}#on-${leaf.side}`);
  }

  /** The cursor's partners: those across in reading order, then those in another modality, then the rest. */
  #partners() {
    const { current, opposite } = this;
    const found = this.links.partners(current.id).flatMap(({ id, label }) => {
      const across = opposite.index.get(id);
      const side = opposite.segments[across ?? -1] ?? current.segments[current.index.get(id) ?? -1] ?? this.others.get(id);
      const isAlike = side?.modality === current.segments[current.cursor].modality;
      return side ? [{ side, label, order: across ?? opposite.segments.length + Number(isAlike) }] : [];
    });
    return found.sort((a, b) => a.order - b.order);
  }

  #update() {
    const { current, opposite } = this;
    const partners = this.#partners();
    current.box.classList.add("current");
    opposite.box.classList.remove("current");
    current.showMatches([]);
    opposite.showMatches(partners.map(({ side }) => side.segment_id));
    const cards = partners.map(({ side, label }) => {
      const where = [side.modality, ...placeOf(side), side.document].filter(Boolean).flatMap((part) => [" · ", element("bdi", {}, part)]);
      const head = element("span", { class: "small muted" }, element("strong", {}, titleOf(label)), ...where);
      const card = element("button", { type: "button", "aria-current": String(side.segment_id === opposite.id) }, head, textOf(side.text.slice(0, 200)));
      card.addEventListener("click", () => this.#goTo(side.segment_id));
      return element("li", {}, card);
    });
    find("#partners").replaceChildren(...(cards.length ? cards : [element("li", { class: "muted" }, "This segment has no link.")]));
    this.#redraw();
    this.dispatchEvent(new Event("change"));
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    const proposes = this.left.list.ariaMultiSelectable === "true";
    this.#frame = requestAnimationFrame(() => draw(find("#threads"), this.left, this.right, this.links, this.current, proposes));
  }

  /** @param {string} id */
  #goTo(id) {
    const leaf = this.opposite;
    const index = leaf.index.get(id);
    if (index === undefined) return this.#open(leaf, id);
    leaf.list.focus();
    leaf.move(index);
    say(titleOf(this.links.between(this.left.id, this.right.id)?.label ?? ""));
  }

  /** To the first match, or to the one after the match that the other side stands on. */
  #jump() {
    const ids = this.#partners().map(({ side }) => side.segment_id);
    const across = ids.filter((id) => this.opposite.index.has(id));
    if (!ids.length) say("This segment has no link.");
    else this.#goTo(across.length ? across[(across.indexOf(this.opposite.id) + 1) % across.length] : ids[0]);
  }

  /** @param {1 | -1} way */
  #step(way) {
    const leaf = this.current;
    leaf.list.focus();
    for (let i = leaf.cursor + way; leaf.segments[i]; i += way) {
      if (this.links.partners(leaf.segments[i].segment_id).length) return leaf.move(i);
    }
    say(`No linked segment comes ${way > 0 ? "after" : "before"} this one.`);
  }

  /** @param {KeyboardEvent} event */
  #changeSides(event) {
    const leaf = { ArrowLeft: this.left, ArrowRight: this.right }[event.key];
    if (!leaf || event.altKey || event.ctrlKey || event.metaKey || /** @type {Element} */ (event.target).closest("select")) return;
    event.preventDefault();
    leaf.list.focus();
    leaf.reveal(leaf.cursor);
  }
}
