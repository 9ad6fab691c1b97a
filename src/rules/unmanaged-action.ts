import { nextRun } from '../forecast/runs.js';
import { standsAlone } from '../kinds/index.js';
import { liveValues } from '../model/subject.js';
import { listOf } from '../model/text.js';
import { SIZE_FIELDS } from '../model/values.js';
import { defineRule } from './rule.js';
import { FAMILY_KINDS, judgeFamily } from './shared/family.js';
import { mayRunAgain } from './shared/lifetime.js';
import { fieldWord, parentWord } from './shared/words.js';

export default defineRule({
  id: 'unmanaged-action',
  title: 'AWS has an action that no scanned state manages',
  severity: 'info',
  kinds: FAMILY_KINDS,
  needs: 'live',
  judge: judgeFamily((forecast, { now }) =>
    forecast.members.flatMap(({ kind, name, subjects, prior, live }) => {
      const values = subjects.length === 0 && !prior && liveValues(live);
      // A scan does not list EventBridge schedules. It sees an unmanaged one only in a recording,
      // or through a state that is not judged.
      if (!values || standsAlone(kind) || !mayRunAgain(kind, values, now)) return [];
      const sizes = SIZE_FIELDS.flatMap((field) =>
        values[field] === null ? [] : `the ${fieldWord(field)} to ${values[field]}`,
      );
      const next = nextRun(kind, values, now);
      return {
        on: null,
        about: name,
        field: null,
        message: `AWS has the action ${JSON.stringify(name)} on this ${parentWord(forecast)}, and none of the scanned states manages it.`,
        consequence: `It sets ${listOf(sizes) || 'no size'}${next === null ? '' : `, next at ${next}`}, and no plan shows it.`,
        advice:
          'If another state holds it, scan that one too. If not, take it over with schedfix adopt, or delete it.',
      };
    }),
  ),
});
