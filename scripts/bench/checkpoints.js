// Measures a snapshot of a large tree with one file changed, beside git's own.
import {setTimeout as delay} from 'node:timers/promises';
import {Project} from '../../dist/features/checkpoints/project.js';
import {quantile, report, timed, timeOf} from './measuring.js';

const FILES = 50_000;
const ROUNDS = 11;
const LIMITS = {fileBytes: 20e6, files: 100_000, totalBytes: 2e9};
const GIT = ['sh', '-c', 'git add -A && git write-tree'];

const nameOf = number => `src/${number % 50}/${number % 2500}/${number}.txt`;

export default async function (box) {
  for (let number = 0; number < FILES; number++) box.write(nameOf(number), `file ${number}\n`.repeat(40));
  await timed(box, ['git', 'init', '-q']);
  await timed(box, ['sync']);
  // Git reads a file again for as long as it is no older than the index.
  await delay(1500);
  const project = await Project.open(`${box.root}/snapshots`, box.project);
  project.setUpGit({program: 'git', env: box.env, own: []});
  await box.run('-d');
  const ways = {
    'git add -A && git write-tree': () => timed(box, GIT),
    'A snapshot': () => timeOf(() => project.snapshot(LIMITS)),
    'reprise checkpoint, the whole command': () => timed(box, ['reprise', 'checkpoint']),
  };
  const times = Object.fromEntries(Object.keys(ways).map(way => [way, []]));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [way, measure] of Object.entries(ways)) {
      times[way].push(await measure());
      // Git leaves its objects for the system to write, and a snapshot's sync would wait for those too.
      if (round === 0) await timed(box, ['sync']);
    }
    box.write(nameOf(round * 997), `round ${round}\n`);
  }
  const [[firstGit, ...warmGit]] = Object.values(times);
  const git = quantile(warmGit, 0.5);
  for (const [way, [first, ...warm]] of Object.entries(times)) {
    const median = quantile(warm, 0.5);
    report(
      way,
      `${Math.round(median)} ms (${(median / git).toFixed(2)}x git); the first, ${Math.round(first)} ms (${(first / firstGit).toFixed(2)}x)`,
    );
  }
}
