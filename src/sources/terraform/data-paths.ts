// The paths at which code may read a YAML or JSON file.
import { isDataFile, readsFile } from '../../hcl/file-names.js';
import {
  childrenOf,
  expressionOf,
  expressionsIn,
  spell,
  type Body,
  type Expression,
  type Section,
} from '../../hcl/tree.js';
import {
  ANY_KEY,
  ANY_MEMBER,
  GAP,
  inLoop,
  joined,
  NO_NAMES,
  patternsOf,
  type PatternScope,
} from './path-patterns.js';

/** The paths that this expression itself reads or names. A provider or a downloaded module may read a file that is only named. */
function ownPaths(expression: Expression, scope: PatternScope): string[] {
  const [first] = expression.type === 'call' ? expression.operands : [];
  if (expression.type === 'call' && first) {
    if (readsFile(expression.name)) return patternsOf(first, scope);
    if (expression.name === 'fileset')
      return joined([patternsOf(first, scope), ['/'], patternsOf(expression, scope, [ANY_MEMBER])]);
  }
  if (!['literal', 'template', 'call'].includes(expression.type)) return [];
  // A bare name such as "${var.key}.json" is more often an object's key than a path from another folder.
  return patternsOf(expression, scope)
    .filter(isDataFile)
    .map((path) => (path.startsWith(GAP) && !path.includes('/') ? `./${path}` : path));
}

/** The path patterns in an expression: `file("../config/${data.a.b.name}.yaml")` gives `../config/GAP.yaml`. */
export function dataPathsOf(expression: Expression, scope: PatternScope): string[] {
  const inRound = expression.type === 'for' ? inLoop(scope, expression) : scope;
  return [
    ...ownPaths(expression, scope),
    ...childrenOf(expression).flatMap((child) =>
      dataPathsOf(child, expression.type === 'for' && child === expression.collection ? scope : inRound),
    ),
  ];
}

/** Adds the block's `each`, or the iterator of a dynamic block, to the scope. */
export function inBlock(scope: PatternScope, block: Section): PatternScope {
  const collection = expressionOf(block, 'for_each');
  if (!collection) return scope;
  const iterator =
    block.type === 'dynamic' ? (spell(expressionOf(block, 'iterator')) ?? block.labels[0]) : 'each';
  return {
    named(name, steps) {
      if (name !== iterator) return scope.named(name, steps);
      return patternsOf(collection, scope, [steps[0] === 'key' ? ANY_KEY : ANY_MEMBER, ...steps.slice(1)]);
    },
  };
}

export function dataPathsIn(body: Body, scope: PatternScope): string[] {
  return [
    ...body.arguments.flatMap(({ expression }) => dataPathsOf(expression, scope)),
    ...body.blocks.flatMap((block) => dataPathsIn(block, inBlock(scope, block))),
  ];
}

export function hasDataPaths(body: Body): boolean {
  return expressionsIn(body).some((expression) => ownPaths(expression, NO_NAMES).length > 0);
}
