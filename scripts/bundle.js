import { createHash } from 'node:crypto';
import { chmod, copyFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { relative, resolve } from 'node:path';
import { build } from 'esbuild';
import { licencesOf, packages, requiredSdk } from './bundle-packages.js';

const require = createRequire(import.meta.url);

/** Gives the paths of the files that went in. */
async function compile(entryPoints, plugins) {
  const { metafile } = await build({
    entryPoints,
    plugins,
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    // Names stay, so that the trace of --debug can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    metafile: true,
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs);
}

/** The page carries the zones' offsets for its own span, and not IANA's whole file. */
const pageZones = {
  name: 'page-zones',
  setup(bundler) {
    bundler.onResolve({ filter: /\/iana\.js$/ }, () => ({
      path: resolve('src/report/html/browser/iana.ts'),
    }));
  },
};

/**
 * esbuild makes a chunk for each set of `import()` calls that share code, and Node would open over a hundred at each start.
 * When every such call also imports `entry`, the code that `entry` needs is shared by all of them, and stays in one chunk.
 */
function keepTogether(entry) {
  return {
    name: 'keep-together',
    setup(bundler) {
      bundler.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
        if (kind !== 'dynamic-import') return null;
        return { namespace: 'on-use', path: `./${relative('.', resolve(resolveDir, path))}` };
      });
      bundler.onLoad({ filter: /./, namespace: 'on-use' }, ({ path }) => ({
        contents: `import ${JSON.stringify(entry)}; export * from ${JSON.stringify(path)};`,
        resolveDir: '.',
      }));
    },
  };
}

/** The HTML report's script, as a module that exports its text. */
async function writeReportScript() {
  const { outputFiles } = await build({
    entryPoints: ['src/report/html/browser/main.ts'],
    plugins: [pageZones],
    bundle: true,
    minify: true,
    target: 'es2022',
    write: false,
  });
  await writeFile('dist/report-script.js', `export default ${JSON.stringify(outputFiles[0].text)};\n`);
}

/** The JSON scanner's WebAssembly, as a module that exports its bytes. Compiling takes seconds, so a current one is kept. */
async function writeJsonScanner() {
  const [source, output] = ['src/state/json/scanner/scan.ts', 'dist/json-scanner.js'];
  const args = [source, '--enable', 'simd', '--runtime', 'stub', '-O3', '--outFile', 'scanner.wasm'];
  const hash = createHash('sha256').update(args.join() + (await readFile(source, 'utf8')));
  const stamp = `// ${hash.digest('hex')}\n`;
  if ((await readFile(output, 'utf8').catch(() => '')).startsWith(stamp)) return;

  const asc = await import('assemblyscript/asc');
  let base64;
  const writeBinary = (_, bytes) => (base64 = Buffer.from(bytes).toString('base64'));
  const { error, stderr } = await asc.main(args, { writeFile: writeBinary });
  if (error) throw new Error(String(stderr), { cause: error });
  await writeFile(output, `${stamp}export default Buffer.from('${base64}', 'base64');\n`);
}

/** Writes the runnable part of `dist`: the CLI, the library, their worker and the HCL grammar. */
export async function bundle() {
  await mkdir('dist/chunks', { recursive: true });
  // The grammar's package has a native install hook, so users get only its WebAssembly build.
  await copyFile(
    require.resolve('@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm'),
    'dist/tree-sitter-hcl.wasm',
  );
  // The parser looks for its WebAssembly beside the chunk that it is inlined in.
  await copyFile(require.resolve('web-tree-sitter/web-tree-sitter.wasm'), 'dist/chunks/web-tree-sitter.wasm');
  await Promise.all([writeReportScript(), writeJsonScanner()]);
  const inputs = await Promise.all([
    compile({ cli: 'src/cli.ts' }, [keepTogether('./src/commands/main.ts'), requiredSdk, packages]),
    compile({ index: 'src/index.ts', 'reduce-worker': 'src/scan/reduce-worker.ts' }, [packages]),
  ]);
  await writeFile('dist/LICENSES.txt', await licencesOf(inputs.flat()));
  await chmod('dist/cli.js', 0o755);
}
