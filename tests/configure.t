#!/usr/bin/env perl
# configure takes the programs that it is given by name, and no others in their place;
# and it builds the CUDA module alone only for a library of its own version.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

use Cwd 'getcwd';

my $build  = $ENV{SVANTE_TEST_BUILD} or plan skip_all => 'there is no build tree';
my $source = $ENV{SVANTE_TEST_SOURCE};
plan skip_all => 'a source folder that is configured allows no second build' if -e "$source/config.status";

chmod 0755, spew('other-mpicc', "#!/bin/sh\necho cc -O3 -I/other/include -L/other/lib -lother\n"),
    spew('other-nvcc', "#!/bin/sh\nexit 1\n");
$ENV{PATH} = getcwd() . ":$ENV{PATH}";

my ($version) = slurp("$build/Makefile") =~ /^VERSION = (\S+)/m;
for (
    ['',       '',               'pkg-config finds no libsvante'],
    ['0.9.9',  '',               "libsvante is 0.9.9, but this source is $version"],
    [$version, '',               'libsvante is not in /nowhere'],
    [$version, '--without-cuda', 'leave nothing to build'],
) {
    my ($installed, $option, $words) = @$_;
    spew 'svante.pc', "libdir=/nowhere\nName: Svante\nDescription: -\nVersion: $installed\n" if $installed;
    my ($status, undef, $err) =
        shell("PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=. '$source/configure' --enable-cuda-module-only $option");
    ok $status && index($err, $words) >= 0, "the module alone is refused: $words" or diag $err;
}

# The build's own options may be what finds the libraries.
my $options = (shell("'$build/config.status' --config"))[1] =~ s/\n//r;
my ($status, $out, $err) = shell("'$source/configure' $options --srcdir='$source'"
        . ' --disable-dependency-tracking --with-mpi=check --with-cuda=check --with-cuda-arch='
        . ' MPI_CFLAGS= MPI_LIBS= MPICC=other-mpicc NVCC=other-nvcc PERL=other-perl');
is $status, 0, 'configure does without what is optional' or BAIL_OUT($err);

my %variable = slurp('Makefile') =~ /^(\w+) = (.*)$/gm;
is $variable{MPI_CFLAGS}, '-I/other/include',     'the named wrapper gives the headers';
is $variable{MPI_LIBS},   '-L/other/lib -lother', 'and the libraries';
is $variable{PERL},       'other-perl',           'the named Perl runs the tests';
like $out, qr/MPI library: not built/, 'an MPI that does not link is not replaced by another';
like $out, qr/CUDA module: not built, because other-nvcc cannot/, 'nor is an nvcc that does not compile';

done_testing;
