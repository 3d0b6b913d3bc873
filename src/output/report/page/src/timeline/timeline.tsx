import { useLayoutEffect, useRef } from "preact/hooks";
import { counted, duration } from "../model/format";
import { eventRows, overview, threads } from "../model/overview";
import { hasSamples } from "../model/samples";
import { Canvas, type Size } from "../widgets/canvas";
import { dispatch } from "../widgets/keys";
import { Legend, NameText, Panel } from "../widgets/pieces";
import { laneKeys } from "./bindings";
import { BoxSummary } from "./box_summary";
import { failure, loading, refresh } from "./detail";
import { aggregatedBelow, drawTimeline } from "./draw";
import { gestures } from "./gestures";
import { anyFolded, AXIS_HEIGHT, type Lane, processes, scrollTop, toggleAll } from "./lanes";
import { idleCount, showsIdle } from "./lanes";
import { toggleProcess, toggleThread, totalHeight, viewport, visibleLanes } from "./lanes";
import { Minimap } from "./minimap";
import { goToOccurrence, searchEnded } from "./navigation";
import { clear, highlight, lengthOf, selected, view, whole, zoom, zoomTo } from "./state";

const STATE_TONES = {
  running: "Running",
  spinning: "Spinning",
  ready: "Ready, with no CPU",
  io: "Blocked on I/O",
  lock: "On a lock",
  waiting: "Other waits",
};

function LaneLabel({ lane }: { lane: Lane }) {
  const { pid, tid, name, process, process_id, rank, on_device } = threads[lane.thread];
  const isTrack = on_device && !lane.isHeading;
  const heading = `${rank === undefined ? "" : `rank ${rank}: `}${process || "process"}`;
  const [text, id] = lane.isHeading ? [heading, pid] : [name || "thread", tid];
  // Labels are cut at their end, and a device's tracks differ only in the second part.
  const label = isTrack && on_device.track ? `${on_device.track} · ${on_device.device}` : text;
  const size = counted(processes.get(process_id)?.length ?? 0, "thread");
  const pointedAt = !lane.isHeading && highlight.value?.moment?.thread === lane.thread;
  return (
    <button
      class={`lane ${lane.isHeading ? "heading" : "thread"} ${pointedAt ? "pointed-at" : ""}`}
      style={{ top: AXIS_HEIGHT + lane.top, height: lane.height }}
      title={
        lane.isHeading
          ? `${text}, process ${id}, ${size}`
          : isTrack
            ? text
            : `${text}, thread ${id}`
      }
      tabIndex={-1}
      aria-expanded={
        lane.isHeading || eventRows(threads[lane.thread]) > 0 ? !lane.folded : undefined
      }
      onClick={() => (lane.isHeading ? toggleProcess : toggleThread)(lane.thread)}
    >
      <bdi>{label}</bdi>
      {!isTrack && <span class="id">{id}</span>}
    </button>
  );
}

function ViewLength() {
  const { from, to } = view.value;
  return (
    <div class="corner" data-from={from} data-to={to}>
      {duration(lengthOf(view.value))} in view
    </div>
  );
}

const setViewport = (size: Size) => (viewport.value = size);

function Lanes() {
  const element = useRef<HTMLDivElement>(null);
  const [top, height] = [scrollTop.value, AXIS_HEIGHT + totalHeight.value];
  // The browser has the last word on how far there is to scroll.
  useLayoutEffect(() => {
    if (!element.current || element.current.scrollTop === top) return;
    element.current.scrollTop = top;
    scrollTop.value = element.current.scrollTop;
  }, [top, height]);
  return (
    <div
      id="lanes"
      ref={element}
      style={{ "--content": `${height}px` }}
      role="application"
      aria-label="Timeline. The arrow keys select a range."
      aria-busy={loading}
      tabIndex={0}
      onScroll={(event) => (scrollTop.value = event.currentTarget.scrollTop)}
      onKeyDown={(event) => dispatch(laneKeys, event)}
    >
      <div class="gutter">
        <ViewLength />
        {visibleLanes.value.map((lane) => (
          <LaneLabel key={`${lane.isHeading} ${lane.thread}`} lane={lane} />
        ))}
      </div>
      <Canvas draw={drawTimeline} onMeasure={setViewport} {...gestures} />
    </div>
  );
}

function Fidelity() {
  if (failure.value) {
    return (
      <span class="fidelity failed" role="alert">
        No more detail from <code>furrow view</code>: {failure.value}.{" "}
        <button onClick={() => void refresh()}>Try again</button>
      </span>
    );
  }
  const [ranges, states] = [aggregatedBelow.ranges.value, aggregatedBelow.states.value];
  const coarsest = ranges ?? states;
  if (coarsest === null) return <span class="fidelity">Full detail</span>;
  return (
    <span class="fidelity aggregated">
      {ranges === null ? "States" : "Ranges"} under {duration(coarsest)} are shown as aggregates,
      filled as far as they are busy.{" "}
      {overview.served ? (
        "Zoom in for full detail."
      ) : (
        <>
          <code>furrow view</code> has full detail.
        </>
      )}
    </span>
  );
}

function Selection() {
  const [box, shown, ended] = [selected.value, highlight.value, searchEnded.value];
  return (
    <div class="selection">
      <div class="selection-text" aria-live="polite">
        {box && <BoxSummary box={box} mostFrames={Infinity} />}
        {!box && shown && (
          <div class="summary-title">
            <span class="muted">Showing</span>
            <NameText text={shown.title} />
          </div>
        )}
        {!box && (
          <p class="muted">
            {hasSamples ? "Click a state for its stack, or a range" : "Click a range"} for its
            details. Drag to pan; Ctrl and the wheel, or a pinch, to zoom. Waits are grey.
          </p>
        )}
      </div>
      {(box ?? shown) && (
        <div class="tools">
          <span class="muted" role="status">
            {ended && (ended > 0 ? "No later one" : "No earlier one")}
          </span>
          {(box ?? shown?.names) && (
            <>
              <button onClick={() => void goToOccurrence(-1)}>Previous</button>
              <button onClick={() => void goToOccurrence(1)}>Next</button>
            </>
          )}
          <button onClick={clear}>Clear</button>
        </div>
      )}
    </div>
  );
}

function Tools() {
  return (
    <>
      {idleCount > 0 && idleCount < threads.length && (
        <button onClick={() => (showsIdle.value = !showsIdle.value)}>
          {showsIdle.value ? "Hide" : "Show"} {counted(idleCount, "idle thread")}
        </button>
      )}
      <button onClick={toggleAll}>{anyFolded.value ? "Unfold all" : "Fold all"}</button>
      <button aria-label="Zoom out" onClick={() => zoom(1 / 2)}>
        −
      </button>
      <button aria-label="Zoom in" onClick={() => zoom(2)}>
        +
      </button>
      <button onClick={() => zoomTo(whole)}>Whole run</button>
    </>
  );
}

export function Timeline() {
  if (threads.length === 0) {
    return (
      <Panel id="timeline" title="Timeline">
        <p class="empty">There are no ranges, marks or samples to draw.</p>
      </Panel>
    );
  }
  return (
    <Panel id="timeline" title="Timeline" note={<Fidelity />} tools={<Tools />}>
      <Minimap />
      <Lanes />
      {hasSamples && <Legend of={STATE_TONES} />}
      <Selection />
      {overview.undrawn > 0 && (
        <p class="footnote">
          Not drawn: {counted(overview.undrawn, "range")}, nested too deep or overlapping too many
          others. The table counts them.
        </p>
      )}
    </Panel>
  );
}
