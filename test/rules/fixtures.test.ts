import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scan } from '../../src/index.js';
import { fixture } from '../support/files.js';

/** Just before the recording in stale-start-aws6.46 expects its next run. */
const NOW = '2026-12-25T11:30:00Z';
const SCHEDULE = 'aws_autoscaling_schedule';
const KEYS = Array.from({ length: 25 }, (_, index) => index);

const stale = (name, severity = 'warning') => `stale-start-time ${severity} ${SCHEDULE}.${name}`;
const ACTION = 'aws_appautoscaling_scheduled_action';
const APPS = KEYS.map((key) => `["app${String(key).padStart(2, '0')}"]`);
const dormant = (name) => `dormant-action info ${ACTION}.${name}`;
const resets = (address) => `apply-resets-capacity info ${address}`;
const oneWay = (name) => `one-way-schedule info ${SCHEDULE}.${name}`;

const SIZES = [
  resets('aws_autoscaling_group.base2'),
  resets('aws_autoscaling_group.web'),
  // All four run on Monday at 11:00.
  ...['minus_one', 'only_max', 'only_min', 'zeros'].map(
    (name) => `colliding-actions warning ${SCHEDULE}.${name}`,
  ),
  'hook-with-on-demand-base warning aws_autoscaling_group.hook',
  `implicit-zero-size warning ${SCHEDULE}.only_max`,
  `implicit-zero-size error ${SCHEDULE}.only_min`,
  `max-below-on-demand-base error ${SCHEDULE}.scale_down`,
  ...['minus_one', 'only_max', 'scale_down', 'zeros'].map((name) => stale(name)),
];
const PINNED = `pinned-start-time error ${SCHEDULE}.explicit`;
const expired = (severity) =>
  ['ended', 'one_off'].map((name) => `expired-action ${severity} ${SCHEDULE}.${name}`);
/** Every schedule of this group sets the same sizes, above the group's own. */
const ONLY_UP = [
  resets('aws_autoscaling_group.app'),
  `mixed-zones info ${SCHEDULE}.explicit`,
  oneWay('Test'),
];
const STALE_START = [
  PINNED,
  ...ONLY_UP,
  ...expired('warning'),
  stale('Test'),
  stale('ignored'),
  stale('lost_end_tz'),
];
const PROMOTIONS = [
  'capacity_only',
  'end_removed',
  'later_edit',
  'null_both',
  'null_end',
  'reput_both',
  'reput_end_only',
  'tz_drift',
  'untouched',
];
const WINDOWS_AHEAD = [
  resets('aws_appautoscaling_target.promo'),
  resets('aws_ecs_service.promo'),
  ...PROMOTIONS.map(dormant),
];
const LOST_WINDOWS = [
  resets('aws_appautoscaling_target.promo'),
  resets('aws_ecs_service.promo'),
  ...PROMOTIONS.flatMap((name) =>
    ['lost-end-time', 'lost-start-time'].map((rule) => `${rule} error ${ACTION}.${name}`),
  ),
];
const PULUMI = [
  'one-way-schedule info urn:pulumi:dev::shop::aws:autoscaling/schedule:Schedule::weekend',
  'stale-start-time error urn:pulumi:dev::shop::aws:autoscaling/schedule:Schedule::weekend',
  'stale-start-time error urn:pulumi:dev::shop::shop:index:Web$aws:autoscaling/schedule:Schedule::nightly',
  'start-will-go-stale info urn:pulumi:dev::shop::aws:autoscaling/schedule:Schedule::weekend',
  'start-will-go-stale info urn:pulumi:dev::shop::shop:index:Web$aws:autoscaling/schedule:Schedule::nightly',
];

const OFFLINE = {
  'aliases-two-regions-aws5.38/terraform.tfstate': [
    ...[0, 1].map((key) => `dormant-action info module.eu.${ACTION}.n[${key}]`),
    stale('eu'),
    stale('us'),
    `stale-start-time warning module.eu.${SCHEDULE}.each["down"]`,
    `stale-start-time warning module.eu.${SCHEDULE}.each["up"]`,
    `stale-start-time warning module.eu.module.inner.${SCHEDULE}.nested`,
  ],
  'bytes-terraform/terraform.tfstate': [],
  'bytes-tofu/terraform.tfstate': [],
  'fifty-schedules-aws6.46/terraform.tfstate': KEYS.flatMap((key) => [
    stale(`s[${key}]`),
    `implicit-zero-size warning ${SCHEDULE}.s[${key}]`,
  ]),
  'lost-window-aws5.38/created.tfstate': WINDOWS_AHEAD,
  'lost-window-aws5.38/damaged.tfstate': WINDOWS_AHEAD,
  'lost-window-aws5.38/damaged-after-refresh-aws6.46.tfstate': WINDOWS_AHEAD,
  'mixed-large-aws6.46/terraform.tfstate': APPS.flatMap((key) => [
    stale(`up${key}`),
    stale(`down${key}`),
    resets(`aws_autoscaling_group.big${key}`),
    dormant(`promo${key}`),
    `mixed-zones info ${SCHEDULE}.down${key}`,
  ]),
  's3-backend-terraform/terraform.tfstate': [],
  's3-backend-tofu/terraform.tfstate': [],
  'sizes-tf0.11.14-aws2.70.0/terraform.tfstate': [
    ...SIZES,
    resets('aws_ecs_service.unset'),
    dormant('promo'),
  ],
  'sizes-tf0.12.31-aws2.70.0/terraform.tfstate': [
    ...SIZES,
    resets('aws_ecs_service.unset'),
    dormant('promo'),
  ],
  'sizes-tf1.15.5-aws4.67.0/terraform.tfstate': SIZES,
  'sizes-tf1.15.5-aws5.38.0/terraform.tfstate': SIZES,
  'sizes-tf1.15.5-aws6.46.0/terraform.tfstate': SIZES,
  'stale-start-aws6.46/terraform.tfstate': STALE_START,
  'stale-start-aws6.46/show-state.json': STALE_START,
  'stale-start-aws6.46/show-plan.json': [
    PINNED,
    ...expired('error'),
    ...ONLY_UP,
    // Each sends the start of the cron or the zone that it is about to replace.
    `off-cron-start warning ${SCHEDULE}.Test`,
    `off-cron-start warning ${SCHEDULE}.lost_end_tz`,
  ],
  'tofu-aws6.46/terraform.tfstate': [stale('nightly'), dormant('promo')],
};

const RECORDED = [
  ['lost-window-aws5.38', 'created.tfstate', 'created.live.json', WINDOWS_AHEAD],
  ['lost-window-aws5.38', 'damaged.tfstate', 'damaged.live.json', LOST_WINDOWS],
  [
    'lost-window-aws5.38',
    'damaged-after-refresh-aws6.46.tfstate',
    'damaged-after-refresh-aws6.46.live.json',
    LOST_WINDOWS,
  ],
  [
    'stale-start-aws6.46',
    'terraform.tfstate',
    'live.json',
    [
      PINNED,
      ...expired('warning'),
      ...ONLY_UP,
      ...['Test', 'ignored', 'lost_end_tz'].map((name) => stale(name, 'info')),
      `lost-end-time error ${SCHEDULE}.lost_end_tz`,
      `lost-timezone error ${SCHEDULE}.lost_end_tz`,
    ],
  ],
];

async function findingsIn(path, options = { offline: true }) {
  const { states, findings } = await scan({ targets: [fixture(path)], now: NOW, ...options });
  expect(states).toMatchObject([{ status: 'ok' }]);
  return findings.map(({ rule, severity, address }) => `${rule} ${severity} ${address}`).sort();
}

test.for(Object.keys(OFFLINE))('%s, offline', async (path) => {
  expect(await findingsIn(`terraform/${path}`)).toEqual(OFFLINE[path].toSorted());
});

test.for(RECORDED)('%s/%s, with %s', async ([dir, state, recording, expected]) => {
  const liveFrom = [fixture(`terraform/${dir}/${recording}`)];
  expect(await findingsIn(`terraform/${dir}/${state}`, { liveFrom })).toEqual(expected.toSorted());
});

test.for(readdirSync(fixture('pulumi')).filter((name) => /-v3.*\.json(\.gz)?$/.test(name)))(
  'pulumi/%s, offline',
  async (name) => {
    expect(await findingsIn(`pulumi/${name}`)).toEqual(PULUMI);
  },
);
