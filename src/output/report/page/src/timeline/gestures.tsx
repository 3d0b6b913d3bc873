// The mouse, touch and wheel on the timeline. A plain turn of the wheel is left to scroll.

import { batch } from "@preact/signals";
import type { HTMLAttributes } from "preact";
import { type Point, pointOf } from "../widgets/canvas";
import { hideTip, showTip } from "../widgets/tooltip";
import { BoxSummary } from "./box_summary";
import { AXIS_HEIGHT, scrollTop, viewport } from "./lanes";
import { boxUnder, timeAt } from "./navigation";
import { brushed, pan, selected, spanOf, zoom, zoomTo } from "./state";

const CLICK_SLACK_PX = 4;
const WHEEL_LINE_PX = 30;

const pointers = new Map<number, Point>();
let drag: { origin: Point; brushes: boolean; moved: boolean } | null = null;

function onPointerDown(event: PointerEvent): void {
  if (event.button !== 0) return;
  const origin = pointOf(event);
  (event.currentTarget as Element).setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, origin);
  drag = { origin, brushes: event.shiftKey || origin.y < AXIS_HEIGHT, moved: pointers.size > 1 };
}

function pinch(before: Point, now: Point, other: Point): void {
  const spread = ({ x, y }: Point) => Math.max(1, Math.hypot(x - other.x, y - other.y));
  zoom(spread(now) / spread(before), other.x / viewport.value.width);
}

function onPointerMove(event: PointerEvent): void {
  const [before, now] = [pointers.get(event.pointerId), pointOf(event)];
  if (!drag || !before) {
    const box = boxUnder(now);
    return showTip(event, box && <BoxSummary box={box} />);
  }
  drag.moved ||= Math.hypot(now.x - drag.origin.x, now.y - drag.origin.y) > CLICK_SLACK_PX;
  if (!drag.moved) return;
  hideTip();
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  pointers.set(event.pointerId, now);
  if (other) return pinch(before, now, other);
  if (drag.brushes) {
    const [a, b] = [timeAt(drag.origin.x), timeAt(now.x)];
    brushed.value = { from: Math.min(a, b), to: Math.max(a, b) };
    return;
  }
  batch(() => {
    pan((before.x - now.x) / viewport.value.width);
    if (event.pointerType === "mouse") scrollTop.value += before.y - now.y;
  });
}

function onPointerCancel(event: PointerEvent): void {
  pointers.delete(event.pointerId);
  if (pointers.size === 0) drag = null;
  brushed.value = null;
}

function onPointerUp(event: PointerEvent): void {
  if (brushed.value) zoomTo(brushed.value, 1);
  else if (drag && !drag.moved) selected.value = boxUnder(pointOf(event));
  onPointerCancel(event);
}

function onWheel(event: WheelEvent): void {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
  const [across, down] = [event.deltaX * unit, event.deltaY * unit];
  const { width } = viewport.value;
  if (event.ctrlKey || event.metaKey) {
    // A touchpad's pinch comes as many small turns, and a mouse's notch as one large one.
    const turn = Math.sign(down) * Math.min(Math.abs(down), 40);
    zoom(Math.exp(-turn / 80), pointOf(event).x / width);
  } else if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
    pan((across || down) / width);
  } else {
    return;
  }
  event.preventDefault();
  hideTip();
}

function onDblClick(event: MouseEvent): void {
  const box = boxUnder(pointOf(event));
  if (box) zoomTo(spanOf(box));
  else zoom(2, pointOf(event).x / viewport.value.width);
}

export const gestures: HTMLAttributes<HTMLCanvasElement> = {
  onPointerDown,
  onPointerMove,
  onPointerUp,
  onPointerCancel,
  onPointerLeave: hideTip,
  onWheel,
  onDblClick,
};
