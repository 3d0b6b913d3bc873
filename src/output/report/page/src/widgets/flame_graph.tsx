import { computed, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import { max, sum } from "d3-array";
import type { ComponentChildren } from "preact";
import type { Name } from "../data";
import { duration } from "../model/format";
import { spellings } from "../model/names";
import { Canvas, label, NARROWEST_LABEL, type Pen, pointOf, type Size, snap } from "./canvas";
import { type Binding, direction, dispatch } from "./keys";
import { colors, palette } from "./theme";
import { hideTip, showTip } from "./tooltip";

interface FlameNode<Node> {
  name: Name;
  total: number;
  depth: number;
  parent?: Node;
  children: Node[];
}

interface Options<Node> {
  root: ReadonlySignal<Node>;
  summary: (node: Node) => ComponentChildren;
  isOnTimeline: (node: Node) => boolean;
  highlight: (node: Node) => void;
  visitTimeline: () => void;
  /** While it holds a test, the frames that fail it are dimmed. */
  marks?: ReadonlySignal<((name: Name) => boolean) | null>;
}

interface Placed<Node> {
  node: Node;
  x: number;
  width: number;
}

const ROW_HEIGHT = 20;
const NARROWEST_SHARE = 1 / 4000;

export const childrenTotal = (node: { children: { total: number }[] }): number =>
  sum(node.children, (child) => child.total);

export class FlameGraph<Node extends FlameNode<Node>> {
  /** Fills the width. */
  private readonly zoomed: Signal<Node>;
  private readonly cursor: Signal<Node>;

  constructor(private readonly options: Options<Node>) {
    this.zoomed = signal(options.root.peek());
    this.cursor = signal(options.root.peek());
    options.root.subscribe((root) => (this.zoomed.value = this.cursor.value = root));
  }

  readonly keys: Binding[] = [
    {
      keys: ["ArrowLeft", "ArrowRight"],
      does: "Previous or next sibling",
      run: (key) => {
        const siblings = this.cursor.value.parent?.children ?? [];
        this.moveTo(siblings[siblings.indexOf(this.cursor.value) + direction(key)]);
      },
    },
    {
      keys: ["ArrowUp", "ArrowDown"],
      does: "Parent or first child",
      run: (key) => {
        const { parent, children } = this.cursor.value;
        this.moveTo(direction(key) < 0 ? parent : children[0]);
      },
    },
    { keys: [" "], does: "Zoom to the frame", run: () => this.choose(this.cursor.value) },
    { keys: ["Enter"], does: "Go to it on the timeline", run: () => this.visit() },
  ];

  private frame: HTMLElement | null = null;

  /** Shows the whole graph, with the cursor on a frame. */
  pointAt(node: Node): void {
    this.zoomed.value = this.options.root.value;
    this.moveTo(node);
  }

  private moveTo(node: Node | undefined): void {
    if (!node) return;
    this.cursor.value = node;
    if (node.depth <= this.zoomed.value.depth) this.zoomed.value = node;
    if (!this.frame) return;
    const { scrollTop, clientHeight } = this.frame;
    const top = node.depth * ROW_HEIGHT;
    this.frame.scrollTop = Math.min(top, Math.max(scrollTop, top + 3 * ROW_HEIGHT - clientHeight));
  }

  private choose(node: Node | undefined): void {
    if (!node) return;
    this.zoomed.value = this.cursor.value = node;
    if (this.options.isOnTimeline(node)) this.options.highlight(node);
  }

  private visit(): void {
    if (!this.options.isOnTimeline(this.cursor.value)) return;
    this.options.highlight(this.cursor.value);
    this.options.visitTimeline();
  }

  /** Frames that are too narrow to be seen take no room. */
  private readonly rows = computed(() => {
    const deepest = (node: Node, least: number): number =>
      max(node.children, (child) => (child.total >= least ? deepest(child, least) : undefined)) ??
      node.depth;
    const tops = [this.options.root.value, this.zoomed.value];
    return 1 + Math.max(...tops.map((top) => deepest(top, top.total * NARROWEST_SHARE)));
  });

  /** The frames that are wide enough to see. */
  private layOut(fullWidth: number): Placed<Node>[] {
    const placed: Placed<Node>[] = [];
    for (let node = this.zoomed.value.parent; node; node = node.parent) {
      placed.push({ node, x: 0, width: fullWidth });
    }
    const place = (node: Node, x: number, width: number) => {
      if (width < 1) {
        // Of the frames that share a pixel, the one at its edge stands for all.
        const edge = Math.floor(x);
        if (Math.floor(x + width) > edge) placed.push({ node, x: edge, width: 1 });
        return;
      }
      placed.push({ node, x, width });
      const scale = width / Math.max(node.total, childrenTotal(node), 1);
      for (const child of node.children) {
        place(child, x, child.total * scale);
        x += child.total * scale;
      }
    };
    place(this.zoomed.value, 0, fullWidth);
    return placed;
  }

  private readonly draw = (pen: Pen, size: Size): void => {
    const marks = this.options.marks?.value;
    for (const { node, x, width } of this.layOut(size.width)) {
      const [left, y] = [snap(x), node.depth * ROW_HEIGHT];
      const inner = snap(x + width) - left - (width > 3 ? 1 : 0);
      const { fill, ink } = palette.value(node.name);
      const isDim = marks ? !marks(node.name) : node.depth < this.zoomed.value.depth;
      pen.globalAlpha = isDim ? 0.4 : 1;
      pen.fillStyle = fill;
      pen.fillRect(left, y, inner, ROW_HEIGHT - 1);
      if (width >= NARROWEST_LABEL) {
        const texts = spellings(node.name);
        const timed = texts.slice(0, 2).map((text) => `${text} · ${duration(node.total)}`);
        pen.fillStyle = ink;
        label(pen, [...timed, ...texts], left, y + (ROW_HEIGHT - 1) / 2, inner);
      }
      if (node === this.cursor.value && node.parent) {
        pen.globalAlpha = 1;
        pen.strokeStyle = colors.value.text;
        pen.strokeRect(left + 0.5, y + 0.5, inner - 1, ROW_HEIGHT - 2);
      }
    }
  };

  private nodeUnder(event: MouseEvent): Node | undefined {
    const point = pointOf(event);
    const depth = Math.floor(point.y / ROW_HEIGHT);
    return this.layOut((event.currentTarget as Element).clientWidth).find(
      ({ node, x, width }) => node.depth === depth && point.x >= x && point.x < x + width,
    )?.node;
  }

  readonly Reset = () => (
    <button
      disabled={!this.zoomed.value.parent}
      onClick={() => this.choose(this.options.root.value)}
    >
      Reset zoom
    </button>
  );

  readonly Graph = () => {
    const { summary, isOnTimeline } = this.options;
    return (
      <>
        <div class="flame-frame" ref={(element) => void (this.frame = element)}>
          <Canvas
            style={{ height: this.rows.value * ROW_HEIGHT }}
            role="application"
            aria-label="Flame graph. The arrow keys choose a frame."
            tabIndex={0}
            draw={this.draw}
            onPointerMove={(event) => {
              const node = this.nodeUnder(event);
              showTip(event, node && summary(node));
            }}
            onPointerLeave={hideTip}
            onClick={(event) => this.choose(this.nodeUnder(event))}
            onKeyDown={(event) => dispatch(this.keys, event)}
          />
        </div>
        <div class="selection">
          <div class="selection-text" aria-live="polite">
            {summary(this.cursor.value)}
          </div>
          {isOnTimeline(this.cursor.value) && (
            <button onClick={() => this.visit()}>Show on timeline</button>
          )}
        </div>
      </>
    );
  };
}
