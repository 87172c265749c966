use strict;
use warnings;

my $dir = $ENV{STATE_DIR} // '/var/lib/feedsync';
open(my $state, '>', "$dir/position") or die "cannot save the position: $!";
print $state time, "\n";
close $state;
print "synced\n";
