import { computed, signal } from "@preact/signals";
import { max } from "d3-array";
import type { Stats } from "../data";
import { count, counted, duration, percent } from "../model/format";
import { nameAt } from "../model/names";
import { overview, run } from "../model/overview";
import { showName } from "../timeline/navigation";
import { highlight, visitTimeline } from "../timeline/state";
import { pointOf } from "../widgets/canvas";
import { Listing, Search, searchFor } from "../widgets/listing";
import { ColoredName, Meter, Panel } from "../widgets/pieces";
import { hideTip, showTip } from "../widgets/tooltip";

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
  const has = searchFor(query.value);
  if (!has) return measured;
  return [...names.keys()].filter((index) => {
    const { text, domain, scope = "" } = names[index];
    return has(`${text} ${domain} ${scope}`);
  });
});

const listing = new Listing<number, Column>({
  items: matches,
  keyOf,
  sortedBy: "self_ns",
  words: ["text", "domain"],
});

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
    <tr class={highlight.value?.names?.has(index) ? "current" : ""} onClick={visit}>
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

export function Ranges() {
  const tools = (
    <>
      <listing.Pager />
      <Search query={query} label="Search names" />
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
              <listing.Heading column="text" title="Name" />
              <listing.Heading column="domain" title="Domain" style="words" />
              {NUMBERS.map(({ field, ...heading }) => (
                <listing.Heading key={field} column={field} {...heading} />
              ))}
              <listing.Heading column="min_ns" title="Min" />
              <th class="picture">Durations (log)</th>
              <listing.Heading column="max_ns" title="Max" style="words" />
            </tr>
          </thead>
          <tbody>
            {listing.shown.value.map((index) => (
              <RangeRow key={index} index={index} />
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
