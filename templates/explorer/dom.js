// Small helpers for building the panel. Strings always become text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * `name` lets a redrawn button take back the keyboard's focus.
 * @param {string} className
 * @param {string} name
 * @param {() => void} onclick
 * @param {(Node | string)[]} children
 */
export function button(className, name, onclick, ...children) {
  return element("button", { type: "button", className, name, onclick }, ...children);
}

/**
 * Fill in the fields of a label from Python.
 * @param {string} template
 * @param {Record<string, string | number>} fields
 */
export function filled(template, fields) {
  return template.replace(/\{(\w+)\}/g, (field, name) => fields[name]?.toLocaleString("en-US") ?? field);
}

/**
 * @param {string} name
 * @param {string} text
 */
export function saveCsv(name, text) {
  // Excel needs the byte order mark to read UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
