import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Files that take far longer than their size suggests. */
const LONGEST =
  /\/(real\/(package|fleet|pulumi-.*)|faults\/(network|disk|processes|migration|tools)|model\/.*fuzz)\.test\.ts$/;

/** A fresh checkout has no record of times, so Vitest goes by size, and one long file ends up running alone. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (LONGEST.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
