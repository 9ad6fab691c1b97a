// One chart in the browser: its zoom, its cursor and its listings.
import { HOUR } from '../../../model/instant.js';
import { drawChart, drawLegend } from '../chart/draw.js';
import { shareOf } from '../chart/layout.js';
import { changeListing, changeTimes, differenceListing, readout, runListing } from '../chart/readout.js';
import { dayAfter, roundTime, stepOf } from '../chart/time.js';
import type { Chart, ChartPeriod, View } from '../chart/types.js';
import { markup } from '../markup.js';
import { all, figure, fill, one } from './dom.js';

/** The zone and the time that the reader has chosen for all charts. */
export interface Clock {
  zone: string;
  at: number;
  readonly moveTo: (time: number) => void;
}

const SHORTEST_VIEW = HOUR;
/** The least time that is shown on each side of a period that the chart zooms to. */
const MARGIN = 2 * HOUR;
/** In pixels: a shorter drag is a click, and a pointer this near to a change means that change. */
const SLOP = 5;
const ROWS_AT_A_TIME = 500;

const LISTINGS = { changes: changeListing, differences: differenceListing, runs: runListing };

const ZOOM_BUTTONS = [
  { name: 'earlier', sign: '‹', label: 'Earlier' },
  { name: 'later', sign: '›', label: 'Later' },
  { name: 'out', sign: '−', label: 'Zoom out' },
  { name: 'in', sign: '+', label: 'Zoom in' },
  { name: 'all', sign: 'All', label: 'Show all of the period' },
] as const;
type ZoomAction = (typeof ZOOM_BUTTONS)[number]['name'];

const ZOOM_KEYS: Partial<Record<string, ZoomAction>> = { '+': 'in', '=': 'in', '-': 'out', '0': 'all' };

export class ChartPanel {
  readonly #root: HTMLElement;
  readonly #chart: Chart;
  readonly #clock: Clock;
  readonly #area: HTMLElement;
  readonly #changes: readonly number[];
  #view: View;

  constructor(root: HTMLElement, chart: Chart, clock: Clock, firstWidth?: number) {
    this.#root = root;
    this.#chart = chart;
    this.#clock = clock;
    this.#area = one(root, '.chart', HTMLElement);
    this.#changes = changeTimes(chart);
    this.#view = { from: chart.from, until: chart.until, zone: clock.zone, width: 1 };

    this.#addZoomButtons();
    this.#followKeys();
    this.#followPointer();
    for (const listing of all(root, '.listing', HTMLDetailsElement))
      listing.addEventListener('toggle', () => {
        this.#fillListing(listing);
      });
    this.draw(firstWidth);
    new ResizeObserver(() => {
      const { width } = this.#plotBox();
      // Drawing can change the height, which an observer must not do in its own turn.
      if (width > 0 && width !== this.#view.width)
        requestAnimationFrame(() => {
          this.draw();
        });
    }).observe(this.#area);
  }

  /** Follows a change of the chosen zone or time. */
  refresh(): void {
    const { at, zone } = this.#clock;
    const { from, until } = this.#view;
    if (zone !== this.#view.zone) {
      this.#view = { ...this.#view, zone };
      for (const listing of all(this.#root, '.listing', HTMLDetailsElement)) this.#fillListing(listing);
      this.draw();
    } else if (at < from || at > until) this.#show(at - (until - from) / 2, until - from);
    else this.#point(at);
  }

  zoomTo({ from, until }: ChartPeriod): void {
    const margin = Math.max(MARGIN, (until - from) / 4);
    this.#show(from - margin, until - from + 2 * margin);
  }

  /** Measuring makes the browser lay the page out, so a caller that draws many charts gives the width. */
  draw(width = this.#plotBox().width || this.#area.clientWidth || 1): void {
    this.#view = { ...this.#view, width };
    const [chart, view] = [this.#chart, this.#view];
    fill(this.#area, drawChart(chart, view));
    fill(one(this.#root, '.legend', HTMLElement), drawLegend(chart, view));
    const [isFirst, isLast] = [view.from <= chart.from, view.until >= chart.until];
    const isSpent: Record<string, boolean> = {
      earlier: isFirst,
      later: isLast,
      in: view.until - view.from <= SHORTEST_VIEW,
    };
    // A disabled button would drop the keyboard's focus.
    for (const button of all(this.#root, '.zoom button', HTMLButtonElement))
      button.setAttribute('aria-disabled', String(isSpent[button.name] ?? (isFirst && isLast)));
    this.#point(this.#clock.at);
  }

  #plotBox(): DOMRect {
    return this.#area.querySelector('.plot')?.getBoundingClientRect() ?? new DOMRect();
  }

  /** Puts the cursor and the readout on a time. */
  #point(time: number): void {
    const { from, until, zone } = this.#view;
    const words = one(this.#root, '.readout', HTMLElement);
    fill(words, readout(this.#chart, time, zone));
    this.#area.style.setProperty('--cursor', String(shareOf(time, this.#view)));
    this.#area.classList.toggle('has-cursor', time >= from && time <= until);
    this.#area.setAttribute('aria-valuenow', String(Math.round(100 * shareOf(time, this.#chart))));
    this.#area.setAttribute('aria-valuetext', words.textContent.replace(/\s+/g, ' ').trim());
  }

  /** Shows as much of this period as the chart has. */
  #show(start: number, wanted: number): void {
    const whole = this.#chart;
    const length = Math.min(whole.until - whole.from, Math.max(SHORTEST_VIEW, wanted));
    const from = Math.max(whole.from, Math.min(start, whole.until - length));
    this.#view = { ...this.#view, from, until: from + length };
    this.draw();
  }

  /** Zooming keeps to the cursor if it is in view, and else to the middle. */
  #zoom(action: ZoomAction): void {
    const { from, until } = this.#view;
    const length = until - from;
    const { at } = this.#clock;
    const centre = at >= from && at <= until ? at : from + length / 2;
    const periods: Record<ZoomAction, [start: number, length: number]> = {
      earlier: [from - length / 2, length],
      later: [from + length / 2, length],
      out: [centre - length, length * 2],
      in: [centre - length / 4, length / 2],
      all: [from, Infinity],
    };
    this.#show(...periods[action]);
  }

  #addZoomButtons(): void {
    for (const { name, sign, label } of ZOOM_BUTTONS) {
      const button = Object.assign(document.createElement('button'), {
        name,
        textContent: sign,
        title: label,
      });
      button.setAttribute('aria-label', label);
      button.addEventListener('click', () => {
        this.#zoom(name);
      });
      one(this.#root, '.zoom', HTMLElement).append(button);
    }
  }

  #followKeys(): void {
    const area = this.#area;
    area.tabIndex = 0;
    area.setAttribute('role', 'slider');
    area.setAttribute('aria-label', `Sizes of ${this.#chart.title} over time`);
    area.setAttribute('aria-describedby', 'chart-help');
    area.addEventListener('keydown', (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const [zoom, time] = [ZOOM_KEYS[event.key], this.#timeAfterKey(event)];
      if (zoom) this.#zoom(zoom);
      else if (time !== undefined) this.#clock.moveTo(time);
      else return;
      event.preventDefault();
    });
  }

  #timeAfterKey({ key, shiftKey }: KeyboardEvent): number | undefined {
    const { at, zone } = this.#clock;
    const times: Partial<Record<string, number>> = {
      ArrowRight: shiftKey ? dayAfter(at, 1, zone) : roundTime(at + HOUR, HOUR, zone, Math.floor),
      ArrowLeft: shiftKey ? dayAfter(at, -1, zone) : roundTime(at - HOUR, HOUR, zone, Math.ceil),
      ArrowUp: this.#changes.findLast((time) => time < at) ?? this.#chart.from,
      ArrowDown: this.#changes.find((time) => time > at) ?? at,
      Home: this.#chart.from,
      End: this.#chart.until,
    };
    return times[key];
  }

  /** A mouse reads as it hovers, and zooms as it drags. A finger reads as it drags. */
  #followPointer(): void {
    const area = this.#area;
    let press: { readonly x: number; readonly time: number } | null = null;
    const dragged = (event: PointerEvent): ChartPeriod | null => {
      if (!press || event.pointerType !== 'mouse' || Math.abs(event.clientX - press.x) < SLOP) return null;
      const ends = [press.time, this.#timeUnder(event)];
      return { from: Math.min(...ends), until: Math.max(...ends) };
    };
    const shade = (period: ChartPeriod | null): void => {
      for (const end of ['from', 'until'] as const)
        area.style.setProperty(`--${end}`, String(period ? shareOf(period[end], this.#view) : 0));
    };
    const release = (): void => {
      press = null;
      shade(null);
      this.#point(this.#clock.at);
    };

    area.addEventListener('pointerdown', (event) => {
      if (event.button !== 0 || event.clientX < this.#plotBox().left) return;
      press = { x: event.clientX, time: this.#timeUnder(event) };
      area.setPointerCapture(event.pointerId);
    });
    area.addEventListener('pointermove', (event) => {
      const isOverNames = !press && event.clientX < this.#plotBox().left;
      this.#point(isOverNames ? this.#clock.at : this.#timeUnder(event));
      shade(dragged(event));
    });
    area.addEventListener('pointerup', (event) => {
      const period = dragged(event);
      if (period) this.#show(period.from, period.until - period.from);
      else if (press) this.#clock.moveTo(this.#timeUnder(event));
      release();
    });
    area.addEventListener('pointercancel', release);
    area.addEventListener('pointerleave', release);
  }

  /** The change that the pointer is at, else the nearest round time. */
  #timeUnder({ clientX }: PointerEvent): number {
    const { from, until, zone } = this.#view;
    const { left, width } = this.#plotBox();
    const perPixel = (until - from) / width;
    const exact = from + (clientX - left) * perPixel;
    const [change] = this.#changes
      .filter((time) => Math.abs(time - exact) <= (SLOP / 2) * perPixel)
      .sort((a, b) => Math.abs(a - exact) - Math.abs(b - exact));
    return Math.min(until, Math.max(from, change ?? roundTime(exact, stepOf(this.#view, 2), zone)));
  }

  #fillListing(details: HTMLDetailsElement): void {
    if (!details.open) return;
    const listing = LISTINGS[details.dataset.listing as keyof typeof LISTINGS];
    const { heads, rows } = listing(this.#chart, this.#clock.zone);
    const box = one(details, '.scroll', HTMLElement);
    fill(
      box,
      markup`<table><thead><tr>${heads.map((head) => markup`<th scope="col">${head}</th>`)}</tr></thead><tbody></tbody></table><button class="more" type="button"></button>`,
    );
    const [body, more] = [one(box, 'tbody', HTMLTableSectionElement), one(box, 'button', HTMLButtonElement)];
    const extend = (): void => {
      const next = rows.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME);
      body.insertAdjacentHTML('beforeend', markup`${next.map((row) => row())}`.html);
      more.hidden = body.rows.length === rows.length;
      more.textContent = `Show more (${figure(rows.length - body.rows.length)} left)`;
    };
    more.addEventListener('click', extend);
    extend();
  }
}
