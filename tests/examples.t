#!/usr/bin/env perl
# The examples in C, built against the installed library.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Installed;
use Utility;

my $chain = qr/constant 1\.386294361\nrestoring force +-0\.17742920/;

for my $language ('C', 'C++') {
    my @options = (cxx => $language eq 'C++');

    compile("$EXAMPLES/chain.c", 'chain', @options);
    like output_of('./chain'), $chain, "the chain, as $language, gives 2 ln 2 and the force that mpmath does";

    compile("$EXAMPLES/reaction-diffusion.c", 'front', @options);
    my ($speed, $error) = output_of('./front') =~ /^front speed +(\S+).*^largest error (\S+)/ms;
    near $speed, sqrt(2) / 4, 1e-4, "Nagumo's front, as $language, has the exact speed";
    cmp_ok $error // 1, '<', 2e-4, 'and shape';

  SKIP: {
        skip 'libsvante-mpi was not built', 1 unless $HAS_MPI;
        compile("$EXAMPLES/electrolyte-mpi.c", 'salt', @options, package => 'svante-mpi');
        like output_of("'$ENV{SVANTE_TEST_MPIRUN}' 2 ./salt 0"), qr/ -1\.0922\d+ /,
            "the electrolyte, as $language, has Madelung's energy on two ranks";
    }
}

# The least energy that SciPy's BFGS finds from random starts.
compile("$EXAMPLES/morse.c", 'morse');
is output_of('./morse'), "energy -17.552961\n", 'the Morse cluster anneals to its best shape';

# From the same scheme in Python, by Runge-Kutta on rates that agree with Cantera's.
compile("$EXAMPLES/flame.c", 'flame');
my ($speed, $burnt, $drift) = output_of("./flame '$EXAMPLES/hydrogen.yaml'") =~ / (-?\d\S*)/g;
near $speed, 8.567977, 1e-4, 'the flame has its speed';
near $burnt, 2709.578, 1e-4, 'and temperature';
cmp_ok abs $drift, '<', 1e-9, 'and keeps its energy';

SKIP: {
    skip 'CMake is not installed', 2 unless have 'command -v cmake';
    my $fortran = have 'command -v gfortran';
    local @ENV{qw(FC FFLAGS)} = ('gfortran', $SANITIZERS) if $fortran;
    output_of("cmake -S '$EXAMPLES' -B project && cmake --build project");

    delete local $ENV{LD_LIBRARY_PATH};
    like output_of('project/chain'), $chain, 'CMake finds the library by pkg-config';
    skip 'gfortran is not installed', 1 unless $fortran;
    like output_of('project/madelung'), qr/^cube +1\.74756459$/m, 'and the Fortran module';
}

done_testing;
