const UNITS = ["ns", "us", "ms", "s"];
const grouped = new Intl.NumberFormat("en-US");

function unitOf(ns: number): number {
  let unit = 0;
  while (unit + 1 < UNITS.length && ns >= 999.5 * 1000 ** unit) unit++;
  return unit;
}

/** Three digits, as the command prints them. */
export function duration(ns: number): string {
  const unit = unitOf(ns);
  const value = ns / 1000 ** unit;
  const decimals = unit === 0 || value >= 99.95 ? 0 : value < 9.995 ? 2 : 1;
  return `${value.toFixed(decimals)} ${UNITS[unit]}`;
}

/** With digits enough to tell apart two times that differ by `step`, in the unit of `largest`. */
export function moment(ns: number, step: number, largest = ns): string {
  const unit = unitOf(largest);
  const decimals = Math.max(0, 3 * unit - Math.floor(Math.log10(Math.max(step, 1))));
  return `${(ns / 1000 ** unit).toFixed(decimals)} ${UNITS[unit]}`;
}

export function percent(fraction: number): string {
  const value = 100 * fraction;
  if (value > 0 && value < 0.1) return "<0.1%";
  return `${value.toFixed(value > 0 && value < 9.95 ? 1 : 0)}%`;
}

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

export function bytes(amount: number): string {
  const unit = clamp(Math.floor(Math.log2(amount) / 10), 0, BYTE_UNITS.length - 1);
  const value = amount / 1024 ** unit;
  return `${value.toFixed(unit === 0 || value >= 99.95 ? 0 : 1)} ${BYTE_UNITS[unit]}`;
}

export const count = (amount: number): string => grouped.format(amount);

export function counted(amount: number, singular: string): string {
  const ending = singular.endsWith("s") ? "es" : "s";
  return `${count(amount)} ${singular}${amount === 1 ? "" : ending}`;
}

export const clamp = (value: number, low: number, high: number): number =>
  Math.max(low, Math.min(high, value));
