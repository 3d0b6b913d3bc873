// What the timeline shows. The other sections steer it through `show`.

import { batch, signal } from "@preact/signals";
import type { Box } from "../model/boxes";
import { clamp } from "../model/format";
import type { NameSet } from "../model/names";
import { run } from "../model/overview";
import { reveal } from "./lanes";

export interface Span {
  from: number;
  to: number;
}

export interface Highlight {
  title: string;
  /** Other names are dimmed. */
  names?: NameSet;
  /** A stretch of time to point out. */
  moment?: Span & { caption: string; thread?: number };
}

const SHORTEST_VIEW = 20;
export const whole: Span = {
  from: run.from_ns,
  to: Math.max(run.to_ns, run.from_ns + SHORTEST_VIEW),
};

export const view = signal(whole);
export const highlight = signal<Highlight | null>(null);
export const selected = signal<Box | null>(null);
/** The time that a drag has covered so far. */
export const brushed = signal<Span | null>(null);

export const lengthOf = ({ from, to }: Span): number => to - from;
export const middleOf = ({ from, to }: Span): number => (from + to) / 2;
export const spanOf = ({ start, end }: Box): Span => ({ from: start, to: end });

const allowedLength = (length: number) => clamp(length, SHORTEST_VIEW, lengthOf(whole));

export function centerOn(time: number, wanted = lengthOf(view.value)): void {
  const length = allowedLength(wanted);
  const from = clamp(time - length / 2, whole.from, whole.to - length);
  if (from === view.value.from && from + length === view.value.to) return;
  view.value = { from, to: from + length };
}

/** `anchor` is the fraction of the width that stays in place. */
export function zoom(factor: number, anchor = 0.5): void {
  const before = lengthOf(view.value);
  const after = allowedLength(before / factor);
  centerOn(view.value.from + anchor * before + (0.5 - anchor) * after, after);
}

export function pan(widths: number): void {
  centerOn(middleOf(view.value) + widths * lengthOf(view.value));
}

export function zoomTo(span: Span, margin = 1.5): void {
  centerOn(middleOf(span), lengthOf(span) > 0 ? margin * lengthOf(span) : undefined);
}

export function show(what: Highlight): void {
  batch(() => {
    highlight.value = what;
    selected.value = null;
    zoomTo(what.moment ?? whole);
    if (what.moment?.thread !== undefined) reveal(what.moment.thread);
  });
}

let cameFrom: Element | null = null;

/** Scrolls the page to the timeline. `dismiss` goes back. */
export function visitTimeline(): void {
  cameFrom = document.activeElement;
  document.getElementById("timeline")?.scrollIntoView({ block: "nearest" });
  document.getElementById("lanes")?.focus({ preventScroll: true });
}

export function clear(): void {
  batch(() => (highlight.value = selected.value = null));
  cameFrom = null;
}

export function dismiss(): void {
  if (cameFrom instanceof HTMLElement) cameFrom.focus();
  clear();
}
