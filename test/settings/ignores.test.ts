import { expect, test } from 'vitest';
import { applyIgnores, ignoreNotices } from '../../src/settings/ignores.js';
import { finding, NOW } from './findings.js';

const ignore = (overrides) => ({ rule: 'lost-end-time', address: '*', reason: 'Known.', ...overrides });

test('an ignore needs its rule, address and source to match', () => {
  const match = finding({ address: 'module.a["x"].y', source: 'prod/a.tfstate' });
  const others = [
    { ...match, rule: 'lost-timezone' },
    { ...match, address: 'module.ax.y' },
    { ...match, source: 'dev/a.tfstate' },
  ];
  expect(
    applyIgnores([match, ...others], [ignore({ address: 'module.a["x"].*', source: 'prod/*' })], NOW),
  ).toEqual({
    kept: others,
    ignored: [match],
    expired: [],
    unused: [],
  });
});

test('an ignore holds through its last day', () => {
  const dated = ignore({ expires: '2026-12-25' });
  expect(applyIgnores([finding()], [dated], '2026-12-25T23:59:59Z')).toMatchObject({ kept: [], expired: [] });
  expect(applyIgnores([finding()], [dated], '2026-12-26T00:00:00Z')).toEqual({
    kept: [finding()],
    ignored: [],
    expired: [dated],
    unused: [],
  });
});

test('overlapping ignores are all used; idle and expired ones get a notice', () => {
  const ignores = [
    ignore(),
    ignore({ address: 'aws_*' }),
    ignore({ source: 'dev/*' }),
    ignore({ expires: '2026-01-31' }),
  ];
  expect(ignoreNotices(applyIgnores([finding()], ignores, NOW))).toEqual([
    {
      message:
        'The ignore of lost-end-time for * expired after 2026-01-31 and no longer applies. Renew or remove it.',
    },
    {
      message:
        'The ignore of lost-end-time for * in dev/* matched no finding in this run. Remove it if the fault is gone.',
    },
  ]);
});
