// A change to these snapshots may only add. Anything else breaks programs written against an earlier release.
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/index.js';
import { ROOT } from '../support/files.js';

test('the commands and their flags', async () => {
  const lines = COMMANDS.flatMap(({ name, operands, flags }) => [
    `${name} ${operands}`,
    ...Object.entries(flags)
      .map(([flag, { type, choices, array, alias }]) =>
        [`  --${flag}`, alias && `-${alias}`, choices?.join('|') ?? type, array && 'repeatable']
          .filter(Boolean)
          .join(' '),
      )
      .sort(),
  ]);
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('__snapshots__/flags.txt');
});

/** Each export of the library, and each declaration of ours that it leads to, without bodies or comments. */
function publicDeclarations() {
  const entry = join(ROOT, 'src/index.ts');
  const program = ts.createProgram([entry], { module: ts.ModuleKind.NodeNext, strict: true, types: [] });
  const checker = program.getTypeChecker();
  const printer = ts.createPrinter({ removeComments: true });
  const print = (node) => printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile());
  const texts = new Map();

  const follow = (node) => {
    if (ts.isBlock(node)) return;
    if (ts.isIdentifier(node)) add(checker.getSymbolAtLocation(node));
    ts.forEachChild(node, follow);
  };
  const add = (named) => {
    const symbol = named && named.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(named) : named;
    const node = symbol?.declarations?.[0];
    const isTopLevel = node && (ts.isSourceFile(node.parent) || ts.isVariableDeclaration(node));
    if (!isTopLevel || texts.has(node) || !node.getSourceFile().fileName.startsWith(join(ROOT, 'src')))
      return;
    const parameter = ({ name, type, initializer, questionToken }, index) =>
      `${ts.isIdentifier(name) ? name.text : `argument${index}`}${initializer || questionToken ? '?' : ''}: ${type ? print(type) : typeof initializer.text}`;
    texts.set(
      node,
      ts.isFunctionDeclaration(node)
        ? `function ${symbol.name}(${node.parameters.map(parameter).join(', ')}): ${print(node.type)}`
        : print(node).replace(/^export /, ''),
    );
    follow(node);
  };

  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)));
  exported.forEach(add);
  return [
    `exports: ${exported
      .map(({ name }) => name)
      .sort()
      .join(', ')}`,
    ...[...texts.values()].sort(),
  ];
}

test("the library's exports and their types, which hold the rule ids, error codes and JSON keys", async () => {
  await expect(`${publicDeclarations().join('\n\n')}\n`).toMatchFileSnapshot('__snapshots__/library.txt');
});
