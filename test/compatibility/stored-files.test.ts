// Files that a release wrote. Every later release must open them whole, so they are never regenerated.
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readPlan } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { cli } from '../support/cli.js';
import { fixture, ROOT, scratch } from '../support/files.js';
import { FAR_END } from '../support/states.js';

describe('version 1', () => {
  const RUN = '20261225-135207-59be53a823ac';
  const read = (path) => readFileSync(path, 'utf8');
  const stored = (path) => fixture(`stored-v1/${path}`);

  /** A copy of the project as it stood before or after the run, and AWS as it stood after. */
  async function open(stage) {
    const aws = await fakeAws();
    aws.seedState(stored('after/terraform.tfstate'));
    const cwd = scratch(`stored-v1/${stage}`);
    const run = (line) =>
      cli([...line.split(' '), '--data-dir', 'data', '--format', 'json'], { cwd, env: aws.env() });
    return { aws, cwd, run };
  }

  test.each(['before/plan.json', 'pulumi-plan.json', 's3-plan.json'])('%s opens whole', async (file) => {
    expect(await readPlan(stored(file))).toEqual(JSON.parse(read(stored(file))));
  });

  test('the plan applies, as the run that it was', async () => {
    const { aws, cwd, run } = await open('before');
    aws.targetActions.update('sale', { endTime: null });
    expect((await run('apply plan.json --yes')).json).toMatchObject({
      ok: true,
      run: RUN,
    });
    expect(aws.targetActions.get('sale').endTime).toBe(FAR_END);
    for (const file of ['terraform.tfstate', 'main.tf'])
      expect(read(join(cwd, file))).toBe(read(stored(`after/${file}`)));
  });

  test('the journal rolls back to what its backups hold', async () => {
    const { aws, cwd, run } = await open('after');
    const backups = join(cwd, 'data/runs', RUN, 'backups');
    const originals = readdirSync(backups).map((file) => read(join(backups, file)));
    const { json } = await run('rollback --yes');
    expect(json.outcomes.map(({ status }) => status)).toEqual(['rolled-back', 'rolled-back']);
    expect(aws.targetActions.get('sale').endTime).toBeNull();
    expect(originals).toEqual([
      read(join(cwd, 'main.tf')),
      read(join(cwd, 'terraform.tfstate')).replace('"serial": 3', '"serial": 1'),
    ]);
  });

  test('the journals of a --via pulumi run that was declined, and then cut off after its refresh, roll back', async () => {
    const [cwd, bin] = [scratch('stored-v1/pulumi-cut-off'), scratch()];
    symlinkSync(join(ROOT, 'test/faults/support/fake-tool.sh'), join(bin, 'pulumi'));
    const env = { PATH: `${bin}${delimiter}${process.env.PATH}` };
    const resourcesIn = (file) => JSON.parse(read(join(cwd, file))).deployment.resources;
    const original = resourcesIn(
      'data/runs/20261225-162037-9db947020b19/backups/pulumi_._dev.2edee3c7292500b1.backup',
    );
    expect(resourcesIn('remote')).not.toEqual(original);
    expect(await cli(['rollback', '--yes', '--data-dir', 'data'], { cwd, env })).toMatchObject({ code: 0 });
    expect(resourcesIn('remote')).toEqual(original);
  });

  test('the baseline and the settings still hide their findings', async () => {
    const { aws, cwd } = await open('before');
    aws.targetActions.update('sale', { endTime: null });
    const { json } = await cli(['scan', '--baseline', 'baseline.json', '--format', 'json'], {
      cwd,
      env: aws.env(),
    });
    expect(json).toMatchObject({
      states: [{ status: 'ok' }],
      findings: [],
      suppressed: { ignored: 1, baselined: 3 },
    });
  });
});
