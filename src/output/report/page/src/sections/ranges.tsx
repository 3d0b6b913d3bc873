import { computed, signal } from "@preact/signals";
import { max } from "d3-array";
import type { Stats } from "../data";
import { count, counted, duration, percent } from "../model/format";
import { nameAt } from "../model/names";
import { overview, run } from "../model/overview";
import { showName } from "../timeline/navigation";
import { highlight, visitTimeline } from "../timeline/state";
import { pointOf } from "../widgets/canvas";
import { ColoredName, Meter, Panel } from "../widgets/pieces";
import { hideTip, showTip } from "../widgets/tooltip";

const PAGE_SIZE = 20;

const NUMBERS = [
  { field: "self_ns", title: "Self", format: duration, style: "wide" },
  { field: "total_ns", title: "Total", format: duration },
  { field: "share", title: "Of run", format: percent, style: "share" },
  { field: "count", title: "Count", format: count, style: "count" },
  { field: "mean_ns", title: "Mean", format: duration },
  { field: "p50_ns", title: "Median", format: duration },
  { field: "p99_ns", title: "99th", format: duration },
] as const;

type Column = "text" | "domain" | (typeof NUMBERS)[number]["field"] | "min_ns" | "max_ns";

const { names } = overview;
const measured = [...names.keys()].filter((index) => names[index].stats);
const mostSelf = Math.max(1, max(names, (name) => name.stats?.self_ns) ?? 0);

const query = signal("");
const order = signal<{ column: Column; descending: boolean }>({
  column: "self_ns",
  descending: true,
});
const page = signal(0);

function figureOf(stats: Stats, column: Exclude<Column, "text" | "domain">): number {
  if (column !== "share") return stats[column];
  return stats.total_ns / Math.max(1, stats.threads * (run.to_ns - run.from_ns));
}

function hintOn({ threads }: Stats, column: Column): string | undefined {
  if (threads < 2) return undefined;
  if (column === "share") return `The mean of ${counted(threads, "thread")}`;
  const isSum = column === "self_ns" || column === "total_ns" || column === "count";
  return isSum ? `Summed over ${counted(threads, "thread")}` : undefined;
}

function keyOf(index: number, column: Column): string | number {
  const name = names[index];
  if (column === "text" || column === "domain") return name[column].toLowerCase();
  return name.stats ? figureOf(name.stats, column) : -1;
}

/** A search also finds marks, and ranges that have no figures. */
const matches = computed(() => {
  const words = query.value.toLowerCase().split(" ").filter(Boolean);
  if (words.length === 0) return measured;
  return [...names.keys()].filter((index) => {
    const { text, domain, scope = "" } = names[index];
    const searched = `${text} ${domain} ${scope}`.toLowerCase();
    return words.every((word) => searched.includes(word));
  });
});

const sorted = computed(() => {
  const { column, descending } = order.value;
  return matches.value
    .map((index) => ({ index, key: keyOf(index, column) }))
    .sort((a, b) => (descending ? -1 : 1) * (Number(a.key > b.key) - Number(a.key < b.key)))
    .map(({ index }) => index);
});

for (const cause of [query, order]) cause.subscribe(() => (page.value = 0));

function Heading({ column, title, style }: { column: Column; title: string; style?: string }) {
  const active = order.value.column === column;
  const descending = active ? !order.value.descending : column !== "text" && column !== "domain";
  const sort = order.value.descending ? "descending" : "ascending";
  return (
    <th class={style} aria-sort={active ? sort : undefined}>
      <button class="plain" onClick={() => (order.value = { column, descending })}>
        {title}
      </button>
    </th>
  );
}

function Histogram({ stats: { histogram, min_ns, max_ns } }: { stats: Stats }) {
  const bins = histogram.length;
  const tallest = Math.max(...histogram, 1);
  const edge = (bin: number) => (min_ns + 1) * ((max_ns + 1) / (min_ns + 1)) ** (bin / bins) - 1;
  // The floor keeps a lone slow range in sight.
  const bar = (amount: number, bin: number) =>
    amount > 0 ? `M${bin} 1v${-Math.max(0.1, amount / tallest)}h.85V1z` : "";
  const explain = (event: PointerEvent) => {
    const { width } = (event.currentTarget as Element).getBoundingClientRect();
    const bin = Math.floor((pointOf(event).x / width) * bins);
    const limits = `from ${duration(edge(bin))} to ${duration(edge(bin + 1))}`;
    showTip(event, bin in histogram && `${counted(histogram[bin], "range")} ${limits}`);
  };
  return (
    <svg
      class="histogram"
      viewBox={`0 0 ${bins} 1`}
      preserveAspectRatio="none"
      role="img"
      aria-label={`Durations from ${duration(min_ns)} to ${duration(max_ns)}`}
      onPointerMove={explain}
      onPointerLeave={hideTip}
    >
      <path d={histogram.map(bar).join("")} />
    </svg>
  );
}

function RangeRow({ index }: { index: number }) {
  const name = nameAt(index);
  const { stats } = name;
  const domain = [name.domain, name.scope].filter(Boolean).join(" · ");
  const visit = () => {
    showName(index);
    visitTimeline();
  };
  return (
    <tr class={highlight.value?.names.has(index) ? "current" : ""} onClick={visit}>
      <td>
        <button class="plain">
          <ColoredName name={name} />
          {!!stats?.unfinished && <span class="tag">{count(stats.unfinished)} unfinished</span>}
        </button>
      </td>
      <td class="words muted" title={domain}>
        <bdi>{domain}</bdi>
      </td>
      {NUMBERS.map(({ field, format }) => (
        <td key={field} title={stats && hintOn(stats, field)}>
          <span class="metered">
            {stats && field === "self_ns" && <Meter fraction={stats.self_ns / mostSelf} />}
            {stats ? format(figureOf(stats, field)) : "–"}
          </span>
        </td>
      ))}
      <td class="muted">{stats && duration(stats.min_ns)}</td>
      <td class="picture">{stats && stats.max_ns > stats.min_ns && <Histogram stats={stats} />}</td>
      <td class="words">{stats && duration(stats.max_ns)}</td>
    </tr>
  );
}

function Pager() {
  const [first, all] = [page.value * PAGE_SIZE, sorted.value.length];
  const last = Math.min(first + PAGE_SIZE, all);
  return (
    <>
      <span class="muted" role="status">
        {all === 0 ? "No name matches" : `${count(first + 1)}–${count(last)} of ${count(all)}`}
      </span>
      <button aria-label="Previous page" disabled={first === 0} onClick={() => page.value--}>
        ‹
      </button>
      <button aria-label="Next page" disabled={last === all} onClick={() => page.value++}>
        ›
      </button>
    </>
  );
}

export function Ranges() {
  const tools = (
    <>
      <Pager />
      <input
        id="search"
        type="search"
        placeholder="Search names"
        aria-label="Search names"
        value={query}
        onInput={(event) => (query.value = event.currentTarget.value)}
      />
    </>
  );
  const note =
    overview.all_names > measured.length ? (
      <>
        The {count(measured.length)} of {count(overview.all_names)} names with most self time,
        summed over threads. <code>furrow summary</code> has them all.
      </>
    ) : (
      "Summed over threads. A range inside itself counts once."
    );
  return (
    <Panel id="ranges" title="Ranges" note={note} tools={tools}>
      <div class="table-frame">
        <table>
          <thead>
            <tr>
              <Heading column="text" title="Name" />
              <Heading column="domain" title="Domain" style="words" />
              {NUMBERS.map(({ field, ...heading }) => (
                <Heading key={field} column={field} {...heading} />
              ))}
              <Heading column="min_ns" title="Min" />
              <th class="picture">Durations (log)</th>
              <Heading column="max_ns" title="Max" style="words" />
            </tr>
          </thead>
          <tbody>
            {sorted.value
              .slice(page.value * PAGE_SIZE, (page.value + 1) * PAGE_SIZE)
              .map((index) => (
                <RangeRow key={index} index={index} />
              ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
