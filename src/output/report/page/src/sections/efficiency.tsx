import { useSignal } from "@preact/signals";
import type { Efficiency as Figures, Factors, Job } from "../data";
import { bytes, count, counted, duration, percent } from "../model/format";
import { nameAt, namesAround } from "../model/names";
import { diagnosis } from "../model/overview";
import { longestOf } from "../timeline/navigation";
import { show, visitTimeline } from "../timeline/state";
import { Facts, Meter, NameText, Panel, wideHeadings } from "../widgets/pieces";

/** The POP method counts less than this as worth a look. */
const ACCEPTABLE = 0.8;
const REGIONS_AT_FIRST = 5;

const FIGURES = [
  {
    field: "parallel",
    title: "Parallel efficiency",
    meaning: "The share of all threads' time that is work.",
  },
  {
    field: "load_balance",
    title: "Load balance",
    meaning: "The mean work over the busiest thread's.",
  },
  {
    field: "communication",
    title: "Communication",
    meaning: "That thread's work over the time taken.",
  },
] as const;

const WORK_BY_BASIS = {
  runtime: "",
  ranks: ", with time in communication taken as waiting",
  devices: ", with computing taken as work",
  ranges: ", with time in ranges taken as work",
  none: "",
};

const { ranks, threads } = diagnosis.efficiency;
const isHybrid = ranks !== undefined && ranks !== threads;
const hasOnlyRanks = ranks === threads;

/** The two factors whose product a figure is. */
function Levels({ of, field }: { of: Figures; field: keyof Factors }) {
  if (!isHybrid || !of.process || !of.thread) return null;
  return (
    <p class="muted">
      MPI {percent(of.process[field])} × OpenMP {percent(of.thread[field])}
    </p>
  );
}

function Messages({ job: { messages, collectives } }: { job: Job }) {
  if (!messages || !collectives) return null;
  return (
    <div class="figure">
      <div class="figure-head">
        <h3>Messages</h3>
        <span>
          <strong>{count(messages.matched)}</strong> matched
        </span>
      </div>
      <Facts
        of={{
          Unmatched: messages.unmatched > 0 && count(messages.unmatched),
          "Out of order": messages.out_of_order > 0 && count(messages.out_of_order),
          Sent: bytes(messages.bytes_sent),
          Received: bytes(messages.bytes_received),
          Collectives: count(collectives.whole + collectives.partial),
        }}
      />
    </div>
  );
}

function OwnCost() {
  if (!diagnosis.overhead) return null;
  const { events, recording_ns, waiting_ns, collector_ns, share } = diagnosis.overhead;
  const starting_ns = diagnosis.overhead.processes_ns + diagnosis.overhead.launch_ns;
  return (
    <div class="figure">
      <div class="figure-head">
        <h3>Furrow's own cost</h3>
        <span>
          <strong>{percent(share)}</strong> of the run
        </span>
      </div>
      <Facts
        of={{
          Events: count(events),
          Recording: `about ${duration(recording_ns - starting_ns)}`,
          "Starting and finishing": `about ${duration(starting_ns)}`,
          Waiting: waiting_ns > 0 && duration(waiting_ns),
          "Collector's CPU": collector_ns !== null && duration(collector_ns),
        }}
      />
    </div>
  );
}

export function Efficiency() {
  const { efficiency } = diagnosis;
  const known = efficiency.basis !== "none";
  const worker = efficiency.basis === "devices" ? "device" : hasOnlyRanks ? "rank" : "thread";
  const among = isHybrid ? ` on ${counted(ranks, "rank")}` : "";
  const basis = among + WORK_BY_BASIS[efficiency.basis];
  return (
    <Panel
      id="efficiency"
      title="Efficiency"
      note={known && `Of ${counted(efficiency.threads, worker)}${basis}`}
    >
      <div class="figures">
        {!known && (
          <p class="figure muted">
            Efficiency needs the events of OpenMP, MPI, a device or annotations.
          </p>
        )}
        {known &&
          FIGURES.map(({ field, title, meaning }) => (
            <div key={field} class="figure">
              <div class="figure-head">
                <h3>{title}</h3>
                <strong>{percent(efficiency[field])}</strong>
              </div>
              <Meter fraction={efficiency[field]} warn={efficiency[field] < ACCEPTABLE} />
              <Levels of={efficiency} field={field} />
              <p class="muted">{meaning.replace("thread", worker)}</p>
            </div>
          ))}
        {diagnosis.job && <Messages job={diagnosis.job} />}
        <OwnCost />
      </div>
    </Panel>
  );
}

function showRegion(text: string): void {
  const names = namesAround(text);
  const own = [...names].find((index) => nameAt(index).text === text);
  show({
    title: text,
    names: names.size > 0 ? names : undefined,
    moment: own === undefined ? undefined : longestOf(own),
  });
  visitTimeline();
}

export function Regions() {
  const { regions } = diagnosis;
  const showsAll = useSignal(false);
  const shown = showsAll.value ? regions : regions.slice(0, REGIONS_AT_FIRST);
  return (
    <Panel id="regions" title="Regions" note="The efficiency of each, longest first">
      <div class="table-frame">
        <table>
          <thead>
            <tr>
              <th>Region</th>
              <th class="count">Count</th>
              <th>Total</th>
              <th>{hasOnlyRanks ? "Ranks" : "Threads"}</th>
              {wideHeadings(FIGURES)}
            </tr>
          </thead>
          <tbody>
            {shown.map((region, index) => (
              <tr key={index} onClick={() => showRegion(region.name)}>
                <td>
                  <button class="plain">
                    <NameText text={region.name} />
                  </button>
                </td>
                <td>{count(region.count)}</td>
                <td>{duration(region.total_ns)}</td>
                <td>{count(region.threads)}</td>
                {FIGURES.map(({ field }) => (
                  <td key={field}>
                    <span class="metered">
                      <Meter fraction={region[field]} warn={region[field] < ACCEPTABLE} />
                      {percent(region[field])}
                    </span>
                    <Levels of={region} field={field} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {regions.length > REGIONS_AT_FIRST && (
        <button class="more" onClick={() => (showsAll.value = !showsAll.value)}>
          {showsAll.value ? "Show fewer" : `Show all ${count(regions.length)} regions`}
        </button>
      )}
    </Panel>
  );
}
