// Filters and counts over members that each stand for one item, or for a group of like items.

export class Population {
  /**
   * @param {number[]} sizes
   * @param {Members} members
   */
  constructor(sizes, members) {
    this.sizes = sizes;
    this.members = members;
  }

  /**
   * For each member, 1 if it passes every filter.
   * @param {Filter[]} filters
   * @param {(member: number) => boolean} [also]
   */
  passing(filters, also) {
    const passed = new Uint8Array(this.sizes.length);
    for (const [key, code] of filters) {
      let member = 0;
      for (const gap of this.members[key][code]) passed[(member += gap)]++;
    }
    return passed.map((count, member) => Number(count === filters.length && (!also || also(member))));
  }

  /** @param {Uint8Array} passed */
  total(passed) {
    return passed.reduce((sum, passes, member) => sum + passes * this.sizes[member], 0);
  }

  /**
   * @param {string} key
   * @param {Uint8Array} passed
   * @returns {[number, number][]}
   */
  counts(key, passed) {
    return this.members[key].flatMap((gaps, code) => {
      let [member, count] = [0, 0];
      for (const gap of gaps) count += passed[(member += gap)] * this.sizes[member];
      return count ? [/** @type {[number, number]} */ ([code, count])] : [];
    });
  }
}
