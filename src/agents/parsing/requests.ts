import type {ModelRequest} from '../../base/usage.js';
import {rowsOf} from './rows.js';

/** Yields the requests that some files record, on every branch of them, since an undone turn was paid for too. It blocks. */
export function* requestsIn(
  paths: readonly string[],
  requestIn: (row: never) => ModelRequest | undefined,
): Generator<ModelRequest> {
  for (const path of paths)
    for (const {record} of rowsOf<never>(path)) {
      const request = requestIn(record);
      if (request) yield request;
    }
}
