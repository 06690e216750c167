/** What a tool can do to files, going by its name and its input. Agents name their tools much alike. */
import type {ToolSpan} from '../base/turn.js';

const HARMLESS =
  /^(read|view|glob|grep|rg$|find$|ls$|list|search|web|fetch|ask|question|think|skill|report_intent|(enter|exit)_?plan)|todo|_plan$|search$|^task_?(create|update|list|get)/i;

/** Returns undefined for a tool that changes no file. */
export function kindOfTool(name: string): ToolSpan['kind'] | undefined {
  if (HARMLESS.test(name)) return undefined;
  if (/bash|shell|^exec|stdin/i.test(name)) return 'command';
  return /write|edit|replace|create|patch/i.test(name) ? 'edit' : 'opaque';
}

/** A longer command is mostly the text of a file that it writes. */
const MAX_COMMAND_LENGTH = 8000;

/** The shell text in a command's input, which may be a script that passes it on as `cmd`. */
export function commandIn(input: unknown): string {
  const fields = (input ?? {}) as Record<string, unknown>;
  const given = typeof input === 'string' ? input : [fields['command'] ?? fields['cmd']].flat().at(-1);
  const text = typeof given === 'string' ? given.slice(0, MAX_COMMAND_LENGTH) : '';
  const passed = typeof input === 'string' ? [...text.matchAll(/\bcmd"?\s*:\s*"((?:[^"\\]|\\.)*)"/g)] : [];
  const unescaped = passed.map(([, body = '']) =>
    body.replace(/\\(.)/g, (_, character: string) => (character === 'n' ? '\n' : character)),
  );
  return unescaped.length > 0 ? unescaped.join('\n') : text;
}

/** The folder that a command's input says to run it in. */
export function folderIn(input: unknown): string | undefined {
  const fields = (input ?? {}) as Record<string, unknown>;
  const folder =
    typeof input === 'string'
      ? /\bworkdir"?\s*:\s*"([^"\\]*)"/.exec(input)?.[1]
      : (fields['workdir'] ?? fields['directory'] ?? fields['dir_path']);
  return typeof folder === 'string' ? folder : undefined;
}

/** The files that a call's input names, in a field or in a patch. */
export function pathsIn(input: unknown): string[] {
  const fields = (input ?? {}) as Record<string, unknown>;
  const path = fields['file_path'] ?? fields['filePath'] ?? fields['notebook_path'] ?? fields['path'];
  if (typeof path === 'string') return [path];
  const patch = [input, ...Object.values(typeof input === 'object' ? fields : {})].find(
    (text): text is string => typeof text === 'string' && text.trimStart().startsWith('*** Begin Patch'),
  );
  return Array.from(
    patch?.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm) ?? [],
    ([, name = '']) => name.trim(),
  );
}
