/** What a tool can do to files, going by its name and its input. Agents name their tools much alike. */
import type {ToolSpan} from '../model/turn.js';

const HARMLESS =
  /^(read|view|glob|grep|rg$|find$|ls$|list|search|web|fetch|ask|question|think|skill|report_intent|(enter|exit)_?plan)|todo|_plan$|search$|^task_?(create|update|list|get)/i;

/** Undefined for one that changes no file. */
export function kindOfTool(name: string): ToolSpan['kind'] | undefined {
  if (HARMLESS.test(name)) return undefined;
  if (/bash|shell|^exec|stdin/i.test(name)) return 'command';
  return /write|edit|replace|create|patch/i.test(name) ? 'edit' : 'opaque';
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
