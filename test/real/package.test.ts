import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fixture, ROOT, scratch } from '../support/files.js';

const inherited = Object.entries(process.env).filter(
  ([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name),
);
// As variables, they also reach the installs that the demo and a git dependency start.
const env = {
  ...Object.fromEntries(inherited),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};
const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

/** The working tree as a repository of its own, so that no build here disturbs the other tests. */
function freshClone() {
  const clone = scratch();
  const files = run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter(Boolean)) cpSync(join(ROOT, file), join(clone, file));
  run(clone, 'git', 'init');
  run(clone, 'git', 'add', '.');
  run(clone, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'test');
  return clone;
}

function installAndUse(spec) {
  const project = scratch();
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  run(project, 'npm', 'install', '--omit=optional', spec);
  cpSync(fixture('terraform/stale-start-aws6.46'), join(project, 'infra'), { recursive: true });
  const schedfix = (...args) => run(project, join(project, 'node_modules/.bin/schedfix'), ...args);

  expect(schedfix('explain', 'lost-end-time')).toContain('lost-end-time');
  expect(schedfix('repair', 'infra', '--offline', '--yes', '--write-config')).toContain('2 applied');
  expect(schedfix('rollback', '--yes')).toContain('2 rolled back');
  return project;
}

test('a fresh clone runs the demo, and its packed package works elsewhere as a CLI and a typed library', () => {
  const clone = freshClone();
  expect(run(clone, 'npm', 'run', 'demo')).toMatch(/2 findings[^]*Plan: 1 state patch[^]*Plan: 2 AWS writes/);
  expect(run(clone, 'git', 'status', '--porcelain')).toBe('');

  const out = scratch();
  // The demo's install has just run the build that packing would repeat.
  run(clone, 'npm', 'pack', '--ignore-scripts', '--pack-destination', out);
  rmSync(join(clone, 'dist'), { recursive: true });
  const project = installAndUse(join(out, readdirSync(out)[0]));

  writeFileSync(
    join(project, 'use.ts'),
    `import { scan, type Finding } from 'schedfix';
     const findings: readonly Finding[] = (await scan({ targets: ['infra'], offline: true, now: '2026-12-25', minSeverity: 'warning' })).findings;
     // @ts-expect-error There is no such rule.
     console.log(findings.length, findings[0]?.rule === 'absent');`,
  );
  const released = readFileSync(join(ROOT, 'test/compatibility/released-program.ts'), 'utf8');
  writeFileSync(join(project, 'released.ts'), released.replace('../../src/index.js', 'schedfix'));
  const types = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules/@types')];
  run(
    project,
    process.execPath,
    join(ROOT, 'node_modules/typescript/bin/tsc'),
    'use.ts',
    'released.ts',
    '--strict',
    '--module',
    'nodenext',
    ...types,
  );
  expect(run(project, process.execPath, 'use.js')).toBe('6 false\n');

  // TypeScript knows this type only from 5.4.
  expect(readFileSync(join(project, 'node_modules/schedfix/dist/index.d.ts'), 'utf8')).not.toContain(
    'NoInfer<',
  );

  // As Pulumi's templates set TypeScript up: CommonJS, and a resolution that knows no "exports".
  mkdirSync(join(project, 'pulumi'));
  writeFileSync(join(project, 'pulumi/package.json'), '{}');
  writeFileSync(
    join(project, 'pulumi/index.ts'),
    `import { beforeUp, scan } from 'schedfix';
     // @ts-expect-error A number is no stack.
     export const unused = () => beforeUp(1);
     scan({ targets: ['infra'], offline: true, now: '2026-12-25', minSeverity: 'warning' }).then(({ findings }) => console.log(findings.length));`,
  );
  const asPulumi = [
    '--module',
    'commonjs',
    '--moduleResolution',
    'node',
    '--target',
    'es2020',
    '--ignoreDeprecations',
    '6.0',
  ];
  run(
    project,
    process.execPath,
    join(ROOT, 'node_modules/typescript/bin/tsc'),
    'pulumi/index.ts',
    '--strict',
    ...asPulumi,
    ...types,
  );
  expect(run(project, process.execPath, 'pulumi/index.js')).toBe('6\n');
}, 600_000);

test('it installs from a git URL', () => {
  installAndUse(`git+file://${freshClone()}`);
}, 600_000);
