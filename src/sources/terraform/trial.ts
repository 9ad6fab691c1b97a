// Evaluates a root again with the edited files, and compares its snapshots from before and after.
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { formatAddress, parseAddress, type Address } from '../../declared/address.js';
import { declarationOf, ignoredFields, type Declaration } from '../../declared/arguments.js';
import { loadConfiguration, type Configuration } from '../../declared/configuration.js';
import { Budget } from '../../declared/evaluate/budget.js';
import { ModuleScope } from '../../declared/evaluate/scope.js';
import { toText, Unknown } from '../../declared/evaluate/value.js';
import { Evaluation } from '../../declared/evaluation.js';
import { allInstances, findInstance, type Instance } from '../../declared/instance.js';
import { isPartial, repeatsIn } from '../../declared/module.js';
import { valueOf } from '../../declared/origins/follow.js';
import type { Lead } from '../../declared/origins/frame.js';
import {
  isKnown,
  readingKey,
  snapshotOf,
  type SignedArgument,
  type ArgumentSnapshot,
} from '../../declared/origins/snapshot.js';
import { bySize, disorder, type Disorder } from '../../forecast/bounds.js';
import { isDataFile } from '../../hcl/file-names.js';
import type { Expression } from '../../hcl/tree.js';
import { formatPosition } from '../../model/block.js';
import { cached, groupBy } from '../../model/collections.js';
import { sha256 } from '../../model/hash.js';
import type { ProofRoot, Wanted } from '../../model/proof.js';
import type { FieldChange } from '../../model/values.js';
import { attributeName, attributeOf, toValue } from '../../state/attributes.js';
import { realPath } from '../../stores/discover/found.js';
import { errorsIn, referenceTo } from './dangling.js';
import { loadWhole } from './load-whole.js';
import { mayLeadTo, NO_NAMES, patternsOf } from './path-patterns.js';
import { describedRoot, type Root } from './root.js';
import { variantsOf } from './variants.js';

const IGNORE_CHANGES = 'lifecycle.ignore_changes';

export interface TrialFailure {
  /** The end of a sentence about an edit. It names no value. */
  readonly reason: string;
  /** The wanted changes that the edited files do not declare. */
  readonly missed?: readonly Wanted[];
  /** The missing `--var` variables with which the trial might pass. */
  readonly lacks?: readonly string[];
  /** An error that Terraform would report in the unedited files. If set, it is reported instead of `reason`. */
  readonly mistake?: string;
}

/** A root that cannot be loaded is a `TrialFailure`, which fails every edit. */
export type OpenedTrial = RootTrial | TrialFailure;

export async function openTrials(roots: readonly Root[], withVariants = true): Promise<OpenedTrial[]> {
  const variants = withVariants ? await Promise.all(roots.map(variantsOf)) : [];
  const trials: OpenedTrial[] = [];
  for (const root of [...roots, ...variants.flat()]) trials.push(await RootTrial.open(root));
  return trials;
}

/** Why the edits fail, if they do: all of `wanted` must be declared, and nothing else may change. `texts` are by real path. */
export async function failureIn(
  trials: readonly OpenedTrial[],
  texts: ReadonlyMap<string, string>,
  wanted: readonly Wanted[],
  heedsSizes = false,
): Promise<TrialFailure | undefined> {
  const bySource = groupBy(wanted, ({ source }) => source);
  for (const trial of trials) {
    if ('reason' in trial) return trial;
    const { source, isScanned } = trial.root;
    const failure = await trial.judge(texts, (isScanned && bySource.get(source)) || [], heedsSizes);
    if (failure) return { ...failure, mistake: trial.mistake };
  }
  return undefined;
}

/** The readings of either snapshot that the other lacks, or has another signature for. */
function* differences(
  before: ArgumentSnapshot,
  after: ArgumentSnapshot,
): Generator<[string, SignedArgument]> {
  for (const [one, other] of [
    [before, after],
    [after, before],
  ] as const)
    for (const [key, reading] of one)
      if (reading.signature !== other.get(key)?.signature) yield [key, reading];
}

export class RootTrial {
  static async open(root: Root): Promise<OpenedTrial> {
    const { configuration, mistake } = await loadWhole(root.loading);
    if (!configuration?.root)
      return {
        reason: `cannot be checked, since the configuration of ${root.source} cannot be loaded`,
        mistake,
      };
    const doubtful = new Set([...configuration.values.doubtful, ...(root.doubtful ?? [])]);
    const values = { ...configuration.values, doubtful };
    const evaluation = new Evaluation(configuration.root, { ...configuration, values }, root.stored);
    return new RootTrial(root, configuration, evaluation, mistake);
  }

  private readonly stored: readonly Address[];
  private readonly before: ArgumentSnapshot;
  private readonly unknownPaths: Lead[] = [];
  private readonly realPaths = new Map<string, string>();

  private constructor(
    readonly root: Root,
    private readonly configuration: Configuration,
    private readonly evaluation: Evaluation,
    readonly mistake: string | undefined,
  ) {
    this.stored = root.stored.map((resource) => this.addressOf(resource));
    this.before = snapshotOf(evaluation.scope, this.stored, (path) => this.unknownPaths.push(path));
  }

  described(): ProofRoot {
    return describedRoot(this.root, this.configuration, this.evaluation.scope.environment.values.doubtful);
  }

  /** Sets each `from` to the value in the unedited files, which is what a rollback must restore. */
  asWritten(wanted: Wanted): Wanted {
    const changes = wanted.changes.map((change) => {
      const declared = this.declared(wanted, change, this.evaluation.scope);
      if (!declared || declared instanceof Unknown) return change;
      return { ...change, from: declared === 'omitted' ? null : (declared.value ?? -1) };
    });
    const names = this.namesOf(wanted, this.evaluation.scope);
    return Object.assign({}, wanted, { changes }, names && { names });
  }

  /** `heedsSizes` checks the order of the sizes too, since a saved edit's block may have changed since the plan. */
  async judge(
    texts: ReadonlyMap<string, string>,
    own: readonly Wanted[],
    heedsSizes = false,
  ): Promise<TrialFailure | undefined> {
    const { source, loading, isScanned, lacking: lacks } = this.root;
    const trial = new Map<string, string>();
    for (const file of this.configuration.loading.files) {
      const text = texts.get(cached(this.realPaths, file, () => realPath(loading.options.cwd, file)));
      if (text !== undefined) trial.set(file, text);
    }
    const blind = isScanned && this.unknownPaths.find((path) => this.mayLeadToOne(path, [...texts.keys()]));
    if (blind)
      return {
        reason: `may also change ${source}, where ${blind.file === null ? 'a downloaded module' : formatPosition({ ...blind, file: blind.file })} reads a file by a path that is not known`,
        lacks,
      };
    if (trial.size === 0 && own.length === 0) return undefined;
    const shadowed = [...trial.keys()].find((file) => this.configuration.shadowed.has(file));
    if (shadowed !== undefined)
      return {
        reason: `may have no effect, since OpenTofu reads a .tofu file in place of ${shadowed}, and no .terraform.lock.hcl says which tool runs it`,
      };
    const edited = await loadConfiguration(loading.dir, loading.options, trial);
    if (!edited?.root) return { reason: `breaks the configuration of ${source}`, missed: own };
    if (isPartial(edited.root))
      return {
        reason: `may also change what ${edited.unread.find(({ name }) => !name)?.path ?? `a file of ${source}`} declares, which could not be read`,
      };
    const [repeat] = repeatsIn(edited.root);
    if (repeat?.position)
      return {
        reason: `cannot be checked, since the name at ${formatPosition(repeat.position)} is declared twice`,
      };

    // The edited values differ from the state's, which must not cast doubt on the variables that hold them.
    const { environment } = this.evaluation.scope;
    const values = {
      ...edited.values,
      doubtful: new Set([...edited.values.doubtful, ...environment.values.doubtful]),
    };
    const scope = new ModuleScope(edited.root, {
      ...environment,
      ...edited.readers,
      values,
      budget: new Budget(),
    });
    const missed = own.filter((wanted) => !this.isMet(wanted, scope));
    const reason = 'would not give the planned value';
    if (lacks?.length && own.some((wanted) => this.restsOnLacking(wanted, scope))) return { reason, lacks };
    const [miss] = missed.map((wanted) => this.wordsForMiss(wanted) ?? reason);
    if (miss)
      return { reason: miss, missed: missed.filter((one) => (this.wordsForMiss(one) ?? reason) === miss) };
    const broken = this.brokenBy(
      own.filter(
        (wanted) =>
          wanted.isDeclared === false && findInstance(this.evaluation.scope, this.addressOf(wanted)),
      ),
      scope,
    );
    if (broken) return broken;
    for (const wanted of heedsSizes ? own : []) {
      const fault = !this.disorderOf(wanted, this.evaluation.scope) && this.disorderOf(wanted, scope);
      if (fault) return { reason: `would put the sizes of ${wanted.address} out of order: ${fault.words}` };
    }

    const planned = new Set(own.flatMap((wanted) => this.readingsOf(wanted)));
    const after = snapshotOf(scope, this.stored);
    const comesOrGoes = this.readingsWith(own.filter(({ isDeclared }) => isDeclared !== undefined));
    for (const [key, reading] of differences(this.before, after)) {
      if (planned.has(key)) continue;
      if (this.before.has(key) !== after.has(key) && comesOrGoes(reading)) continue;
      if (reading.argument === IGNORE_CHANGES && this.differsInIgnoringNoStart(reading, scope)) continue;
      const what = [reading.argument, reading.address].filter(Boolean).join(' of ');
      const where = reading.position ? ` (${formatPosition(reading.position)})` : '';
      const isCertain = isKnown(reading) && isKnown(after.get(key) ?? reading);
      // A snapshot has a `count`, a `for_each` or a dynamic block itself only where its instances are unknown.
      const mayNotExist = [...after.values()].some((other) =>
        ['count', 'for_each'].includes(other.argument)
          ? reading.address.startsWith(other.address)
          : other.address === reading.address && reading.argument.startsWith(`${other.argument}.`),
      );
      const why = isScanned ? 'for which no such edit is planned' : 'which was not scanned';
      return {
        reason: `${isCertain ? 'also changes' : 'may also change'} ${what}${where} in ${source}, ${why}`,
        ...((!isCertain || mayNotExist) && { lacks }),
      };
    }
    return undefined;
  }

  /** A block's instances share its `ignore_changes`. Ignoring `start_time` is harmless for an instance that sets none. */
  private differsInIgnoringNoStart({ address }: SignedArgument, scope: ModuleScope): boolean {
    const [before, after] = [this.evaluation.scope, scope].map((root) =>
      findInstance(root, parseAddress(address)),
    );
    const start = after && attributeOf(after.kind, 'startTime');
    if (!before || !start || declarationOf(after, start) !== 'omitted') return false;
    const others = (instance: Instance): string[] =>
      ignoredFields(instance).filter(
        (field) => !isDeepStrictEqual(attributeOf(instance.kind, field)?.terraform, start.terraform),
      );
    return isDeepStrictEqual(others(before), others(after));
  }

  private wordsForMiss({ address, isDeclared }: Wanted): string | undefined {
    if (isDeclared === undefined) return undefined;
    if (isDeclared) return 'would not declare the action as it was';
    return /\["?\d+"?\]/.test(address)
      ? 'would renumber the instances after it, and leave its address to another'
      : 'would leave the action declared';
  }

  /** A dangling reference that the removals would leave, and that Terraform would refuse. */
  private brokenBy(removed: readonly Wanted[], scope: ModuleScope): TrialFailure | undefined {
    for (const wanted of removed) {
      const place = referenceTo(this.addressOf(wanted), scope);
      if (place) return { reason: `would delete what ${formatPosition(place)} refers to`, missed: [wanted] };
    }
    const errors = removed.length > 0 ? [...errorsIn(scope)] : [];
    const known = errors.length > 0 ? errorsIn(this.evaluation.scope) : undefined;
    const [, place] = errors.find(([key]) => !known?.has(key)) ?? [];
    return place && { reason: `would delete what ${formatPosition(place)} reads` };
  }

  /**
   * Tests whether an argument appears or vanishes with these actions: their own, or their module instance's or its data sources'.
   */
  private readingsWith(actions: readonly Wanted[]): (reading: SignedArgument) => boolean {
    const addresses = new Set(
      actions.flatMap((wanted) =>
        this.addressOf(wanted).map((_, depth, all) => formatAddress(all.slice(0, depth + 1))),
      ),
    );
    return ({ address }) => addresses.has(address.replace(/(?<=\])\.data\..*/, ''));
  }

  /** Whether `path` may name a data file among `files`. A wholly unknown path, as in `file(var.public_key)`, is assumed not to. */
  private mayLeadToOne(path: Lead, files: readonly string[]): boolean {
    const { dir, options } = this.root.loading;
    const textOf = (part: Expression): string | undefined => toText(valueOf(path, part));
    return patternsOf(path.expression, { ...NO_NAMES, textOf })
      .filter((pattern) => /\w/.test(pattern))
      .some((pattern) =>
        files.some((file) => isDataFile(file) && mayLeadTo(pattern, resolve(options.cwd, dir), file)),
      );
  }

  private addressOf({ address }: Pick<Wanted, 'address'>): Address {
    return parseAddress(this.evaluation.currentAddress(address));
  }

  private declared(
    wanted: Wanted,
    { field }: Pick<FieldChange, 'field'>,
    scope: ModuleScope,
  ): Declaration | undefined {
    const [instance, attribute] = [
      findInstance(scope, this.addressOf(wanted)),
      attributeOf(wanted.kind, field),
    ];
    return instance && attribute && declarationOf(instance, attribute);
  }

  private disorderOf(wanted: Wanted, scope: ModuleScope): Disorder | null {
    return disorder(
      bySize((field) => {
        const declared = this.declared(wanted, { field }, scope);
        const isKnown = declared && declared !== 'omitted' && !(declared instanceof Unknown);
        return isKnown && typeof declared.value === 'number' ? declared.value : null;
      }),
    );
  }

  private namesOf(wanted: Wanted, scope: ModuleScope): string | undefined {
    return this.digestOf(findInstance(scope, this.addressOf(wanted)));
  }

  private digestOf(instance: Instance | undefined): string | undefined {
    const identity = instance && this.evaluation.identity(instance);
    return identity ? sha256(JSON.stringify(identity)).slice(0, 12) : undefined;
  }

  private isMet(wanted: Wanted, scope: ModuleScope): boolean {
    const { kind, names, changes, ignore = [], heed = [] } = wanted;
    const instance = findInstance(scope, this.addressOf(wanted));
    if (wanted.isDeclared === false) return !instance && this.isTheOneRemoved(wanted, scope);
    if (wanted.isDeclared && !instance) return false;
    const ignored = instance ? ignoredFields(instance) : [];
    const isDeclared = (change: FieldChange): boolean => {
      const type = attributeOf(kind, change.field)?.type;
      const expected = change.to === null ? 'omitted' : { value: type && toValue(type, change.to) };
      return isDeepStrictEqual(this.declared(wanted, change, scope), expected);
    };
    return (
      (!names || names === (this.namesOf(wanted, scope) ?? names)) &&
      changes.every(isDeclared) &&
      ignore.every((field) => ignored.includes(field)) &&
      !heed.some((field) => ignored.includes(field))
    );
  }

  /** Since the plan, the address may have gone to another action, or the action to a new address. */
  private isTheOneRemoved(wanted: Wanted, scope: ModuleScope): boolean {
    const { names } = wanted;
    const present = findInstance(this.evaluation.scope, this.addressOf(wanted));
    if (!names || present) return names === undefined || names === (this.digestOf(present) ?? names);
    const stored = new Set(this.stored.map(formatAddress));
    return !allInstances(scope).some(
      (one) =>
        one.kind === wanted.kind &&
        !stored.has(formatAddress([...one.scope.address, one.step])) &&
        this.digestOf(one) === names,
    );
  }

  /** Whether a missing `--var` decides a wanted value, or decides which instances its block has. */
  private restsOnLacking(wanted: Wanted, root: ModuleScope): boolean {
    const found: unknown[] = wanted.changes.map((change) => this.declared(wanted, change, root));
    let scope: ModuleScope | undefined = root;
    for (const step of this.addressOf(wanted)) {
      found.push(scope?.instances(step.name));
      scope = scope?.child(step);
    }
    const causes = found.flatMap((value) => (value instanceof Unknown ? value.cause : []));
    return this.root.lacking?.some((name) => causes.includes(`var.${name}`)) ?? false;
  }

  private readingsOf({ address, kind, changes, ignore, heed }: Wanted): string[] {
    const names = changes.map(({ field }) => attributeName('terraform', kind, field));
    return [...names, ...((ignore ?? heed)?.length ? [IGNORE_CHANGES] : [])].map((name) =>
      readingKey(this.evaluation.currentAddress(address), name),
    );
  }
}
