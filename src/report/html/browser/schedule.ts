// The zone and the time that all charts share.
import { toInstant } from '../../../model/instant.js';
import { count } from '../../../model/text.js';
import { findZone, timesAt } from '../../../schedule/zone.js';
import { isZero, levelAt, sizesOf } from '../chart/readout.js';
import { timeText, wallClock } from '../chart/time.js';
import type { Chart, Level } from '../chart/types.js';
import { markup } from '../markup.js';
import { ChartPanel, type Clock } from './chart-panel.js';
import { saveChoices } from './choices.js';
import { all, fill, one } from './dom.js';
import { zoneNames } from './iana.js';

const NAMED_AT_ZERO = 5;
const PRINTED_WIDTH = 480;

/** One group or target. A fleet has thousands, so its chart comes to life only when it is needed. */
class Row {
  readonly chart: Chart;
  readonly #element: HTMLDetailsElement;
  readonly #clock: Clock;
  #panel: ChartPanel | undefined;
  #shown: Level | undefined;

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

  /** The sizes that will hold at the chosen time. */
  get level(): Level {
    return levelAt(this.chart.series[0], this.#clock.at);
  }

  refresh(): void {
    const { level } = this;
    if (level !== this.#shown) fill(one(this.#element, '.glance', HTMLElement), sizesOf(this.chart, level));
    this.#shown = level;
    this.#panel?.refresh();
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
  const clock: Clock = { zone: zoneSelect.value, at: 0, moveTo };
  const rows = all(section, 'details.target', HTMLDetailsElement).map((row) => new Row(row, clock));
  const { from = 0, until = 0 } = rows[0]?.chart ?? {};
  const inputText = (time: number): string => toInstant(wallClock(time, clock.zone)).slice(0, 16);

  function show(remark = ''): void {
    const empty = rows.filter(({ level }) => isZero(level)).map(({ chart }) => chart.title);
    const rest = empty.length > NAMED_AT_ZERO && ` and ${count(empty.length - NAMED_AT_ZERO, 'other')}`;
    const zeros = markup`<strong class="warning">At zero then:</strong> ${empty.slice(0, NAMED_AT_ZERO).join(', ')}${rest}`;
    fill(note, markup`${remark} ${empty.length > 0 && zeros}`);
    for (const row of rows) row.refresh();
  }

  function moveTo(time: number): void {
    clock.at = Math.min(until, Math.max(from, time));
    Object.assign(timeInput, { min: inputText(from), max: inputText(until), value: inputText(clock.at) });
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
    if (timeInput.value === '') return;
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

  timeInput.addEventListener('input', readTime);
  zoneSelect.addEventListener('input', () => {
    clock.zone = zoneSelect.value;
    moveTo(clock.at);
    saveChoices();
  });
  window.addEventListener('beforeprint', () => {
    for (const row of rows) row.drawForPaper();
  });
  window.addEventListener('afterprint', () => {
    for (const row of rows) row.drawForScreen();
  });

  clock.at = from;
  readTime();
  moveTo(clock.at);
}
