// Cuts the AWS provider's schema down to the services that the tests use. Terraform takes two seconds to decode all of it.
import { BinaryReader } from 'google-protobuf';

/** A configuration with any other type fails with "Invalid resource type". */
const USED = /^aws_(appautoscaling|autoscaling|cloudwatch_event|ecs|launch|scheduler)/;

/** The fields of `GetProviderSchema.Response` that map a type's name to its schema. */
const MAPS = new Set([2, 3, 8, 9, 11]);
/** A gRPC message follows a flag and its length. */
const PREFIX = 5;

function keyOf(entry: Uint8Array): string {
  const reader = new BinaryReader(entry);
  reader.nextField();
  return reader.readString();
}

/** Every field that stays has the provider's own bytes. */
export function usedPartOf(response: Buffer): Buffer {
  const message = response.subarray(PREFIX);
  const reader = new BinaryReader(message);
  const kept: Buffer[] = [];
  while (reader.nextField()) {
    const [from, isMap, value] = [
      reader.getFieldCursor(),
      MAPS.has(reader.getFieldNumber()),
      reader.readBytes(),
    ];
    if (!isMap || USED.test(keyOf(value))) kept.push(message.subarray(from, reader.getCursor()));
  }
  const part = Buffer.concat([Buffer.alloc(PREFIX), ...kept]);
  part.writeUInt32BE(part.length - PREFIX, 1);
  return part;
}
