import picocolors from 'picocolors';
import { expect, test } from 'vitest';
import { coverageLines } from '../../src/report/coverage.js';
import { renderHtml } from '../../src/report/html/index.js';
import { renderJunit } from '../../src/report/junit.js';
import { renderMarkdown } from '../../src/report/markdown/scan.js';
import { renderSarif } from '../../src/report/sarif.js';
import { renderScan } from '../../src/report/text/scan.js';
import { scanResult } from '../settings/findings.js';
import { report } from '../timeline/reports.js';

const many = (length, make) => Array.from({ length }, (_, index) => make(index));
const COVERAGE = {
  actions: 2,
  unknown: [
    {
      source: 'web',
      address: 'a.b',
      field: null,
      reason: 'for_each needs var.x',
      remedy: 'Pass --var-file.',
    },
  ],
  unread: many(200, (at) => ({
    path: `p${at}`,
    reason: 'a Pulumi project',
    command: `schedfix scan pulumi:p${at}`,
  })),
};
const resultOf = (more = {}) =>
  scanResult({
    findings: [],
    states: [
      { source: 'a.tfstate', status: 'ok', resources: 3 },
      { source: 'web', status: 'ok', resources: 1, configurationOnly: true },
    ],
    coverage: { ...COVERAGE, ...more },
  });
const sarifOf = (result) => JSON.parse(renderSarif(result, { version: '1', rules: [] })).runs[0];

test('text gives one line to each cause, and calls no root a state', () => {
  expect(renderScan(resultOf(), { colors: picocolors.createColors(false), wrap: (text) => [text] })).toBe(
    [
      'unread   a Pulumi project: p0, p1, p2 and 197 more. "schedfix init" writes targets for them. For the first, run: schedfix scan pulumi:p0',
      'unknown  for_each needs var.x: a.b in web. Pass --var-file.',
      '',
      'No findings in 4 resources of 1 state and 1 root without state, but 1 value is unknown; 200 places are unread.',
      'Coverage: 2 scheduled actions judged; 1 value unknown; 200 places unread.\n',
    ].join('\n'),
  );
});

test('many reasons for unknown values still give few lines, the most frequent first', () => {
  const unknown = many(51, (at) => ({ ...COVERAGE.unknown[0], reason: `needs var.v${Math.min(at, 49)}` }));
  const lines = coverageLines({ unknown }).map(({ text }) => text.split(/[:.] /)[0]);
  expect(lines).toEqual([49, 0, 1, 2, 3].map((at) => `needs var.v${at}`).concat('45 more reasons'));
});

test('Markdown never says "no findings" alone', () => {
  const text = renderMarkdown(resultOf());
  expect(text).toContain('## schedfix: no findings in what could be seen');
  expect(text).toContain('`schedfix scan pulumi:p0`');
  expect(renderMarkdown(resultOf({ strict: true }))).toContain('no findings (incomplete scan)');
});

test('nor does HTML', () => {
  const html = renderHtml({ ...report({}), result: resultOf() });
  expect(html).toContain('No findings, but 1 value is unknown; 200 places are unread.');
  expect(html).toContain('<code>schedfix scan pulumi:p0</code>');
});

test.each([
  [undefined, 'warning', 'errors="0" skipped="2"'],
  [true, 'error', 'errors="2">'],
])('SARIF and JUnit with strict %s', (strict, level, tally) => {
  const { invocations, properties } = sarifOf(resultOf({ strict }));
  expect(invocations).toMatchObject([
    { executionSuccessful: !strict, toolExecutionNotifications: [{ level }, { level }] },
  ]);
  expect(properties.coverage.actions).toBe(2);
  expect(renderJunit(resultOf({ strict }), 'warning').split('\n')[1]).toContain(tally);
});
