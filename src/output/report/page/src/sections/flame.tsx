import { signal } from "@preact/signals";
import type { Name } from "../data";
import { count, duration, percent } from "../model/format";
import { nameAt } from "../model/names";
import { overview } from "../model/overview";
import { showName } from "../timeline/navigation";
import { visitTimeline } from "../timeline/state";
import { childrenTotal, FlameGraph } from "../widgets/flame_graph";
import { ColoredName, Facts, Panel } from "../widgets/pieces";

interface Node {
  name: Name;
  /** Of the name. */
  index: number;
  count: number;
  total: number;
  depth: number;
  parent?: Node;
  children: Node[];
}

function buildTree(): Node {
  const all: Name = { text: "All threads", domain: "", waits: true };
  const path: Node[] = [{ name: all, index: -1, count: 0, total: 0, depth: 0, children: [] }];
  for (const [depth, index, count, total] of overview.flame) {
    const [name, parent] = [nameAt(index), path[depth]];
    path[depth + 1] = { name, index, count, total, depth: depth + 1, parent, children: [] };
    parent.children.push(path[depth + 1]);
  }
  path[0].total = childrenTotal(path[0]);
  return path[0];
}

const root = buildTree();

function NodeSummary({ node }: { node: Node }) {
  return (
    <div class="summary">
      <div class="summary-title">
        <ColoredName name={node.name} />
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

const flame = new FlameGraph<Node>({
  root: signal(root),
  summary: (node) => <NodeSummary node={node} />,
  isOnTimeline: ({ index }) => index >= 0,
  highlight: ({ index }) => showName(index),
  visitTimeline,
});

export const flameKeys = flame.keys;

export function Flame() {
  return (
    <Panel
      id="flame"
      title="Flame graph of ranges"
      note="Time by nesting, summed over threads"
      tools={<flame.Reset />}
    >
      <flame.Graph />
    </Panel>
  );
}
