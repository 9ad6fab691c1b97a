// Watches every call by which Node changes a disk, so that a test can make one of them fail.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const handle = await fs.promises.open(process.execPath);
const FileHandle = Object.getPrototypeOf(handle);
await handle.close();

const half = (data) => Buffer.from(data).subarray(0, Buffer.byteLength(data) >> 1);
const creates = ([, flags]) => /^[wa]/.test(flags);

/** Cuts a write in place halfway through what it changes. A cut before the first change would tear nothing. */
function halveInPlace([data, offset, length, at], { fd }) {
  const old = Buffer.alloc(length);
  fs.readSync(fd, old, 0, length, at);
  const same = Math.max(
    0,
    old.findIndex((byte, index) => byte !== data[offset + index]),
  );
  return [data, offset, (same + length) >> 1, at];
}

/** For each call: whether it changes anything, and for one that carries data, its arguments with half of that. */
const CALLS = [
  [fs.promises, 'mkdir'],
  [fs.promises, 'rm'],
  [fs.promises, 'rename'],
  [fs.promises, 'open', { when: creates }],
  [fs.promises, 'writeFile', { halve: ([path, data, options]) => [path, half(data), options] }],
  [FileHandle, 'appendFile', { halve: ([data]) => [half(data)] }],
  [FileHandle, 'write', { halve: halveInPlace }],
  [FileHandle, 'truncate'],
  [FileHandle, 'sync'],
  [FileHandle, 'datasync'],
];

/** Wraps Node's own functions as `patch` says. Returns the function that unwraps them. */
function patching(patch) {
  const originals = [];
  patch((owner, name, wrap) => {
    originals.push([owner, name, owner[name]]);
    owner[name] = wrap(owner[name]);
  });
  syncBuiltinESMExports();
  return () => {
    for (const [owner, name, original] of originals) owner[name] = original;
    syncBuiltinESMExports();
  };
}

/** No test cuts the power, and a drill would spend much of its time waiting for the disk. A sync can still be failed. */
export function stubSyncs() {
  return patching((replace) => {
    for (const name of ['sync', 'datasync']) replace(FileHandle, name, () => async () => {});
  });
}

/**
 * Awaits `onStep({ name, tear })` before each change, which fails if that throws. `tear` writes half of the data.
 * Returns the function that stops watching.
 */
export function watchDisk(onStep) {
  return patching((replace) => {
    for (const [owner, name, { when = () => true, halve } = {}] of CALLS) {
      replace(owner, name, (original) => {
        return async function (...args) {
          if (when(args))
            await onStep({ name, tear: halve && (() => original.apply(this, halve(args, this))) });
          return original.apply(this, args);
        };
      });
    }
  });
}
