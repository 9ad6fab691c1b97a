import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { migrationSchema, parseMigration } from '../../src/settings/migration.js';
import { parseSettings } from '../../src/settings/schema.js';
import { settingsSchema } from '../../src/settings/schema.js';
import { ROOT } from '../support/files.js';
import { yamlBlocks } from './doc-examples.js';

const PUBLISHED = join(ROOT, 'schema/schedfix.schema.json');

function validator() {
  return addFormats(new Ajv()).compile(JSON.parse(readFileSync(PUBLISHED, 'utf8')));
}

test('the published schema is current (to rewrite it, run this file with --update)', async () => {
  const json = JSON.stringify(z.toJSONSchema(settingsSchema, { target: 'draft-7' }), null, 2);
  const formatted = await format(json, { ...(await resolveConfig(PUBLISHED)), filepath: PUBLISHED });
  await expect(formatted).toMatchFileSnapshot(PUBLISHED);
});

test('the published schema of a migration is current, and accepts the example in the docs', async () => {
  const path = join(ROOT, 'schema/migration.schema.json');
  const schema = z.toJSONSchema(migrationSchema, { target: 'draft-7' });
  const formatted = await format(JSON.stringify(schema, null, 2), {
    ...(await resolveConfig(path)),
    filepath: path,
  });
  await expect(formatted).toMatchFileSnapshot(path);
  const validate = addFormats(new Ajv({ strictRequired: false })).compile(schema);
  const [example] = yamlBlocks('migrations.md');
  expect(validate(parse(example))).toBe(true);
  expect(parseMigration(example, 'example.yaml')).toHaveLength(6);
  expect(validate({ version: 1, steps: [{ select: {} }] })).toBe(false);
  expect(validate({ version: 1, steps: [{ pause: { until: '2030-01-04T00:00:00' } }] })).toBe(false);
});

test('the schema and the reader accept every example in the docs', () => {
  const validate = validator();
  const examples = yamlBlocks('settings.md');
  expect(examples).not.toEqual([]);
  for (const example of examples) {
    expect(validate(parse(example)), JSON.stringify(validate.errors)).toBe(true);
    expect(parseSettings(example, 'example')).toEqual(parse(example));
  }
});

test.each([
  { target: [] },
  { version: 2 },
  { rules: { 'lost-endtime': 'off' } },
  { accounts: { 123: { role: 'a' } } },
  { ignore: [{ rule: 'lost-end-time', address: '*' }] },
])('the schema refuses %j', (settings) => {
  expect(validator()(settings)).toBe(false);
});
