import * as grpc from '@grpc/grpc-js';
import { Empty } from 'google-protobuf/google/protobuf/empty_pb.js';
import { PluginInfo } from '@pulumi/pulumi/proto/plugin_pb.js';

/** A failure with the details that Pulumi reads from a gRPC status. */
export class RpcError extends Error {
  readonly code = grpc.status.UNKNOWN;
  readonly metadata = new grpc.Metadata();
}

type Handlers = Record<string, (request: never) => object | Promise<object>>;

/** Serves a Pulumi plugin: the CLI reads the port from the first line, and takes a missing method as unimplemented. */
export function serve(service: object, version: string, handlers: Handlers): void {
  const all: Handlers = {
    getPluginInfo: () => new PluginInfo().setVersion(version),
    cancel: () => new Empty(),
    ...handlers,
  };
  const methods = Object.entries(all).map(([name, handle]) => {
    const method: grpc.handleUnaryCall<never, object> = ({ request }, reply) => {
      Promise.resolve(request)
        .then(handle)
        .then((response) => reply(null, response), reply);
    };
    return [name, method];
  });

  // A CLI that is killed cannot end its plugins.
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || process.exit(), 200);

  const server = new grpc.Server();
  server.addService(service as grpc.ServiceDefinition, Object.fromEntries(methods));
  server.bindAsync('127.0.0.1:0', grpc.ServerCredentials.createInsecure(), (error, port) => {
    if (error) throw error;
    console.log(port);
  });
}
