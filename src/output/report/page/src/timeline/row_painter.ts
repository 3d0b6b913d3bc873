// Paints rows at a cost that follows the pixels: boxes that share a pixel are drawn as one.

import type { Row } from "../data";
import { busyBefore, firstAtLeast } from "../model/boxes";
import { clamp, counted, duration } from "../model/format";
import { nameAt, spellings } from "../model/names";
import { holdsMarks, wordFor } from "../model/overview";
import { label, NARROWEST_LABEL, type Pen, snap } from "../widgets/canvas";
import { colors, palette } from "../widgets/theme";
import { lengthOf, type Span } from "./state";

const LOWEST_LABEL = 12;
const NARROWEST_BOX = 1.5;
const NARROWEST_OUTLINED = 5;
const ROOM_AROUND_LONE_BOX = 12;
const IDLE_OPACITY = 0.3;
const HATCH_SPACING = 6;

export interface Look {
  y: number;
  height: number;
  opacity: number;
  /** A row that will be painted over this one, and would garble labels. */
  cover?: Row;
  /** Whether this row is itself painted over another. */
  overlays: boolean;
}

export class RowPainter {
  private readonly paintOf = palette.value;
  private readonly colors = colors.value;
  private readonly nsPerPixel: number;
  private fill = "";
  /** The right edge of the row's last wide box, which narrow ones must not eat into. */
  private paintedTo = 0;

  constructor(
    private readonly pen: Pen,
    private readonly view: Span,
    width: number,
  ) {
    this.nsPerPixel = lengthOf(view) / width;
  }

  x(time: number): number {
    return (time - this.view.from) / this.nsPerPixel;
  }

  /** Says whether it met boxes that are aggregates in the data, and not only on the screen. */
  paint(row: Row, within: Span, look: Look): boolean {
    const [from, to] = [Math.max(within.from, this.view.from), Math.min(within.to, this.view.to)];
    if (from >= to) return false;
    let metAggregates = false;
    this.fill = "";
    this.paintedTo = 0;
    let at = firstAtLeast(row.end, from);
    while (at < row.start.length && row.start[at] <= to) {
      const left = this.x(Math.max(row.start[at], from));
      const right = this.x(Math.min(row.end[at], to));
      metAggregates ||= row.count[at] > 1;
      if (right - left < NARROWEST_BOX) {
        at = this.paintColumn(row, at, Math.floor(left), look);
      } else {
        this.paintedTo = snap(right);
        this.paintBox(row, at++, snap(left), this.paintedTo - snap(left), look);
      }
    }
    this.pen.globalAlpha = 1;
    return metAggregates;
  }

  private use(fill: string, opacity: number): void {
    if (fill !== this.fill) this.pen.fillStyle = this.fill = fill;
    this.pen.globalAlpha = opacity;
  }

  /** Solid up to the share of the time that ranges cover, and pale above. */
  private paintLevel(name: number, x: number, width: number, busy: number, look: Look): void {
    const { fill } = this.paintOf(nameAt(name));
    const idle = clamp(
      Math.round(look.height * (1 - busy)),
      0,
      look.height - (look.overlays ? 0 : 2),
    );
    if (idle > 0 && !look.overlays) {
      this.use(fill, look.opacity * IDLE_OPACITY);
      this.pen.fillRect(x, look.y, width, idle);
    }
    this.use(fill, look.opacity);
    this.pen.fillRect(x, look.y + idle, width, look.height - idle);
  }

  /** Paints the narrow boxes that start in one pixel, and returns the index after them. */
  private paintColumn(row: Row, first: number, x: number, look: Look): number {
    let next = firstAtLeast(row.start, this.view.from + (x + 1) * this.nsPerPixel, first + 1);
    const lastLength = row.end[next - 1] - row.start[next - 1];
    if (next - 1 > first && lastLength >= NARROWEST_BOX * this.nsPerPixel) next--;

    if (holdsMarks(row.thread, row.row)) {
      this.paintMark(row.name[first], x, look);
      return next;
    }
    const totals = busyBefore(row);
    const busy = totals[next] - totals[first];
    const typical = firstAtLeast(totals, totals[first] + busy / 2, first + 1) - 1;
    // With room around it, even the briefest range is drawn in full, or it would be overlooked.
    const room = ROOM_AROUND_LONE_BOX * this.nsPerPixel;
    const crowded =
      row.start[first] - row.end[first - 1] < room || row.start[next] - row.end[next - 1] < room;
    const alone = !crowded && !look.overlays;
    const width = clamp(Math.round(this.x(row.end[next - 1])) - x, alone ? 2 : 1, 3);
    const level = alone ? 1 : busy / (width * this.nsPerPixel);
    const [left, right] = [Math.max(snap(x), this.paintedTo), snap(x + width)];
    if (left < right) this.paintLevel(row.name[typical], left, right - left, level, look);
    if (row.unfinished[next - 1]) this.paintUnfinished(x + width, 2, look);
    return next;
  }

  private paintBox(row: Row, at: number, x: number, width: number, look: Look): void {
    const [length, count] = [row.end[at] - row.start[at], row.count[at]];
    const inner = width >= NARROWEST_OUTLINED && !look.overlays ? width - 1 : width;
    this.paintLevel(row.name[at], x, inner, row.busy[at] / length, look);
    if (count > 1 && width > 2 * HATCH_SPACING) this.hatch(x, inner, look);
    if (row.unfinished[at] && row.end[at] <= this.view.to) {
      this.paintUnfinished(x + width, Math.min(width, 7), look);
    }
    if (width < NARROWEST_LABEL || look.height < LOWEST_LABEL) return;
    if (look.cover && overlaps(look.cover, row, at)) return;

    const name = nameAt(row.name[at]);
    const texts = spellings(name);
    const amount = counted(count, wordFor(row.thread, row.row));
    const extent = row.unfinished[at] ? "unfinished" : duration(length);
    const choices =
      count > 1
        ? [...texts.map((text) => `${amount}, such as ${text}`), amount]
        : [...texts.slice(0, 2).map((text) => `${text} · ${extent}`), ...texts];
    const ink = count > 1 || look.opacity < 1 ? this.colors.text : this.paintOf(name).ink;
    this.use(ink, Math.min(1, 2 * look.opacity));
    label(this.pen, choices, x, look.y + look.height / 2, inner);
  }

  private hatch(x: number, width: number, { y, height, opacity }: Look): void {
    this.use(this.colors.panel, 0.4 * opacity);
    for (let at = HATCH_SPACING; at < width; at += HATCH_SPACING) {
      this.pen.fillRect(x + at - 1, y, 1, height);
    }
  }

  private paintMark(name: number, x: number, { y, height, opacity }: Look): void {
    this.use(this.paintOf(nameAt(name)).fill, opacity);
    this.triangle([x + 0.5, y + 2], [x + 5, y + height - 2], [x - 4, y + height - 2]);
  }

  private paintUnfinished(right: number, width: number, { y, height, opacity }: Look): void {
    this.use(this.colors.warn, opacity);
    const left = right - width;
    this.triangle([left, y], [right, y + height / 2], [left, y + height]);
  }

  private triangle(...corners: [number, number][]): void {
    this.pen.beginPath();
    for (const [x, y] of corners) this.pen.lineTo(x, y);
    this.pen.fill();
  }
}

function overlaps(cover: Row, row: Row, at: number): boolean {
  return cover.start[firstAtLeast(cover.end, row.start[at] + 1)] < row.end[at];
}
