import {Serial} from '../../base/serial.js';
import {removeLeftovers} from '../../git/scratch.js';
import {scratchPrefix} from '../../mux/git-access.js';
import type {Services} from '../../mux/services.js';
import {log} from '../../storage/log.js';
import {type Feature, withGiven} from '../feature.js';
import type {WorktreeServices} from './call.js';
import {DISCARDING} from './discarding.js';
import {landWorktree} from './landing.js';
import {LISTING} from './listing.js';

export function worktreesFeature(
  mux: Pick<Services, 'socket'>,
  services: Omit<WorktreeServices, 'serialOf'>,
): Feature {
  const serials = new Map<string, Serial>();
  const serialOf = (repository: string): Serial => {
    const serial = serials.get(repository) ?? new Serial();
    serials.set(repository, serial);
    return serial;
  };
  removeLeftovers(scratchPrefix(mux)).catch(log);
  return {
    commands: withGiven({...services, serialOf}, {...LISTING, ...DISCARDING, 'worktree land': landWorktree}),
  };
}
