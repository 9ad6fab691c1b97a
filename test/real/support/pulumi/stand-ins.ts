import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type Plugin } from 'esbuild';

/** By the names that the CLI looks for on PATH, and the one that the language host does. */
const SOURCES = {
  'pulumi-language-nodejs': 'language-host.ts',
  'pulumi-language-yaml': 'yaml-host.ts',
  'pulumi-resource-aws': 'provider.ts',
  'pulumi-sdk-runner': 'runner.cjs',
};

const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

/** To serialise functions, which no program here does, the SDK loads TypeScript and turns on V8's debugger. */
const noClosures: Plugin = {
  name: 'no-closures',
  setup(bundler) {
    bundler.onLoad({ filter: /closure\/(v8Hooks|serializeClosure|codePaths)\.js$/ }, () => ({
      contents: 'exports.isInitializedAsync = async () => {};',
    }));
  },
};

/** A global setup: builds the stand-ins once for all files, in the folder that `$STAND_INS` then names. */
export default async function buildStandIns(): Promise<() => void> {
  const bin = mkdtempSync(join(tmpdir(), 'schedfix-stand-ins-'));
  const sdk = createRequire(import.meta.url).resolve('@pulumi/pulumi');
  await build({
    entryPoints: Object.entries(SOURCES).map(([name, source]) => ({ in: beside(source), out: name })),
    outdir: bin,
    plugins: [noClosures],
    external: ['typescript', 'ts-node'],
    bundle: true,
    minifyWhitespace: true,
    platform: 'node',
    logLevel: 'error',
  });
  for (const name of Object.keys(SOURCES)) {
    const [launch, ...args] = [beside('launch.cjs'), join(bin, `${name}.js`), sdk].map((path) =>
      JSON.stringify(path),
    );
    writeFileSync(join(bin, name), `#!${process.execPath}\nrequire(${launch})(${args.join()});\n`, {
      mode: 0o755,
    });
  }
  process.env.STAND_INS = bin;
  return () => rmSync(bin, { recursive: true });
}
