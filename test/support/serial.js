// Tests run in turn within a file, while files run side by side. ava's own `serial` option also runs the files in turn.
import ava from 'ava';

export default ava.serial;
