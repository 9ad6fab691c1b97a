// Plans the removal of actions from AWS and their states alone, so that the writer is tested on states with no source.
import type { Intent } from '../../../src/change/intent.js';
import { formatPlan } from '../../../src/index.js';
import { isAction } from '../../../src/kinds/index.js';
import { stateEntries } from '../../../src/plan/assemble.js';
import { judgeIntents } from '../../../src/plan/objections.js';
import { withObstacles } from '../../../src/plan/obstacles.js';
import { scanForPlan, toPlanResult, type PlanOptions } from '../../../src/planner/scan-for-plan.js';
import { writeGuards } from '../../../src/steps/guards.js';
import type { Site } from './site.js';

/** Saves the plan as `plan.json`. `held` has what stands against it, and the plan is then empty. */
export async function planRemoval(site: Site, addresses: RegExp, options: PlanOptions = {}) {
  const { fleetScan, context: known } = await scanForPlan({ cwd: site.cwd, ...options });
  const context = { ...known, edits: [] };
  const wanted = fleetScan.states.flatMap((state) =>
    state.subjects
      .filter((subject) => isAction(subject) && addresses.test(subject.address))
      .map((subject) => {
        const guards = writeGuards(subject.kind, [], context.now, ['zero-capacity', 'new-error']);
        const intent: Intent = {
          subject,
          rule: null,
          target: 'aws',
          summary: 'Remove it.',
          changes: [],
          removes: true,
          obstacles: [],
          guards,
          copiesLive: false,
        };
        return withObstacles(intent, state, context);
      }),
  );
  const judged = judgeIntents(wanted, context);
  const intents = wanted.map((intent) => judged.get(intent) ?? intent);
  const held = intents.flatMap(({ obstacles }) =>
    obstacles.map(({ reason, flag }) => `${reason} [${String(flag)}]`),
  );
  const both =
    held.length > 0 ? [] : intents.flatMap((intent): Intent[] => [intent, { ...intent, target: 'state' }]);
  const entries = stateEntries(both, fleetScan.states, context).map((entry) => ({ ...entry, unit: 'all' }));
  const origin = { type: 'migration', file: null, hash: null } as const;
  const result = toPlanResult(fleetScan, { origin, entries, heldBack: [] }, options);
  site.write('plan.json', formatPlan(result.plan));
  return { ...result, held, steps: entries.flatMap(({ steps }) => steps) };
}
