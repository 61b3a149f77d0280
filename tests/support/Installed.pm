# The installed tree, away from its prefix, with the paths that a user would set.
# Make installs it for the tests in the list installed_tests.
package Installed;

use strict;
use warnings;

use Cwd 'getcwd';
use Exporter 'import';
use Test::More;
use Utility;

our @EXPORT = qw(output_of flags_of compile compile_fortran relay_checks displays_in
    $STAGED $LIB $BIN $INCLUDE $MAN $HAS_MPI $STRICT $SANITIZERS);

our $STAGED = $ENV{SVANTE_TEST_STAGED} or plan skip_all => 'there is no installed tree';

# The standard output of a command that has to succeed.
sub output_of {
    my ($status, $out, $err) = shell(@_);
    die "$_[0] gave $status: $out$err" if $status;
    return $out;
}

our ($LIB, $BIN, $INCLUDE, $MAN) = map { output_of("find '$STAGED' -path '*/$_' ! -path '*/completions/*'") =~ s/\/\Q$_\E\n//r }
    qw(libsvante.so svante-info svante.h man7/svante.7);
our $HAS_MPI = -e "$LIB/libsvante-mpi.so";
our $STRICT  = '-Wall -Wextra -Wconversion -pedantic -Werror';

# What a client of a sanitized library needs.
our $SANITIZERS = join ' ', $ENV{CFLAGS} =~ /(-fsanitize=\S+)/g;

mkdir 'pkgconfig';
spew 'pkgconfig/' . s{.*/}{}r, slurp($_) =~ s/^prefix=/prefix=$STAGED/mr for glob "'$LIB/pkgconfig/*.pc'";

delete @ENV{qw(MAKEFLAGS MAKELEVEL)};
$ENV{PKG_CONFIG_PATH} = getcwd() . '/pkgconfig';
$ENV{LD_LIBRARY_PATH} = join ':', $LIB, $ENV{LD_LIBRARY_PATH} // ();
$ENV{PATH}            = "$BIN:$ENV{PATH}";

sub flags_of { return output_of("pkg-config --cflags --libs $_[0]") =~ s/\n//r }

# A C or C++ file, strictly, as a client of libsvante or of the package named.
sub compile {
    my ($source, $program, %given) = @_;
    my $compiler = $given{cxx} ? 'c++ -std=c++11 -x c++' : "$ENV{CC} -std=c99";
    my $flags    = flags_of($given{package} // 'svante');
    output_of("$compiler $STRICT $ENV{CFLAGS} '$source' $ENV{LDFLAGS} $flags -lm -o $program");
}

# Likewise in Fortran. A module is compiled once, before its first client.
sub compile_fortran {
    my ($source, $program, %given) = @_;
    my $package  = $given{package} // 'svante';
    my $compiler = "@{[ $given{compiler} // 'gfortran' ]} -std=f2018 -Wall -Wextra -pedantic -Werror -fcheck=all $SANITIZERS";
    my @modules  = ('svante', $package eq 'svante' ? () : $package);
    my $objects  = join ' ', map {"$_.o"} @modules;
    -e "$_.o" or output_of(qq{$compiler -c "\$(pkg-config --variable=fortran_source $_)"}) for @modules;
    output_of("$compiler -Wno-unused-dummy-argument '$source' $objects $ENV{LDFLAGS} "
            . "\$(pkg-config --libs $package) -o $program");
}

# Makes a test of each line that a client prints: "passed: NAME" or "failed: NAME".
sub relay_checks {
    my @lines = split /\n/, output_of(@_) or die "$_[0] checked nothing";
    ok scalar(/^passed: /), s/^\w+: //r for @lines;
}

# The text of each literal display in a piece of a man page.
sub displays_in {
    my %plain = ('e' => '\\', '-' => '-', '(aq' => "'", '(ha' => '^', '&' => '');
    return map { s{\\(\(..|.)}{$plain{$1} // die "an example has the escape \\$1"}ger } $_[0] =~ /^\.EX\n(.*?)^\.EE$/gms;
}

1;
