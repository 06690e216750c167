/**
 * The worker that colours code for a review. It is a bundle of its own, so that nothing else pays for loading the
 * grammars, and a thread of its own, so that no key waits for one.
 */
import {parentPort} from 'node:worker_threads';
import {highlight} from './review/highlight.js';
import type {SyntaxAnswer, SyntaxRequest} from './review/syntax.js';

parentPort?.on('message', ({id, path, sides}: SyntaxRequest) => {
  const answer: SyntaxAnswer = {id, sides: sides.map(lines => highlight(path, lines))};
  parentPort?.postMessage(answer);
});
