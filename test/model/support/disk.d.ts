// That module is JavaScript, since a child process loads it too.
declare module '*/faults/support/disk.js' {
  export function watchDisk(onStep: (step: { name: string }) => unknown): () => void;
}
