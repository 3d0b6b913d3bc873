import { computed } from "@preact/signals";
import { max, sum } from "d3-array";
import type { Name, SampledFunction } from "../data";
import { count, duration, percent } from "../model/format";
import { functionNames, isOnCpu, partsOfActivity, samples } from "../model/samples";
import { Listing, Search } from "../widgets/listing";
import { ColoredName, Meter, Panel } from "../widgets/pieces";
import { chosen, matchesQuery, query, showFunction } from "./stacks";

interface Row {
  name: Name;
  code: SampledFunction;
}

const TIMES = [
  { field: "self_ns", title: "Self CPU", style: "wider" },
  { field: "total_ns", title: "Total CPU", style: "wide" },
  { field: "blocked_ns", title: "Blocked", style: "count" },
  { field: "ready_ns", title: "Ready", style: "count" },
] as const;

type Column = "name" | "module" | (typeof TIMES)[number]["field"];

/** Those that were seen only in idle threads' waits have no time. */
const rows = samples.functions
  .map((code, at): Row => ({ name: functionNames[at], code }))
  .filter(({ code }) => TIMES.some(({ field }) => code[field] > 0));
export const hasFunctions = rows.length > 0;

const mostSelf = Math.max(1, max(rows, ({ code }) => code.self_ns) ?? 0);
const everyone = samples.groups.at(0);
const cpuNs = sum(everyone?.activities ?? [], (activity, at) =>
  isOnCpu(partsOfActivity(activity).state) ? everyone?.ns[at] : 0,
);

const listing = new Listing<Row, Column>({
  items: computed(() => rows.filter(({ name }) => matchesQuery.value?.(name) ?? true)),
  keyOf: ({ code }, column) =>
    column === "name" || column === "module" ? code[column].toLowerCase() : code[column],
  sortedBy: cpuNs > 0 ? "self_ns" : "blocked_ns",
  words: ["name", "module"],
});

function FunctionRow({ name, code }: Row) {
  return (
    <tr class={chosen.value === name ? "current" : ""} onClick={() => showFunction(name)}>
      <td>
        <button class="plain">
          <ColoredName name={name} />
          {code.file !== code.module && <bdi class="source">{code.file}</bdi>}
        </button>
      </td>
      <td class="words muted" title={code.module}>
        <bdi>{code.module}</bdi>
      </td>
      {TIMES.map(({ field }) => (
        <td key={field}>
          <span class="metered">
            {field === "self_ns" && <Meter fraction={code.self_ns / mostSelf} />}
            {code[field] > 0 ? duration(code[field]) : <span class="muted">–</span>}
            {(field === "self_ns" || field === "total_ns") && (
              <span class="muted percent">{code[field] > 0 && percent(code[field] / cpuNs)}</span>
            )}
          </span>
        </td>
      ))}
    </tr>
  );
}

export function Functions() {
  const tools = (
    <>
      <listing.Pager />
      <Search query={query} label="Search functions" />
    </>
  );
  const note =
    samples.all_functions > samples.functions.length ? (
      <>
        The {count(samples.functions.length)} of {count(samples.all_functions)} functions with most
        time. <code>furrow summary --functions</code> has them all.
      </>
    ) : (
      "Summed over threads, without the waits of idle ones. All but Self include what it calls."
    );
  return (
    <Panel id="functions" title="Functions" note={note} tools={tools}>
      <div class="table-frame">
        <table>
          <thead>
            <tr>
              <listing.Heading column="name" title="Name" />
              <listing.Heading column="module" title="Module" style="words wider" />
              {TIMES.map(({ field, ...heading }) => (
                <listing.Heading key={field} column={field} {...heading} />
              ))}
            </tr>
          </thead>
          <tbody>
            {listing.shown.value.map((row) => (
              <FunctionRow key={row} {...row} />
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
