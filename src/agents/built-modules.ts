/** scripts/compile.js fills in this space-separated list, since after an upgrade the disk would show another build. */
declare const AGENT_MODULES: string;

export const hasAgentModule = (folder: string, name: 'driver' | 'transcripts'): boolean =>
  AGENT_MODULES.split(' ').includes(`${folder}/${name}`);
