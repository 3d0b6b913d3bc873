import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const GAP = 14;
const tip = signal<{ x: number; y: number; content: ComponentChildren } | null>(null);

export function hideTip(): void {
  tip.value = null;
}
addEventListener("scroll", hideTip, { capture: true, passive: true });
addEventListener("keydown", hideTip);

/** Empty content hides it. */
export function showTip(event: MouseEvent, content: ComponentChildren): void {
  tip.value = content ? { x: event.clientX, y: event.clientY, content } : null;
}

export function Tooltip() {
  const element = useRef<HTMLDivElement>(null);
  const shown = tip.value;
  useLayoutEffect(() => {
    if (!shown || !element.current) return;
    const { offsetWidth, offsetHeight, style } = element.current;
    const { clientWidth, clientHeight } = document.documentElement;
    const fitsBelow = shown.y + GAP + offsetHeight < clientHeight;
    style.left = `${Math.max(0, Math.min(shown.x + GAP, clientWidth - offsetWidth - 4))}px`;
    style.top = `${fitsBelow ? shown.y + GAP : shown.y - GAP - offsetHeight}px`;
  });
  return (
    shown && (
      <div class="tooltip" role="tooltip" ref={element}>
        {shown.content}
      </div>
    )
  );
}
