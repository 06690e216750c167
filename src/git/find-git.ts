import which from 'which';
import {platform} from '../platform/current.js';
import {type BriefRun, runBriefly, type RunOptions} from '../platform/run-briefly.js';

export type FoundGit =
  | {program: string; obstacle?: undefined}
  /** `obstacle` is absent if there is no git at all. It names its remedy after a semicolon. */
  | {program?: undefined; obstacle: string | undefined};

/** The first git on PATH that can be run. */
export function findGit(env: Record<string, string | undefined>): FoundGit {
  const found = which.sync('git', {path: env['PATH'] || '/usr/bin:/bin', all: true, nothrow: true}) ?? [];
  const program = found.find(file => platform.gitObstacle(file) === undefined);
  return program ? {program} : {obstacle: found[0] && platform.gitObstacle(found[0])};
}

/** What the git at this path prints of its version. */
export const askGitVersion = (program: string, options: RunOptions): Promise<BriefRun> =>
  runBriefly(program, ['--version'], options);
