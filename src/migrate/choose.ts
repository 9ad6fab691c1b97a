// Which steps take which actions.
import { sourceValues } from '../change/by-apply.js';
import { isJob, memberName, type Forecast } from '../forecast/forecast.js';
import {
  hasEnded,
  listedAction,
  matchesNames,
  memberNameOf,
  selects,
  unmanagedActions,
  type ListedAction,
} from '../forecast/list.js';
import { simulate, type SizeDirection, type Replacements } from '../forecast/simulation.js';
import { reachesKind, standsAlone } from '../kinds/index.js';
import { hasIdentity, memberKey } from '../kinds/keys.js';
import type { AppliedChange } from '../model/applied.js';
import { cached } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { MigrationStep, Operation } from '../model/migration.js';
import type { RecordedAction, RecordedIdentity } from '../model/record.js';
import type { ActionKind } from '../model/resource.js';
import type { Notice } from '../model/results.js';
import { liveValues, type Action } from '../model/subject.js';
import { count, listOf } from '../model/text.js';
import {
  ACTION_FIELDS,
  fieldsIn,
  pick,
  SIZE_FIELDS,
  type ActionValues,
  type FieldValues,
  type Instant,
} from '../model/values.js';
import { hasValues, sameValue } from '../schedule/same-value.js';
import { attributeOf } from '../state/attributes.js';
import { endStateOf, hasTrait } from './end-state.js';
import { attempt, Unmet } from './operations/operation.js';
import { windowsOf } from './pauses.js';
import { throughRecord, type MigrationRecord } from './record.js';
import { unnamedNotices } from './unnamed-kinds.js';

/** A step whose shape has been checked, or a program's function whose answers are. */
export type CheckedStep = MigrationStep | ((action: ListedAction) => Promise<Operation | null | undefined>);

export interface Migration {
  readonly steps: readonly CheckedStep[];
  /** The migration's record. `null` where the steps have no file, and no record was named. */
  readonly record: MigrationRecord | null;
  /** The other records in its folder, by their files. */
  readonly neighbours: ReadonlyMap<string, MigrationRecord>;
  /** The opt-in kinds that every step takes. */
  readonly kinds: readonly string[];
  /** The roots and states that were not read in full. */
  readonly unread: ReadonlySet<string>;
  /** The ids of the runs that applied these same steps and have not been rolled back, from the local journals. */
  readonly runs: ReadonlySet<string>;
  /** A state's root module and inputs, as the record spells them. `varFile` adds a var file that the scan guessed. */
  readonly rootOf: (source: string, varFile?: string) => Pick<RecordedIdentity, 'root' | 'inputs'>;
}

/** What the steps ask of one action. */
export interface ActionRequest {
  readonly action: Action;
  /** The forecast of its group or target. */
  readonly forecast: Forecast;
  /** The action with the values that it was selected by. */
  readonly row: ListedAction;
  /** The steps that take it, counted from 1. */
  readonly steps: readonly number[];
  readonly operations: readonly Operation[];
  readonly identity: RecordedIdentity;
  readonly recorded: RecordedAction | undefined;
  /** A step such as `shift` or `scale` would change its own result again, so the record must hold that result. */
  readonly isRelative: boolean;
  /** Why the steps cannot be carried out. */
  readonly refusal?: string;
}

interface Taking {
  readonly number: number;
  readonly operation: Operation;
}

const NAMED_IN_A_NOTICE = 5;

export function hasRelativeStep(steps: readonly (CheckedStep | Operation)[]): boolean {
  return steps.some((step) => typeof step !== 'function' && hasTrait(step, 'isRelative'));
}

/** Opt-in kinds must be named: an old `pause` with no `select.kind` must not start pausing backup jobs. */
export function takesKind(step: CheckedStep, kind: ActionKind, { kinds }: Pick<Migration, 'kinds'>): boolean {
  return reachesKind([kinds, (typeof step !== 'function' && step.select?.kind) || []].flat(), kind);
}

/** Identifies a version of the steps. Comments, layout and the code of a step that is a function do not count. */
export function hashOf(steps: readonly CheckedStep[]): string {
  return sha256(JSON.stringify(steps)).slice(0, 12);
}

/** A journal announces each write before it is made, so after a kill the source, the state and AWS may all have the old values. */
function isUnwritten(action: Action, announced: readonly AppliedChange[]): boolean {
  const copies: (FieldValues | null)[] = [sourceValues(action), action.stored, liveValues(action.live)];
  return announced.every(
    ({ field, from }) =>
      field === 'startTime' ||
      copies.every((values) => values && sameValue(field, values[field] ?? null, from)),
  );
}

/** Goes through a fleet's actions, and keeps the notices that come up on the way. */
export class Chooser {
  readonly hash: string;
  readonly #migration: Migration;
  readonly #now: Instant;
  readonly #earlierSizes = new Map<Forecast, Replacements>();
  readonly #used = new Set<number>();
  /** The steps that selected an action before it was migrated. */
  readonly #finished = new Set<number>();
  readonly #unnamed = new Map<string, ListedAction>();
  readonly #passedOver = new Map<string, Set<string>>();

  constructor(migration: Migration, now: Instant) {
    this.hash = hashOf(migration.steps);
    this.#migration = migration;
    this.#now = now;
  }

  /** What the steps ask of an action that has `values`, by default those that `list` gives. */
  async ask(action: Action, forecast: Forecast, values: Partial<ActionValues> = {}): Promise<ActionRequest> {
    const { steps, record } = this.#migration;
    const row = { ...listedAction(action, forecast), ...pick(values, fieldsIn(values)) };
    const identity = this.#identityOf(action, row);
    const recorded = this.#recordedOf(action, row);
    const isRevised = recorded !== undefined && recorded.steps !== this.hash;
    const startsOver = isRevised && hasRelativeStep(steps);
    const selecting = await this.#stepsTaking(startsOver ? { ...row, ...recorded.before } : row, forecast);
    for (const { number } of selecting) this.#used.add(number);
    if (this.#used.size < steps.length) this.#noteFinished(action, row, forecast, recorded);
    if (selecting.length === 0) this.#noteUnnamed(row, forecast);
    const taking = recorded && !isRevised ? this.#unlessSuperseded(selecting, recorded, row) : selecting;
    if (startsOver && taking.length === 0)
      this.passOver(
        'The steps no longer select these, so they keep the values that the record gave them',
        row,
      );

    const operations = taking.map(({ operation }) => operation);
    const isRelative =
      taking === selecting && taking.length > 0 && hasRelativeStep([...steps, ...operations]);
    const numbers = taking.map(({ number }) => number);
    const request = { action, forecast, row, steps: numbers, operations, identity, recorded, isRelative };
    if (!isRelative) return request;
    if (!record)
      throw new SchedfixError(
        'usage',
        'A second run of shift or scale would change the actions again, unless a record holds the result. Name its file with --record, or options.record.',
      );
    if (!recorded) return { ...request, refusal: this.#whyMaybeMigrated(request, record) };
    const through = attempt(() => throughRecord(operations, recorded, isRevised, action, row));
    return through instanceof Unmet
      ? { ...request, refusal: through.message }
      : { ...request, operations: through };
  }

  /** The operations that the steps would apply to `row`. Steps that are functions are not called, and no notice is kept. */
  rehearse(row: ListedAction, forecast: Forecast): Operation[] {
    return this.#selecting(row, forecast).map(({ operation }) => operation);
  }

  /** The first step that may or may not take an action, since some of the values that it selects by are not known. */
  doubtAbout({ action, row, forecast }: ActionRequest): string | undefined {
    const unknown = [
      ...(['name', 'target', 'account', 'region'] as const).filter(
        (key) => row[key] === null && !(key === 'target' && isJob(forecast)),
      ),
      ...(!action.stored && action.declared.timeZone === undefined && attributeOf(action.kind, 'timeZone')
        ? ['zone' as const]
        : []),
    ];
    for (const [index, step] of this.#migration.steps.entries()) {
      const select = typeof step === 'function' ? {} : (step.select ?? {});
      const keys = unknown.filter((key) => select[key] !== undefined);
      const known = { ...select, ...Object.fromEntries(keys.map((key) => [key, undefined])) };
      if (
        keys.length > 0 &&
        takesKind(step, row.kind, this.#migration) &&
        selects(known, row, this.#now, () => this.#directionOf(row, forecast))
      )
        return `Step ${index + 1} selects by ${listOf(keys)}, which its source alone does not show. Pass its inputs with --var-file, add its state to the targets, or select by address.`;
    }
    return undefined;
  }

  /** Whether a step may select an action whose state was not read. Without the state, AWS may be asked in the wrong account. */
  isOutOfSight({ action, row, steps }: ActionRequest): boolean {
    const isNamed = (step: CheckedStep): boolean =>
      typeof step !== 'function' &&
      takesKind(step, row.kind, this.#migration) &&
      matchesNames(step.select ?? {}, row);
    const mayBeTaken = steps.length > 0 || this.#migration.steps.some(isNamed);
    return action.isStateless === true && this.#migration.unread.has(action.source) && mayBeTaken;
  }

  noteUnmanaged(forecast: Forecast): void {
    for (const row of unmanagedActions(forecast))
      if (this.#selecting(row, forecast).length > 0)
        this.passOver(
          'No scanned state manages these, so they stay as they are. "schedfix adopt" takes them over',
          row,
        );
  }

  passOver(reason: string, { address, source, name, target }: ListedAction): void {
    const names = cached(this.#passedOver, reason, () => new Set());
    names.add(
      address === null
        ? `${String(name)}${target === null ? '' : ` on ${target}`}`
        : `${address} in ${String(source)}`,
    );
  }

  notices(): Notice[] {
    const idle = this.#migration.steps.flatMap((step, index) => {
      const pause = typeof step === 'function' ? undefined : step.pause;
      const until = pause && windowsOf([pause], null, this.#now).at(-1)?.until;
      if (until !== undefined && until <= this.#now)
        return `Step ${index + 1} pauses until ${until}, which has passed.`;
      if (this.#used.has(index + 1)) return [];
      return this.#finished.has(index + 1) || this.#hasRemoved(step)
        ? `Step ${index + 1} is done: the actions that it selected have been migrated.`
        : `Step ${index + 1} selects no action.`;
    });
    const lists = Array.from(this.#passedOver, ([reason, [...names]]) => {
      const more = names.length > NAMED_IN_A_NOTICE ? [count(names.length - NAMED_IN_A_NOTICE, 'other')] : [];
      return `${reason}: ${listOf([...names.slice(0, NAMED_IN_A_NOTICE), ...more])}.`;
    });
    return [...idle, ...unnamedNotices([...this.#unnamed.values()]), ...lists].map((message) => ({
      message,
    }));
  }

  /** `select: { zone: UTC }` no longer matches an action that its step has moved. The record or the journals have the old values. */
  #noteFinished(action: Action, row: ListedAction, forecast: Forecast, recorded?: RecordedAction): void {
    const isRecorded = recorded?.steps === this.hash;
    if (!isRecorded && !action.written) return;
    const before = isRecorded
      ? recorded.before
      : Object.fromEntries((action.written ?? []).map(({ field, from }) => [field, from]));
    const isMet = (operation: Operation): boolean => {
      const end = attempt(() => endStateOf(action, row, [operation], this.#now));
      return (
        !(end instanceof Unmet) &&
        !end.isRemoved &&
        hasValues(row, { ...pick(end.values, ACTION_FIELDS), startTime: row.startTime })
      );
    };
    for (const { number, operation } of this.#selecting({ ...row, ...before }, forecast))
      if (isRecorded || isMet(operation)) this.#finished.add(number);
  }

  #hasRemoved(step: CheckedStep): boolean {
    if (typeof step === 'function' || !step.remove) return false;
    return (this.#migration.record?.actions ?? []).some(
      (one) =>
        !one.after &&
        one.steps === this.hash &&
        matchesNames(step.select ?? {}, { ...one, timeZone: one.before.timeZone ?? null }),
    );
  }

  /** Notes an action that a step would select if `select.kind` named its kind. A function step might select any action. */
  #noteUnnamed(row: ListedAction, forecast: Forecast): void {
    const wouldTake = (step: CheckedStep): boolean =>
      !takesKind(step, row.kind, this.#migration) &&
      (typeof step === 'function' ||
        selects(step.select ?? {}, row, this.#now, () => this.#directionOf(row, forecast)));
    if (this.#migration.steps.some(wouldTake))
      this.#unnamed.set(JSON.stringify([row.source, row.address]), row);
  }

  #identityOf(action: Action, row: ListedAction): RecordedIdentity {
    const { source, address, kind } = action;
    const { name, target, dimension, account, region } = row;
    return {
      source,
      address,
      kind,
      name,
      ...(standsAlone(kind) && { key: hasIdentity(action) ? memberKey(action) : null }),
      target,
      dimension,
      account,
      region,
      ...this.#migration.rootOf(source),
    };
  }

  /** An action under a guessed var file may have been recorded with that file named. */
  #recordedOf(action: Action, row: ListedAction): RecordedAction | undefined {
    const [{ record, rootOf }, identity] = [this.#migration, this.#identityOf(action, row)];
    const named = action.varFile
      ? record?.find({ ...identity, ...rootOf(action.source, action.varFile) }, row)
      : undefined;
    return named ?? record?.find(identity, row);
  }

  /** Rerunning an old migration must not undo a later migration. Only its pauses still apply, since they undo nothing. */
  #unlessSuperseded(taking: Taking[], recorded: RecordedAction, row: ListedAction): Taking[] {
    const [later] = [...this.#migration.neighbours].find(([, other]) => other.supersedes(recorded)) ?? [];
    if (later === undefined) return taking;
    this.passOver(`${later} shows that a later migration has changed these, so they stay as they are`, row);
    return taking.filter(({ operation }) => operation.pause);
  }

  /** Signs that an action with no entry in the record would be shifted or scaled twice. */
  #whyMaybeMigrated(
    { action, row, identity, operations }: ActionRequest,
    record: MigrationRecord,
  ): string | undefined {
    if (!hasRelativeStep(operations)) return undefined;
    const written = action.written?.filter((change) => this.#migration.runs.has(change.run)) ?? [];
    const run = written[0]?.run;
    if (run && !isUnwritten(action, written))
      return `The run ${run} has migrated it already, and this checkout lacks that part of the record. Bring the record here, or roll that run back.`;
    const other = record.lookalike(identity, row);
    const place = ({ root, inputs }: RecordedIdentity): string =>
      `"root": ${JSON.stringify(root)} and "inputs": ${JSON.stringify(inputs)}`;
    return (
      other &&
      `It has the result that the record gives ${other.address} in ${other.source}, so it may be migrated already. If that is this action from before a move, give the entry ${place(identity)}. If it is a copy, leave it out of the steps. If it only looks alike, migrate it with a file of its own.`
    );
  }

  /** Uses the sizes from before the migration, which may itself have turned a scale-down into a scale-up. */
  #directionOf(listed: ListedAction, forecast: Forecast): SizeDirection | null {
    const earlier = cached(this.#earlierSizes, forecast, () => {
      const entries = forecast.family.actions.flatMap((action) => {
        const row = listedAction(action, forecast);
        const { before, after } = this.#recordedOf(action, row) ?? {};
        const sizes = SIZE_FIELDS.filter((field) => after?.[field] !== undefined);
        return before && sizes.length > 0
          ? [[memberName(action), { ...pick(before, sizes), kind: action.kind }] as const]
          : [];
      });
      return new Map(entries);
    });
    const isWhole = forecast.family.actions.every(({ live }) => live.status !== 'missing');
    const present = isWhole ? forecast.live : forecast.intended;
    const restored = earlier.size > 0 ? present.with(earlier) : present;
    const asIfUnchanged =
      restored === present ? present : simulate({ ...restored.setup, past: undefined, readAt: null });
    return asIfUnchanged.directionOf(memberNameOf(listed, forecast));
  }

  /** The migration's steps whose `select` matches `row`. A step that is a program's function is not asked. */
  #selecting(row: ListedAction, forecast: Forecast): Taking[] {
    return this.#migration.steps.flatMap((step, index) =>
      typeof step !== 'function' &&
      takesKind(step, row.kind, this.#migration) &&
      selects(step.select ?? {}, row, this.#now, () => this.#directionOf(row, forecast))
        ? { number: index + 1, operation: step }
        : [],
    );
  }

  async #stepsTaking(row: ListedAction, forecast: Forecast): Promise<Taking[]> {
    const taking = this.#selecting(row, forecast);
    for (const [index, step] of this.#migration.steps.entries()) {
      const number = index + 1;
      if (!takesKind(step, row.kind, this.#migration)) continue;
      if (typeof step === 'function') {
        const operation = await step(row);
        if (operation) taking.push({ number, operation });
      } else if (
        step.select?.direction &&
        row.nextRun !== null &&
        !isJob(forecast) &&
        matchesNames(step.select, row)
      ) {
        if (!['up', 'down'].includes(this.#directionOf(row, forecast) ?? ''))
          this.passOver(
            `Step ${number} passes over what moves the sizes both ways, or in no way that is known`,
            row,
          );
      }
    }
    taking.sort((left, right) => left.number - right.number);
    if (taking.length === 0 || !hasEnded(row, this.#now)) return taking;
    const left = taking.filter(({ operation }) => hasTrait(operation, 'takesEnded'));
    if (left.length === 0) this.passOver('These have ended, so only remove and set change them', row);
    return left;
  }
}
