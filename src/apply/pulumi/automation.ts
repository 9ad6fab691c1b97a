// The three operations that schedfix needs from Pulumi's Automation API: refresh, preview and update.
import { resolve } from 'node:path';
import type * as Automation from '@pulumi/pulumi/automation/index.js';
import type { Env } from '../../model/env.js';
import { SchedfixError } from '../../model/errors.js';
import { runTool, type ToolOptions } from '../../stores/run-tool.js';
import type { ProjectFolder } from './project.js';
import { CannotRun, internalMoved, PulumiTransport, type StackLocation } from './transport.js';

/** What Pulumi would do to one resource. Pulumi has already masked the secrets among these values. */
export interface ResourceOp {
  readonly op: string;
  readonly urn: string;
  /** No provider deploys a component, which only groups its children. The stack itself is a component. */
  readonly isComponent: boolean;
  /** The top-level properties that the provider says differ. */
  readonly differing: readonly string[];
  readonly oldInputs: unknown;
  readonly oldOutputs: unknown;
  readonly newInputs: unknown;
  /** Set for the stack itself: what its program exports. */
  readonly exports?: unknown;
}

/** Only a preview can be interrupted. A refresh or an update runs to its end, so that Pulumi releases its lock. */
export interface Engine {
  refresh(urns: readonly string[]): Promise<void>;
  preview(options?: { urns: readonly string[]; planFile: string }): Promise<ResourceOp[]>;
  update(urns: readonly string[], planFile: string): Promise<void>;
}

interface EngineContext {
  readonly cwd: string;
  readonly env?: Env;
  readonly signal: AbortSignal | undefined;
  readonly log: (message: string) => void;
}

async function load(): Promise<typeof Automation> {
  try {
    return await import('@pulumi/pulumi/automation/index.js');
  } catch (cause) {
    throw new CannotRun(
      'tool-missing',
      'Running a Pulumi program needs the optional package @pulumi/pulumi, which could not be loaded. ' +
        'Install schedfix again without --omit=optional.',
      { cause },
    );
  }
}

/** The API would ask the CLI on the process's PATH, and a target may have a PATH of its own. */
async function cliVersion(options: ToolOptions): Promise<string> {
  const env = { ...options.env, PULUMI_SKIP_UPDATE_CHECK: 'true' };
  const { stdout } = await runTool('pulumi', ['version'], { ...options, env });
  const version = /^v?(3\.\S+)/m.exec(stdout.toString())?.[1];
  if (version) return version;
  throw new SchedfixError(
    'tool-failed',
    'The Automation API cannot use this Pulumi CLI. Check "pulumi version", and install a recent 3.x release.',
  );
}

/** Opens the stack with the user's own program. With any other program, an update would delete resources. */
async function openStack(
  location: StackLocation,
  project: ProjectFolder,
  { cwd, env, signal }: EngineContext,
): Promise<Automation.Stack> {
  const { LocalWorkspace, PulumiCommand, Stack } = await load();
  // Checked first, since without our replacements the API would change the selected stack and log secrets.
  if (!('run' in PulumiCommand.prototype)) throw internalMoved('PulumiCommand.run');
  if (!('setupEventLog' in Stack.prototype)) throw internalMoved('Stack.setupEventLog');
  const workDir = resolve(cwd, project.dir);
  const version = await cliVersion({ cwd: workDir, env });
  const transport = new PulumiTransport(location, signal, env);
  const { run, setupEventLog } = transport;
  const stack = await LocalWorkspace.selectStack(
    { stackName: location.stack, workDir },
    // For these operations, the API only turns the version into text.
    { pulumiCommand: { command: 'pulumi', version, run } as unknown as Automation.PulumiCommand },
  );
  if (!transport.hasRun) throw internalMoved('PulumiCommand.run');
  return Object.assign(stack, { setupEventLog });
}

function toOperation(operation: Automation.StepEventMetadata): ResourceOp {
  const paths = Object.keys(operation.detailedDiff ?? {}).map((path) => path.replace(/[.[].*/, ''));
  return {
    op: operation.op,
    urn: operation.urn,
    isComponent: !operation.old?.custom && !operation.new?.custom,
    differing: [...new Set([...(operation.diffs ?? []), ...paths])].filter(Boolean),
    oldInputs: operation.old?.inputs,
    oldOutputs: operation.old?.outputs,
    newInputs: operation.new?.inputs,
  };
}

export async function openEngine(
  location: StackLocation,
  project: ProjectFolder,
  context: EngineContext,
): Promise<Engine> {
  const stack = await openStack(location, project, context);
  // A refresh runs no program, and before Pulumi 3.181 it refuses to be given one.
  const program = project.inline as Automation.PulumiFn | undefined;
  const writing = (urns: readonly string[], done: 'Refreshed' | 'Updated'): Automation.RefreshOptions => ({
    target: [...urns],
    message: 'schedfix repair',
    color: 'never',
    onEvent({ resOutputsEvent }) {
      const operation = resOutputsEvent?.metadata;
      if (operation && urns.includes(operation.urn) && (operation.op !== 'same' || done === 'Refreshed'))
        context.log(`${done} ${operation.urn}`);
    },
  });

  return {
    async refresh(urns) {
      await stack.refresh(writing(urns, 'Refreshed'));
    },
    async preview(options) {
      const operations: ResourceOp[] = [];
      let root: Automation.StepEventMetadata | undefined;
      await stack.preview({
        ...(options && { target: [...options.urns], plan: options.planFile }),
        program,
        color: 'never',
        onEvent({ resourcePreEvent, resOutputsEvent }) {
          if (resourcePreEvent) operations.push(toOperation(resourcePreEvent.metadata));
          if (resOutputsEvent?.metadata.type === 'pulumi:pulumi:Stack') root = resOutputsEvent.metadata;
        },
      });
      return operations.map((one) => (one.urn === root?.urn ? { ...one, exports: root.new?.outputs } : one));
    },
    async update(urns, plan) {
      // AWS refuses writes that overlap on one group.
      await stack.up({ ...writing(urns, 'Updated'), program, plan, parallel: 1 });
    },
  };
}
