// An end that both state and AWS have lost, and that an earlier state still holds.
import { describe, expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { tree } from '../stores/tree.js';
import { fixture } from '../support/files.js';
import { schedfixIn, stateWith } from './support.js';

const END = '2090-02-24T16:59:59Z';

/** `null_end` is the action that loses its end, and `untouched` its healthy twin. */
const version = (file) =>
  stateWith(fixture(`terraform/lost-window-aws5.38/${file}`), 'null_end', 'untouched').replaceAll(
    '2030-02',
    '2090-02',
  );
const EARLIER = version('created.tfstate');
const STRANGER = EARLIER.replace(/"lineage": "\w/, '"lineage": "0');
const CURRENT = version('damaged.tfstate').replace(`"${END}"`, 'null');

const KEEPERS = {
  '--previous': (aws, earlier) => ({
    files: { 'terraform.tfstate': CURRENT, 'old.tfstate': earlier },
    target: ['terraform.tfstate'],
    flags: ['--previous', 'old.tfstate'],
    named: 'old.tfstate',
  }),
  'a .backup': (aws, earlier) => ({
    files: { 'terraform.tfstate': CURRENT, 'terraform.tfstate.backup': earlier },
    target: ['.'],
    flags: ['--deep'],
    named: 'terraform.tfstate.backup',
  }),
  'an S3 object version': (aws, earlier) => {
    aws.s3.createBucket('states', { versioned: true });
    aws.s3.put('states', 'app.tfstate', earlier);
    const { versionId } = aws.s3.get('states', 'app.tfstate');
    aws.s3.put('states', 'app.tfstate', CURRENT);
    return { files: {}, target: ['s3://states/', '--no-lock-table'], flags: ['--deep'], named: versionId };
  },
};

describe.each(Object.entries(KEEPERS))('an earlier state from %s', (_, keep) => {
  async function given(earlier) {
    const aws = await fakeAws();
    aws.seedState(JSON.parse(CURRENT));
    const { files, ...kept } = keep(aws, earlier);
    const settings = { 'schedfix.yaml': 'rules:\n  dormant-action: off\n' };
    return { aws, ...kept, schedfix: schedfixIn(tree({ ...files, ...settings }), aws) };
  }

  test('supplies the end, as an opt-in repair that names it', async () => {
    const { aws, schedfix, target, flags, named } = await given(EARLIER);
    expect((await schedfix('scan', ...target)).json.findings).toEqual([]);

    const held = await schedfix('repair', ...target, ...flags, '--yes');
    expect(held.json).toMatchObject({
      findings: [{ rule: 'lost-end-time', address: 'aws_appautoscaling_scheduled_action.null_end' }],
      plan: { heldBack: [{ flag: '--allow lost-end-time', reason: expect.stringContaining(named) }] },
    });
    expect(aws.writes()).toEqual([]);

    const allow = ['--allow', 'lost-end-time', '--yes'];
    const repair = await schedfix('repair', ...target, ...flags, ...allow);
    expect(repair.json.changes).toMatchObject([
      { target: 'aws', field: 'endTime', to: END },
      { target: 'state', field: 'endTime', to: END },
    ]);
    expect(aws.targetActions.get('null_end').endTime).toBe(END);
    expect((await schedfix('repair', ...target, ...flags, ...allow)).json.plan.entries).toEqual([]);
  });

  test('is not used when its lineage differs', async () => {
    const { schedfix, target, flags } = await given(STRANGER);
    const { code, json } = await schedfix('scan', ...target, ...flags);
    expect([code, json.findings]).toEqual([0, []]);
  });
});
