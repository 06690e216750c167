import {rollUp} from '../../dist/mux/view/screen-state.js';
import {shownStatus, standingOf} from '../../dist/mux/waiting.js';
import {LONG_COMMAND_MS} from '../../dist/mux/pane/shell-session.js';
import {shellInProcess, SHELLS} from '../support/shell-in-process.js';

for (const kind of SHELLS)
  kind.test(
    `${kind.file}: a long command that ends out of sight marks its pane until it is seen`,
    async t => {
      const shell = await shellInProcess(t, kind);
      const {pane, clock} = shell;
      const run = async (ms, status, meanwhile) => {
        await shell.serve();
        meanwhile?.();
        await clock.advance(ms);
        shell.enter(status);
        await shell.atPrompt();
        return rollUp([pane], shownStatus);
      };
      const unmarked = {status: 'unknown', unseen: false};

      t.deepEqual(await run(LONG_COMMAND_MS - 1, '1'), unmarked);
      t.deepEqual(await run(LONG_COMMAND_MS, '0', () => pane.emit({type: 'agent-started'})), unmarked);
      t.deepEqual(await run(LONG_COMMAND_MS, '0'), {status: 'done', unseen: true});
      t.deepEqual(await run(LONG_COMMAND_MS, '3'), {status: 'error', unseen: true});
      t.is(pane.attention.commandEnding.detail, 'failed with status 3');
      t.deepEqual([standingOf(pane).status, pane.status.current], ['error', 'unknown']);
      pane.attention.setPresence({inView: true, watched: true, focused: false});
      t.deepEqual(rollUp([pane], shownStatus), unmarked);
      pane.attention.commandEnded(3);
      t.deepEqual(rollUp([pane], shownStatus), unmarked);
    },
  );
