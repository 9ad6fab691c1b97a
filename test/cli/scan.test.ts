import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { fencedBlocks } from '../settings/doc-examples.js';
import { cli } from '../support/cli.js';
import { fixture, ROOT, scratch } from '../support/files.js';
import { groupSchedule, writeState } from '../support/states.js';

const AT = ['--now', '2026-12-25T12:00:00Z'];
const STALE = { start_time: '2020-07-01T01:00:00Z' };
const STATE = readFileSync(fixture('terraform/tofu-aws6.46/terraform.tfstate'));

function demo() {
  const cwd = scratch();
  cpSync(join(ROOT, 'examples/demo'), cwd, { recursive: true });
  return {
    cwd,
    scan: (args = [], env = {}) => cli(['scan', '--live-from', 'live.json', ...AT, ...args], { cwd, env }),
  };
}

test('the README shows what the demo prints', async () => {
  const { code, stdout } = await demo().scan();
  expect(code).toBe(2);
  expect(stdout).toContain(fencedBlocks('../README.md', 'text')[0]);
});

test('JSON has the documented keys', async () => {
  expect((await demo().scan(['--format', 'json', '--rule', 'lost-end-time'])).json).toMatchObject({
    schemaVersion: 1,
    states: [{ source: 'terraform.tfstate', status: 'ok' }],
    findings: [
      {
        rule: 'lost-end-time',
        severity: 'error',
        source: 'terraform.tfstate',
        address: 'aws_appautoscaling_scheduled_action.winter_sale',
        field: 'endTime',
        stored: '2026-12-27T23:00:00Z',
        live: null,
        message: expect.any(String),
        fingerprint: expect.stringMatching(/^[\da-f]{32}$/),
      },
    ],
  });
});

test.each([
  ['--fail-on never', 0, 2],
  ['--skip-rule lost-end-time', 0, 1],
  ['--skip-rule lost-end-time --fail-on info', 2, 1],
  ['--min-severity warning', 2, 1],
  ['--address *.night', 0, 0],
  ['--address *.night --address *sale', 2, 1],
  ['absent.tfstate . --fail-on never', 1, 2],
])('scan %s exits %i with %i findings', async (line, exitCode, findings) => {
  const { code, json } = await demo().scan([...line.split(' '), '--format', 'json']);
  expect([code, json.findings.length]).toEqual([exitCode, findings]);
});

test('under --strict, an --address that matches nothing is an error', async () => {
  const { code, stderr } = await demo().scan(['--strict', '--address', '*.night', '--address', 'nope']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('No resource matches --address nope.')]);
});

test('colour is for terminals, and NO_COLOR wins', async () => {
  const isColoured = async (env) => (await demo().scan([], env)).stdout.includes('\u001B[');
  expect(await isColoured({ CI: 'true' })).toBe(false);
  expect(await isColoured({ FORCE_COLOR: '1' })).toBe(true);
  expect(await isColoured({ FORCE_COLOR: '1', NO_COLOR: '1' })).toBe(false);
});

describe('targets', () => {
  test('a folder, a glob, standard input and each encoding give the same findings', async () => {
    const cwd = scratch();
    const text = JSON.stringify(JSON.parse(STATE.toString()), null, '\t').replaceAll('\n', '\r\n');
    const files = {
      'a.tfstate': STATE,
      'b.tfstate': `\uFEFF${text}`,
      'c.json': Buffer.from(`\uFEFF${text}`, 'utf16le'),
      'd.tfstate.gz': gzipSync(STATE),
    };
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
    const found = async (target, input) =>
      (
        await cli(['scan', target, '--offline', '--rule', 'stale-start-time', ...AT, '--format', 'json'], {
          cwd,
          input,
        })
      ).json.findings.map(({ fingerprint }) => fingerprint);

    const [one] = await found('-', STATE);
    expect(one).toBeDefined();
    expect(await found('.')).toEqual([one, one, one, one]);
    expect(await found('*.tfstate')).toEqual([one, one]);
  });

  test('each bad file gets a coded error that names it, and the other states go on', async () => {
    const cwd = scratch();
    const bad = {
      'backend-pointer': readFileSync(fixture('terraform/s3-backend-terraform/dot-terraform.tfstate')),
      'binary-plan': 'PK\u0003\u0004\u0014\u0000tfplan',
      'encrypted-state': readFileSync(fixture('terraform/tofu-encrypted-aws6.46/terraform.tfstate')),
      'lfs-pointer': 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n',
      'truncated-state': STATE.subarray(0, 60),
      'unsupported-version': '{"version": 5, "serial": 1, "lineage": "l", "resources": []}',
    };
    for (const [code, content] of Object.entries(bad)) writeFileSync(join(cwd, `${code}.tfstate`), content);
    writeState(cwd, 'whole.tfstate', [groupSchedule('g', 'g', STALE)]);

    const { code, json } = await cli(['repair', '--offline', '--yes', '--format', 'json'], { cwd });
    expect(code).toBe(1);
    expect(json.states).toMatchObject([
      ...Object.keys(bad).map((name) => ({
        status: 'error',
        error: { code: name, message: expect.stringContaining(`${name}.tfstate`) },
      })),
      { source: 'whole.tfstate', status: 'ok' },
    ]);
    expect(json.outcomes).toMatchObject([{ source: 'whole.tfstate', status: 'applied' }]);
    for (const [name, content] of Object.entries(bad))
      expect(readFileSync(join(cwd, `${name}.tfstate`))).toEqual(Buffer.from(content));
  });

  test('a field of the wrong type makes its resource unreadable, not clean', async () => {
    const cwd = scratch();
    writeState(cwd, 'a.tfstate', [
      groupSchedule('bad', 'g', { end_time: 5 }),
      groupSchedule('stale', 'g', STALE),
    ]);
    const { code, json } = await cli(['scan', '--offline', '--format', 'json'], { cwd });
    expect(code).toBe(1);
    expect(json.states[0].problems).toMatchObject([
      { code: 'unreadable-resource', address: 'aws_autoscaling_schedule.bad' },
    ]);
    expect(json.findings).toHaveLength(1);
  });

  test('a folder with nothing to judge is an error', async () => {
    const cwd = scratch();
    cpSync(fixture('terraform/stale-start-aws6.46/show-state.json'), join(cwd, 'show.json'));
    writeFileSync(join(cwd, 'notes.json'), '{"title": "no state"}');
    const { code, json } = await cli(['scan', '--offline', '--format', 'json'], { cwd });
    expect([code, json.states[0].error.code]).toEqual([1, 'no-states']);
  });

  test('show -json output is scanned, and refused by repair', async () => {
    const cwd = scratch('terraform/stale-start-aws6.46');
    expect((await cli(['scan', 'show-state.json', '--offline', ...AT], { cwd })).code).toBe(2);
    const { code, stdout } = await cli(['repair', 'show-state.json', '--offline', '--yes'], { cwd });
    expect([code, stdout]).toEqual([1, expect.stringContaining('read-only-state')]);
  });

  test('shards split a fleet with no overlap, and a pipe gets plain progress on stderr', async () => {
    const cwd = scratch();
    for (let i = 0; i < 30; i++) writeState(cwd, `${i}/terraform.tfstate`, []);
    const run = (...args) => cli(['scan', '--offline', '--format', 'json', ...args], { cwd });
    const whole = await run();
    const shards = await Promise.all(
      ['1/3', '2/3', '3/3'].map(async (shard) => (await run('--shard', shard)).json.states),
    );
    expect(shards.every(({ length }) => length > 0)).toBe(true);
    expect(
      shards
        .flat()
        .map(({ source }) => source)
        .sort(),
    ).toEqual(whole.json.states.map(({ source }) => source));
    expect(whole.stderr).toMatch(/^(Reading states: \d+\/30\n){10}$/);
  });
});

describe('known findings', () => {
  test('a baseline survives a new serial, a moved start and another checkout, and a new finding fails', async () => {
    const [first, second] = [scratch(), scratch()];
    writeState(first, 'a.tfstate', [groupSchedule('old', 'g', STALE)]);
    expect((await cli(['scan', '--offline', '--write-baseline', 'known.json'], { cwd: first })).code).toBe(0);

    const moved = groupSchedule('old', 'g', { start_time: '2021-07-01T01:00:00Z' });
    const path = writeState(second, 'a.tfstate', [moved]);
    writeFileSync(path, readFileSync(path, 'utf8').replace('"serial": 1', '"serial": 7'));
    const again = () =>
      cli(['scan', second, '--offline', '--baseline', 'known.json', '--format', 'json'], { cwd: first });
    expect(await again()).toMatchObject({ code: 0 });

    writeState(second, 'a.tfstate', [moved, groupSchedule('new', 'g', STALE)]);
    const { code, json } = await again();
    expect(code).toBe(2);
    expect(json).toMatchObject({
      findings: [{ address: 'aws_autoscaling_schedule.new' }],
      suppressed: { baselined: 1 },
    });
  });

  test('an offline scan calls an ignore unused only if its rule can fire offline', async () => {
    const { cwd } = demo();
    const ignore = ['lost-end-time', 'invalid-schedule'].map((rule) => ({
      rule,
      address: '*',
      reason: 'Known',
    }));
    writeFileSync(join(cwd, 'schedfix.yaml'), JSON.stringify({ ignore }));
    const { json } = await cli(['scan', '--offline', '--format', 'json'], { cwd });
    expect(json.notices).toEqual([
      { message: expect.stringMatching(/invalid-schedule.* matched no finding/) },
    ]);
  });

  test('an incomplete scan writes no baseline', async () => {
    const { cwd, scan } = demo();
    expect((await scan(['.', 'absent', '--write-baseline', 'known.json'])).code).toBe(1);
    expect(existsSync(join(cwd, 'known.json'))).toBe(false);
  });

  test('an ignored finding is not repaired, and unused and expired ignores are reported', async () => {
    const { cwd, scan } = demo();
    writeFileSync(
      join(cwd, 'schedfix.yaml'),
      `rules: { lost-end-time: warning }
ignore:
  - { rule: stale-start-time, address: '*.morning', reason: Always refreshed }
  - { rule: lost-end-time, address: '*', reason: Until the sale, expires: 2026-12-24 }
  - { rule: lost-timezone, address: '*', reason: Long gone }
`,
    );
    const { stdout } = await scan();
    expect(stdout).toContain('1 finding (1 warning) in 3 resources of 1 state. 1 ignored.');
    expect(stdout).toMatch(/lost-end-time.* expired[^]*lost-timezone.* matched no finding/);
    expect((await cli(['repair', '--offline', '--dry-run', ...AT], { cwd })).stdout).toContain(
      'The plan changes nothing, but 1 finding is ignored.',
    );
  });
});
