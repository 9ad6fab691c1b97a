import { readdir, readFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { join, relative } from 'node:path';

/** What every run needs, with their own dependencies. Finding their files takes longer than running them. */
const INLINED = ['yargs', 'picocolors', 'p-limit', 'fastest-levenshtein'];

/** Stand-ins for slow imports of yargs's. It needs one only to lay out help, and the other for its own bugs. */
const ON_USE = {
  'string-width': "export default (...args) => load('string-width').default(...args);",
  assert: ['strictEqual', 'notStrictEqual']
    .map((name) => `export const ${name} = (...args) => load('node:assert').${name}(...args);`)
    .join('\n'),
};
const LOAD = `import { createRequire } from 'node:module';
const load = (name) => createRequire(import.meta.url)(name);`;

/** An esbuild plugin that inlines those packages, and leaves all others in node_modules. */
export const packages = {
  name: 'packages',
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w@]/ }, ({ path, importer }) => {
      const isForPackage = relative('.', importer).includes('node_modules');
      if (isForPackage && Object.hasOwn(ON_USE, path)) return { namespace: 'stand-in', path };
      return !isBuiltin(path) && (isForPackage || INLINED.includes(path)) ? null : { external: true };
    });
    bundler.onLoad({ filter: /./, namespace: 'stand-in' }, ({ path }) => ({ contents: LOAD + ON_USE[path] }));
  },
};

/** The licence of each package among a bundle's input files. */
export async function licencesOf(inputs) {
  const folders = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const notices = [...folders].sort().map(async (folder) => {
    const { name, version } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
    const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} has no licence file.`);
    return `${name} ${version}\n\n${(await readFile(join(folder, file), 'utf8')).trim()}\n`;
  });
  return (await Promise.all(notices)).join('\n\n');
}
