import { createHash, hash } from 'node:crypto';

export function sha256(content: string | Uint8Array | readonly Uint8Array[]): string {
  if (typeof content === 'string' || content instanceof Uint8Array) return hash('sha256', content);
  return content.reduce((sum, piece) => sum.update(piece), createHash('sha256')).digest('hex');
}
