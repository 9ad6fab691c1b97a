import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fixture } from '../inputs.js';
import { duration, race, run, times } from '../measure.js';
import { offlineScan } from '../offline-scan.js';

export async function startup(dir) {
  const folderWith = (...names) => {
    const folder = join(dir, String(names.length));
    for (const name of names) cpSync(fixture(`stale-start-aws6.46/${name}`), join(folder, name));
    return { dir: folder, files: ['terraform.tfstate'], stale: 4 };
  };
  const alone = folderWith('terraform.tfstate');
  const configured = folderWith('terraform.tfstate', 'main.tf', 'provider.tf');
  const [node, ...scans] = await race(
    21,
    () => run(process.execPath, ['-e', '0'], { cwd: dir }),
    () => offlineScan(alone),
    () => offlineScan(configured),
  );
  return ['Offline scan of one small state', 'The same, with its `.tf` files to parse'].map((work, index) => {
    const ratio = scans[index].ms / node.ms;
    return {
      work,
      ours: duration(scans[index].ms),
      peer: `\`node -e 0\`: ${duration(node.ms)}`,
      result: `${times(ratio)} its time`,
      goal: 'at most 3',
      met: ratio <= 3,
    };
  });
}
