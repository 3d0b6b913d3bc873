// Sampled stacks and states, as the names that the rest of the page draws.

import type { Activity, Name, SampledFunction, Samples, State, Tone } from "../data";
import { overview } from "./overview";

const NONE: Samples = {
  count: 0,
  states: [],
  functions: [],
  all_functions: 0,
  callers: [],
  innermost: [],
  groups: [],
};
export const samples = overview.samples ?? NONE;
export const hasSamples = samples.count > 0;

export const STATES: Record<State, { words: string; tone: Tone }> = {
  running: { words: "Running", tone: "running" },
  spinning: { words: "Spinning: on its CPU, but only waiting", tone: "spinning" },
  ready: { words: "Ready, and kept off the CPU", tone: "ready" },
  other: { words: "Blocked", tone: "waiting" },
  file: { words: "Blocked on a file", tone: "io" },
  pipe: { words: "Blocked on a pipe", tone: "io" },
  socket: { words: "Blocked on a socket", tone: "io" },
  lock: { words: "Blocked on a lock", tone: "lock" },
  peers: { words: "Blocked on other threads or ranks", tone: "waiting" },
  sleep: { words: "Asleep", tone: "waiting" },
  child: { words: "Blocked on a child", tone: "waiting" },
  device: { words: "Blocked on a device", tone: "waiting" },
  terminal: { words: "Blocked on a terminal", tone: "io" },
  stopped: { words: "Stopped", tone: "waiting" },
};

export const isOnCpu = (state: State): boolean => state === "running" || state === "spinning";

export const marker = (text: string, tone: Tone = "waiting"): Name => ({ text, domain: "", tone });
const UNLISTED = marker("(name not listed)");
export const SMALLER_CALLS = marker("[smaller calls]");

function toneOf({ language, layer }: SampledFunction): Tone {
  if (layer === "marker") return "waiting";
  return language === "python" ? "python" : layer;
}

/** In the order of `samples.functions`. */
export const functionNames = samples.functions.map((code): Name => ({
  text: code.name,
  domain: code.module,
  tone: toneOf(code),
  code,
}));

export const innermostOf = (stack: number): Name =>
  functionNames[samples.innermost[stack]] ?? UNLISTED;

export const isProgram = (name: Name): boolean => name.code?.layer === "program";

export function partsOfActivity(activity: Activity) {
  return {
    stack: Math.floor(activity / 64),
    goesOn: (activity & 32) !== 0,
    state: samples.states[activity & 31],
  };
}

/** Innermost first. */
export function framesOf(activity: Activity): Name[] {
  const { stack, goesOn } = partsOfActivity(activity);
  const frames = goesOn ? [SMALLER_CALLS] : [];
  for (let at = stack; at !== 0; at = samples.callers[at]) frames.push(innermostOf(at));
  return frames;
}

/** Activities are numbered as names are, downwards from below -1. This goes either way. */
export const betweenNameAndActivity = (number: number): number => -2 - number;

const activityNames = new Map<Activity, Name>();

/** After the innermost function that is the program's. */
export function activityName(activity: Activity): Name {
  let name = activityNames.get(activity);
  if (name) return name;
  const { state } = partsOfActivity(activity);
  const frames = framesOf(activity);
  const subject = (
    frames.find(isProgram) ?? frames.find(({ code }) => code && code.layer !== "marker")
  )?.text;
  name = { text: subject ?? state, domain: "", tone: STATES[state].tone, state };
  if (subject && state !== "running") {
    name.text = `${state} @ ${subject}`;
    name.place = { construct: state, subject, source: "" };
  }
  activityNames.set(activity, name);
  return name;
}

/** Tells, for a name's number, whether it is an activity with such a function on its stack. */
export function inside(wanted: (name: Name) => boolean): (name: number) => boolean {
  const holds = new Uint8Array(samples.callers.length);
  for (let stack = 1; stack < holds.length; stack++) {
    holds[stack] = holds[samples.callers[stack]] || Number(wanted(innermostOf(stack)));
  }
  return (name) => name < -1 && holds[partsOfActivity(betweenNameAndActivity(name)).stack] > 0;
}
