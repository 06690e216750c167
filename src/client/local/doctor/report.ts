/** Prints each finding as it is made, or all of them as JSON at the end. */
import {counted} from '../../../base/amounts.js';
import {causeAndRemedy, Failure, messageOf} from '../../../base/failure.js';
import {printable} from '../../../base/printable.js';
import {failed, type Finding, type Verdict} from '../../../protocol/finding.js';

const MARKS = {ok: '✓', warning: '!', failed: '✗'};
const CHECK_COLS = 13;

function verdictOf(error: unknown): Verdict {
  const [detail, remedy = 'mend that, and run "reprise doctor" again'] = causeAndRemedy(messageOf(error));
  return failed(detail, remedy);
}

export class Report {
  readonly findings: Finding[] = [];

  constructor(private readonly isJson: boolean) {}

  /** A check that throws has failed, and one with no verdict is left out. */
  readonly run = async (
    check: string,
    judge: () => Verdict | Promise<Verdict | undefined>,
  ): Promise<void> => {
    const verdict = await (async () => judge())().catch(verdictOf);
    if (!verdict) return;
    const {state, detail, remedy} = verdict;
    this.findings.push({check, state, detail, remedy});
    if (this.isJson) return;
    process.stdout.write(`${MARKS[state]} ${check.padEnd(CHECK_COLS)}${printable(detail)}\n`);
    if (remedy !== null) process.stdout.write(`${'→ '.padStart(CHECK_COLS + 4)}${printable(remedy)}\n`);
  };

  /** Throws if any check has failed. */
  end(): void {
    if (this.isJson) process.stdout.write(`${JSON.stringify(this.findings, undefined, 2)}\n`);
    const failures = this.findings.filter(({state}) => state === 'failed').length;
    if (failures > 0) throw new Failure(`${counted(failures, 'check')} failed`);
  }
}
