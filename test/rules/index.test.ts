import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RULE_IDS } from '../../src/model/finding.js';
import { RULES } from '../../src/rules/index.js';
import { ROOT } from '../support/files.js';

const HEADINGS = ['Cure', 'Not reported when'];

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

test('every rule is registered, and every page belongs to one', () => {
  expect(RULES.map(({ id }) => id)).toEqual(RULE_IDS);
  expect(readdirSync(join(ROOT, 'docs/rules')).sort()).toEqual(
    ['README', ...RULE_IDS].map((id) => `${id}.md`).sort(),
  );
});

test.for(RULES)(
  '$id has a source file, a test, a page and a row in the table',
  ({ id, severity, preApply }) => {
    expect(read(`src/rules/${id}.ts`)).toContain(`id: '${id}'`);
    expect(read(`test/rules/${id}.test.ts`)).toContain(`testRule('${id}'`);

    const lines = read(`docs/rules/${id}.md`).split(/\r?\n/);
    expect(lines.filter((line) => line.startsWith('#') && line !== '## Sources')).toEqual([
      `# ${id}`,
      ...HEADINGS.map((text) => `## ${text}`),
    ]);
    // A terminal shows the page as it is. Only an address cannot be wrapped.
    expect(
      lines.filter((line) => (line.length > 100 && !/^ *https:\S+$/.test(line)) || /^\||\]\(/.test(line)),
    ).toEqual([]);

    const row = read('docs/rules/README.md')
      .split('\n')
      .find((line) => line.startsWith(`| [${id}](${id}.md)`));
    const [, , , severities, judgesPlan] = row.split('|').map((cell) => cell.trim());
    expect(severities).toContain(severity);
    expect(judgesPlan).toBe(preApply ? 'yes' : '');
  },
);
