import type {Environment} from '../../base/environment.js';
import type {PaneCore} from '../pane/core.js';

/** A pane's command that only the shell's start-up files provide runs with that shell's variables. */
export async function commandEnvironment(
  {record, setup, mux}: PaneCore,
  env: Environment,
): Promise<Environment> {
  const [program] = (record.kind === 'command' && setup.argv) || [];
  if (program === undefined) return env;
  return (await mux.config.finder.program(program, {env, cwd: record.cwd}))?.env ?? env;
}
