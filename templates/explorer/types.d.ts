// The data that Python sends. `reporter/_render/explorer` writes each of these.

/** A facet's key, and the number of one of its values. */
type Filter = [key: string, code: number];

/** What the panel shows. `view.js` turns it into a link and back. */
interface View {
  explorer: number;
  filters: Filter[];
  search: string;
  order: number;
  page: number;
}

interface Facet {
  title: string;
  labels: string[];
  /** The words of a filter on it, where {value} stands for a label. */
  chip: string;
  kind: "listed" | "ordered" | "hidden" | "control";
  /** Where a control's slider begins. */
  start: number;
}

/** One result, or one system beside its baseline. */
interface Outline {
  title: string;
  facets: Record<string, Facet>;
  orders: string[];
  /** HTML that explains the marks. */
  key: string;
  /** The labels that name this explorer's items. */
  words: Record<"count" | "found" | "partly", string>;
}

interface Answer {
  /** How many items of the whole test set match, where that is known. */
  count: number | null;
  /** How many of them can be shown. */
  held: number;
  /** For each facet that can be counted, its values' counts under the other filters. */
  counts: Record<string, [code: number, count: number][]>;
  /** HTML for the items on this page. */
  entries: string[];
  /** HTML for the scores at each control that is in use. */
  figures: Record<string, string>;
}

/** The file's own data, or a notebook's kernel. */
interface Source {
  outline(explorer: number): Promise<Outline>;
  answer(view: View): Promise<Answer>;
  csv(view: View): Promise<string>;
}

interface Setup {
  titles: string[];
  pageSize: number;
  words: Record<string, string>;
}

/** For each facet and each of its values, the gaps between the numbers of the members that have it. */
type Members = Record<string, number[][]>;

interface Packed {
  outline: Outline;
  header: string;
  items: [html: string, csv: string, searched: string][];
  orders: number[][];
  members: Members;
  /** The values whose items are all in the file. */
  complete: Record<string, number[]>;
  /** The whole test set, as groups of items that agree in every facet. Null if the file holds it all. */
  groups: { sizes: number[]; members: Members } | null;
  /** The counts of the report's own links, by their filters. */
  known: Record<string, number>;
  figures: Record<string, string[]>;
}

/** The part of anywidget's model that is used. */
interface Model {
  get(name: string): any;
  send(message: object): void;
  on(event: string, listener: (message: any) => void): void;
  off(event: string, listener: (message: any) => void): void;
}
