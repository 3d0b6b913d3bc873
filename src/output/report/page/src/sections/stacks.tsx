import { batch, computed, signal } from "@preact/signals";
import { greatest, groups, sum } from "d3-array";
import type { Name, ThreadGroup } from "../data";
import { buildCalls, type Call, type Measure, MEASURES, outermost } from "../model/call_tree";
import { counted, duration, percent } from "../model/format";
import { inside, partsOfActivity, samples, STATES } from "../model/samples";
import { show, visitTimeline } from "../timeline/state";
import { childrenTotal, FlameGraph } from "../widgets/flame_graph";
import { Search, searchFor } from "../widgets/listing";
import { ColoredName, Facts, Legend, Panel } from "../widgets/pieces";

const NO_THREADS: ThreadGroup = { kind: "all", title: "", activities: [], ns: [] };
const KINDS = { rank: "Ranks", thread: "Threads" };
const CODE_TONES = {
  program: "Program",
  python: "Python",
  runtime: "MPI, OpenMP or GPU runtime",
  system: "System",
};

function timeOf({ activities, ns }: ThreadGroup, measure: Measure): number {
  return sum(ns, (time, at) =>
    MEASURES[measure](partsOfActivity(activities[at]).state) ? time : 0,
  );
}

const everyone = samples.groups.at(0) ?? NO_THREADS;
const group = signal(everyone);
const wantedMeasure = signal<Measure>("CPU");
const onlyProgram = signal(false);

const times = computed(
  () => new Map((Object.keys(MEASURES) as Measure[]).map((it) => [it, timeOf(group.value, it)])),
);
const measure = computed(() =>
  times.value.get(wantedMeasure.value) ? wantedMeasure.value : "All time",
);
const root = computed(() => buildCalls(group.value, measure.value, onlyProgram.value));

/** The table of functions shares both. */
export const query = signal("");
export const chosen = signal<Name | null>(null);
query.subscribe(() => (chosen.value = null));

export const matchesQuery = computed(() => {
  const has = searchFor(query.value);
  return (
    has && (({ text, code }: Name) => has(`${text} ${code?.module ?? ""} ${code?.file ?? ""}`))
  );
});

const marks = computed(() => {
  const one = chosen.value;
  return one ? (name: Name) => name === one : matchesQuery.value;
});

function CallSummary({ call }: { call: Call }) {
  const { code, state } = call.name;
  return (
    <div class="summary">
      <div class="summary-title">
        <ColoredName name={call.name} />
      </div>
      <Facts
        of={{
          State: state && STATES[state].words,
          Total: duration(call.total),
          Share: call.parent && percent(call.total / root.value.total),
          Self:
            code && call.total > childrenTotal(call) && duration(call.total - childrenTotal(call)),
          Spinning: call.spinning > 0 && duration(call.spinning),
          Module: code?.module,
          File: code?.file !== code?.module && code?.file,
        }}
      />
    </div>
  );
}

const flame = new FlameGraph<Call>({
  root,
  marks,
  summary: (call) => <CallSummary call={call} />,
  isOnTimeline: ({ name }) => name.code !== undefined,
  highlight: ({ name }) => show({ title: name.text, names: { has: inside((it) => it === name) } }),
  visitTimeline,
});

/** Marks a function in the graph of all threads, and goes to its largest frame. */
export function showFunction(name: Name): void {
  const find = () =>
    greatest(
      outermost(root.value, (it) => it === name),
      (call) => call.total,
    );
  if (!find()) {
    batch(() => {
      group.value = everyone;
      onlyProgram.value = false;
      wantedMeasure.value = name.code?.total_ns ? "CPU" : "All time";
    });
  }
  chosen.value = name;
  flame.pointAt(find() ?? root.value);
  document.getElementById("stacks")?.scrollIntoView({ block: "nearest" });
  document.querySelector<HTMLElement>("#stacks canvas")?.focus({ preventScroll: true });
}

function GroupChoice() {
  const options = (some: ThreadGroup[]) =>
    some.map((it) => (
      <option key={it} value={samples.groups.indexOf(it)}>
        {it.title}
      </option>
    ));
  return (
    <select
      aria-label="Threads"
      value={samples.groups.indexOf(group.value)}
      onChange={(event) => (group.value = samples.groups[Number(event.currentTarget.value)])}
    >
      {groups(samples.groups, ({ kind }) => kind).map(([kind, some]) =>
        kind === "all" || kind === "idle" ? (
          options(some)
        ) : (
          <optgroup key={kind} label={KINDS[kind]}>
            {options(some)}
          </optgroup>
        ),
      )}
    </select>
  );
}

function Tools() {
  return (
    <>
      {[...times.value].map(([each, ns]) => (
        <button
          key={each}
          aria-pressed={each === measure.value}
          disabled={ns === 0}
          onClick={() => (wantedMeasure.value = each)}
        >
          {each} <span class="muted">{ns > 0 && duration(ns)}</span>
        </button>
      ))}
      {samples.groups.length > 1 && <GroupChoice />}
      <Search query={query} label="Search stacks" />
      <flame.Reset />
    </>
  );
}

function Found() {
  if (!marks.value) return null;
  const ns = sum(outermost(root.value, marks.value), (call) => call.total);
  return (
    <span role="status">
      {ns === 0 ? "No frame matches" : `Marked: ${duration(ns)}, ${percent(ns / root.value.total)}`}
    </span>
  );
}

export function Stacks() {
  return (
    <Panel
      id="stacks"
      title="Flame graph of stacks"
      note={counted(samples.count, "sample")}
      tools={<Tools />}
    >
      <Legend of={CODE_TONES}>
        <Found />
        <label>
          <input
            type="checkbox"
            checked={onlyProgram}
            onChange={(event) => (onlyProgram.value = event.currentTarget.checked)}
          />{" "}
          Only the program and what it calls
        </label>
      </Legend>
      <flame.Graph />
    </Panel>
  );
}
