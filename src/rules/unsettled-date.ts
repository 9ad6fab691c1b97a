import { isIgnored } from '../kinds/effective.js';
import { parseInstant } from '../model/instant.js';
import { declaredValue } from '../model/resource.js';
import { attributeName } from '../state/attributes.js';
import { defineRule } from './rule.js';
import { toolWords } from './shared/words.js';

export default defineRule({
  id: 'unsettled-date',
  title: 'A date with an offset shows in every plan',
  severity: 'warning',
  kinds: ['scheduler-schedule'],
  preApply: true,
  judge(schedule) {
    const { tool, kind, declared } = schedule;
    const { apply } = toolWords(schedule);
    const dates = declaredValue(declared, 'offsetDates')?.split(' ') ?? [];
    return (['startTime', 'endTime'] as const).flatMap((field) => {
      const instant = declaredValue(declared, field);
      const written = dates.find((date) => parseInstant(date) === instant);
      if (!written || isIgnored(schedule, field)) return [];
      return {
        field,
        message: `The ${attributeName(tool, kind, field)} is written with an offset, as ${written}, and the provider stores it in UTC.`,
        consequence: `Every ${apply} updates the schedule${field === 'startTime' ? ', and may fail once that start has passed' : ''}.`,
        advice: `Write "${String(instant)}", which is the same moment.`,
      };
    });
  },
});
