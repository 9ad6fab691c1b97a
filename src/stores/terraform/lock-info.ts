import { parseFields, textOf, type Fields } from '../../state/json/values.js';
import { ourselves } from '../store.js';

/** The record that Terraform keeps with every kind of lock, and prints when it meets one. */
export function lockInfo(id: string, path: string): string {
  const { username, hostname } = ourselves();
  return JSON.stringify({
    ID: id,
    Operation: 'schedfix',
    Info: `schedfix, process ${process.pid}`,
    Who: `${username}@${hostname}`,
    Version: '',
    Created: new Date().toISOString(),
    Path: path,
  });
}

export interface LockHolder {
  readonly id: string | undefined;
  /** Completes "is locked by". */
  readonly description: string;
}

export function describeLock(info: Fields): string {
  const [id, operation, created] = [textOf(info.ID), textOf(info.Operation), textOf(info.Created)];
  const details = [
    operation?.replace(/^OperationType/, '').toLowerCase(),
    created && `since ${created.replace(/\.\d+/, '')}`,
    id && `lock ${id}`,
  ].filter(Boolean);
  const who = textOf(info.Who) ?? 'another process';
  return details.length > 0 ? `${who} (${details.join(', ')})` : who;
}

export function parseLockInfo(text: string): LockHolder {
  const info = parseFields(text);
  return { id: textOf(info.ID), description: describeLock(info) };
}
