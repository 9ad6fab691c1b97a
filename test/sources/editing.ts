import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { apply, rollback } from '../../src/index.js';
import { planConfiguration } from '../../src/plan/configuration-entries.js';
import { draftEditsFor } from '../../src/sources/draft.js';
import { scanFleet } from '../../src/scan/scan-fleet.js';
import { tree } from '../stores/tree.js';

/** Plans that the resources which `only` matches declare these values, as a migration would ask. `removes` is `true`, or matches addresses. */
export async function planValues(cwd, { ignore, removes, ...values }, { only = /./, ...given } = {}) {
  const options = { targets: ['.'], offline: true, cwd, ...given };
  const fleetScan = await scanFleet(options, { pin: true });
  const intents = fleetScan.states
    .flatMap(({ subjects }) => subjects)
    .filter(({ source, address }) => only.test(`${source} ${address}`))
    .map((subject) => ({
      subject,
      rule: 'pinned-start-time',
      target: 'configuration',
      summary: '',
      obstacles: [],
      ignore,
      changes: Object.entries(values).map(([field, to]) => ({
        field,
        from: subject.declared[field]?.value ?? null,
        to,
      })),
      ...((removes === true || removes?.test(subject.address)) && { removes: true, changes: [] }),
    }));
  const groups = await draftEditsFor(intents, fleetScan, options);
  const planned = planConfiguration(intents, groups, { writeConfig: true });
  const plan = { format: 'schedfix-plan', version: 2, createdAt: new Date().toISOString(), ...planned };
  return { plan, groups };
}

/** Carries that out. Gives the text of the files that were edited, or the reason why none was. */
export async function setValues(cwd, values, options?) {
  const { plan } = await planValues(cwd, values, options);
  if (plan.heldBack.length > 0) return plan.heldBack[0].reason;
  const { ok, outcomes } = await apply(plan, { cwd });
  if (!ok) throw new Error(JSON.stringify(outcomes));
  return Object.fromEntries(
    plan.entries.map(({ source }) => [source, readFileSync(join(cwd, source), 'utf8')]),
  );
}

/** Every edit is also rolled back, and must leave the bytes that it found. */
export async function edit(files, values, options?) {
  const cwd = tree(files);
  const edited = await setValues(cwd, values, options);
  if (typeof edited === 'string' || Object.keys(edited).length === 0) return edited;
  expect((await rollback({ cwd })).ok).toBe(true);
  for (const [name, text] of Object.entries(files)) expect(readFileSync(join(cwd, name), 'utf8')).toBe(text);
  return edited;
}
