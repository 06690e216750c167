import {parseStatusReport} from '../../dist/agents/status-report.js';
import test from '../support/serial.js';

const base64 = text => Buffer.from(text).toString('base64');

const REPORTS = [
  ['a kind and a message', `kind=permission:msg=${base64('Allow é?')}`, 'permission', 'Allow é?'],
  ['neither', 'app=codex', undefined, undefined],
  ['empty values', 'kind:msg=', undefined, undefined],
  ['a message that is not base64', 'kind=question:msg=so what?', 'question', undefined],
  ['control characters', `kind=a\x9bb:msg=${base64('\x1b]0;x\x07one\r\ntwo\u202e')}`, 'ab', ']0;xone two'],
  ['a long message', `msg=${base64('x'.repeat(10_000))}`, undefined, `${'x'.repeat(199)}…`],
];

for (const [name, fields, kind, message] of REPORTS) {
  test(`a status report with ${name} keeps its status, and what is safe to show`, t => {
    t.deepEqual(parseStatusReport(`state=blocked:${fields}`), {
      status: 'blocked',
      id: undefined,
      kind,
      message,
    });
  });
}
