import type { Node } from '@babel/types';
import type { Position } from '../../../model/block.js';
import type { ValueLocation, Traced } from '../traced.js';
import type { Script } from './modules.js';

export interface LexicalScope {
  readonly script: Script;
  readonly names: Map<string, Traced>;
  readonly outer?: LexicalScope;
  /** The code runs under a condition that is not known. */
  readonly isUncertain?: boolean;
}

export function inner(outer: LexicalScope, isUncertain = false): LexicalScope {
  return { script: outer.script, names: new Map(), outer, isUncertain: isUncertain || outer.isUncertain };
}

export function scopeWith(name: string, scope: LexicalScope | undefined): LexicalScope | undefined {
  return !scope || scope.names.has(name) ? scope : scopeWith(name, scope.outer);
}

export function placeOf(node: Node, { script }: LexicalScope): { at: Position; home?: ValueLocation } {
  const path = script.editor.paths.get(node);
  return {
    at: { file: script.name, line: node.loc?.start.line ?? 1 },
    ...(path && { home: { file: script, path } }),
  };
}
