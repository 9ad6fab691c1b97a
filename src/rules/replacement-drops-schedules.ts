import { isAction } from '../kinds/index.js';
import { defineRule } from './rule.js';
import { isChangedByPlan } from './shared/family.js';
import { isActive } from './shared/lifetime.js';
import { renameCure } from './shared/move.js';
import { toolWords } from './shared/words.js';

export default defineRule({
  id: 'replacement-drops-schedules',
  title: 'A replacement deletes actions that the plan leaves alone',
  severity: 'warning',
  kinds: ['group-schedule', 'target-action'],
  preApply: true,
  reachesUnchanged: true,
  judge(action, { now, fleet }) {
    const forecast = fleet.forecastOf(action);
    const deleted = forecast.family.prior.find((one) => one.isDeleted && !isAction(one));
    if (!deleted || !action.stored || !isActive(action, now)) return null;
    const member = forecast.memberFor(action);
    // Where a plan and its state are both scanned, the action is reported once, in the plan.
    const inPlan = member.subjects.find(({ source }) => source === deleted.source) ?? action;
    if (isChangedByPlan(member) || inPlan !== action) return null;
    const { resource } = forecast.family;
    const isRenamed =
      resource?.planned === 'create' &&
      resource.kind === deleted.kind &&
      resource.source === deleted.source &&
      resource.address !== deleted.address;

    const { apply } = toolWords(action);
    const refresh = action.tool === 'pulumi' ? 'Run "pulumi up --refresh"' : 'Apply';
    const tie =
      action.tool === 'terraform' && deleted.source === action.source
        ? ' To have the action replaced in the same apply, use replace_triggered_by in its lifecycle block.'
        : '';
    return {
      field: null,
      message: `The plan replaces or destroys ${deleted.address}, and leaves this action alone.`,
      consequence: `AWS deletes the action with it. The ${apply} succeeds, and the action no longer runs.`,
      advice: `${refresh} a second time straight afterwards, which creates it again.${tie}`,
      ...(isRenamed && renameCure(deleted, resource, fleet)),
    };
  },
});
