// The sampled stacks of some threads, as the tree that a flame graph draws.

import type { Name, State, ThreadGroup } from "../data";
import { innermostOf, isOnCpu, isProgram, marker, partsOfActivity } from "./samples";
import { samples, SMALLER_CALLS, STATES } from "./samples";

export interface Call {
  name: Name;
  total: number;
  spinning: number;
  depth: number;
  parent?: Call;
  /** Largest first. */
  children: Call[];
}

export const MEASURES = {
  CPU: isOnCpu,
  Blocked: (state: State) => !isOnCpu(state) && state !== "ready",
  Ready: (state: State) => state === "ready",
  "All time": () => true,
};
export type Measure = keyof typeof MEASURES;

/** Time off the CPU has its state as a last frame. */
const stateFrames = new Map(
  samples.states.map((state) => [state, { ...marker(`[${state}]`, STATES[state].tone), state }]),
);

/** The program's own frames, and those by which it enters other code. */
function isNearProgram(stack: number): boolean {
  const [name, caller] = [innermostOf(stack), innermostOf(samples.callers[stack])];
  return isProgram(name) || isProgram(caller) || name.code?.layer === "marker";
}

export function buildCalls(group: ThreadGroup, measure: Measure, onlyProgram: boolean): Call {
  const root: Call = { name: marker(group.title), total: 0, spinning: 0, depth: 0, children: [] };
  const callees = new Map<Call, Map<Name, Call>>();
  function child(parent: Call, name: Name): Call {
    const known = callees.get(parent) ?? new Map<Name, Call>();
    callees.set(parent, known);
    let call = known.get(name);
    if (!call) {
      call = { name, total: 0, spinning: 0, depth: parent.depth + 1, parent, children: [] };
      known.set(name, call);
      parent.children.push(call);
    }
    return call;
  }

  const ofStack = new Map([[0, root]]);
  function callOf(stack: number): Call {
    let call = ofStack.get(stack);
    if (!call) {
      call = callOf(samples.callers[stack]);
      if (!onlyProgram || isNearProgram(stack)) call = child(call, innermostOf(stack));
      ofStack.set(stack, call);
    }
    return call;
  }

  group.activities.forEach((activity, at) => {
    const { stack, goesOn, state } = partsOfActivity(activity);
    if (!MEASURES[measure](state)) return;
    let last = callOf(stack);
    if (goesOn) last = child(last, SMALLER_CALLS);
    if (last === root) last = child(root, innermostOf(stack));
    const stateFrame = stateFrames.get(state);
    if (stateFrame && !isOnCpu(state)) last = child(last, stateFrame);
    for (let call: Call | undefined = last; call; call = call.parent) {
      call.total += group.ns[at];
      if (state === "spinning") call.spinning += group.ns[at];
    }
  });
  for (const { children } of callees.keys()) children.sort((a, b) => b.total - a.total);
  return root;
}

/** The calls that pass a test, without those inside another that does. */
export function outermost(call: Call, wanted: (name: Name) => boolean): Call[] {
  if (call.parent && wanted(call.name)) return [call];
  return call.children.flatMap((child) => outermost(child, wanted));
}
