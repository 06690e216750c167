/** `import-tmux`, and the one mention of it to someone who has a tmux.conf. */
import {existsSync} from 'node:fs';
import {counted} from '../../base/amounts.js';
import {Failure} from '../../base/failure.js';
import {pathHere} from '../../mux/caller-files.js';
import {type Call, consent} from '../../mux/commands/call.js';
import {fileOf, folderOf, pathOf} from '../../mux/commands/targets.js';
import type {Services} from '../../mux/services.js';
import {abbreviateHome, canonical} from '../../platform/paths.js';
import {parseScreenLine} from '../../protocol/parse-command.js';
import {configFile, editConfig, readConfig} from '../../settings/config-file.js';
import {packaged} from '../../storage/paths.js';
import type {Feature} from '../feature.js';
import {SYSTEM_FILE, userFiles} from './files.js';
import {planImport} from './plan.js';
import {previewOf} from './preview.js';
import {Reading} from './reading.js';

const navigatorHint = (): string[] => [
  'To move out of vim at its edges, add to your vimrc the lines under "vim and Neovim" in',
  abbreviateHome(packaged('docs/tmux.md')),
];

async function filesOf(call: Call<'import-tmux'>): Promise<ConstructorParameters<typeof Reading>[0]> {
  const [typed] = call.operands;
  const given = typed && pathHere(call.client, typed);
  if (typed !== undefined && given === undefined) return [await fileOf(call, typed)];
  const places = given === undefined ? [SYSTEM_FILE, ...userFiles(call.env)] : [pathOf(call, given)];
  // One of the usual places is often a link to another.
  const found = new Map(places.filter(path => existsSync(path)).map(path => [canonical(path), path]));
  if (found.size > 0) return [...found.values()];
  const names = places.map(path => abbreviateHome(path)).join(' or ');
  throw new Failure(`there is no file ${names}${given === undefined ? '; name one: import-tmux FILE' : ''}`);
}

async function* importTmux(call: Call<'import-tmux'>): AsyncGenerator<string[]> {
  const {mux, client, flags, env} = call;
  const {folder} = mux.config;
  const {settings, problem} = readConfig(folder, parseScreenLine);
  if (problem) throw new Failure(`${problem} (mend this first)`);
  const reading = new Reading(await filesOf(call), {env, cwd: folderOf(call)});
  const plan = planImport(reading, settings, env);
  const parts = previewOf(reading, plan, settings);
  const target = abbreviateHome(configFile(folder));
  const isWriting = plan.changes.length > 0 && !flags['dry-run'];

  // A dialog shows the beginning of a long text, and a shell its end.
  const preview = (client.viewer ? parts : parts.toReversed()).flatMap(part => ['', ...part]).slice(1);
  if (!client.viewer || !isWriting) yield preview;
  if (!isWriting) return;
  const count = counted(plan.changes.length, 'change');
  await consent(call, `Write ${count} to ${target}?`, client.viewer ? preview : undefined);
  await editConfig(folder, plan.changes, parseScreenLine);
  mux.config.reload();
  mux.store.update(mux.store.state, {toldOfTmux: true});
  const navigates = plan.changes.some(
    ({value}) => typeof value === 'string' && value.startsWith('if-program'),
  );
  yield [`Wrote ${count} to ${target}`, ...(navigates ? navigatorHint() : [])];
}

export const tmuxFeature = ({store, config}: Pick<Services, 'store' | 'config'>): Feature => ({
  commands: {'import-tmux': importTmux},
  onWorkspace(event) {
    if (event.type !== 'opened' || !event.client.caller.screen || store.state.toldOfTmux) return;
    const file = userFiles(event.client.caller.env).find(path => existsSync(path));
    if (!file) return;
    store.update(store.state, {toldOfTmux: true});
    event.client.notice(
      `To use your keys from ${abbreviateHome(file)}: ${config.settings.prefix} :import-tmux`,
    );
  },
});
