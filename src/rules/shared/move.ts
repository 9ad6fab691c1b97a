// How to give a resource a new address, or a new owner, without the destroy that would delete it in AWS.
import type { Subject } from '../../model/subject.js';
import { shellCommand } from '../../model/text.js';
import { withoutKeys } from '../../state/formats/address.js';
import type { Fleet } from '../fleet.js';
import type { Verdict } from '../rule.js';

type Cure = Pick<Verdict, 'advice' | 'snippet'>;

export function movedBlock(from: string, to: string): string {
  return ['moved {', `  from = ${from}`, `  to   = ${to}`, '}'].join('\n');
}

/** Without `destroy = false`, Terraform would destroy the resource. */
export function removedBlock(from: string): string {
  return ['removed {', `  from = ${from}`, '  lifecycle {', '    destroy = false', '  }', '}'].join('\n');
}

/** The alias is the whole old URN, since a new parent, name or type each needs another short form. */
function alias(old: Subject, successor: Subject): Cure {
  return {
    advice: `Add this to the options of ${successor.address}, in your program's language, and preview again:`,
    snippet: `aliases: [${JSON.stringify(old.address)}]`,
  };
}

/** For a resource that one plan destroys as `old` and creates as `successor`. */
export function renameCure(old: Subject, successor: Subject, fleet: Fleet): Cure {
  if (old.isCloudControl !== successor.isCloudControl) return releaseCure(old, fleet);
  const { kept, prior } = fleet.addressesIn(old.source);
  // Both tools refuse to move a resource from an address that is still declared, or to one that is still taken.
  if (kept.has(old.address) || prior.has(successor.address))
    return {
      advice:
        old.tool === 'pulumi'
          ? 'Keep each name in AWS on the resource that has it now. Or run "pulumi up --refresh" straight afterwards, which creates it again.'
          : 'One of the two addresses is in use before and after, as when a count shifts. Key the instances by name with for_each, and add a moved block for each. Or apply a second time straight afterwards, which creates it again.',
    };
  if (old.tool === 'pulumi') return alias(old, successor);
  return {
    advice: 'Add this to the root module, and plan again:',
    snippet: movedBlock(old.address, successor.address),
  };
}

/** For a resource that is to leave its state and stay in AWS. */
export function releaseCure(old: Subject, fleet: Fleet): Cure {
  if (old.tool === 'pulumi')
    return {
      advice:
        'Keep the resource for one more update, with this among its options, and only then delete it from the program:',
      snippet: 'retainOnDelete: true',
    };
  // A removed block names a whole block, which must have left the configuration.
  const block = withoutKeys(old.address);
  if ([...fleet.addressesIn(old.source).kept].some((address) => withoutKeys(address) === block))
    return {
      advice: 'Take it out of the state, and plan again:',
      snippet: shellCommand(['terraform', 'state', 'rm', old.address]),
    };
  return {
    advice:
      'Add this to the root module in place of the resource, and plan again. It needs Terraform 1.7 or OpenTofu 1.10:',
    snippet: removedBlock(block),
  };
}
