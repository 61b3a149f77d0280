#!/usr/bin/env perl
# The installed tree, after it has been moved: as a user meets it.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

use Cwd 'getcwd';

my $build = $ENV{SVANTE_TEST_BUILD} or plan skip_all => 'there is no build tree';
my $here = getcwd();

sub output_of {
    my ($status, $out, $err) = shell(@_);
    die "$_[0] gave $status: $out$err" if $status;
    return $out;
}

delete @ENV{qw(MAKEFLAGS MAKELEVEL LD_LIBRARY_PATH)};
output_of("$ENV{MAKE} -C '$build' install DESTDIR='$here/staged' && mv staged moved");

my ($lib, $bin, $include, $man) = map {
    output_of("find '$here/moved' -path '*/$_'") =~ s/\/\Q$_\E\n//r
} qw(libsvante.so svante-info svante.h man7/svante.7);

like output_of("readelf -d '$lib/libsvante.so'"), qr/SONAME.*libsvante\.so\.1\b/, 'the library has a soname';
unlike output_of("readelf -d '$lib/libsvante.so'"), qr/NEEDED.*(cuda|stdc|mpi)/, 'and needs no CUDA, C++ or MPI';

my $has_mpi = -e "$lib/libsvante-mpi.so";
my $mpirun  = "'$ENV{SVANTE_TEST_MPIRUN}'";
my @declared;
for (['libsvante', "$include/svante/*.h"], $has_mpi ? ['libsvante-mpi', "$include/svante-mpi.h"] : ()) {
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

my ($flags, $mpi_flags) = map {
    output_of("PKG_CONFIG_PATH='$lib/pkgconfig' pkg-config --define-variable=prefix='"
            . ($include =~ s{/include$}{}r) . "' --cflags --libs $_") =~ s/\n//r
} 'svante', $has_mpi ? 'svante-mpi' : ();
my $strict = '-Wall -Wextra -Wconversion -pedantic -Werror';
for my $header (glob "'$include/svante.h' '$include/svante/*.h'") {
    ok have("$ENV{CC} -std=c99 $strict -fsyntax-only -I'$include' -x c '$header'"), $header =~ s{.*/}{}r . ' is C99';
}
for (["$ENV{CC} -std=c99", 'C'], ['c++ -std=c++11 -x c++', 'C++']) {
    my ($compiler, $language) = @$_;
    output_of("$compiler $strict $ENV{CFLAGS} '$EXAMPLES/chain.c' $ENV{LDFLAGS} $flags -o chain");
    like output_of("LD_LIBRARY_PATH='$lib' ./chain"), qr/constant 1\.386294361\nrestoring force +-0\.17742920/,
        "the example, as $language, gives 2 ln 2 and the force that mpmath does";

    output_of("$compiler $strict $ENV{CFLAGS} '$EXAMPLES/reaction-diffusion.c' $ENV{LDFLAGS} $flags -lm -o front");
    my ($speed, $error) = output_of("LD_LIBRARY_PATH='$lib' ./front") =~ /^front speed +(\S+).*^largest error (\S+)/ms;
    near $speed, sqrt(2) / 4, 1e-4, "Nagumo's front, as $language, has the exact speed";
    cmp_ok $error // 1, '<', 2e-4, 'and shape';
}

# The least energy that SciPy's BFGS finds from random starts.
output_of("$ENV{CC} -std=c99 $strict $ENV{CFLAGS} '$EXAMPLES/morse.c' $ENV{LDFLAGS} $flags -lm -o morse");
is output_of("LD_LIBRARY_PATH='$lib' ./morse"), "energy -17.552961\n", 'the Morse cluster anneals to its best shape';

# The expected values come from the same schemes in Python: the flame's by Runge-Kutta on rates that
# agree with Cantera's, the layer's by Cantera's reactor.
output_of("$ENV{CC} -std=c99 $strict $ENV{CFLAGS} '$EXAMPLES/flame.c' $ENV{LDFLAGS} $flags -o flame");
my ($speed, $burnt, $drift) = output_of("LD_LIBRARY_PATH='$lib' ./flame '$EXAMPLES/hydrogen.yaml'") =~ / (-?\d\S*)/g;
near $speed, 8.567977, 1e-4, 'the flame has its speed';
near $burnt, 2709.578, 1e-4, 'and temperature';
cmp_ok abs $drift, '<', 1e-9, 'and keeps its energy';

SKIP: {
    skip 'libsvante-mpi was not built', 3 unless $has_mpi;
    for (["$ENV{CC} -std=c99", 'C'], ['c++ -std=c++11 -x c++', 'C++']) {
        my ($compiler, $language) = @$_;
        output_of("$compiler $strict $ENV{CFLAGS} '$EXAMPLES/electrolyte-mpi.c' $ENV{LDFLAGS} $mpi_flags -lm -o salt");
        like output_of("LD_LIBRARY_PATH='$lib' $mpirun 2 ./salt 0"), qr/ -1\.0922\d+ /,
            "the electrolyte, as $language, has Madelung's energy on two ranks";
    }
    spew 'older.c', 'const char *const svante_private_core[8] = {"0.0.0/0/0"};';
    output_of("cc -shared -fPIC older.c -o older.so");
    like((shell("$library_path ASAN_OPTIONS=verify_asan_link_order=0:detect_odr_violation=0 $mpirun 1 "
                    . "env LD_PRELOAD='$here/older.so' '$bin/svante-forces-mpi' none.xyz"))[2],
        qr/are of different versions/, 'libsvante-mpi refuses another libsvante');
}

SKIP: {
    skip 'gfortran is not installed', 4 unless have 'command -v gfortran';
    my $sanitizers = join ' ', $ENV{CFLAGS} =~ /(-fsanitize=\S+)/g;
    output_of("gfortran -std=f2008 -Wall -Wextra -Werror $sanitizers '$EXAMPLES/mixing-layer.f90' $ENV{LDFLAGS} $flags -o layer");
    my ($time, $hottest, $water) = output_of("LD_LIBRARY_PATH='$lib' ./layer '$EXAMPLES/hydrogen.yaml'") =~ / (\d\S*)/g;
    near $time,    6e-5,     1e-4, 'the layer, in Fortran, ignites on time';
    near $hottest, 2235.585, 1e-4, 'to its temperature';
    near $water,   0.163304, 1e-4, 'and water';
    like((shell("LD_LIBRARY_PATH='$lib' ./layer missing.yaml"))[2], qr/^mixing-layer: missing.yaml: cannot open/, "it shows the library's message");
}

done_testing;
