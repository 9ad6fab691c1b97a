import { cached } from '../../model/collections.js';
import { formatAddress, type Address, type Key, type Step } from '../address.js';
import { NAMING_ATTRIBUTES, type Module, type RootValues } from '../module.js';
import { expressionOf, spell, type Body } from '../syntax/tree.js';
import { evaluate, NO_NAMES, type Names } from './expression.js';
import { instancesOf, repetitionOf, withRepetition, type Instances } from './repetition.js';
import type { Tracer } from './tracer.js';
import { NameOf, Namespace, toText, type Evaluated } from './value.js';
import { isSensitive, variableValue } from './variable.js';

/** What every scope of one evaluation shares. */
export interface Environment {
  readonly tracer: Tracer;
  readonly values: RootValues;
  readonly workspace: string | undefined;
  /** The name that the state holds for a resource, which may have been generated. */
  readonly storedName: (address: string) => string | undefined;
}

interface Caller {
  readonly scope: Scope;
  readonly step: Step;
  readonly body: Body;
}

/** One instance of a module, and the values of the names in it. */
export class Scope {
  readonly address: Address;
  /** The instances of a resource or module call, by `TYPE.NAME` or `module.NAME`. */
  readonly instances: (name: string) => Instances | undefined;
  private readonly namespaces: ReadonlyMap<string, Namespace>;
  private readonly children = new Map<string, Scope>();

  constructor(
    readonly module: Module,
    private readonly environment: Environment,
    private readonly caller?: Caller,
  ) {
    const { tracer, workspace } = environment;
    const namespace = (get: (name: string) => Evaluated): Namespace => new Namespace(tracer.memoize(get));
    this.address = caller ? [...caller.scope.address, caller.step] : [];
    this.instances = tracer.memoize((name) => {
      const body = this.bodyOf(name);
      return body && instancesOf(body, this.names);
    });
    this.namespaces = new Map([
      ['var', namespace((name) => this.variable(name))],
      ['local', namespace((name) => evaluate(expressionOf(module.locals, name), this.names))],
      ['terraform', namespace((name) => (name === 'workspace' ? workspace : undefined))],
      ['module', namespace((name) => this.reference(`module.${name}`, (step) => this.outputs(step)))],
      ...[...NAMING_ATTRIBUTES.keys()].map((type): [string, Namespace] => [
        type,
        namespace((name) => this.reference(`${type}.${name}`, (step) => this.attributes(type, step))),
      ]),
    ]);
  }

  bodyOf(name: string): Body | undefined {
    return (this.module.resources.get(name) ?? this.module.calls.get(name))?.body;
  }

  /** The names that one instance of a resource or module call can use. */
  namesIn({ name, key }: Step): Names {
    return withRepetition(this.names, key, () => this.instances(name)?.get(key));
  }

  child(step: Step): Scope | undefined {
    const call = this.module.calls.get(step.name);
    if (!call?.module) return undefined;
    const { module, body } = call;
    const open = (): Scope => new Scope(module, this.environment, { scope: this, step, body });
    return cached(this.children, formatAddress([step]), open);
  }

  /** The region of a provider configuration such as `aws` or `aws.eu`, followed up through the calls. */
  region(provider: string): string | undefined {
    const own = this.module.providers.get(provider);
    // A block with no settings only stands in for one that the caller passes.
    if (
      own &&
      (own.blocks.length > 0 || own.arguments.some(({ name }) => !['alias', 'version'].includes(name)))
    ) {
      return toText(evaluate(expressionOf(own, 'region'), this.names));
    }
    if (!this.caller || this.module.partial) return undefined;

    const passed = expressionOf(this.caller.body, 'providers');
    if (!passed) return provider.includes('.') ? undefined : this.caller.scope.region(provider);
    const entry =
      passed.type === 'object' ? passed.entries.find(([key]) => spell(key) === provider) : undefined;
    const outer = spell(entry?.[1]);
    return outer === null ? undefined : this.caller.scope.region(outer);
  }

  private readonly names: Names = (name) => this.namespaces.get(name);

  private variable(name: string): Evaluated {
    const variable = this.module.variables.get(name);
    const { caller, environment } = this;
    if (!variable || (!caller && environment.values.doubtful.has(name))) return undefined;
    if (!caller) environment.tracer.note(name);

    const passed = caller
      ? expressionOf(caller.body, name)
      : environment.values.assigned.get(name)?.expression;
    const names = caller ? caller.scope.namesIn(caller.step) : NO_NAMES;
    return variableValue(variable, passed ? { value: evaluate(passed, names) } : null);
  }

  /** A resource or module call as an expression sees it: one object, or one for each key. */
  private reference(name: string, instance: (step: Step) => Namespace): Evaluated {
    const body = this.bodyOf(name);
    if (!body) return undefined;
    const repetition = repetitionOf(body);
    if (repetition === 'single') return instance({ name, key: undefined });
    return new Namespace(
      this.environment.tracer.memoize((text) => {
        const key: Key = repetition === 'count' ? Number(text) : text;
        return Number.isNaN(key) || this.instances(name)?.has(key) === false
          ? undefined
          : instance({ name, key });
      }),
    );
  }

  private outputs(step: Step): Namespace {
    return new Namespace(
      this.environment.tracer.memoize((name) => {
        const child = this.child(step);
        const output = child?.module.outputs.get(name);
        return child && output && !isSensitive(output)
          ? evaluate(expressionOf(output, 'value'), child.names)
          : undefined;
      }),
    );
  }

  private attributes(type: string, step: Step): Namespace {
    const { tracer, storedName } = this.environment;
    return new Namespace(
      tracer.memoize((attribute) => {
        const argument = NAMING_ATTRIBUTES.get(type)?.get(attribute);
        const body = this.bodyOf(step.name);
        if (argument === undefined || !body) return undefined;
        const address = formatAddress([...this.address, step]);
        const written = toText(evaluate(expressionOf(body, argument), this.namesIn(step)));
        return new NameOf(
          type,
          address,
          written ?? storedName(address),
          type === 'aws_ecs_cluster' && attribute !== 'name',
        );
      }),
    );
  }
}
