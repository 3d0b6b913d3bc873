// The whole run at a glance: how many threads work, and which part is in view.

import { max } from "d3-array";
import type { Row } from "../data";
import { wholeRun } from "../model/boxes";
import { clamp } from "../model/format";
import { nameAt } from "../model/names";
import { holdsStates, overview, threads } from "../model/overview";
import { Canvas, type Pen, pointOf, type Size, snap } from "../widgets/canvas";
import { colors } from "../widgets/theme";
import { centerOn, lengthOf, middleOf, view, whole, zoomTo } from "./state";

const BINS = 300;
const NARROWEST_WINDOW = 3;

const fractionOf = (time: number) => clamp((time - whole.from) / lengthOf(whole), 0, 1);

/** Waits that are no part of another wait, as a barrier's waiting is of the barrier. */
function outermostWaits(): (name: number) => boolean {
  const inner = new Set<number>();
  const path: number[] = [];
  for (const [depth, name] of overview.flame) {
    path[depth] = name;
    if (depth > 0 && nameAt(path[depth - 1]).waits) inner.add(name);
  }
  return (name) => nameAt(name).waits === true && !inner.has(name);
}

/** A rank with MPI calls outside any range does its work between them. */
const worksBetweenRanges = (row: Row) => row.row === 0 && row.name.some((name) => nameAt(name).mpi);

/** For each bin, the time in outermost ranges less the time in waits. A thread with no ranges works while it runs. */
function measureWork(): Float64Array {
  const work = new Float64Array(BINS + 1);
  function add(start: number, end: number, level: number): void {
    const [left, right] = [BINS * fractionOf(start), BINS * fractionOf(end)];
    for (let bin = Math.floor(left); bin < right; bin++) {
      work[bin] += level * (Math.min(right, bin + 1) - Math.max(left, bin));
    }
  }

  const isWait = outermostWaits();
  for (const row of [...wholeRun.rowsOfThread.values()].flat()) {
    const depths = threads[row.thread].depth_rows;
    if (depths === 0 && holdsStates(row.thread, row.row)) {
      row.name.forEach((name, at) => {
        if (nameAt(name).state === "running")
          add(row.start[at], row.end[at], row.busy[at] / (row.end[at] - row.start[at]));
      });
    }
    if (row.row >= depths) continue;
    const throughout = worksBetweenRanges(row);
    if (throughout) add(row.start[0], row.end[row.end.length - 1], 1);
    for (let at = 0; at < row.start.length; at++) {
      const sign = (row.row === 0 && !throughout ? 1 : 0) - (isWait(row.name[at]) ? 1 : 0);
      if (sign === 0 || row.busy[at] === 0) continue;
      add(row.start[at], row.end[at], (sign * row.busy[at]) / (row.end[at] - row.start[at]));
    }
  }
  return work.subarray(0, BINS);
}

const work = measureWork();
const mostWork = Math.max(max(work) ?? 0, Number.EPSILON);

function draw(pen: Pen, { width, height }: Size): void {
  const { accent, muted } = colors.value;
  const left = snap(Math.min(width * fractionOf(view.value.from), width - NARROWEST_WINDOW));
  const size = Math.max(snap(width * fractionOf(view.value.to)) - left, NARROWEST_WINDOW);

  pen.moveTo(0, height);
  work.forEach((level, bin) => {
    const y = height - ((height - 6) * Math.max(level, 0)) / mostWork;
    pen.lineTo((width * bin) / BINS, y);
    pen.lineTo((width * (bin + 1)) / BINS, y);
  });
  pen.lineTo(width, height);
  pen.fillStyle = muted;
  pen.globalAlpha = 0.3;
  pen.fill();

  if (lengthOf(view.value) >= lengthOf(whole)) return;
  pen.fillStyle = pen.strokeStyle = accent;
  pen.globalAlpha = 0.2;
  pen.fillRect(left, 0, size, height);
  pen.globalAlpha = 1;
  pen.strokeRect(left + 0.5, 0.5, size - 1, height - 1);
}

/** `grip` is the distance to the view's middle, where a drag moves the view and not a brush. */
let drag: { origin: number; grip: number | null } | null = null;

function pointed(event: PointerEvent): { time: number; slack: number } {
  const nsPerPixel = lengthOf(whole) / (event.currentTarget as Element).clientWidth;
  return { time: whole.from + pointOf(event).x * nsPerPixel, slack: 4 * nsPerPixel };
}

function onPointerDown(event: PointerEvent): void {
  (event.currentTarget as Element).setPointerCapture(event.pointerId);
  const { time, slack } = pointed(event);
  const grip = middleOf(view.value) - time;
  const zoomed = lengthOf(view.value) < lengthOf(whole);
  const onWindow = zoomed && Math.abs(grip) < lengthOf(view.value) / 2 + slack;
  drag = { origin: time, grip: onWindow ? grip : null };
  if (!onWindow) centerOn(time);
}

function onPointerMove(event: PointerEvent): void {
  if (!drag) return;
  const { time, slack } = pointed(event);
  if (drag.grip !== null) centerOn(time + drag.grip);
  else if (Math.abs(time - drag.origin) > slack) {
    zoomTo({ from: Math.min(time, drag.origin), to: Math.max(time, drag.origin) }, 1);
  }
}

const release = () => (drag = null);

export function Minimap() {
  return (
    <div class="minimap">
      <span>Threads at work</span>
      <Canvas
        role="img"
        aria-label="How many threads work through the run. Drag to choose a stretch."
        draw={draw}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerUp={release}
        onPointerCancel={release}
      />
    </div>
  );
}
