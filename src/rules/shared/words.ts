import { SIZE_WORDS } from '../../forecast/bounds.js';
import type { Forecast } from '../../forecast/forecast.js';
import { resizesOf } from '../../forecast/values.js';
import { actionSpec } from '../../kinds/index.js';
import { RESIZED, parseResized } from '../../kinds/resized.js';
import type { Resource } from '../../model/resource.js';
import type { Action } from '../../model/subject.js';
import type { Field } from '../../model/values.js';

const FIELD_WORDS: Partial<Record<Field, string>> = {
  timeZone: 'time zone',
  startTime: 'start',
  endTime: 'end',
  resizes: 'target',
  invokes: 'target',
  deletesItself: 'action after completion',
  ...SIZE_WORDS,
};

export function fieldWord(field: Field): string {
  return FIELD_WORDS[field] ?? field;
}

/** What an action resizes, or what a forecast is of, such as "group". */
export function parentWord(of: Action | Forecast): string {
  if ('family' in of) return RESIZED[of.parent.kind].noun;
  return RESIZED[actionSpec(of.kind).parent?.kind ?? parseResized(resizesOf(of)).kind].noun;
}

/** What the user's tool calls a deployment, and the text that describes one. */
export function toolWords({ tool }: Pick<Resource, 'tool'>): { apply: string; configuration: string } {
  return tool === 'pulumi'
    ? { apply: 'update', configuration: 'program' }
    : { apply: 'apply', configuration: 'configuration' };
}
