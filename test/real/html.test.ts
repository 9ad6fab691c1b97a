import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { renderHtml } from '../../src/report/html/index.js';
import { estate, schedule } from '../migrate/estate.js';
import { DOWN, longPlanReport, officeHoursReport, UP } from '../report/html-reports.js';
import { scratch } from '../support/files.js';
import { finding, groupSchedule, targetAction } from '../timeline/builders.js';
import { fleetReport, fullReport, HOSTILE, HOSTILE_SHOWN, report } from '../timeline/reports.js';

let browser;

beforeAll(async () => {
  const onPath = process.env.PATH.split(delimiter).map((dir) => join(dir, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath)
    throw new Error('Chromium is not on PATH. Install it, or name its executable in $CHROMIUM.');
  browser = await chromium.launch({ executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND'] });
});

afterAll(() => browser?.close());

/** Opens a report from disk. The test fails if the page makes a request, logs an error or opens a dialog. */
async function open(html, options = {}) {
  const file = join(scratch(), 'report.html');
  writeFileSync(file, html);
  const url = pathToFileURL(file).href;
  const page = await browser.newPage(options);
  const surprises = [];
  page.on('request', (request) => request.url() === url || surprises.push(request.url()));
  page.on('console', (message) => surprises.push(message.text()));
  page.on('pageerror', (error) => surprises.push(error.message));
  page.on('dialog', (dialog) => {
    surprises.push(dialog.message());
    return dialog.dismiss();
  });
  onTestFinished(async () => {
    await page.close();
    expect(surprises).toEqual([]);
  });
  await page.goto(url);
  return page;
}

const shown = (page, selector = '.finding') =>
  page.$$eval(selector, (all) => all.filter((element) => element.checkVisibility()).length);
const tally = (page) => page.textContent('#findings .tally');
const words = async (page, selector) => (await page.textContent(selector)).replace(/\s+/g, ' ').trim();
const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

describe('the findings', () => {
  it('filter by severity, rule, account, state and text, and each option counts what it would show', async () => {
    const page = await open(renderHtml(fleetReport(300)));
    for (const [name, value, left] of [
      ['severity', 'error', 100],
      ['rule', 'lost-end-time', 50],
      ['account', '111111111110', 10],
      ['state', 'team0.tfstate', 2],
    ]) {
      await page.selectOption(`#finding-${name}`, { label: `${value} (${left})` });
      expect([await tally(page), await shown(page)]).toEqual([`${left} of 300 findings`, left]);
    }
    await page.fill('#finding-text', 'JOB150');
    expect(await page.locator('.finding:visible .address').allTextContents()).toEqual(['action.job150']);
    await page.click('#findings [type=reset]');
    await expect.poll(() => tally(page)).toBe('300 findings');
  });

  it('are found by account, region and target', async () => {
    const subjects = [targetAction({ parentName: 'service/shop/basket' })];
    const findings = [finding(), finding({ address: 'other', account: '222222222222', region: 'eu-west-3' })];
    const page = await open(renderHtml(report({ subjects, findings })));
    for (const [text, address] of [
      ['222222222222', 'other'],
      ['eu-west-3', 'other'],
      ['basket', 'action.morning'],
    ]) {
      await page.fill('#finding-text', text);
      expect(await page.locator('.finding:visible .address').allTextContents()).toEqual([address]);
    }
  });

  it('keep their filters after Back and after a reload', async () => {
    const page = await open(renderHtml(fleetReport(30)));
    await page.selectOption('#finding-severity', { label: 'warning (10)' });
    await page.fill('#finding-text', 'job1');
    await page.click('nav >> text=Findings');
    await page.goto('about:blank');
    for (const comeBack of [() => page.goBack(), () => page.reload()]) {
      await comeBack();
      expect([
        await page.inputValue('#finding-text'),
        await words(page, '#finding-severity :checked'),
        await shown(page),
      ]).toEqual(['job1', 'warning (5)', 5]);
    }
  });

  it('keep a filter by its name in a report that was written again, and drop one that is gone', async () => {
    const withRules = (...rules) => renderHtml(report({ findings: rules.map((rule) => finding({ rule })) }));
    const page = await open(withRules('lost-end-time', 'lost-timezone'));
    await page.selectOption('#finding-rule', { label: 'lost-timezone (1)' });
    for (const [rules, chosen] of [
      [['failed-run', 'lost-end-time', 'lost-timezone'], 'lost-timezone (1)'],
      [['failed-run', 'lost-end-time', 'missing-action'], 'All'],
    ]) {
      writeFileSync(new URL(page.url()), withRules(...rules));
      await page.reload();
      expect(await words(page, '#finding-rule :checked')).toBe(chosen);
    }
  });

  it('work by keyboard alone, up to copying a command', async () => {
    const page = await open(renderHtml(fleetReport(30)), {
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    await press(page, '/', '2', '9', 'Enter');
    expect([await tally(page), await shown(page, '.diff')]).toEqual(['1 of 30 findings', 0]);
    await press(page, ...Array(7).fill('Tab'), 'Enter');
    expect(await shown(page, '.diff')).toBe(1);
    await press(page, 'Tab', 'Enter');
    await expect.poll(() => words(page, ':focus')).toBe('Copied');
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe('schedfix repair prod.tfstate');
  });
});

it('pages 5,000 findings and 1,000 targets, and searches all of them', async () => {
  const page = await open(renderHtml(fleetReport(5000)));
  expect([await tally(page), await shown(page), await shown(page, '.target')]).toEqual([
    '5,000 findings',
    100,
    20,
  ]);
  await page.click('#findings .more');
  expect(await shown(page)).toBe(200);
  expect(await page.textContent('summary:focus .address')).toBe('action.job300');
  await page.fill('#finding-text', 'job4997');
  expect([await shown(page), await shown(page, '#findings .more')]).toEqual([1, 0]);

  await page.fill('#target-text', 'job4997');
  expect(await page.locator('.target:visible .title').allTextContents()).toEqual(['service/shop/s997']);
  await page.click('.target:visible > summary');
  expect(await page.locator('.target:visible .lane').count()).toBe(5);
});

it('draws charts beyond the first page as they come into view, in the chosen zone', async () => {
  const page = await open(renderHtml(fleetReport(25)));
  await page.selectOption('#zone', 'Asia/Tokyo');
  await page.click('#schedule .expand');
  await page.click('#schedule .filtered > .more');
  const last = page.locator('.target').last();
  await last.scrollIntoViewIfNeeded();
  expect(await last.locator('.axis .name').textContent()).toBe('Asia/Tokyo');
});

it('shows the irreversible write of a long plan at once, and opens the rest on request', async () => {
  const page = await open(renderHtml(longPlanReport()));
  expect(await shown(page, '#plan .step')).toBe(2);
  await page.click('#plan-overview a');
  expect(await words(page, ':target')).toContain('May be irreversible. The start has passed.');
  await page.click('text=Expand all');
  expect(await shown(page, '#plan .step')).toBe(13);
  await page.click('text=Collapse all');
  expect(await shown(page, '#plan .step')).toBe(0);
});

describe("a migration's report", () => {
  const OFFICE = [schedule('up', '0 8 * * *', 6), schedule('down', '0 18 * * *', 2)];
  const PAUSE = [{ select: { name: 'down' }, pause: { until: '2031-02-01T00:00:00Z' } }];
  const REZONE = [{ select: { zone: 'UTC' }, zone: { to: 'Europe/Berlin', keep: 'clock' } }];

  async function review(steps, options = {}, prepare = () => undefined, device = {}) {
    const site = await estate(OFFICE);
    // The fake's group starts empty, and a pause would be held back for keeping it so.
    site.aws.groups.update('web', { minSize: 6, maxSize: 12, desiredCapacity: 6 });
    prepare(site);
    const result = await site.planFor(steps, { timeline: true, ...options });
    const page = await open(renderHtml({ ...result, result, title: 'schedfix migrate' }), device);
    return { page, result };
  }
  const readings = async (page) =>
    (await page.locator('.reading').allTextContents()).map((text) => text.replace(/\s+/g, ' ').trim());
  async function listed(page, title) {
    const fold = page.locator('details.fold', { hasText: title });
    await fold.locator('summary').click();
    await fold.locator('tbody tr').first().waitFor();
    return (await fold.locator('tbody tr').allInnerTexts()).map((row) => row.replace(/\s+/g, ' ').trim());
  }

  it('gives the sizes after a pause, through its end', async () => {
    const { page } = await review(PAUSE);
    await page.fill('#at', '2031-01-31T23:00');
    expect((await readings(page)).slice(0, 2)).toEqual([
      'After the plan min 6 desired 6 max 12 set by up',
      'Live min 2 desired 2 max 4 set by down',
    ]);
    await page.fill('#at', '2031-02-01T23:00');
    expect((await readings(page))[0]).toBe('After the plan min 2 desired 2 max 4 set by down');
    expect(await listed(page, 'Every change of size')).toContain(
      'Fri 31 Jan 18:00 min 6 desired 6 max 12 min 2 desired 2 max 4 the same down without the plan',
    );
    expect(await page.locator('.size .line.series-2').count()).toBe(3);
  });

  it('opens every stretch of an effect, and shows one on the chart', async () => {
    const { page, result } = await review(PAUSE);
    expect(await listed(page, 'Every stretch in these days')).toHaveLength(result.effects[0].bounds.length);
    await page.click('.target > summary');
    await page.click('.stretches a >> text=2031-01-20 18:00 UTC');
    expect([await page.inputValue('#at'), await shown(page, '.chart')]).toEqual(['2031-01-20T18:00', 1]);
    const all = await listed(page, 'Every stretch that the plan changes');
    expect([all.length, all.at(-1)]).toEqual([24 * 3, 'Fri 31 Jan 18:00 max 4 → 12 Sat 01 Feb 08:00']);
  });

  it.for([
    ['a shift of 30 minutes', { select: { name: 'up' }, shift: '-30m' }, 1 / 9],
    // From the first run that is skipped to the morning after the last: 62 hours, in a view of 108.
    [
      'a freeze ahead',
      { select: { name: 'down' }, pause: { from: '2031-03-04T00:00:00Z', until: '2031-03-07T00:00:00Z' } },
      62 / 108,
    ],
  ])('zooms to %s on a phone', async ([, step, share]) => {
    const site = await estate(OFFICE);
    const result = await site.planFor(site.saved([step]), { timeline: true });
    const page = await open(renderHtml({ ...result, result, title: 'schedfix migrate' }), PHONE);
    await page.click('text=Show on the chart');
    const plot = await page.locator('.size .plot').first().boundingBox();
    const shade = await page.locator('.size .differs').first().boundingBox();
    expect(shade.width / plot.width).toBeCloseTo(share, 1);
    expect(shade.y + shade.height).toBeLessThan(PHONE.viewport.height);
  });

  it('has "set by" on the line of its series on a phone', async () => {
    const { page } = await review(PAUSE, {}, undefined, PHONE);
    await page.fill('#at', '2031-01-31T23:00');
    const reading = page.locator('.reading').first();
    await page.locator('.readout').scrollIntoViewIfNeeded();
    await expect.poll(() => reading.textContent()).toContain('set by up');
    const top = async (part) => (await reading.locator(part).boundingBox()).y;
    expect(Math.abs((await top('.quiet')) - (await top('.series-2')))).toBeLessThan(5);
  });

  it('gives no all-clear for a state with an error', async () => {
    const { page } = await review(PAUSE, {}, ({ aws }) => aws.groupSchedules.update('up', { minSize: 50 }));
    const text = await words(page, 'main');
    expect(text).toContain('A migration does not look for findings.');
    expect(text).not.toMatch(/0 errors|No findings/);
  });

  it('counts what is held back as the text does, and names the file of each edit', async () => {
    const { page, result } = await review(REZONE, { writeConfig: false });
    expect(result.plan.heldBack).toHaveLength(4);
    expect(await words(page, '.tiles')).toContain('2 actions are held back');
    expect(await page.locator('#held-back .list > details').count()).toBe(2);
    expect(await page.locator('#held-back figcaption').allTextContents()).toEqual(
      Array(2)
        .fill(['In AWS', expect.stringMatching(/^main\.tf @@/)])
        .flat(),
    );
  });

  it('says to merge the edits on its first screen', async () => {
    const { page } = await review(REZONE);
    const { y, height } = await page.locator('text=Merge the configuration edits').boundingBox();
    expect(y + height).toBeLessThan(page.viewportSize().height);
  });

  it('has its notes in the chosen zone', async () => {
    const { page } = await review(PAUSE);
    await page.selectOption('#zone', 'Asia/Tokyo');
    expect(await words(page, '#plan-overview')).toContain('resumes at 2031-02-02 03:00 Asia/Tokyo');
    expect(await words(page, '.action')).toMatch(/After the plan.*from 2031-02-02 03:00 Asia\/Tokyo/);
  });
});

it('gives a time far outside its span by the rules of that day', async () => {
  const subjects = [targetAction({ stored: { endTime: '2035-07-01T12:00:00Z' } })];
  const page = await open(renderHtml(report({ subjects })));
  await page.selectOption('#zone', 'Europe/Berlin');
  expect(await words(page, '.action dd')).toContain('until 2035-07-01 14:00 Europe/Berlin');
  expect(await words(page, '.masthead time')).toBe('2027-01-04 01:00 Europe/Berlin');
});

it('tells apart the groups at zero, and opens one that a filter hides', async () => {
  const subjects = ['eu-west-1', 'us-east-1', 'us-west-2'].map((region) => {
    const subject = groupSchedule({ stored: { minSize: 0, maxSize: 0 } });
    return { ...subject, source: `${region}.tfstate`, place: { ...subject.place, region } };
  });
  const page = await open(renderHtml(report({ subjects })));
  await page.fill('#at', '2027-01-05T09:00');
  await page.fill('#target-text', 'eu-west-1');
  expect(await words(page, '.zeros')).toMatch(/web .*eu-west-1.*web .*us-east-1.*web .*us-west-2/);
  await page.click('.zeros li:has-text("us-west-2") a');
  expect([await words(page, ':target .headline .quiet'), await shown(page, ':target .chart')]).toEqual([
    'Auto Scaling group · 123456789012 · us-west-2',
    1,
  ]);
});

describe('a chart', () => {
  const inNewYork = (options, days) => open(renderHtml(officeHoursReport(days)), options);
  const reading = async (page) =>
    `${await words(page, '.readout > p')}: ${await words(page, '.readout .sizes')}`;
  const axis = (page) => page.locator('.axis text:not(.day)').allTextContents();

  /** The point on the first size's row for a time, while all 7 days are in view. */
  async function pointAt(page, time) {
    await page.locator('.size .plot').first().scrollIntoViewIfNeeded();
    const { x, y, width } = await page.locator('.size .plot').first().boundingBox();
    return [x + (width * (Date.parse(time) - Date.parse('2027-03-10'))) / (7 * 86_400_000), y + 30];
  }

  it('gives the sizes at a typed time, in the chosen zone', async () => {
    const page = await inNewYork();
    await page.fill('#at', '2027-03-15T07:59');
    expect(await reading(page)).toBe('Mon 15 Mar 07:59 UTC-04:00: min 0 max 0');
    expect(await words(page, '#clock-note')).toBe(
      'At zero then: web Auto Scaling group · 123456789012 · us-east-1',
    );
    await page.fill('#at', '2027-03-15T08:00');
    expect(await words(page, '.reading')).toBe(`Live min 6 max 20 set by ${UP}`);
  });

  it('keeps a typed time when the zone is chosen after it, and after a reload', async () => {
    const page = await inNewYork();
    await page.fill('#at', '2027-03-15T08:00');
    await page.selectOption('#zone', 'Asia/Tokyo');
    const seen = async () => [await page.inputValue('#at'), await reading(page)];
    expect(await seen()).toEqual(['2027-03-15T08:00', 'Mon 15 Mar 08:00 UTC+09:00: min 0 max 0']);
    await page.reload();
    expect(await seen()).toEqual(['2027-03-15T08:00', 'Mon 15 Mar 08:00 UTC+09:00: min 0 max 0']);
  });

  it('keeps the instant that was picked on it when the zone changes', async () => {
    const page = await inNewYork();
    await page.locator('.chart').press('ArrowDown');
    await page.selectOption('#zone', 'Asia/Tokyo');
    expect(await reading(page)).toBe('Wed 10 Mar 22:00 UTC+09:00: min 6 max 20');
  });

  it('of 366 days draws a daily schedule as a range and a count, until it is zoomed', async () => {
    const page = await inNewYork({}, 366);
    const texts = (selector) => page.locator(selector).allTextContents();
    expect(await texts('.level')).toEqual(['0 to 6', '0 to 20']);
    expect([await texts('.amount'), await page.locator('.lane .ring').count()]).toEqual([
      ['262 runs', '262 runs'],
      4,
    ]);
    await page.focus('.chart');
    await press(page, '+', '+', '+', '+', '+');
    expect([await texts('.amount'), new Set(await texts('.level'))]).toEqual([[], new Set(['0', '6', '20'])]);
  });

  it("reads a zone by the report's rules, and not by the browser's", async () => {
    const page = await inNewYork();
    await page.fill('#at', '2027-03-12T12:00');
    // Under the rules before 2026, Vancouver is at UTC-08:00 until 14 March.
    await page.selectOption('#zone', 'America/Vancouver');
    expect(await reading(page)).toContain('Fri 12 Mar 12:00 UTC-07:00');
    await page.selectOption('#zone', 'US/Pacific');
    expect(await reading(page)).toContain('Fri 12 Mar 12:00 UTC-08:00');
  });

  it.each([
    ['2027-03-14T02:30', 'A clock change skips that time.'],
    ['2027-04-01T09:00', 'That time is outside this report'],
  ])('says why it cannot show %s', async (time, reason) => {
    const page = await inNewYork();
    await page.fill('#at', time);
    expect(await words(page, '#clock-note')).toContain(reason);
    expect(await reading(page)).toContain('Tue 09 Mar 19:00');
  });

  it('is read by keyboard', async () => {
    const page = await inNewYork();
    await page.focus('.target > summary');
    await press(page, ...Array(6).fill('Tab'), 'ArrowDown');
    expect(await reading(page)).toBe('Wed 10 Mar 08:00 UTC-05:00: min 6 max 20');
    await press(page, ...Array(5).fill('Shift+ArrowRight'), 'ArrowLeft');
    expect(await page.getAttribute(':focus', 'aria-valuetext')).toContain(
      'Mon 15 Mar 07:00 UTC-04:00 Live min 0 max 0',
    );
    await press(page, '+', '+', '+', '+');
    expect(await axis(page)).toEqual(expect.arrayContaining(['07:00', '08:00']));
    await press(page, '0');
    expect(await axis(page)).toEqual(expect.arrayContaining(['10 Mar', '16 Mar']));
  });

  it('is read by pointer, and zooms to a drag', async () => {
    const page = await inNewYork();
    await page.mouse.move(...(await pointAt(page, '2027-03-11T17:00Z')));
    expect(await reading(page)).toBe('Thu 11 Mar 12:00 UTC-05:00: min 6 max 20');
    await page.mouse.move(...(await pointAt(page, '2027-03-14T04:00Z')));
    await page.mouse.down();
    await page.mouse.move(...(await pointAt(page, '2027-03-14T16:00Z')));
    await page.mouse.up();
    expect((await axis(page)).slice(0, 5)).toEqual(['23:00', '14 Mar', '01:00', '03:00', '04:00']);
    expect(await page.locator('.size').first().locator('.clock-change').count()).toBe(1);
    expect(await words(page, '.legend')).toContain('clocks go forward from 02:00 to 03:00 on Sun 14 Mar');
  });

  it('lists every change of a year', async () => {
    const page = await inNewYork({}, 364);
    await page.click('text=Every change of size');
    await page.click('.listing .more');
    const rows = await page.locator('.listing tbody tr').allInnerTexts();
    expect(rows).toHaveLength(1 + 52 * 5 * 2);
    expect(rows.at(-1)).toMatch(new RegExp(`^Tue 07 Mar 18:00\\s+min 0 max 0\\s+the same\\s+${DOWN}`));
  });

  it.each([7, 30, 364])('of %i days has legible labels and whole names on a phone', async (days) => {
    const page = await inNewYork(PHONE, days);
    await page.tap('.size .plot');
    const boxes = await page.$$eval('.chart text, .chart .name', (all) =>
      all.filter(({ textContent }) => textContent).map((label) => label.getBoundingClientRect().toJSON()),
    );
    const overlap = (a, b) =>
      a !== b && a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
    expect(boxes.filter((a) => a.height < 12 || a.right > 390 || boxes.some((b) => overlap(a, b)))).toEqual(
      [],
    );
    const names = await page.$$eval('.lane .name', (all) =>
      all.filter((name) => name.scrollWidth <= name.clientWidth).map((name) => name.textContent),
    );
    expect(names.sort()).toEqual([DOWN, UP]);
    expect(await page.inputValue('#at')).not.toBe('2027-03-09T19:00');
  });
});

it.each([1280, 390])('keeps a hostile key as text, inside a page %i pixels wide', async (width) => {
  const page = await open(renderHtml(fullReport(HOSTILE)), { viewport: { width, height: 800 } });
  expect([await page.title(), await page.textContent('.finding .address')]).toEqual([
    HOSTILE_SHOWN,
    HOSTILE_SHOWN,
  ]);
  for (const listing of await page.locator('.fold > summary').all()) await listing.click();
  await page.locator('.chart').first().press('ArrowDown');
  expect(await page.locator('.listing td code').first().textContent()).toBe(HOSTILE_SHOWN);
  expect([await page.locator('img').count(), await page.locator('script:not([type])').count()]).toEqual([
    0, 1,
  ]);
  expect(await page.$eval('html', (root) => root.scrollWidth)).toBe(width);
});

function luminance(color) {
  const [red, green, blue] = color.match(/\d+/g).map((channel) => ((channel / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

it.each(['light', 'dark'])('has legible text in a %s scheme', async (colorScheme) => {
  const page = await open(renderHtml(fullReport('web')), { colorScheme });
  const pairs = await page.$$eval('h1, h2, p, a, b, dt, label, del, ins, .badge, .quiet', (all) =>
    all.map((element) => {
      const styleOf = (node) => node.ownerDocument.defaultView.getComputedStyle(node);
      let ground = element;
      while (styleOf(ground).backgroundColor === 'rgba(0, 0, 0, 0)') ground = ground.parentElement;
      return [styleOf(element).color, styleOf(ground).backgroundColor];
    }),
  );
  const contrasts = pairs
    .map((pair) => pair.map(luminance))
    .map(([ink, ground]) => (ink + 0.05) / (ground + 0.05));
  expect(Math.min(...contrasts.map((ratio) => (colorScheme === 'dark' ? ratio : 1 / ratio)))).toBeGreaterThan(
    4.5,
  );
});

it('prints every matching finding in full, dark on white, without the controls', async () => {
  const page = await open(renderHtml(fleetReport(220)), { colorScheme: 'dark' });
  await page.selectOption('#finding-rule', { label: 'lost-timezone (110)' });
  await page.emulateMedia({ media: 'print' });
  await page.$eval('html', (root) => root.ownerDocument.defaultView.dispatchEvent(new Event('beforeprint')));
  expect([await shown(page, '.diff'), await shown(page, 'form, button, nav')]).toEqual([110, 0]);
  expect(
    luminance(
      await page.$eval('h1', (title) => title.ownerDocument.defaultView.getComputedStyle(title).color),
    ),
  ).toBeLessThan(0.1);
  await page.$eval('html', (root) => root.ownerDocument.defaultView.dispatchEvent(new Event('afterprint')));
  expect(await shown(page, '.diff')).toBe(0);
});

it('shows every finding, and a page of charts, without JavaScript', async () => {
  const page = await open(renderHtml(fleetReport(120)), { javaScriptEnabled: false });
  expect([await shown(page), await shown(page, 'form, button')]).toEqual([120, 0]);
  expect(await page.locator('.chart:has(.cross)').count()).toBe(20);
});
