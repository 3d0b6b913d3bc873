// Decodes the boxes that data.ts describes, and searches their rows.

import type { Name, Row } from "../data";
import { adopt, type NameSet } from "./names";
import { embedded, holdsStates, overview } from "./overview";
import { betweenNameAndActivity } from "./samples";
import { parsePrintable } from "./text";

export interface Boxes {
  resolution: number;
  rowsOfThread: Map<number, Row[]>;
}

/** One entry of a row. */
export interface Box {
  thread: number;
  row: number;
  start: number;
  end: number;
  name: number;
  count: number;
  busy: number;
  unfinished: boolean;
}

class Reader {
  private at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  number(): number {
    let value = 0;
    for (let weight = 1; this.at < this.bytes.length; weight *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
    throw new Error("the timeline's data is cut short");
  }

  text(): string {
    const size = this.number();
    return utf8.decode(this.bytes.subarray(this.at, (this.at += size)));
  }
}

const utf8 = new TextDecoder();

function emptyRow(thread: number, row: number, size: number): Row {
  return {
    thread,
    row,
    start: new Float64Array(size),
    end: new Float64Array(size),
    name: new Int32Array(size),
    count: new Float64Array(size),
    busy: new Float64Array(size),
    unfinished: new Uint8Array(size),
  };
}

function readRow(reader: Reader, extraNames: number[]): Row {
  const row = emptyRow(reader.number(), reader.number(), reader.number());
  const listed = overview.names.length;
  const ofStates = holdsStates(row.thread, row.row);
  for (let at = 0, time = 0; at < row.start.length; at++) {
    row.start[at] = time += reader.number();
    row.end[at] = time += reader.number();
    const name = reader.number() - 1;
    if (ofStates) row.name[at] = betweenNameAndActivity(name + 1);
    else row.name[at] = name < listed ? name : extraNames[name - listed];
    const tally = reader.number();
    row.count[at] = Math.floor(tally / 2);
    row.unfinished[at] = tally % 2;
    row.busy[at] = row.count[at] > 1 ? reader.number() : time - row.start[at];
  }
  return row;
}

export function decode(bytes: Uint8Array): Boxes {
  const reader = new Reader(bytes);
  const boxes: Boxes = { resolution: reader.number(), rowsOfThread: new Map() };
  const extraNames = Array.from({ length: reader.number() }, () =>
    adopt(parsePrintable(reader.text()) as Name),
  );
  for (let left = reader.number(); left > 0; left--) {
    const row = readRow(reader, extraNames);
    const rows = boxes.rowsOfThread.get(row.thread) ?? [];
    boxes.rowsOfThread.set(row.thread, rows);
    if (row.start.length > 0) rows.push(row);
  }
  for (const rows of boxes.rowsOfThread.values()) rows.sort((a, b) => a.row - b.row);
  return boxes;
}

function fromBase64(text: string): Uint8Array {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return bytes;
}

export const wholeRun = decode(fromBase64(embedded("boxes")));

export function boxAt(row: Row, at: number): Box {
  return {
    thread: row.thread,
    row: row.row,
    start: row.start[at],
    end: row.end[at],
    name: row.name[at],
    count: row.count[at],
    busy: row.busy[at],
    unfinished: row.unfinished[at] > 0,
  };
}

/** The first index from `low` on at which `sorted` is at least `value`. */
export function firstAtLeast(sorted: Float64Array, value: number, low = 0): number {
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function nearest(row: Row, time: number): Box {
  const after = Math.min(firstAtLeast(row.end, time), row.end.length - 1);
  const earlierIsNearer = after > 0 && time - row.end[after - 1] < row.start[after] - time;
  return boxAt(row, earlierIsNearer ? after - 1 : after);
}

const runningTotals = new WeakMap<Row, Float64Array>();

/** The busy time before each box, and then that of the whole row. */
export function busyBefore(row: Row): Float64Array {
  let totals = runningTotals.get(row);
  if (!totals) {
    totals = new Float64Array(row.busy.length + 1);
    for (let at = 0; at < row.busy.length; at++) totals[at + 1] = totals[at] + row.busy[at];
    runningTotals.set(row, totals);
  }
  return totals;
}

const lastSubset = new WeakMap<Row, { names: NameSet; subset: Row }>();

/** The boxes of a row that bear one of some names. */
export function only(row: Row, names: NameSet): Row {
  const last = lastSubset.get(row);
  if (last?.names === names) return last.subset;
  const kept: number[] = [];
  row.name.forEach((name, at) => names.has(name) && kept.push(at));
  const subset = emptyRow(row.thread, row.row, kept.length);
  for (const column of ["start", "end", "name", "count", "busy", "unfinished"] as const) {
    subset[column].set(kept.map((at) => row[column][at]));
  }
  lastSubset.set(row, { names, subset });
  return subset;
}
