#!/usr/bin/env perl
# Each stated limit of models and mechanisms is refused by name, under caps on
# memory and processor time.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

# A sanitizer needs unlimited address space, and many times the time.
my $sanitized = ($ENV{CFLAGS} // '') =~ /-fsanitize/;
our $SECONDS = 1;

sub capped {
    my ($command, $words) = @_;
    my $caps = $sanitized ? '' : "ulimit -v 1048576; ulimit -t $SECONDS;";
    my ($status, $out, $err) = shell("$caps '$ENV{SVANTE_TEST_BIN}'/svante-$command --device cpu --threads 1 --quiet");
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    ok($status == 2 && $err =~ /\Q$words\E/, $words) or diag "status $status: $out$err";
}

sub model     { capped 'ode ' . spew('model',       $_[0]), $_[1] }
sub mechanism { capped 'react ' . spew('mechanism', $_[0]), $_[1] }

sub numbered {
    my ($count, $pattern) = @_;
    return join '', map { $pattern =~ s/#/$_/gr } 1 .. $count;
}

my $long = 'x' x (2**20 + 1);

model "x[0..1000]'=1",                                         'more than 1000 variables';
model "x'=1\npar a[0..10000]=1",                               'more than 10000 parameters';
model "x'=1\naux a[0..10000]=1",                               'more than 10000 auxiliaries';
model "x'=1\n%[1..99999]\na[j]=1\nb[j]=1\nc[j]=1\n%",          'more than 200000 names';
model "x'=1\nf(" . numbered(20, 'a#,') . 'b)=1',               'more than 20 arguments';
model "x'=1\na[1..999999999]=1",                               'more than 100000 members';
model "x'=$long",                                              '1 MiB';
model "x'=" . '(' x 1e6,                                       'more than 200 deep';
spew 'model', "x'=1";
capped 'ode model --count 2147483648', 'to 2147483647';
capped 'ode model --rtol 9e-15',       'the least is 1e-14';

# These show only once the model is written out, which takes most of a second.
SKIP: {
    skip 'large models: there is a sanitizer', 3 if $sanitized;
    local $SECONDS = 2;
    model "x'=sum(1,1e9)of(x)",         'too large once its arrays';
    model "x'=sum(1,1e9)of((x+i')^15)", 'it needs more than 2097152 operations';
    model "r=sum(0,999)of(shift(x1,i')^3)\ns=sum(1,999)of(sin(r*i'))\nx[1..1000]'=s*[j]",
        'the model needs more than 2097152 operations';
}

my $phase   = "phases: [{thermo: ideal-gas, kinetics: gas}]\n";
my $species = "- {name: S#, composition: {H: 1}, thermo: {model: constant-cp}}\n";
my $gas     = $phase . "species:\n" . numbered(65, $species) . "reactions:\n";

mechanism "SPECIES\n" . numbered(10001, "S#\n"),         'more than 10000 species';
mechanism "${phase}species:\n" . numbered(10001, $species), 'more than 10000 species';
mechanism 'SPECIES ' . 'S' x 256,                        'needs 1 to 255 bytes';
mechanism "ELEMENTS\n" . numbered(33, "X#/1/\n"),        'more than 32 elements';
mechanism "${phase}species: [{name: H, composition: {H: 1}, thermo: {model: NASA7, data: [" . '[], ' x 100 . ']}}]',
    'more than 99 ranges';
mechanism "$gas- equation: " . 'S1 + ' x 1000 . 'S1 => S1',       'longer than 4096 bytes';
mechanism "$gas- equation: " . numbered(64, 'S# + ') . 'S65 => S1', 'more than 64 species';
mechanism $gas . "- {equation: S1 => S2, rate-constant: [1, 0, 0], duplicate: true}\n" x 1001,
    'more than 1000 reactions have these species';
mechanism "$gas- {equation: S1 => S2, type: Chebyshev, temperature-range: [1, 2], pressure-range: [1, 2], data: ["
    . '[1], ' x 33 . ']}', '1 to 32 terms';
mechanism "SPECIES $long",           '1 MiB';
mechanism 'phases: ' . '[' x 1e6,    'deeper than 200';
mechanism "phases: &a0 [x, x]\n" . join('', map { sprintf "k$_: &a$_ [*a%d, *a%d]\n", $_ - 1, $_ - 1 } 1 .. 60),
    'aliases expand to more than 64 MiB';
spew "file$_", 'species: []' for 1 .. 64;
mechanism 'phases: [{thermo: ideal-gas, species: [' . numbered(64, '{file#/species: all}, ') . ']}]', 'more than 64 files';
truncate 'mechanism', 2**27 + 1 or die "cannot extend a file: $!";
capped 'react mechanism', 'larger than 128 MiB';

done_testing;
