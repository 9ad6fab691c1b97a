// The zone and the time that all charts share.
import { toInstant } from '../../../model/instant.js';
import { findZone, timesAt } from '../../../schedule/zone.js';
import { zonedText } from '../../timeline/clock.js';
import { glance, isZero, levelAt } from '../chart/readout.js';
import { timeText, wallClock } from '../chart/time.js';
import type { Chart, ChartPeriod, ChartSeries } from '../chart/types.js';
import { markup, type Content, type Markup } from '../markup.js';
import { ChartPanel, type Clock } from './chart-panel.js';
import { saveChoices } from './choices.js';
import { all, figure, fill, one } from './dom.js';
import { zoneNames } from './iana.js';

const NAMED_AT_ZERO = 5;
const PRINTED_WIDTH = 480;

/** One group or target. A fleet has thousands, so its chart becomes interactive only when it is in view or used. */
class ChartRow {
  readonly chart: Chart;
  readonly #element: HTMLDetailsElement;
  readonly #clock: Clock;
  #panel: ChartPanel | undefined;
  #shown: string | undefined;

  constructor(element: HTMLDetailsElement, clock: Clock) {
    this.chart = JSON.parse(one(element, 'script', HTMLScriptElement).text) as Chart;
    this.#element = element;
    this.#clock = clock;
    const onSight = (entries: IntersectionObserverEntry[]): void => {
      if (element.open && entries.some(({ isIntersecting }) => isIntersecting)) this.#start();
    };
    new IntersectionObserver(onSight, { rootMargin: '100%' }).observe(one(element, '.chart', HTMLElement));
    for (const type of ['focusin', 'click'])
      element.addEventListener(type, () => {
        this.#start();
      });
  }

  get anchor(): string {
    return `#${this.#element.id}`;
  }

  /** The link adds the row's other facts, since groups in several regions and accounts can share a name. */
  get link(): Markup {
    const facts = one(this.#element, '.headline .quiet', HTMLElement).textContent;
    return markup`<a href="${this.anchor}">${this.chart.title}</a> <span class="quiet">${facts}</span>`;
  }

  refresh(): void {
    const sizes = markup`${glance(this.chart, this.#clock.at)}`;
    if (sizes.html !== this.#shown) fill(one(this.#element, '.glance', HTMLElement), sizes);
    this.#shown = sizes.html;
    this.#panel?.refresh();
  }

  zoomTo(period: ChartPeriod): void {
    this.#start();
    this.#panel?.zoomTo(period);
  }

  drawForPaper(): void {
    if (this.#panel) this.#panel.draw(PRINTED_WIDTH);
    else if (!this.#element.hidden) this.#start(PRINTED_WIDTH);
  }

  /** A closed chart is drawn again when it opens. */
  drawForScreen(): void {
    if (this.#element.open) this.#panel?.draw();
  }

  #start(width?: number): void {
    this.#panel ??= new ChartPanel(this.#element, this.chart, this.#clock, width);
  }
}

/** Names the groups and targets whose series is at zero then, each with a link to its chart. */
function zeroList(
  title: string,
  rows: readonly ChartRow[],
  seriesOf: (chart: Chart) => ChartSeries,
  at: number,
): Content {
  const links = rows
    .filter(({ chart }) => isZero(levelAt(seriesOf(chart), at)))
    .map((row) => markup`<li>${row.link}</li>`);
  const rest = links.slice(NAMED_AT_ZERO);
  return (
    links.length > 0 &&
    markup`<div class="zeros"><strong class="warning">${title}:</strong> <ul>${links.slice(0, NAMED_AT_ZERO)}</ul>
    ${rest.length > 0 && markup`<details class="fold"><summary>${figure(rest.length)} more</summary><ul>${rest}</ul></details>`}</div>`
  );
}

/** The file offers the zones that its actions use. The script adds the device's own, then all the rest. */
export function offerEveryZone(section: Element): void {
  const select = one(section, '#zone', HTMLSelectElement);
  const offered = [...select.options].map(({ value }) => value);
  const offer = (label: string, zones: string[]): void => {
    const group = Object.assign(document.createElement('optgroup'), { label });
    group.append(...zones.filter((zone) => !offered.includes(zone)).map((zone) => new Option(zone)));
    if (group.children.length > 0) select.append(group);
    offered.push(...zones);
  };
  const own = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  offer('This device', findZone(own) ? [own] : []);
  offer('Other zones', zoneNames());
}

export function enableSchedule(section: Element): void {
  const zoneSelect = one(section, '#zone', HTMLSelectElement);
  const timeInput = one(section, '#at', HTMLInputElement);
  const note = one(section, '#clock-note', HTMLElement);
  const times = all(document, 'time', HTMLTimeElement);
  const clock: Clock = { zone: zoneSelect.value, at: 0, moveTo };
  const rows = all(section, 'details.target', HTMLDetailsElement).map((row) => new ChartRow(row, clock));
  const { from = 0, until = 0 } = rows[0]?.chart ?? {};
  const inputText = (time: number): string => toInstant(wallClock(time, clock.zone)).slice(0, 16);

  const hasPlan = rows.some(({ chart }) => chart.afterPlan);
  // When the zone changes, a typed time keeps its digits, while a time picked on a chart keeps its instant.
  let isTyped = false;

  function show(remark = ''): void {
    const after =
      hasPlan &&
      zeroList('At zero then, after the plan', rows, (chart) => chart.afterPlan ?? chart.series[0], clock.at);
    const title = hasPlan ? 'At zero then, without the plan' : 'At zero then';
    fill(note, markup`${remark}${after}${zeroList(title, rows, (chart) => chart.series[0], clock.at)}`);
    for (const row of rows) row.refresh();
  }

  function moveTo(time: number): void {
    clock.at = Math.min(until, Math.max(from, time));
    timeInput.value = inputText(clock.at);
    isTyped = false;
    show();
    saveSoon();
  }

  // Browsers limit how often a page may write to its history, and a held key would pass that limit.
  let pending: number | undefined;
  function saveSoon(): void {
    clearTimeout(pending);
    pending = window.setTimeout(saveChoices, 200);
  }

  /** Takes the time that was typed, or says why the charts stay where they are. */
  function readTime(): void {
    isTyped = true;
    if (timeInput.value === '') {
      show();
      return;
    }
    const [first, second] = timesAt(Date.parse(`${timeInput.value}Z`), clock.zone);
    const stays = `The charts still show ${timeText(clock.at, clock.zone)}.`;
    if (first === undefined) show(`A clock change skips that time. ${stays}`);
    else if (timeInput.value < inputText(from) || first > until)
      show(`That time is outside this report: "schedfix timeline --days" looks further ahead. ${stays}`);
    else {
      clock.at = Math.max(from, first);
      show(second === undefined ? '' : 'A clock change repeats that time. This is its first pass.');
      saveChoices();
    }
  }

  function takeZone(): void {
    clock.zone = zoneSelect.value;
    Object.assign(timeInput, { min: inputText(from), max: inputText(until) });
    for (const time of times) time.textContent = zonedText(time.dateTime, clock.zone);
  }

  timeInput.addEventListener('input', readTime);
  zoneSelect.addEventListener('input', () => {
    takeZone();
    if (isTyped) readTime();
    else moveTo(clock.at);
    saveChoices();
  });
  document.addEventListener('click', ({ target }) => {
    const link = target instanceof Element && target.closest('a[data-at]');
    if (!(link instanceof HTMLAnchorElement)) return;
    const stretch = { from: Date.parse(link.dataset.at ?? ''), until: Date.parse(link.dataset.until ?? '') };
    moveTo(stretch.from);
    rows.find(({ anchor }) => anchor === link.hash)?.zoomTo(stretch);
  });
  window.addEventListener('beforeprint', () => {
    for (const row of rows) row.drawForPaper();
  });
  window.addEventListener('afterprint', () => {
    for (const row of rows) row.drawForScreen();
  });

  clock.at = from;
  takeZone();
  readTime();
  moveTo(clock.at);
  isTyped = clock.at !== from;
}
