import type { Name } from "../data";
import { overview } from "./overview";

const UNLISTED: Name = { text: "(name not listed)", domain: "", color: "#8c97a8" };
const names = [...overview.names];
const extras = new Map<string, number>();

export const nameAt = (index: number): Name => (index < 0 ? UNLISTED : names[index]);

/** Each set of boxes numbers its extra names afresh. This gives a number that lasts. */
export function adopt(name: Name): number {
  const key = [name.domain, name.scope, name.text].join("\n");
  const index = extras.get(key) ?? names.push(name) - 1;
  extras.set(key, index);
  return index;
}

/** The pieces of "loop @ Solver::step (solver.cpp:42)". Any other name is all subject. */
export interface Parts {
  construct: string;
  subject: string;
  source: string;
}

export function partsOf(text: string): Parts {
  const at = text.indexOf(" @ ");
  if (at < 0) return { construct: "", subject: text || "(empty name)", source: "" };
  const place = text.slice(at + 3);
  const source = / \(([^()]+(?::\d+|\+0x[\da-f]+))\)$/.exec(place);
  return {
    construct: text.slice(0, at),
    subject: place.slice(0, source?.index),
    source: source?.[1] ?? "",
  };
}

/** What follows the "@", which the ranges of one OpenMP construct have in common. */
export function placeOf(text: string): string {
  const at = text.indexOf(" @ ");
  return at < 0 ? text : text.slice(at + 3);
}

function withoutTemplateArguments(symbol: string): string {
  const shorter = symbol.replace(/<[^<>]*>/g, "");
  return shorter === symbol ? symbol : withoutTemplateArguments(shorter);
}

/** Ever shorter ways to write a name. */
export function spellings({ text, waits }: Name): string[] {
  const { construct, subject } = partsOf(text);
  if (!construct) return [subject];
  const scopes = withoutTemplateArguments(subject).split("::");
  const method = scopes.slice(-2).join("::");
  const shortest = waits ? [construct] : [method, ...scopes.slice(-1)];
  return [text, `${construct} @ ${method}`, ...shortest];
}

/** The names that a finding or a region is about. `where` is a name, or a word and a name. */
export function namesAround(where: string): Set<number> {
  for (const place of [where, where.slice(where.indexOf(" ") + 1)].map(placeOf)) {
    const found = names.flatMap(({ text }, index) => (placeOf(text) === place ? index : []));
    if (found.length > 0) return new Set(found);
  }
  return new Set();
}
