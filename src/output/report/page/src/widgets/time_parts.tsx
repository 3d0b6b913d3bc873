import { sum } from "d3-array";
import { duration, percent } from "../model/format";

export interface TimePart {
  title: string;
  /** A class, which gives it its colour. */
  look: string;
  ns: number;
}

/** A bar of the parts that a time is made of, and their figures. */
export function TimeParts({ of }: { of: TimePart[] }) {
  const parts = of.filter(({ ns }) => ns > 0);
  const total = sum(parts, ({ ns }) => ns);
  return (
    <>
      <div class="time-bar" aria-hidden="true">
        {parts.map(({ title, look, ns }) => (
          <span key={look} class={look} style={{ flexGrow: ns }} title={title} />
        ))}
      </div>
      <ul class="time-parts">
        {parts.map(({ title, look, ns }) => (
          <li key={look} class="colored-name">
            <span class={`swatch ${look}`} />
            <span>{title}</span>
            <strong>{percent(ns / total)}</strong>
            <span class="muted">{duration(ns)}</span>
          </li>
        ))}
      </ul>
    </>
  );
}
