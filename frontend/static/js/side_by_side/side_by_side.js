/** Two documents side by side. Moves the cursor within them, along their links, and on to other documents. */
import { element, find, pageData, setText, showStatus } from "../lib/dom.js";
import { labelTitle, plural } from "../lib/format.js";
import { dotted, placeDetails, textElement } from "../lib/segments.js";
import { drawConnectors, weightOf } from "./connectors.js";
import { changeSidesByArrows, DocumentPane } from "./document_pane.js";
import { Links } from "./links.js";
import { enableSearch } from "./search.js";

/** @typedef {import("../lib/segments.js").Segment} Segment */

export const data = pageData("documents");

/** Events: "change" after every move. */
export class SideBySide extends EventTarget {
  left = new DocumentPane("left");
  right = new DocumentPane("right");
  links = new Links(data.aligned, data.links);
  current = location.hash === "#on-right" ? this.right : this.left;
  /** Linked segments outside the two lists. @type {Map<string, Segment>} */
  others = new Map();
  #frame = 0;

  /** @param {{scrollsToMatch: boolean}} options whether the other side scrolls to the cursor's match */
  constructor({ scrollsToMatch }) {
    super();
    this.scrollsToMatch = scrollsToMatch;
    this.addOtherSegments(data.others);
    for (const pane of [this.left, this.right]) {
      pane.load(data[pane.side].segments, data[pane.side].segment_id);
      this.#listen(pane);
      enableSearch(pane);
    }
    changeSidesByArrows(this.left, this.right);
    find("[data-action=previous]").addEventListener("click", () => this.#step(-1));
    find("[data-action=next]").addEventListener("click", () => this.#step(1));
    find("[data-action=jump]").addEventListener("click", () => this.#jump());
    new ResizeObserver(() => this.#redraw()).observe(find(".side-by-side"));
    this.showLinks();
    for (const pane of [this.left, this.right]) pane.scrollTo(pane.cursor);
    this.current.list.focus({ preventScroll: true });
  }

  get opposite() {
    return this.current === this.left ? this.right : this.left;
  }

  /** @param {Segment[]} others */
  addOtherSegments(others) {
    for (const side of others) this.others.set(side.segment_id, side);
  }

  /** Show each segment's number of links, and the total. Call it when the links have changed. */
  showLinks() {
    let between = 0;
    for (const [pane, otherPane] of [[this.left, this.right], [this.right, this.left]]) {
      pane.segments.forEach(({ segment_id }, i) => {
        const partners = this.links.partners(segment_id);
        const here = partners.filter(({ id }) => otherPane.index.has(id)).length;
        const counts = [here && plural(here, "link"), partners.length > here && `${partners.length - here} elsewhere`];
        setText(pane.notes[i], counts.filter(Boolean).join(", "));
        between += pane === this.left ? here : 0;
      });
    }
    // With one document on both sides, each link was counted from both of its ends.
    if (this.right.index.has(this.left.id)) between = Math.ceil(between / 2);
    find("#link-count").textContent = `${plural(between, "link")} between these documents`;
    this.#update();
  }

  /** @param {DocumentPane} pane */
  #listen(pane) {
    pane.addEventListener("enter", () => {
      this.current = pane;
      this.#update();
    });
    pane.addEventListener("move", () => {
      const match = this.opposite.index.get(this.#partners()[0]?.side.segment_id);
      if (this.scrollsToMatch && pane === this.current && match !== undefined) this.opposite.scrollTo(match);
      showStatus("");
      this.#update();
    });
    pane.list.addEventListener("scroll", () => this.#redraw(), { passive: true });
    const form = find("form.document-chooser", pane.box);
    /** @type {HTMLSelectElement} */
    const select = find("select", form);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#open(pane, select.value);
    });
    // Each arrow key changes a closed select, so only a pointer opens at once. The keyboard confirms with Open.
    let byPointer = false;
    select.addEventListener("pointerdown", () => (byPointer = true));
    select.addEventListener("keydown", () => (byPointer = false));
    select.addEventListener("change", () => byPointer && this.#open(pane, select.value));
    for (const part of form.querySelectorAll("button[value]")) {
      part.addEventListener("click", () => this.#open(pane, part.getAttribute("value") ?? ""));
    }
  }

  /** Load another document on one side. Back returns here. @param {DocumentPane} pane @param {string} id */
  #open(pane, id) {
    const here = { left: this.left.id, right: this.right.id };
    history.replaceState(null, "", `?${new URLSearchParams(here)}#on-${this.current.side}`);
    const there = `?${new URLSearchParams({ ...here, [pane.side]: id })}`;
    if (there !== location.search) location.assign(`${there}#on-${pane.side}`);
  }

  /** The segments linked to the cursor's: those in the other pane, then those of another modality, then the rest. */
  #partners() {
    const { current, opposite } = this;
    const found = this.links.partners(current.id).flatMap(({ id, label }) => {
      const across = opposite.index.get(id);
      const side = opposite.segments[across ?? -1] ?? current.segments[current.index.get(id) ?? -1]
        ?? this.others.get(id);
      const isSameModality = side?.modality === current.segments[current.cursor].modality;
      return side ? [{ side, label, order: across ?? opposite.segments.length + Number(isSameModality) }] : [];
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
      const where = dotted([side.modality, ...placeDetails(side), side.document]);
      const head = element("span", { class: "small muted" }, element("strong", {}, labelTitle(label)), ...where);
      const attributes = { type: "button", "aria-current": String(side.segment_id === opposite.id) };
      const card = element("button", attributes, head, textElement({ ...side, text: side.text.slice(0, 200) }));
      card.addEventListener("click", () => this.#goTo(side.segment_id));
      return element("li", {}, card);
    });
    if (!cards.length) cards.push(element("li", { class: "muted" }, "This segment has no link."));
    find("#partners").replaceChildren(...cards);
    this.#redraw();
    this.dispatchEvent(new Event("change"));
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => drawConnectors(this.left, this.right, this.#lines()));
  }

  /** The links with an end in view. Where labels can be given, a dotted line joins the two cursors. */
  #lines() {
    const { left, right, current } = this;
    if (!left.options.length || !right.options.length) return [];
    /** @type {Map<string, import("./connectors.js").Line>} */
    const lines = new Map();
    for (const [pane, otherPane] of [[left, right], [right, left]]) {
      const [first, last] = pane.inView;
      for (let own = first; own <= last; own++) {
        for (const { id, label } of this.links.partners(pane.segments[own].segment_id)) {
          const other = otherPane.index.get(id);
          if (other === undefined) continue;
          const [i, j] = pane === left ? [own, other] : [other, own];
          const isChosen = current.cursor === (current === left ? i : j);
          const kinds = [
            weightOf(this.links.aligned, label),
            !lines.has(`${i} ${j}`) && "out-of-view",
            isChosen && "chosen",
          ];
          lines.set(`${i} ${j}`, { i, j, kind: kinds.filter(Boolean).join(" ") });
        }
      }
    }
    const [i, j] = [left.cursor, right.cursor];
    if (left.list.ariaMultiSelectable === "true" && !lines.has(`${i} ${j}`)) lines.set("", { i, j, kind: "proposed" });
    return [...lines.values()];
  }

  /** @param {string} id */
  #goTo(id) {
    const pane = this.opposite;
    const index = pane.index.get(id);
    if (index === undefined) return this.#open(pane, id);
    pane.list.focus();
    pane.move(index);
    showStatus(labelTitle(this.links.between(this.left.id, this.right.id)?.label ?? ""));
  }

  /** Go to the first match or, if the other side's cursor is on a match, to the next one. */
  #jump() {
    const ids = this.#partners().map(({ side }) => side.segment_id);
    const across = ids.filter((id) => this.opposite.index.has(id));
    if (!ids.length) showStatus("This segment has no link.");
    else this.#goTo(across.length ? across[(across.indexOf(this.opposite.id) + 1) % across.length] : ids[0]);
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    const pane = this.current;
    pane.list.focus();
    for (let i = pane.cursor + direction; pane.segments[i]; i += direction) {
      if (this.links.partners(pane.segments[i].segment_id).length) return pane.move(i);
    }
    showStatus(`No linked segment comes ${direction > 0 ? "after" : "before"} this one.`);
  }
}
