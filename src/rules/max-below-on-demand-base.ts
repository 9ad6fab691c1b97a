import { effectiveSizes } from '../kinds/effective.js';
import { attributeName } from '../state/attributes.js';
import { defineRule } from './rule.js';
import { editOrAdvise } from './shared/edit.js';
import { onDemandBase } from './shared/group.js';
import { isActive } from './shared/lifetime.js';
import { implicitZeros } from './shared/sizes.js';

export default defineRule({
  id: 'max-below-on-demand-base',
  title: "A schedule's maximum is below its group's on-demand base",
  severity: 'error',
  kinds: ['group-schedule'],
  preApply: true,
  judge(schedule, { now, fleet }) {
    const { maxSize } = effectiveSizes(schedule);
    const base = onDemandBase(schedule, fleet);
    if (maxSize === null || maxSize >= base || !isActive(schedule, now)) return null;
    if (implicitZeros(schedule).includes('maxSize')) return null;
    return {
      field: 'maxSize',
      message: `The maximum ${maxSize} is below the group's on-demand base ${base}.`,
      consequence: `AWS stores the schedule, then fails every run with "Max bound, ${maxSize}, must be greater than or equal to OnDemandBaseCapacity, ${base}".`,
      ...editOrAdvise(schedule, {
        summary: `Raise ${attributeName(schedule.tool, schedule.kind, 'maxSize')} to ${base}.`,
        changes: [{ field: 'maxSize', from: maxSize, to: base }],
        notes: ['A scale-down that has always failed will start to work.'],
      }),
    };
  },
});
