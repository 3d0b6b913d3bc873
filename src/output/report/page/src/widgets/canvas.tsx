import { effect, signal, useSignal } from "@preact/signals";
import type { HTMLAttributes } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

export type Pen = CanvasRenderingContext2D;

export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

export const pixelRatio = signal(1);

function followPixelRatio(): void {
  pixelRatio.value = devicePixelRatio;
  const unchanged = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
  unchanged.addEventListener("change", followPixelRatio, { once: true });
}
followPixelRatio();

/** The nearest edge between the screen's own pixels. */
export const snap = (at: number): number => Math.round(at * pixelRatio.peek()) / pixelRatio.peek();

export function pointOf(event: MouseEvent): Point {
  const { left, top } = (event.currentTarget as Element).getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

interface Props extends HTMLAttributes<HTMLCanvasElement> {
  /** Runs again when the size changes, or a signal that it has read. It draws in CSS pixels. */
  draw: (pen: Pen, size: Size) => void;
  onMeasure?: (size: Size) => void;
}

/** A canvas that is sized by the style sheet. */
export function Canvas({ draw, onMeasure, ...attributes }: Props) {
  const element = useRef<HTMLCanvasElement>(null);
  const size = useSignal<Size>({ width: 0, height: 0 });

  useLayoutEffect(() => {
    const canvas = element.current;
    if (!canvas) return;
    const measure = () => {
      const { clientWidth: width, clientHeight: height } = canvas;
      if (width === size.peek().width && height === size.peek().height) return;
      onMeasure?.({ width, height });
      size.value = { width, height };
    };
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(canvas);
    return () => observer.disconnect();
  }, [size, onMeasure]);

  useLayoutEffect(
    () =>
      effect(() => {
        const pen = element.current?.getContext("2d");
        const [{ width, height }, ratio] = [size.value, pixelRatio.value];
        if (!pen || width === 0) return;
        const dots = { width: Math.round(width * ratio), height: Math.round(height * ratio) };
        if (pen.canvas.width === dots.width && pen.canvas.height === dots.height) pen.reset();
        else Object.assign(pen.canvas, dots);
        pen.scale(ratio, ratio);
        pen.font = `11px ${getComputedStyle(pen.canvas).fontFamily}`;
        pen.textRendering = "optimizeSpeed"; // No ligatures, which would make "0x1" a product.
        pen.textBaseline = "middle";
        draw(pen, size.value);
      }),
    [size, draw],
  );

  return <canvas ref={element} {...attributes} />;
}

const PADDING = 4;
export const NARROWEST_LABEL = 30;

/** Writes the first of `choices` that fits in a box, or else the beginning of the last. */
export function label(pen: Pen, choices: string[], x: number, middle: number, width: number): void {
  const room = width - 2 * PADDING;
  const fits = (text: string) => 3 * text.length < room && pen.measureText(text).width <= room;
  let text = choices.find(fits);
  if (text === undefined) {
    const letters = Array.from(choices[choices.length - 1].slice(0, Math.ceil(room / 4)));
    do {
      letters.length = Math.floor(letters.length * 0.9);
      text = `${letters.join("")}…`;
    } while (letters.length > 0 && !fits(text));
    if (letters.length < 2) return;
  }
  pen.fillText(text, x + PADDING, middle + 0.5);
}
