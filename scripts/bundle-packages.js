import { readdir, readFile } from 'node:fs/promises';
import { createRequire, isBuiltin } from 'node:module';
import { join, relative } from 'node:path';

/** The packages that go into the bundle, with their own dependencies. */
const INLINED = [
  // Every run needs these, and finding their files takes longer than running them.
  ...['yargs', 'picocolors', 'p-limit', 'fastest-levenshtein'],
  // These ship several builds, source maps or translations, so they are many times the size of what is used.
  ...['zod', 'web-tree-sitter', 'diff', 'csv-stringify/sync', '@babel/parser', '@discoveryjs/json-ext'],
];

/** Its Unicode tables take longer to load than a small scan, and yargs needs it only to lay out help. */
const STRING_WIDTH_ON_USE = `import { createRequire } from 'node:module';
let loaded;
export default (...args) => (loaded ??= createRequire(import.meta.url)('string-width')).default(...args);`;

/** An esbuild plugin that inlines those packages, which halves the CLI's start-up. All others stay in node_modules. */
export const packages = {
  name: 'packages',
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w@]/ }, ({ path, importer }) => {
      const isForPackage = relative('.', importer).includes('node_modules');
      if (isForPackage && path === 'string-width') return { namespace: 'stand-in', path };
      return !isBuiltin(path) && (isForPackage || INLINED.includes(path)) ? null : { external: true };
    });
    bundler.onLoad({ filter: /./, namespace: 'stand-in' }, () => ({ contents: STRING_WIDTH_ON_USE }));
  },
};

/**
 * To import a CommonJS package, Node first searches its text for exports, which adds a quarter of a second to a
 * live scan's three SDK clients. The library keeps its imports, so that its users' bundlers can follow them.
 */
export const requiredSdk = {
  name: 'required-sdk',
  setup(bundler) {
    bundler.onResolve({ filter: /^@aws-sdk\/client-/ }, ({ path }) => ({ namespace: 'required', path }));
    bundler.onLoad({ filter: /./, namespace: 'required' }, ({ path }) => {
      const names = Object.keys(createRequire(import.meta.url)(path));
      return {
        contents: `import { createRequire } from 'node:module';
          const sdk = createRequire(import.meta.url)(${JSON.stringify(path)});
          const pick = (name) => sdk[name];
          ${names.map((name) => `export const ${name} = /* @__PURE__ */ pick('${name}');`).join('\n')}`,
      };
    });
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
