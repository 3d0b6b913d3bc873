import { useSignal } from "@preact/signals";
import type { Device, KernelGroup } from "../data";
import { count, duration, percent } from "../model/format";
import { diagnosis } from "../model/overview";
import { Meter, NameText, Panel } from "../widgets/pieces";
import { TimeParts } from "../widgets/time_parts";

const DEVICES_AT_FIRST = 8;
const GROUPS_AT_FIRST = 8;
const MOST_GROUPS = 100;

/** They add up to a device's time. `look` is a class. */
const PARTS: { title: string; look: string; ns: (device: Device) => number }[] = [
  { title: "Computing", look: "computing", ns: (it) => it.computing_ns },
  { title: "Communication only", look: "exposed", ns: (it) => it.exposed_communication_ns },
  { title: "Copies only", look: "copying", ns: (it) => it.copy_ns },
  { title: "Idle: host late", look: "late", ns: (it) => it.idle_by_cause.host_late_ns },
  { title: "Idle: synchronizing", look: "blocked", ns: (it) => it.idle_by_cause.synchronizing_ns },
  { title: "Idle: other stream", look: "stream", ns: (it) => it.idle_by_cause.other_stream_ns },
  { title: "Idle: queued or unknown", look: "rest", ns: (it) => it.idle_by_cause.rest_ns },
];

function DeviceTime({ device }: { device: Device }) {
  const parts = PARTS.map((part) => ({ ...part, ns: part.ns(device) }));
  const owner = device.rank === undefined ? `process ${device.pid}` : `rank ${device.rank}`;
  return (
    <li class="device">
      <div class="figure-head">
        <h3 class="inline">
          <NameText text={device.name} />
          <span class="source">{owner}</span>
        </h3>
        <span class="muted">
          busy for {duration(device.busy_ns)} of {duration(device.total_ns)}
        </span>
      </div>
      <TimeParts of={parts} />
    </li>
  );
}

function Kernels({ title, groups }: { title: string; groups: KernelGroup[] }) {
  if (groups.length === 0) return null;
  return (
    <div>
      <h3>{title}</h3>
      <ol>
        {groups.map(({ name, count: runs, total_ns, share }) => (
          <li key={name}>
            <span>{percent(share)}</span>
            <Meter fraction={share} />
            <NameText text={name || "(no operator)"} />
            <span class="muted">{count(runs)} ×</span>
            <span>{duration(total_ns)}</span>
          </li>
        ))}
      </ol>
    </div>
  );
}

export function Devices() {
  const { devices, kernels_by_kind: kinds, kernels_by_operator: operators } = diagnosis;
  const showsAll = useSignal(false);
  const groups = showsAll.value ? MOST_GROUPS : GROUPS_AT_FIRST;
  const hasMore =
    devices.length > DEVICES_AT_FIRST || Math.max(kinds.length, operators.length) > GROUPS_AT_FIRST;
  return (
    <Panel id="devices" title="Devices" note="The use of each, from its first work to its last">
      <ul>
        {devices.slice(0, showsAll.value ? undefined : DEVICES_AT_FIRST).map((device, index) => (
          <DeviceTime key={index} device={device} />
        ))}
      </ul>
      {kinds.length > 0 && (
        <div class="hottest kernel-groups">
          <Kernels title="Kernels by kind" groups={kinds.slice(0, groups)} />
          <Kernels title="Kernels by operator" groups={operators.slice(0, groups)} />
        </div>
      )}
      {hasMore && (
        <button class="more" onClick={() => (showsAll.value = !showsAll.value)}>
          {showsAll.value ? "Show fewer" : "Show more"}
        </button>
      )}
    </Panel>
  );
}
