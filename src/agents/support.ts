/** What works for an agent, worked out from its entry and its driver. `reprise agents` and the docs both print this. */
import type {Driver} from './driver.js';
import {hasTranscripts} from './parsing/format.js';
import type {Agent} from './registry.js';

export interface Support {
  resume: boolean;
  strategy: Agent['resume']['strategy'];
  /** When a switch of conversation inside the agent is noticed. */
  followsSwitches: 'at once' | 'next prompt' | 'at exit' | null;
  status: boolean;
  transcripts: boolean;
  branch: boolean;
  headless: boolean;
}

function followsSwitches({resume, hooks}: Agent, driver: Driver): Support['followsSwitches'] {
  if (resume.strategy === 'none') return null;
  if (driver.seesEverySwitch ?? (resume.strategy === 'history-file' && driver.beforeLaunch)) return 'at once';
  if (hooks ?? (resume.inStatus || resume.store.length > 0 || driver.recent)) return 'next prompt';
  return resume.printed ? 'at exit' : null;
}

export function supportOf(agent: Agent, driver: Driver): Support {
  const {strategy} = agent.resume;
  const transcripts = strategy !== 'none' && hasTranscripts(agent);
  return {
    resume: strategy !== 'none',
    strategy,
    followsSwitches: followsSwitches(agent, driver),
    status: agent.reportsStatus,
    transcripts,
    branch: transcripts,
    headless: transcripts,
  };
}

const yesNo = (works: boolean): string => (works ? 'yes' : 'no');

export const SUPPORT_COLUMNS: Readonly<Record<string, (support: Support) => string>> = {
  Resume: ({resume, strategy}) => (resume ? strategy : 'no'),
  Switches: ({followsSwitches}) => followsSwitches ?? 'no',
  Status: ({status}) => yesNo(status),
  Transcripts: ({transcripts}) => yesNo(transcripts),
  Branch: ({branch}) => yesNo(branch),
  Headless: ({headless}) => yesNo(headless),
};
