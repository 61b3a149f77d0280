#!/usr/bin/env perl
# The EXAMPLES of the installed pages of section 3: each a whole program, and then what it prints.
# Those outputs are closed forms, but for the reactor's, which is Cantera's.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Installed;
use Utility;

output_of("cp '$EXAMPLES/hydrogen.yaml' .");
for my $path (glob "'$MAN/man3/*.3'") {
    my $page = $path =~ s{.*/}{}r;
    my ($section) = slurp($path) =~ /^\.SH EXAMPLES\n(.*?)^\.SH /ms or next;
    my @blocks    = displays_in($section);
    while (my ($program, $output) = splice @blocks, 0, 2) {
        my $mpi = $program =~ /<svante-mpi\.h>/;
      SKIP: {
            if ($program =~ /^end program/m) {
                skip 'gfortran is not installed', 1 unless have 'command -v gfortran';
                compile_fortran(spew('example.f90', $program), 'example');
            } else {
                compile(spew('example.c', $program), 'example', package => $mpi ? 'svante-mpi' : 'svante');
            }
            is output_of(($mpi ? "'$ENV{SVANTE_TEST_MPIRUN}' 3 " : '') . './example'), $output, "the example of $page";
        }
    }
}

done_testing;
