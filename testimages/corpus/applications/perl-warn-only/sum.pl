use strict;
use warnings;

open(my $in, '<', '/var/lib/stats/input') or die "input: $!";
my $sum = 0;
$sum += $_ while <$in>;
if (open(my $history, '>>', '/var/lib/stats/history')) {
    print $history "$sum\n";
} else {
    warn "no history: $!";
}
print "$sum\n";
