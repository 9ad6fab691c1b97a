// Which steps take which actions, and what each action is to become.
import type { Forecast } from '../forecast/forecast.js';
import { listedAction, listedActions, matchesNames, selects, type ListedAction } from '../forecast/list.js';
import { effectiveSizes, effectiveTiming } from '../kinds/effective.js';
import { startIsNextRun } from '../kinds/index.js';
import { cached } from '../model/collections.js';
import type { MigrationStep, Operation } from '../model/migration.js';
import type { ActionKind } from '../model/resource.js';
import type { Notice } from '../model/results.js';
import { liveValues, type Action } from '../model/subject.js';
import { count, listOf } from '../model/text.js';
import { ACTION_FIELDS, type ActionValues, type FieldChange, type Instant } from '../model/values.js';
import { afterPut, nextOccurrence } from '../schedule/occurrences.js';
import { sameValue } from '../schedule/same-value.js';
import { attributeName } from '../state/attributes.js';
import { endStateOf, Objection, type EndState } from './rewrite.js';

/** Gets one action as `list` gives it, and says what to do with it, if anything. */
export type StepFunction = (action: ListedAction) => Operation | null | undefined;

/** One action that a migration changes, or would change but for its `objections`. */
export interface Migrant {
  readonly action: Action;
  /** The forecast of its group or target. */
  readonly forecast: Forecast;
  /** The steps that take it, counted from 1. */
  readonly steps: readonly number[];
  /** `null` where it could not be worked out. */
  readonly end: EndState | null;
  /** From the live values. */
  readonly changes: readonly FieldChange[];
  readonly objections: readonly string[];
}

const NAMED_IN_A_NOTICE = 5;

function changesTo(kind: ActionKind, live: ActionValues, values: ActionValues, now: Instant): FieldChange[] {
  const unchanged = afterPut(kind, live, [], now);
  const isSame = (field: keyof ActionValues): boolean =>
    sameValue(field, unchanged[field], values[field]) ||
    (values[field] !== null && values[field] === live[field]);
  return ACTION_FIELDS.filter((field) => !isSame(field)).map((field) => ({
    field,
    from: live[field],
    to: values[field],
  }));
}

/** The fields that the operations speak of. */
function fieldsOf(operations: readonly Operation[]): (keyof ActionValues)[] {
  return ACTION_FIELDS.filter((field) =>
    operations.some(({ zone, set, pause }) => {
      if (zone) return field === 'timeZone' || (field === 'schedule' && zone.keep === 'instants');
      return pause ? field === 'startTime' : set?.[field] !== undefined;
    }),
  );
}

/** The names of those `fields` whose value in one copy of the action is not the live one. A start that AWS moves on is passed over. */
function disagreeing(
  action: Action,
  live: ActionValues,
  copy: ActionValues,
  fields: readonly (keyof ActionValues)[],
): string[] {
  return fields
    .filter((field) => field !== 'startTime' || !startIsNextRun(action.kind) || live.schedule === null)
    .filter((field) => !sameValue(field, copy[field], live[field]))
    .map((field) => attributeName(action.tool, action.kind, field));
}

/** Goes through a fleet's actions, and keeps the notices that come up on the way. */
export class Chooser {
  readonly #steps: readonly (MigrationStep | StepFunction)[];
  readonly #now: Instant;
  readonly #used = new Set<number>();
  readonly #passedOver = new Map<string, string[]>();

  constructor(steps: readonly (MigrationStep | StepFunction)[], now: Instant) {
    this.#steps = steps;
    this.#now = now;
  }

  /** The actions on one group or target that the steps change. */
  migrantsOn(forecast: Forecast, isSelected: (action: Action) => boolean): Migrant[] {
    for (const row of listedActions(forecast))
      if (row.address === null && this.#stepsTaking(row, forecast).length > 0)
        this.#passOver(
          'No scanned state manages these, so they stay as they are. "schedfix adopt" takes them over',
          row,
        );
    return forecast.family.actions
      .filter(isSelected)
      .flatMap((action) => this.#migrant(action, forecast) ?? []);
  }

  notices(): Notice[] {
    const idle = this.#steps.flatMap((step, index) => {
      const until = typeof step === 'function' ? undefined : step.pause?.until;
      if (until !== undefined && until <= this.#now)
        return `Step ${index + 1} pauses until ${until}, which has passed.`;
      return this.#used.has(index + 1) ? [] : `Step ${index + 1} selects no action.`;
    });
    const lists = Array.from(this.#passedOver, ([reason, names]) => {
      const more = names.length > NAMED_IN_A_NOTICE ? [count(names.length - NAMED_IN_A_NOTICE, 'other')] : [];
      return `${reason}: ${listOf([...names.slice(0, NAMED_IN_A_NOTICE), ...more])}.`;
    });
    return [...idle, ...lists].map((message) => ({ message }));
  }

  #passOver(reason: string, { address, source, name, target }: ListedAction): void {
    const names = cached(this.#passedOver, reason, () => []);
    names.push(address === null ? `${String(name)} on ${String(target)}` : `${address} in ${String(source)}`);
  }

  #stepsTaking(
    row: ListedAction,
    forecast: Forecast,
    isRehearsal = false,
  ): { number: number; operation: Operation }[] {
    const direction = (): ReturnType<Forecast['live']['directionOf']> =>
      forecast.live.directionOf(row.name ?? '');
    return this.#steps.flatMap((step, index) => {
      const number = index + 1;
      if (typeof step === 'function') {
        const operation = row.address === null || isRehearsal ? null : step(row);
        return operation ? { number, operation } : [];
      }
      const { select = {} } = step;
      if (selects(select, row, direction)) return { number, operation: step };
      const isUndirected =
        select.direction && matchesNames(select, row) && !['up', 'down'].includes(direction() ?? '');
      if (isUndirected && !isRehearsal && row.nextRun !== null)
        this.#passOver(
          `Step ${number} passes over what moves the sizes both ways, or in no way that is known`,
          row,
        );
      return [];
    });
  }

  #migrant(action: Action, forecast: Forecast): Migrant | null {
    const row = listedAction(action, forecast);
    const taking = this.#stepsTaking(row, forecast);
    if (taking.length === 0) return null;
    for (const { number } of taking) this.#used.add(number);
    const migrant = { action, forecast, steps: taking.map(({ number }) => number), end: null, changes: [] };
    const live = liveValues(action.live);
    if (action.stored === null || action.live.status === 'missing') {
      this.#passOver('These are not in AWS, so there is nothing to migrate', row);
      return null;
    }
    if (!live)
      return {
        ...migrant,
        objections: ['A migration needs its live values, and it was not compared with AWS.'],
      };

    const operations = taking.map(({ operation }) => operation);
    if (action.secret?.length)
      return {
        ...migrant,
        objections: ['One of its values is a Pulumi secret, so what it would become is not known.'],
      };
    try {
      const end = endStateOf(action, live, operations, this.#now);
      const changes = changesTo(action.kind, live, end.values, this.#now);
      const fields = fieldsOf(operations);
      const inState = disagreeing(action, live, action.stored, fields);
      const inSource = disagreeing(
        action,
        live,
        { ...effectiveTiming(action), ...effectiveSizes(action) },
        fields,
      );
      if (changes.length === 0 && inState.length === 0) {
        if (inSource.length > 0)
          this.#passOver('These are migrated, but their source has yet to be edited', row);
        return null;
      }
      const objections = [
        action.isCloudControl &&
          'Its provider keeps a record of its own, which schedfix does not patch. Edit the source and apply it.',
        inState.length > 0 && `State and AWS already disagree on its ${listOf(inState)}. Repair that first.`,
        inState.length === 0 &&
          inSource.length > 0 &&
          `Its declared ${listOf(inSource)} is not what AWS has. Apply or revert that change first.`,
        !this.#settles(action, row, forecast, end.values) &&
          'A second run of these steps would change it again. Make them name one end state.',
      ].filter((objection) => typeof objection === 'string');
      return { ...migrant, end, changes, objections };
    } catch (error) {
      if (!(error instanceof Objection)) throw error;
      return { ...migrant, objections: [error.message] };
    }
  }

  /** Whether the steps leave their own result alone. Setting a UTC expression and then keeping its instants does not. */
  #settles(action: Action, row: ListedAction, forecast: Forecast, values: ActionValues): boolean {
    const { kind } = action;
    const computed = startIsNextRun(kind) ? nextOccurrence(kind, values, this.#now) : null;
    const live = { ...values, startTime: values.startTime ?? computed };
    const operations = this.#stepsTaking({ ...row, ...live }, forecast, true).map(
      ({ operation }) => operation,
    );
    return (
      changesTo(kind, live, endStateOf(action, live, operations, this.#now).values, this.#now).length === 0
    );
  }
}
