# Answers perl's `syscall` as xnu answers sysctl (bsd/kern/kern_sysctl.c), from /proc. Any other call fails.
package StandInSysctl;
use strict;
use warnings;

my $ARG_MAX = 262144;

sub contents {
  open(my $file, '<:raw', $_[0]) or return '';
  local $/;
  return <$file> // '';
}

sub procargs {
  my ($pid) = @_;
  my $path = readlink("/proc/$pid/exe") // return undef;
  my $arguments = contents("/proc/$pid/cmdline");
  # xnu counts the arguments at exec, so a title that is written over them does not change their number.
  my $count = $arguments =~ /^[^\0]*\0{2,}\z/ ? 2 : $arguments =~ tr/\0//;
  my $isApples = $path =~ m{^(/usr)?/bin/(ba|da|z)?sh$};
  my $rest = $isApples ? '' : contents("/proc/$pid/environ") . "ptr_munge=\0main_stack=\0";
  return pack('i', $count) . pack('Z* x!8', $path) . $arguments . $rest;
}

BEGIN {
  *CORE::GLOBAL::syscall = sub {
    my ($call, $name, $length, undef, $size) = @_;
    my ($room, $asked) = (unpack('Q', $size), join(' ', unpack("i$length", $name)));
    return -1 if $call != 202 || $room > length($_[3]) || $room > $ARG_MAX;
    my $value = $asked eq '1 8' ? pack('i', $ARG_MAX) : $asked =~ /^1 49 (\d+)$/ ? procargs($1) : undef;
    return -1 if !defined($value) || length($value) > $room;
    substr($_[3], 0, length($value)) = $value;
    $_[4] = pack('Q', length($value));
    return 0;
  };
}

1;
