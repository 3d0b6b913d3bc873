/** One list of these serves both to handle the keys and to explain them. */
export interface Binding {
  /** As in `KeyboardEvent.key`, with letters in lower case. */
  keys: string[];
  does: string;
  /** Is told which of `keys` was pressed. */
  run: (which: number) => void;
}

export function dispatch(bindings: Binding[], event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const binding = bindings.find(({ keys }) => keys.includes(key));
  if (!binding) return;
  event.preventDefault();
  binding.run(binding.keys.indexOf(key));
}

/** For a pair of keys, of which the first goes back and the second forward. */
export const direction = (which: number): -1 | 1 => (which % 2 === 0 ? -1 : 1);
