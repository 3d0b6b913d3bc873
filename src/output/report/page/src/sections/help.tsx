import { createRef } from "preact";
import type { Binding } from "../widgets/keys";

const KEY_CAPS: Partial<Record<string, string>> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  " ": "Space",
};

const GESTURES = [
  { keys: ["Ctrl + wheel", "Pinch"], does: "Zoom" },
  { keys: ["Drag", "Shift + wheel"], does: "Pan" },
  { keys: ["Shift + drag"], does: "Zoom to a stretch" },
  { keys: ["Double-click"], does: "Zoom to a range" },
];

const dialog = createRef<HTMLDialogElement>();

export const openHelp = (): void => dialog.current?.showModal();
export const helpIsOpen = (): boolean => dialog.current?.open ?? false;

export function Help({ groups }: { groups: Record<string, Binding[]> }) {
  return (
    <dialog ref={dialog} aria-labelledby="help-title">
      <form class="panel-head" method="dialog">
        <h2 id="help-title">Keys and gestures</h2>
        <div class="note" />
        <button>Close</button>
      </form>
      <div class="key-groups">
        {Object.entries({ ...groups, "Pointer on the timeline": GESTURES }).map(([title, list]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {list.map(({ keys, does }) => (
                <div key={does}>
                  <dt>
                    {keys.map((key) => (
                      <kbd key={key}>
                        {KEY_CAPS[key] ?? (key.length > 1 ? key : key.toUpperCase())}
                      </kbd>
                    ))}
                  </dt>
                  <dd>{does}</dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </dialog>
  );
}
