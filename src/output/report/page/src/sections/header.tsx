import type { Notice } from "../data";
import { count, duration } from "../model/format";
import { diagnosis, overview, run, threads } from "../model/overview";
import { hasSamples, samples } from "../model/samples";
import { Facts } from "../widgets/pieces";

/** Gravest first. */
const SEVERITIES: Record<Notice["severity"], string> = {
  damage: "Damaged",
  dropped: "Dropped",
  misuse: "Misuse",
  warning: "Warning",
  info: "Note",
};

const INCOMPLETE: Notice = {
  severity: "damage",
  text: "The trace is cut short or still being written. This report covers its intact part.",
};

function sortedNotices(): Notice[] {
  const unexplained = !run.complete && !overview.notices.some((it) => it.severity === "damage");
  const all = unexplained ? [INCOMPLETE, ...overview.notices] : overview.notices;
  return Object.keys(SEVERITIES).flatMap((level) => all.filter((it) => it.severity === level));
}

export function Header() {
  const busy = threads.filter(({ idle }) => !idle);
  const processes = new Set(busy.map(({ process_id }) => process_id)).size;
  const began = new Date(run.unix_time_ms);
  return (
    <header class="run">
      <h1 title={run.command}>
        <bdi>{run.command || "Unknown command"}</bdi>
      </h1>
      <Facts
        of={{
          Duration: duration(run.to_ns - run.from_ns),
          Processes: processes > 1 && count(processes),
          Threads: count(busy.filter((thread) => !thread.on_device).length),
          Devices: diagnosis.devices.length > 0 && count(diagnosis.devices.length),
          Ranges: (run.ranges > 0 || !hasSamples) && count(run.ranges),
          Samples: hasSamples && count(samples.count),
          Marks: run.marks > 0 && count(run.marks),
          Unfinished: run.unfinished > 0 && count(run.unfinished),
          Outcome: run.outcome,
          Host: run.host,
          Recorded:
            run.unix_time_ms > 0 &&
            began.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
          "Limited to": run.filter,
        }}
      />
      <ul class="notices" aria-label="Notices">
        {sortedNotices().map(({ severity, text }, index) => (
          <li key={index} class={severity}>
            <strong>{SEVERITIES[severity]}</strong>
            <span>{text}</span>
          </li>
        ))}
      </ul>
    </header>
  );
}
