import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { isAction } from '../../src/kinds/index.js';
import { rewriteState, withArn } from '../../src/state/excerpts.js';
import { readState } from '../../src/state/read.js';
import {
  groupSchedule,
  pulumiCheckpoint,
  pulumiExport,
  STALE,
  targetAction,
  terraformState,
  withSerial,
} from '../apply/support/states.js';
import { fixture } from '../support/files.js';

const remove = (text, ...removed) => rewriteState(Buffer.from(text), { edits: [], removed });
const restore = (text, restored) => rewriteState(Buffer.from(text), { edits: [], restored }).bytes.toString();
const anySerial = (bytes) => bytes.toString().replace(/"serial": ?\d+/, '');
const subsets = ([first, ...rest]) =>
  first === undefined ? [[]] : subsets(rest).flatMap((some) => [some, [first, ...some]]);

function keyed(keys) {
  const {
    instances: [instance],
    ...entry
  } = targetAction('each');
  return {
    module: 'module.größe',
    ...entry,
    instances: keys.map((index_key) => ({ index_key, ...instance })),
  };
}
const each = (key) => `module.größe.aws_appautoscaling_scheduled_action.each["${key}"]`;
const NIGHTLY = 'aws_autoscaling_schedule.nightly';
const PROMO = 'urn:pulumi:dev::shop::aws:appautoscaling/scheduledAction:ScheduledAction::promo';

describe.each([
  ['Terraform', (text) => text],
  ['OpenTofu', (text) => text.replace(/\n */g, '')],
  ['Windows', (text) => text.replaceAll('\n', '\r\n')],
])('in the layout of %s', (_, laidOut) => {
  const stateWith = (keys, hasNightly) =>
    laidOut(
      terraformState([...(keys.length > 0 ? [keyed(keys)] : []), ...(hasNightly ? [groupSchedule()] : [])]),
    );
  const keys = ['a', 'b', 'c'];

  test.each(
    subsets([...keys, 'nightly'])
      .slice(1)
      .map((gone) => [gone]),
  )('%j go, and come back, to the byte', (gone) => {
    const original = stateWith(keys, true);
    const { bytes, excerpts } = remove(
      original,
      ...gone.map((key) => (key === 'nightly' ? NIGHTLY : each(key))),
    );
    const left = keys.filter((key) => !gone.includes(key));
    expect(bytes.toString()).toBe(withSerial(stateWith(left, !gone.includes('nightly')), 1));
    expect(restore(bytes, excerpts)).toBe(withSerial(original, 2));
  });
});

test.each([
  ['a checkpoint', pulumiCheckpoint()],
  ['an export', pulumiExport()],
  ...['mixed-large-aws6.46/terraform.tfstate', 'lost-window-aws5.38/created.tfstate'].map((name) => [
    name,
    readFileSync(fixture(`terraform/${name}`), 'utf8'),
  ]),
])('every action of %s goes and comes back', (_, original) => {
  const addresses = readState(Buffer.from(original))
    .resources.filter(isAction)
    .map(({ address }) => address);
  expect(addresses.length).toBeGreaterThan(1);
  const { bytes, excerpts } = remove(original, ...addresses);
  expect(readState(bytes).resources.filter(isAction)).toEqual([]);
  expect(anySerial(restore(bytes, excerpts))).toBe(anySerial(original));
});

test('the only resource leaves an empty list, also in gzip', () => {
  const stateOf = (resources, serial) =>
    JSON.stringify({ version: 4, serial, lineage: 'a', resources }, null, 2);
  const { bytes, excerpts } = remove(gzipSync(stateOf([groupSchedule()], 1)), NIGHTLY);
  expect(gunzipSync(bytes).toString()).toBe(stateOf([], 2));
  expect(restore(gunzipSync(bytes), excerpts)).toBe(stateOf([groupSchedule()], 3));
});

test('a removal beside an edit adds one to the serial', () => {
  const edits = [{ address: NIGHTLY, field: 'startTime', from: STALE, to: null }];
  const { bytes } = rewriteState(Buffer.from(terraformState()), {
    edits,
    removed: ['aws_appautoscaling_scheduled_action.promo'],
  });
  expect(bytes.toString()).toBe(
    withSerial(terraformState([groupSchedule('nightly', { start_time: null })]), 1),
  );
});

test.each([
  ['its neighbour has gone', ['c', 'd'], ['c', 'd', 'b']],
  ['others have come', ['0', 'a', 'c'], ['0', 'a', 'b', 'c']],
  ['its entry has gone', [], ['b']],
])('an instance comes back where %s', (_, since, expected) => {
  const { excerpts } = remove(terraformState([keyed(['a', 'b', 'c'])]), each('b'));
  const later = terraformState(since.length > 0 ? [keyed(since)] : []);
  expect(restore(later, excerpts)).toBe(withSerial(terraformState([keyed(expected)]), 1));
});

test('a deposed copy keeps its entry', () => {
  const entry = groupSchedule();
  const deposed = { deposed: '00000001', ...entry.instances[0] };
  const { bytes } = remove(terraformState([{ ...entry, instances: [...entry.instances, deposed] }]), NIGHTLY);
  expect(bytes.toString()).toBe(withSerial(terraformState([{ ...entry, instances: [deposed] }]), 1));
});

test('what is absent is not removed, and what is present is not restored', () => {
  expect(() => remove(terraformState([]), NIGHTLY)).toThrow('no longer in the state');
  expect(() => restore(terraformState(), remove(terraformState(), NIGHTLY).excerpts)).toThrow(
    'in the state again',
  );
});

test('a new ARN replaces the old one, whatever signs it has', () => {
  const [excerpt] = remove(terraformState(), NIGHTLY).excerpts;
  const arn = 'arn:aws:autoscaling:us-east-1:123456789012:$&"';
  expect(JSON.parse(withArn(excerpt, arn).text)).toEqual(groupSchedule('nightly', { arn }).instances[0]);
});

describe('in a Pulumi stack', () => {
  const { deployment } = JSON.parse(pulumiExport());
  const [promo, nightly, db] = deployment.resources;
  const stackOf = (...resources) =>
    JSON.stringify({ version: 3, deployment: { ...deployment, resources } }, null, 4);

  test.each([{ dependencies: [PROMO] }, { parent: PROMO }, { deletedWith: PROMO }])(
    'an action stays while another resource has %j',
    (reference) => {
      const stack = stackOf(promo, { ...db, ...reference });
      expect(readState(Buffer.from(stack)).resources[0].dependents).toEqual([db.urn]);
      expect(() => remove(stack, PROMO)).toThrow(`refers to it in ${db.urn}`);
    },
  );

  test('an action comes back after all that it refers to, or not at all', () => {
    const dependent = { ...promo, dependencies: [db.urn] };
    const { excerpts } = remove(stackOf(db, nightly, dependent), PROMO);
    expect(restore(stackOf(nightly, db), excerpts)).toBe(stackOf(nightly, db, dependent));
    expect(() => restore(stackOf(nightly), excerpts)).toThrow(`refers to ${db.urn}, which is no longer`);
  });
});
