import { expect, test } from 'vitest';
import { reversedEntry, stepsMadeIn } from '../../src/sources/edit.js';
import { makeSteps } from '../../src/sources/make-steps.js';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/files.js';
import { draft, OPEN, schedule } from './pulumi/project.js';

const HEAD = 'import * as aws from "@pulumi/aws";\nimport { Config } from "@pulumi/pulumi";\n';
const over = (list) => `for (const s of ${list}) new aws.autoscaling.Schedule(s.title, s.args);\n`;
const CONFIGURED = { 'index.ts': HEAD + over('new Config().requireObject("all")') };
const item = (title, more = '') => `{ ${more}title: "${title}", args: { recurrence: "${OPEN}" } }`;
const script = (more) => ({ 'index.ts': `${HEAD}const all = [${item('open', more)}];\n${over('all')}` });
const yaml = (more) => ({
  ...CONFIGURED,
  'Pulumi.dev.yaml': `config:\n  shop:all: [${item('open', more)}]\n`,
});
const insert = (more) => (text) => text.replace('[{', `[${item('early', more)}, {`);

async function addZone(files) {
  const stacks = { dev: [schedule('open', { recurrence: OPEN })] };
  const {
    entries: [entry],
    edited,
  } = await draft(files, stacks, { open: { timeZone: 'Asia/Tokyo' } });
  const standingIn = async (text) => {
    const cwd = scratch();
    writeFileSync(join(cwd, entry.source), text);
    return stepsMadeIn(entry, cwd);
  };
  return { entry, before: files[entry.source], after: edited[entry.source], standingIn };
}

test.each([
  ['a const is renamed', script(), (text) => text.replaceAll('all', 'every')],
  ['a YAML key is renamed', yaml(), (text) => text.replace('shop:all', 'shop:every')],
  ['an item is inserted in a program', script(), insert()],
  ['an item is inserted in YAML', yaml(), insert()],
  ['a named item is inserted in YAML', yaml('name: a, '), insert('name: b, ')],
])('an added key is lost once %s', async (_, files, change) => {
  const { entry, before, after, standingIn } = await addZone(files);
  const lost = { made: [], lost: [expect.anything()] };
  expect(await makeSteps(entry, Buffer.from(change(before)))).toMatchObject(lost);
  const reversed = reversedEntry(entry.source, [{ steps: entry.steps }], entry);
  expect(await makeSteps(reversed, Buffer.from(change(after)))).toMatchObject(lost);
  expect(await Promise.all([before, after, change(after)].map(standingIn))).toEqual([
    ['unmade'],
    ['made'],
    ['changed'],
  ]);
});

test("a program's item is followed by its id", async () => {
  const { entry, before, after } = await addZone(script('id: "a", '));
  const change = insert('id: "b", ');
  expect((await makeSteps(entry, Buffer.from(change(before)))).content.toString()).toBe(change(after));
});
