import type { Box } from "../model/boxes";
import { count, counted, duration, moment, percent } from "../model/format";
import { nameAt } from "../model/names";
import { holdsMarks, threads } from "../model/overview";
import { ColoredName, Facts } from "../widgets/pieces";

export function BoxSummary({ box }: { box: Box }) {
  const name = nameAt(box.name);
  const thread = threads[box.thread];
  const length = box.end - box.start;
  const isMark = holdsMarks(box.thread, box.row);
  const isAggregate = box.count > 1;
  const extent = box.unfinished ? `${duration(length)}, unfinished` : duration(length);
  const stats = !isAggregate && name.stats;
  return (
    <div class="summary">
      <div class="summary-title">
        {isAggregate && <span>{counted(box.count, isMark ? "mark" : "range")}, such as</span>}
        <ColoredName name={name} />
      </div>
      <Facts
        of={{
          [isAggregate ? "Extent" : "Duration"]: (isAggregate || !isMark) && extent,
          Busy: isAggregate && !isMark && length > 0 && percent(box.busy / length),
          [isMark && !isAggregate ? "Time" : "Start"]: moment(box.start, length / 100),
          Thread: !thread.on_device && `${thread.name} (${thread.tid})`,
          Track: thread.on_device && thread.name,
          Domain: [name.domain, name.scope].filter(Boolean).join(" · "),
          Median: stats && `${duration(stats.p50_ns)} of ${count(stats.count)}`,
        }}
      />
    </div>
  );
}
