import { type Binding, direction } from "../widgets/keys";
import { toggleAll, toggleThread } from "./lanes";
import { goToOccurrence, stepAcrossRows, stepAlongRow } from "./navigation";
import { highlight, pan, selected, spanOf, whole, zoom, zoomTo } from "./state";

function zoomToSelection(): void {
  const span = selected.value ? spanOf(selected.value) : highlight.value?.moment;
  if (span) zoomTo(span);
}

/** These work wherever the focus is. */
export const timelineKeys: Binding[] = [
  { keys: ["w", "+", "="], does: "Zoom in", run: () => zoom(2) },
  { keys: ["s", "-"], does: "Zoom out", run: () => zoom(1 / 2) },
  { keys: ["a", "d"], does: "Pan", run: (key) => pan(direction(key) / 4) },
  { keys: ["0"], does: "Show the whole run", run: () => zoomTo(whole) },
  { keys: ["f"], does: "Zoom to the selection", run: zoomToSelection },
  {
    keys: ["p", "n"],
    does: "Previous or next range of the name",
    run: (key) => void goToOccurrence(direction(key)),
  },
  { keys: ["c"], does: "Fold or unfold all threads", run: toggleAll },
];

export const laneKeys: Binding[] = [
  {
    keys: ["ArrowLeft", "ArrowRight"],
    does: "Select along the row",
    run: (key) => void stepAlongRow(direction(key)),
  },
  {
    keys: ["ArrowUp", "ArrowDown"],
    does: "Select in the row above or below",
    run: (key) => stepAcrossRows(direction(key)),
  },
  {
    keys: ["x"],
    does: "Fold or unfold the selected thread",
    run: () => selected.value && toggleThread(selected.value.thread),
  },
];
