import type { EngineEvent } from '@pulumi/pulumi/automation/index.js';
import type { Env } from '../../model/env.js';
import { SchedfixError } from '../../model/errors.js';
import type { Location } from '../../model/location.js';
import { parseFields } from '../../state/json/values.js';
import { explainPulumi, stackCommand, type StackRef } from '../../stores/pulumi/run.js';
import { runTool } from '../../stores/run-tool.js';

export type StackLocation = Extract<Location, { type: 'pulumi-cli' }>;

interface CommandResult {
  readonly stdout: string;
  readonly stderr: string;
  readonly code: number;
}

/** Commands that the API runs unasked, with stand-in output. `select` changes the user's stack, and the others decrypt secrets. */
const UNWANTED: Readonly<Record<string, string>> = {
  'stack select': '',
  'stack output': '{}',
  'stack history': '[]',
};

const ENVIRONMENT = { PULUMI_SKIP_UPDATE_CHECK: 'true', PULUMI_ENABLE_STREAMING_JSON_PREVIEW: 'true' };

/** The set-up keeps schedfix from running a Pulumi program. A caller that knows a workaround adds it to the message. */
export class CannotRun extends SchedfixError {}

export function internalMoved(name: string): SchedfixError {
  return new CannotRun(
    'tool-failed',
    `This version of @pulumi/pulumi does not use ${name}, which schedfix replaces to keep secrets off the disk. ` +
      'Install the version that schedfix pins.',
  );
}

/** A program or a provider can print any secret, so only these fixed phrases are ever repeated. */
const QUOTABLE = [
  /Given (?:start|end) time (?:is in the past|must be after start time)/,
  /Desired capacity must be (?:greater|less) than or equal to (?:min|max) size/,
  /Scheduled action with this scheduled start time already exists/,
  /AccessDenied|ExpiredToken|InvalidClientTokenId|No valid credential sources found/,
  /Throttling|ValidationError|ValidationException/,
  /no (?:language|resource) plugin/,
  /Cannot find module/,
  /Missing required configuration variable/,
  /violates plan/,
  /cannot be deleted|unable to (?:delete|replace) resource/,
];

/** Why a refresh, a preview or an update failed, and how to see the rest. */
export function explainFailure(
  project: StackRef,
  command: string,
  diagnostics: string,
  stderr: string,
): SchedfixError {
  const known = explainPulumi(project, `pulumi ${command}`, stderr);
  if (known.code !== 'tool-failed') return known;

  const phrase = QUOTABLE.map((pattern) => pattern.exec(diagnostics + stderr)?.[0]).find(Boolean);
  const again = { refresh: ['refresh', '--preview-only'], up: ['up', '--refresh=false'] }[command];
  return new SchedfixError(
    'tool-failed',
    `"pulumi ${command}" failed${phrase ? ` with "${phrase}"` : ''}. Its output is withheld, as it may hold secrets: ` +
      `"${stackCommand(project, ...(again ?? [command]))}" shows it.`,
  );
}

function commandLine(args: readonly string[]): string[] {
  // Our `setupEventLog` names no file, so a file name here means that the API has bypassed it.
  if (args.some((arg, index) => args[index - 1] === '--event-log' && arg !== ''))
    throw internalMoved('Stack.setupEventLog');
  const kept = args.filter((arg, index) => arg !== '--event-log' && args[index - 1] !== '--event-log');
  // The API cannot pass `--refresh=false`, and a project's `options.refresh: always` would undo the patch.
  const noRefresh = args[0] === 'refresh' ? [] : ['--refresh=false'];
  return [...kept, ...noRefresh, '--json', '--non-interactive'];
}

function eventsIn(stdout: Buffer): Partial<EngineEvent>[] {
  return stdout.toString().split('\n').map(parseFields);
}

/**
 * Takes the place of two internal parts of the Automation API, which is why its version is pinned exactly.
 * - Its event log is a file, and the Node SDK's debug events hold every secret in plain text. Here they take a pipe.
 * - Its errors quote all that the CLI printed.
 * - Its child hears a Ctrl-C from the terminal and again from us, and a second one ends Pulumi with the stack locked.
 */
export class PulumiTransport {
  hasRun = false;
  readonly #location: StackLocation;
  readonly #signal: AbortSignal | undefined;
  readonly #env: Env | undefined;
  #onEvent: ((event: Partial<EngineEvent>) => void) | undefined;

  constructor(location: StackLocation, signal: AbortSignal | undefined, env?: Env) {
    this.#location = location;
    this.#signal = signal;
    this.#env = env;
  }

  readonly setupEventLog = (_command: string, onEvent: (event: Partial<EngineEvent>) => void): object => {
    this.#onEvent = onEvent;
    return { logFile: '' };
  };

  readonly run = async (args: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<CommandResult> => {
    this.hasRun = true;
    const unwanted = UNWANTED[args.slice(0, 2).join(' ')];
    if (unwanted !== undefined) return { stdout: unwanted, stderr: '', code: 0 };

    const [command = ''] = args;
    const { ok, stdout, stderr } = await runTool('pulumi', commandLine(args), {
      cwd,
      env: { ...env, ...this.#env, ...ENVIRONMENT },
      signal: command === 'preview' ? this.#signal : undefined,
    });
    const events = eventsIn(stdout);
    for (const event of events) this.#onEvent?.(event);
    if (!ok) {
      const errors = events.flatMap(({ diagnosticEvent: said }) =>
        said?.severity === 'error' ? said.message : [],
      );
      throw explainFailure(this.#location, command, errors.join('\n'), stderr);
    }
    // The summary comes after the last step, so without a summary a step may have been missed.
    if (command === 'preview' && !events.some(({ summaryEvent }) => summaryEvent))
      throw new CannotRun(
        'unsafe-preview',
        'This Pulumi CLI did not report the steps of its preview. Upgrade it.',
      );
    return { stdout: '', stderr: '', code: 0 };
  };
}
