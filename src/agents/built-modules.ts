/** Listed by scripts/compile.js, with spaces between. After an upgrade, the disk would show another build. */
declare const AGENT_MODULES: string;

/** Whether this build has a module in an agent's folder. */
export const hasAgentModule = (folder: string, name: 'driver' | 'transcripts'): boolean =>
  AGENT_MODULES.split(' ').includes(`${folder}/${name}`);
