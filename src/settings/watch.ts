/** An editor's save is often several writes; reading after the first would report a half-written file. */
const SETTLE_MS = 60;

/** Calls back when any of the files appears, changes or goes, and once when watching has begun. */
export async function watchFiles(
  paths: string[],
  changed: () => void,
  failed: (error: unknown) => void,
): Promise<void> {
  // Chokidar is loaded only now, so that it does not delay the first prompt.
  const {watch} = await import('chokidar');
  let timer: NodeJS.Timeout | undefined;
  const settle = (): void => {
    clearTimeout(timer);
    timer = setTimeout(changed, SETTLE_MS);
  };
  watch(paths, {ignoreInitial: true}).on('all', settle).on('ready', settle).on('error', failed);
}
