/** Gets a branch's worktree for a new pane. One that is new gets the project's included files, and its setup command. */
import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {Cancelled, Failure, messageOf, ServerStopped} from '../../base/failure.js';
import {spelledOut} from '../../base/printable.js';
import {Serial} from '../../base/serial.js';
import {projectOf} from '../../git/project.js';
import {UserGit} from '../../git/user-git.js';
import {ensureWorktree, type WorktreeRequest} from '../../git/worktrees/add.js';
import {Checkouts, isPresent} from '../../git/worktrees/checkouts.js';
import {copyIncluded, INCLUDE_FILE} from '../../git/worktrees/include.js';
import {abbreviateHome} from '../../platform/paths.js';
import {readText} from '../../settings/json-file.js';
import {readSetupCommand} from '../../settings/worktree-file.js';
import {gitAccessOf} from '../git-access.js';
import type {PaneSpec} from '../new-panes.js';
import {askTrust} from '../trust.js';
import type {Call} from './call.js';

/** Git does not wait for the lock on its settings, so worktrees that a script starts at once are added in turn. */
const adding = new Serial();

/** Resolves to undefined if the project has none, or the user does not trust it. */
export async function trustedSetupCommand(
  {mux, client, flags}: Call & {flags: {trust?: true}},
  project: string,
): Promise<string | undefined> {
  const found = readSetupCommand(project);
  if (!found) return undefined;
  const {path, text, command} = found;
  const file = abbreviateHome(path);
  const question = (hasChanged: boolean): string =>
    `${hasChanged ? 'The setup command has changed. ' : ''}Run this from ${file} in each new worktree?`;
  const commands = command.split('\n').map(spelledOut);
  if (await askTrust(mux.store, client, {key: path, text, question, commands, isGiven: flags.trust ?? false}))
    return command;
  client.notice(`The setup command in ${file} is not trusted, so it does not run; --trust allows it`);
  return undefined;
}

async function include(call: Call, project: string, folder: string): Promise<void> {
  const top = projectOf(project);
  try {
    if (!existsSync(join(top, INCLUDE_FILE))) return;
    // Git would find no names in a file of another encoding, and say nothing.
    readText(join(top, INCLUDE_FILE));
    const [first, ...others] = await copyIncluded(new UserGit(top, gitAccessOf(call)), folder);
    if (first) call.client.notice(`${first}${others.length > 0 ? `, nor were ${others.length} more` : ''}`);
  } catch (error) {
    call.client.notice(`The files of ${INCLUDE_FILE} were not copied: ${messageOf(error)}`);
  }
}

/** `setupCommand` is asked for only if the worktree is new, and before anything is made. */
export async function worktreeFor(
  call: Call,
  request: WorktreeRequest,
  setupCommand = (): Promise<string | undefined> => trustedSetupCommand(call, request.project),
): Promise<Pick<PaneSpec, 'cwd' | 'setupCommand'>> {
  const {project, branch} = request;
  const explained = (error: unknown): never => {
    const isAboutGit =
      error instanceof Failure && !(error instanceof Cancelled || error instanceof ServerStopped);
    throw isAboutGit ? new Failure(`cannot add a worktree: ${error.message}`) : error;
  };
  const read = (): Promise<Checkouts> => Checkouts.read(project, gitAccessOf(call));
  const existing = (await read().catch(explained)).holding(branch);
  const command = existing && isPresent(existing) ? undefined : await setupCommand();
  const {folder, isNew, complaint} = await adding
    .run(async () => ensureWorktree(await read(), request, call.cancelled))
    .catch(explained);
  if (complaint !== undefined)
    call.client.notice(`The worktree is there, but its post-checkout hook failed: ${complaint}`);
  if (isNew) await include(call, project, folder);
  return {cwd: folder, setupCommand: isNew ? command : undefined};
}
