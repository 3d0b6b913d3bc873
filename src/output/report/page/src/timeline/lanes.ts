// Where each process and thread lies, from the top of the timeline down.

import { computed, signal } from "@preact/signals";
import { bisector, group } from "d3-array";
import { clamp } from "../model/format";
import { eventRows, holdsStates, mainAmong, rowCount, threads } from "../model/overview";
import type { Size } from "../widgets/canvas";

export const AXIS_HEIGHT = 24;
export const ROW_HEIGHT = 18;
const THIN_ROW_HEIGHT = 6;
const LANE_PADDING = 3;
const HEADING_HEIGHT = 22;
const MOST_UNFOLDED_AT_FIRST = 16;
const MOST_ROWS_ABOVE_DEVICES = 16;

/** A process's heading, or a thread. A folded thread has one row, with its innermost ranges, and its states in a thin one below. */
export interface Lane {
  isHeading: boolean;
  /** For a heading, one of its threads. */
  thread: number;
  top: number;
  height: number;
  folded: boolean;
}

export const processes = group(threads.keys(), (thread) => threads[thread].process_id);
// Under a stack as deep as Python's, devices would be out of sight.
for (const members of processes.values()) {
  const isHost = (thread: number) => Number(!threads[thread].on_device);
  if (members.some((thread) => threads[thread].depth_rows > MOST_ROWS_ABOVE_DEVICES))
    members.sort((a, b) => isHost(a) - isHost(b));
}

export const idleCount = threads.filter(({ idle }) => idle).length;
export const showsIdle = signal(idleCount === threads.length);

const withEvents = threads.filter((thread) => eventRows(thread) > 0);
const foldedThreads = signal(
  new Set(withEvents.length > MOST_UNFOLDED_AT_FIRST ? threads.keys() : []),
);
const foldedProcesses = signal(new Set<number>());

export const scrollTop = signal(0);
/** Of the canvas, with its axis. */
export const viewport = signal<Size>({ width: 1, height: 0 });

export const lanes = computed(() => {
  const all: Lane[] = [];
  let top = 0;
  const add = (lane: Omit<Lane, "top">) => {
    all.push({ ...lane, top });
    top += lane.height;
  };
  for (const [id, everyone] of processes) {
    const members = everyone.filter((thread) => showsIdle.value || !threads[thread].idle);
    const main = mainAmong(members);
    if (main === undefined) continue;
    const hidden = foldedProcesses.value.has(id);
    add({ isHeading: true, thread: main, height: HEADING_HEIGHT, folded: hidden });
    for (const thread of hidden ? [] : members) {
      const folded = foldedThreads.value.has(thread) && eventRows(threads[thread]) > 0;
      const height = folded
        ? ROW_HEIGHT + threads[thread].state_rows * THIN_ROW_HEIGHT
        : ROW_HEIGHT * Math.max(1, rowCount(thread));
      add({ isHeading: false, thread, height: height + 2 * LANE_PADDING, folded });
    }
  }
  return all;
});

const bottomOf = (lane: Lane) => lane.top + lane.height;
const byBottom = bisector(bottomOf);
const room = () => viewport.value.height - AXIS_HEIGHT;

export const totalHeight = computed(() => bottomOf(lanes.value[lanes.value.length - 1]));

export const visibleLanes = computed(() =>
  lanes.value.slice(
    byBottom.right(lanes.value, scrollTop.value),
    byBottom.left(lanes.value, scrollTop.value + room()) + 1,
  ),
);

export const visibleThreads = computed(() =>
  visibleLanes.value.filter((lane) => !lane.isHeading).map((lane) => lane.thread),
);

/** On the canvas. */
export const laneY = (lane: Lane): number => AXIS_HEIGHT + lane.top - scrollTop.value;

const isThin = (lane: Lane, row: number) => lane.folded && holdsStates(lane.thread, row);

export const rowY = (lane: Lane, row: number): number =>
  laneY(lane) + LANE_PADDING + ROW_HEIGHT * (lane.folded ? Number(isThin(lane, row)) : row);

export const boxHeight = (lane: Lane, row: number): number =>
  (isThin(lane, row) ? THIN_ROW_HEIGHT : ROW_HEIGHT) - 1;

export const isInRow = (lane: Lane, row: number, y: number): boolean =>
  y >= rowY(lane, row) && y < rowY(lane, row) + ROW_HEIGHT;

export const laneAt = (y: number): Lane | undefined =>
  visibleLanes.value.find((lane) => y >= laneY(lane) && y < laneY(lane) + lane.height);

export const laneOf = (thread: number): Lane | undefined =>
  lanes.value.find((lane) => !lane.isHeading && lane.thread === thread);

function toggled(set: Set<number>, member: number): Set<number> {
  const copy = new Set(set);
  if (!copy.delete(member)) copy.add(member);
  return copy;
}

export function toggleThread(thread: number): void {
  foldedThreads.value = toggled(foldedThreads.value, thread);
}

export function toggleProcess(thread: number): void {
  foldedProcesses.value = toggled(foldedProcesses.value, threads[thread].process_id);
}

export const anyFolded = computed(() => foldedThreads.value.size + foldedProcesses.value.size > 0);

export function toggleAll(): void {
  foldedThreads.value = new Set(anyFolded.value ? [] : threads.keys());
  foldedProcesses.value = new Set();
}

/** Unfolds a thread, and scrolls to it or to one of its rows. */
export function reveal(thread: number, row?: number): void {
  if (threads[thread].idle) showsIdle.value = true;
  if (foldedProcesses.value.has(threads[thread].process_id)) toggleProcess(thread);
  if (foldedThreads.value.has(thread)) toggleThread(thread);
  const lane = laneOf(thread);
  if (!lane) return;
  const top = lane.top + (row ?? 0) * ROW_HEIGHT;
  const bottom = row === undefined ? bottomOf(lane) : top + ROW_HEIGHT + 2 * LANE_PADDING;
  scrollTop.value = clamp(scrollTop.value, Math.min(top, bottom - room()), top);
}
