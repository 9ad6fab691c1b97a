import { afterEach, describe, expect, test, vi } from 'vitest';
import { applied, MAIN, minimumsIn, noticesIn, PASSED, planIn, project, scanIn, SECRET } from './support.js';

afterEach(() => vi.unstubAllEnvs());

describe('with a state', () => {
  const files = {
    'env/prod.tfvars': `start = "${PASSED}"\nenv = "prod"\npassword = "${SECRET}"`,
    'env/test.tfvars': 'env = "test"\nsize = 9',
    'backend.tfvars': 'bucket = "states"',
  };

  test('the file that alone gives its names is used, and what only another sets is unknown', async () => {
    const result = await scanIn(applied(project(files), 'prod-web', { start_time: PASSED }));
    expect(result.findings).toMatchObject([
      {
        rule: 'pinned-start-time',
        varFile: 'env/prod.tfvars',
        origin: { file: 'env/prod.tfvars', line: 1 },
      },
    ]);
    expect(result.coverage.unknown).toMatchObject([{ field: 'minSize' }]);
    expect(noticesIn(result)).toContain('Used env/prod.tfvars');
    expect(JSON.stringify(result)).not.toContain(SECRET);
  });

  test.each([
    ['none gives them', files, 'other-web'],
    ['two give them', { ...files, 'copy.tfvars': 'env = "prod"' }, 'prod-web'],
    ['the only one gives others', { 'test.tfvars': files['env/test.tfvars'] }, 'dev-web'],
  ])('no file is used when %s', async (_, given, group) => {
    const result = await scanIn(applied(project(given), group));
    expect([result.findings, noticesIn(result)]).toEqual([[], '']);
    expect(result.coverage.unknown).not.toEqual([]);
  });

  test('a repair that needs no guess goes ahead', async () => {
    const main = MAIN.replace(/ +start_time.*\n/, '');
    const cwd = applied(project({ ...files, 'main.tf': main }), 'prod-web', { start_time: PASSED });
    const { findings, plan } = await planIn(cwd);
    expect(findings.map(({ rule, varFile }) => [rule, varFile])).toEqual([['stale-start-time', undefined]]);
    expect([plan.entries.length, plan.heldBack]).toEqual([1, []]);
  });
});

describe('a repair that rests on a guess', () => {
  // Only the variable says that the block exists.
  const main = `variable "on" { default = 0 }\n${MAIN}`
    .replace('var.start', `"${PASSED}"`)
    .replace('  recurrence', '  count = var.on\n  recurrence');

  test('waits until the file is named', async () => {
    const cwd = project({ 'main.tf': main, 'prod.tfvars': 'on = 1' });
    const { findings, plan } = await planIn(cwd, { writeConfig: true });
    expect(findings[0].command).toContain('--var-file prod.tfvars');
    expect(plan).toMatchObject({
      entries: [],
      heldBack: [{ flag: '--var-file prod.tfvars --write-config' }],
    });
    expect((await planIn(cwd, { writeConfig: true, varFiles: ['prod.tfvars'] })).plan.entries).toHaveLength(
      1,
    );
  });

  test('waits until TF_VAR_* is passed on', async () => {
    vi.stubEnv('TF_VAR_on', '1');
    vi.stubEnv('TF_VAR_password', SECRET);
    const { findings, plan } = await planIn(project({ 'main.tf': main }), { writeConfig: true });
    expect(findings[0].command).toMatch(/--offline --var on="\$\{TF_VAR_on:\?\}"$/);
    expect([plan.entries, plan.heldBack.length]).toEqual([[], 1]);
  });
});

describe('with no state', () => {
  test('each file is checked alone, and joins a fingerprint only where two would collide', async () => {
    const files = { 'a.tfvars': 'size = 8', 'b.tfvars': 'size = 9', 'c.tfvars': 'size = 2' };
    const both = await scanIn(project(files));
    expect(both.findings.map(({ varFile }) => varFile)).toEqual(['a.tfvars', 'b.tfvars']);
    expect([minimumsIn(both), both.coverage.actions]).toEqual([[8, 9], 1]);

    const [alone] = (await scanIn(project({ ...files, 'b.tfvars': 'size = 2' }))).findings;
    const [named] = (await scanIn(project(files), { varFiles: ['a.tfvars'] })).findings;
    expect(alone.fingerprint).toBe(named.fingerprint);
    expect(new Set([alone, ...both.findings].map(({ fingerprint }) => fingerprint)).size).toBe(3);
  });

  test('a value that only another file sets is unknown, and the coverage says under which', async () => {
    const { coverage } = await scanIn(project({ 'a.tfvars': 'size = 2', 'b.tfvars': 'env = "b"' }));
    expect(coverage.unknown).toMatchObject([
      { field: 'minSize', remedy: expect.stringContaining('only with b.tfvars') },
    ]);
  });

  test('a fault that no file causes is reported once', async () => {
    const main = MAIN.replace('var.start', `"${PASSED}"`);
    const { findings } = await scanIn(
      project({ 'main.tf': main, 'a.tfvars': 'size = 2', 'b.tfvars': 'size = 3' }),
    );
    expect(findings.map(({ rule, varFile }) => [rule, varFile])).toEqual([['pinned-start-time', undefined]]);
  });

  test("one file's schedules never meet another's group", async () => {
    const main = `variable "size" {}
resource "aws_autoscaling_group" "web" {
  name     = "web"
  min_size = 0
  max_size = var.size
}
resource "aws_autoscaling_schedule" "up" {
  scheduled_action_name  = "up"
  autoscaling_group_name = aws_autoscaling_group.web.name
  recurrence             = "0 2 * * *"
  min_size               = -1
  max_size               = -1
  desired_capacity       = var.size
}`;
    const cwd = project({ 'main.tf': main, 'a.tfvars': 'size = 2', 'b.tfvars': 'size = 20' });
    expect((await scanIn(cwd, { minSeverity: 'warning' })).findings).toEqual([]);
  });

  test("a file beside other configuration is that root's", async () => {
    const cwd = project({ 'examples/big/main.tf': '', 'examples/big/terraform.tfvars': 'size = 9' });
    expect(await scanIn(cwd)).toMatchObject({ findings: [], coverage: { unknown: [] } });
  });
});
