import type { StepParts, Training } from "../data";
import { counted, duration } from "../model/format";
import { type TimePart, TimeParts } from "../widgets/time_parts";

const PARTS: { title: string; look: string; key: keyof StepParts }[] = [
  { title: "Data", look: "late", key: "data_ns" },
  { title: "Forward", look: "computing", key: "forward_ns" },
  { title: "Backward", look: "copying", key: "backward_ns" },
  { title: "Communication", look: "exposed", key: "communication_ns" },
  { title: "Optimizer", look: "stream", key: "optimizer_ns" },
  { title: "Device wait", look: "blocked", key: "device_wait_ns" },
  { title: "Other", look: "rest", key: "other_ns" },
];

/** Those of the mean step, where `parts` is a sum over several. */
export const timePartsOf = (parts: StepParts, steps = 1): TimePart[] =>
  PARTS.map(({ title, look, key }) => ({ title, look, ns: parts[key] / steps }));

export function StepGroups({ training }: { training: Training }) {
  const groups = [
    { title: "Steady", ...training.steady },
    { title: "Warm-up", ...training.warm_up },
    { title: "Recompiling", ...training.recompiling },
  ].filter(({ count }) => count > 0);
  return (
    <ul>
      {groups.map(({ title, count, total_ns, parts }) => (
        <li key={title} class="step-group">
          <div class="figure-head">
            <h3>{title}</h3>
            <span class="muted">
              {counted(count, "step")}, with a mean of {duration(total_ns / count)}
            </span>
          </div>
          <TimeParts of={timePartsOf(parts, count)} />
        </li>
      ))}
    </ul>
  );
}
