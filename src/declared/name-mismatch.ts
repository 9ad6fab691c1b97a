// Inputs must fit the state: with staging's var file and prod's state, a write would change prod and edit staging's file.
import { formatPosition, type Position } from '../model/block.js';
import { cached, once, unique } from '../model/collections.js';
import type { Resource } from '../model/resource.js';
import { listOf } from '../model/text.js';
import { fieldAttributes, identityAttributes } from '../state/attributes.js';
import { formatAddress, type Address, type Key } from './address.js';
import { declarationOf, knownNamesOf, nameOf, parentAddressOf } from './arguments.js';
import type { Loading } from './configuration.js';
import { argumentAt, ignoresChanges } from './evaluate/blocks.js';
import { evaluate } from './evaluate/expression.js';
import { repetitionOf } from './evaluate/repetition.js';
import { ModuleScope } from './evaluate/scope.js';
import { toText, Unknown } from './evaluate/value.js';
import { findInstance, type Instance } from './instance.js';
import { follow } from './origins/follow.js';
import { instanceFrame, leadTo, moduleFrame, type Frame } from './origins/frame.js';
import { argumentOf, type Argument } from '../hcl/tree.js';

const ADVICE =
  "If these are another environment's inputs, pass the state's own. If the change is meant, apply that first.";

/** A resource in state, with its address after `moved` blocks. */
type Stored = readonly [resource: Resource, address: Address];

/** A name or an instance key that differs between the configuration and the state. */
interface NameDifference {
  /** Such as `aws_autoscaling_group.web the name "web-staging"`. */
  readonly given: string;
  readonly stored: Key;
  readonly argument: Argument;
  readonly frame: Frame;
  /** The instance keys differ. With the root's own inputs, that only means that one instance replaces another. */
  readonly isOfKeys?: boolean;
}

interface NameMismatch {
  readonly reason: string;
  /** Which resources are held back: the resource that differs, those that read any variable, or all. */
  readonly reach: 'itself' | 'variables' | 'all';
}

function nameDifference(instance: Instance, { address, identity }: Resource): NameDifference | undefined {
  const { scope, step, body } = instance;
  const names: Readonly<Record<string, string>> = identity ?? {};
  for (const [part, attribute] of identityAttributes(instance)) {
    const [stored, name, [own = '']] = [names[part], nameOf(instance, attribute), attribute.terraform];
    const prefix = toText(argumentAt({ body, names: scope.namesIn(step) }, [`${own}_prefix`]));
    const fits = name === undefined ? stored?.startsWith(prefix ?? '') : name === stored;
    if (fits || stored === undefined || ignoresChanges(body, attribute.terraform)) continue;
    const argument = argumentOf(body, name === undefined ? `${own}_prefix` : own);
    const frame = instanceFrame(scope, body, step.key, () => scope.instances(step.name));
    if (argument)
      return {
        given: `${address} the ${argument.name} ${JSON.stringify(name ?? prefix)}`,
        stored,
        argument,
        frame,
      };
  }
  return undefined;
}

class Fitting {
  /** The keys that the state has for each block. */
  private readonly storedKeys = new Map<string, Set<Key>>();
  private readonly withoutWorkspace = once(
    () => new ModuleScope(this.root.module, { ...this.root.environment, workspace: undefined }),
  );

  constructor(
    private readonly root: ModuleScope,
    private readonly loading: Loading,
    all: readonly Stored[],
  ) {
    for (const [, address] of all)
      for (const [depth, { name, key }] of address.entries())
        cached(this.storedKeys, blockAt(address.slice(0, depth), name), () => new Set<Key>()).add(key);
  }

  mismatchOf(stored: Stored): NameMismatch | undefined {
    const difference = this.differenceIn(this.root, stored);
    if (!difference) return undefined;
    const { tracer, values, workspace } = this.root.environment;
    const { argument, frame } = difference;
    const { variables } = tracer.trace(() => evaluate(argument.expression, frame.names));
    const assignments = [...variables].map((name) => ({ name, ...values.assigned.get(name) }));
    const { flags = [], namesFolder } = this.loading.options.given ?? {};
    const files = flags.flatMap((flag) => ('file' in flag ? flag.file : []));

    // A var file is also blamed for a variable that it leaves at its default.
    const named = assignments.flatMap(({ name, by, position }) => {
      if (by === 'flag') return `--var ${name}`;
      if (by === 'plan') return `the plan's var.${name}`;
      return files.filter((file) => !by || file === position?.file).map((file) => `the var file ${file}`);
    });
    const isByWorkspace = workspace !== undefined && !this.differenceIn(this.withoutWorkspace(), stored);
    const leavesDefault = assignments.some(({ by }) => !by);
    // In the state's own folder, a default that differs only shows that the real apply sets the variable.
    if (named.length === 0 && !namesFolder && (leavesDefault || (difference.isOfKeys && !isByWorkspace)))
      return undefined;

    const inputs = unique([...named, ...(isByWorkspace ? [`the workspace "${workspace}"`] : [])]);
    const home = this.loading.options.unit?.dir ?? this.loading.dir;
    const subject = inputs.length > 0 ? listOf(inputs) : `the folder ${home}`;
    const places = placesOf(
      difference,
      assignments.flatMap(({ position }) => position ?? []),
    );
    return {
      reason:
        `${subject.replace(/^t/, 'T')} ${inputs.length > 1 ? 'give' : 'gives'} ${difference.given} (${places}), ` +
        `and the state has ${JSON.stringify(difference.stored)}. ${ADVICE}`,
      reach: isByWorkspace ? 'all' : named.length > 0 ? 'variables' : namesFolder ? 'all' : 'itself',
    };
  }

  private differenceIn(root: ModuleScope, [resource, address]: Stored): NameDifference | undefined {
    let ofKeys: NameDifference | undefined;
    const instance = findInstance(root, address, (scope, name) => {
      ofKeys = this.keyDifference(scope, name, address[scope.address.length]?.key);
    });
    return instance ? nameDifference(instance, resource) : ofKeys;
  }

  /** A block that keeps some of the state's instances and adds none is no mismatch: the other instances were just removed. */
  private keyDifference(scope: ModuleScope, name: string, stored: Key): NameDifference | undefined {
    const [body, instances, block] = [
      scope.bodyOf(name),
      scope.instances(name),
      blockAt(scope.address, name),
    ];
    const argument = body && argumentOf(body, repetitionOf(body));
    if (!argument || instances instanceof Unknown) return undefined;
    const added = [...instances.keys()].find((key) => !this.storedKeys.get(block)?.has(key));
    if (added === undefined && instances.size > 0) return undefined;
    const given = `${block} ${added === undefined ? 'no instance' : `the key ${JSON.stringify(added)}`}`;
    return { given, stored, argument, frame: moduleFrame(scope), isOfKeys: true };
  }
}

function readsVariables(root: ModuleScope, address: Address): boolean {
  const { variables } = root.environment.tracer.trace(() => {
    const instance = findInstance(root, address);
    if (!instance) return;
    knownNamesOf(instance);
    for (const [, attribute] of fieldAttributes(instance.kind)) declarationOf(instance, attribute);
  });
  return variables.size > 0;
}

function blockAt(module: Address, name: string): string {
  return formatAddress([...module, { name, key: undefined }]);
}

/** Where the variables are set, and where the value is written or put together. */
function placesOf({ argument, frame }: NameDifference, assigned: readonly Position[]): string {
  const { end } = follow(leadTo(argument, frame));
  const written = end?.file ? { file: end.file, line: end.line } : argument.position;
  return unique([...assigned.filter(({ file }) => file !== written.file), written].map(formatPosition)).join(
    ', ',
  );
}

/** Why each resource must not be written, by its address in state. `root` trusts every input. */
export function mismatchesIn(
  root: ModuleScope,
  loading: Loading,
  all: readonly Stored[],
): Map<string, string> {
  const fitting = new Fitting(root, loading, all);
  const own = new Map(all.map((stored) => [formatAddress(stored[1]), fitting.mismatchOf(stored)]));
  const found = [...own.values()].filter((nameMismatch) => nameMismatch !== undefined);
  const [ofAll, ofVariables] = ['all', 'variables'].map((reach) => found.find((one) => one.reach === reach));
  const inherited = ([, address]: Stored): NameMismatch | undefined => {
    const instance = findInstance(root, address);
    const ofParent = own.get((instance && parentAddressOf(instance)) ?? '');
    return ofParent ?? ofAll ?? (ofVariables && readsVariables(root, address) ? ofVariables : undefined);
  };
  return new Map(
    (found.length > 0 ? all : []).flatMap((stored) => {
      const nameMismatch = own.get(formatAddress(stored[1])) ?? inherited(stored);
      return nameMismatch ? [[stored[0].address, nameMismatch.reason]] : [];
    }),
  );
}
