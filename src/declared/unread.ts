// A finding needs a resource. Schedules that no module reads create none, so they are attached to the
// resource that they were meant to resize.
import { describeUnread } from '../model/block.js';
import { groupBy } from '../model/collections.js';
import type { Resource } from '../model/resource.js';
import type { Notice } from '../model/results.js';
import { withoutKeys } from '../state/formats/address.js';
import type { Configuration } from './configuration.js';
import { unreadSchedules } from './origins/unread-schedules.js';
import { isSchedule } from './unknowns.js';

/** Where the module has no judged resource, a notice stands in for the finding. */
export function withUnreadSchedules(
  resources: Resource[],
  configuration: Configuration | null,
  current: (address: string) => string,
): { resources: Resource[]; notices: Notice[] } {
  if (!configuration) return { resources, notices: [] };
  const declared = resources.filter(({ block }) => block);
  const byBlock = [...groupBy(declared, ({ address }) => withoutKeys(current(address)))];
  const madeBy = (call: string): Resource[] =>
    byBlock.flatMap(([block, instances]) => (call === '' || block.startsWith(`${call}.`) ? instances : []));

  const unread = unreadSchedules(configuration, (call) => madeBy(call).length > 0);
  const byHost = groupBy(unread, ({ module, path }) => {
    const all = madeBy(module).sort(
      (left, right) => Number(isSchedule(left.kind)) - Number(isSchedule(right.kind)),
    );
    return (
      all.find(({ address }) => path.some((key) => address.includes(`[${JSON.stringify(key)}]`))) ?? all[0]
    );
  });
  return {
    resources: resources.map((resource) => {
      const own = byHost.get(resource);
      return own ? { ...resource, unreadSchedules: own } : resource;
    }),
    notices: (byHost.get(undefined) ?? []).map((one) => ({
      message: `${describeUnread(one)} No scheduled action is made from it.`,
      position: one.position,
    })),
  };
}
