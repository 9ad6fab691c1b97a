import { declareIn, schedule as scheduleBlock } from '../declared/support.js';

/** A Friday. */
export const NOW = '2026-12-25T12:00:00Z';
export const PAST = '2026-12-10T08:00:00Z';
/** The next run of the default schedules. */
export const NEXT = '2026-12-26T08:00:00Z';
export const START = '2030-02-01T00:00:00Z';
export const END = '2030-03-01T00:00:00Z';
export const BERLIN = 'Europe/Berlin';
export const PLACE = { partition: 'aws', account: '123456789012', region: 'us-east-1' };

function toLive(values, changes) {
  if (typeof changes === 'string') return { status: changes };
  return { status: 'found', values: { ...values, ...changes } };
}

/**
 * Builds healthy subjects. `both` changes state and AWS alike, `stored` and `live` change one side.
 * `stored: null` is not in state; `live` and `parent` can be 'missing' or 'unknown'. `declared` takes bare values.
 */
function builder(kind, identity, healthy) {
  return ({
    name = 'a',
    both = {},
    stored = {},
    live = stored ? {} : 'unknown',
    parent = 'unknown',
    declared = {},
    neighbours,
    ...rest
  } = {}) => ({
    kind,
    tool: 'terraform',
    source: 'main.tfstate',
    address: name,
    identity: { ...identity, name },
    place: PLACE,
    readAt: NOW,
    stored: stored && { ...healthy, ...both, ...stored },
    live: toLive({ ...healthy, ...both }, live),
    parent: toLive({ minSize: 0, maxSize: 30, onDemandBase: null, suspended: false }, parent),
    declared: Object.fromEntries(
      Object.entries(declared).map(([field, value]) => [field, value === 'omitted' ? value : { value }]),
    ),
    ...(neighbours && {
      neighbours: new Map(
        Array.from(neighbours, ([other, values]) => [
          other,
          { kind, identity: { ...identity, name: other }, values },
        ]),
      ),
    }),
    ...rest,
  });
}

export function sizes(minSize, maxSize, desiredCapacity = null) {
  return { minSize, maxSize, desiredCapacity };
}

export const DAILY = {
  schedule: '0 8 * * *',
  timeZone: null,
  startTime: NEXT,
  endTime: null,
  ...sizes(1, 9, 3),
};

export const schedule = builder('group-schedule', { group: 'web' }, DAILY);
export const action = builder(
  'target-action',
  { namespace: 'ecs', resourceId: 'service/shop/web', dimension: 'ecs:service:DesiredCount' },
  { ...DAILY, schedule: 'cron(0 8 * * ? *)', startTime: null, ...sizes(1, 9) },
);
export const group = builder(
  'group',
  {},
  { ...sizes(0, 30), onDemandBase: null, hasInitialHook: false, suspended: false, halted: null },
);
export const target = builder(
  'scalable-target',
  { namespace: 'ecs', resourceId: 'service/shop/web', dimension: 'ecs:service:DesiredCount' },
  { minSize: 0, maxSize: 30, onDemandBase: null, suspended: false },
);
export const service = builder(
  'ecs-service',
  { cluster: 'shop' },
  { minimumPercent: 100, maximumPercent: 200, strategy: 'REPLICA', controller: 'ECS' },
);
export const nodeGroup = builder('node-group', { cluster: 'lab' }, { ...sizes(2, 6, 2), group: 'web' });
const JOB = {
  ...DAILY,
  schedule: 'cron(0 8 * * ? *)',
  startTime: null,
  ...sizes(null, null),
  disabled: false,
};
export const scheduler = builder(
  'scheduler-schedule',
  { group: 'default' },
  { ...JOB, timeZone: 'UTC', resizes: null, deletesItself: false },
);
export const rule = builder('event-rule', {}, JOB);

/** A resource that a plan updates: as it will be, and as it is. */
export function planOf(build, before, changes, rest = {}) {
  return [
    build({ both: { ...before, ...changes }, live: 'unknown', planned: 'update', ...rest }),
    build({ both: before, live: 'unknown', isPriorOnly: true, ...rest }),
  ];
}

/** A resource that a plan replaces: as it will be, and as it is. */
export function replaced(build, rest = {}) {
  return [
    build({ stored: null, planned: 'create', ...rest }),
    build({ live: 'unknown', isPriorOnly: true, isDeleted: true, ...rest }),
  ];
}

/** The subject with the block and the declared values of a real parse of `body`. */
export async function declaredBy(body, subject) {
  const [{ block, declared, origins }] = await declareIn({ 'main.tf': scheduleBlock(body) });
  return { ...subject, block, declared, origins };
}
