import type { HotSpot } from "../data";
import { duration, percent } from "../model/format";
import { diagnosis } from "../model/overview";
import { functionNames } from "../model/samples";
import { moduleBeside } from "../model/text";
import { Meter } from "../widgets/pieces";
import { showFunction } from "./stacks";

const SHOWN = 5;

function Spots({ title, spots }: { title: string; spots: HotSpot[] }) {
  if (spots.length === 0) return null;
  return (
    <div>
      <h3>{title}</h3>
      <ol>
        {spots.slice(0, SHOWN).map((spot, at) => {
          const name = functionNames.find(
            ({ code }) => code?.name === spot.function && code.module === spot.module,
          );
          return (
            <li key={at}>
              <span title={duration(spot.cpu_ns)}>{percent(spot.share)}</span>
              <Meter fraction={spot.share} />
              <button
                class="plain name"
                title={spot.function}
                onClick={() => name && showFunction(name)}
              >
                <bdi>{spot.source || spot.function}</bdi>{" "}
                <bdi class="source">
                  {spot.source ? spot.function : moduleBeside(spot.function, spot.module)}
                </bdi>
              </button>
            </li>
          );
        })}
      </ol>
    </div>
  );
}

export function Hottest() {
  const { hottest } = diagnosis;
  return (
    hottest && (
      <div class="hottest">
        <Spots title="Hottest functions" spots={hottest.functions} />
        <Spots title="Hottest lines" spots={hottest.lines} />
      </div>
    )
  );
}
