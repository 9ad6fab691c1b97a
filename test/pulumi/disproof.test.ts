import { expect, test } from 'vitest';
import { withEditedInputs } from '../../src/apply/pulumi/exported-stack.js';
import { asDeployed, disproof } from '../../src/apply/pulumi/disproof.js';
import { PULUMI_UNKNOWN } from '../../src/state/notations.js';

const changes = [
  { field: 'timeZone', from: null, to: 'Asia/Tokyo' },
  { field: 'minSize', from: 1, to: 2 },
];
const wanted = [{ source: 'dev', address: 'promo', kind: 'target-action', changes, step: 'zone' }];
const OLD = {
  __defaults: ['timezone'],
  timezone: 'UTC',
  scalableTargetAction: { minCapacity: 1, maxCapacity: 9 },
};
const NEW = {
  __defaults: [],
  timezone: 'Asia/Tokyo',
  scalableTargetAction: { minCapacity: 2, maxCapacity: 9 },
};

const step = (urn, op, newInputs, more = {}) => ({ urn, op, newInputs, differing: [], ...more });
const [plain, edited] = [step('promo', 'same', OLD), step('promo', 'update', NEW)];
const reasonOf = (before, after) => disproof(before, after, wanted, ['zone'])?.reason;

test('the planned values prove an edit, beside a change that both previews have', () => {
  const pending = step('db', 'update', { size: 2 }, { differing: ['size'] });
  expect(reasonOf([plain, pending], [pending, edited])).toBeUndefined();
});

test.each([
  [
    'misses a value',
    [step('promo', 'update', { ...NEW, timezone: 'UTC' })],
    'would not set the timezone of promo to "Asia/Tokyo"',
  ],
  [
    'hides a value',
    [step('promo', 'update', { ...NEW, timezone: PULUMI_UNKNOWN })],
    'would not set the timezone of promo to "Asia/Tokyo"',
  ],
  [
    'sets another',
    [step('promo', 'update', { ...NEW, scalableTargetAction: { minCapacity: 2, maxCapacity: 2 } })],
    'would also change the scalableTargetAction.maxCapacity of promo',
  ],
  [
    'replaces the resource',
    [step('promo', 'create-replacement', NEW)],
    'is for promo, which the next update would replace',
  ],
  ['adds a resource', [edited, step('db', 'create', {})], 'would also create db'],
])('an edit that %s fails', (_, after, reason) => {
  expect(reasonOf([plain], after)).toBe(reason);
});

test('an edit fails where the program gave the values without it', () => {
  expect(reasonOf([edited], [edited])).toContain('would not set');
});

test.each([
  [
    step('db', 'update', { password: '[secret]', tags: {} }, { differing: ['password'] }),
    'would also change the password of db',
  ],
  [step('db', 'same', { password: '[secret]', tags: { Tokyo: '' } }), 'would also change the tags of db'],
  [step('db', 'replace', { password: '[secret]', tags: {} }), 'would also replace db'],
  [step('db', 'delete', undefined), 'would also delete db'],
])('a second resource stands in the way: %j', (after, reason) => {
  const before = step('db', 'same', { password: '[secret]', tags: {} });
  expect(reasonOf([plain, before], [edited, after])).toBe(reason);
});

test("a stack's output stands in the way, unless it is only unknown", () => {
  const exporting = (zone) => step('stack', 'same', {}, { exports: { zone } });
  expect(reasonOf([plain, exporting('UTC')], [edited, exporting('Asia/Tokyo')])).toContain('output zone');
  expect(reasonOf([plain, exporting('UTC')], [edited, exporting(PULUMI_UNKNOWN)])).toBeUndefined();
});

test.each([
  [{ arn: PULUMI_UNKNOWN, zones: ['UTC', PULUMI_UNKNOWN] }, false],
  [{ arn: PULUMI_UNKNOWN, zones: ['Asia/Tokyo', PULUMI_UNKNOWN] }, true],
  [{ arn: 'arn', zones: ['UTC', 'UTC', PULUMI_UNKNOWN] }, true],
])('the known leaves of %j are compared', (value, isChanged) => {
  const known = { arn: 'arn', zones: ['UTC', 'UTC'] };
  const exporting = (hours) => step('stack', 'same', {}, { isComponent: true, exports: { hours } });
  expect([
    reasonOf([plain, exporting(known)], [edited, exporting(value)]),
    reasonOf([plain, step('db', 'same', { tags: known })], [edited, step('db', 'update', { tags: value })]),
  ]).toEqual(
    isChanged
      ? ["would also change the stack's output hours", 'would also change the tags of db']
      : [undefined, undefined],
  );
});

test('an unknown input excuses no replacement, and no update in a stack whose schedules stay', () => {
  const before = step('db', 'same', { name: 'arn' });
  const after = (op) => step('db', op, { name: PULUMI_UNKNOWN });
  expect(reasonOf([plain, before], [edited, after('replace')])).toBe('would also replace db');
  expect(disproof([before], [after('update')], [], [])?.reason).toBe('would also update db');
});

test('a component may take the new value, but not appear or go', () => {
  const component = (op, zone) => step('app', op, { zone }, { isComponent: true });
  const before = [plain, component('same', 'UTC')];
  expect(reasonOf(before, [edited, component('update', 'Asia/Tokyo')])).toBeUndefined();
  expect(reasonOf(before, [edited, component('delete')])).toBe('would also delete app');
  expect(reasonOf([plain], [edited, component('create', 'UTC')])).toBe('would also create app');
});

test('against the last update, any other pending change stands in the way', () => {
  const after = [{ ...edited, oldInputs: OLD }];
  expect(reasonOf(asDeployed(after), after)).toBeUndefined();
  after.push(step('db', 'create', {}));
  expect(reasonOf(asDeployed(after), after)).toBe('would also create db');
});

test("a stack's inputs take the edited values, which are then no defaults", () => {
  const stack = (inputs) =>
    Buffer.from(JSON.stringify({ deployment: { resources: [{ urn: 'promo', inputs }] } }));
  expect(withEditedInputs(stack(OLD), wanted).toString()).toBe(stack(NEW).toString());
});
