import { existsSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { renderHtml } from '../../src/report/html/index.js';
import { ROOT, scratch } from '../support/files.js';
import { fleetReport, fullReport, HOSTILE, HOSTILE_SHOWN } from '../timeline/reports.js';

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
const tally = (page) => page.textContent('#tally');

it('filters by severity, rule, account, state and text, together', async () => {
  const page = await open(renderHtml(fleetReport(300)));
  for (const [name, label, left] of [
    ['severity', 'error (100)', 100],
    ['rule', 'lost-end-time (150)', 50],
    ['account', '111111111110 (60)', 10],
    ['state', 'team0.tfstate (6)', 2],
  ]) {
    await page.selectOption(`#filter-${name}`, { label });
    expect([await tally(page), await shown(page)]).toEqual([`${left} of 300 findings`, left]);
  }
  await page.fill('#filter-text', 'JOB150');
  expect(await page.locator('.finding:visible .address').allTextContents()).toEqual(['action.job150']);
  await page.click('button[type=reset]');
  await expect.poll(() => tally(page)).toBe('300 of 300 findings');
});

it('works by keyboard alone', async () => {
  const page = await open(renderHtml(fleetReport(30)));
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press('/', '2', '9', 'Enter');
  expect([await tally(page), await shown(page, '.diff')]).toEqual(['1 of 30 findings', 0]);
  await press('Tab', 'Tab', 'Enter');
  expect(await shown(page, '.diff')).toBe(1);
  await press(
    'Shift+Tab',
    'Enter',
    'Shift+Tab',
    'Shift+Tab',
    'Shift+Tab',
    'Shift+Tab',
    'Shift+Tab',
    'ArrowDown',
  );
  await expect.poll(() => tally(page)).toBe('10 of 30 findings');
});

it('pages 5,000 findings, and searches all of them', async () => {
  const page = await open(renderHtml(fleetReport(5000)));
  expect([await tally(page), await shown(page)]).toEqual(['5,000 of 5,000 findings', 100]);
  await page.click('#more');
  expect(await shown(page)).toBe(200);
  expect(await page.textContent('summary:focus .address')).toBe('action.job300');
  await page.fill('#filter-text', 'job4997');
  expect([await shown(page), await shown(page, '#more')]).toEqual([1, 0]);
});

it.each([1280, 390])('keeps a hostile key as text, inside a page %i pixels wide', async (width) => {
  const page = await open(renderHtml(fullReport(HOSTILE)), { viewport: { width, height: 800 } });
  expect([await page.title(), await page.textContent('.finding .address')]).toEqual([
    HOSTILE_SHOWN,
    HOSTILE_SHOWN,
  ]);
  expect([await page.locator('img').count(), await page.locator('script').count()]).toEqual([0, 1]);
  await page.selectOption('#filter-state', { label: `${HOSTILE_SHOWN} (1)` });
  expect(await shown(page)).toBe(1);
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
  await page.selectOption('#filter-rule', { label: 'lost-timezone (110)' });
  await page.emulateMedia({ media: 'print' });
  await page.$eval('html', (root) => root.ownerDocument.defaultView.dispatchEvent(new Event('beforeprint')));
  expect([await shown(page, '.diff'), await shown(page, '#filters, #more, nav')]).toEqual([110, 0]);
  expect(
    luminance(
      await page.$eval('h1', (title) => title.ownerDocument.defaultView.getComputedStyle(title).color),
    ),
  ).toBeLessThan(0.1);
  await page.$eval('html', (root) => root.ownerDocument.defaultView.dispatchEvent(new Event('afterprint')));
  expect(await shown(page, '.diff')).toBe(0);
});

it('shows every finding without JavaScript', async () => {
  const page = await open(renderHtml(fleetReport(120)), { javaScriptEnabled: false });
  expect([await shown(page), await shown(page, '#filters')]).toEqual([120, 0]);
});

it('keeps its script whole when the renderer is bundled', async () => {
  const outfile = join(scratch(), 'html.cjs');
  await build({
    entryPoints: [join(ROOT, 'src/report/html/index.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    define: { 'import.meta.url': JSON.stringify(import.meta.url) },
  });
  const page = await open(createRequire(import.meta.url)(outfile).renderHtml(fleetReport(120)));
  expect([await tally(page), await shown(page)]).toEqual(['120 of 120 findings', 100]);
});
