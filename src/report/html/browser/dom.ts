import type { Markup } from '../markup.js';

/** An element that the report always has. */
export function one<E extends Element>(root: ParentNode, selector: string, type: new () => E): E {
  const element = root.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`The report has no ${selector}.`);
}

export function all<E extends Element>(root: ParentNode, selector: string, type: new () => E): E[] {
  return [...root.querySelectorAll(selector)].filter((element): element is E => element instanceof type);
}

export function fill(element: Element, content: Markup): void {
  element.innerHTML = content.html;
}

export function figure(amount: number): string {
  return amount.toLocaleString('en-US');
}
