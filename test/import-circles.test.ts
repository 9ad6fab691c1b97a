import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { globSync } from 'tinyglobby';
import ts from 'typescript';
import { expect, test } from 'vitest';

/** Circles within one of these folders pass. */
const PASSED_OVER = [
  // The types of the registry, and those of the vocabulary, refer to each other.
  'src/kinds/',
  'src/model/',
];

/** Type imports and dynamic imports count. */
function importsOf(file: string): string[] {
  return ts
    .preProcessFile(readFileSync(file, 'utf8'))
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => posix.join(posix.dirname(file), fileName).replace(/\.js$/, '.ts'));
}

test('no file of src imports itself through others', () => {
  const circles: string[] = [];
  const done = new Set<string>();
  const visit = (file: string, trail: readonly string[]): void => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(' -> '));
    if (done.has(file)) return;
    done.add(file);
    const exempt = PASSED_OVER.find((folder) => file.startsWith(folder));
    for (const next of importsOf(file))
      if (!exempt || !next.startsWith(exempt)) visit(next, [...trail, file]);
  };
  for (const file of globSync('src/**/*.ts')) visit(file, []);

  expect(done).toContain('src/cli.ts');
  expect(circles).toEqual([]);
});
