import { chmod, copyFile, mkdir } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { build } from 'esbuild';

const require = createRequire(import.meta.url);

/** Writes the runnable part of `dist`: the CLI, the library, their worker and the HCL grammar. */
export async function bundle() {
  await mkdir('dist', { recursive: true });
  // The grammar's package has a native install hook, so users get only its WebAssembly build.
  await copyFile(
    require.resolve('@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm'),
    'dist/tree-sitter-hcl.wasm',
  );
  await build({
    entryPoints: { cli: 'src/cli.ts', index: 'src/index.ts', 'reduce-worker': 'src/scan/reduce-worker.ts' },
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    logLevel: 'warning',
  });
  await chmod('dist/cli.js', 0o755);
}
