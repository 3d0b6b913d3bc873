import { useSignal } from "@preact/signals";
import type { Finding, Verdict } from "../data";
import { count, duration, percent } from "../model/format";
import { namesAround } from "../model/names";
import { diagnosis, threadOf } from "../model/overview";
import { functionNames, inside } from "../model/samples";
import { show, visitTimeline } from "../timeline/state";
import { Meter, NameText, Panel, Sentence } from "../widgets/pieces";
import { Hottest } from "./hottest";
import { showFunction } from "./stacks";

const SHOWN_AT_FIRST = 3;

function showFinding({ where, example, function: culprit }: Finding): void {
  const { start_ns: from, end_ns: to } = example;
  const moment = { from, to, thread: threadOf(example), caption: "worst moment" };
  const [ranges, isInCulprit] = [namesAround(where), inside(({ text }) => text === culprit)];
  const names = { has: (name: number) => ranges.has(name) || isInCulprit(name) };
  const isDrawn = ranges.size > 0 || functionNames.some(({ text }) => text === culprit);
  show({ title: where, names: isDrawn ? names : undefined, moment });
  visitTimeline();
}

function Culprit({ finding: { function: culprit, function_source } }: { finding: Finding }) {
  if (!culprit) return null;
  const name = functionNames.find(({ text }) => text === culprit);
  return (
    <p class="place">
      <span class="muted">Function</span>
      <button class="plain name" title={culprit} onClick={() => name && showFunction(name)}>
        <bdi>{culprit}</bdi>
      </button>
      <bdi class="source">{function_source}</bdi>
    </p>
  );
}

function ThreadStack({ who, frames }: Finding["stacks"][number]) {
  return (
    <details>
      <summary>
        Stack of <bdi>{who}</bdi>
      </summary>
      <ol class="stack">
        {frames.map((frame, at) => (
          <li key={at}>
            <bdi class="name">{frame.function}</bdi>
            <bdi class="source">{frame.source || frame.module}</bdi>
          </li>
        ))}
      </ol>
    </details>
  );
}

function FindingItem({ finding, rank }: { finding: Finding; rank: number }) {
  const { title, where, source, within, ranks, lost_ns, share, evidence, doubt, advice } = finding;
  const { function: culprit, function_source: line } = finding;
  // The function has a line of its own.
  const isFunction = where === (line ? `${culprit} (${line})` : culprit);
  return (
    <li class="finding">
      <span class="rank">{rank}</span>
      <div class="loss">
        <strong>{duration(lost_ns)}</strong>
        <Meter fraction={share} warn />
        <span class="muted">{percent(share)} of the run</span>
      </div>
      <div class="finding-text">
        <div class="finding-head">
          <h3>{title}</h3>
          <button onClick={() => showFinding(finding)}>Show on timeline</button>
        </div>
        <p class="place">
          {!isFunction && <NameText text={where} />}
          {source && !where.includes(source) && <bdi class="source">{source}</bdi>}
          {within && (
            <span class="muted">
              within <bdi>{within}</bdi>
            </span>
          )}
          {ranks.length > 0 && (
            <span class="muted">
              on {ranks.length === 1 ? `rank ${ranks.join()}` : `${count(ranks.length)} ranks`}
            </span>
          )}
        </p>
        <Culprit finding={finding} />
        <ul class="evidence">
          {evidence.map((sentence, index) => (
            <li key={index}>{sentence}</li>
          ))}
          {doubt && (
            <li>
              <strong>Unsure:</strong> <Sentence text={doubt} />
            </li>
          )}
        </ul>
        {finding.stacks.map((stack, at) => (
          <ThreadStack key={at} {...stack} />
        ))}
        <p class="advice">
          <Sentence text={advice} />
        </p>
      </div>
    </li>
  );
}

function NoFindings({ title, reason, clean }: Verdict) {
  return (
    <div class={clean ? "verdict healthy" : "verdict"}>
      <strong>{title}</strong>
      <p class="muted">
        <Sentence text={reason} />
      </p>
    </div>
  );
}

export function Findings() {
  const { findings, verdict, unjudged, caveats } = diagnosis;
  const showsAll = useSignal(false);
  const shown = showsAll.value ? findings : findings.slice(0, SHOWN_AT_FIRST);
  return (
    <Panel id="findings" title="Findings" note={findings.length > 0 && "Ranked by time lost"}>
      {verdict && <NoFindings {...verdict} />}
      <ol>
        {shown.map((finding, index) => (
          <FindingItem key={index} finding={finding} rank={index + 1} />
        ))}
      </ol>
      {findings.length > SHOWN_AT_FIRST && (
        <button class="more" onClick={() => (showsAll.value = !showsAll.value)}>
          {showsAll.value ? "Show fewer" : `Show all ${count(findings.length)} findings`}
        </button>
      )}
      <Hottest />
      {unjudged.map((sentence) => (
        <p key={sentence} class="footnote">
          <strong>Not judged:</strong> <Sentence text={sentence} />
        </p>
      ))}
      {caveats.map((sentence, index) => (
        <p key={index} class="footnote">
          <Sentence text={sentence} />
        </p>
      ))}
    </Panel>
  );
}
