// Turns the report's `data-items` attributes into links.
import { viewOf } from "./view.js";

const LINK = "[data-items]";

/** @param {Element} scope */
const linksIn = (scope) => /** @type {HTMLElement[]} */ ([...scope.querySelectorAll(LINK)]);

/**
 * The link that an arrow key leads to: the next in reading order, or the nearest above or below.
 * @param {HTMLElement} link
 * @param {HTMLElement[]} others
 * @param {string} key
 */
function neighbour(link, others, key) {
  if (key === "ArrowLeft" || key === "ArrowRight") return others[others.indexOf(link) + (key === "ArrowLeft" ? -1 : 1)];
  const [from, sign] = [link.getBoundingClientRect(), key === "ArrowUp" ? -1 : 1];
  const distances = others.map((other) => {
    const to = other.getBoundingClientRect();
    const ahead = sign * (to.top - from.top);
    return ahead > 2 ? 100 * ahead + Math.abs(to.right - from.right) : Infinity;
  });
  const least = Math.min(...distances);
  return least < Infinity ? others[distances.indexOf(least)] : undefined;
}

/**
 * A table or chart is one Tab stop, and the arrow keys move within it.
 * @param {HTMLElement} report
 * @param {(view: View, link: HTMLElement) => void} open
 */
export function enliven(report, open) {
  report.classList.add("r-live");
  const figures = new Set();
  for (const link of linksIn(report)) {
    const figure = link.closest(".r-figure") ?? link;
    link.role = "link";
    link.tabIndex = figures.has(figure) ? -1 : 0;
    figures.add(figure);
  }
  const linkAt = (/** @type {Event} */ event) => /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest(LINK));
  const follow = (/** @type {HTMLElement | null} */ link) => {
    const view = viewOf(link?.dataset.items ?? "");
    if (link && view) open(view, link);
  };
  report.onclick = (event) => follow(linkAt(event));
  report.onkeydown = (event) => {
    const link = linkAt(event);
    const figure = link?.closest(".r-figure");
    if (link && event.key === "Enter") follow(link);
    else if (link && figure && event.key.startsWith("Arrow") && !event.altKey) {
      const next = neighbour(link, linksIn(figure).filter((each) => each.offsetParent), event.key);
      if (next) [link.tabIndex, next.tabIndex] = [-1, 0];
      next?.focus();
    } else return;
    event.preventDefault();
    event.stopPropagation(); // a notebook has its own uses for these keys
  };
}

/**
 * Mark the link that the panel was opened from.
 * @param {HTMLElement} report
 * @param {HTMLElement | null} link
 */
export function markOpened(report, link) {
  report.querySelector(".r-opened")?.classList.remove("r-opened");
  link?.classList.add("r-opened");
}
