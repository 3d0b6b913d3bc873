// A grid of shaded cells, which the pointer and the arrow keys can ask about.

import { useSignal } from "@preact/signals";
import type { ComponentChildren, CSSProperties } from "preact";
import { useCallback } from "preact/hooks";
import { clamp } from "../model/format";
import { Canvas, type Pen, pointOf, type Size, snap } from "./canvas";
import { type Binding, direction, dispatch } from "./keys";
import { colors } from "./theme";
import { hideTip, showTip } from "./tooltip";

export interface Cell {
  row: number;
  column: number;
}

/** `at` counts cells. */
interface Tick {
  at: number;
  text: string;
}

export interface Grid {
  rows: number;
  columns: number;
  rowTicks: (height: number) => Tick[];
  columnTicks: (width: number) => Tick[];
  /** From 0 to 1, or undefined for a cell with no data. */
  shade: (cell: Cell) => number | undefined;
  describe: (cell: Cell) => ComponentChildren;
  visit?: (cell: Cell) => void;
}

type Tone = "accent" | "warn";

const MARGIN = { left: 44, right: 12, bottom: 24 };
const NARROWEST_WITH_GAP = 8;

const plotOf = ({ width, height }: Size): Size => ({
  width: width - MARGIN.left - MARGIN.right,
  height: height - MARGIN.bottom,
});

function paint(pen: Pen, size: Size, grid: Grid, tone: Tone, chosen: Cell | null): void {
  const { width, height } = plotOf(size);
  const x = (column: number) => snap(MARGIN.left + (column / grid.columns) * width);
  const y = (row: number) => snap((row / grid.rows) * height);
  const gapX = width / grid.columns >= NARROWEST_WITH_GAP ? 1 : 0;
  const gapY = height / grid.rows >= NARROWEST_WITH_GAP ? 1 : 0;
  const box = ({ row, column }: Cell) =>
    [x(column), y(row), x(column + 1) - x(column) - gapX, y(row + 1) - y(row) - gapY] as const;

  for (let row = 0; row < grid.rows; row++) {
    for (let column = 0; column < grid.columns; column++) {
      const shade = grid.shade({ row, column });
      if (shade === undefined) continue;
      for (const [color, alpha] of [
        ["stripe", 1],
        [tone, shade],
      ] as const) {
        pen.fillStyle = colors.value[color];
        pen.globalAlpha = alpha;
        pen.fillRect(...box({ row, column }));
      }
    }
  }

  pen.globalAlpha = 1;
  pen.strokeStyle = colors.value.line;
  pen.strokeRect(x(0) - 0.5, 0.5, x(grid.columns) - x(0), y(grid.rows) - 1);
  pen.strokeStyle = colors.value.text;
  if (chosen) pen.strokeRect(...box(chosen));
  pen.fillStyle = colors.value.muted;
  pen.textAlign = "right";
  for (const { at, text } of grid.rowTicks(height))
    pen.fillText(text, MARGIN.left - 6, Math.max(y(at), 6));
  pen.textAlign = "center";
  for (const { at, text } of grid.columnTicks(width)) {
    pen.fillText(text, Math.min(x(at), size.width - pen.measureText(text).width / 2), height + 13);
  }
}

export const cellKeys = (move?: (step: Cell) => void, visit?: () => void): Binding[] => [
  {
    keys: ["ArrowUp", "ArrowDown"],
    does: "Previous or next row",
    run: (key) => move?.({ row: direction(key), column: 0 }),
  },
  {
    keys: ["ArrowLeft", "ArrowRight"],
    does: "Previous or next column",
    run: (key) => move?.({ row: 0, column: direction(key) }),
  },
  { keys: ["Enter"], does: "Go to that time on the timeline", run: () => visit?.() },
];

interface Props {
  grid: Grid;
  tone: Tone;
  label: string;
  size: CSSProperties;
}

export function CellGrid({ grid, tone, label, size }: Props) {
  const chosen = useSignal<Cell | null>(null);
  const draw = useCallback(
    (pen: Pen, measured: Size) => paint(pen, measured, grid, tone, chosen.value),
    [grid, tone, chosen],
  );
  const inside = (row: number, column: number): Cell => ({
    row: clamp(Math.floor(row), 0, grid.rows - 1),
    column: clamp(Math.floor(column), 0, grid.columns - 1),
  });
  const cellUnder = (event: MouseEvent) => {
    const { x, y } = pointOf(event);
    const { width, height } = plotOf((event.currentTarget as Element).getBoundingClientRect());
    return inside((y / height) * grid.rows, ((x - MARGIN.left) / width) * grid.columns);
  };
  const keys = cellKeys(
    (step) => {
      const from = chosen.value;
      chosen.value = from ? inside(from.row + step.row, from.column + step.column) : inside(0, 0);
    },
    () => grid.visit?.(chosen.value ?? inside(0, 0)),
  );
  return (
    <>
      <Canvas
        role="application"
        aria-label={`${label}. The arrow keys choose a cell.`}
        tabIndex={0}
        style={size}
        draw={draw}
        onPointerMove={(event) => showTip(event, grid.describe(cellUnder(event)))}
        onPointerLeave={hideTip}
        onClick={(event) => grid.visit?.(cellUnder(event))}
        onKeyDown={(event) => dispatch(keys, event)}
      />
      <div role="status" class="chosen-cell">
        {chosen.value && grid.describe(chosen.value)}
      </div>
    </>
  );
}
