import { resolve } from 'node:path';
import { cached } from '../../model/collections.js';
import type { StoreContext } from '../store.js';
import { runTerraform } from './run.js';

/** By the context of one run, which asks for a unit when it finds it and again for each of its workspaces. */
const renderings = new WeakMap<StoreContext, Map<string, Promise<unknown>>>();

/** A unit's settings as Terragrunt works them out, or `undefined` if it cannot. They hold secrets. */
export function renderUnit(unit: string, context: StoreContext): Promise<unknown> {
  const { cwd, signal, env } = context;
  const dir = resolve(cwd, unit);
  const render = async (): Promise<unknown> => {
    try {
      const output = await runTerraform({ tool: 'terragrunt', dir }, ['render', '--json'], {
        cwd,
        signal,
        env,
      });
      return JSON.parse(output.toString());
    } catch {
      // What went wrong may quote an input. Pulling the state meets the same failure, and reports it.
      signal?.throwIfAborted();
      return undefined;
    }
  };
  return cached(
    cached(renderings, context, () => new Map<string, Promise<unknown>>()),
    dir,
    render,
  );
}
