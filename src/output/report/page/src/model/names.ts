import type { Name, Parts } from "../data";
import { overview } from "./overview";
import { activityName, betweenNameAndActivity } from "./samples";

const UNLISTED: Name = { text: "(name not listed)", domain: "", color: "#8c97a8" };
const names = [...overview.names];
const extras = new Map<string, number>();

/** Some of the numbers that `nameAt` takes. */
export type NameSet = Pick<Set<number>, "has">;

export function nameAt(index: number): Name {
  if (index < -1) return activityName(betweenNameAndActivity(index));
  return index < 0 ? UNLISTED : names[index];
}

/** Each set of boxes numbers its extra names afresh. This gives a number that lasts. */
export function adopt(name: Name): number {
  const key = [name.domain, name.scope, name.text].join("\n");
  const index = extras.get(key) ?? names.push(name) - 1;
  extras.set(key, index);
  return index;
}

/** A name with no place is all subject. */
export function partsOf({ text, place }: Name): Parts {
  return place ?? { construct: "", subject: text || "(empty name)", source: "" };
}

/** What the ranges of one OpenMP construct have in common. With no place, it is the name. */
export function placeOf({ text, place }: Name): string {
  if (!place) return text;
  return place.source ? `${place.subject} (${place.source})` : place.subject;
}

/** The name of the range that a phrase of the diagnosis is about, as "after NAME" is about NAME. */
function subjectOf(phrase: string): string {
  const finding = overview.diagnosis.findings.findIndex(({ where }) => where === phrase);
  return overview.findings_about[finding] || phrase;
}

/** A phrase gets the place of the range that it is about. */
export function asName(text: string): Name {
  const subject = subjectOf(text);
  const place = names.find((name) => name.text === subject && name.place)?.place;
  const before = text.slice(0, -subject.length);
  return { text, domain: "", place: place && { ...place, construct: before + place.construct } };
}

/** Python's `<module>` and `f.<locals>.g` have none. */
function withoutTemplateArguments(symbol: string): string {
  const shorter = symbol.replace(/(?<!^|\.)<[^<>]*>/g, "");
  return shorter === symbol ? symbol : withoutTemplateArguments(shorter);
}

/** A kernel's name can have a thousand letters, of which the first say least. */
function kernelSpellings(signature: string): string[] {
  const bare = withoutTemplateArguments(signature.replaceAll("(anonymous namespace)::", ""));
  const qualified = bare.replace(/^void |\(.*/g, "");
  return [signature, qualified, ...qualified.split("::").slice(-1)].filter(Boolean);
}

/** Ever shorter ways to write a name. */
export function spellings(name: Name): string[] {
  const { construct, subject } = partsOf(name);
  if (name.domain === "kernel" && !construct) return kernelSpellings(subject);
  if (!construct && !name.tone) return [subject];
  const scopes = withoutTemplateArguments(subject).split("::");
  const method = scopes.slice(-2).join("::");
  if (!construct) return [subject, method, ...scopes.slice(-1)].filter(Boolean);
  const shortest = name.waits || name.state ? [construct] : [method, ...scopes.slice(-1)];
  return [name.text, `${construct} @ ${method}`, ...shortest];
}

/** The names that a finding or a region is about. */
export function namesAround(where: string): Set<number> {
  const place = placeOf(asName(subjectOf(where)));
  return new Set(names.flatMap((name, index) => (placeOf(name) === place ? index : [])));
}
