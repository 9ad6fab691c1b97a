import { effectiveTiming, windowErasure } from '../kinds/effective.js';
import { liveValues, type Subject } from '../model/subject.js';
import { listOf } from '../model/text.js';
import type { Fleet } from './fleet.js';
import { defineRule } from './rule.js';
import { fieldWord, toolWords } from './shared/words.js';

const WINDOW = ['endTime', 'startTime'] as const;
type Edge = (typeof WINDOW)[number];

/** The times that a planned update leaves as they are, and so does not send. */
function erasedByPlan(action: Subject<'target-action'>, fleet: Fleet): Edge[] {
  if (action.planned !== 'update') return [];
  const member = fleet.forecastOf(action).memberFor(action);
  const [before, live] = [member.prior?.stored, liveValues(member.live)];
  // A refresh keeps a time that AWS has lost, so only AWS can say that there is none left to erase.
  return WINDOW.filter(
    (edge) => before?.[edge] && before[edge] === action.stored?.[edge] && live?.[edge] !== null,
  );
}

export default defineRule({
  id: 'update-erases-window',
  title: 'An old provider erases a start or an end on every edit',
  severity: 'error',
  kinds: ['target-action'],
  blamesProvider: true,
  preApply: true,
  judge(action, { now, fleet }) {
    const erasure = windowErasure(action);
    if (erasure === null || action.isRemoved) return null;
    const timing = effectiveTiming(action);
    const { apply } = toolWords(action);
    const spell = (edges: Edge[]): string =>
      listOf(edges.map((edge) => `${fieldWord(edge)} ${String(timing[edge])}`));
    const erased = erasedByPlan(action, fleet);
    const ahead = erased.filter((edge) => (timing[edge] ?? '') > now);
    if (ahead[0]) {
      const effects = { endTime: 'go on running after its end', startTime: 'run before its start' };
      return {
        field: ahead[0],
        message: `This ${apply} erases the ${spell(ahead)} in AWS, although the plan shows no change there.`,
        consequence: `The action will ${listOf(ahead.map((edge) => effects[edge]))}, and no later plan will show it.`,
        advice: `${erasure} Then plan again.`,
      };
    }

    const edges = WINDOW.filter((edge) => timing[edge] !== null);
    if (!edges[0]) return null;
    return {
      severity: 'info',
      field: edges[0],
      message: `This action's provider sends only what an edit changes, and AWS deletes a time that it is not sent.`,
      consequence: erased.includes('endTime')
        ? `This ${apply} erases the passed ${spell(['endTime'])}, so the action may run again.`
        : `${erased.length > 0 ? `This ${apply} erases the passed ${spell(erased)}` : `The next edit will erase the ${spell(edges)}`}, and no plan will show it.`,
      advice: erasure,
    };
  },
});
