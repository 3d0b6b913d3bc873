// Users' strings, made fit to show. All data passes through here once, as it is parsed.

const LONGEST = 2000;
const UNSEEN = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
const TOWERS_OF_ACCENTS = /(\p{M}{4})\p{M}+/gu;
const ESCAPES: Partial<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function escaped(character: string): string {
  return ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function printable(text: string): string {
  const kept = text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text;
  if (/^[ -~]*$/.test(kept)) return kept;
  return kept.replace(UNSEEN, escaped).replace(TOWERS_OF_ACCENTS, "$1");
}

function makePrintable(value: unknown): void {
  if (typeof value !== "object" || value === null) return;
  if (Array.isArray(value) && typeof value[0] === "number") return;
  const fields = value as Record<string, unknown>;
  for (const key in fields) {
    const field = fields[key];
    if (typeof field === "string") fields[key] = printable(field);
    else makePrintable(field);
  }
}

export function parsePrintable(json: string): unknown {
  const value: unknown = JSON.parse(json);
  makePrintable(value);
  return value;
}

/** The name of a function that has no symbol begins with its module already. */
export const moduleBeside = (name: string, module: string): string =>
  name.startsWith(`${module}+0x`) ? "" : module;
