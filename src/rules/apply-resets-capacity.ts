import type { Forecast } from '../forecast/forecast.js';
import type { ScheduledAction } from '../forecast/simulation.js';
import { SPECS } from '../kinds/index.js';
import { unique } from '../model/collections.js';
import { declaredValue, type Declared, type ParentKind } from '../model/resource.js';
import type { Subject } from '../model/subject.js';
import { listOf } from '../model/text.js';
import { SIZE_FIELDS, type SizeField, type Sizes } from '../model/values.js';
import { attributeName } from '../state/attributes.js';
import { defineRule, type Verdict } from './rule.js';
import { editOrAdvise } from './shared/edit.js';
import { isChangedByPlan, namesOf } from './shared/family.js';
import { mayRunAgain } from './shared/lifetime.js';
import { fieldWord, toolWords } from './shared/words.js';

type ParentSubject = Subject<ParentKind>;

/** What a run makes of a size. AWS also moves the desired capacity into new bounds. */
function afterRun(action: Sizes, field: SizeField, size: number): number {
  if (field !== 'desiredCapacity') return action[field] ?? size;
  return action[field] ?? Math.max(action.minSize ?? 0, Math.min(size, action.maxSize ?? Infinity));
}

/** Neither a Terraform state nor a plan shows `ignore_changes`, so only the files can prove that there is none. */
function showsIgnores({ tool, block }: ParentSubject): boolean {
  return tool === 'pulumi' || block !== undefined;
}

/** The sizes that the configuration may send back: those that it neither omits nor ignores. */
function unprotectedSizes({ kind, declared, ignored }: ParentSubject): SizeField[] {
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

/** Each size that a plan changes from just what an action leaves. Any other change is the author's own. */
function undoneByPlan(parent: ParentSubject, forecast: Forecast): (Reset & { readonly from: number })[] {
  if (parent.planned !== 'update') return [];
  const [before, after]: (Partial<Sizes> | null | undefined)[] = [
    forecast.displacedParent?.stored,
    parent.stored,
  ];
  return SIZE_FIELDS.flatMap((field) => {
    const [from = null, to = null] = [before?.[field], after?.[field]];
    if (from === null || to === null || from === to) return [];
    const actions = forecast.applied.setup.actions.filter(
      (action) => !action.isNew && afterRun(action, field, to) === from,
    );
    return actions.length > 0 ? [{ field, from, to, actions }] : [];
  });
}

/** Each declared size that an action will move. */
function resetsAhead(parent: ParentSubject, actions: readonly ScheduledAction[]): Reset[] {
  if (!showsIgnores(parent)) return [];
  return unprotectedSizes(parent).flatMap((field) => {
    const to = declaredValue<Sizes, SizeField>(parent.declared, field);
    const movers = to === null ? [] : actions.filter((action) => afterRun(action, field, to) !== to);
    return to !== null && movers.length > 0 ? [{ field, to, actions: movers }] : [];
  });
}

function cure(parent: ParentSubject, ignore: SizeField[]): Pick<Verdict, 'advice' | 'repairs'> {
  const names = listOf(ignore.map((field) => attributeName(parent.tool, parent.kind, field)));
  return editOrAdvise(parent, {
    summary: `Add ${names} to ${parent.tool === 'pulumi' ? 'ignoreChanges' : 'ignore_changes'}.`,
    changes: [],
    ignore,
    onRequest: true,
    notes: [`An edit of ${names} then takes effect only when the ${SPECS[parent.kind].noun} is created.`],
  });
}

export default defineRule({
  id: 'apply-resets-capacity',
  title: 'An apply undoes the sizes that a schedule sets',
  severity: 'warning',
  kinds: ['group', 'scalable-target'],
  preApply: true,
  reachesUnchanged: true,
  judge(parent, { now, fleet }) {
    if (parent.planned !== 'update' && !showsIgnores(parent)) return null;
    const forecast = fleet.forecastOn(parent);
    if (!forecast || (parent.planned === 'none' && !forecast.members.some(isChangedByPlan))) return null;
    const { kind, actions, suspended } = forecast.applied.setup;
    if (suspended) return null;
    const running = actions.filter((action) => mayRunAgain(kind, action, now));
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
