import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

/** The tests' fake AWS and provider mirror, which are TypeScript, and so are compiled into `dir`. */
export async function importTestSupport(dir) {
  const outfile = join(dir, 'support.mjs');
  await build({
    stdin: {
      contents: "export * from './fake-aws/index.ts'; export * from './real/support/providers.ts';",
      resolveDir: fileURLToPath(new URL('../test', import.meta.url)),
    },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
  });
  return import(pathToFileURL(outfile));
}
