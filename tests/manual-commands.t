#!/usr/bin/env perl
# The commands of the READMEs and the man pages, as they are written, in a copy of the examples.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Installed;
use Utility;

my $source = $ENV{SVANTE_TEST_SOURCE};
my $WRITES = qr/(?:-o|--plot|--log|--trajectory|--checkpoint|--history)\s+(\S+)/;
my $stand_ins = qq{mpirun() { shift; '$ENV{SVANTE_TEST_MPIRUN}' "\$@"; }; cc() { command $ENV{CC} $SANITIZERS "\$@"; }};

sub blocks_of {
    my $text = slurp($_[0]);
    return $_[0] =~ /\.md$/ ? map { s/^    //mgr } $text =~ /\n\n((?:    .*\n)+)/g : displays_in($text);
}

sub try_command {
    my ($command) = @_;
  SKIP: {
        skip "CI runs $command", 1 if $command =~ m{^scripts/};
        skip 'libsvante-mpi was not built', 1 if $command =~ /^mpirun/ && !$HAS_MPI;
        skip 'gnuplot is not installed', 1 if $command =~ /--plot/ && !have 'command -v gnuplot';
        my ($status, $out, $err) = shell("$stand_ins\n$command\n");
        my @missing = grep { !-s } $command =~ /$WRITES/g;
        ok $status == 0 && $err eq '' && !@missing, $command =~ s/\s+/ /gr or diag "$err@missing";
        like $out, qr/^-1\.7475646$/, "which gives Madelung's constant" if $command eq './madelung';
    }
}

my @documents = ("$MAN/man7/svante.7", "$source/README.md", "$source/examples/README.md", glob "'$MAN/man1/*.1'");
for my $number (grep { !$ENV{SVANTE_TEST_BRIEF} || $_ % 3 == 0 } 0 .. $#documents) {
    output_of("mkdir $number && cp '$EXAMPLES'/* $number");
    chdir $number or die "$number: $!";
    for my $block (blocks_of($documents[$number])) {
        if ($block =~ /^#include/) {
            spew 'madelung.c', $block;
        } else {
            try_command($_) for split /\n/, $block =~ s/\\\n//gr;
        }
    }
    chdir '..';
}

my $header = slurp("$INCLUDE/svante.h");
is join('.', map { $header =~ /^#define SVANTE_VERSION_$_ (\d+)$/m } qw(MAJOR MINOR PATCH)), json_of('info')->{version},
    "the header has the library's version";

done_testing;
