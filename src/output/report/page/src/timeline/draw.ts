import { signal } from "@preact/signals";
import { ticks, tickStep } from "d3-array";
import type { Row } from "../data";
import { only } from "../model/boxes";
import { clamp, duration, moment } from "../model/format";
import { holdsStates, overview, threads } from "../model/overview";
import { type Pen, type Size, snap } from "../widgets/canvas";
import { colors } from "../widgets/theme";
import { type Stretch, stretchesOf } from "./detail";
import { AXIS_HEIGHT, boxHeight, type Lane, laneOf, laneY, rowY, visibleLanes } from "./lanes";
import { RowPainter } from "./row_painter";
import { brushed, highlight, lengthOf, selected, type Span, spanOf, view } from "./state";

const TICK_SPACING = 130;
const DIMMED = 0.33;

/** The resolutions of the coarsest aggregates in view, or null where there are none. */
export const aggregatedBelow = {
  ranges: signal<number | null>(null),
  states: signal<number | null>(null),
};
type Coarsest = Record<keyof typeof aggregatedBelow, number | null>;

function paintThread(painter: RowPainter, lane: Lane, coarsest: Coarsest): void {
  const names = highlight.value?.names;
  const depths = threads[lane.thread].depth_rows;
  // In a folded lane, these are painted one over another.
  const paint = (rows: Row[], stretch: Stretch): boolean => {
    const look = (at: number, opacity: number) => ({
      y: rowY(lane, rows[at].row),
      height: boxHeight(lane, rows[at].row),
      opacity,
      cover: lane.folded ? rows.at(at + 1) : undefined,
      overlays: lane.folded && at > 0 && (!names || opacity < 1),
    });
    const aggregated = rows.map((row, at) =>
      painter.paint(row, stretch, look(at, names ? DIMMED : 1)),
    );
    if (names) rows.forEach((row, at) => painter.paint(only(row, names), stretch, look(at, 1)));
    return aggregated.includes(true);
  };
  for (const stretch of stretchesOf(lane.thread)) {
    const states = stretch.rows.filter(({ row }) => holdsStates(lane.thread, row));
    const events = stretch.rows.filter(
      ({ row }) => !holdsStates(lane.thread, row) && (!lane.folded || depths === 0 || row < depths),
    );
    const { resolution } = stretch;
    if (paint(events, stretch)) coarsest.ranges = Math.max(coarsest.ranges ?? 0, resolution);
    if (paint(states, stretch)) {
      coarsest.states = Math.max(coarsest.states ?? 0, resolution, overview.state_resolution_ns);
    }
  }
}

function edges(painter: RowPainter, { from, to }: Span, width: number): [number, number] {
  const [left, right] = [from, to].map((time) => snap(clamp(painter.x(time), -4, width + 4)));
  return [left, Math.max(right, left + 1)];
}

function pointOut(pen: Pen, [left, right]: [number, number], caption: string, size: Size): void {
  if (right < 0 || left > size.width) return;
  const { accent, panel } = colors.value;
  pen.fillStyle = accent;
  pen.globalAlpha = 0.06;
  pen.fillRect(left, 0, right - left, size.height);
  pen.globalAlpha = 1;
  pen.fillRect(left - 1, AXIS_HEIGHT, 1, size.height);
  pen.fillRect(right, AXIS_HEIGHT, 1, size.height);
  pen.fillRect(left - 1, AXIS_HEIGHT - 1, right - left + 2, 2);

  const width = pen.measureText(caption).width + 12;
  const x = clamp((left + right - width) / 2, 0, size.width - width);
  pen.beginPath();
  pen.roundRect(x, AXIS_HEIGHT + 3, width, 16, 3);
  pen.fill();
  pen.fillStyle = panel;
  pen.fillText(caption, x + 6, AXIS_HEIGHT + 11.5);
}

function outlineSelection(pen: Pen, painter: RowPainter, width: number): void {
  const box = selected.value;
  const lane = box && laneOf(box.thread);
  if (!box || !lane) return;
  const [left, right] = edges(painter, spanOf(box), width);
  pen.strokeStyle = colors.value.text;
  pen.lineWidth = 2;
  pen.strokeRect(left, rowY(lane, box.row), right - left, boxHeight(lane, box.row));
}

export function drawTimeline(pen: Pen, size: Size): void {
  const { width, height } = size;
  const { from, to } = view.value;
  const { panel, stripe, line, muted } = colors.value;
  const painter = new RowPainter(pen, view.value, width);
  const tickCount = clamp(width / TICK_SPACING, 1, to - from);
  const times = ticks(from, to, tickCount);

  pen.fillStyle = stripe;
  for (const time of times) pen.fillRect(snap(painter.x(time)), 0, 1, height);

  const coarsest: Coarsest = { ranges: null, states: null };
  for (const lane of visibleLanes.value) {
    pen.fillStyle = line;
    pen.fillRect(0, laneY(lane) + lane.height - 1, width, 1);
    if (lane.isHeading) {
      pen.fillStyle = stripe;
      pen.fillRect(0, laneY(lane), width, lane.height - 1);
      continue;
    }
    paintThread(painter, lane, coarsest);
  }
  aggregatedBelow.ranges.value = coarsest.ranges;
  aggregatedBelow.states.value = coarsest.states;
  outlineSelection(pen, painter, width);

  pen.fillStyle = panel;
  pen.fillRect(0, 0, width, AXIS_HEIGHT);
  pen.fillStyle = line;
  pen.fillRect(0, AXIS_HEIGHT - 1, width, 1);
  for (const time of times) {
    const [x, text] = [snap(painter.x(time)), moment(time, tickStep(from, to, tickCount), to)];
    pen.fillStyle = line;
    pen.fillRect(x, 6, 1, AXIS_HEIGHT - 6);
    pen.fillStyle = muted;
    if (x + 5 + pen.measureText(text).width < width) pen.fillText(text, x + 5, AXIS_HEIGHT / 2 + 1);
  }

  const [marked, brush] = [highlight.value?.moment, brushed.value];
  if (marked) {
    const caption = `${marked.caption} · ${duration(lengthOf(marked))}`;
    pointOut(pen, edges(painter, marked, width), caption, size);
  }
  if (brush) pointOut(pen, edges(painter, brush, width), duration(lengthOf(brush)), size);
}
