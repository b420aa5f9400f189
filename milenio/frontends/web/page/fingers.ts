/** A touch chooses only what it began on, and only once that has been up long enough to be seen. */

/** A double tap is over by then, and nobody has yet read a new screen and aimed at it. */
const SETTLING_MS = 400;

let begunOn: Element | null = null;
let settling: number | undefined;

const controlAt = ({ target }: Event) => (target instanceof Element ? target.closest("button, a") : null);

/** Makes these elements, and the controls in them, take no touch for a moment. Keys still work. */
export function settle(...elements: HTMLElement[]): void {
  const mark = (value: string | null) => {
    for (const element of elements) element.ariaDisabled = value;
  };
  mark("true");
  clearTimeout(settling);
  settling = setTimeout(mark, SETTLING_MS, null);
}

function land(event: PointerEvent): void {
  const isEarly = event.target instanceof Element && event.target.closest("[aria-disabled=true]");
  begunOn = isEarly ? null : controlAt(event);
  if (isEarly) event.stopPropagation();
}

/** A browser clicks whatever is under a finger as it lifts. A click by a key or a screen reader has no detail. */
function lift(event: MouseEvent): void {
  const control = controlAt(event);
  if (!event.detail || !control || control === begunOn) return;
  event.preventDefault();
  event.stopPropagation();
}

window.addEventListener("pointerdown", land, { capture: true });
window.addEventListener("click", lift, { capture: true });
