import { duration, percent } from "../model/format";
import { diagnosis } from "../model/overview";
import { Meter, NameText, Panel, wideHeadings } from "../widgets/pieces";

const SHARES = [
  { field: "kernels", title: "Kernels" },
  { field: "copies", title: "Copies only" },
  { field: "idle", title: "Idle" },
] as const;
const MOST_WASTED = 0.2;

export function Devices() {
  return (
    <Panel id="devices" title="Devices" note="The use of each, from its first work to its last">
      <div class="table-frame">
        <table>
          <thead>
            <tr>
              <th>Device</th>
              <th>Process</th>
              <th>Time</th>
              {wideHeadings(SHARES)}
            </tr>
          </thead>
          <tbody>
            {diagnosis.devices.map((device, index) => (
              <tr key={index}>
                <td>
                  <NameText text={device.name} />
                </td>
                <td>{device.pid}</td>
                <td>{duration(device.total_ns)}</td>
                {SHARES.map(({ field }) => (
                  <td key={field}>
                    <span class="metered">
                      <Meter
                        fraction={device[field]}
                        warn={field !== "kernels" && device[field] > MOST_WASTED}
                      />
                      {percent(device[field])}
                    </span>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
