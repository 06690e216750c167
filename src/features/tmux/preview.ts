/** What the user reads before an import is written. */
import {counted} from '../../base/amounts.js';
import {oneName} from '../../base/input.js';
import {abbreviateHome} from '../../platform/paths.js';
import {type Binding, prefixBindings} from '../../protocol/bindings.js';
import {parseScreenLine} from '../../protocol/parse-command.js';
import {columns} from '../../protocol/results/format.js';
import type {Settings} from '../../settings/table.js';
import type {Plan} from './plan.js';
import type {Line, Reading} from './reading.js';

const MAX_QUOTED_LENGTH = 50;

const section = (title: string, rows: string[][]): string[] =>
  rows.length > 0
    ? [
        title,
        ...columns(rows.map(row => ['', ...row]))
          .trimEnd()
          .split('\n'),
      ]
    : [];

function skippedRow({file, lines: [first, last], source, reason = ''}: Line): string[] {
  const text = source.replace(/\s+/g, ' ');
  const quoted = text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH - 1)}…` : text;
  return [`${abbreviateHome(file)}:${first}${last > first ? `-${last}` : ''}: ${quoted} (${reason})`];
}

function changeRows({changes, after}: Plan, before: Settings): string[][] {
  return changes.map(({name, key, value, note}) => {
    if (key === undefined)
      return [name, `${String(value)} (was ${JSON.stringify(before[name]).replaceAll('"', '')})`];
    const own = name === 'rootKeys' ? before.rootKeys[key] : undefined;
    const remarks = [name === 'repeatKeys' && 'repeats', note, own && `was ${own}`]
      .filter(Boolean)
      .join(', ');
    return [
      name === 'rootKeys' ? key : `${after.prefix} ${key}`,
      `${typeof value === 'string' ? value : 'unbound'}${remarks && ` (${remarks})`}`,
    ];
  });
}

const nameOf = ({command}: Binding): string => parseScreenLine(command)[0].name;

/** Each command that loses its key, and how it is reached from now on. */
function displacedRows({after}: Plan, before: Settings): string[][] {
  const now = prefixBindings(after);
  const byKey = new Map(now.map(binding => [oneName(binding.key), binding]));
  const keyFor = (line: string): string | undefined => {
    const key = [...byKey.values()].find(({command}) => command === line)?.key;
    return key && `${after.prefix} ${key}`;
  };
  const prompt = keyFor('prompt');
  return prefixBindings({...before, baseIndex: after.baseIndex}).flatMap(former => {
    const {key, command, summary} = former;
    const taker = byKey.get(oneName(key));
    const isAlike =
      taker && (taker.command === command || (nameOf(taker) === command && command !== 'prompt'));
    if (isAlike || nameOf(former) === 'send-prefix') return [];
    const reach = keyFor(command) ?? (prompt ? `${prompt}${command}` : `reprise set keys KEY '${command}'`);
    return [[key, summary, `now ${reach}`]];
  });
}

/** Its parts, from the one that the user must not miss to the one that matters least. */
export function previewOf(reading: Reading, plan: Plan, before: Settings): string[][] {
  const skipped = reading.lines.filter(({reason}) => reason !== undefined);
  const files = [...new Set(reading.files)].map(file => abbreviateHome(file)).join(', ');
  const taken = counted(reading.lines.length - skipped.length, 'line');
  return [
    [`${taken} taken and ${skipped.length} skipped, from ${files}`],
    section("Reprise's commands that lose a key:", displacedRows(plan, before)),
    plan.changes.length > 0 ? section('Changes:', changeRows(plan, before)) : ['Nothing to change'],
    section('Skipped:', skipped.map(skippedRow)),
  ].filter(part => part.length > 0);
}
