import { signal } from "@preact/signals";
import { bisector, max, quantile, ticks, tickStep } from "d3-array";
import type { Step } from "../data";
import { clamp, count, counted, duration, moment } from "../model/format";
import { diagnosis, threadOf } from "../model/overview";
import { show, visitTimeline } from "../timeline/state";
import { Canvas, type Pen, pointOf, type Size, snap } from "../widgets/canvas";
import { type Binding, direction, dispatch } from "../widgets/keys";
import { Facts, NameText, Panel } from "../widgets/pieces";
import { colors } from "../widgets/theme";
import { hideTip, showTip } from "../widgets/tooltip";
import { StepGroups, timePartsOf } from "./step_parts";

type Point = Step["series"][number];

const MARGIN = { left: 64, right: 16, top: 12, bottom: 24 };
const OUTLIER_REACH_PX = 5;
const OUTLIER_BUTTONS = 5;

const step = diagnosis.step;
const series = step?.series ?? [];
const outliers: Point[] = (step?.outliers ?? []).map(({ index, start_ns, duration_ns }) => ({
  index,
  count: 1,
  start_ns,
  mean_ns: duration_ns,
  max_ns: duration_ns,
  parts: series.find((point) => point.index === index && point.count === 1)?.parts,
}));
const first = series.at(0)?.index ?? 1;
const end = max(series, (point) => point.index + point.count) ?? first + 1;
// One huge outlier must not flatten all the other steps.
const ceiling = Math.max(
  1,
  Math.min(
    1.1 * (max(series, (point) => point.max_ns) ?? 0),
    3 * (quantile(series, 0.95, (point) => point.mean_ns) ?? 0),
  ),
);

const chosen = signal<Point | null>(null);

const xOf = (index: number, width: number) =>
  MARGIN.left + ((index - first) / (end - first)) * (width - MARGIN.left - MARGIN.right);

const byIndex = bisector((point: Point) => point.index);
const placeInSeries = (index: number) => Math.max(0, byIndex.right(series, index) - 1);

function titleOf(point: Point): string {
  const last = point.index + point.count - 1;
  return point.count > 1 ? `Steps ${count(point.index)}–${count(last)}` : `Step ${count(last)}`;
}

function choose(point: Point): void {
  chosen.value = point;
  const span = { from: point.start_ns, to: point.start_ns + point.count * point.mean_ns };
  const thread = step ? threadOf(step) : undefined;
  const title = titleOf(point);
  show({ title, moment: { ...span, thread, caption: title.toLowerCase() } });
}

function visit(point: Point): void {
  choose(point);
  visitTimeline();
}

function pointUnder(event: MouseEvent): Point {
  const { x } = pointOf(event);
  const width = (event.currentTarget as Element).clientWidth;
  const outlier = outliers.find(
    (it) => Math.abs(xOf(it.index + 0.5, width) - x) < OUTLIER_REACH_PX,
  );
  const fraction = (x - MARGIN.left) / (width - MARGIN.left - MARGIN.right);
  return outlier ?? series[placeInSeries(first + fraction * (end - first))];
}

function draw(pen: Pen, { width, height }: Size): void {
  if (!step) return;
  const { accent, line, muted, text, warn } = colors.value;
  const [floor, right] = [height - MARGIN.bottom, width - MARGIN.right];
  const x = (index: number) => snap(xOf(index, width));
  const y = (ns: number) => snap(floor - Math.min(1, ns / ceiling) * (floor - MARGIN.top));
  const bar = (point: Point, ns: number) => {
    const size = x(point.index + point.count) - x(point.index);
    pen.fillRect(x(point.index), y(ns), size > 4 ? size - 1 : Math.max(size, 1), floor - y(ns));
  };
  const rule = (from: number, to: number, color: string, dashes: number[], inset = 0) => {
    pen.strokeStyle = color;
    pen.setLineDash(dashes);
    pen.beginPath();
    pen.moveTo(MARGIN.left + inset, y(from) + 0.5);
    pen.lineTo(right - inset, y(to) + 0.5);
    pen.stroke();
  };

  pen.fillStyle = muted;
  pen.textAlign = "right";
  for (const ns of ticks(0, ceiling, 4)) {
    rule(ns, ns, line, []);
    pen.fillText(moment(ns, tickStep(0, ceiling, 4), ceiling), MARGIN.left - 8, y(ns));
  }
  pen.textAlign = "center";
  for (const index of ticks(first, end - 1, width / 140).filter(Number.isInteger)) {
    pen.fillText(count(index), x(index + 0.5), floor + 13);
  }

  pen.fillStyle = accent;
  pen.globalAlpha = 0.2;
  for (const point of series) bar(point, point.max_ns);
  pen.globalAlpha = 0.45;
  for (const point of series) bar(point, point.mean_ns);
  pen.globalAlpha = 1;
  rule(step.median_ns, step.median_ns, text, [4, 4]);

  pen.fillStyle = warn;
  pen.lineWidth = 2;
  // From the middle of the first fifth of the run to the middle of the last.
  if (step.drift)
    rule(step.drift.first_ns, step.drift.last_ns, warn, [], (right - MARGIN.left) / 10);
  for (const point of outliers) {
    pen.beginPath();
    pen.arc(x(point.index + 0.5), y(point.max_ns), 3, 0, 2 * Math.PI);
    pen.fill();
  }
  pen.fillStyle = text;
  if (chosen.value) bar(chosen.value, chosen.value.mean_ns);
}

function PointSummary({ point }: { point: Point }) {
  const several = point.count > 1;
  const parts = point.parts ? timePartsOf(point.parts).filter(({ ns }) => ns > 0) : [];
  return (
    <div class="summary">
      <div class="summary-title">{titleOf(point)}</div>
      <Facts
        of={{
          [several ? "Mean" : "Duration"]: duration(point.mean_ns),
          Slowest: several && duration(point.max_ns),
          ...Object.fromEntries(parts.map(({ title, ns }) => [title, duration(ns)])),
          Start: moment(point.start_ns, point.mean_ns / 10),
        }}
      />
    </div>
  );
}

export const stepKeys: Binding[] = [
  {
    keys: ["ArrowLeft", "ArrowRight"],
    does: "Previous or next step",
    run: (key) => {
      const place = chosen.value ? placeInSeries(chosen.value.index) + direction(key) : 0;
      choose(series[clamp(place, 0, series.length - 1)]);
    },
  },
  {
    keys: ["Enter"],
    does: "Go to it on the timeline",
    run: () => visit(chosen.value ?? series[0]),
  },
];

export const hasSteps = series.length > 0;

export function Steps() {
  if (!step) return null;
  const note = (
    <span class="inline">
      <span>
        {step.count === 1
          ? `1 step of ${duration(step.median_ns)},`
          : `${counted(step.count, "step")} with a median of ${duration(step.median_ns)}, each`}
        {step.marked ? " marked by" : step.training?.ended_by_name ? " ended by" : " begun by"}
      </span>
      <NameText text={step.name} />
    </span>
  );
  return (
    <Panel id="steps" title="Time per step" note={note}>
      <Canvas
        class="step-chart"
        role="application"
        aria-label="Time per step. The arrow keys choose a step."
        tabIndex={0}
        draw={draw}
        onPointerMove={(event) => showTip(event, <PointSummary point={pointUnder(event)} />)}
        onPointerLeave={hideTip}
        onClick={(event) => visit(pointUnder(event))}
        onKeyDown={(event) => dispatch(stepKeys, event)}
      />
      <div class="legend">
        <span class="median">Median</span>
        {series.length < step.count && <span class="mean">Mean of a group</span>}
        {series.length < step.count && <span class="slowest">Its slowest</span>}
        {step.drift && <span class="drift">Drift</span>}
        {outliers.length > 0 && <span class="outlier">Outlier</span>}
        <div class="tools">
          {outliers.slice(0, OUTLIER_BUTTONS).map((point) => (
            <button key={point.index} onClick={() => visit(point)}>
              {titleOf(point)} <span class="muted">{duration(point.max_ns)}</span>
            </button>
          ))}
        </div>
      </div>
      {step.training && <StepGroups training={step.training} />}
      {step.remarks.length > 0 && <p class="footnote">{step.remarks.join(" ")}</p>}
    </Panel>
  );
}
