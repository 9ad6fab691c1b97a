// Why no edit can reach a value, in words for the person who must then make the change.
import type { Assignment } from '../module.js';
import type { ModuleScope } from '../evaluate/scope.js';
import type { Unknown } from '../evaluate/value.js';
import { publicSource } from '../../hcl/public-source.js';
import { isDataFile } from '../../hcl/file-names.js';
import { literalOf, withDescendants } from '../../hcl/tree.js';
import type { Lead } from './frame.js';

const GIVEN_BY: Partial<Record<Assignment['by'], (variable: string) => string>> = {
  flag: (name) => `comes from --var ${name}, which no file holds. Change it where that flag is passed.`,
  environment: (name) => `comes from TF_VAR_${name}, which no file holds. Change it where that is set.`,
  plan: (name) => `comes from the plan's var.${name}, which no file holds. Change it where the plan is made.`,
  inputs: (name) => `comes from the input ${name}, which Terragrunt computes. Make the change by hand.`,
};

/** Worded to follow an argument's name. No value is quoted. `end` is where the value's trail ends. */
export function whyNotEditableAt(end: Lead | null, unknown: Unknown | undefined): string {
  if (unknown?.cause.startsWith('the result of') && isDataFile(end?.file ?? ''))
    return "is not followed past that line, which has a syntax error, a tag, a repeated key or a template's own code. Make the change by hand.";
  if (unknown?.cause.startsWith('the sensitive '))
    return `comes from ${unknown.cause}, which schedfix never edits. Make the change by hand.`;
  if (unknown?.cause.startsWith('var.'))
    return `needs ${unknown.cause}, whose value is not known for this state. Name the file that sets it with --var-file.`;
  if (unknown) return `needs ${unknown.cause}, so its value is not known. Make the change by hand.`;
  if (!end) return 'is left out where no key can be added. Make the change by hand.';

  const [name, assignment] =
    [...end.frame.scope.environment.values.assigned].find(
      ([, { expression }]) => end.file === null && withDescendants([expression]).includes(end.expression),
    ) ?? [];
  const given = name !== undefined && assignment && GIVEN_BY[assignment.by]?.(name);
  return typeof given === 'string' ? given : `is computed ${makerOf(end)}. Change that by hand.`;
}

function makerOf({ expression, path }: Lead): string {
  switch (expression.type) {
    case 'call':
      return expression.name === 'toset'
        ? "by toset(), whose items are also the instances' keys"
        : `by ${expression.name}()`;
    case 'name':
      return `from ${[expression.name, ...path].join('.')}`;
    case 'operation':
      return `by the operator ${expression.operator}`;
    case 'template':
      return 'by a template, in a part that is no literal';
    default:
      return 'by an expression';
  }
}

/** The downloaded module that holds a scope, as the user's own files call it, such as `example/pool/aws 1.0.0`. */
export function downloadOf({ caller, module }: ModuleScope): string {
  if (!caller) return module.source === undefined ? 'in this folder' : publicSource(module.source);
  if (caller.scope.module.downloaded) return downloadOf(caller.scope);
  const source = literalOf(caller.body, 'source');
  const version = caller.scope.module.calls.get(caller.step.name)?.version;
  return [typeof source === 'string' ? publicSource(source) : caller.step.name, version]
    .filter(Boolean)
    .join(' ');
}
