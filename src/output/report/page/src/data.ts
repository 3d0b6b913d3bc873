// What `furrow report` and `furrow view` give the page. Times are nanoseconds since the recording
// began, as `--from` takes them. Every string may hold anything that a user can type.

/** The JSON in `<script id="overview">`. */
export interface Overview {
  version: string;
  /** True under `furrow view`, where the server has more detail than the page was given. */
  served: boolean;
  run: Run;
  notices: Notice[];
  diagnosis: Diagnosis;
  /** For each finding, the name of the range with which its `where` ends, or "". */
  findings_about: string[];
  threads: Thread[];
  /** Boxes and frames refer to these by index. Those with `stats` come first, by self time. */
  names: Name[];
  /** How many names of ranges there are, with those that have no `stats` or are not listed. */
  all_names: number;
  flame: Frame[];
  /** Null if the trace has none, or the filter keeps none. */
  samples: Samples | null;
  /** In the rows of states, the least that `resolution_ns` is. */
  state_resolution_ns: number;
  /** Ranges that are nested too deep, or overlap too many others, to have a row. */
  undrawn: number;
  /** Null unless the trace has ranks that call MPI. */
  traffic: Traffic | null;
}

export interface Samples {
  count: number;
  states: State[];
  /** Markers first, and then the largest. */
  functions: SampledFunction[];
  all_functions: number;
  /** For each stack, that of its callers, which has a lower number. Stack 0 is empty. */
  callers: number[];
  /** For each stack, its last function, or -1 if that is not listed. */
  innermost: number[];
  /** The first is of all threads. Only the idle one has the waits of idle threads. */
  groups: ThreadGroup[];
}

export type State =
  | "running"
  | "spinning"
  | "ready"
  | "other"
  | "file"
  | "pipe"
  | "socket"
  | "lock"
  | "peers"
  | "sleep"
  | "child"
  | "device"
  | "terminal"
  | "stopped";

/** 64 * stack, plus 32 if the stack goes on into calls that are not listed, plus the state. */
export type Activity = number;

export interface ThreadGroup {
  kind: "all" | "idle" | "rank" | "thread";
  title: string;
  activities: Activity[];
  /** For each activity. */
  ns: number[];
}

export interface SampledFunction {
  name: string;
  module: string;
  file: string;
  language: "native" | "python";
  layer: "program" | "system" | "runtime" | "marker";
  /** These two are time on the CPU. All but the first include what it calls. */
  self_ns: number;
  total_ns: number;
  blocked_ns: number;
  ready_ns: number;
}

/** Neighbouring ranks share a band where there are too many to draw. */
export interface Traffic {
  ranks: number;
  ranks_per_band: number;
  sent: [from: number, to: number, messages: number, bytes: number][];
  /** For each band in turn, thousandths of equal periods of the run; -1 where none was recorded. */
  in_mpi: number[];
}

export interface Run {
  command: string;
  host: string;
  unix_time_ms: number;
  /** As in "Exited with status 0". */
  outcome: string;
  complete: boolean;
  /** The options that chose a part of the trace, or "". */
  filter: string;
  from_ns: number;
  to_ns: number;
  ranges: number;
  marks: number;
  unfinished: number;
}

export interface Notice {
  severity: "info" | "warning" | "misuse" | "dropped" | "damage";
  text: string;
}

export interface Thread {
  pid: number;
  tid: number;
  name: string;
  process: string;
  /** Unlike `pid`, it differs from those of other nodes. */
  process_id: number;
  rank?: number;
  /** For a track of a device, whose `tid` is made up: the two parts of its name. */
  on_device?: { device: string; track: string };
  /** Rows from 0 are the depths of nesting. Then come start/stop ranges, marks and states. */
  depth_rows: number;
  span_rows: number;
  mark_rows: number;
  state_rows: number;
  /** It has no events, and only stands by, as a launcher or a library's helper does. */
  idle?: true;
}

export interface Name {
  text: string;
  domain: string;
  scope?: string;
  /** As "#rrggbb", where the program chose one. */
  color?: string;
  /** A thread in this range waits, and does no work. */
  waits?: true;
  /** It is a call of MPI, or a mark inside one. */
  mpi?: true;
  /** For what is named after an address in the program. */
  place?: Parts;
  stats?: Stats;
  /** The rest are only in the names that the page makes of samples. */
  tone?: Tone;
  code?: SampledFunction;
  state?: State;
}

/** A kind of code or of state, which has a colour. */
export type Tone =
  | "program"
  | "python"
  | "runtime"
  | "system"
  | "running"
  | "spinning"
  | "ready"
  | "io"
  | "lock"
  | "waiting";

/** The pieces of "loop @ Solver::step (solver.cpp:42)". With no function, the source is subject. */
export interface Parts {
  construct: string;
  subject: string;
  source: string;
}

export interface Stats {
  count: number;
  total_ns: number;
  self_ns: number;
  min_ns: number;
  max_ns: number;
  mean_ns: number;
  p50_ns: number;
  p99_ns: number;
  unfinished: number;
  /** How many the times are summed over. */
  threads: number;
  /** Counts of durations in bins of equal ratio from `min_ns + 1` to `max_ns + 1`. */
  histogram: number[];
  longest?: { thread: number; start_ns: number };
}

/** A path of names, summed over threads. Frames come in pre-order. A name of -1 is not listed. */
export type Frame = [depth: number, name: number, count: number, total_ns: number];

/** The output of `furrow diagnose --format json`, which docs/diagnosing.md describes. */
export interface Diagnosis {
  complete: boolean;
  duration_ns: number;
  efficiency: Efficiency & { basis: "runtime" | "devices" | "ranks" | "ranges" | "none" };
  /** Longest first. */
  regions: (Efficiency & { name: string; count: number; total_ns: number })[];
  devices: Device[];
  /** Of all devices, longest first. The second is empty if no operator launched any. */
  kernels_by_kind: KernelGroup[];
  kernels_by_operator: KernelGroup[];
  /** Largest first. */
  findings: Finding[];
  job: Job | null;
  step: Step | null;
  /** Null unless a thread was sampled at work. Each list has the hottest first. */
  hottest: { functions: HotSpot[]; lines: HotSpot[] } | null;
  /** Null for an imported trace. */
  overhead: Overhead | null;
  /** Sentences on what limits this diagnosis. */
  caveats: string[];
  /** Each says what could not be judged, and what to do about it. */
  unjudged: string[];
  /** Null if there are findings. */
  verdict: Verdict | null;
}

/** The parts of the time from its first work to its last. */
export interface Device {
  name: string;
  pid: number;
  rank?: number;
  total_ns: number;
  /** The sum of the next three. */
  busy_ns: number;
  computing_ns: number;
  exposed_communication_ns: number;
  copy_ns: number;
  idle_by_cause: {
    host_late_ns: number;
    synchronizing_ns: number;
    other_stream_ns: number;
    rest_ns: number;
  };
}

export interface KernelGroup {
  /** Empty for kernels that no operator launched. */
  name: string;
  count: number;
  total_ns: number;
  /** Of all kernels' time. */
  share: number;
}

export interface HotSpot {
  function: string;
  module: string;
  /** Of a line, as "solver.cpp:42", or "". */
  source: string;
  cpu_ns: number;
  share: number;
}

export interface Verdict {
  title: string;
  reason: string;
  /** All waiting was judged, and little time is lost. */
  clean: boolean;
}

/** Fractions. */
export interface Factors {
  parallel: number;
  load_balance: number;
  communication: number;
}

export interface Efficiency extends Factors {
  threads: number;
  /** These three are there for an MPI job, where each factor is the product of two. */
  ranks?: number;
  process?: Factors;
  thread?: Factors;
}

/** Both are null where the trace has only MPI's calls. */
export interface Job {
  messages: {
    matched: number;
    unmatched: number;
    out_of_order: number;
    bytes_sent: number;
    bytes_received: number;
  } | null;
  collectives: { whole: number; partial: number } | null;
}

export interface Finding {
  kind: string;
  title: string;
  /** The text of a name, or a phrase such as "after NAME". */
  where: string;
  /** As "solver.cpp:42", or "". */
  source: string;
  /** The annotation around it, or "". */
  within: string;
  /** The program's function that is to blame, and its line if one stands out. */
  function: string | null;
  function_source: string;
  /** Of those in a deadlock, innermost first. */
  stacks: { who: string; frames: { function: string; module: string; source: string }[] }[];
  /** Those to blame, worst first. */
  ranks: number[];
  lost_ns: number;
  /** Of the run's time. */
  share: number;
  evidence: string[];
  /** Another cause that the trace cannot rule out, or "". */
  doubt: string;
  advice: string;
  /** Its worst moment. */
  example: { pid: number; tid: number; start_ns: number; end_ns: number };
}

export interface Step {
  /** A step lasts from one start of this range to the next, unless it is `marked`. */
  name: string;
  /** By a profiler, which gives each its number and its end. */
  marked: boolean;
  pid: number;
  tid: number;
  count: number;
  median_ns: number;
  /** Sentences on outliers and drift. */
  remarks: string[];
  /** Slowest first. Steps count from 1. */
  outliers: { index: number; start_ns: number; duration_ns: number }[];
  drift: { first_ns: number; last_ns: number; change: number } | null;
  /** Each point covers `count` steps from `index`. */
  series: {
    index: number;
    count: number;
    start_ns: number;
    mean_ns: number;
    max_ns: number;
    /** Of `mean_ns`, for training steps. */
    parts?: StepParts;
  }[];
  training: Training | null;
}

export type StepParts = Record<
  `${"data" | "forward" | "backward" | "communication" | "optimizer" | "device_wait" | "other"}_ns`,
  number
>;

export interface StepGroup {
  count: number;
  total_ns: number;
  parts: StepParts;
}

export interface Training {
  /** The step's range is an optimizer's, which ends it. */
  ended_by_name: boolean;
  steady: StepGroup;
  warm_up: StepGroup;
  recompiling: StepGroup;
}

export interface Overhead {
  events: number;
  /** An estimate, summed over threads. It includes the next two. */
  recording_ns: number;
  processes_ns: number;
  launch_ns: number;
  waiting_ns: number;
  collector_ns: number | null;
  /** Of the run's time, on the thread that paid most. */
  share: number;
}

/**
 * Boxes are bytes: base64 in `<script id="boxes">`, and the answer to
 * `GET boxes?from=NS&to=NS&pixels=N&threads=I,J` (relative to the page, whose path holds the token).
 * The answer has each box of those threads that touches that time.
 *
 * Every number is an unsigned LEB128 below 2^53.
 *
 *     boxes: resolution_ns, count of extra names, each extra name, count of rows, each row
 *     extra name: count of bytes, and a Name as JSON. It is numbered on from `Overview.names`.
 *     row: thread, row, count of boxes, each box
 *     box: start less the previous box's end (or 0), duration, name + 1, 2 * count + unfinished,
 *          and, if count > 1, busy_ns
 *
 * In a row of states, a box has an Activity in the place of `name + 1`.
 *
 * A row's boxes are in order and do not overlap. One with a count above 1 is an aggregate of ranges
 * shorter than `resolution_ns`, and bears the name of one of them, chosen in proportion to time.
 */
export interface Row {
  thread: number;
  row: number;
  start: Float64Array;
  end: Float64Array;
  name: Int32Array;
  count: Float64Array;
  busy: Float64Array;
  unfinished: Uint8Array;
}
