import { spawnSync } from 'node:child_process';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { constants, crc32, deflateRawSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { CLI } from '../support/cli.js';
import { fixture, scratch } from '../support/files.js';

const MIB = 2 ** 20;
const GIB = 2 ** 30;
const STATE = readFileSync(fixture('terraform/stale-start-aws6.46/terraform.tfstate'), 'utf8');

/** From Node 24, V8's reserve for compiled code counts against the cap, though it stays unused. */
const RESERVED_MIB = parseInt(process.versions.node) >= 24 ? 512 : 0;

/** Scans with a small heap. Linux also enforces `ulimit -d`, which covers buffers. */
function scanWithin(mebibytes, path) {
  const node = [process.execPath, '--max-old-space-size=64', CLI];
  const args = ['scan', path, '--offline', '--now', '2026-12-25T12:00:00Z', '--format', 'json'];
  const cap = process.platform === 'linux' ? `ulimit -d ${(mebibytes + RESERVED_MIB) * 1024} && ` : '';
  const { status, stdout, stderr } = spawnSync('sh', ['-c', `${cap}exec "$@"`, 'sh', ...node, ...args], {
    encoding: 'utf8',
  });
  expect(stderr).toBe('');
  const [{ error, resources }] = JSON.parse(stdout).states;
  return { status, outcome: error?.code ?? resources };
}

function fileOf(bytes) {
  const path = join(scratch(), 'terraform.tfstate');
  writeFileSync(path, bytes);
  return path;
}

/** The state and then spaces, gzipped. One compressed mebibyte is repeated, which is quick. */
function gzipOfSize(size) {
  const spaces = Buffer.alloc(MIB, ' ');
  const padding = size - Buffer.byteLength(STATE);
  const head = Buffer.concat([Buffer.from(STATE), spaces.subarray(0, padding % MIB)]);
  const repeated = (part) => Array(Math.floor(padding / MIB)).fill(part);
  const unfinished = { finishFlush: constants.Z_FULL_FLUSH };
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(repeated(spaces).reduce((sum, part) => crc32(part, sum), crc32(head)));
  trailer.writeUInt32LE(size, 4);
  const blocks = repeated(deflateRawSync(spaces, unfinished));
  return Buffer.concat([gzipSync(head, unfinished), ...blocks, deflateRawSync(''), trailer]);
}

const READ = { status: 2, outcome: 7 };
const refused = (outcome) => ({ status: 1, outcome });

test('a file over 1 GiB is refused unread', () => {
  const path = fileOf(STATE);
  truncateSync(path, GIB + 1);
  expect(scanWithin(300, path)).toEqual(refused('too-large'));
});

test('a gzip bomb is refused in the memory of a small state', () => {
  expect(scanWithin(300, fileOf(gzipOfSize(3 * GIB)))).toEqual(refused('too-large'));
});

test('a gzip bomb that understates its size is refused at the limit', () => {
  const bomb = Buffer.concat([gzipOfSize(GIB), gzipSync(' ')]);
  expect(scanWithin(1024 + 300, fileOf(bomb))).toEqual(refused('too-large'));
});

test.runIf(process.platform === 'linux')('a state that does not fit in memory is no internal error', () => {
  expect(scanWithin(300, fileOf(gzipOfSize(400 * MIB)))).toEqual(refused('too-large'));
});

test('a gzipped state of exactly 1 GiB is read with one copy of it in memory', () => {
  expect(scanWithin(1024 + 300, fileOf(gzipOfSize(GIB)))).toEqual(READ);
});

test.each([
  [1000, READ],
  [1001, refused('too-deep')],
  [5_000_000, refused('too-deep')],
])('a state that nests %i levels', (levels, expected) => {
  const nested = `{"deep": ${'['.repeat(levels - 1)}0${']'.repeat(levels - 1)},`;
  expect(scanWithin(300, fileOf(nested + STATE.slice(1)))).toEqual(expected);
});
