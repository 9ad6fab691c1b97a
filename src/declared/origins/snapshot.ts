// Every value that a configuration passes to providers or outputs, in a form that can be compared before and after an edit.
import type { Position } from '../../model/block.js';
import { cached } from '../../model/collections.js';
import { isDataFile } from '../../hcl/file-names.js';
import { sha256 } from '../../model/hash.js';
import { formatAddress, type Address, type Key } from '../address.js';
import { instancesOf, repetitionOf } from '../evaluate/repetition.js';
import type { ModuleScope } from '../evaluate/scope.js';
import { formulaOf, toBoolean, toText, Unknown, unknownIn } from '../evaluate/value.js';
import { argumentOf, childrenOf, withDescendants, type Body, type Expression } from '../../hcl/tree.js';
import { follow, rootSources, valueOf } from './follow.js';
import {
  callFrame,
  instanceFrame,
  leadTo,
  moduleFrame,
  nestedBlocks,
  roundsOf,
  within,
  type Frame,
  type Lead,
} from './frame.js';

/** One argument of one instance of a block. */
export interface SignedArgument {
  readonly address: string;
  /** Such as `scalable_target_action.min_capacity`, or empty for the instance itself. */
  readonly argument: string;
  /** The value, or for an unknown one a digest of all that it is made from. It may be a secret. */
  readonly signature: string;
  readonly position?: Position;
}

/** Called for each unknown path that a file is read from. */
type OnUnknownPath = (path: Lead) => void;

export type ArgumentSnapshot = ReadonlyMap<string, SignedArgument>;

/** These only decide which instances exist, or the order in which they are created. */
const META_ARGUMENTS = ['count', 'for_each', 'depends_on'];
/** A path in one of these arguments only tells people where to look. */
const LABELS = /^(tags|description)$/;
const UNKNOWN_MARK = '?';
/** The attributes that only identify a resource. */
const POINTERS = ['arn', 'id', 'name', 'scheduled_action_name'];
/** These functions only pick or gather items, so `.arn` of the result reads only `.arn` of an item. */
const GATHERERS =
  /^(coalesce(list)?|concat|element|flatten|lookup|merge|one|slice|to(list|map|set)|try|values)$/;
/** The arguments of `import` and `removed` that hold an address, and read nothing. */
const ADDRESSES = /^(import|removed)\b.* (to|from)$/;

export function readingKey(address: string, argument: string): string {
  return `${address} ${argument}`;
}

/** Whether the signature is the value itself, and not a digest of what the value is made from. */
export function isKnown({ signature }: SignedArgument): boolean {
  return !signature.startsWith(UNKNOWN_MARK);
}

/**
 * The arguments of every resource, data source, provider and root output, and of the calls of modules that were not
 * read. `stored` gives the instances of blocks whose `count` or `for_each` is unknown.
 */
export function snapshotOf(
  root: ModuleScope,
  stored: readonly Address[],
  onUnknownPath?: OnUnknownPath,
): ArgumentSnapshot {
  const readings = new Map<string, SignedArgument>();
  const signatures = new Signatures(onUnknownPath);
  const record = (address: string, argument: string, signature: string, position?: Position): void =>
    void readings.set(readingKey(address, argument), { address, argument, signature, position });

  const storedKeys = new Map<string, Set<Key>>();
  for (const address of stored)
    for (const [depth, { name, key }] of address.entries())
      cached(
        storedKeys,
        formatAddress([...address.slice(0, depth), { name, key: undefined }]),
        () => new Set<Key>(),
      ).add(key);

  function readBody(address: string, prefix: string, body: Body, frame: Frame): void {
    for (const argument of body.arguments) {
      // JSON lists a block among the arguments too.
      if (body.blocks.some(({ type }) => type === argument.name)) continue;
      if (prefix === '' && META_ARGUMENTS.includes(argument.name)) continue;
      if (ADDRESSES.test(readingKey(address, argument.name))) continue;
      const signature = signatures.of(leadTo(argument, frame));
      const named = LABELS.test(argument.name) ? [] : textsNamedIn(signature, frame);
      const withFiles =
        named.length > 0 ? UNKNOWN_MARK + sha256(JSON.stringify([signature, named])) : signature;
      record(address, prefix + argument.name, withFiles, argument.position);
    }
    const counts = new Map<string, number>();
    for (const { type, body: inner, frame: innerFrame, madeBy } of nestedBlocks(body, frame)) {
      const index = counts.get(type) ?? 0;
      counts.set(type, index + 1);
      const name = prefix + type + (index > 0 ? `[${index}]` : '');
      if (madeBy && valueOf(madeBy, madeBy.expression) instanceof Unknown)
        record(address, name, signatures.ofKeys(madeBy), inner.position);
      readBody(address, `${name}.`, inner, innerFrame);
    }
  }

  function readBlock(scope: ModuleScope, name: string, body: Body): void {
    const addressOf = (key: Key): string => formatAddress([...scope.address, { name, key }]);
    const instances = instancesOf(body, scope.names);
    const repetition = argumentOf(body, repetitionOf(body));
    if (instances instanceof Unknown && repetition)
      record(
        addressOf(undefined),
        repetition.name,
        signatures.ofKeys(leadTo(repetition, moduleFrame(scope))),
        repetition.position,
      );

    // An instance with no key stands for all that there may be.
    const keys =
      instances instanceof Unknown ? (storedKeys.get(addressOf(undefined)) ?? [undefined]) : instances.keys();
    for (const key of keys) {
      record(addressOf(key), '', '', repetition?.position);
      const child = scope.child({ name, key });
      if (child) readModule(child);
      else
        readBody(
          addressOf(key),
          '',
          body,
          instanceFrame(scope, body, key, () => instances),
        );
    }
  }

  function readModule(scope: ModuleScope): void {
    const { resources, calls, otherBlocks, variables, outputs } = scope.module;
    for (const [name, { body }] of [...resources, ...calls]) readBlock(scope, name, body);
    const names = new Set<string>();
    for (const [index, block] of otherBlocks.entries()) {
      const name = [block.type, ...block.labels].join('.');
      readBlock(scope, names.has(name) ? `${name} (${index + 1})` : name, block);
      names.add(name);
    }
    for (const [name, body] of scope.caller ? [] : outputs) readBlock(scope, `output.${name}`, body);
    for (const [name, { blocks }] of variables) {
      const failing = blocks
        .flatMap((block) => argumentOf(block, 'condition') ?? [])
        .find(({ expression }) => toBoolean(valueOf({ frame: moduleFrame(scope) }, expression)) === false);
      if (failing)
        record(
          formatAddress([...scope.address, { name: `var.${name}`, key: undefined }]),
          'validation',
          'fails',
          failing.position,
        );
    }
  }

  readModule(root);
  return readings;
}

/** The data files whose paths are in a value, as in `source = "schedules.yaml"`. The provider may read or write such a file. */
function textsNamedIn(signature: string, { scope }: Frame): string[] {
  const paths = (signature.match(/[^"\s]+(?=")/g) ?? []).filter(isDataFile);
  return paths.flatMap((path) => scope.environment.readFile?.(path) ?? []);
}

/** Two values with the same signature are equal, whatever their unknown parts turn out to be. */
class Signatures {
  private readonly digests = new WeakMap<Frame, Map<Expression, Map<string, string>>>();

  constructor(private readonly onUnknownPath: OnUnknownPath | undefined) {}

  /** Takes a lead with no path. `taken` is the one attribute that is read of any resource in the value. */
  of(lead: Lead, taken?: string): string {
    const value = valueOf(lead, lead.expression);
    if (!unknownIn(value)) return formulaOf(value) ?? '';
    const { end } = follow(lead);
    const { expression } = lead;
    const isPointer = expression.type === 'attribute' && POINTERS.includes(expression.name);
    return UNKNOWN_MARK + (end ? this.digest(end, isPointer ? expression.name : taken) : '');
  }

  /** For a collection that is looped over. What the loop reads of each item is covered by the reader's own signature. */
  ofKeys(collection: Lead): string {
    return this.of(collection, 'id');
  }

  private digest(lead: Lead, taken: string | undefined): string {
    const inFrame = cached(this.digests, lead.frame, () => new Map<Expression, Map<string, string>>());
    const byPath = cached(inFrame, lead.expression, () => new Map<string, string>());
    const path = JSON.stringify([lead.path, taken]);
    return cached(byPath, path, () => {
      // A placeholder, so that a value which refers to itself does not recurse for ever.
      byPath.set(path, '');
      return sha256(JSON.stringify([path, lead.expression.type, this.ingredients(lead, taken)]));
    });
  }

  private ingredients(lead: Lead, taken: string | undefined): unknown[] {
    const { expression, frame } = lead;
    switch (expression.type) {
      case 'literal':
        return [expression.value];
      case 'name':
        return [
          expression.name,
          ...this.behind(frame, expression.name, lead.path[0]),
          ...this.resource(lead, expression.name, taken),
        ];
      case 'splat': {
        const first = withDescendants([expression.each]).findLast((part) => part.type === 'attribute');
        return [
          this.of(within(lead, expression.of), first?.name ?? taken),
          this.of(within(lead, expression.each)),
        ];
      }
      case 'for': {
        const { collection, key, value, condition } = expression;
        const rounds = roundsOf(lead, expression).map((round) =>
          [key, value, condition].map((part) => part && this.of(within({ ...lead, frame: round }, part))),
        );
        return valueOf(lead, collection) instanceof Unknown
          ? [this.ofKeys(within(lead, collection)), rounds]
          : rounds;
      }
      case 'opaque':
        // An expression that is not evaluated may refer to anything.
        return ['var', 'local', 'module'].map((root) => this.behind(frame, root, undefined));
      default: {
        const passesOn =
          expression.type === 'call'
            ? GATHERERS.test(expression.name)
            : ['index', 'tuple', 'conditional'].includes(expression.type);
        return [
          ...childrenOf(expression).map((child) =>
            this.of(within(lead, child), passesOn ? taken : undefined),
          ),
          this.textReadBy(lead),
        ];
      }
    }
  }

  /** The file behind a call such as `filemd5()` or `templatefile()`, whose result is not known here. */
  private textReadBy(lead: Lead): string | undefined {
    const { expression, frame } = lead;
    const isRead = expression.type === 'call' && /^(template)?file(?!set)/.test(expression.name);
    const [operand] = isRead ? expression.operands : [];
    const path = operand && toText(valueOf(lead, operand));
    if (operand && path === undefined) this.onUnknownPath?.(within(lead, operand));
    return path && frame.scope.environment.readFile?.(path);
  }

  /** The arguments that a reference such as `aws_autoscaling_schedule.all["night"]` reads of a resource that can be edited. */
  private resource(
    { frame: { scope, bound }, path: [label = '', ...steps] }: Lead,
    type: string,
    taken: string | undefined,
  ): unknown[] {
    const name = `${type}.${label}`;
    const { body, judged } = scope.module.resources.get(name) ?? {};
    if (!body || !judged || bound.has(type)) return [];
    const [key, attribute = taken] = repetitionOf(body) === 'single' ? [undefined, ...steps] : steps;
    const isRead = (member: string): boolean =>
      attribute === undefined ? ![...META_ARGUMENTS, 'lifecycle'].includes(member) : member === attribute;
    const signed = (inner: Body, frame: Frame, reads: (member: string) => boolean): unknown[] => [
      inner.arguments.filter((one) => reads(one.name)).map((one) => [one.name, this.of(leadTo(one, frame))]),
      nestedBlocks(inner, frame)
        .filter((one) => reads(one.type))
        .map((one) => signed(one.body, one.frame, () => true)),
    ];
    const instances = scope.instances(name);
    const keys =
      instances instanceof Unknown
        ? [key]
        : [...instances.keys()].filter((each) => key === undefined || String(each) === key);
    return keys.map((each) =>
      signed(
        body,
        instanceFrame(scope, body, each, () => instances),
        isRead,
      ),
    );
  }

  /** The signatures of everything that a reference may stand for, where the reference cannot be traced. */
  private behind(frame: Frame, root: string, name: string | undefined): unknown[] {
    const { scope } = frame;
    const { module } = scope;
    if (frame.bound.has(root)) return [];
    if (root === 'local' && name === undefined)
      return module.locals.arguments.map((local) => this.of(leadTo(local, moduleFrame(scope))));
    if (root === 'var')
      return (name === undefined ? [...module.variables.keys()] : [name]).map((variable) =>
        this.variable(scope, variable),
      );
    if (root !== 'module') return [];
    return [...module.calls]
      .filter(([call]) => name === undefined || call === `module.${name}`)
      .map(([call]) => this.outputs(scope, call));
  }

  private variable(scope: ModuleScope, name: string): string[] {
    const { caller } = scope;
    if (!caller) return rootSources(moduleFrame(scope), name).map((source) => this.of(source));
    const passed = argumentOf(caller.body, name);
    return passed ? [this.of(leadTo(passed, callFrame(scope, caller)))] : [];
  }

  private outputs(scope: ModuleScope, name: string): string[][] {
    const instances = scope.instances(name);
    return [...(instances instanceof Unknown ? [undefined] : instances.keys())].map((key) => {
      const child = scope.child({ name, key });
      if (!child) return [];
      const values = [...child.module.outputs.values()].flatMap(
        (output) => argumentOf(output, 'value') ?? [],
      );
      return values.map((value) => this.of(leadTo(value, moduleFrame(child))));
    });
  }
}
