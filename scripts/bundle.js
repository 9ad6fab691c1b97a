import { chmod, copyFile, mkdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join, relative, resolve } from 'node:path';
import { build } from 'esbuild';
import { licencesOf, packages, requiredSdk } from './bundle-packages.js';

const require = createRequire(import.meta.url);

const ENTRIES = { cli: 'src/cli.ts', index: 'src/index.ts', 'reduce-worker': 'src/scan/reduce-worker.ts' };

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

/** Writes the runnable part of `dist`: the CLI, the library, their worker and the HCL grammar. */
export async function bundle() {
  await mkdir('dist', { recursive: true });
  // The grammar's package has a native install hook, so users get only its WebAssembly build.
  await copyFile(
    require.resolve('@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm'),
    'dist/tree-sitter-hcl.wasm',
  );
  const inputs = [];
  for (const [name, entry] of Object.entries(ENTRIES)) {
    const { metafile } = await build({
      entryPoints: { [name]: `./${entry}` },
      outdir: 'dist',
      chunkNames: 'chunks/[name]-[hash]',
      bundle: true,
      splitting: true,
      plugins: [startInOneChunk(entry), ...(name === 'cli' ? [requiredSdk] : []), packages],
      format: 'esm',
      platform: 'node',
      target: 'node20.19',
      // Names stay, so that the trace of --debug can be read.
      minifyWhitespace: true,
      // This inlines constants. A bundle turns them into variables, which costs the JSON scanner a tenth of its speed.
      minifySyntax: true,
      lineLimit: 200,
      metafile: true,
      logLevel: 'warning',
    });
    inputs.push(...Object.keys(metafile.inputs));
  }
  await writeFile('dist/LICENSES.txt', await licencesOf(inputs));
  await chmod('dist/cli.js', 0o755);
}
