// Answers from the data in the HTML file. `reporter/_render/explorer/packing.py` says what it holds.
import { Population } from "./population.js";

/**
 * @param {string} base64
 * @returns {Promise<Packed>}
 */
async function unpacked(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

class Holding {
  /** @param {Packed} data */
  constructor(data) {
    this.data = data;
    this.searched = data.items.map((item) => item[2].toLowerCase());
    this.held = new Population(this.searched.map(() => 1), data.members);
    this.groups = data.groups && new Population(data.groups.sizes, data.groups.members);
  }

  /**
   * @param {Filter[]} filters
   * @param {string} search
   */
  heldPassing(filters, search) {
    const wanted = search.toLowerCase();
    return this.held.passing(filters, (member) => this.searched[member].includes(wanted));
  }

  /**
   * The population whose counts under these filters are those of the whole test set, if there is one.
   * @param {Filter[]} filters
   * @param {string} search
   */
  exact(filters, search) {
    const { held, groups, data } = this;
    if (!groups || filters.some(([key, code]) => data.complete[key].includes(code))) {
      return { population: held, passed: this.heldPassing(filters, search) };
    }
    if (search || !filters.every(([key]) => key in groups.members)) return null;
    return { population: groups, passed: groups.passing(filters) };
  }

  /** @param {View} view */
  items(view) {
    const passed = this.heldPassing(view.filters, view.search);
    return this.data.orders[view.order].filter((member) => passed[member]).map((member) => this.data.items[member]);
  }

  /**
   * @param {View} view
   * @param {number} pageSize
   * @returns {Answer}
   */
  answer(view, pageSize) {
    const { outline, known, figures } = this.data;
    const whole = this.exact(view.filters, view.search);
    /** @type {Answer["counts"]} */
    const counts = {};
    for (const [key, { kind }] of Object.entries(outline.facets)) {
      if (kind !== "listed" && kind !== "ordered") continue;
      const others = view.filters.filter(([other]) => other !== key);
      const among = others.length < view.filters.length ? this.exact(others, view.search) : whole;
      if (among && key in among.population.members) counts[key] = among.population.counts(key, among.passed);
    }
    const items = this.items(view);
    const linked = view.search ? null : known[JSON.stringify(view.filters)];
    return {
      count: whole ? whole.population.total(whole.passed) : (linked ?? null),
      held: items.length,
      counts,
      entries: items.slice(view.page * pageSize, (view.page + 1) * pageSize).map((item) => item[0]),
      figures: Object.fromEntries(view.filters.filter(([key]) => key in figures).map(([key, code]) => [key, figures[key][code]])),
    };
  }
}

/**
 * @param {string[]} packed
 * @param {number} pageSize
 * @returns {Source}
 */
export function fileSource(packed, pageSize) {
  /** @type {Promise<Holding>[]} */
  const opened = [];
  const holding = (/** @type {number} */ explorer) =>
    (opened[explorer] ??= unpacked(packed[explorer]).then((data) => new Holding(data)));
  return {
    outline: async (explorer) => (await holding(explorer)).data.outline,
    answer: async (view) => (await holding(view.explorer)).answer(view, pageSize),
    async csv(view) {
      const held = await holding(view.explorer);
      return held.data.header + held.items(view).map((item) => item[1]).join("");
    },
  };
}
