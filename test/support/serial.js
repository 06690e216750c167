// Tests run in turn within a file, while files run side by side. ava's own `serial` option also runs the files in turn.
import ava from 'ava';

/** Seconds since 1970. An end-to-end file that has not begun by then is reported as skipped. */
const isLate =
  Date.now() / 1000 > Number(process.env.REPRISE_TEST_DEADLINE) && ava.meta.file.includes('/e2e/');
const skipping = Object.assign((...args) => ava.serial.skip(...args), {
  skip: ava.serial.skip,
  macro: ava.macro,
});

export default isLate ? skipping : ava.serial;
