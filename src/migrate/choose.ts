// Which steps take which actions, and what each action is to become.
import { isDeepStrictEqual } from 'node:util';
import type { Forecast } from '../forecast/forecast.js';
import { listedAction, listedActions, matchesNames, selects, type ListedAction } from '../forecast/list.js';
import { nextRun } from '../forecast/runs.js';
import { effectiveSizes, effectiveTiming } from '../kinds/effective.js';
import { isVolatile } from '../kinds/index.js';
import { cached, unique } from '../model/collections.js';
import type { MigrationStep, Operation } from '../model/migration.js';
import type { Notice } from '../model/results.js';
import { liveValues, type Action } from '../model/subject.js';
import { count, listOf } from '../model/text.js';
import {
  ACTION_FIELDS,
  withChanges,
  type ActionValues,
  type FieldChange,
  type Instant,
} from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';
import { changesTo, landed } from '../schedule/start.js';
import { attributeName } from '../state/attributes.js';
import { showValue } from '../steps/changed.js';
import { endStateOf, fieldsOf, type EndState } from './end-state.js';
import { Unmet } from './operations/operation.js';
import { lackedBySource, leftByMigration } from './unedited.js';

/** A step whose shape has been checked, or a program's function whose answers are. */
export type CheckedStep = MigrationStep | ((action: ListedAction) => Promise<Operation | null | undefined>);

interface Taking {
  /** Counted from 1. */
  readonly number: number;
  readonly operation: Operation;
}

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
  /** What AWS has already and the source lacks, from the source's values. */
  readonly owed: readonly FieldChange[];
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

function disagreements(inState: readonly string[], inSource: readonly string[]): string[] {
  if (inState.length > 0)
    return [`State and AWS already disagree on its ${listOf(inState)}. Repair that first.`];
  return inSource.length > 0
    ? [`Its declared ${listOf(inSource)} is not what AWS has. Apply or revert that change first.`]
    : [];
}

function unproven({ tool, kind }: Action, lacking: readonly FieldChange[]): string {
  const sides = lacking.map(
    ({ field, from, to }) =>
      `${attributeName(tool, kind, field)} is ${showValue(from)} in the source and ${showValue(to)} in AWS`,
  );
  return `Its ${listOf(sides)}, and no run in the data folder replaced the source's value. If that is a person's change, apply or revert it first. If a migration left it, pass that run's --data-dir, or edit the source.`;
}

/** Whether an action has ended, or has had its only run. */
function isSpent(row: ListedAction, now: Instant): boolean {
  if (row.endTime !== null && row.endTime <= now) return true;
  return row.notEvaluated === null && nextRun(row.kind, row, now) === null;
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
  if (changes.length === 0) return [];
  const twin = forecast.members
    .find(({ subjects }) => subjects.includes(action))
    ?.subjects.find((other) => !isDeepStrictEqual(all.find((one) => one.action === other)?.changes, changes));
  return twin
    ? [`${twin.address} in ${twin.source} manages the same action, and would not be changed alike.`]
    : [];
}

/** Goes through a fleet's actions, and keeps the notices that come up on the way. */
export class Chooser {
  readonly #steps: readonly CheckedStep[];
  readonly #now: Instant;
  readonly #used = new Set<number>();
  readonly #passedOver = new Map<string, string[]>();

  constructor(steps: readonly CheckedStep[], now: Instant) {
    this.#steps = steps;
    this.#now = now;
  }

  /** The actions on one group or target that the steps change. */
  async proposalsOn(forecast: Forecast, isSelected: (action: Action) => boolean): Promise<Proposal[]> {
    for (const row of listedActions(forecast))
      if (row.address === null && this.#selecting(row, forecast).length > 0)
        this.#passOver(
          'No scanned state manages these, so they stay as they are. "schedfix adopt" takes them over',
          row,
        );
    const all: Proposal[] = [];
    for (const action of forecast.family.actions.filter(isSelected)) {
      const proposal = await this.#proposal(action, forecast);
      if (proposal) all.push(proposal);
    }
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

  /** The steps, other than functions, whose selectors take an action. */
  #selecting(row: ListedAction, forecast: Forecast, isRehearsal = false): Taking[] {
    const direction = (): ReturnType<Forecast['live']['directionOf']> =>
      (row.status === 'missing' ? forecast.intended : forecast.live).directionOf(row.name ?? '');
    return this.#steps.flatMap((step, index) => {
      const number = index + 1;
      if (typeof step === 'function') return [];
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

  async #stepsTaking(row: ListedAction, forecast: Forecast, isRehearsal = false): Promise<Taking[]> {
    const taking = this.#selecting(row, forecast, isRehearsal);
    for (const [index, step] of this.#steps.entries()) {
      const operation = typeof step === 'function' && (await step(row));
      if (operation) taking.push({ number: index + 1, operation });
    }
    return taking.sort((left, right) => left.number - right.number);
  }

  async #proposal(action: Action, forecast: Forecast): Promise<Proposal | null> {
    const row = listedAction(action, forecast);
    const taking = await this.#stepsTaking(row, forecast);
    const proposal =
      this.#changeOf(action, row, forecast, taking) ?? (await this.#restOf(action, row, forecast, taking));
    for (const number of proposal?.steps ?? []) this.#used.add(number);
    return proposal;
  }

  /** What is left of an action that AWS has migrated already: the edit of its source, and a state that lags. */
  async #restOf(
    action: Action,
    row: ListedAction,
    forecast: Forecast,
    asLive: readonly Taking[],
  ): Promise<Proposal | null> {
    const [live, { stored }] = [liveValues(action.live), action];
    if (!live || !stored || action.secret?.length) return null;
    const lacking = lackedBySource(action, live, this.#now);
    const old = withChanges(
      live,
      lacking.map(({ field, from }) => ({ field, from: null, to: from })),
    );
    // `select: { zone: UTC }` no longer takes an action that it has moved, but still takes what the source says of it.
    const taking =
      asLive.length > 0 || lacking.length === 0
        ? asLive
        : await this.#stepsTaking({ ...row, ...old }, forecast, true);
    const operations = taking.map(({ operation }) => operation);
    const fields = fieldsOf(operations);
    const owed = lacking.filter(({ field }) => fields.some((named) => named === field));
    const inState = disagreeing(action, live, stored, fields);
    const left = owed.length > 0 ? leftByMigration(action, old, owed, operations, this.#now) : 'no';
    if (left === 'no' && (asLive.length === 0 || owed.length + inState.length === 0)) return null;
    const inSource =
      left === 'no' ? owed.map(({ field }) => attributeName(action.tool, action.kind, field)) : [];
    return {
      action,
      forecast,
      steps: taking.map(({ number }) => number),
      end: { values: live, namesStart: false, notes: notesOnDrift(action, live, [stored, old], fields) },
      changes: [],
      // An unproven edit is drafted too, so that the actions which share it wait for the same reason.
      owed: left === 'no' ? [] : owed,
      objections:
        left === 'unproven' && inState.length === 0
          ? [unproven(action, owed)]
          : disagreements(inState, inSource),
    };
  }

  /** `null` where the steps leave nothing to change in AWS. */
  #changeOf(
    action: Action,
    row: ListedAction,
    forecast: Forecast,
    taking: readonly Taking[],
  ): Proposal | null {
    if (taking.length === 0) return null;
    for (const { number } of taking) this.#used.add(number);
    const proposal = {
      action,
      forecast,
      steps: taking.map(({ number }) => number),
      end: null,
      changes: [],
      owed: [],
    };
    const live = liveValues(action.live);
    if (action.stored && action.live.status === 'missing' && !action.isRemoved && !isSpent(row, this.#now))
      return {
        ...proposal,
        objections: [
          'It is gone from AWS, and the next apply would create it with the old values. Apply first, or remove it from the source.',
        ],
      };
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
      if (changes.length === 0) return null;
      const fields = fieldsOf(operations);
      const declared = { ...effectiveTiming(action), ...effectiveSizes(action) };
      const objections = [
        action.isCloudControl &&
          'Its provider keeps a record of its own, which schedfix does not patch. Edit the source and apply it.',
        ...disagreements(
          disagreeing(action, live, action.stored, fields),
          disagreeing(action, live, declared, fields),
        ),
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
    const operations = this.#selecting({ ...row, ...live }, forecast, true).map(({ operation }) => operation);
    return (
      changesTo(kind, live, endStateOf(action, live, operations, this.#now).values, this.#now).length === 0
    );
  }
}
