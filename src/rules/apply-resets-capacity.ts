import type { Forecast } from '../forecast/forecast.js';
import { takesEffect, type ScheduledAction } from '../forecast/simulation.js';
import { isParent, SPECS } from '../kinds/index.js';
import { unique } from '../model/collections.js';
import { declaredValue, type Declared } from '../model/resource.js';
import type { Subject } from '../model/subject.js';
import { listOf } from '../model/text.js';
import { SIZE_FIELDS, type FieldValues, type SizeField, type Sizes } from '../model/values.js';
import { attributeName } from '../state/attributes.js';
import { defineRule, type Verdict } from './rule.js';
import { editOrAdvise } from './shared/edit.js';
import { isChangedByPlan, namesOf } from './shared/family.js';
import { mayRunAgain } from './shared/lifetime.js';
import { fieldWord, toolWords } from './shared/words.js';

const KINDS = ['group', 'scalable-target', 'ecs-service', 'node-group'] as const;

/** A resource whose sizes a schedule changes. */
type ResizedSubject = Subject<(typeof KINDS)[number]>;

/** The size after a run of `action`. AWS also moves the desired capacity into new bounds. */
function afterRun(action: Sizes, field: SizeField, size: number): number {
  if (field !== 'desiredCapacity') return action[field] ?? size;
  return action[field] ?? Math.max(action.minSize ?? 0, Math.min(size, action.maxSize ?? Infinity));
}

/** Neither a Terraform state nor a plan shows `ignore_changes`, so only the files can prove that there is none. */
function showsIgnores({ tool, block }: ResizedSubject): boolean {
  return tool === 'pulumi' || block !== undefined;
}

/** The sizes that the configuration may send back: those that it neither omits nor ignores. */
function unprotectedSizes({ kind, declared, ignored }: ResizedSubject): SizeField[] {
  const declarations: Declared<Sizes> = declared;
  return SIZE_FIELDS.filter(
    (field) => field in SPECS[kind].fields && declarations[field] !== 'omitted' && !ignored?.includes(field),
  );
}

interface Reset {
  readonly field: SizeField;
  /** The size that an apply sends. */
  readonly to: number;
  readonly actions: readonly ScheduledAction[];
}

/**
 * The sizes that a plan changes away from exactly the value that a scheduled action sets.
 * Any other change is taken as deliberate.
 */
function undoneByPlan(parent: ResizedSubject, forecast: Forecast): (Reset & { readonly from: number })[] {
  if (parent.planned !== 'update') return [];
  const prior = forecast.family.prior.find(({ kind }) => kind === parent.kind);
  const [before, after]: (FieldValues | null | undefined)[] = [prior?.stored, parent.stored];
  return SIZE_FIELDS.flatMap((field) => {
    const [from = null, to = null] = [before?.[field], after?.[field]];
    if (from === null || to === null || from === to) return [];
    const actions = forecast.applied.setup.actions.filter(
      (action) => !action.isNew && !action.disabled && afterRun(action, field, to) === from,
    );
    return actions.length > 0 ? [{ field, from, to, actions }] : [];
  });
}

/** Each declared size that an action will move. */
function resetsAhead(parent: ResizedSubject, actions: readonly ScheduledAction[]): Reset[] {
  if (!showsIgnores(parent)) return [];
  return unprotectedSizes(parent).flatMap((field) => {
    const to = declaredValue<Sizes, SizeField>(parent.declared, field);
    const movers = to === null ? [] : actions.filter((action) => afterRun(action, field, to) !== to);
    return to !== null && movers.length > 0 ? [{ field, to, actions: movers }] : [];
  });
}

/** A field as `ignore_changes` takes it, such as `scaling_config[0].min_size`. */
function referenceTo({ tool, kind }: ResizedSubject, field: SizeField): string {
  const name = attributeName(tool, kind, field);
  return tool === 'terraform' ? name.replaceAll('.', '[0].') : name;
}

function cure(parent: ResizedSubject, ignore: SizeField[]): Pick<Verdict, 'advice' | 'repairs'> {
  const names = listOf(ignore.map((field) => referenceTo(parent, field)));
  return editOrAdvise(parent, {
    summary: `Add ${names} to ${parent.tool === 'pulumi' ? 'ignoreChanges' : 'ignore_changes'}.`,
    changes: [],
    ignore,
    onRequest: true,
    notes: [
      `An edit of ${names} then takes effect only when the ${SPECS[parent.kind].noun ?? 'resource'} is created.`,
    ],
  });
}

export default defineRule({
  id: 'apply-resets-capacity',
  title: 'An apply undoes the sizes that a schedule sets',
  severity: 'warning',
  kinds: KINDS,
  preApply: true,
  reachesUnchanged: true,
  judge(parent, { now, fleet }) {
    if (parent.planned !== 'update' && !showsIgnores(parent)) return null;
    const forecast = isParent(parent) ? fleet.forecastOn(parent) : fleet.forecastThrough(parent);
    if (!forecast || (parent.planned === 'none' && !forecast.members.some(isChangedByPlan))) return null;
    const { setup } = forecast.applied;
    const effective = setup.actions.filter((action) => takesEffect(action, setup));
    if (effective.length === 0) return null;
    const running = effective.filter((action) => mayRunAgain(action.kind, action, now));
    const undone = undoneByPlan(parent, forecast);
    const resets = [...undone, ...resetsAhead(parent, running)];
    if (!resets[0]) return null;

    // A size whose declared value is computed would be left to undo the schedule.
    const declared: Declared<Sizes> = parent.declared;
    const ignore = SIZE_FIELDS.filter(
      (field) =>
        resets.some((reset) => reset.field === field) ||
        (unprotectedSizes(parent).includes(field) &&
          declared[field] === undefined &&
          running.some((action) => action[field] !== null)),
    );
    const shown = undone.length > 0 ? undone : resets;
    const setters = namesOf(unique(shown.flatMap((reset) => reset.actions)));
    const { apply, configuration } = toolWords(parent);
    const words =
      undone.length > 0
        ? {
            message: `This ${apply} undoes what ${setters} set: it moves the ${listOf(undone.map(({ field, from, to }) => `${fieldWord(field)} from ${from} to ${to}`))}.`,
            consequence: 'The scheduled capacity is lost until the next run sets it again.',
          }
        : {
            severity: 'info' as const,
            message: `The ${configuration} fixes the ${listOf(resets.map(({ field, to }) => `${fieldWord(field)} at ${to}`))}, which ${setters} will change.`,
            consequence: `Any ${apply} that refreshes after such a run puts the fixed size back, until the next run.`,
          };
    return { field: resets[0].field, ...words, ...cure(parent, ignore) };
  },
});
