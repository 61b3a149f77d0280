#!/usr/bin/env perl
# The example in CUDA: it builds wherever there is nvcc, and runs where there is a GPU.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

# A bundle has the headers and the library, but its machine may lack pkg-config.
my $bundle = $ENV{SVANTE_TEST_BUNDLE};
require Installed unless $bundle;
my $flags = $bundle ? "-I'$bundle/include' -L'$bundle/lib' -lsvante" : Installed::flags_of('svante');

my ($nvcc) = grep { $_ && have "command -v '$_'" } $ENV{NVCC}, 'nvcc', '/usr/local/cuda/bin/nvcc';
plan skip_all => 'nvcc is not installed' unless $nvcc || $ENV{SVANTE_TEST_REQUIRE_GPU};
plan skip_all => 'the library is sanitized' if ($ENV{CFLAGS} // '') =~ /-fsanitize=/;
$nvcc // die 'a GPU is required, but nvcc is not installed';

my $has_gpu = grep { $_ eq 'cuda' } devices();

# Without PTX, which a driver that is older than the toolkit would refuse.
my $options = join ' ', '-std=c++17', $has_gpu ? '-arch=native' : (), $ENV{NVCCFLAGS} // ();

sub succeeds {
    my ($command, $name) = @_;
    my ($status, $out, $err) = shell($command);
    is $status, 0, $name or diag "$command\n$out$err";
    return $out;
}

succeeds("'$nvcc' $options '$EXAMPLES/plasma.cu' $flags -o plasma", 'the example builds');
succeeds("'$nvcc' $options -I'$EXAMPLES' '$FindBin::Bin/clients/held-plasma.cu' $flags -o held", 'also with its stream held');

if ($has_gpu) {
    my $sum_rule = sqrt(8 * 4 * atan2(1, 1) / 3);
    my ($frequency) = succeeds('./plasma', 'it runs') =~ /^frequency (\S+)/m;
    near $frequency // 0, $sum_rule, 1e-3, "the crystal swings as Kohn's sum rule says";

    my %held = succeeds('./held', 'it runs while held') =~ /^(\w+) (\S+)$/gm;
    is $held{early},   'enqueued', 'the steps after the second are enqueued while the stream stands still';
    is $held{late},    'enqueued', 'and so are later ones';
    is $held{control}, 'waited',   'whereas a wait is noticed';
    near $held{frequency} // 0, $sum_rule, 1e-3, 'the held steps have run in order';
} else {
    my ($status, undef, $err) = shell('./plasma');
    like "$status $err", qr/^1 plasma: .*(CUDA|GPU)/, 'without a GPU it says why it cannot run';
}

done_testing;
