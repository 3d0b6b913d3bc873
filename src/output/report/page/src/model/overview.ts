import type { Overview, Thread } from "../data";
import { parsePrintable } from "./text";

export const embedded = (id: string): string => document.getElementById(id)?.textContent ?? "";

export const overview = parsePrintable(embedded("overview")) as Overview;
export const { run, diagnosis, threads } = overview;

export const eventRows = ({ depth_rows, span_rows, mark_rows }: Thread): number =>
  depth_rows + span_rows + mark_rows;

/** Of the program images around an exec, the first with events, or else the last. */
export const mainAmong = (some: number[]): number | undefined =>
  some.find((thread) => eventRows(threads[thread]) > 0) ?? some.at(-1);

export function threadOf(id: { pid: number; tid: number; rank?: number }): number | undefined {
  const isIt = ({ pid, tid, rank }: Thread) =>
    pid === id.pid && tid === id.tid && rank === (id.rank ?? rank);
  return mainAmong([...threads.keys()].filter((thread) => isIt(threads[thread])));
}

export const rowCount = (thread: number): number =>
  eventRows(threads[thread]) + threads[thread].state_rows;

export const holdsStates = (thread: number, row: number): boolean =>
  row >= eventRows(threads[thread]);

export const holdsMarks = (thread: number, row: number): boolean =>
  row >= threads[thread].depth_rows + threads[thread].span_rows && !holdsStates(thread, row);

/** What one box of a row stands for. */
export const wordFor = (thread: number, row: number): string =>
  holdsStates(thread, row) ? "interval" : holdsMarks(thread, row) ? "mark" : "range";
