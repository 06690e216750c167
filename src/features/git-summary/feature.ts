/** Puts the git branch and the changed lines on the border of each pane that is in view. Nothing is watched for the others. */
import {setImmediate as nextTurn} from 'node:timers/promises';
import {sleep} from '../../base/clock.js';
import {projectOf} from '../../git/project.js';
import {gitAccessOf} from '../../mux/git-access.js';
import type {Mux} from '../../mux/mux.js';
import type {Pane} from '../../mux/pane/pane.js';
import {log} from '../../storage/log.js';
import {holdsHome} from '../checkpoints/folder.js';
import type {Feature} from '../feature.js';
import {WatchedTree} from './watched-tree.js';

/** A tree stays watched this long after it has left the view, so that going back and forth between tabs runs no git. */
const LINGER_MS = 60_000;
/** Working agents change their titles all the time, so the changes that follow one are taken together. */
const REST_MS = 200;

export function gitSummaryFeature(mux: Pick<Mux, 'panes' | 'changes' | 'clock' | 'socket'>): Feature {
  const {clock} = mux;
  const trees = new Map<string, {tree: WatchedTree; cancelClosing?: () => void}>();
  const tops = new WeakMap<Pane, {cwd: string; top: string | undefined}>();
  const stopped = new AbortController();

  /** A repository of dotfiles in the home folder does not make everything below it one project. */
  function topOf(pane: Pane): string | undefined {
    const [{cwd}, known] = [pane.record, tops.get(pane)];
    if (known?.cwd === cwd) return known.top;
    const top = [projectOf(cwd), cwd].find(each => !holdsHome(each, pane.launcher.env));
    if (known && known.top !== top) pane.caption.git = undefined;
    tops.set(pane, {cwd, top});
    return top;
  }

  function update(): void {
    const shown = new Set<string>();
    for (const pane of mux.panes) {
      const top = pane.attention.inView ? topOf(pane) : undefined;
      if (top === undefined) continue;
      shown.add(top);
      const access = gitAccessOf({mux, env: pane.launcher.env});
      const entry = trees.get(top) ?? {tree: new WatchedTree(top, {clock, access, changed: update})};
      entry.cancelClosing?.();
      trees.set(top, {tree: entry.tree});
      // Until the first reading, a pane shows what it did when it was last in view.
      if (entry.tree.hasRead) pane.caption.git = entry.tree.summary;
    }
    for (const [top, entry] of trees)
      if (!shown.has(top))
        entry.cancelClosing ??= clock.after(LINGER_MS, () => {
          entry.tree.close();
          trees.delete(top);
        });
  }

  async function follow(): Promise<void> {
    for (let seen = mux.changes.count; !stopped.signal.aborted; seen = mux.changes.count) {
      update();
      await sleep(clock, REST_MS);
      await mux.changes.after(seen, stopped.signal);
      await nextTurn();
    }
  }
  follow().catch(log);

  const nudge = (pane: Pane): void => trees.get(tops.get(pane)?.top ?? '')?.tree.mayHaveChanged();
  return {
    onPane({type, pane}) {
      if (type === 'status' || type === 'program-ended') nudge(pane);
    },
    onHook(pane, {type}) {
      if (type === 'tool-end') nudge(pane);
      return Promise.resolve(undefined);
    },
    stop() {
      stopped.abort();
      for (const {tree, cancelClosing} of trees.values()) {
        cancelClosing?.();
        tree.close();
      }
      return Promise.resolve();
    },
  };
}
