import assert from 'node:assert/strict';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fixture } from '../inputs.js';
import { duration, race, run, schedfix, times } from '../measure.js';
import { importTestSupport } from '../test-support.js';
import { tool } from '../tools.js';

export async function live(dir) {
  const terraform = tool('terraform');
  const { startFakeAws, writeMirror, providerFile, DEFAULT_REGION } = await importTestSupport(dir);
  const [cwd, mirror] = [join(dir, 'project'), join(dir, 'mirror')];
  cpSync(fixture('fifty-schedules-aws6.46'), cwd, { recursive: true });
  writeFileSync(join(cwd, 'provider.tf'), providerFile('6.46', DEFAULT_REGION));
  mkdirSync(mirror);

  const aws = await startFakeAws();
  const env = { ...aws.env(), TF_CLI_CONFIG_FILE: writeMirror(mirror) };
  const counted = (contender) => async () => {
    aws.calls.length = 0;
    return { ...(await contender()), calls: aws.calls.length };
  };
  const scan = async () => {
    const result = await schedfix(['scan', '--format', 'json'], { cwd, env, code: 2 });
    const { states, findings } = JSON.parse(result.stdout);
    const lost = findings.filter(({ rule }) => rule === 'lost-end-time').map(({ address }) => address);
    assert.deepEqual(lost, ['aws_appautoscaling_scheduled_action.s[7]']);
    assert.equal(states[0].resources, 50);
    return result;
  };
  const plan = async () => {
    const result = await run(terraform, ['plan', '-refresh-only', '-no-color'], { cwd, env });
    assert.equal(result.stdout.match(/Refreshing state/g).length, 50);
    return result;
  };

  try {
    aws.seedState(join(cwd, 'terraform.tfstate'));
    // Only a scan that has really compared with the live values can find this.
    aws.targetActions.update('s7', { endTime: null });
    await run(terraform, ['init'], { cwd, env });
    const [ours, peer] = await race(3, counted(scan), counted(plan));
    const ratio = peer.ms / ours.ms;
    return [
      {
        work: 'Live scan of 50 schedules',
        ours: `${duration(ours.ms)}, ${ours.calls} calls`,
        peer: `\`terraform plan -refresh-only\`: ${duration(peer.ms)}, ${peer.calls} calls`,
        result: `${times(ratio)} as fast`,
      },
    ];
  } finally {
    await aws.close();
  }
}
