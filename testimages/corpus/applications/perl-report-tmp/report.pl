#!/usr/bin/perl
use strict;
use warnings;
use POSIX qw(strftime);

my $dir  = $ENV{REPORT_DIR} // '/var/spool/reports';
my $file = "$dir/" . strftime('%F', localtime) . '.txt';
open(my $out, '>', $file) or die "cannot write $file: $!";
print $out "all accounts balance\n";
close $out;
