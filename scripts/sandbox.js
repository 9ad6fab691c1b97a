// Opens a shell for the tutorial, in which schedfix talks to a fake AWS and changes a copy of the example.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, symlink } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { bundle } from './bundle.js';
import { openShop } from './shop.js';

await bundle();
const { aws, home, cwd, env, close } = await openShop();
try {
  const bin = join(home, 'bin');
  await mkdir(bin);
  await symlink(resolve('dist/cli.js'), join(bin, 'schedfix'));

  console.log(`A fake AWS is at ${aws.url}, and a copy of examples/shop in ${cwd}.`);
  console.log('Follow docs/tutorial.md. Type exit to delete both.\n');
  // A start-up file could bring real credentials back.
  const shell = spawn('bash', ['--norc'], {
    cwd,
    env: { ...env, PATH: bin + delimiter + env.PATH, PS1: 'sandbox$ ' },
    stdio: 'inherit',
  });
  await once(shell, 'exit');
} finally {
  await close();
}
