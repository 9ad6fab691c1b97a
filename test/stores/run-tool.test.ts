import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { errorLines, runTool } from '../../src/stores/run-tool.js';
import { sameContent, withStableChecks } from '../../src/stores/terraform-cli.js';
import { scratch } from '../support/files.js';
import { coded } from './contract.js';
import { TERRAFORM_STATE, terraformEdits } from './states.js';

const node = (script, options = {}) =>
  runTool(process.execPath, ['-e', script], { cwd: scratch(), ...options });

describe('runTool', () => {
  it('passes large input and output through pipes', async () => {
    const input = Buffer.alloc(3_000_000, 'ab');
    const { ok, stdout } = await node('process.stdin.pipe(process.stdout)', { input });
    expect([ok, stdout.equals(input)]).toEqual([true, true]);
  });

  it('gives the words of a tool that fails without reading its input', async () => {
    const result = await node('console.error("\\x1b[31mno\\x1b[0m"); process.exit(3)', {
      input: Buffer.alloc(3_000_000),
    });
    expect(result).toMatchObject({ ok: false, stderr: 'no\n' });
  });

  it('tells a missing tool from a missing folder', async () => {
    await expect(runTool('no-such-tool', [], { cwd: scratch() })).rejects.toMatchObject(
      coded('tool-missing', 'no-such-tool', 'PATH'),
    );
    await expect(node('', { cwd: join(scratch(), 'gone') })).rejects.toMatchObject(coded('not-found'));
  });

  it('interrupts a tool on an abort, and lets it clean up', async () => {
    const [cwd, abort] = [scratch(), new AbortController()];
    const script = `process.on('SIGINT', () => { fs.writeFileSync('cleaned', ''); process.exit(1) });
      fs.writeFileSync('ready', ''); setInterval(() => {}, 1000)`;
    const running = node(script, { cwd, signal: abort.signal });
    await vi.waitUntil(() => existsSync(join(cwd, 'ready')), 30_000);
    abort.abort();
    await expect(running).rejects.toMatchObject({ name: 'AbortError' });
    expect(existsSync(join(cwd, 'cleaned'))).toBe(true);
  });
});

it.each([
  ['╷\n│ Error: Invalid key\n│\n│    4:   passphrase = "hunter2"\n╵', 'Invalid key'],
  [
    '12:22:30.461 ERROR  tofu: │ Error: Backend changed\n12:22:30.461 ERROR  tofu: │ hunter2',
    'Backend changed',
  ],
  ['warning: hunter2\nerror: bad resource: map[password:hunter2]', 'bad resource: ...'],
  ['error: bad state {"password":"hunter2"}', 'bad state ...'],
  [
    'Failed to load state: postgres://u:hunter2@db/x?password=hunter2 is down.',
    'Failed to load state: postgres://db/x is down',
  ],
  ['{"password":"hunter2"}', ''],
])('errorLines keeps only the headline of %j', (stderr, headline) => {
  expect(errorLines(stderr)).toBe(headline);
});

describe('a pulled state', () => {
  const start = TERRAFORM_STATE.indexOf('"check_results"');
  const checks = JSON.parse(TERRAFORM_STATE.toString()).check_results;
  const reordered = Buffer.concat([
    TERRAFORM_STATE.subarray(0, start),
    Buffer.from(`${JSON.stringify({ check_results: checks.toReversed() }, null, 2).slice(4)}\n`),
  ]);

  it('has the same bytes whatever order its checks come in', () => {
    const stable = withStableChecks(TERRAFORM_STATE);
    expect(reordered).not.toEqual(TERRAFORM_STATE);
    expect(withStableChecks(reordered)).toEqual(stable);
    expect(stable.subarray(0, start)).toEqual(TERRAFORM_STATE.subarray(0, start));
    expect(JSON.parse(stable.toString()).check_results).toEqual(expect.arrayContaining(checks));
  });

  it("is left alone when the key is a resource's", () => {
    const state = Buffer.from('{"resources":[{"check_results":[{"b":1},{"a":1}]}]}');
    expect(withStableChecks(state)).toBe(state);
  });

  it('reads back as the same under another serial, but not with another value', () => {
    expect(
      sameContent(TERRAFORM_STATE, Buffer.from(reordered.toString().replace('"serial": 4', '"serial": 9'))),
    ).toBe(true);
    expect(sameContent(TERRAFORM_STATE, terraformEdits.edit(TERRAFORM_STATE, 'other'))).toBe(false);
  });
});
