// Repairs a fleet in two waves, and undoes the first if it goes wrong.
//
//   node migrate-fleet.js PLAN TARGET [LOCK_TABLE]   saves a plan, and prints it for review
//   node migrate-fleet.js PLAN                       applies that plan, or resumes it
//
// The role for each account comes from schedfix.yaml.
import { writeFile } from 'node:fs/promises';
import { apply, formatPlan, plan, renderPlanMarkdown, rollback, scan } from 'schedfix';

const CANARY_SIZE = 2;

const interrupt = new AbortController();
process.once('SIGINT', () => interrupt.abort());

const options = {
  signal: interrupt.signal,
  onEvent(event) {
    if (event.type === 'progress' && event.done === event.total)
      console.error(`${event.phase}: ${event.done} done`);
  },
};

async function propose(planFile, target, lockTable) {
  const result = await plan({ ...options, targets: [target], lockTable });
  console.log(renderPlanMarkdown(result));
  if (result.states.some(({ status }) => status !== 'ok')) return false;
  await writeFile(planFile, formatPlan(result.plan));
  return true;
}

/** Applies some of the plan, then scans those states afresh for what it should have cured. */
async function wave(planFile, limit) {
  const { run, ok, outcomes, changes } = await apply(planFile, { ...options, limit, maxFailures: 3 });
  for (const { source, error } of outcomes) if (error) console.error(`${source}: ${error.message}`);
  const written = [...new Set(changes.map(({ source }) => source))];
  if (!ok || written.length === 0) return { run, ok, written };

  const { states, findings } = await scan({ ...options, targets: written });
  const uncured = findings.filter(({ repairs }) =>
    repairs.some(({ target, optIn }) => target !== 'configuration' && !optIn),
  );
  for (const { source, message } of uncured) console.error(`${source}: ${message}`);
  return { run, written, ok: uncured.length === 0 && states.every(({ status }) => status === 'ok') };
}

async function migrate(planFile) {
  const canary = await wave(planFile, CANARY_SIZE);
  if (canary.ok) return (await wave(planFile)).ok;

  if (canary.written.length > 0 && !interrupt.signal.aborted) {
    const undone = await rollback({ ...options, run: canary.run, sources: canary.written });
    console.error(`The canary failed, and ${undone.ok ? 'was' : 'could not be'} rolled back.`);
  }
  return false;
}

const [planFile = 'plan.json', target, lockTable] = process.argv.slice(2);
const ok = target ? await propose(planFile, target, lockTable) : await migrate(planFile);
process.exitCode = ok ? 0 : 1;
