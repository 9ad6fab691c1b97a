import { cached } from '../../model/collections.js';
import { formatAddress, type Address, type Key, type Segment } from '../address.js';
import type { Module, RootValues } from '../module.js';
import { expressionOf, spell, type Body } from '../../hcl/tree.js';
import { resourceAttribute } from './attributes.js';
import { evaluate } from './expression.js';
import { misdeclaration } from './misdeclaration.js';
import { noNames, type Names, type Runtime } from './names.js';
import { instancesOf, repetitionOf, withRepetition, type Instances } from './repetition.js';
import { Mapping, Namespace, Sequence, toText, Unknown, type Evaluated } from './value.js';
import { isSensitive, variableValue } from './variable.js';

/** What every scope of one evaluation shares. */
export interface RootRuntime extends Runtime {
  readonly values: RootValues;
  readonly workspace: string | undefined;
  /** The state's value of an argument that names a resource. The provider may have generated that name. */
  readonly storedName: (address: string, argument: string) => string | undefined;
}

export interface Provider {
  readonly address: string;
  readonly region: () => string | undefined;
}

interface ModuleCaller {
  readonly scope: ModuleScope;
  readonly step: Segment;
  readonly body: Body;
}

/** One instance of a module, and the values of the names in it. */
export class ModuleScope {
  readonly address: Address;
  /** What an expression outside any `count` or `for_each` can use. */
  readonly names: Names;
  /** The instances of a resource or module call, by `TYPE.NAME` or `module.NAME`. */
  readonly instances: (name: string) => Instances | Unknown;
  private readonly children = new Map<string, ModuleScope>();

  constructor(
    readonly module: Module,
    readonly environment: RootRuntime,
    readonly caller?: ModuleCaller,
  ) {
    this.address = caller ? [...caller.scope.address, caller.step] : [];
    this.instances = environment.tracer.memoize((name) => {
      const body = this.bodyOf(name);
      return body ? instancesOf(body, this.names) : new Unknown(name);
    });
    const namespaces = new Map<string, Namespace>();
    const open = (root: string): Namespace => this.namespace(root, (name) => this.member(root, name));
    this.names = { runtime: environment, get: (root) => cached(namespaces, root, () => open(root)) };
  }

  bodyOf(name: string): Body | undefined {
    return (this.module.resources.get(name) ?? this.module.calls.get(name))?.body;
  }

  /** The names that one instance of a resource or module call can use. */
  namesIn({ name, key }: Segment): Names {
    return withRepetition(this.names, key, () => {
      const instances = this.instances(name);
      if (instances instanceof Unknown)
        return new Unknown(instances.cause, `each.value of ${this.spell(formatAddress([{ name, key }]))}`);
      return instances.get(key) ?? null;
    });
  }

  /** Whether a block surely has no such instance. */
  lacks({ name, key }: Segment): boolean {
    const instances = this.instances(name);
    return !(instances instanceof Unknown || instances.has(key));
  }

  /** An attribute of one instance of a resource. `undefined` where only the provider knows the value. */
  attribute(step: Segment, attribute: string): Evaluated | undefined {
    const body = this.bodyOf(step.name);
    if (!body) return undefined;
    const address = formatAddress([...this.address, step]);
    const storedName = (argument: string): string | undefined =>
      this.environment.storedName(address, argument);
    return resourceAttribute(
      { body, names: this.namesIn(step), name: step.name, address, storedName },
      attribute,
    );
  }

  child(step: Segment): ModuleScope | undefined {
    const call = this.module.calls.get(step.name);
    const module = call?.module ?? call?.helper?.();
    if (!call || !module) return undefined;
    const { body } = call;
    const open = (): ModuleScope => new ModuleScope(module, this.environment, { scope: this, step, body });
    return cached(this.children, formatAddress([step]), open);
  }

  /** Follows a provider such as `aws` or `aws.eu` up through the calls, to where it is configured. */
  provider(name: string): Provider | undefined {
    const { caller, module } = this;
    const body = module.providers.get(name);
    // A provider block with no settings is only a proxy for the caller's provider.
    const hasSettings =
      body &&
      (body.blocks.length > 0 || body.arguments.some(({ name }) => !['alias', 'version'].includes(name)));
    if (hasSettings || !caller) {
      const region = body && expressionOf(body, 'region');
      return { address: this.spell(name), region: () => region && toText(evaluate(region, this.names)) };
    }
    if (module.partial) return undefined;

    const passed = expressionOf(caller.body, 'providers');
    if (!passed) return name.includes('.') ? undefined : caller.scope.provider(name);
    const entry = passed.type === 'object' ? passed.entries.find(([key]) => spell(key) === name) : undefined;
    const outer = spell(entry?.[1]);
    return outer === null ? undefined : caller.scope.provider(outer);
  }

  /** A reference as the root module would spell it. */
  private spell(reference: string): string {
    return this.caller ? `${formatAddress(this.address)}.${reference}` : reference;
  }

  /** Each member is computed once. An unknown member gets a formula, so that it compares equal to itself. */
  private namespace(reference: string, get: (name: string) => Evaluated | undefined): Namespace {
    const formula = this.spell(reference);
    const member = this.environment.tracer.memoize((name) => {
      const value = get(name);
      if (value === undefined) return new Unknown(`${reference}.${name}`, `${formula}.${name}`);
      const isNameless = value instanceof Unknown && value.constructor === Unknown && !value.formula;
      return isNameless ? new Unknown(value.cause, `${formula}.${name}`) : value;
    });
    return new Namespace(reference, member, formula);
  }

  private member(root: string, name: string): Evaluated | undefined {
    const fault = misdeclaration(this.module, root, name);
    if (fault) return new Unknown(`${root}.${name}, ${fault}`);
    switch (root) {
      case 'var':
        return this.variable(name);
      case 'local': {
        const expression = expressionOf(this.module.locals, name);
        return expression && evaluate(expression, this.names);
      }
      case 'terraform':
        return name === 'workspace' ? this.environment.workspace : undefined;
      case 'path':
        return name === 'module' ? this.module.path : name === 'root' ? '.' : undefined;
      case 'data':
        return this.namespace(`data.${name}`, () => undefined);
      case 'module':
        return this.reference(`module.${name}`, (step, output) => this.output(step, output));
      default:
        return this.reference(`${root}.${name}`, (step, attribute) => this.attribute(step, attribute));
    }
  }

  private variable(name: string): Evaluated | undefined {
    const variable = this.module.variables.get(name);
    const { caller, environment } = this;
    if (!variable || (!caller && environment.values.doubtful.has(name) && !isSensitive(variable)))
      return undefined;
    if (!caller) environment.tracer.note(name);

    const passed = caller
      ? expressionOf(caller.body, name)
      : environment.values.assigned.get(name)?.expression;
    const names = caller ? caller.scope.namesIn(caller.step) : noNames(environment);
    return variableValue(name, variable, passed && evaluate(passed, names), environment);
  }

  /** A resource or module call as an expression sees it: one object, or one for each key. */
  private reference(
    name: string,
    get: (step: Segment, member: string) => Evaluated | undefined,
  ): Evaluated | undefined {
    const body = this.bodyOf(name);
    if (!body) return undefined;
    const instance = (key: Key): Namespace =>
      this.namespace(formatAddress([{ name, key }]), (member) => get({ name, key }, member));
    const repetition = repetitionOf(body);
    if (repetition === 'single') return instance(undefined);

    const instances = this.instances(name);
    if (instances instanceof Unknown) {
      const byKey = this.environment.tracer.memoize((key) =>
        instance(repetition === 'count' ? Number(key) : key),
      );
      return new Namespace(instances.cause, byKey, this.spell(name), true);
    }
    const keys = [...instances.keys()];
    return repetition === 'count'
      ? new Sequence(keys.map(instance))
      : new Mapping(new Map(keys.map((key) => [String(key), instance(key)])));
  }

  private output(step: Segment, name: string): Evaluated | undefined {
    const child = this.child(step);
    const output = child?.module.outputs.get(name);
    if (!child) return undefined;
    if (!output)
      return new Unknown(`${step.name}.${name}, ${misdeclaration(child.module, 'output', name) ?? ''}`);
    if (isSensitive(output)) return new Unknown(`the sensitive ${step.name}.${name}`);
    const expression = expressionOf(output, 'value');
    return expression && evaluate(expression, child.names);
  }
}
