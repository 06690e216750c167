/** The words that Claude Code puts in its status reports. */
import {questionAbout} from '../call-wording.js';
import type {StatusReport} from '../status-report.js';
import {kindOfTool} from '../tool-kinds.js';

/** It says this when a turn has ended and left commands running. They may run for good, and it takes prompts meanwhile. */
const LEFT_RUNNING = /^\d+ (shell|monitor)s?(, \d+ (shell|monitor)s?)* still running$/;

function questionIn(message: string, cwd: string): string | undefined {
  const [, name = '', subject] = /^approve (\S+): (.+)/.exec(message) ?? [];
  if (subject === undefined) {
    const [, verb, rest = ''] = /^(answer:|approve|trust) (.+)/.exec(message) ?? [];
    if (verb === 'answer:') return rest;
    return verb && `${verb === 'trust' ? 'Trust' : 'Approve'} ${rest}?`;
  }
  const kind = kindOfTool(name);
  if (kind === 'command') return questionAbout({name, command: subject, paths: []}, cwd);
  return questionAbout({name, paths: [subject]}, cwd);
}

export function readReport(report: StatusReport, cwd: string): StatusReport {
  const {status, message = '', id} = report;
  if (id !== undefined) return report;
  if (status === 'working' && LEFT_RUNNING.test(message))
    return {...report, status: 'done', message: undefined};
  return status === 'blocked' ? {...report, question: questionIn(message, cwd)} : report;
}
