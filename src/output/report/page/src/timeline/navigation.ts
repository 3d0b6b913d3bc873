// Finds boxes: under the pointer, beside the selected one, and by name.

import { batch, signal } from "@preact/signals";
import type { Row } from "../data";
import { type Box, boxAt, firstAtLeast, nearest, only, wholeRun } from "../model/boxes";
import { clamp } from "../model/format";
import { nameAt } from "../model/names";
import { overview, threads } from "../model/overview";
import type { Point } from "../widgets/canvas";
import { ask, rowsAt, type Stretch, stretchesOf, stretchOf } from "./detail";
import { AXIS_HEIGHT, isInRow, laneAt, lanes, reveal, viewport, visibleThreads } from "./lanes";
import { centerOn, highlight, lengthOf, middleOf, selected, show, spanOf } from "./state";
import { type Highlight, view, whole, zoomTo } from "./state";

type Direction = -1 | 1;
type Position = Pick<Box, "start" | "thread" | "row">;

const REACH_PX = 3;
const SEARCH_PIXELS = 4000;

/** Says that a search came to the end of the run, until the selection changes. */
export const searchEnded = signal<Direction | null>(null);
for (const cause of [selected, highlight]) cause.subscribe(() => (searchEnded.value = null));

const nsPerPixel = () => lengthOf(view.value) / viewport.value.width;
export const timeAt = (x: number): number => view.value.from + x * nsPerPixel();

export function boxUnder({ x, y }: Point): Box | null {
  const lane = laneAt(y);
  if (!lane || lane.isHeading || y < AXIS_HEIGHT) return null;
  const [time, reach] = [timeAt(x), REACH_PX * nsPerPixel()];
  const boxes = rowsAt(lane.thread, time)
    .filter(({ row }) => isInRow(lane, row, y))
    .map((row) => nearest(row, time))
    .filter(({ start, end }) => start - reach <= time && time <= end + reach);
  const nested = boxes.filter(({ row }) => row < threads[lane.thread].depth_rows);
  return nested.at(-1) ?? boxes.at(0) ?? null;
}

export function longestOf(name: number): Highlight["moment"] {
  const { stats } = nameAt(name);
  if (!stats?.longest) return undefined;
  const { start_ns, thread } = stats.longest;
  return { from: start_ns, to: start_ns + stats.max_ns, thread, caption: "longest" };
}

/** Highlights a name, and goes to its longest range, or else to its first. */
export function showName(name: number): void {
  const moment = longestOf(name);
  show({ title: nameAt(name).text, names: new Set([name]), moment });
  if (!moment) void goToOccurrence(1);
}

function select(box: Box): void {
  batch(() => {
    selected.value = box;
    reveal(box.thread, box.row);
    if (box.end < view.value.from || box.start > view.value.to) centerOn(middleOf(spanOf(box)));
  });
}

const order = (a: Position, b: Position) =>
  a.start - b.start || a.thread - b.thread || a.row - b.row;

function nextInRow(row: Row, stretch: Stretch, origin: Position, way: Direction): Box | null {
  const time = clamp(origin.start, stretch.from, stretch.to);
  const first = firstAtLeast(row.start, time);
  const candidates = [first - way, first, first + way].filter((at) => at in row.start);
  const box = candidates.map((at) => boxAt(row, at)).find((it) => way * order(it, origin) > 0);
  return box && box.end >= stretch.from && box.start <= stretch.to ? box : null;
}

/** The box that starts next after `origin`, or last before it, in the rows that `pick` gives. */
function nextBox(
  stretches: Stretch[],
  pick: (row: Row) => Row[],
  origin: Position,
  way: Direction,
) {
  let best: Box | null = null;
  for (const stretch of stretches) {
    for (const row of stretch.rows.flatMap(pick)) {
      const box = nextInRow(row, stretch, origin, way);
      if (box && (!best || way * order(box, best) < 0)) best = box;
    }
  }
  return best;
}

function selectFirstInView(): void {
  const time = middleOf(view.value);
  const row = visibleThreads.value.flatMap((thread) => rowsAt(thread, time)).at(0);
  if (row) select(nearest(row, time));
}

export async function stepAlongRow(way: Direction): Promise<void> {
  const from = selected.value;
  if (!from) {
    selectFirstInView();
    return;
  }
  const sameRow = (row: Row) => (row.thread === from.thread && row.row === from.row ? [row] : []);
  let box = nextBox(stretchesOf(from.thread), sameRow, from, way);
  if (overview.served && box && box.count > 1)
    box = (await searchServer(sameRow, from, way)) ?? box;
  if (box) select(box);
}

export function stepAcrossRows(way: Direction): void {
  const from = selected.value;
  if (!from) return selectFirstInView();
  const time = clamp(middleOf(spanOf(from)), view.value.from, view.value.to);
  const shown = lanes.value.filter((lane) => !lane.isHeading);
  const rows = shown.flatMap((lane) => rowsAt(lane.thread, time));
  const here = rows.findIndex(({ thread, row }) => thread === from.thread && row === from.row);
  const onward = way > 0 ? rows.slice(here + 1) : rows.slice(0, Math.max(here, 0)).reverse();
  const boxes = onward.map((row) => nearest(row, time));
  const box = boxes.find(({ start, end }) => end >= view.value.from && start <= view.value.to);
  if (box) select(box);
}

/** Looks through ever wider windows, and then into the aggregate that it may have found. */
async function searchServer(pick: (row: Row) => Row[], origin: Position, way: Direction) {
  const among = visibleThreads.value;
  const look = async (from: number, to: number) => {
    const span = { from: Math.max(from, whole.from), to: Math.min(to, whole.to) };
    if (span.from >= span.to || among.length === 0) return null;
    const boxes = await ask({ ...span, pixels: SEARCH_PIXELS, threads: among });
    const stretches = boxes ? among.map((thread) => stretchOf(boxes, thread, span)) : [];
    return nextBox(stretches, pick, origin, way);
  };
  for (let reach = lengthOf(view.value); reach < 8 * lengthOf(whole); reach *= 8) {
    const [back, on] = way > 0 ? [0, reach] : [reach, 1];
    const box = await look(origin.start - back, origin.start + on);
    if (box) return box.count > 1 ? ((await look(box.start, box.end + 1)) ?? box) : box;
  }
  return null;
}

/** Goes to the next or previous range with a highlighted name, or with that of the selection. */
export async function goToOccurrence(way: Direction): Promise<void> {
  const from = selected.value;
  if (from && !highlight.value?.names?.has(from.name)) {
    highlight.value = { title: nameAt(from.name).text, names: new Set([from.name]) };
  }
  const { names, moment } = highlight.value ?? {};
  if (!names) return;
  const pick = (row: Row) => [only(row, names)];
  const origin = from ?? {
    start: moment?.from ?? (way > 0 ? view.value.from : view.value.to),
    thread: moment ? way * Infinity : -way * Infinity,
    row: 0,
  };
  const known = [...threads.keys()].map((thread) => stretchOf(wholeRun, thread, whole));
  let box = nextBox(known, pick, origin, way);
  if (overview.served) {
    const finer = await searchServer(pick, origin, way);
    const elsewhere = box && !visibleThreads.value.includes(box.thread) ? box : null;
    box = finer && !(elsewhere && way * order(elsewhere, finer) < 0) ? finer : box;
  }
  if (!box) {
    searchEnded.value = way;
    return;
  }
  const share = (box.end - box.start) / lengthOf(view.value);
  if (share < 0.01 || share > 1) zoomTo(spanOf(box), 5);
  else if (box.start < view.value.from || box.end > view.value.to) centerOn(middleOf(spanOf(box)));
  select(box);
}
