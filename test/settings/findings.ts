import type { Finding } from '../../src/model/finding.js';
import type { ScanResult } from '../../src/model/results.js';

export const NOW = '2026-12-25T12:00:00Z';

export function finding(overrides: Partial<Finding> = {}): Finding {
  return {
    rule: 'lost-end-time',
    severity: 'error',
    source: 'prod/terraform.tfstate',
    address: 'aws_appautoscaling_scheduled_action.promo',
    kind: 'target-action',
    account: '123456789012',
    region: 'eu-west-1',
    field: 'endTime',
    stored: '2030-02-24T16:59:59Z',
    live: null,
    compared: true,
    message: 'AWS has lost the end time.',
    consequence: 'It will never stop.',
    repairs: [{ target: 'aws', summary: 'Put the end back.', changes: [] }],
    command: 'schedfix repair prod/terraform.tfstate',
    fingerprint: 'f1',
    ...overrides,
  };
}

export function scanResult(overrides: Partial<ScanResult> = {}): ScanResult {
  return {
    schemaVersion: 1,
    now: NOW,
    states: [{ source: 'prod/terraform.tfstate', status: 'ok' }],
    findings: [],
    suppressed: { ignored: 0, baselined: 0 },
    coverage: { actions: 0, unknown: [], unread: [] },
    notices: [],
    ...overrides,
  };
}

/** One of everything that a report must show. */
export const MIXED = scanResult({
  states: [
    { source: 'clean.tfstate', status: 'ok' },
    {
      source: 'old.tfstate',
      status: 'error',
      error: { code: 'truncated-state', message: 'It is cut short.' },
    },
    { source: 'prod/terraform.tfstate', status: 'ok' },
    {
      source: 's3://bucket/shop.tfstate',
      status: 'incomplete',
      problems: ['a', 'b', 'c', 'd'].map((name) => ({
        code: 'access-denied',
        message: 'Denied.',
        address: `x.${name}`,
      })),
      notices: [{ message: 'This file does not parse.', position: { file: 'shop/main.tf', line: 3 } }],
    },
  ],
  findings: [
    finding({
      rule: 'stale-start-time',
      severity: 'info',
      address: 'aws_autoscaling_schedule.night',
      field: 'startTime',
      stored: '2026-12-10T22:00:00Z',
      compared: false,
      message: 'The stored start has passed.',
      consequence: 'An apply without refresh will fail.',
      repairs: [],
      advice: 'Refresh first.',
      command: undefined,
      fingerprint: 'f0',
    }),
    finding({ position: { file: 'prod/main.tf', line: 12 } }),
  ],
  suppressed: { ignored: 1, baselined: 2 },
  notices: [{ message: 'An ignore has expired.' }],
});

const KEY =
  '<img src=x> ]]> &amp; | \'a\' "b" ` ``` \n# title \u001b[31m \u0000 \u202e \uffff \ud800 @team #12 [x](https://example.com) www.example.com **b** _i_ ~~s~~ $x$ :tada: {0} \\';

/** A `for_each` key with everything that some format gives a meaning to. */
export const AWKWARD = `aws_autoscaling_schedule.x["${KEY}"]`;

/** `AWKWARD` in every place where a scan's text can come from a state. */
export const AWKWARD_SCAN = scanResult({
  states: [
    {
      source: AWKWARD,
      status: 'incomplete',
      problems: [{ code: 'unreadable-resource', message: AWKWARD, address: AWKWARD }],
      notices: [{ message: AWKWARD }],
    },
  ],
  findings: [
    finding({
      source: AWKWARD,
      address: AWKWARD,
      stored: AWKWARD,
      message: AWKWARD,
      consequence: AWKWARD,
      advice: AWKWARD,
      command: AWKWARD,
      repairs: [{ target: 'aws', summary: AWKWARD, optIn: AWKWARD, changes: [] }],
      position: { file: AWKWARD, line: 2 },
    }),
  ],
  notices: [{ message: AWKWARD }],
});
