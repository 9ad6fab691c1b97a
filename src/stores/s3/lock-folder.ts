import type { LockFolder } from '../pulumi/lock.js';
import type { Bucket } from './connection.js';
import { deleteObject, getObject, listObjects, putObject, type PutOptions } from './objects.js';

/** A Pulumi stack's locks in a bucket. `prefix` ends in a slash. */
export function bucketLockFolder(bucket: Bucket, prefix: string, encryption: PutOptions = {}): LockFolder {
  return {
    async list() {
      const names = (await listObjects(bucket, prefix)).map(({ Key }) => Key.slice(prefix.length));
      return names.filter((name) => name !== '' && !name.includes('/'));
    },
    read: async (name) => (await getObject(bucket, prefix + name))?.bytes.toString(),
    async write(name, content) {
      await putObject(bucket, prefix + name, Buffer.from(content), encryption);
    },
    remove: (name) => deleteObject(bucket, prefix + name),
  };
}
