// The attributes of a resource, as other expressions see them.
import { formatAddress, type Step } from '../address.js';
import { NAMING_ATTRIBUTES } from '../module.js';
import { expressionOf } from '../syntax/tree.js';
import { evaluate } from './expression.js';
import type { Scope } from './scope.js';
import { NameOf, plain, toText, Unknown, type Evaluated } from './value.js';

/** `undefined` where only the provider knows it. */
export function resourceAttribute(scope: Scope, step: Step, attribute: string): Evaluated | undefined {
  const [type = ''] = step.name.split('.');
  const argument = NAMING_ATTRIBUTES.get(type)?.get(attribute);
  const body = scope.bodyOf(step.name);
  if (argument === undefined || !body) return undefined;
  const address = formatAddress([...scope.address, step]);
  const expression = expressionOf(body, argument);
  const written = expression ? plain(evaluate(expression, scope.namesIn(step))) : null;
  const generated = new Unknown(`${step.name}.${argument}`, `${address}.${argument}`);
  const name =
    toText(written) ??
    scope.environment.storedName(address) ??
    (written instanceof Unknown && written.formula ? written : generated);
  return new NameOf(type, address, name, type === 'aws_ecs_cluster' && attribute !== 'name');
}
