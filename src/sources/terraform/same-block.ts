// Which actions an edit of a resource block affects: all the block's instances, in every module call and root.
import { isDeepStrictEqual } from 'node:util';
import { Evaluation } from '../../declared/evaluation.js';
import type { Instance } from '../../declared/instance.js';
import type { Environment } from '../../environment/open.js';
import type { ProofRoot } from '../../model/proof.js';
import type { VarFlag } from '../../model/variables.js';
import { realPath } from '../../stores/discover/found.js';
import { loadWhole } from './load-whole.js';
import { restoredRoot } from './root.js';
import { variantsOf } from './variants.js';

/** Tests whether `roots` declare an action in the same block as one of `addresses`. Names that are unknown count as a match. */
export async function sharingBlockWith(
  addresses: readonly string[],
  roots: readonly ProofRoot[],
  env: Environment,
  vars: readonly VarFlag[],
): Promise<(address: string, identity: object) => boolean> {
  const evaluations: Evaluation[] = [];
  for (const described of roots) {
    const root = await restoredRoot(described, env, vars);
    for (const { loading, stored } of [root, ...(await variantsOf(root))]) {
      const { configuration } = await loadWhole(loading);
      if (configuration?.root) evaluations.push(new Evaluation(configuration.root, configuration, stored));
    }
  }
  const blockOf = ({ block, step }: Instance): string => `${realPath(env.cwd, block.file)} ${step.name}`;
  const blocks = new Set(
    evaluations.flatMap((one) => addresses.flatMap((address) => one.find(address) ?? [])).map(blockOf),
  );
  return (address, identity) =>
    evaluations.some((evaluation) => {
      const instance = evaluation.find(address);
      if (!instance || !blocks.has(blockOf(instance))) return false;
      const names = evaluation.identity(instance);
      return !names || isDeepStrictEqual({ ...names }, { ...identity });
    });
}
