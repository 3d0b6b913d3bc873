import { signal } from "@preact/signals";
import { max, range, sum, ticks, tickStep } from "d3-array";
import type { Traffic } from "../data";
import { bytes, clamp, count, counted, moment, percent } from "../model/format";
import { overview, run, threads } from "../model/overview";
import { lengthOf, show, visitTimeline, whole } from "../timeline/state";
import { type Cell, CellGrid, type Grid } from "../widgets/cell_grid";
import { Facts, Panel } from "../widgets/pieces";

const absence = run.filter ? "not recorded, or left out by the filter" : "not recorded";

const NO_TRAFFIC: Traffic = { ranks: 0, ranks_per_band: 1, sent: [], in_mpi: [] };
const { ranks, ranks_per_band: perBand, sent, in_mpi: inMpi } = overview.traffic ?? NO_TRAFFIC;
const bands = Math.ceil(ranks / perBand);
const periods = inMpi.length / bands;

export const hasRanks = ranks > 0;

function titleOf(band: number): string {
  const [first, last] = [band * perBand, Math.min(ranks, (band + 1) * perBand) - 1];
  return first === last ? `rank ${count(first)}` : `ranks ${count(first)}–${count(last)}`;
}

const rankTicks = (room: number) =>
  (bands <= room ? range(bands) : ticks(0, bands - 1, room / 2).filter(Number.isInteger)).map(
    (band) => ({ at: band + 0.5, text: count(band * perBand) }),
  );

const MEASURES = ["Bytes", "Messages"] as const;
const measure = signal<(typeof MEASURES)[number]>("Bytes");

const pairs = new Map(
  sent.map(([from, to, Messages, Bytes]) => [from * bands + to, { Messages, Bytes }]),
);
const most = { Messages: max(sent, (it) => it[2]) ?? 0, Bytes: max(sent, (it) => it[3]) ?? 0 };

const matrix: Grid = {
  rows: bands,
  columns: bands,
  rowTicks: (height) => rankTicks(height / 16),
  columnTicks: (width) => rankTicks(width / 32),
  shade: ({ row, column }) => {
    const pair = pairs.get(row * bands + column);
    // The root keeps small flows visible beside large ones.
    return pair && 0.08 + 0.92 * Math.sqrt(pair[measure.value] / Math.max(most[measure.value], 1));
  },
  describe: ({ row, column }) => {
    const { Messages, Bytes } = pairs.get(row * bands + column) ?? { Messages: 0, Bytes: 0 };
    return (
      <div class="summary">
        <div class="summary-title">
          From {titleOf(row)} to {titleOf(column)}
        </div>
        <Facts
          of={{
            Count: count(Messages),
            Total: Messages > 0 && bytes(Bytes),
            Mean: Messages > 0 && bytes(Bytes / Messages),
          }}
        />
      </div>
    );
  },
};

const timeOf = (period: number) => whole.from + (period / periods) * lengthOf(whole);

function shareInMpi({ row, column }: Cell): number | undefined {
  const thousandths = inMpi[row * periods + column];
  return thousandths < 0 ? undefined : thousandths / 1000;
}

const heatMap: Grid = {
  rows: bands,
  columns: periods,
  rowTicks: matrix.rowTicks,
  columnTicks: (width) => {
    const wanted = Math.max(2, width / 120);
    const step = tickStep(whole.from, whole.to, wanted);
    return ticks(whole.from, whole.to, wanted).map((ns) => ({
      at: ((ns - whole.from) / lengthOf(whole)) * periods,
      text: moment(ns, step, whole.to),
    }));
  },
  shade: shareInMpi,
  describe: (cell) => {
    const share = shareInMpi(cell);
    return (
      <div class="summary">
        <div class="summary-title">On {titleOf(cell.row)}</div>
        <Facts
          of={{
            Time: moment(timeOf(cell.column), lengthOf(whole) / periods),
            Communicating: share === undefined ? absence : percent(share),
          }}
        />
      </div>
    );
  },
  visit: ({ row, column }) => {
    const first = threads.findIndex(({ rank }) => Math.floor((rank ?? NaN) / perBand) === row);
    const span = { from: timeOf(column), to: timeOf(column + 1) };
    const thread = first < 0 ? undefined : first;
    show({
      title: titleOf(row),
      moment: { ...span, thread, caption: titleOf(row) },
    });
    visitTimeline();
  },
};

function Scale({ tone, from, to }: { tone: string; from: string; to: string }) {
  return (
    <span class="scale">
      {from}
      <span style={{ background: `linear-gradient(to right, var(--stripe), var(--${tone}))` }} />
      {to}
    </span>
  );
}

export function Ranks() {
  const height = clamp(28 * bands, 140, 384) + 24;
  const note = [
    counted(ranks, "rank"),
    perBand > 1 && `in bands of ${count(perBand)}`,
    sent.length > 0 &&
      `which sent ${bytes(sum(sent, (it) => it[3]))} in ${counted(
        sum(sent, (it) => it[2]),
        "message",
      )}`,
  ];
  return (
    <Panel id="ranks" title="Ranks" note={note.filter(Boolean).join(", ")}>
      <div class="grids">
        <figure id="heat-map">
          <figcaption>
            <h3>Time in communication</h3>
            <Scale tone="warn" from="0%" to="100%" />
          </figcaption>
          <CellGrid
            grid={heatMap}
            tone="warn"
            label="Time in communication, by rank and time"
            size={{ height }}
          />
        </figure>
        {sent.length > 0 && (
          <figure id="matrix">
            <figcaption>
              <h3>From row to column</h3>
              {MEASURES.map((each) => (
                <button
                  key={each}
                  aria-pressed={measure.value === each}
                  onClick={() => (measure.value = each)}
                >
                  {each}
                </button>
              ))}
            </figcaption>
            <CellGrid
              grid={matrix}
              tone="accent"
              label="Messages, by sender and receiver"
              size={{ height, aspectRatio: (height + 32) / height }}
            />
            <Scale
              tone="accent"
              from="0"
              to={(measure.value === "Bytes" ? bytes : count)(most[measure.value])}
            />
          </figure>
        )}
      </div>
      <p class="footnote">
        A pale row among dark ones is a rank that the others wait for. Collectives are not counted
        as messages.
      </p>
    </Panel>
  );
}
