// A stand-in for pulumi-language-nodejs. It runs the program with the real Node SDK.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LanguageRuntimeService } from '@pulumi/pulumi/proto/language_grpc_pb.js';
import {
  GetRequiredPluginsResponse,
  RunResponse,
  type RunRequest,
} from '@pulumi/pulumi/proto/language_pb.js';
import { serve } from './serve.js';

async function run(request: RunRequest): Promise<RunResponse> {
  const cwd = request.getPwd();
  const flags = {
    monitor: request.getMonitorAddress(),
    engine: process.argv.at(-1),
    organization: request.getOrganization(),
    project: request.getProject(),
    stack: request.getStack(),
    pwd: cwd,
    'dry-run': request.getDryrun(),
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const program = spawn('pulumi-sdk-runner', [...args, '.'], {
    cwd,
    stdio: 'inherit',
    env: {
      ...process.env,
      PULUMI_NODEJS_TYPESCRIPT: String(existsSync(join(cwd, 'index.ts'))),
      PULUMI_NODEJS_TRANSPILE_ONLY: 'true',
      PULUMI_CONFIG: JSON.stringify(Object.fromEntries(request.getConfigMap().toArray())),
      PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(request.getConfigsecretkeysList()),
    },
  });
  const [code] = await once(program, 'exit');
  return new RunResponse().setError(code === 0 ? '' : `The program exited with ${code}`);
}

serve(LanguageRuntimeService, '3.125.0', { getRequiredPlugins: () => new GetRequiredPluginsResponse(), run });
