// The tables and plots that a report shows.

export interface Table {
  title: string;
  note?: string;
  columns: string[];
  rows: (string | number)[][];
}

export interface Point {
  x: number;
  y: number;
  /** The ends of a confidence interval for `y`. */
  low?: number;
  high?: number;
}

export interface Plot {
  title: string;
  note?: string;
  /** The axes' labels. */
  x: string;
  y: string;
  /** Points with no positive `x` are then left out. */
  logX?: boolean;
  /** Each value holds until the next point. */
  steps?: boolean;
  series: { name: string; points: Point[] }[];
}
