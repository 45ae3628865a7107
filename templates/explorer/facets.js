// The panel's chips, facet counts and sliders.
import { button, element, filled } from "./dom.js";
import { withFilter } from "./view.js";

const FIRST_FACETS = 4;
const FIRST_VALUES = 6;
const FIRST_ORDERED_VALUES = 11; // a scale with gaps would mislead
const MOST_VALUES = 100;

/**
 * Each filter and the search, with its words and the view without it.
 * @param {View} view
 * @param {Outline} outline
 * @param {Setup["words"]} words
 * @returns {{label: string, without: View}[]}
 */
export function conditions(view, outline, words) {
  const found = view.filters.map((filter) => {
    const { chip, labels } = outline.facets[filter[0]];
    const without = { ...view, page: 0, filters: view.filters.filter((other) => other !== filter) };
    return { label: filled(chip, { value: labels[filter[1]] }), without };
  });
  const search = { label: filled(words.searched, { value: view.search }), without: { ...view, page: 0, search: "" } };
  return view.search ? [...found, search] : found;
}

export class Facets {
  root = element("div", { className: "r-facets" });
  /** The facets whose values are all shown, and "" if every facet is. */
  unfolded = new Set();

  /**
   * @param {Setup["words"]} words
   * @param {(view: View) => void} go
   */
  constructor(words, go) {
    this.words = words;
    this.go = go;
  }

  /**
   * @param {View} view
   * @param {Outline} outline
   * @param {Answer} answer
   */
  draw(view, outline, answer) {
    const fold = (/** @type {string} */ key, /** @type {string} */ more) => {
      const open = this.unfolded.has(key);
      const toggle = () => {
        this.unfolded[open ? "delete" : "add"](key);
        this.go(view);
      };
      return button("r-action r-more", `more ${key}`, toggle, open ? this.words.fewer : more);
    };
    const keys = Object.keys(answer.counts).filter((key) => answer.counts[key].length > 1);
    const lists = keys.slice(0, this.unfolded.has("") ? undefined : FIRST_FACETS).map((key) => {
      const facet = outline.facets[key];
      const chosen = view.filters.filter(([other]) => other === key).map(([, code]) => code);
      const counts = answer.counts[key];
      const folds = counts.length > (facet.kind === "ordered" ? FIRST_ORDERED_VALUES : FIRST_VALUES);
      const room = folds && !this.unfolded.has(key) ? FIRST_VALUES - 1 : MOST_VALUES;
      const shown = [...counts].sort((a, b) => b[1] - a[1]).filter(([code], place) => place < room || chosen.includes(code));
      const largest = shown[0][1];
      if (facet.kind === "ordered") shown.sort((a, b) => a[0] - b[0]);
      const values = shown.map(([code, count]) => {
        const pressed = chosen.includes(code);
        const bar = element("span", { className: "r-facet-bar" });
        bar.style.width = `${(4.6 * count) / largest}em`;
        const label = element("bdi", { title: facet.labels[code] }, facet.labels[code]);
        const choose = () => this.go(withFilter(view, key, pressed ? null : code));
        const value = button("r-facet-value", `${key} ${code}`, choose, label, bar, count.toLocaleString("en-US"));
        value.ariaPressed = String(pressed);
        return value;
      });
      const more = filled(this.words.more, { count: counts.length - shown.length });
      const title = element("div", { className: "r-facet-title" }, facet.title);
      const list = element("div", { className: "r-facet", role: "group", ariaLabel: facet.title }, title, ...values);
      if (folds) list.append(fold(key, more));
      return list;
    });
    this.root.replaceChildren(...lists, ...(keys.length > FIRST_FACETS ? [fold("", this.words.moreFilters)] : []));
  }
}

/**
 * A slider that filters as it moves. It is made once, since redrawing it would end a drag.
 * @param {string} key
 * @param {Facet} facet
 * @param {(code: number) => void} choose
 */
export function slider(key, facet, choose) {
  const input = element("input", { type: "range", name: key, min: "0", max: String(facet.labels.length - 1) });
  const value = element("output");
  const figures = element("div", { className: "r-control-figures" });
  const label = () => (value.value = input.ariaValueText = facet.labels[input.valueAsNumber]);
  input.oninput = () => {
    label();
    choose(input.valueAsNumber);
  };
  return {
    root: element("div", { className: "r-control" }, element("label", {}, facet.title, input, value), figures),
    draw(/** @type {View} */ view, /** @type {Answer} */ answer) {
      input.valueAsNumber = view.filters.find(([other]) => other === key)?.[1] ?? facet.start;
      label();
      figures.innerHTML = answer.figures[key] ?? "";
    },
  };
}
