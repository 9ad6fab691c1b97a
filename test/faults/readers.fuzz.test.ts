import fc from 'fast-check';
import { expect, test } from 'vitest';
import { previewRollback, readPlan, renderPlanMarkdown, SchedfixError } from '../../src/index.js';
import { brokenSite } from '../apply/support/site.js';
import { CONFIGURATION } from '../apply/support/states.js';
import { FUZZ } from '../state/builders.js';

const LONG = { timeout: Math.max(120_000, FUZZ.numRuns * 200) };

const leaf = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(
    undefined,
    null,
    '',
    -1,
    2 ** 53,
    '__proto__',
    'withdrawn',
    'end',
    'startTime',
    '0000-00-00T00:00:00Z',
  ),
);
const damage = fc.oneof(
  fc.record({ at: fc.nat(), cut: fc.nat(40), bytes: fc.uint8Array({ maxLength: 6 }) }),
  fc.record({ at: fc.nat(), cut: fc.constant(Infinity), bytes: fc.constant([]) }),
  { weight: 3, arbitrary: fc.record({ at: fc.nat(), leaf }) },
);

/** Damages either the bytes, or one value of one of the JSON documents that `split` finds in them. */
function damaged(text, split, { at, cut, bytes, leaf }) {
  if (bytes) {
    const whole = Buffer.from(text);
    const start = at % whole.length;
    return Buffer.concat([whole.subarray(0, start), Buffer.from(bytes), whole.subarray(start + cut)]);
  }
  const places = (value) =>
    Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, child]) => [
      [value, key],
      ...places(child),
    ]);
  const documents = split(text).map((json) => JSON.parse(json));
  const all = places(documents);
  const [owner, key] = all[at % all.length];
  owner[key] = leaf;
  return documents.map((document) => `${JSON.stringify(document)}\n`).join('');
}

/** Reads many damaged copies of a file. Both a value and a coded error must come up. */
async function fuzz(site, file, split, code, read) {
  const [text, seen] = [site.read(file), new Set()];
  const property = fc.asyncProperty(damage, async (how) => {
    site.write(file, damaged(text, split, how));
    const outcome = await read().then(
      () => 'value',
      (error) => (error instanceof SchedfixError ? error.code : Promise.reject(error)),
    );
    seen.add(outcome);
  });
  await fc.assert(property, FUZZ);
  expect([...seen].sort()).toEqual([code, 'value']);
}

async function plannedSite() {
  const site = await brokenSite();
  site.write('app/main.tf', CONFIGURATION);
  await site.plan({ writeConfig: true });
  return site;
}

test('a damaged plan gives a plan that can be shown, or a coded error', LONG, async () => {
  const site = await plannedSite();
  const read = async () => renderPlanMarkdown({ plan: await readPlan('plan.json', site.cwd) });
  await fuzz(site, 'plan.json', (text) => [text], 'invalid-plan', read);
});

test('a damaged journal gives a history, or a coded error', LONG, async () => {
  const site = await plannedSite();
  const { run } = await site.apply({ concurrency: 1 });
  const journal = site.names().find((name) => name.endsWith('.jsonl'));
  const read = async () => {
    expect(await site.runs()).toHaveLength(1);
    await previewRollback({ cwd: site.cwd, run });
  };
  await fuzz(site, journal, (text) => text.trim().split('\n'), 'invalid-journal', read);
});
