/** Puts Reprise's own text into an agent's composer. It goes as a bracketed paste, so it stays text. */
import {Failure} from '../base/failure.js';
import {isResting} from '../base/status.js';
import {unlessAborted, within} from '../base/within.js';
import {checkStarted} from './launch/unstarted.js';
import {ENTER} from './pane/input.js';
import type {Pane} from './pane/pane.js';
import {pasteIsTaken, takesPaste} from './pane/pasting.js';

/** How long a command waits for an agent to start. The text still arrives later, once a dialog has been answered. */
const START_MS = 30_000;

function paste({input, output}: Pane, text: string): void {
  const plain = text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, '');
  // With no brackets, a newline would send it.
  input.paste(Buffer.from(output.emulator.modes.bracketedPaste ? plain : plain.replace(/\s+/g, ' ')));
}

/** Makes a restart wait for a step of prompting, since text that is on its way is not handed over. */
export const asJob = <Result>({mux}: Pane, what: string, work: () => Promise<Result>): Promise<Result> =>
  mux.jobs.run({what, onRestart: 'wait', onStop: 'cancel'}, signal => unlessAborted(signal, work()));

export const atDialog = ({id}: Pane): Failure =>
  new Failure(
    `the agent in pane ${id} is asking something and did not take the text, so Enter was not pressed; answer it first, in the pane or with send-keys`,
  );

/** The agent is between turns, and nothing may be half typed in it. */
export const takesPrompt = ({status, input, watch}: Pane): boolean =>
  watch !== undefined &&
  !status.stale &&
  !input.ahead.isHolding &&
  isResting(status.current) &&
  !input.composer.mayHoldText;

export async function submitPrompt(
  pane: Pane,
  text: string,
  options: {isUnattended?: boolean} = {},
): Promise<void> {
  paste(pane, text);
  if (!(await asJob(pane, `a prompt is being sent to pane ${pane.id}`, () => pasteIsTaken(pane, options))))
    throw atDialog(pane);
  pane.input.key(ENTER);
  pane.status.submitted();
}

/** Gives text to an agent that has just been launched, once it is ready. With `conversation`, it must have that one open. */
export async function deliver(
  pane: Pane,
  text: string,
  {submit, conversation}: {submit: boolean; conversation?: string},
): Promise<void> {
  const work = async (): Promise<void> => {
    await pane.launcher.wake();
    await pane.launcher.decided;
    // The text waits for the user's answer, and then for the launch that follows it.
    while (pane.launcher.choice && (await pane.status.waitFor(['starting'])) === 'reached')
      await pane.launcher.decided;
    checkStarted([pane]);
    const reports = pane.program?.plan.agent?.agent.reportsStatus;
    const result = await pane.status.waitFor(reports ? ['idle', 'done'] : ['unknown', 'idle', 'done']);
    if (result !== 'reached' || !pane.watch) throw new Failure(`the agent in pane ${pane.id} did not start`);
    if (conversation !== undefined && pane.record.handle?.id !== conversation)
      throw new Failure(
        `pane ${pane.id} could not open the branch: ${pane.launcher.launch.reason ?? 'it has another conversation'}`,
      );
    const {name} = pane.watch.run.agent;
    if (!reports && !(await takesPaste(pane)))
      throw new Failure(`${name} in pane ${pane.id} takes no paste, so the text was not given to it`);
    if (submit) await submitPrompt(pane, text);
    else paste(pane, text);
  };
  await within(START_MS, asJob(pane, `text waits for the agent in pane ${pane.id} to start`, work));
}
