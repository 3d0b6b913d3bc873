import type { Overview } from "../data";
import { parsePrintable } from "./text";

export const embedded = (id: string): string => document.getElementById(id)?.textContent ?? "";

export const overview = parsePrintable(embedded("overview")) as Overview;
export const { run, diagnosis, threads } = overview;

export function threadOf(id: { pid: number; tid: number; rank?: number }): number | undefined {
  const index = threads.findIndex(
    ({ pid, tid, rank }) => pid === id.pid && tid === id.tid && rank === (id.rank ?? rank),
  );
  return index < 0 ? undefined : index;
}

export function rowCount(thread: number): number {
  const { depth_rows, span_rows, mark_rows } = threads[thread];
  return depth_rows + span_rows + mark_rows;
}

export const holdsMarks = (thread: number, row: number): boolean =>
  row >= threads[thread].depth_rows + threads[thread].span_rows;
