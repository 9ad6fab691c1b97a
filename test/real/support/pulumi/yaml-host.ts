// A stand-in for pulumi-language-yaml. It knows `config`, `variables`, `resources` and `${a.b}`, and no function or reference.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { credentials } from '@grpc/grpc-js';
import { LanguageRuntimeService } from '@pulumi/pulumi/proto/language_grpc_pb.js';
import {
  GetRequiredPluginsResponse,
  RunResponse,
  type RunRequest,
} from '@pulumi/pulumi/proto/language_pb.js';
import { ResourceMonitorClient } from '@pulumi/pulumi/proto/resource_grpc_pb.js';
import { RegisterResourceRequest, type RegisterResourceResponse } from '@pulumi/pulumi/proto/resource_pb.js';
import { Struct, type JavaScriptValue } from 'google-protobuf/google/protobuf/struct_pb.js';
import { parse } from 'yaml';
import { dig } from '../../../../src/state/json/values.js';
import { serve } from './serve.js';

interface Program {
  variables?: object;
  resources: Record<string, { type: string; properties: JavaScriptValue }>;
}

function interpolate(value: JavaScriptValue, scope: object): JavaScriptValue {
  const lookUp = (path: string) => interpolate(dig(scope, ...path.split('.')) as JavaScriptValue, scope);
  if (typeof value === 'object' && value !== null)
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, interpolate(item, scope)]));
  if (typeof value !== 'string') return value;
  const [, whole] = /^\$\{([^}]+)\}$/.exec(value) ?? [];
  return whole ? lookUp(whole) : value.replace(/\$\{([^}]+)\}/g, (_, path) => String(lookUp(path)));
}

/** `aws:autoscaling:Schedule` is short for `aws:autoscaling/schedule:Schedule`. */
function fullType(type: string): string {
  return type.replace(
    /^(\w+:\w+):(\w)(\w+)$/,
    (_, module, first, rest) => `${module}/${first.toLowerCase()}${rest}:${first}${rest}`,
  );
}

async function run(request: RunRequest): Promise<RunResponse> {
  const { variables, resources }: Program = parse(
    readFileSync(join(request.getPwd(), 'Pulumi.yaml'), 'utf8'),
  );
  const config = request
    .getConfigMap()
    .toArray()
    .map(([key, value]) => [key.replace(/^.*:/, ''), value]);
  const scope = { ...Object.fromEntries(config), ...variables, pulumi: { stack: request.getStack() } };
  const monitor = new ResourceMonitorClient(request.getMonitorAddress(), credentials.createInsecure());
  const register = promisify<RegisterResourceRequest, RegisterResourceResponse>(
    monitor.registerResource.bind(monitor),
  );
  const root = await register(
    new RegisterResourceRequest()
      .setType('pulumi:pulumi:Stack')
      .setName(`${request.getProject()}-${request.getStack()}`),
  );
  for (const [name, { type, properties }] of Object.entries(resources))
    await register(
      new RegisterResourceRequest()
        .setType(fullType(type))
        .setName(name)
        .setParent(root.getUrn())
        .setCustom(true)
        .setObject(Struct.fromJavaScript(interpolate(properties, scope) as Record<string, JavaScriptValue>)),
    );
  monitor.close();
  return new RunResponse();
}

serve(LanguageRuntimeService, '1.9.1', { getRequiredPlugins: () => new GetRequiredPluginsResponse(), run });
