import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printable } from '../../src/model/text.js';
import { prose } from '../../src/report/markdown/escape.js';
import { renderMarkdown } from '../../src/report/markdown/scan.js';
import { AWKWARD, AWKWARD_SCAN, finding, MIXED, scanResult } from '../settings/findings.js';
import { readMarkdown, tamed } from './read-markdown.js';

test('shows what was not checked, findings from the most severe, and notices', () => {
  expect(renderMarkdown(MIXED)).toMatchInlineSnapshot(`
    "## schedfix: 1 error, 1 info (incomplete scan)

    Scanned 4 states as of \`2026-12-25T12:00:00Z\`. **2 states could not be checked in full.** Coverage: 0 scheduled actions judged. Left out: 2 findings in the baseline. Ignored: 1 finding.

    ### Not checked

    - \`old.tfstate\` (truncated-state): It is cut short.
    - \`s3://bucket/shop.tfstate\` (access-denied): Denied. Affects x.a, x.b, x.c and 1 more.

    ### Findings

    - **error** \`lost-end-time\`: \`aws_appautoscaling_scheduled_action.promo\` in \`prod/terraform.tfstate\`, declared at \`prod/main.tf:12\`
      - AWS has lost the end time. It will never stop.
      - endTime: stored \`2030-02-24T16:59:59Z\`, live unset
      - Repair: Put the end back.
      - Run: \`schedfix repair prod/terraform.tfstate\`
    - **info** \`stale-start-time\`: \`aws_autoscaling_schedule.night\` in \`prod/terraform.tfstate\`
      - The stored start has passed. An apply without refresh will fail.
      - startTime: stored \`2026-12-10T22:00:00Z\`, live not compared
      - Advice: Refresh first.

    ### Notices

    - An ignore has expired.
    - \`shop/main.tf:3\`: This file does not parse.
    "
  `);
});

test('a scan that could not read a state is not called clean', () => {
  expect(renderMarkdown(scanResult())).toMatch(/^## schedfix: no findings\n/);
  expect(renderMarkdown({ ...MIXED, findings: [] })).toMatch(
    /^## schedfix: no findings \(incomplete scan\)\n/,
  );
});

test('text from state stays text', async () => {
  const { structure, shown, outsideCode } = await readMarkdown(renderMarkdown(AWKWARD_SCAN));
  const plain = await readMarkdown(renderMarkdown(tamed(AWKWARD_SCAN, AWKWARD)));
  expect(structure).toEqual(plain.structure);
  expect(shown).toBe(plain.shown.replaceAll('plain', () => printable(AWKWARD)));
  expect(outsideCode).not.toMatch(/@|#\d|:\/\/|www\.|:tada:|\$/);
});

test('any prose reads back as one plain paragraph', async () => {
  const pieces = fc.constantFrom(...'\\`*_~|&<>[]()!#+-=.:;$@ a1\n', '&lt;', '```', 'www.a.io', '    ');
  const text = fc.array(pieces, { maxLength: 12 }).map((parts) => printable(parts.join('')).trim());
  await fc.assert(
    fc.asyncProperty(text.filter(Boolean), async (sentence) => {
      expect(await readMarkdown(prose(sentence))).toMatchObject({
        structure: ['root', 'paragraph'],
        shown: sentence,
      });
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a long report is cut to fit a comment, and counts what it left out', () => {
  const many = (make) => Array.from({ length: 3000 }, (_, index) => make(index));
  const report = renderMarkdown(
    scanResult({
      states: many((index) => ({
        source: `${index}.tfstate`,
        status: 'error',
        error: { code: 'io-error', message: `No, for reason ${index}.` },
      })),
      findings: [
        ...many(() => finding({ severity: 'warning' })),
        finding({ address: `last${'`'.repeat(100_000)}` }),
      ],
      notices: many((index) => ({ message: `A notice, number ${index}.` })),
    }),
  );
  const accountedFor = (item, noun) =>
    report.match(item).length +
    Number(new RegExp(`_([\\d,]+) more ${noun} not shown`).exec(report)[1].replace(',', ''));

  expect(report.length).toBeLessThan(65_536);
  expect(report).toMatch(/### Findings\n\n- \*\*error\*\* .*`last`+… \(cut\)/);
  expect(accountedFor(/^- \*\*/gm, 'findings')).toBe(3001);
  expect(accountedFor(/io-error/g, 'problems')).toBe(3000);
  expect(accountedFor(/A notice/g, 'notices')).toBe(3000);
});
