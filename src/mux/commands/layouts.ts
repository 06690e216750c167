import {existsSync, mkdirSync} from 'node:fs';
import {dirname, relative} from 'node:path';
import {join as joinWords} from 'shlex';
import {abbreviateHome, canonical} from '../../platform/paths.js';
import {usageError} from '../../protocol/parse-command.js';
import {
  layoutSources,
  PROJECT_LAYOUT,
  projectLayoutFile,
  userLayoutFile,
} from '../../settings/layout-sources.js';
import {writeDurably} from '../../storage/durable-file.js';
import {fromTree, type Layout, type LayoutPane} from '../../workspace/layout-file.js';
import {reopeningArguments} from '../launch/reopening-setup.js';
import type {Pane} from '../pane/pane.js';
import {trust} from '../trust.js';
import {consent, type Handlers, operandOrAsk} from './call.js';
import {addressOf, workspaceOf} from './targets.js';

function layoutPane({record: {kind, agent, cwd}, workspace, mux, setup}: Pane): LayoutPane {
  const {argv: words = []} = setup;
  const inside = relative(workspace.record.project, cwd);
  const place = inside === '' ? {} : {cwd: inside.split('/')[0] === '..' ? abbreviateHome(cwd) : inside};
  if (kind === 'agent') {
    // A layout starts new conversations, so it gets the launch's options and not what they have become.
    const declared = mux.config.agents.get(agent ?? '');
    const args = declared ? reopeningArguments(declared, {...setup.current, changes: {}}).args : words;
    return {agent, ...(args.length > 0 && {args}), ...place};
  }
  return kind === 'shell' || words.length === 0
    ? place
    : {command: kind === 'script' ? words[0] : joinWords(words), ...place};
}

export const LAYOUTS: Handlers<'layouts' | 'save-layout'> = {
  layouts: call => layoutSources(call.mux.config.folder, addressOf(call).project),

  async 'save-layout'(call) {
    const {mux, flags, operands} = call;
    const workspace = workspaceOf(call);
    const {record} = workspace;
    if (flags.project && operands.length > 0)
      throw usageError('save-layout', 'give a name or --project, not both');
    const name = flags.project
      ? PROJECT_LAYOUT
      : (await operandOrAsk(call, 'name of the layout')).replace(/\.json$/, '');
    if (!/^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,99}$/u.test(name))
      throw usageError('save-layout', "a layout's name is letters, digits and dashes");
    const path =
      name === PROJECT_LAYOUT ? projectLayoutFile(record.project) : userLayoutFile(mux.config.folder, name);
    if (existsSync(path)) await consent(call, `Replace ${abbreviateHome(path)}?`);

    await Promise.all([...workspace.panes.values()].map(pane => pane.refreshRecord({thorough: true})));
    const layout: Layout = {
      tabs: record.tabs.map(tab => ({
        name: tab.name,
        icon: tab.icon,
        ...fromTree(tab.tree, id => layoutPane(workspace.pane(id))),
      })),
    };
    const text = `${JSON.stringify(layout, undefined, 2)}\n`;
    mkdirSync(dirname(path), {recursive: true, mode: name === PROJECT_LAYOUT ? 0o755 : 0o700});
    await writeDurably(canonical(path), text, {mode: name === PROJECT_LAYOUT ? 0o644 : undefined});
    // Its commands are the ones that the user is running.
    if (name === PROJECT_LAYOUT) trust(mux.store, record.project, text);
    mux.store.update(record, {layout: name});
    return {path};
  },
};
