// A pi extension, loaded for one launch: tells Reprise the status, the turns and the conversation of this pane.
import {spawn} from 'node:child_process';

const STATUSES = {session_start: 'idle', agent_start: 'working', agent_end: 'done'};
const ENDINGS = {error: 'error', aborted: 'idle'};

const eventOf = ({sessionManager, model}) => ({
  sessionId: sessionManager.getSessionId(),
  context_window: {context_window_size: model?.contextWindow},
});

export default function (pi) {
  const {REPRISE_NODE, REPRISE_HOOK} = process.env;
  let last = Promise.resolve();
  const report = (status, context) =>
    new Promise(resolve => {
      const hook = spawn(REPRISE_NODE, [REPRISE_HOOK, status], {stdio: ['pipe', 'ignore', 'ignore']});
      hook.on('error', resolve).on('exit', resolve);
      hook.stdin.on('error', resolve).end(JSON.stringify(context));
    });
  // pi waits for this one, so that the checkpoint comes before any edit.
  pi.on('before_agent_start', async (_, context) => {
    await report('turn-start', eventOf(context));
  });
  for (const [event, status] of Object.entries(STATUSES)) {
    pi.on(event, ({messages}, context) => {
      const [ending, given] = [ENDINGS[messages?.at(-1)?.stopReason], eventOf(context)];
      // In order, and without making pi wait.
      last = last.then(() => report(ending ?? status, given)).catch(() => {});
    });
  }
}
