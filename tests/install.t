#!/usr/bin/env perl
# The installed tree, after it has been moved: as a user meets it.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Installed;
use Utility;

use Cwd 'getcwd';

my $here = getcwd();

# A copy, since parts of it get damaged.
output_of("cp -a '$STAGED' moved");
my ($lib, $bin, $include, $man) = map {s/^\Q$STAGED/$here\/moved/r} $LIB, $BIN, $INCLUDE, $MAN;
delete $ENV{LD_LIBRARY_PATH};

like output_of("readelf -d '$lib/libsvante.so'"), qr/SONAME.*libsvante\.so\.1\b/, 'the library has a soname';
unlike output_of("readelf -d '$lib/libsvante.so'"), qr/NEEDED.*(cuda|stdc|mpi)/, 'and needs no CUDA, C++ or MPI';

my $mpirun = "'$ENV{SVANTE_TEST_MPIRUN}'";
my @declared;
for (['libsvante', "$include/svante/*.h"], $HAS_MPI ? ['libsvante-mpi', "$include/svante-mpi.h"] : ()) {
    my ($name, $pattern) = @$_;
    my $headers  = join '', map { slurp($_) } glob "'$pattern'";
    my @own      = sort $headers =~ s{/\*.*?\*/}{}gsr =~ /\b(svante_\w+)\((?!\*)/g;
    my @exported = grep { !/^SVANTE_|^svante_private_\w+\@\@SVANTE_PRIVATE$|^__odr_asan/ }
        output_of("nm -D --defined-only '$lib/$name.so'") =~ / \w (\S+)/g;
    is_deeply [sort map { s/\@\@SVANTE_(MPI_)?[\d.]+$//r } @exported], \@own, "$name exports just what its headers declare";
    is_deeply [grep { !/\@\@SVANTE_/ } @exported], [], 'each with a version';
    push @declared, @own;
}

my @undocumented = grep {
    my $page = -e "$man/man3/$_.3" ? slurp("$man/man3/$_.3") : '';
    $page = slurp("$man/$1") if $page =~ /^\.so (\S+)/;
    index($page, "\\fB$_\\fP(") < 0;
} @declared;
is_deeply \@undocumented, [], 'every function has a man page';

# With the names of the parameters, which are keywords in Fortran.
my $synopses   = join '', map { slurp($_) =~ s/\\f[BIP]|\s//gr } glob "'$man/man3/*.3'";
my @prototypes = map { slurp($_) =~ s{/\*.*?\*/}{}gsr =~ /^(\w[\w\s*(]*svante_\w+\)?\([^;]*;)/gm }
    glob "'$include/*.h' '$include/svante/*.h'";
cmp_ok @prototypes, '>', @declared, 'the headers have functions and callback types';
is_deeply [grep { index($synopses, s/\s//gr) < 0 } @prototypes], [], 'and each stands in a synopsis as declared';

my $library_path = $bin =~ m{/moved/usr/bin$} ? "LD_LIBRARY_PATH='$lib'" : '';
for my $name (map {s{.*/}{}r} glob "'$bin/*'") {
    my $serial = $name =~ s/-mpi$//r;
    my $manual = join '', map { slurp("$man/$_") =~ s/\\-/-/gr } "man1/$name.1", "man1/$serial.1", 'man1/svante-forces.1', 'man7/svante.7';
    my $start  = $name eq $serial ? '' : "$mpirun 1";
    my @flags  = output_of("$library_path $start '$bin/$name' --help") =~ /^  (-\S+)/mg;
    is_deeply [grep { $manual !~ /\Q$_\E\b/ } @flags], [], "$name runs, and its flags are in the manual";
}

SKIP: {
    my $module = "$lib/svante/svante-cuda.so";
    skip 'the CUDA module was not built', 3 unless -e $module;
    unlike output_of("$library_path '$bin/svante-info'"), qr/CUDA module/, 'the module is found after the move';
    spew 'stale.c', 'const char *const svante_cuda_entry = "0.0.0/0";';
    output_of("$ENV{CC} -shared -fPIC stale.c -o '$module'");
    like output_of("$library_path '$bin/svante-info'"), qr{has interface 0\.0\.0/0}, 'a stale one is refused';
    unlink $module;
    like output_of("$library_path '$bin/svante-info'"), qr/no CUDA module at \Q$module/, 'and a missing one is explained';
}

for my $header (glob "'$include/svante.h' '$include/svante/*.h'") {
    ok have("$ENV{CC} -std=c99 $STRICT -fsyntax-only -I'$include' -x c '$header'"), $header =~ s{.*/}{}r . ' is C99';
}

SKIP: {
    skip 'libsvante-mpi was not built', 1 unless $HAS_MPI;
    spew 'older.c', 'const char *const svante_private_core[8] = {"0.0.0/0/0"};';
    output_of("cc -shared -fPIC older.c -o older.so");
    like((shell("$library_path ASAN_OPTIONS=verify_asan_link_order=0:detect_odr_violation=0 $mpirun 1 "
                    . "env LD_PRELOAD='$here/older.so' '$bin/svante-forces-mpi' none.xyz"))[2],
        qr/are of different versions/, 'libsvante-mpi refuses another libsvante');
}

done_testing;
