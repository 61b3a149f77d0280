#!/usr/bin/env perl
# Every later svante-integrate goes on from this checkpoint. It is of step 20 of a run whose log
# was then taken on to step 40.
use strict;
use warnings;

use Config;
use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

plan skip_all => 'the sample has the other byte order' if $Config{byteorder} !~ /^1234/;

my $sample   = "$DATA/stored/checkpoint-1-integrate";
my @expected = table_of(slurp("$sample.csv"));

for my $device (devices()) {
    spew 'run.ckpt', slurp($sample);
    spew 'log.csv',  slurp("$sample.csv") =~ s/^25,.*//msr;
    my $got = json_of("integrate --resume run.ckpt --device $device --steps 20 -o end.xyz");
    my @rows = table_of(slurp('log.csv'));

    is "$got->{step} $got->{time}", '40 20', "$device: it has the step and the time";
    is join(' ', map { $_->{step} } @rows), join(' ', map { 5 * $_ } 0 .. 8), 'the log goes on as its flags say';
    near $rows[-1]{$_}, $expected[-1]{$_}, 1e-6, "to the same $_" for sort keys %{ $expected[-1] };
    my ($frame) = frames_of('end.xyz');
    is scalar @{ $frame->{columns}{pos} }, $got->{n}, 'the input is in it';
    refused 'integrate --resume run.ckpt --steps 1 --cutoff 5', 2, '--cutoff is not as in the run';
}

done_testing;
