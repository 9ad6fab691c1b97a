// Scans one example against a recording, and plans a migration of another against a fake AWS on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { bundle } from './bundle.js';
import { openShop } from './shop.js';

const NOW = '2026-12-25T12:00:00Z';

await bundle();
const shop = await openShop({ now: NOW });

async function show(cwd, args, expectedCode = 0) {
  const words = [...args, '--now', NOW];
  console.log(`\n$ schedfix ${words.join(' ')}\n`);
  const child = spawn(process.execPath, [resolve('dist/cli.js'), ...words], {
    cwd,
    env: shop.env,
    stdio: 'inherit',
  });
  const [code] = await once(child, 'exit');
  if (code !== expectedCode) throw new Error(`schedfix ${args[0]} exited with ${code}`);
}

try {
  const recording = ['--live-from', 'live.json'];
  console.log('# Find and repair: examples/demo, against a recording');
  await show('examples/demo', ['scan', ...recording], 2);
  await show('examples/demo', ['repair', '--dry-run', ...recording]);

  console.log('\n# Forecast');
  await show('examples/demo', ['timeline', ...recording]);
  await show('examples/demo', ['capacity', '--days', '2', ...recording]);

  console.log('\n# Migrate: examples/shop, against a fake AWS');
  console.log(`\n$ cat new-york.yaml\n\n${readFileSync('examples/shop/new-york.yaml', 'utf8').trimEnd()}`);
  await show(shop.cwd, ['migrate', 'new-york.yaml', '--write-config', '--dry-run']);

  console.log('\n# To apply it and roll it back, follow docs/tutorial.md: npm run sandbox');
} finally {
  await shop.close();
}
