// The fixture's services: `zero` is 0/100, `unset` has the defaults, and `daemon` is a daemon at 0/100.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { scratch } from '../support/files.js';
import { edit, OREGON, read, schedfixIn, SIZES, SIZES_STATE } from './support.js';

const SERVICES = ['--address', 'aws_ecs_service.*'];

async function deployed(options?) {
  const [aws, dir] = [await fakeAws(options), scratch(SIZES)];
  aws.seedState(SIZES_STATE);
  return { aws, dir, services: aws.at(OREGON).services, schedfix: schedfixIn(dir, aws) };
}

test('services that match AWS are silent, the daemon too', async () => {
  const { schedfix } = await deployed();
  const { code, json } = await schedfix('scan', ...SERVICES);
  expect([code, json.findings]).toEqual([0, []]);
});

test.each([false, true])(
  'a lost minimum of 0 is restored on request, with its circuit breaker (an update keeps omitted parts: %s)',
  async (putKeepsOmitted) => {
    const { aws, dir, services, schedfix } = await deployed({ putKeepsOmitted });
    const state = read(dir, 'terraform.tfstate');
    const lost = {
      minimumHealthyPercent: 100,
      maximumPercent: 200,
      deploymentCircuitBreaker: { enable: true, rollback: true },
    };
    services.update('zero', { deploymentConfiguration: lost });

    const held = await schedfix('repair', '--yes', ...SERVICES);
    expect(held.json).toMatchObject({
      findings: [{ rule: 'ecs-lost-zero-percent', address: 'aws_ecs_service.zero', stored: 0, live: 100 }],
      plan: { heldBack: [{ flag: '--allow ecs-lost-zero-percent' }] },
    });
    expect(aws.writes()).toEqual([]);

    const repair = await schedfix('repair', '--yes', '--allow', 'ecs-lost-zero-percent', ...SERVICES);
    expect(repair).toMatchObject({ code: 0 });
    expect(services.get('zero').deploymentConfiguration).toEqual({ ...lost, minimumHealthyPercent: 0 });
    expect(read(dir, 'terraform.tfstate')).toBe(state);
    expect((await schedfix('scan', ...SERVICES)).json.findings).toEqual([]);

    expect(await schedfix('rollback', '--yes')).toMatchObject({ code: 0 });
    expect(services.get('zero').deploymentConfiguration).toEqual(lost);
  },
);

test.each([
  ['1.42.0', [{ rule: 'ecs-blocked-deployment', severity: 'error', address: 'aws_ecs_service.zero' }]],
  ['1.43.0', []],
])('0/100 with provider %s locked', async (version, findings) => {
  const { dir, schedfix } = await deployed();
  const lock = `provider "registry.terraform.io/hashicorp/aws" {\n  version = "${version}"\n}\n`;
  writeFileSync(join(dir, '.terraform.lock.hcl'), lock);
  expect((await schedfix('scan', ...SERVICES)).json.findings).toMatchObject(findings);
});

test('a declared maximum of 100 with no minimum blocks a replica service, and not a daemon', async () => {
  const { dir, schedfix } = await deployed();
  for (const name of ['unset', 'daemon'])
    edit(dir, 'main.tf', `"${name}" {\n`, '$&  deployment_maximum_percent = 100\n');
  expect((await schedfix('scan', ...SERVICES)).json.findings).toMatchObject([
    { rule: 'ecs-blocked-deployment', address: 'aws_ecs_service.unset' },
  ]);
});
