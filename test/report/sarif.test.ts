import { fullFormats } from 'ajv-formats/dist/formats.js';
import { expect, test } from 'vitest';
import { printable } from '../../src/model/text.js';
import { renderSarif } from '../../src/report/sarif.js';
import { AWKWARD, AWKWARD_SCAN, finding, MIXED, scanResult } from '../settings/findings.js';

const TOOL = {
  version: '1.2.3',
  rules: [
    { id: 'stale-start-time', title: 'A start has passed', severity: 'info', help: '# Stale' },
    { id: 'lost-end-time', title: 'An end is lost', severity: 'error', help: '# Lost' },
  ],
};

const runOf = (result) => JSON.parse(renderSarif(result, TOOL)).runs[0];
const at = (uri, startLine) => ({ physicalLocation: { artifactLocation: { uri }, region: { startLine } } });

test('a result has its rule, level, message, location and fingerprint', () => {
  const { tool, results } = runOf(MIXED);
  expect(results[0].level).toBe('note');
  expect(results[1]).toMatchObject({
    ruleId: 'lost-end-time',
    level: 'error',
    locations: [at('prod/main.tf', 12)],
    partialFingerprints: { primaryLocationLineHash: 'f1' },
  });
  expect(results[1].message.text.split('\n')).toEqual([
    'aws_appautoscaling_scheduled_action.promo in prod/terraform.tfstate: AWS has lost the end time.',
    'It will never stop.',
    'endTime: stored 2030-02-24T16:59:59Z, live unset',
    'Repair: Put the end back.',
    'Run: schedfix repair prod/terraform.tfstate',
  ]);
  expect(tool.driver.rules[results[1].ruleIndex]).toEqual({
    id: 'lost-end-time',
    shortDescription: { text: 'An end is lost' },
    fullDescription: { text: 'An end is lost' },
    help: { text: '# Lost', markdown: '# Lost' },
    defaultConfiguration: { level: 'error' },
  });
});

test.each([
  [{ source: 'a.tfstate' }, 'a.tfstate', 1],
  [{ source: 'my env/#1 100%.tfstate', stateLine: 40 }, 'my%20env/%231%20100%25.tfstate', 40],
  [{ source: 'env:/a.tfstate' }, 'env%3A/a.tfstate', 1],
  [{ source: '/srv/a [1].tfstate' }, 'file:///srv/a%20%5B1%5D.tfstate', 1],
  [{ source: 's3://bucket/env:/../a.tfstate', stateLine: 40 }, 's3/bucket/env%3A/a.tfstate', 1],
  [{ source: 'pulumi:.' }, 'pulumi', 1],
  [
    { source: 'terraform:envs/prod', position: { file: 'envs/prod/é.tf', line: 7 } },
    'envs/prod/%C3%A9.tf',
    7,
  ],
])('%j is located at %s:%i', (where, uri, line) => {
  expect(runOf(scanResult({ findings: [finding(where)] })).results[0].locations).toMatchObject([
    at(uri, line),
  ]);
});

test('states that were not checked make the run unsuccessful, and notices are passed on', () => {
  expect(runOf(scanResult({ findings: [finding()] })).invocations[0].executionSuccessful).toBe(true);
  expect(runOf(MIXED).invocations[0]).toMatchObject({
    executionSuccessful: false,
    toolExecutionNotifications: [
      {
        level: 'error',
        descriptor: { id: 'truncated-state' },
        message: { text: 'old.tfstate: It is cut short.' },
      },
      {
        level: 'error',
        message: { text: 's3://bucket/shop.tfstate: Denied. Affects x.a, x.b, x.c and 1 more.' },
      },
      { level: 'note', message: { text: 'An ignore has expired.' } },
      { level: 'note', locations: [at('shop/main.tf', 3)] },
    ],
  });
});

test('text from state makes no link, placeholder or bad URI', () => {
  const { results, invocations } = runOf(AWKWARD_SCAN);
  for (const { message, locations = [] } of [...results, ...invocations[0].toolExecutionNotifications]) {
    const escape = /\\([\\[\]])|([{}])\2/g;
    expect(message.text.replace(escape, '')).not.toMatch(/[\\[\]{}]/);
    expect(message.text.replace(escape, '$1$2')).toContain(printable(AWKWARD));
    for (const { physicalLocation } of locations) {
      expect(physicalLocation.artifactLocation.uri).toMatch(fullFormats['uri-reference']);
    }
  }
});

test('past the 25,000 results that GitHub accepts, the most severe are kept and the rest are counted', () => {
  const [note, error] = MIXED.findings;
  const { results, invocations } = runOf(scanResult({ findings: [...Array(25_001).fill(note), error] }));
  expect([results.length, results[0].level]).toEqual([25_000, 'error']);
  expect(invocations[0].toolExecutionNotifications).toMatchObject([
    {
      level: 'warning',
      message: { text: expect.stringContaining('leaves out the 2 least severe findings') },
    },
  ]);
});

test.each([
  ['terragrunt:/srv/repo/live/a', 'terragrunt/live/a'],
  ['pulumi:/srv/repo/shop#prod', 'pulumi/shop%23prod'],
  ['s3://bucket/srv/repo/a', 's3/bucket/srv/repo/a'],
])("the folder in %s starts at the repository's root", (source, uri) => {
  const tool = { ...TOOL, fromRoot: (path) => path.replace('/srv/repo/', '') };
  const [{ results }] = JSON.parse(renderSarif(scanResult({ findings: [finding({ source })] }), tool)).runs;
  expect(results[0].locations).toMatchObject([at(uri, 1)]);
});
