// What a report's page is given.
import type { Plot, Table } from '../../bench/figures';
import type { RunEvent } from '../../provers/events';

export interface ReportData {
  title: string;
  summary: string;
  tables: Table[];
  plots: Plot[];
  runs: {
    /** Enough to draw the run's own row. */
    outline: RunEvent[];
    /** All its events, as gzipped JSON in base64. They are unpacked when the run is opened. */
    packed: string;
  }[];
}
