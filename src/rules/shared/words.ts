import { SIZE_WORDS } from '../../forecast/bounds.js';
import { actionSpec, parentSpec } from '../../kinds/index.js';
import type { ActionKind, Resource } from '../../model/resource.js';
import type { Field } from '../../model/values.js';

const FIELD_WORDS: Partial<Record<Field, string>> = {
  timeZone: 'time zone',
  startTime: 'start',
  endTime: 'end',
  ...SIZE_WORDS,
};

export function fieldWord(field: Field): string {
  return FIELD_WORDS[field] ?? field;
}

export function parentWord(kind: ActionKind): string {
  return parentSpec(actionSpec(kind).parentKind).noun;
}

/** What the user's tool calls a deployment, and the text that describes one. */
export function toolWords({ tool }: Pick<Resource, 'tool'>): { apply: string; configuration: string } {
  return tool === 'pulumi'
    ? { apply: 'update', configuration: 'program' }
    : { apply: 'apply', configuration: 'configuration' };
}
