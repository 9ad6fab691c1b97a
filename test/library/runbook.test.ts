import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { fencedBlocks, yamlBlocks } from '../settings/doc-examples.js';
import { tree } from '../stores/tree.js';
import { cli } from '../support/cli.js';
import { ROOT } from '../support/files.js';

const ROOTS = { billing: '111111111111', search: '222222222222', shop: '333333333333' };

/** A stand-in whose plan is always empty. test/real/migrate.test.ts verifies with Terraform itself. */
const TERRAFORM = `#!/bin/sh
case "$1 $2" in
  'state pull') cat terraform.tfstate ;;
  'state push') cat > terraform.tfstate ;;
  plan*) basename "$PWD" >> ../../verified; echo '{"type":"change_summary"}' ;;
  *) exit 1 ;;
esac
`;

/** The example, once for each account. */
function fleetFiles(): Record<string, string> {
  const copies = Object.entries(ROOTS).flatMap(([root, account]) =>
    ['main.tf', 'terraform.tfvars', 'terraform.tfstate'].map((name) => [
      `envs/${root}/${name}`,
      readFileSync(join(ROOT, 'examples/shop', name), 'utf8').replaceAll('123456789012', account),
    ]),
  );
  return Object.fromEntries(copies);
}

test("the runbook's commands work as written, in their order", async () => {
  // On the weekend of a clock change in New York, `--via source` rightly holds the zone back.
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2031-01-08T12:00:00Z'), shouldAdvanceTime: true });
  const [migration, settings] = yamlBlocks('runbook.md');
  const files = fleetFiles();
  const cwd = tree({ ...files, 'schedfix.yaml': settings, 'migrations/new-york.yaml': migration });
  const read = (path: string) => readFileSync(join(cwd, path), 'utf8');
  const aws = await fakeAws();
  aws.s3.createBucket('acme-state');
  for (const root of Object.keys(ROOTS)) aws.seedState(join(cwd, 'envs', root, 'terraform.tfstate'));

  const bin = tree({ terraform: TERRAFORM });
  chmodSync(join(bin, 'terraform'), 0o755);
  const env = { ...aws.env(), PATH: bin + delimiter + process.env.PATH };

  function isMigrated([root, account]: [string, string], place: 'source' | 'aws'): boolean {
    const [live, stored, declared] = [
      aws.at({ account }).groupSchedules.get('close').timeZone,
      /"time_zone": "(.*)"/.exec(read(`envs/${root}/terraform.tfstate`))[1],
      /"(.*)"/.exec(read(`envs/${root}/terraform.tfvars`))[1],
    ];
    expect(stored).toBe(live);
    if (live === 'America/New_York') expect(declared).toBe(live);
    return (place === 'source' ? declared : live) === 'America/New_York';
  }

  const story = [];
  for (const line of fencedBlocks('runbook.md', 'sh').flatMap((block) => block.trim().split('\n'))) {
    const [command, outputFile] = line.split(' > ');
    const { code, stdout } = await cli(command.split(' ').slice(1), { cwd, env });
    if (outputFile) writeFileSync(join(cwd, outputFile), stdout);
    const [edited, migrated] = (['source', 'aws'] as const).map(
      (place) => Object.entries(ROOTS).filter((root) => isMigrated(root, place)).length,
    );
    story.push(
      `${line.split(' ')[1]}: exit ${code}, ${migrated} migrated${edited > migrated ? `, ${edited} edited` : ''}`,
    );
  }

  expect(story).toEqual([
    'scan: exit 0, 0 migrated',
    'list: exit 0, 0 migrated',
    'migrate: exit 0, 0 migrated, 3 edited',
    'status: exit 2, 0 migrated, 3 edited',
    'rollback: exit 0, 0 migrated',
    'migrate: exit 0, 0 migrated',
    'apply: exit 0, 0 migrated',
    'apply: exit 0, 1 migrated',
    'apply: exit 0, 3 migrated',
    'status: exit 0, 3 migrated',
    'scan: exit 0, 3 migrated',
    'rollback: exit 0, 3 migrated',
    'rollback: exit 0, 3 migrated',
    'rollback: exit 0, 2 migrated',
    'rollback: exit 0, 0 migrated',
    'migrate: exit 0, 0 migrated',
    expect.stringMatching(/^apply: exit 0, [12] migrated$/),
    'apply: exit 0, 3 migrated',
    'rollback: exit 0, 3 migrated',
    'rollback: exit 0, 0 migrated',
  ]);
  expect(read('plan.md')).toContain('envs/shop/terraform.tfvars');
  expect(new Set(read('verified').trim().split('\n'))).toEqual(new Set(Object.keys(ROOTS)));
  expect(read('envs/shop/main.tf')).toBe(files['envs/shop/main.tf']);
  const journalCalls = aws.calls.filter(({ service }) => service === 's3');
  expect(new Set(journalCalls.map(({ account }) => account))).toEqual(new Set(['999999999999']));
});
