import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { isAbsolute } from 'node:path';
import { rollup } from 'rollup';
import { dts } from 'rollup-plugin-dts';
import { bundle } from './bundle.js';

/** One file with only what the exports mention, so that a user's compiler never loads our dependencies' types. */
async function writeTypes() {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  const compiler = spawn(process.execPath, [tsc, '--project', 'tsconfig.build.json'], { stdio: 'inherit' });
  const [code] = await once(compiler, 'exit');
  if (code !== 0) throw new Error('tsc could not write the type declarations.');
  const types = await rollup({
    input: './dist/types/index.d.ts',
    plugins: [dts()],
    external: (id) => !id.startsWith('.') && !isAbsolute(id),
    treeshake: { moduleSideEffects: false },
  });
  await types.write({ file: 'dist/index.d.ts' });
  await rm('dist/types', { recursive: true });
}

await rm('dist', { recursive: true, force: true });
await Promise.all([writeTypes(), bundle()]);
