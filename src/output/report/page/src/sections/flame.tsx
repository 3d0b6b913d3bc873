import { signal } from "@preact/signals";
import { max, sum } from "d3-array";
import type { Name } from "../data";
import { count, duration, percent } from "../model/format";
import { nameAt, spellings } from "../model/names";
import { overview } from "../model/overview";
import { showName } from "../timeline/navigation";
import { visitTimeline } from "../timeline/state";
import { Canvas, label, NARROWEST_LABEL, type Pen, pointOf, snap } from "../widgets/canvas";
import type { Size } from "../widgets/canvas";
import { type Binding, direction, dispatch } from "../widgets/keys";
import { ColoredName, Facts, Panel } from "../widgets/pieces";
import { colors, palette } from "../widgets/theme";
import { hideTip, showTip } from "../widgets/tooltip";

interface Node {
  name: number;
  count: number;
  total: number;
  depth: number;
  parent?: Node;
  children: Node[];
}

interface Placed {
  node: Node;
  x: number;
  width: number;
}

const ROW_HEIGHT = 20;
const ALL: Name = { text: "All threads", domain: "", waits: true };

const childrenTotal = (node: Node) => sum(node.children, (child) => child.total);

function buildTree(): Node {
  const path: Node[] = [{ name: -1, count: 0, total: 0, depth: 0, children: [] }];
  for (const [depth, name, count, total] of overview.flame) {
    const parent = path[depth];
    path[depth + 1] = { name, count, total, depth: depth + 1, parent, children: [] };
    parent.children.push(path[depth + 1]);
  }
  path[0].total = childrenTotal(path[0]);
  return path[0];
}

const root = buildTree();
const rows = 2 + (max(overview.flame, ([depth]) => depth) ?? 0);
const nameOf = (node: Node) => (node === root ? ALL : nameAt(node.name));

/** Fills the width. */
const zoomed = signal(root);
const cursor = signal(root);

/** The frames that are wide enough to see. */
function layOut(fullWidth: number): Placed[] {
  const placed: Placed[] = [];
  for (let node = zoomed.value.parent; node; node = node.parent) {
    placed.push({ node, x: 0, width: fullWidth });
  }
  const place = (node: Node, x: number, width: number) => {
    if (width < 1) {
      // Of the frames that share a pixel, the one at its edge stands for all.
      if (Math.floor(x + width) > Math.floor(x)) placed.push({ node, x: Math.floor(x), width: 1 });
      return;
    }
    placed.push({ node, x, width });
    const scale = width / Math.max(node.total, childrenTotal(node), 1);
    for (const child of node.children) {
      place(child, x, child.total * scale);
      x += child.total * scale;
    }
  };
  place(zoomed.value, 0, fullWidth);
  return placed;
}

function draw(pen: Pen, size: Size): void {
  for (const { node, x, width } of layOut(size.width)) {
    const [left, y] = [snap(x), node.depth * ROW_HEIGHT];
    const inner = snap(x + width) - left - (width > 3 ? 1 : 0);
    const { fill, ink } = palette.value(nameOf(node));
    pen.globalAlpha = node.depth < zoomed.value.depth ? 0.45 : 1;
    pen.fillStyle = fill;
    pen.fillRect(left, y, inner, ROW_HEIGHT - 1);
    if (width >= NARROWEST_LABEL) {
      const texts = spellings(nameOf(node));
      const timed = texts.slice(0, 2).map((text) => `${text} · ${duration(node.total)}`);
      pen.fillStyle = ink;
      label(pen, [...timed, ...texts], left, y + (ROW_HEIGHT - 1) / 2, inner);
    }
    if (node === cursor.value && node !== root) {
      pen.globalAlpha = 1;
      pen.strokeStyle = colors.value.text;
      pen.strokeRect(left + 0.5, y + 0.5, inner - 1, ROW_HEIGHT - 2);
    }
  }
}

function nodeUnder(event: MouseEvent): Node | undefined {
  const point = pointOf(event);
  const depth = Math.floor(point.y / ROW_HEIGHT);
  return layOut((event.currentTarget as Element).clientWidth).find(
    ({ node, x, width }) => node.depth === depth && point.x >= x && point.x < x + width,
  )?.node;
}

function choose(node: Node | undefined): void {
  if (!node) return;
  zoomed.value = cursor.value = node;
  if (node.name >= 0) showName(node.name);
}

function visit(): void {
  if (cursor.value.name < 0) return;
  showName(cursor.value.name);
  visitTimeline();
}

function moveTo(node: Node | undefined): void {
  if (!node) return;
  cursor.value = node;
  if (node.depth <= zoomed.value.depth) zoomed.value = node;
}

export const flameKeys: Binding[] = [
  {
    keys: ["ArrowLeft", "ArrowRight"],
    does: "Previous or next sibling",
    run: (key) => {
      const siblings = cursor.value.parent?.children ?? [];
      moveTo(siblings[siblings.indexOf(cursor.value) + direction(key)]);
    },
  },
  {
    keys: ["ArrowUp", "ArrowDown"],
    does: "Parent or first child",
    run: (key) => moveTo(direction(key) < 0 ? cursor.value.parent : cursor.value.children[0]),
  },
  { keys: [" "], does: "Zoom to the frame", run: () => choose(cursor.value) },
  { keys: ["Enter"], does: "Go to it on the timeline", run: visit },
];

function NodeSummary({ node }: { node: Node }) {
  return (
    <div class="summary">
      <div class="summary-title">
        <ColoredName name={nameOf(node)} />
      </div>
      <Facts
        of={{
          Total: duration(node.total),
          "Of all ranges": node !== root && root.total > 0 && percent(node.total / root.total),
          Self: node !== root && duration(Math.max(0, node.total - childrenTotal(node))),
          Count: node !== root && count(node.count),
        }}
      />
    </div>
  );
}

function onPointerMove(event: PointerEvent): void {
  const node = nodeUnder(event);
  showTip(event, node && <NodeSummary node={node} />);
}

export function Flame() {
  const tools = (
    <button disabled={zoomed.value === root} onClick={() => choose(root)}>
      Reset zoom
    </button>
  );
  return (
    <Panel id="flame" title="Flame graph" note="Time by nesting, summed over threads" tools={tools}>
      <div class="flame-frame">
        <Canvas
          style={{ height: rows * ROW_HEIGHT }}
          role="application"
          aria-label="Flame graph. The arrow keys choose a frame."
          tabIndex={0}
          draw={draw}
          onPointerMove={onPointerMove}
          onPointerLeave={hideTip}
          onClick={(event) => choose(nodeUnder(event))}
          onKeyDown={(event) => dispatch(flameKeys, event)}
        />
      </div>
      <div class="selection">
        <div class="selection-text" aria-live="polite">
          <NodeSummary node={cursor.value} />
        </div>
        {cursor.value.name >= 0 && <button onClick={visit}>Show on timeline</button>}
      </div>
    </Panel>
  );
}
