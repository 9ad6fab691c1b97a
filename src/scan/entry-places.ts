// Where a root's own files make each instance of a repeated block. The block itself may serve other roots.
import { Evaluation } from '../declared/evaluation.js';
import { entriesMaking } from '../declared/origins/entries.js';
import { isAction } from '../kinds/index.js';
import { formatPosition } from '../model/block.js';
import type { ScanForEdits } from '../sources/request.js';
import { loadWhole } from '../sources/terraform/load-whole.js';

/** By an action's address, words such as `the key "up" of the map at terraform.tfvars:1`. */
export async function entryPlaces({
  loading,
  subjects,
}: ScanForEdits['states'][number]): Promise<Map<string, string>> {
  const stored = subjects.filter((subject) => subject.stored);
  const repeated = stored.filter((subject) => isAction(subject) && subject.address.endsWith(']'));
  const configuration = loading && repeated.length > 0 ? (await loadWhole(loading)).configuration : undefined;
  const evaluation = configuration?.root && new Evaluation(configuration.root, configuration, stored);
  return new Map(
    repeated.flatMap(({ address }): [string, string][] => {
      const instance = evaluation?.find(address);
      const [site] = instance ? entriesMaking(instance.scope, instance.step) : [];
      if (!site) return [];
      const { entry } = site;
      const what =
        typeof entry === 'string'
          ? `the key ${JSON.stringify(entry)} of the map`
          : `item ${entry + 1} of the list`;
      return [[address, `${what} at ${formatPosition(site)}`]];
    }),
  );
}
