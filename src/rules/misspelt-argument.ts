import { attributeName, fieldAttributes } from '../state/attributes.js';
import { defineRule } from './rule.js';

export default defineRule({
  id: 'misspelt-argument',
  title: 'A key given to a module is never read',
  severity: 'warning',
  kinds: ['group-schedule', 'target-action', 'scheduler-schedule'],
  preApply: true,
  judge: ({ tool, kind, origins }) =>
    fieldAttributes(kind).flatMap(([field]) => {
      const { written, expected } = origins?.[field]?.misspelling ?? {};
      if (written === undefined || expected === undefined) return [];
      return {
        field,
        message: `The key "${written}" is never read. The module looks for "${expected}".`,
        consequence: `Terraform drops it without an error, so its value never becomes the ${attributeName(tool, kind, field)}.`,
        advice: `Rename it to ${expected}, or remove it if the schedule runs as it should. Once read, it can change the runs.`,
      };
    }),
});
