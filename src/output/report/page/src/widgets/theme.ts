import { computed, effect, signal } from "@preact/signals";
import type { Name, Tone } from "../data";
import { placeOf } from "../model/names";
import { overview } from "../model/overview";

const system = matchMedia("(prefers-color-scheme: dark)");
export const dark = signal(system.matches);
system.addEventListener("change", () => (dark.value = system.matches));

export function toggleTheme(): void {
  dark.value = !dark.value;
}

function applyTheme(): void {
  document.documentElement.dataset.theme = dark.value ? "dark" : "light";
}
effect(applyTheme);

const FROM_CSS = ["panel", "stripe", "line", "text", "muted", "accent", "warn", "wait"] as const;
type Colors = Record<(typeof FROM_CSS)[number], string>;

/** For canvases, which cannot use the style sheet's variables. */
export const colors = computed(() => {
  applyTheme();
  const style = getComputedStyle(document.documentElement);
  const entries = FROM_CSS.map((name) => [name, style.getPropertyValue(`--${name}`)]);
  return Object.fromEntries(entries) as Colors;
});

export interface Paint {
  fill: string;
  ink: string;
}

function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) {
    value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  }
  return (value ^ (value >>> 15)) >>> 0;
}

function inkOn(color: string): string {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 140 ? "#000" : "#fff";
}

const HUES = 12;

/** A hash, so that colours mostly last from run to run. The largest places get a hue each. */
function assignHues(): (place: string) => number {
  const hues = new Map<string, number>();
  for (const name of overview.names) {
    const place = placeOf(name);
    if (hues.size === HUES) break;
    if (name.waits || name.color || hues.has(place)) continue;
    let hue = hash(place) % HUES;
    while ([...hues.values()].includes(hue)) hue = (hue + 5) % HUES;
    hues.set(place, hue);
  }
  return (place) => hues.get(place) ?? (hash(place) % HUES) + 0.5;
}

const hueOf = assignHues();

const TONES: Record<Exclude<Tone, "waiting">, { hue: number; chroma: number }> = {
  program: { hue: 70, chroma: 0.1 },
  python: { hue: 150, chroma: 0.09 },
  runtime: { hue: 310, chroma: 0.07 },
  system: { hue: 240, chroma: 0.04 },
  running: { hue: 165, chroma: 0.1 },
  spinning: { hue: 95, chroma: 0.11 },
  ready: { hue: 25, chroma: 0.15 },
  io: { hue: 250, chroma: 0.11 },
  lock: { hue: 320, chroma: 0.12 },
};

function choosePaint(name: Name, isDark: boolean, { wait, muted, text }: Colors): Paint {
  if (name.waits || name.tone === "waiting") return { fill: wait, ink: muted };
  if (name.tone) {
    // Neighbours differ in shade.
    const { hue, chroma } = TONES[name.tone];
    const lightness = (isDark ? 0.42 : 0.77) + (hash(name.text) % 5) * 0.02;
    return { fill: `oklch(${lightness} ${chroma} ${hue})`, ink: text };
  }
  if (name.color) return { fill: name.color, ink: inkOn(name.color) };
  // By place, so that an OpenMP region has one colour on all of its threads.
  const hue = hueOf(placeOf(name));
  const lightness = (isDark ? 0.45 : 0.77) + (Math.floor(hue) % 2) * 0.06;
  return { fill: `oklch(${lightness} 0.085 ${(360 * hue) / HUES})`, ink: text };
}

export const palette = computed(() => {
  const [isDark, theme] = [dark.value, colors.value];
  const chosen = new Map<Name, Paint>();
  return (name: Name): Paint => {
    let paint = chosen.get(name);
    if (!paint) chosen.set(name, (paint = choosePaint(name, isDark, theme)));
    return paint;
  };
});
