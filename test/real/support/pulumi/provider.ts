// A stand-in for pulumi-resource-aws, with the real provider's habits: an update sends old outputs that the
// program omits, a failed update stores what it did not apply, and a read overwrites inputs with live values.
import { isDeepStrictEqual } from 'node:util';
import { ResourceProviderService } from '@pulumi/pulumi/proto/provider_grpc_pb.js';
import * as rpc from '@pulumi/pulumi/proto/provider_pb.js';
import { Status } from '@pulumi/pulumi/proto/status_pb.js';
import { Any } from 'google-protobuf/google/protobuf/any_pb.js';
import { Empty } from 'google-protobuf/google/protobuf/empty_pb.js';
import { Struct } from 'google-protobuf/google/protobuf/struct_pb.js';
import { typeOf, type Properties } from './resources.js';
import { RpcError, serve } from './serve.js';

const fromStruct = (struct?: Struct): Properties => struct?.toJavaScript() ?? {};
const toStruct = (values: Properties): Struct => Struct.fromJavaScript(JSON.parse(JSON.stringify(values)));
const pick = (values: Properties, keys: readonly string[]): Properties =>
  Object.fromEntries(keys.filter((key) => key in values).map((key) => [key, values[key]]));

/** What an update would send. */
function planned(request: rpc.DiffRequest | rpc.UpdateRequest): Properties {
  const kept = pick(fromStruct(request.getOlds()), ['arn', ...typeOf(request.getUrn()).computed]);
  return { ...kept, ...fromStruct(request.getNews()) };
}

async function put(urn: string, values: Properties): Promise<Struct> {
  await typeOf(urn).put(values);
  return toStruct({ ...values, ...(await typeOf(urn).read(values)) });
}

async function readImported(request: rpc.ReadRequest): Promise<rpc.ReadResponse> {
  const type = typeOf(request.getUrn());
  const keys = type.imported?.(request.getId());
  if (!keys) throw new RpcError(`${request.getUrn()} has no import`);
  const live = await type.read(keys);
  if (!live) return new rpc.ReadResponse();
  const outputs = { ...keys, ...live };
  return new rpc.ReadResponse()
    .setId(String(keys.scheduledActionName))
    .setProperties(toStruct(outputs))
    .setInputs(toStruct(pick(outputs, [...type.keys, ...type.computed])));
}

/** The error that makes Pulumi store `values` along with `initErrors`. */
function partialFailure(request: rpc.UpdateRequest, values: Properties, cause: unknown): RpcError {
  const error = new RpcError(String(cause));
  const failure = new rpc.ErrorResourceInitFailed()
    .setId(request.getId())
    .setProperties(toStruct(values))
    .setInputs(request.getNews())
    .setReasonsList([error.message]);
  const detail = new Any();
  detail.pack(failure.serializeBinary(), 'pulumirpc.ErrorResourceInitFailed');
  const status = new Status().setCode(error.code).setMessage(error.message).setDetailsList([detail]);
  error.metadata.add('grpc-status-details-bin', Buffer.from(status.serializeBinary()));
  return error;
}

serve(ResourceProviderService, '7.48.0', {
  configure: () => new rpc.ConfigureResponse(),
  check: (request: rpc.CheckRequest) => new rpc.CheckResponse().setInputs(request.getNews()),

  diff(request: rpc.DiffRequest) {
    const [olds, news] = [fromStruct(request.getOlds()), planned(request)];
    const changed = Object.keys({ ...olds, ...news }).filter(
      (key) => !request.getIgnorechangesList().includes(key) && !isDeepStrictEqual(olds[key], news[key]),
    );
    const { DIFF_SOME, DIFF_NONE } = rpc.DiffResponse.DiffChanges;
    return new rpc.DiffResponse()
      .setChanges(changed.length > 0 ? DIFF_SOME : DIFF_NONE)
      .setDiffsList(changed)
      .setReplacesList(changed.filter((key) => typeOf(request.getUrn()).keys.includes(key)));
  },

  async create(request: rpc.CreateRequest) {
    const values = fromStruct(request.getProperties());
    return new rpc.CreateResponse()
      .setId(String(values.scheduledActionName ?? values.name))
      .setProperties(await put(request.getUrn(), values));
  },

  async read(request: rpc.ReadRequest) {
    const olds = fromStruct(request.getProperties());
    if (Object.keys(olds).length === 0) return readImported(request);
    const live = await typeOf(request.getUrn()).read(olds);
    if (!live) return new rpc.ReadResponse();
    const outputs = { ...olds, ...live };
    return new rpc.ReadResponse()
      .setId(request.getId())
      .setProperties(toStruct(outputs))
      .setInputs(toStruct(pick(outputs, Object.keys(fromStruct(request.getInputs())))));
  },

  async update(request: rpc.UpdateRequest) {
    const values = planned(request);
    const outputs = await put(request.getUrn(), values).catch((cause: unknown) => {
      throw partialFailure(request, values, cause);
    });
    return new rpc.UpdateResponse().setProperties(outputs);
  },

  async delete(request: rpc.DeleteRequest) {
    await typeOf(request.getUrn()).remove(fromStruct(request.getProperties()));
    return new Empty();
  },
});
