#!/usr/bin/env perl
# Each limit of the files and the utilities is refused by name, within a second
# of processor time and 512 MiB of memory.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

# AddressSanitizer reserves terabytes, and is several times slower.
local $Utility::PRELUDE = ($ENV{CFLAGS} // '') =~ /sanitize=\S*address/ ? 'ulimit -t 10;' : 'ulimit -t 1; ulimit -v 524288;';

sub beyond {
    my ($command, $words, $status) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    refused $command =~ s/^\S+/$& --device cpu --threads 1/r, $status // 2, $words;
}

sub xyz {
    my ($count, $comment, $rows) = @_;
    return spew 'big.xyz', "$count\n$comment\n" . ($rows // '');
}

sub data {
    my ($counts, $sections) = @_;
    return spew 'big.data', "units lj\n$counts\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n$sections\n";
}

my $most      = 2**31 - 1;
my $salt      = "$DATA/madelung-nacl.xyz";
my $molecules = "$DATA/molecules.data";
my $lorenz    = "$EXAMPLES/lorenz.ode";
my $hydrogen  = "$EXAMPLES/hydrogen.yaml";

beyond 'forces ' . xyz($most + 1, ''), "is outside 0..$most";
beyond 'forces ' . data(($most + 1) . ' atoms', 'Atoms'), "is outside 0..$most";
beyond "forces $salt --replicate 1000 1000 1000", "particles, but the most is $most";
beyond "forces $molecules --replicate 1000 1000 1000", "atoms, but the most is $most";
beyond "ode $lorenz --count " . ($most + 1), "from 0 to $most";
beyond "ode $lorenz --sweep x=0:1:65536 --sweep y=0:1:32768", "more than $most systems";

# A count allocates nothing that the file cannot fill.
beyond 'forces ' . xyz($most, '', "X 0 0 0\n"), "ends after 1 of $most particles";
beyond 'forces ' . data("$most atoms\n1 atom types", "Atoms\n1 1 0.5 0 0 0"), "Atoms ends after 1 of its $most rows";
beyond 'forces ' . data("$most bonds\n1 bond types", "Bonds\n1 1 1 2"), "Bonds ends after 1 of its $most rows";
beyond 'forces ' . data('100000 atom types', "PairIJ Coeffs\n1 1 1 1"), 'ends after 1 of its 5000050000 rows';

spew 'long', 'x' x (2**20 + 1);
beyond $_, 'long:1: the line is longer than 1 MiB'
    for 'forces long', 'integrate long --steps 0', "forces $salt --probes long", "forces $salt --plan long",
    'ode long', "ode $lorenz --states long", 'react long', "react $hydrogen --dt 1 --states long";
beyond 'forces /dev/zero', 'this is not text';
spew 'long.plan', "# remark\n" x 2**17;
beyond "forces $salt --plan long.plan", 'too long to be a plan';

# Lines at the limit, of what a reader searches for.
beyond 'forces ' . spew('big.data', 'units' x (2**20 / 5) . "\n1 atoms\n"), 'the file ends before any section';
beyond 'forces ' . xyz(1, 'a=b ' x 2**18), 'ends after 0 of 1 particles';
beyond "ode $lorenz --states " . spew('big.csv', 'x,' x 2**19), 'columns 1 and 2 are both x';

beyond 'forces ' . xyz(1, 'Properties=' . join ':', map {"c$_:R:1"} 0 .. 1000), 'more than 1000 columns';
beyond 'forces ' . xyz(1, "Properties=pos:R:$most"), 'more values than fit a line';
beyond 'forces ' . xyz(1, 'a=' . '[' x 201 . ']' x 201), 'nested more than 200 deep';
beyond 'forces ' . data('100001 atom types', 'Atoms'), 'is outside 0..100000';
beyond 'integrate --steps 0 ' . xyz(10001, '', join '', map {"S$_ $_ 0 0\n"} 0 .. 10000), ':10003: there may be 10000 species';
beyond 'integrate --steps 0 ' . xyz(1, '', 'S' x 32 . " 0 0 0\n"), 'names of up to 31 bytes';
beyond "integrate --steps 0 --pair-coeff '1,*=1,1' " . data("1 atoms\n2049 atom types", "Masses\n" . join('', map {"$_ 1\n"} 1 .. 2049) . "Atoms\n1 1 0 0 0"),
    'up to 2048 types';
beyond "integrate $molecules --steps 9007199254740992", 'from 0 to 9007199254740991';
beyond "integrate $molecules --steps 0 --pbc none" . ' --wall sphere=99' x 17, '16 walls';
beyond "forces $DATA/dipoles-bulk.xyz --replicas 1001", '1000';
beyond 'forces ' . xyz(1, 'n_replicas=1001 Properties=pos:R:3:dipole:R:3', "0 0 0 0 0 1\n"), 'from 0 to 1000';
beyond 'estimate-error --box 1 1 1 --bessel-cutoff 3 --scan switch-radius=0.1:1:100001', 'from 1 to 100000';
refused 'info --threads 1025', 2, '1024';

SKIP: {
    skip 'memory has no cap', 2 if $Utility::PRELUDE !~ /-v/;
    beyond "forces $_ --replicate 500 500 500", 'out of host memory', 1 for $salt, $molecules;
}

done_testing;
