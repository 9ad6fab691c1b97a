// Evaluates a root again with edited files, and compares all that it hands to the outside.
import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { SchedfixError } from '../../model/errors.js';
import type { Subject } from '../../model/subject.js';
import type { Field, FieldChange } from '../../model/values.js';
import { attributeName, attributeOf, toValue } from '../../state/attributes.js';
import { parseAddress, type Address } from '../../declared/address.js';
import { declarationOf, ignoredFields } from '../../declared/arguments.js';
import { loadConfiguration, type Loading } from '../../declared/configuration.js';
import { Budget } from '../../declared/evaluate/budget.js';
import { ModuleScope } from '../../declared/evaluate/scope.js';
import { Evaluation } from '../../declared/evaluation.js';
import { findInstance } from '../../declared/instance.js';
import { isPartial } from '../../declared/module.js';
import { isKnown, readingKey, snapshotOf, type Snapshot } from '../../declared/origins/snapshot.js';
import { toWrite } from './choices.js';

/** A root module with one workspace and one set of variables. */
export interface Root {
  /** The state's source. For a root that was not scanned, words such as `the workspace "staging"`. */
  readonly source: string;
  readonly isScanned: boolean;
  readonly loading: Loading;
  readonly subjects: readonly Subject[];
}

/** What one resource's configuration should say. It is met whole or not at all. */
export interface EditRequest {
  readonly subject: Subject;
  readonly changes: readonly FieldChange[];
  /** Fields to add to the block's `ignore_changes`. */
  readonly ignore?: readonly Field[];
}

export interface TrialResult<R> {
  /** The requests that the edited files do not meet. */
  readonly missed: readonly R[];
  /** Something else that they change, as the end of a sentence. It names no value. */
  readonly stray?: string;
}

export function realPathOf(cwd: string, file: string): Promise<string> {
  const path = resolve(cwd, file);
  return realpath(path).catch(() => path);
}

export class RootTrial {
  /** `undefined` if the configuration cannot be loaded. */
  static async open(root: Root): Promise<RootTrial | undefined> {
    const { dir, options } = root.loading;
    const configuration = await loadConfiguration(dir, options, new Map()).catch((error: unknown) => {
      if (error instanceof SchedfixError) return null;
      throw error;
    });
    if (!configuration?.root) return undefined;
    const stored = root.subjects.filter((subject) => subject.stored ?? subject.planned);
    const files = await Promise.all(
      configuration.loading.files.map(async (file) => [file, await realPathOf(options.cwd, file)] as const),
    );
    const evaluation = new Evaluation(configuration.root, configuration, stored);
    const addresses = stored.map(({ address }) => parseAddress(evaluation.currentAddress(address)));
    return new RootTrial(root, evaluation, addresses, files);
  }

  private readonly before: Snapshot;

  private constructor(
    private readonly root: Root,
    private readonly evaluation: Evaluation,
    private readonly stored: readonly Address[],
    private readonly files: readonly (readonly [spelling: string, real: string])[],
  ) {
    this.before = snapshotOf(evaluation.scope, stored);
  }

  /** `texts` holds the edited files by their real paths. `requests` may include those of other roots. */
  async judge<R extends EditRequest>(
    texts: ReadonlyMap<string, string>,
    requests: readonly R[],
  ): Promise<TrialResult<R>> {
    const { source, loading, isScanned } = this.root;
    const own = requests.filter(({ subject }) => isScanned && subject.source === source);
    const trial = new Map(
      this.files.flatMap(([file, real]) => (texts.has(real) ? [[file, texts.get(real) ?? '']] : [])),
    );
    if (trial.size === 0 && own.length === 0) return { missed: [] };
    const edited = await loadConfiguration(loading.dir, loading.options, trial);
    if (!edited?.root) return { missed: own, stray: `breaks the configuration of ${source}` };

    if (isPartial(edited.root))
      return {
        missed: [],
        stray: `may also change what a file of ${source} declares, which could not be read`,
      };

    // The edited values differ from the state's, and that must not count against the variables that hold them.
    const { environment } = this.evaluation.scope;
    const values = {
      ...edited.values,
      doubtful: new Set([...edited.values.doubtful, ...environment.values.doubtful]),
    };
    const scope = new ModuleScope(edited.root, { ...environment, values, budget: new Budget() });
    const missed = own.filter((request) => !this.isMet(request, scope));
    const planned = new Set(own.flatMap((request) => this.readingsOf(request)));
    const after = snapshotOf(scope, this.stored);
    for (const [key, reading] of [...this.before, ...after]) {
      if (planned.has(key) || this.before.get(key)?.signature === after.get(key)?.signature) continue;
      const what = [reading.argument, reading.address].filter(Boolean).join(' of ');
      const verb =
        isKnown(reading) && isKnown(after.get(key) ?? reading) ? 'also changes' : 'may also change';
      const why = isScanned ? 'for which no such edit is planned' : 'which was not scanned';
      return { missed, stray: `${verb} ${what} in ${source}, ${why}` };
    }
    return { missed };
  }

  private isMet({ subject, changes, ignore = [] }: EditRequest, scope: ModuleScope): boolean {
    const instance = findInstance(scope, parseAddress(this.evaluation.currentAddress(subject.address)));
    const isDeclared = (change: FieldChange): boolean => {
      const [attribute, value] = [attributeOf(subject.kind, change.field), toWrite(subject, change)];
      if (!instance || !attribute) return false;
      const wanted = value === null ? 'omitted' : { value: toValue(attribute.type, value) };
      return isDeepStrictEqual(declarationOf(instance, attribute), wanted);
    };
    return (
      changes.every(isDeclared) &&
      ignore.every((field) => instance && ignoredFields(instance).includes(field))
    );
  }

  private readingsOf({ subject, changes, ignore = [] }: EditRequest): string[] {
    const address = this.evaluation.currentAddress(subject.address);
    const names = changes.map(({ field }) => attributeName('terraform', subject.kind, field));
    return [...names, ...(ignore.length > 0 ? ['lifecycle.ignore_changes'] : [])].map((name) =>
      readingKey(address, name),
    );
  }
}
