import { render } from "preact";
import { diagnosis, overview, run } from "./model/overview";
import { hasSamples } from "./model/samples";
import { Devices } from "./sections/devices";
import { Efficiency, Regions } from "./sections/efficiency";
import { Findings } from "./sections/findings";
import { Flame, flameKeys } from "./sections/flame";
import { Functions, hasFunctions } from "./sections/functions";
import { Header } from "./sections/header";
import { Help, helpIsOpen, openHelp } from "./sections/help";
import { Ranges } from "./sections/ranges";
import { hasRanks, Ranks } from "./sections/ranks";
import { chosen, Stacks } from "./sections/stacks";
import { hasSteps, stepKeys, Steps } from "./sections/steps";
import { laneKeys, timelineKeys } from "./timeline/bindings";
import { followView } from "./timeline/detail";
import { dismiss } from "./timeline/state";
import { Timeline } from "./timeline/timeline";
import { cellKeys } from "./widgets/cell_grid";
import { type Binding, dispatch } from "./widgets/keys";
import { dark, toggleTheme } from "./widgets/theme";
import { Tooltip } from "./widgets/tooltip";

function Answers() {
  return (
    <>
      <Findings />
      <Efficiency />
    </>
  );
}

const SECTIONS = [
  { id: "findings", title: "Findings", Body: Answers, present: true },
  { id: "regions", title: "Regions", Body: Regions, present: diagnosis.regions.length > 0 },
  { id: "devices", title: "Devices", Body: Devices, present: diagnosis.devices.length > 0 },
  { id: "ranks", title: "Ranks", Body: Ranks, present: hasRanks },
  { id: "timeline", title: "Timeline", Body: Timeline, present: true },
  { id: "steps", title: "Steps", Body: Steps, present: hasSteps },
  { id: "stacks", title: "Stacks", Body: Stacks, present: hasSamples },
  { id: "functions", title: "Functions", Body: Functions, present: hasFunctions },
  { id: "flame", title: "Nesting", Body: Flame, present: overview.flame.length > 0 },
  { id: "ranges", title: "Ranges", Body: Ranges, present: overview.names.length > 0 },
].filter(({ present }) => present);

function goTo(id: string): void {
  const section = document.getElementById(id);
  section?.scrollIntoView();
  const control = section?.querySelector<HTMLElement>("[role=application]") ?? section;
  control?.focus({ preventScroll: true });
}

/** That of the section with the focus, or else of the last table. */
function goToSearch(): void {
  const searches = [...document.querySelectorAll<HTMLElement>("[type=search]")];
  const section = document.activeElement?.closest("section");
  (searches.find((it) => section?.contains(it)) ?? searches.at(-1))?.focus();
}

const pageKeys: Binding[] = [
  {
    keys: SECTIONS.slice(0, 9).map((_, index) => `${index + 1}`),
    does: "Go to a section",
    run: (key) => goTo(SECTIONS[key].id),
  },
  { keys: ["/"], does: "Search names", run: goToSearch },
  {
    keys: ["Escape"],
    does: "Clear the selection, and go back",
    run: () => {
      chosen.value = null;
      dismiss();
    },
  },
  { keys: ["t"], does: "Light or dark theme", run: toggleTheme },
  { keys: ["?"], does: "This help", run: openHelp },
];

const KEY_GROUPS = {
  Page: pageKeys,
  Timeline: timelineKeys,
  "With the focus on the timeline": laneKeys,
  ...(hasRanks && { "On the ranks": cellKeys() }),
  "On the steps": stepKeys,
  "On a flame graph": flameKeys,
};

function onKeyDown(event: KeyboardEvent): void {
  const { target } = event;
  if (helpIsOpen() || target instanceof HTMLSelectElement) return;
  if (!(target instanceof HTMLInputElement && target.type === "search"))
    dispatch([...pageKeys, ...timelineKeys], event);
  else if (event.key === "Escape" && !target.value) target.blur();
}

function TopBar() {
  return (
    <div class="top-bar">
      <span class="brand">Furrow</span>
      <nav aria-label="Sections">
        {SECTIONS.map(({ id, title }) => (
          <button key={id} onClick={() => goTo(id)}>
            {title}
          </button>
        ))}
      </nav>
      <button onClick={toggleTheme} aria-label="Switch theme">
        {dark.value ? "Light" : "Dark"}
      </button>
      <button onClick={openHelp}>Keys</button>
    </div>
  );
}

function App() {
  return (
    <>
      <TopBar />
      <main>
        <Header />
        {SECTIONS.map(({ id, Body }) => (
          <Body key={id} />
        ))}
        <footer class="muted">Made by Furrow {overview.version}</footer>
      </main>
      <Help groups={KEY_GROUPS} />
      <Tooltip />
    </>
  );
}

export function start(container: HTMLElement): void {
  document.title = `${run.command.slice(0, 80)} · Furrow`;
  render(<App />, container);
  addEventListener("keydown", onKeyDown);
  followView();
}
