import { SchedfixError, toProblem } from '../../model/errors.js';
import { sha256 } from '../../model/hash.js';
import type { StateEntry } from '../../model/plan.js';
import type { StateEdit } from '../../model/state.js';
import { withChanges, type FieldValues } from '../../model/values.js';
import { patchState } from '../../state/patch.js';
import { resourcesIn, storedIn, type Resources } from '../../steps/patch-state/stored.js';
import type { LockedState } from '../../stores/store.js';
import type { Task } from '../run.js';
import { writeState } from '../state-write.js';
import type { Engine } from './automation.js';
import { expectedChanges, type PreviewedUpdate } from './effects.js';
import { agreeApartFrom, restoreInputs } from './exported-stack.js';
import { announcePulumi, recordOutcome } from './journalling.js';
import { editsBetween, outputsToRestore, patchedOutputs } from './outputs.js';
import type { StackResource } from './resources.js';

interface StackParts {
  readonly task: Task;
  readonly entry: StateEntry;
  readonly state: LockedState;
  readonly engine: Engine;
  readonly resources: readonly StackResource[];
  /** The stack as this attempt found it. */
  readonly found: Buffer;
  /** The stack before any refresh of this run overwrote its inputs. */
  readonly recorded: Buffer;
}

const isLockedOut = (error: unknown): boolean => toProblem(error).code === 'state-locked';

/** One attempt's writes to a stack. No lock spans them, so each write first checks that nobody else has changed the stack. */
export class StackWork {
  readonly #parts: StackParts;
  readonly #urns: readonly string[];
  #ours: Buffer;
  #stage: 'untouched' | 'prepared' | 'deployed' = 'untouched';

  constructor(parts: StackParts) {
    this.#parts = parts;
    this.#urns = parts.resources.map(({ address }) => address);
    this.#ours = parts.found;
  }

  /** Runs `steps`, and journals how they left the stack. A failure says what was done. */
  async attempt(steps: () => Promise<void>): Promise<void> {
    try {
      await steps();
    } catch (cause) {
      if (this.#stage === 'untouched') throw cause;
      const { code, message } = this.#parts.task.problemOf(cause);
      throw new SchedfixError(code, `${message} ${await this.#afterFailure()}`, { cause });
    }
    await this.#recordOutcome();
  }

  async refresh(): Promise<void> {
    const { task, entry, engine, resources } = this.#parts;
    await this.#checkUntouchedByOthers();
    const undo = resources.flatMap(({ address, live, inStack }) =>
      editsBetween(address, live, inStack.stored ?? {}),
    );
    await announcePulumi(task, entry, this.#ours, { operation: 'refresh', urns: this.#urns, undo });
    this.#stage = 'prepared';
    await this.#letWrite(() => engine.refresh(this.#urns)).catch(async (error: unknown) => {
      if (isLockedOut(error)) {
        this.#stage = 'untouched';
        await task.withdraw();
      }
      throw error;
    });
  }

  /** Patches the refreshed outputs, and gives the resources their inputs back. */
  async patch(willUpdate: boolean): Promise<void> {
    const { task, entry, state, resources, recorded } = this.#parts;
    const before = { bytes: this.#ours };
    const refreshed = resourcesIn(before.bytes);
    const outputsOf = (resource: StackResource): FieldValues =>
      patchedOutputs(resource, refreshed, willUpdate);
    const editsFrom = (stack: Resources): StateEdit[] =>
      resources.flatMap((resource) =>
        editsBetween(resource.address, storedIn(stack, resource.address), outputsOf(resource)),
      );

    const { bytes, lineage } = patchState(
      restoreInputs(before.bytes, recorded, this.#urns),
      editsFrom(refreshed),
    );
    if (bytes.equals(before.bytes)) return;
    const record = {
      type: 'state-write',
      lineage,
      // The edits are reported, so they start from the stack that the user knows: the one before the refresh.
      edits: editsFrom(resourcesIn(recorded)),
      undo: this.#undoFrom(outputsOf),
      beforeHash: sha256(before.bytes),
      afterHash: sha256(bytes),
    } as const;
    this.#ours = await writeState(task, entry.location, state, { before, bytes, record });
  }

  /** From here on the stack is not put back, since AWS may no longer match it. */
  async deploy(updates: readonly PreviewedUpdate[], write: () => Promise<void>): Promise<void> {
    const { task, entry } = this.#parts;
    await this.#checkUntouchedByOthers();
    const stack = resourcesIn(this.#ours);
    const patched = ({ address }: StackResource): FieldValues => storedIn(stack, address);
    const deployed = (resource: StackResource): FieldValues =>
      withChanges(
        patched(resource),
        updates.filter((update) => update.resource === resource).flatMap(expectedChanges),
      );
    const undo = [...this.#undoFrom(patched), ...this.#undoFrom(deployed)];
    await announcePulumi(task, entry, this.#ours, { operation: 'update', urns: this.#urns, undo });
    this.#stage = 'deployed';
    await this.#letWrite(write);
  }

  async #checkUntouchedByOthers(): Promise<void> {
    if (!this.#ours.equals((await this.#parts.state.read()).bytes)) throw this.#changedByOthers();
  }

  #changedByOthers(): SchedfixError {
    return new SchedfixError(
      'state-changed',
      `Something else has changed ${this.#parts.entry.source} during the repair. Plan it again.`,
    );
  }

  /** Pulumi may store a stack even when it fails, but not when another update holds the lock. */
  async #letWrite(write: () => Promise<void>): Promise<void> {
    const adopt = async (): Promise<void> => {
      this.#ours = (await this.#parts.state.read()).bytes;
    };
    await write().then(adopt, async (error: unknown) => {
      if (!isLockedOut(error)) await adopt().catch(() => undefined);
      throw error;
    });
  }

  #undoFrom(outputsOf: (resource: StackResource) => FieldValues): StateEdit[] {
    return this.#parts.resources.flatMap((resource) =>
      editsBetween(
        resource.address,
        { ...outputsToRestore(resource), ...outputsOf(resource) },
        outputsToRestore(resource),
      ),
    );
  }

  #recordOutcome(): Promise<void> {
    const stack = resourcesIn(this.#ours);
    const undo = this.#undoFrom(({ address }) => storedIn(stack, address));
    return recordOutcome(this.#parts.task, this.#ours, undo);
  }

  /** The stack to put back after a failure: as the plan found it, or as the last completed attempt left it. */
  #original(): Buffer {
    const { found, recorded } = this.#parts;
    const [now, then] = [resourcesIn(found), resourcesIn(recorded)];
    const edits = this.#urns.flatMap((urn) => editsBetween(urn, storedIn(now, urn), storedIn(then, urn)));
    return patchState(restoreInputs(found, recorded, this.#urns), edits).bytes;
  }

  async #putBack(): Promise<void> {
    const { task, state } = this.#parts;
    await this.#checkUntouchedByOthers();
    const original = this.#original();
    if (!this.#ours.equals(original)) {
      // Our reading after the refresh may include someone else's write, which importing the original would erase.
      if (!agreeApartFrom(original, this.#ours, this.#urns, ['inputs', 'outputs']))
        throw this.#changedByOthers();
      await state.replace(original);
      this.#ours = (await state.read()).bytes;
    }
    await recordOutcome(task, this.#ours, []);
    task.hasWritten = false;
    task.changes.length = 0;
  }

  /** Cleans up as far as possible, and describes the stack's condition. Clean-up errors must not hide the first failure. */
  async #afterFailure(): Promise<string> {
    if (this.#stage === 'deployed') {
      // If the stack could not be read after the update, `#ours` is out of date, and no outcome is recorded.
      await this.#checkUntouchedByOthers()
        .then(() => this.#recordOutcome())
        .catch(() => undefined);
      return 'The stack was refreshed and patched, and AWS may hold some or all of the update.';
    }
    return this.#putBack().then(
      () => 'Nothing was deployed, and the stack is as it was before the refresh.',
      () =>
        'Nothing was deployed, but the stack is left refreshed, and perhaps patched. A rollback puts it back.',
    );
  }
}
