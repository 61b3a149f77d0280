#!/usr/bin/env perl
# The installed Fortran modules against the headers, and the programs that use them.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Installed;
use Utility;

plan skip_all => 'gfortran is not installed' unless have 'command -v gfortran';

compile_fortran("$EXAMPLES/madelung.f90", 'madelung');
is output_of('./madelung'), "line    1.38629436\nsquare  1.61554263\ncube    1.74756459\n", "Madelung's constants";

# From the same scheme in Python, with Cantera's reactor.
compile_fortran("$EXAMPLES/mixing-layer.f90", 'layer');
my ($time, $hottest, $water) = output_of("./layer '$EXAMPLES/hydrogen.yaml'") =~ / (\d\S*)/g;
near $time,    6e-5,     1e-4, 'the layer ignites on time';
near $hottest, 2235.585, 1e-4, 'to its temperature';
near $water,   0.163304, 1e-4, 'and water';
like((shell('./layer missing.yaml'))[2], qr/^mixing-layer: missing.yaml: cannot open/, "it shows the library's message");

compile_fortran("$FindBin::Bin/clients/arguments.f90", 'arguments');
relay_checks('./arguments');

for (['a target', 'plain'], ['contiguous', 'cells%rate']) {
    my ($what, $array) = @$_;
    spew 'bound.f90', <<"END";
use svante
type cell
  real :: amount, rate
end type
type(cell), target :: cells(3)
real :: plain(3)
print *, svante_ode_bind(svante_ode(), svante_ode_state, $array)
end
END
    like((shell('gfortran -fsyntax-only bound.f90'))[2], qr/specific function|contiguous|target/i,
        "binding an array that is not $what does not compile");
}

SKIP: {
    skip 'libsvante-mpi was not built', 1 unless $HAS_MPI;
    my $with_mpi = output_of('pkg-config --libs svante-mpi') =~ /mpich/ ? 'mpif90.mpich' : 'mpif90';
    skip "$with_mpi is not installed", 1 unless have "command -v $with_mpi";
    compile_fortran("$FindBin::Bin/clients/ranks.f90", 'ranks', package => 'svante-mpi', compiler => $with_mpi);
    is output_of("'$ENV{SVANTE_TEST_MPIRUN}' 2 ./ranks"), "1.386294\n" x 2, 'two ranks share a chain';
}

# What the two compilers make of the declarations.
my $package = $HAS_MPI ? 'svante-mpi' : 'svante';
my $modules = join ' ', map {"'$INCLUDE/$_.f90'"} 'svante', $HAS_MPI ? $package : ();
my $c = output_of("$ENV{CC} -E -P -dD \$(pkg-config --cflags $package) '$INCLUDE/$package.h'");
my $fortran = output_of("gfortran -fsyntax-only -fc-prototypes $modules") =~ s{ ?/\*.*?\*/ ?}{}gr;
my $enumerations = join '|', $c =~ /\benum (svante_\w+)/g;

# gfortran writes void * for a type(c_ptr) and for a pointer to one, and knows no signs.
sub plain_type {
    my ($type) = @_;
    return 'callback' if $type =~ /\(|^svante_\w+_(callback|function)$/;
    return 'address'  if $type =~ /\*.*\*|void \*/;
    $type =~ s/\b($enumerations|unsigned|MPI_Fint)\b/int/;
    $type =~ s/\blong( long)?\b/int64_t/;
    return $type =~ /svante_/ ? 'address' : $type;
}

sub prototypes_in {
    my %prototypes;
    for (split /;/, $_[0] =~ s/^#.*//gmr =~ s/\s+/ /gr =~ s/typedef (\w+) \(\*(\w+)\)/$1 $2/gr) {
        my ($returns, $name, $list) = /([\w *]*?) ?\b(svante_\w+) ?\( ?(.*)\)$/ or next;
        my @parameters = map { /^(.*?) ?(\w+)(\)\(\))?$/; plain_type($1) . " $2" } grep { $_ ne 'void' } split /, /, $list;
        $prototypes{$name} = [$returns =~ /\*/ ? 'address' : plain_type($returns =~ s/^ +//r), @parameters];
    }
    return \%prototypes;
}

my $declared = prototypes_in($c);
delete $declared->{svante_mpi_context_create};
is_deeply prototypes_in($fortran), $declared, keys(%$declared) . ' functions and callback types have the prototypes of C';

my %is_constant = map { $_ => 1 } $c =~ /\b(SVANTE_\w+) = /g, $c =~ /^#define (SVANTE_\w+) \S/gm;
my @constants   = sort keys %is_constant;
my @others      = (map({s/_fortran$//r} sort keys %$declared), $c =~ /\bstruct (svante_\w+)/g);
spew 'constants.c', join "\n", "#include <stdio.h>\n#include <$package.h>\nint main(void) {",
    (map {qq{printf("$_ %d\\n", $_);}} @constants), "}\n";
spew 'constants.f90', join "\n", (map { 'use ' . (/^svante_mpi_/i ? 'svante_mpi' : 'svante') . ", only: $_" } @constants, @others),
    (map {"print '(a, i0)', '$_ ', $_"} @constants), "end\n";
compile('constants.c', 'in-c', package => $package);
compile_fortran('constants.f90', 'in-fortran', package => $package);
is output_of('./in-fortran'), output_of('./in-c'), 'all are public, and ' . @constants . ' constants have the values of C';

done_testing;
