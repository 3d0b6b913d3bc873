import type { Box } from "../model/boxes";
import { count, counted, duration, moment, percent } from "../model/format";
import { nameAt } from "../model/names";
import { holdsMarks, threads, wordFor } from "../model/overview";
import { betweenNameAndActivity, framesOf, STATES } from "../model/samples";
import { moduleBeside } from "../model/text";
import { ColoredName, Facts } from "../widgets/pieces";

const FRAMES_IN_TOOLTIP = 12;

function Stack({ box, most }: { box: Box; most: number }) {
  const frames = framesOf(betweenNameAndActivity(box.name));
  return (
    <ol class="stack" aria-label="Stack, innermost first">
      {frames.slice(0, most).map((frame, at) => (
        <li key={at}>
          <ColoredName name={frame} />
          <bdi class="source">{moduleBeside(frame.text, frame.domain)}</bdi>
        </li>
      ))}
      {frames.length > most && (
        <li class="muted">{counted(frames.length - most, "more frame")}; click for all</li>
      )}
    </ol>
  );
}

export function BoxSummary({
  box,
  mostFrames = FRAMES_IN_TOOLTIP,
}: {
  box: Box;
  mostFrames?: number;
}) {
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
        {isAggregate && <span>{counted(box.count, wordFor(box.thread, box.row))}, such as</span>}
        <ColoredName name={name} />
      </div>
      <Facts
        of={{
          State: name.state && STATES[name.state].words,
          [isAggregate ? "Extent" : "Duration"]: (isAggregate || !isMark) && extent,
          Busy: isAggregate && !isMark && length > 0 && percent(box.busy / length),
          [isMark && !isAggregate ? "Time" : "Start"]: moment(box.start, length / 100),
          Thread: !thread.on_device && `${thread.name} (${thread.tid})`,
          Track: thread.on_device && thread.name,
          Domain: [name.domain, name.scope].filter(Boolean).join(" · "),
          Median: stats && `${duration(stats.p50_ns)} of ${count(stats.count)}`,
        }}
      />
      {name.state && <Stack box={box} most={mostFrames} />}
    </div>
  );
}
