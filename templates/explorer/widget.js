// The explorer in a notebook, for anywidget. The kernel answers for every item.
import { button, element, filled } from "./dom.js";
import { enliven, markOpened } from "./links.js";
import { Panel } from "./panel.js";
import { linkOf, viewOf } from "./view.js";

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  /** @type {Setup & {reportAtOnce: boolean, heading: string}} */
  const setup = model.get("_setup");
  const { words } = setup;
  /** @type {Map<number, (reply: {value: any, error?: string}) => void>} */
  const waiting = new Map();
  const receive = (/** @type {any} */ reply) => {
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
  };
  model.on("msg:custom", receive);

  /**
   * @param {string} method
   * @param {View | number | null} argument
   * @returns {Promise<any>}
   */
  const ask = (method, argument) =>
    new Promise((resolve, reject) => {
      const id = Math.random(); // every display of this widget hears every reply
      waiting.set(id, (reply) => (reply.error ? reject(reply.error) : resolve(reply.value)));
      model.send({ id, method, argument });
    });

  /** @type {Promise<Outline>[]} */
  let outlines = [];
  /** @type {Source} */
  const source = {
    outline: (explorer) => (outlines[explorer] ??= ask("outline", explorer)),
    answer: (view) => ask("answer", view),
    csv: (view) => ask("csv", view),
  };

  /** @type {View[]} */
  const earlier = [];
  /**
   * @param {View} view
   * @param {boolean} passing
   */
  function go(view, passing) {
    if (!passing && linkOf(view) !== linkOf(panel.view)) earlier.push(panel.view);
    back.disabled = !earlier.length;
    model.send({ method: "choose", argument: view });
    return panel.show(view);
  }
  const back = button("r-action", "back", () => go(earlier.pop() ?? panel.view, true), words.back);
  const panel = new Panel(setup, source, go, [back]);

  const report = element("div", { className: "r-widget-report", innerHTML: setup.heading });
  async function drawReport() {
    offer.disabled = true;
    offer.textContent = words.working;
    try {
      report.innerHTML = await ask("report", null);
    } catch (error) {
      offer.textContent = filled(words.failed, { reason: String(error) });
      return;
    }
    outlines = []; // the report's links have added their filters
    el.classList.add("r-with-report");
    enliven(report, (view, link) => {
      markOpened(report, link);
      go(view, false);
      panel.root.scrollTop = 0;
      panel.count.focus();
    });
  }
  const offer = button("r-action", "report", drawReport, words.report);
  report.append(offer);

  // The last two classes keep MathJax from reading "$5 and $6" as a formula.
  el.classList.add("r-widget", "tex2jax_ignore", "mathjax_ignore");
  el.dataset.lmSuppressShortcuts = "true";
  el.append(element("div", { className: "r-widget-panes" }, report, panel.root));
  const first = viewOf(model.get("_link")) ?? panel.view;
  go(first, true).then(() => (setup.reportAtOnce ? drawReport() : undefined));
  return () => model.off("msg:custom", receive);
}

export default { render };
