import { chmod, copyFile, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join, relative, resolve } from 'node:path';
import { build } from 'esbuild';

const require = createRequire(import.meta.url);

const ENTRIES = { cli: 'src/cli.ts', index: 'src/index.ts', 'reduce-worker': 'src/scan/reduce-worker.ts' };

/** Small packages that every run needs, and that take longer to find than to run. */
const INLINED = ['picocolors', 'p-limit', 'yocto-queue', 'fastest-levenshtein'];

const externalPackages = {
  name: 'external-packages',
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w@]/ }, ({ path }) =>
      INLINED.includes(path) ? null : { external: true },
    );
  },
};

/**
 * esbuild gives a chunk to each set of entry points that share code, which cuts what an entry needs at its
 * start into dozens of files. If whatever is loaded on use imports the entry too, all of that stays in one.
 * Only named exports pass through.
 */
function startInOneChunk(entry) {
  return {
    name: 'start-in-one-chunk',
    setup(bundler) {
      bundler.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
        kind === 'dynamic-import'
          ? { namespace: 'on-use', path: relative('.', join(resolveDir, path)) }
          : null,
      );
      bundler.onLoad({ filter: /./, namespace: 'on-use' }, ({ path }) => ({
        contents: `import './${entry}'; export * from ${JSON.stringify(`./${path}`)};`,
        resolveDir: resolve('.'),
      }));
    },
  };
}

async function licenceOf(name) {
  const folder = join('node_modules', name);
  const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name}\n\n${(await readFile(join(folder, file), 'utf8')).trim()}\n`;
}

/** Writes the runnable part of `dist`: the CLI, the library, their worker and the HCL grammar. */
export async function bundle() {
  await mkdir('dist', { recursive: true });
  // The grammar's package has a native install hook, so users get only its WebAssembly build.
  await copyFile(
    require.resolve('@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm'),
    'dist/tree-sitter-hcl.wasm',
  );
  await writeFile('dist/LICENSES.txt', (await Promise.all(INLINED.map(licenceOf))).join('\n\n'));
  for (const [name, entry] of Object.entries(ENTRIES)) {
    await build({
      entryPoints: { [name]: `./${entry}` },
      outdir: 'dist',
      chunkNames: 'chunks/[name]-[hash]',
      bundle: true,
      splitting: true,
      plugins: [externalPackages, startInOneChunk(entry)],
      format: 'esm',
      platform: 'node',
      target: 'node20.19',
      // Names stay, so that the trace of --debug can be read.
      minifyWhitespace: true,
      // This inlines constants. A bundle turns them into variables, which costs the JSON scanner a tenth of its speed.
      minifySyntax: true,
      lineLimit: 200,
      logLevel: 'warning',
    });
  }
  await chmod('dist/cli.js', 0o755);
}
