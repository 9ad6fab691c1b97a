import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { importTestSupport } from '../bench/test-support.js';

const EXAMPLE = fileURLToPath(new URL('../examples/shop', import.meta.url));

/** The user's variables, without those that could lead to a real account or change the example's values. */
function harmlessEnv() {
  const own = Object.entries(process.env).filter(([name]) => !/^(AWS_|TF_|no_proxy$)/i.test(name));
  return { ...Object.fromEntries(own), NO_PROXY: '127.0.0.1' };
}

/**
 * Copies `examples/shop` to a temporary folder, and starts the tests' fake AWS with its actions.
 * The fake lives in this process, so a child that talks to it must be started asynchronously.
 */
export async function openShop({ now } = {}) {
  const home = await mkdtemp(join(tmpdir(), 'schedfix-'));
  const cwd = join(home, 'shop');
  await cp(EXAMPLE, cwd, { recursive: true });

  const { startFakeAws } = await importTestSupport(home);
  const aws = await startFakeAws({ now });
  aws.seedState(join(cwd, 'terraform.tfstate'));
  aws.groups.update('web', { minSize: 2, maxSize: 20, desiredCapacity: 2 });
  aws.targets.update({ resourceId: 'service/shop/checkout' }, { minSize: 20, maxSize: 40 });
  // The fault to find: AWS providers before 5.42.0 erase the end whenever the action is edited.
  aws.targetActions.update('sale', { endTime: null });

  return {
    aws,
    home,
    cwd,
    env: { ...harmlessEnv(), ...aws.env() },
    async close() {
      await aws.close();
      await rm(home, { recursive: true });
    },
  };
}
