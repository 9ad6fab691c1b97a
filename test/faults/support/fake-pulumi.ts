// A fake of the Pulumi CLI, in this process, that takes the place of `runTool`. Its one stack is the file "remote".
// It has the habits of the provider stand-in in test/real, which runs under the real CLI.
import { isDeepStrictEqual } from 'node:util';
import type { Site } from '../../apply/support/site.js';

type OnCall = (step: { name: string; isWrite: boolean }) => unknown;

const withoutUnset = (values: object) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null));

/** What each resource of the program has in AWS. A read leaves out a time that AWS lacks, and so never clears one. */
function providerFor({ aws: { targetActions, groupSchedules } }: Site) {
  return {
    promo: {
      read() {
        const { startTime, endTime, minSize, maxSize } = targetActions.get('promo');
        const scalableTargetAction = { maxCapacity: maxSize, minCapacity: minSize };
        return withoutUnset({ startTime, endTime, scalableTargetAction });
      },
      put: ({ startTime, endTime, scalableTargetAction }) =>
        targetActions.update('promo', { startTime, endTime, maxSize: scalableTargetAction.maxCapacity }),
    },
    nightly: {
      read() {
        const { schedule, startTime } = groupSchedules.get('nightly');
        return { recurrence: schedule, startTime };
      },
      put: ({ recurrence, startTime = null }) =>
        groupSchedules.update('nightly', { schedule: recurrence, startTime }),
    },
  };
}

/** `program` has each resource's inputs, by name. */
export function fakePulumi(site: Site, program: Record<string, object>) {
  const provider = providerFor(site);
  const watchers = new Set<OnCall>();

  /** Like Pulumi's, no two writes store the same bytes. */
  function store(stack) {
    stack.deployment.manifest.magic = `${JSON.parse(site.read('remote')).deployment.manifest.magic}+`;
    site.write('remote', `${JSON.stringify(stack, null, 4)}\n`);
  }

  /** The provider keeps a start that the program omits. */
  function removedFrom({ id, inputs = {} }) {
    const isSet = (key: string) => !['startTime', '__defaults'].includes(key) && inputs[key] !== undefined;
    return Object.keys(inputs).filter((key) => isSet(key) && !(key in program[id]));
  }

  function stepOf({ id, urn, custom = true, inputs: oldInputs, outputs, initErrors }) {
    const inputs = program[id];
    const changed = Object.keys(inputs).filter((key) => !isDeepStrictEqual(inputs[key], outputs[key]));
    const diffs = [...changed, ...removedFrom({ id, inputs: oldInputs })];
    return {
      op: diffs.length > 0 || initErrors ? 'update' : 'same',
      urn,
      diffs,
      old: { custom, inputs: oldInputs, outputs },
      new: { custom, inputs },
    };
  }

  function refresh(resource) {
    Object.assign(resource.outputs, provider[resource.id].read());
    for (const key of Object.keys(resource.inputs)) resource.inputs[key] = resource.outputs[key];
    delete resource.initErrors;
  }

  function update(resource) {
    const { id, outputs } = resource;
    if (stepOf(resource).op === 'update') {
      for (const key of removedFrom(resource)) delete outputs[key];
      provider[id].put(Object.assign(outputs, program[id]));
      Object.assign(outputs, provider[id].read());
    }
    resource.inputs = program[id];
    delete resource.initErrors;
  }

  function perform(command: string, args: string[], input?: Buffer): string {
    if (command === 'whoami') return '{"url": "file://."}';
    if (command === 'ls') return '[{ "name": "dev" }]';
    if (command === 'export') return site.read('remote');
    const stack = JSON.parse(input?.toString() ?? site.read('remote'));
    const chosen = stack.deployment.resources.filter(
      ({ urn }) => !args.includes('--target') || args.includes(urn),
    );
    if (command === 'preview') {
      const events = chosen.map((resource) => ({ resourcePreEvent: { metadata: stepOf(resource) } }));
      return [...events, { summaryEvent: {} }].map((event) => JSON.stringify(event)).join('\n');
    }
    if (command !== 'import') chosen.forEach({ refresh, up: update }[command]);
    store(stack);
    return '';
  }

  return {
    /** Awaits `onCall` before each call and after each write. If it throws, the CLI fails, and says that. */
    watch(onCall: OnCall) {
      watchers.add(onCall);
      return () => void watchers.delete(onCall);
    },
    async run(_tool: string, args: string[], { input, signal }: { input?: Buffer; signal?: AbortSignal }) {
      signal?.throwIfAborted();
      if (args[0] === 'version') return { ok: true, stdout: Buffer.from('v3.125.0\n'), stderr: '' };
      const command = args[0] === 'stack' ? args[1] : args[0];
      const isWrite = ['import', 'refresh', 'up'].includes(command);
      const tell = async (when: string) => {
        for (const onCall of watchers) await onCall({ name: `${when} pulumi ${command}`, isWrite });
      };
      let stdout = '';
      const failure = await tell('before').catch((error) => error);
      if (!failure) stdout = perform(command, args, input);
      const said = failure ?? (isWrite ? await tell('after').catch((error) => error) : undefined);
      return { ok: !said, stdout: Buffer.from(stdout), stderr: said ? `error: ${said.message}` : '' };
    },
  };
}
