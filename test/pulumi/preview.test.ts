import { describe, expect, test } from 'vitest';
import { explainFailure } from '../../src/apply/pulumi/transport.js';
import {
  checkProgram,
  checkUpdate,
  deployedValues,
  propertyChanges,
} from '../../src/apply/pulumi/preview.js';

const step = (op, urn, more = {}) => ({ op, urn, differing: [], oldOutputs: {}, newInputs: {}, ...more });
const BLINDED = {
  '4dabf18193072939515e22adb298388d': '1b47061264138c4ac30d75fd1eb44270',
  ciphertext: '[secret]',
};
const DESTRUCTIVE = [
  'delete',
  'replace',
  'create-replacement',
  'delete-replaced',
  'read-replacement',
  'a-new-op',
];

describe('the preview of the whole program', () => {
  test.each(DESTRUCTIVE)('refuses %s on any resource', (op) => {
    expect(() => checkProgram([step(op, 'other')], ['target'])).toThrow(/The program would \S+ other\./);
  });

  test('counts the changes that can wait, but lets no target be created', () => {
    const steps = [step('update', 'target'), step('create', 'a'), step('update', 'b'), step('read', 'c')];
    expect(checkProgram(steps, ['target'])).toBe(2);
    expect(() => checkProgram(steps, ['a'])).toThrow('would create a');
  });

  test('names a replaced resource once, and cuts a long list', () => {
    const replaced = ['create-replacement', 'replace', 'delete-replaced'].map((op) => step(op, 'a'));
    const deleted = [...'bcdefg'].map((urn) => step('delete', urn));
    expect(() => checkProgram([...replaced, ...deleted], [])).toThrow(
      'would replace a, delete b, delete c, delete d, delete e, and 2 more steps.',
    );
  });
});

describe('the preview that is deployed', () => {
  test.each([...DESTRUCTIVE, 'create', 'update', 'import', 'discard'])(
    'refuses %s on another resource',
    (op) => {
      expect(() => checkUpdate([step('update', 'target'), step(op, 'other')], ['target'])).toThrow('other.');
    },
  );

  test('gives the updates of the targets', () => {
    const steps = [step('update', 'a'), step('same', 'b'), step('same', 'c'), step('read', 'd')];
    expect([...checkUpdate(steps, ['a', 'b']).keys()]).toEqual(['a']);
  });
});

describe('property changes', () => {
  test('hide both sides of a value that has just become secret, at any depth', () => {
    const update = step('update', 'a', {
      differing: ['tags', 'note'],
      oldOutputs: { note: 'plain', tags: { key: 'plain' } },
      newInputs: { note: BLINDED, tags: { key: BLINDED } },
    });
    expect(propertyChanges(update)).toEqual([
      { name: 'note', from: '[secret]', to: '[secret]' },
      { name: 'tags', from: '[secret]', to: '[secret]' },
    ]);
  });

  test('are found by comparison where the provider lists none', () => {
    const update = step('update', 'a', {
      oldOutputs: { arn: 'x', maxSize: 1, minSize: 1 },
      newInputs: { __defaults: [], maxSize: 2, minSize: 1, timeZone: '04da6b54-80e4-46f7-96ec-b56ff0331ba9' },
    });
    expect(propertyChanges(update)).toEqual([
      { name: 'maxSize', from: '1', to: '2' },
      { name: 'timeZone', from: null, to: '[unknown]' },
    ]);
  });
});

test('an update sets what it declares, removes what differs, and tells nothing of a secret', () => {
  const update = step('update', 'a', {
    differing: ['startTime'],
    newInputs: {
      schedule: BLINDED,
      endTime: '2030-01-01T01:00:00+01:00',
      scalableTargetAction: { minCapacity: '2' },
    },
  });
  expect(Object.fromEntries(deployedValues('target-action', update))).toStrictEqual({
    schedule: undefined,
    startTime: null,
    endTime: '2030-01-01T00:00:00Z',
    minSize: 2,
  });
});

describe('a failure', () => {
  const project = { dir: 'shop', stack: 'dev' };

  test('repeats only a well-known phrase', () => {
    const said = 'error: hunter2 was refused: ValidationError: Given start time is in the past';
    const { message } = explainFailure(project, 'up', said, said);
    expect(message).toContain('"pulumi up" failed with "Given start time is in the past"');
    expect(message).not.toContain('hunter2');
  });

  test("names another update's lock", () => {
    const error = explainFailure(project, 'refresh', '', 'error: the stack is currently locked by 1 lock(s)');
    expect(error).toMatchObject({ code: 'state-locked', message: expect.stringContaining('pulumi cancel') });
  });
});
