import { hasComputedPart } from '../kinds/computed-parts.js';
import { isVolatile } from '../kinds/index.js';
import type { Resource } from '../model/resource.js';
import type { Notice } from '../model/results.js';
import type { Field, FieldValues, Value } from '../model/values.js';
import { sameZone } from '../schedule/zone.js';
import { fieldAttributes, identityAttributes } from '../state/attributes.js';
import { textOf } from '../state/json/values.js';
import type { Declarations } from '../state/resource.js';
import { formatAddress, parseAddress, type Address } from './address.js';
import { declarationOf, knownNamesOf, nameOf, regionOf, type Declaration } from './arguments.js';
import type { Configuration, Loading } from './configuration.js';
import { Budget } from './evaluate/budget.js';
import { ModuleScope, type RootRuntime } from './evaluate/scope.js';
import { Tracer } from './evaluate/tracer.js';
import { Unknown } from './evaluate/value.js';
import { allInstances, findInstance, unknownInstances, type Instance } from './instance.js';
import { mismatchesIn } from './name-mismatch.js';
import type { Module } from './module.js';
import { currentAddress } from './moves.js';
import { isSchedule, limitNotice, unknownEntry, type UnknownEntry } from './unknowns.js';

/**
 * A configuration evaluated beside its state. A root variable may have been set on the command line, so one that the
 * state contradicts is unknown wherever it is used. A settled variable, which a var file or a flag sets, becomes unknown
 * only if it gives a resource another name than the state has: any other difference is an edit that awaits its apply.
 */
export class Evaluation {
  private readonly budget = new Budget();
  private readonly tracer = new Tracer();
  private readonly settled: ReadonlySet<string>;
  /** Trusts every input. `scope`, in contrast, treats the variables that the state contradicts as unknown. */
  private readonly asGiven: ModuleScope;
  readonly scope: ModuleScope;

  constructor(
    private readonly root: Module,
    { values, workspace, readers }: Configuration,
    stored: readonly Resource[],
  ) {
    this.settled = values.settled;
    const byAddress = new Map(stored.map((resource) => [this.currentAddress(resource.address), resource]));
    const environment: RootRuntime = {
      budget: this.budget,
      tracer: this.tracer,
      ...readers,
      values,
      workspace,
      storedName: (address, argument) => storedName(byAddress.get(address), argument),
    };
    this.scope = this.asGiven = new ModuleScope(root, environment);

    const contradicted = stored.flatMap((resource) => this.variablesContradictedBy(resource));
    if (contradicted.length === 0) return;
    const doubtful = new Set([...values.doubtful, ...contradicted]);
    this.scope = new ModuleScope(root, { ...environment, values: { ...values, doubtful } });
  }

  /** A stored address after `moved` blocks. */
  currentAddress(address: string): string {
    return formatAddress(this.moved(address)) || address;
  }

  mismatches(stored: readonly Resource[], loading: Loading): Map<string, string> {
    return mismatchesIn(
      this.asGiven,
      loading,
      stored.map((resource) => [resource, this.moved(resource.address)]),
    );
  }

  instances(): Map<string, Instance> {
    return new Map(
      allInstances(this.scope).map((found) => [formatAddress([...found.scope.address, found.step]), found]),
    );
  }

  find(address: string): Instance | undefined {
    return findInstance(this.scope, this.moved(address));
  }

  /** Each field's declared value, and for each unknown field the cause. */
  declared(
    instance: Instance,
    stored: FieldValues | null,
  ): { declared: Declarations; unknown: Map<Field, Unknown> } {
    const declared: Declarations = {};
    const unknown = new Map<Field, Unknown>();
    for (const [field, attribute] of fieldAttributes(instance.kind)) {
      const { value, variables } = this.tracer.trace(() => declarationOf(instance, attribute));
      const [variable] = this.unlessSettled(variables);
      // A derived value with computed parts is left to the state, which has it in full.
      if (stored && attribute.derivation && isSketchy(value)) continue;
      if (value instanceof Unknown) unknown.set(field, value);
      else if (
        stored &&
        variable !== undefined &&
        !(attribute.derivation && value === 'omitted') &&
        contradicts(field, stored[field] ?? null, value)
      )
        unknown.set(field, new Unknown(`var.${variable}`));
      else declared[field] = value;
    }
    return { declared, unknown };
  }

  /** The schedule blocks whose instances are unknown. */
  unknownInstances(): UnknownEntry[] {
    return unknownInstances(this.scope, isSchedule).map(({ address, argument, unknown }) =>
      unknownEntry(formatAddress(address), null, argument, unknown),
    );
  }

  /** A notice for each limit that evaluation has exceeded so far. */
  notices(): Notice[] {
    return [...this.budget.exceeded].map(limitNotice);
  }

  identity(instance: Instance): Record<string, string> | null {
    const names = knownNamesOf(instance);
    return identityAttributes(instance).every(([part]) => part in names) ? names : null;
  }

  /** `null` if the region depends on a root variable: a wrong value would send every AWS request to the wrong region. */
  region(instance: Instance): string | null {
    const { value, variables } = this.tracer.trace(() => regionOf(instance));
    return value && variables.size === 0 ? value : null;
  }

  /** The variables to doubt when a value differs from the state. Empty if any is settled, since an unapplied edit explains that. */
  private unlessSettled(variables: ReadonlySet<string>): string[] {
    return [...variables].some((variable) => this.settled.has(variable)) ? [] : [...variables];
  }

  private moved(address: string): Address {
    return currentAddress(this.root, parseAddress(address));
  }

  private variablesContradictedBy(resource: Resource): string[] {
    const contradicted: string[] = [];
    const check = (isContradicted: () => boolean, isName = false): void => {
      const { value, variables } = this.tracer.trace(isContradicted);
      if (value) contradicted.push(...(isName ? variables : this.unlessSettled(variables)));
    };

    const instance = findInstance(this.scope, this.moved(resource.address), (scope, name) => {
      check(() => !(scope.instances(name) instanceof Unknown));
    });
    if (!instance) return contradicted;

    const identity: Readonly<Record<string, string>> = resource.identity ?? {};
    for (const [part, attribute] of identityAttributes(instance)) {
      check(
        () => part in identity && (nameOf(instance, attribute) ?? identity[part]) !== identity[part],
        true,
      );
    }
    const stored: FieldValues = resource.stored ?? {};
    for (const [field, attribute] of fieldAttributes(instance.kind)) {
      if (!resource.stored || isVolatile(resource, field) || attribute.derivation) continue;
      check(() => {
        const declaration = declarationOf(instance, attribute);
        // The provider computes what is omitted, so a stored value there proves nothing about the variable.
        return declaration !== 'omitted' && contradicts(field, stored[field] ?? null, declaration);
      });
    }
    return contradicted;
  }
}

function storedName(resource: Resource | undefined, argument: string): string | undefined {
  if (!resource) return undefined;
  const values: Readonly<Record<string, unknown>> = { ...resource.stored, ...resource.identity };
  const attributes = [...identityAttributes(resource), ...fieldAttributes(resource.kind)];
  const [part] = attributes.find(([, { terraform }]) => terraform[0] === argument) ?? [];
  return textOf(part && values[part]);
}

function isSketchy(declaration: Declaration): boolean {
  return (
    declaration instanceof Unknown ||
    (declaration !== 'omitted' && hasComputedPart(String(declaration.value)))
  );
}

function contradicts(field: Field, stored: Value, declaration: Declaration): boolean {
  if (declaration instanceof Unknown) return false;
  const declared = declaration === 'omitted' ? null : declaration.value;
  if (field === 'timeZone') return !sameZone(stored?.toString() ?? null, declared?.toString() ?? null);
  // An omitted number is stored as 0.
  return declaration === 'omitted' ? Boolean(stored) : stored !== declared;
}
