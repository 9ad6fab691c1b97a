import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyBaseline, formatBaseline, readBaseline } from '../../src/settings/baseline.js';
import { scratch } from '../support/files.js';
import { AWKWARD, finding } from './findings.js';

function read(content) {
  const dir = scratch();
  writeFileSync(join(dir, 'known.json'), content);
  return readBaseline('known.json', dir);
}

test('a baseline names each finding and holds none of its values', () => {
  expect(JSON.parse(formatBaseline([finding()]))).toEqual({
    format: 'schedfix-baseline',
    version: 1,
    findings: [
      {
        source: 'prod/terraform.tfstate',
        address: 'aws_appautoscaling_scheduled_action.promo',
        rule: 'lost-end-time',
        severity: 'error',
        fingerprint: 'f1',
      },
    ],
  });
});

test('it does not change with the order of findings, their values or their wording', () => {
  const tonight = [
    finding({ source: 'b' }),
    finding({ address: 'z' }),
    finding({ fingerprint: 'f0' }),
    finding(),
  ];
  const tomorrow = tonight
    .toReversed()
    .map((each) => ({ ...each, stored: 'later', message: 'Two more runs.' }));
  expect(formatBaseline(tomorrow)).toBe(formatBaseline(tonight));
});

test('an awkward address is spelled out, and reads back the same', async () => {
  const text = formatBaseline([finding({ address: AWKWARD })]);
  expect(text).toContain('\\u202e');
  expect((await read(text)).findings[0].address).toBe(AWKWARD);
});

test('a finding is new unless it is known at its severity or a worse one', async () => {
  const at = (severity, fingerprint = 'f1') => finding({ severity, fingerprint });
  const text = formatBaseline([at('warning'), { ...at('info'), source: 'z-copy.tfstate' }]);
  const baseline = await read(Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'));
  expect(applyBaseline([at('info'), at('warning'), at('error'), at('info', 'f2')], baseline)).toEqual({
    known: [at('info'), at('warning')],
    kept: [at('error'), at('info', 'f2')],
  });
});

const header = '"format": "schedfix-baseline", "version"';

test.each([
  ['', 'is empty.'],
  ['{\n"password": "hunter2",\n}', 'is not valid JSON at line 3.'],
  ['hunter2', 'is not valid JSON.'],
  ['{\n<<<<<<< HEAD\n}', 'has an unresolved merge conflict at line 2.'],
  ['```json\n{}\n```', 'has a Markdown fence at line 1.'],
  ['null', 'is not a schedfix baseline.'],
  ['{"format": "hunter2", "version": 4}', 'is not a schedfix baseline.'],
  ['{"format": "schedfix-plan", "version": 1}', 'is a schedfix plan, not a schedfix baseline.'],
  [
    `{${header}: 2}`,
    'is a version 2 schedfix baseline, and this release reads up to version 1. To use it, upgrade schedfix.',
  ],
  [
    `{${header}: 1, "findings": [{"severity": "hunter2"}]}`,
    'is not a valid schedfix baseline (findings[0].source: ',
  ],
])('%j is refused without being quoted', async (text, message) => {
  const error = await read(text).catch((thrown) => thrown);
  expect(error).toMatchObject({
    code: 'invalid-baseline',
    message: expect.stringContaining(`known.json ${message}`),
  });
  expect(error.message).not.toContain('hunter2');
});

test('a missing baseline is an error that says how to make one', async () => {
  await expect(readBaseline('known.json', scratch())).rejects.toThrow(
    /no baseline at known.json.*--write-baseline/,
  );
});
