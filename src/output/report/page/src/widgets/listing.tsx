// A table's search, order and pages.

import { computed, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import { count } from "../model/format";

const PAGE_SIZE = 20;

/** The test of whether a text has all words of a query, or null if that has none. */
export function searchFor(query: string): ((text: string) => boolean) | null {
  const words = query.toLowerCase().split(" ").filter(Boolean);
  if (words.length === 0) return null;
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

export function Search({ query, label }: { query: Signal<string>; label: string }) {
  return (
    <input
      type="search"
      placeholder={label}
      aria-label={label}
      value={query}
      onInput={(event) => (query.value = event.currentTarget.value)}
    />
  );
}

interface Options<Item, Column> {
  items: ReadonlySignal<Item[]>;
  keyOf: (item: Item, column: Column) => string | number;
  sortedBy: Column;
  /** These sort upwards at first, and the others downwards. */
  words: Column[];
}

export class Listing<Item, Column extends string> {
  private readonly order: Signal<{ column: Column; descending: boolean }>;
  private readonly page = signal(0);

  constructor(private readonly options: Options<Item, Column>) {
    this.order = signal({ column: options.sortedBy, descending: true });
    for (const cause of [options.items, this.order]) cause.subscribe(() => (this.page.value = 0));
  }

  private readonly sorted = computed(() => {
    const { column, descending } = this.order.value;
    return this.options.items.value
      .map((item) => ({ item, key: this.options.keyOf(item, column) }))
      .sort((a, b) => (descending ? -1 : 1) * (Number(a.key > b.key) - Number(a.key < b.key)))
      .map(({ item }) => item);
  });

  readonly shown = computed(() =>
    this.sorted.value.slice(this.page.value * PAGE_SIZE, (this.page.value + 1) * PAGE_SIZE),
  );

  readonly Heading = ({
    column,
    title,
    style,
  }: {
    column: Column;
    title: string;
    style?: string;
  }) => {
    const order = this.order.value;
    const active = order.column === column;
    const descending = active ? !order.descending : !this.options.words.includes(column);
    const sort = order.descending ? "descending" : "ascending";
    return (
      <th class={style} aria-sort={active ? sort : undefined}>
        <button class="plain" onClick={() => (this.order.value = { column, descending })}>
          {title}
        </button>
      </th>
    );
  };

  readonly Pager = () => {
    const { page } = this;
    const [first, all] = [page.value * PAGE_SIZE, this.sorted.value.length];
    const last = Math.min(first + PAGE_SIZE, all);
    return (
      <>
        <span class="muted" role="status">
          {all === 0 ? "No name matches" : `${count(first + 1)}–${count(last)} of ${count(all)}`}
        </span>
        <button aria-label="Previous page" disabled={first === 0} onClick={() => page.value--}>
          ‹
        </button>
        <button aria-label="Next page" disabled={last === all} onClick={() => page.value++}>
          ›
        </button>
      </>
    );
  };
}
