// From a scan's findings to the plan that repairs them.
import { changesByEntries } from '../change/change.js';
import { unique } from '../model/collections.js';
import type { StateReport } from '../model/results.js';
import type { ScannedState } from '../model/scanned.js';
import { assemble } from '../plan/assemble.js';
import { changesByApply, forSourceAlone } from '../plan/via-source.js';
import { intentsOf } from '../rules/intents.js';
import { toRuleId } from '../scan/options.js';
import { draftEditsFor } from '../sources/draft.js';
import { scanForPlan, toPlanResult, withUnread, type Planned, type PlanOptions } from './scan-for-plan.js';

/** Marks a read-only state that needs a repair as `incomplete`, so that the command does not report success. */
function withReadOnly(report: StateReport, state: ScannedState | undefined): StateReport {
  const needsWrite = state?.findings.some(({ repairs }) =>
    repairs.some(({ target, removes }) => target !== 'configuration' && !removes),
  );
  if (!state?.readOnly || !needsWrite) return report;
  return { ...report, status: 'incomplete', problems: unique([...(report.problems ?? []), state.readOnly]) };
}

export async function scanAndPlan(options: PlanOptions): Promise<Planned> {
  const allow = options.allow?.map(toRuleId) ?? [];
  const { fleetScan, context } = await scanForPlan(options);
  const { states, fleet } = fleetScan;
  const { now, via } = context;
  const wanted = intentsOf(states, { allow, kinds: options.kinds ?? [] }, { now, fleet });
  const intents = via === 'source' ? forSourceAlone(wanted, allow, now) : wanted;
  const edits = await draftEditsFor(intents, fleetScan, options);
  const { entries, heldBack } = assemble(intents, states, { ...context, edits });
  const content = {
    origin: { type: 'repair' },
    entries,
    heldBack: [...heldBack, ...fleetScan.heldBack],
  } as const;
  const edited = edits.flatMap((edit) => ('steps' in edit && edit.steps.length > 0 ? edit.requests : []));
  const changes = via === 'source' ? changesByApply(edited, now) : changesByEntries(entries, now);
  const result = toPlanResult(fleetScan, content, options, changes);
  const stateOf = new Map((via === 'source' ? [] : states).map((state) => [state.source, state]));
  return {
    scanFleet: fleetScan,
    changes,
    result: withUnread({
      ...result,
      states: result.states.map((report) => withReadOnly(report, stateOf.get(report.source))),
    }),
  };
}
