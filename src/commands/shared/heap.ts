import type { Terminal } from './terminal.js';

/**
 * V8 grows its space for new objects to 32 MB as a large state is read, and keeps that beside the state's bytes.
 * A fleet is a tenth faster for it, and the repair of one state is not. The setting holds for the whole process.
 */
export function sparingMemory(terminal: Terminal): Terminal {
  return {
    ...terminal,
    onEvent(event) {
      if (event.type === 'progress' && event.phase === 'reading' && event.total === 1)
        process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1');
      terminal.onEvent(event);
    },
  };
}
