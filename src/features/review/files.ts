/** Describes each file of a comparison, and decides which get only one line. */
import {sized} from '../../base/amounts.js';
import {listOf, namesIn} from '../../git/git.js';
import {shownName, textOf} from '../../git/snapshots/names.js';
import {isMode, MODES, objectOf, type Version} from '../../git/snapshots/repository.js';
import {diffTrees, type FileDiff} from '../../git/tree-diff.js';
import type {ReviewFile} from '../../protocol/results/review.js';
import {parseHunks} from '../../protocol/review/hunks.js';
import type {Comparison} from './comparison.js';

/** A diff past these is folded. A generated file's is folded far sooner, since nobody reads it. */
const MOST = {
  lines: 5000,
  bytes: 1024 * 1024,
  generatedLines: 100,
  generatedBytes: 16 * 1024,
  bytesInLine: 2000,
};

const GENERATED =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|Package\.resolved)$|\.(lock|lockfile|map|snap|min\.js|min\.css|pb\.go)$|_pb2\.py$/;

/** Lines of context are not counted, so that asking for more of them folds nothing. */
function measured(hunks = ''): {added: number; removed: number; bytes: number} {
  const size = {added: 0, removed: 0, bytes: 0};
  for (let at = 0, end; (end = hunks.indexOf('\n', at) + 1) > 0; at = end) {
    if (hunks[at] !== '+' && hunks[at] !== '-') continue;
    size[hunks[at] === '+' ? 'added' : 'removed']++;
    size.bytes += end - at;
  }
  return size;
}

function modeNote({from, to, hunks = ''}: FileDiff): string | undefined {
  const short = (version: Version): string => (version ? objectOf(version).slice(0, 8) : 'none');
  if (isMode(from, MODES.submodule) || isMode(to, MODES.submodule))
    return `submodule, ${short(from)} → ${short(to)}`;
  if (isMode(to ?? from, MODES.link)) {
    const target = parseHunks(hunks).at(-1)?.lines.at(-1)?.text ?? '';
    return `${from && !isMode(from, MODES.link) ? 'now a ' : ''}symlink to ${shownName(target)}`;
  }
  if (isMode(from, MODES.link)) return 'no longer a symlink';
  if (to === null || isMode(from, MODES.executable) === isMode(to, MODES.executable)) return undefined;
  return isMode(to, MODES.executable) ? `${from ? 'now ' : ''}executable` : 'no longer executable';
}

/** The files that the project's attributes mark as generated, as GitHub reads them. */
async function markedAsGenerated(
  {git, isOfRepository, project}: Comparison,
  paths: readonly string[],
): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const inProject = isOfRepository ? git : git.with({cwd: project.root, env: {GIT_WORK_TREE: project.root}});
  const args = ['check-attr', '-z', '--stdin', 'linguist-generated'];
  // A conversation's folder may be gone.
  const fields = namesIn(await inProject.run(args, {input: listOf(paths)}).catch(() => ''));
  return new Set(fields.filter((_, at) => at % 3 === 0 && ['set', 'true'].includes(fields[at + 2] ?? '')));
}

/** With `wanted`, only those files are given, and none is folded. */
export async function filesOf(
  comparison: Comparison,
  {wanted, context}: {wanted?: (path: string) => boolean; context?: number},
): Promise<ReviewFile[]> {
  const {git, trees, notes} = comparison;
  const diffs = (await diffTrees(git, trees, {context}))
    .filter(({path, oldPath = path}) => !wanted || wanted(path) || wanted(oldPath))
    .map(diff => ({
      ...diff,
      ...measured(diff.hunks),
    }));
  const exceeds = (
    {added, removed, bytes: own}: (typeof diffs)[number],
    lines: number,
    bytes: number,
  ): boolean => !wanted && (added + removed > lines || own > bytes);
  const long = diffs
    .filter(diff => exceeds(diff, MOST.generatedLines, MOST.generatedBytes))
    .map(({path}) => path);
  const generated = new Set([
    ...(await markedAsGenerated(comparison, long)),
    ...long.filter(path => GENERATED.test(path)),
  ]);

  const files = diffs.map((diff): ReviewFile => {
    const {path, oldPath, from, to, isBinary, hunks, added, removed} = diff;
    const isSubmodule = isMode(to ?? from, MODES.submodule);
    const isUncounted = isBinary || isSubmodule || isMode(to ?? from, MODES.link) || hunks === undefined;
    const mostBytes = Math.min(MOST.bytes, MOST.generatedBytes + (added + removed) * MOST.bytesInLine);
    const folded = !isUncounted && (generated.has(path) || exceeds(diff, MOST.lines, mostBytes));
    const note = [
      oldPath !== undefined && `renamed from ${shownName(oldPath)}`,
      modeNote(diff),
      isBinary && 'binary',
      hunks === undefined && 'the review is too long to show it',
      hunks === '' && !isBinary && (from === null || to === null) && 'empty',
      folded && `${generated.has(path) ? 'generated' : 'long'}, ${sized(hunks.length)} not shown`,
      notes.get(path),
    ];
    return {
      path: textOf(path),
      added: isUncounted ? null : added,
      removed: isUncounted ? null : removed,
      diff: isUncounted || folded ? '' : textOf(hunks),
      status:
        oldPath !== undefined ? 'renamed' : from === null ? 'added' : to === null ? 'deleted' : 'modified',
      oldPath: oldPath === undefined ? null : textOf(oldPath),
      note: note.filter(Boolean).join('; ') || null,
      folded,
    };
  });
  const listed = new Set(diffs.flatMap(({path, oldPath = path}) => [path, oldPath]));
  const unshown = [...notes].filter(([path]) => !listed.has(path) && (wanted?.(path) ?? true));
  const bare = {
    added: null,
    removed: null,
    diff: '',
    status: 'modified',
    oldPath: null,
    folded: false,
  } as const;
  return [...files, ...unshown.map(([path, note]) => ({path: textOf(path), ...bare, note}))].sort((a, b) =>
    a.path < b.path ? -1 : 1,
  );
}
