const LOCALE = "en-GB";

export const whole = (value: number) => Math.round(value).toLocaleString(LOCALE);

export const percent = (share: number, digits = 0) => `${(100 * share).toFixed(digits)}%`;

export const counted = (count: number, noun: string) =>
  `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const clamp = (value: number, least: number, most: number) =>
  Math.max(least, Math.min(most, value));

/** The largest magnitude, by which values are scaled to lie from -1 to 1. It is never 0. */
export const peakOf = (values: number[]) =>
  values.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;

export function signed(value: number): string {
  const rounded = Math.round(value);
  return `${rounded > 0 ? "+" : rounded < 0 ? "−" : ""}${whole(Math.abs(rounded))}`;
}

/** Three digits that matter. */
export function figure(value: number): string {
  if (value && Math.abs(value) < 1e-3) return value.toExponential(1);
  return Math.abs(value) >= 1000 ? whole(value) : String(Number(value.toPrecision(3)));
}

export const moment = (iso: string) =>
  new Date(iso).toLocaleString(LOCALE, { dateStyle: "medium", timeStyle: "short" });

export const listed = (names: string[]) => new Intl.ListFormat(LOCALE).format(names);
