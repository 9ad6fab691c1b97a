// Gives every schedule the zone of its account's office, and keeps today's runs where they are.
//
//   node office-zones.js OFFICES.json [TARGET...]            prints the plan for review
//   node office-zones.js OFFICES.json --apply [TARGET...]    applies it: one unit first, then the rest
//
// With --verify, Terraform's own plan must agree after each unit.
// OFFICES.json maps accounts to zones: { "111111111111": "Europe/Berlin" }
import { readFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { apply, isComplete, migrate, renderPlanMarkdown, scan } from 'schedfix';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { apply: { type: 'boolean' }, verify: { type: 'boolean' } },
});
const [officesFile, ...targets] = positionals;
const offices = JSON.parse(await readFile(officesFile, 'utf8'));
const options = targets.length > 0 ? { targets } : {};

/** @type {import('schedfix').StepFunction} */
const toOfficeZone = ({ account }) =>
  offices[account] ? { zone: { to: offices[account], keep: 'instants' } } : undefined;

/** @type {import('schedfix').CustomRule<'office-zone'>} */
const officeZone = {
  id: 'office-zone',
  severity: 'warning',
  judge: ({ account, timeZone }) =>
    offices[account] && timeZone !== offices[account]
      ? { field: 'timeZone', message: `It does not run on the clock of ${offices[account]}.` }
      : undefined,
};

async function applyInWaves(plan) {
  for (const limit of [1, undefined]) {
    const { ok, outcomes, heldBack } = await apply(plan, { limit, maxFailures: 3, verify: values.verify });
    for (const { source, error } of outcomes) if (error) console.error(`${source}: ${error.message}`);
    for (const { address, reason } of heldBack) console.error(`${address} is held back: ${reason}`);
    if (!ok) return false;
  }
  const { findings } = await scan({ ...options, customRules: [officeZone] });
  const left = findings.filter(({ rule }) => rule === 'office-zone');
  for (const { source, address, message } of left) console.error(`${address} in ${source}: ${message}`);
  return left.length === 0;
}

const planned = await migrate({ ...options, steps: [toOfficeZone], writeConfig: true });
console.log(renderPlanMarkdown(planned));
const ok = isComplete(planned) && (!values.apply || (await applyInWaves(planned.plan)));
process.exitCode = ok ? 0 : 1;
