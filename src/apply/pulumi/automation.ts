// The Automation API, with the habits that schedfix cannot accept taken out. Its types stop here.
import { resolve } from 'node:path';
import type * as Automation from '@pulumi/pulumi/automation/index.js';
import { SchedfixError } from '../../model/errors.js';
import type { Location } from '../../model/location.js';
import { runTool } from '../../stores/run-tool.js';
import { explainFailure } from './failure.js';

export type StackLocation = Extract<Location, { type: 'pulumi-cli' }>;

/** What Pulumi would do to one resource. It has already blinded the secrets among these values. */
export interface PreviewStep {
  readonly op: string;
  readonly urn: string;
  /** The top-level properties that the provider says differ. */
  readonly differing: readonly string[];
  readonly oldOutputs: unknown;
  readonly newInputs: unknown;
}

/** Only a preview can be interrupted. The other two write, and are seen through so that they release their lock. */
export interface Engine {
  refresh(urns: readonly string[]): Promise<void>;
  preview(options?: { urns: readonly string[]; planFile: string }): Promise<PreviewStep[]>;
  update(urns: readonly string[], planFile: string): Promise<void>;
}

interface EngineContext {
  readonly cwd: string;
  readonly signal: AbortSignal | undefined;
  readonly log: (message: string) => void;
}

/** The API runs these unasked. The first changes the user's selected stack, and the others decrypt secrets. */
const UNWANTED: Readonly<Record<string, string>> = {
  'stack select': '',
  'stack output': '{}',
  'stack history': '[]',
};

async function load(): Promise<typeof Automation> {
  try {
    return await import('@pulumi/pulumi/automation/index.js');
  } catch (cause) {
    throw new SchedfixError(
      'tool-missing',
      '--via pulumi needs the optional package @pulumi/pulumi, which could not be loaded. ' +
        'Install schedfix again without --omit=optional, or repair with --via aws.',
      { cause },
    );
  }
}

/**
 * Takes the place of the API's own runner, whose errors quote all that the CLI printed, and whose child would
 * hear a Ctrl-C both from the terminal and from us: the second one ends Pulumi without unlocking the stack.
 */
function runner(location: StackLocation, { signal }: EngineContext) {
  return async (args: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<object> => {
    const unwanted = UNWANTED[args.slice(0, 2).join(' ')];
    if (unwanted !== undefined) return { stdout: unwanted, stderr: '', code: 0 };

    const [command = ''] = args;
    // The API has no way to say this, and `options.refresh: always` would undo the patch.
    const flags = command === 'refresh' ? [] : ['--refresh=false'];
    const { ok, stdout, stderr } = await runTool('pulumi', [...args, ...flags, '--non-interactive'], {
      cwd,
      env: { ...env, PULUMI_SKIP_UPDATE_CHECK: 'true' },
      signal: command === 'preview' ? signal : undefined,
    });
    if (!ok) throw explainFailure(location, command, stdout.toString(), stderr);
    return { stdout: '', stderr: '', code: 0 };
  };
}

function toStep(step: Automation.StepEventMetadata): PreviewStep {
  const paths = Object.keys(step.detailedDiff ?? {}).map((path) => path.replace(/[.[].*/, ''));
  return {
    op: step.op,
    urn: step.urn,
    differing: [...new Set([...(step.diffs ?? []), ...paths])].filter(Boolean),
    oldOutputs: step.old?.outputs,
    newInputs: step.new?.inputs,
  };
}

/** Opens the stack in the user's own project folder. With any other program, an update would delete resources. */
export async function openEngine(location: StackLocation, context: EngineContext): Promise<Engine> {
  const { LocalWorkspace, PulumiCommand } = await load();
  const command = await PulumiCommand.get().catch((cause: unknown) => {
    throw new SchedfixError(
      'tool-failed',
      'The Automation API cannot use this Pulumi CLI. Check "pulumi version", and install a recent 3.x release.',
      { cause },
    );
  });
  const stack = await LocalWorkspace.selectStack(
    { stackName: location.stack, workDir: resolve(context.cwd, location.dir) },
    { pulumiCommand: Object.assign(command, { run: runner(location, context) }) },
  );

  const writing = (urns: readonly string[], done: string): Automation.RefreshOptions => ({
    target: [...urns],
    message: 'schedfix repair',
    color: 'never',
    onEvent({ resOutputsEvent }) {
      const step = resOutputsEvent?.metadata;
      if (step && urns.includes(step.urn) && (step.op !== 'same' || done === 'Refreshed'))
        context.log(`${done} ${step.urn}`);
    },
  });

  return {
    async refresh(urns) {
      await stack.refresh(writing(urns, 'Refreshed'));
    },
    async preview(options) {
      const events: Automation.EngineEvent[] = [];
      await stack.preview({
        ...(options && { target: [...options.urns], plan: options.planFile }),
        color: 'never',
        onEvent: (event) => {
          if (event.resourcePreEvent ?? event.summaryEvent) events.push(event);
        },
      });
      // The summary comes last, so without it a step may have been missed.
      if (!events.at(-1)?.summaryEvent)
        throw new SchedfixError('unsafe-preview', 'The preview did not report all of its steps. Try again.');
      return events.flatMap(({ resourcePreEvent }) =>
        resourcePreEvent ? toStep(resourcePreEvent.metadata) : [],
      );
    },
    async update(urns, plan) {
      // AWS refuses writes that overlap on one group.
      await stack.up({ ...writing(urns, 'Updated'), plan, parallel: 1 });
    },
  };
}
