// Small things that several sections show.

import type { ComponentChildren } from "preact";
import type { Name, Tone } from "../data";
import { clamp } from "../model/format";
import { asName, partsOf } from "../model/names";
import { marker } from "../model/samples";
import { palette } from "./theme";

interface PanelProps {
  id: string;
  title: string;
  note?: ComponentChildren;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ id, title, note, tools, children }: PanelProps) {
  return (
    <section id={id} class="panel" aria-labelledby={`${id}-title`} tabIndex={-1}>
      <div class="panel-head">
        <h2 id={`${id}-title`}>{title}</h2>
        <div class="note">{note}</div>
        {tools && <div class="tools">{tools}</div>}
      </div>
      {children}
    </section>
  );
}

/** A name on one line, with the function standing out from the construct and the address. */
export function NameText({ text, name = asName(text) }: { text: string; name?: Name }) {
  const { construct, subject, source } = partsOf(name);
  return (
    <span class="name" title={text}>
      {construct && <bdi class="muted">{construct} @ </bdi>}
      <bdi>{subject}</bdi>
      {source && <bdi class="source"> {source}</bdi>}
    </span>
  );
}

/** One of Furrow's own sentences, in which backticks mark code. */
export function Sentence({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code>{part}</code> : part))}</>;
}

export function ColoredName({ name }: { name: Name }) {
  return (
    <span class="colored-name">
      <span class="swatch" style={{ background: palette.value(name).fill }} />
      <NameText text={name.text} name={name} />
    </span>
  );
}

/** What colours mean. The children go to its far end. */
export function Legend({
  of,
  children,
}: {
  of: Partial<Record<Tone, string>>;
  children?: ComponentChildren;
}) {
  return (
    <div class="tones">
      {Object.entries(of).map(([tone, text]) => (
        <ColoredName key={tone} name={marker(text, tone as Tone)} />
      ))}
      {children && <div class="tools">{children}</div>}
    </div>
  );
}

/** The headings of columns that hold meters. */
export const wideHeadings = (columns: readonly { title: string }[]) =>
  columns.map(({ title }) => (
    <th key={title} class="wide">
      {title}
    </th>
  ));

export function Meter({ fraction, warn }: { fraction: number; warn?: boolean }) {
  return (
    <span class={warn ? "meter warn" : "meter"} aria-hidden="true">
      <span style={{ width: `${100 * clamp(fraction, 0, 1)}%` }} />
    </span>
  );
}

/** Labelled values. Those that are empty or false are left out. */
export function Facts({ of }: { of: Record<string, string | false | undefined> }) {
  return (
    <dl class="facts">
      {Object.entries(of).map(
        ([term, value]) =>
          value && (
            <div key={term}>
              <dt>{term}</dt>
              <dd>
                <bdi>{value}</bdi>
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}
