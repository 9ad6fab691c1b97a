// Which steps take which actions, and what each action is to become.
import { isDeepStrictEqual } from 'node:util';
import type { Forecast } from '../forecast/forecast.js';
import { listedAction, listedActions, matchesNames, selects, type ListedAction } from '../forecast/list.js';
import { effectiveSizes, effectiveTiming } from '../kinds/effective.js';
import { isVolatile } from '../kinds/index.js';
import { cached, unique } from '../model/collections.js';
import type { MigrationStep, Operation } from '../model/migration.js';
import type { Notice } from '../model/results.js';
import { liveValues, type Action } from '../model/subject.js';
import { count, listOf } from '../model/text.js';
import { ACTION_FIELDS, type ActionValues, type FieldChange, type Instant } from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';
import { changesTo, landed } from '../schedule/start.js';
import { attributeName } from '../state/attributes.js';
import { endStateOf, fieldsOf, type EndState } from './end-state.js';
import { Unmet } from './operations/operation.js';

/** Gets one action as `list` gives it, and says what to do with it, if anything. */
export type StepFunction = (action: ListedAction) => Operation | null | undefined;

/** One action that a migration changes, or would change but for its `objections`. */
export interface Proposal {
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

/** The names of those `fields` whose value in one copy of the action is not the live one. A start that AWS moves on is passed over. */
function disagreeing(
  action: Action,
  live: ActionValues,
  copy: ActionValues,
  fields: readonly (keyof ActionValues)[],
): string[] {
  return fields
    .filter((field) => !isVolatile(action, field) || live.schedule === null)
    .filter((field) => !sameValue(field, copy[field], live[field]))
    .map((field) => attributeName(action.tool, action.kind, field));
}

/** A difference in a field that no step names holds nothing back, but success must not suggest that it is gone. */
function notesOnDrift(
  action: Action,
  live: ActionValues,
  copies: readonly ActionValues[],
  named: readonly (keyof ActionValues)[],
): string[] {
  const others = ACTION_FIELDS.filter(
    (field) => !named.includes(field) && !action.fromClock?.includes(field),
  );
  const names = unique(copies.flatMap((copy) => disagreeing(action, live, copy, others)));
  return names.length > 0
    ? [`The source, the state and AWS disagree on its ${listOf(names)}, and still will afterwards.`]
    : [];
}

/** Two resources that manage one action must be changed alike. */
function unlikeTwin({ action, forecast, changes }: Proposal, all: readonly Proposal[]): string[] {
  const twin = forecast.members
    .find(({ subjects }) => subjects.includes(action))
    ?.subjects.find((other) => !isDeepStrictEqual(all.find((one) => one.action === other)?.changes, changes));
  return twin
    ? [`${twin.address} in ${twin.source} manages the same action, and would not be changed alike.`]
    : [];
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
  proposalsOn(forecast: Forecast, isSelected: (action: Action) => boolean): Proposal[] {
    for (const row of listedActions(forecast))
      if (row.address === null && this.#stepsTaking(row, forecast).length > 0)
        this.#passOver(
          'No scanned state manages these, so they stay as they are. "schedfix adopt" takes them over',
          row,
        );
    const all = forecast.family.actions
      .filter(isSelected)
      .flatMap((action) => this.#proposal(action, forecast) ?? []);
    return all.map((proposal) => ({
      ...proposal,
      objections: [...proposal.objections, ...unlikeTwin(proposal, all)],
    }));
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

  #proposal(action: Action, forecast: Forecast): Proposal | null {
    const row = listedAction(action, forecast);
    const taking = this.#stepsTaking(row, forecast);
    if (taking.length === 0) return null;
    for (const { number } of taking) this.#used.add(number);
    const proposal = { action, forecast, steps: taking.map(({ number }) => number), end: null, changes: [] };
    const live = liveValues(action.live);
    if (action.stored === null || action.live.status === 'missing') {
      this.#passOver('These are not in AWS, so there is nothing to migrate', row);
      return null;
    }
    if (!live)
      return {
        ...proposal,
        objections: ['A migration needs its live values, and it was not compared with AWS.'],
      };

    const operations = taking.map(({ operation }) => operation);
    if (action.secret?.length)
      return {
        ...proposal,
        objections: ['One of its values is a Pulumi secret, so what it would become is not known.'],
      };
    try {
      const end = endStateOf(action, live, operations, this.#now);
      const changes = changesTo(action.kind, live, end.values, this.#now);
      const fields = fieldsOf(operations);
      const inState = disagreeing(action, live, action.stored, fields);
      const declared = { ...effectiveTiming(action), ...effectiveSizes(action) };
      const inSource = disagreeing(action, live, declared, fields);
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
      const notes = [...end.notes, ...notesOnDrift(action, live, [action.stored, declared], fields)];
      return { ...proposal, end: { ...end, notes }, changes, objections };
    } catch (error) {
      if (!(error instanceof Unmet)) throw error;
      return { ...proposal, objections: [error.message] };
    }
  }

  /** Whether the steps leave their own result alone. Setting a UTC expression and then keeping its instants does not. */
  #settles(action: Action, row: ListedAction, forecast: Forecast, values: ActionValues): boolean {
    const { kind } = action;
    const live = landed(kind, values, this.#now);
    const operations = this.#stepsTaking({ ...row, ...live }, forecast, true).map(
      ({ operation }) => operation,
    );
    return (
      changesTo(kind, live, endStateOf(action, live, operations, this.#now).values, this.#now).length === 0
    );
  }
}
