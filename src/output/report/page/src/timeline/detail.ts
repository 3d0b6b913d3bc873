// Under `furrow view`, keeps finer boxes for what is in view than those that came with the page.

import { computed, effect, signal } from "@preact/signals";
import type { Row } from "../data";
import { type Boxes, decode, wholeRun } from "../model/boxes";
import { overview } from "../model/overview";
import { viewport, visibleThreads } from "./lanes";
import { lengthOf, type Span, view } from "./state";

export interface Request extends Span {
  pixels: number;
  threads: number[];
}

/** The rows of a thread that are the best to be had for a stretch of time. */
export interface Stretch extends Span {
  rows: Row[];
  resolution: number;
}

const detail = signal<(Request & Boxes) | null>(null);
export const loading = signal(false);
/** Why the last request failed, or "". */
export const failure = signal("");

async function get({ from, to, pixels, threads }: Request): Promise<Boxes> {
  const time = `from=${Math.floor(from)}&to=${Math.ceil(to)}`;
  const answer = await fetch(`boxes?${time}&pixels=${pixels}&threads=${threads.join(",")}`).catch(
    () => Promise.reject(new Error("it has stopped, or the connection to it is down")),
  );
  if (!answer.ok) throw new Error(`it answered with status ${answer.status}`);
  return decode(new Uint8Array(await answer.arrayBuffer()));
}

let queue: Promise<unknown> = Promise.resolve();

/** Asks once earlier requests are answered. On failure it sets `failure` and gives null. */
export function ask(request: Request): Promise<Boxes | null> {
  const answer = queue.then(async () => {
    try {
      const boxes = await get(request);
      failure.value = "";
      return boxes;
    } catch (error) {
      failure.value = (error as Error).message;
      return null;
    }
  });
  queue = answer;
  return answer;
}

// A computed string, so that scrolling among the same threads asks for nothing.
const threadList = computed(() => visibleThreads.value.join());

const wanted = computed<Request | null>(() =>
  threadList.value
    ? { ...view.value, pixels: viewport.value.width, threads: visibleThreads.peek() }
    : null,
);

/** Views that come and go while a request is in flight are never asked for. */
export async function refresh(): Promise<void> {
  if (loading.peek()) return;
  loading.value = true;
  for (let asked = null, request; (request = wanted.peek()) && request !== asked; asked = request) {
    const boxes = await ask(request);
    if (boxes) detail.value = { ...request, ...boxes };
  }
  loading.value = false;
}

export function followView(): void {
  if (!overview.served) return;
  effect(() => {
    if (wanted.value) void refresh();
  });
}

export function stretchOf(boxes: Boxes, thread: number, { from, to }: Span): Stretch {
  return { from, to, rows: boxes.rowsOfThread.get(thread) ?? [], resolution: boxes.resolution };
}

/** Covers all time, in order. */
export function stretchesOf(thread: number): Stretch[] {
  const coarse = (from: number, to: number) => stretchOf(wholeRun, thread, { from, to });
  const fine = detail.value;
  const outgrown =
    fine && fine.resolution > wholeRun.resolution && lengthOf(view.value) < lengthOf(fine) / 2;
  if (!fine?.threads.includes(thread) || outgrown) return [coarse(-Infinity, Infinity)];
  return [coarse(-Infinity, fine.from), stretchOf(fine, thread, fine), coarse(fine.to, Infinity)];
}

export const rowsAt = (thread: number, time: number): Row[] =>
  stretchesOf(thread).find(({ to }) => time <= to)?.rows ?? [];
