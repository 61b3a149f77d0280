#!/usr/bin/env perl
# The utilities' results, flags and output.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use List::Util 'sum';
use Test::More;
use Utility;

my $tube  = "$EXAMPLES/bn-nanotube.xyz";
my $wide  = "$DATA/wire-wide.xyz";
my $chain = "$DATA/madelung-chain.xyz";

for my $device (devices()) {
    for (['wire-wide', 'mmm1d', 1e-5], ['wire-on-axis', 'mmm1d', 1e-9], ['open-ball', 'direct', 1e-3]) {
        my ($name, $method, $accuracy) = @$_;
        my $report = json_of("forces $DATA/$name.xyz --device $device --accuracy $accuracy -o out.xyz");
        my ($keys, $columns) = @{ (frames_of('out.xyz'))[0] }{qw(keys columns)};
        like "$report->{device} $report->{method}", qr/^$device(:\d+)? $method$/, "$name ran on $device by $method";
        cmp_ok relative_error(@$columns{qw(forces ref_force)}), '<=', $report->{estimated_error}, 'forces within the estimate';
        cmp_ok $report->{estimated_error}, '<=', $accuracy, 'which is within the request';
        cmp_ok relative_error(@$columns{qw(potential ref_potential)}), '<=', 10 * $accuracy, 'potentials';
        near $keys->{energy}, $keys->{ref_energy}, 10 * $accuracy, 'energy';
        near sum((split ' ', $keys->{virial})[0, 4, 8]), $report->{energy}, 1e-12, "the virial's trace";
    }

    # From a sum over 40,001 images with NumPy, extrapolated.
    near json_of("forces $tube --device $device --units metal --accuracy 1e-9")->{energy}, -147.1112671037, 1e-8, 'the nanotube in eV';

    my $tuned = json_of("tune $wide --device $device --accuracy 1e-7 --switch-radius 2.5 -o wide.plan");
    is $tuned->{plan}{switch_radius}, 2.5, 'tuning keeps a fixed radius';
    ok $tuned->{measured_error} > 0 && $tuned->{measured_error} <= 1e-7, 'and measures the error';
    my $planned = json_of("forces $wide --device $device --plan wide.plan --repeat 3");
    is_deeply [@$planned{qw(plan tune_seconds)}], [$tuned->{plan}, 0], 'a saved plan skips tuning';

    spew 'probes.xyz', "1\n\nX 0 0 0.5\n";
    my $probe = json_of("forces $chain --device $device --probes probes.xyz --probes-output at.xyz")->{probes}[0];
    near $probe->{field}[2], 8 * 0.915965594177219, 1e-4, "the field in the chain is 8 times Catalan's constant";
    cmp_ok((frames_of('at.xyz'))[0]{columns}{field}[0][2], '==', $probe->{field}[2], 'and is written too');
}

my $info = json_of('info');
is $info->{devices}[0]{name}, 'cpu', 'svante-info lists the CPU';
for my $name (qw(info forces tune estimate-error)) {
    is((utility("$name --version"))[1], "svante-$name $info->{version}\n", "$name --version");
    like((utility("$name --help"))[1], qr/^Usage: svante-$name .*--json/s, "$name --help");
}

my $report = json_of("forces $chain --prefactor 2 --pbc none");
is_deeply [grep { !exists $report->{$_} }
        qw(n method device precision energy rms_force estimated_error plan seconds tune_seconds frames)],
    [], 'svante-forces has its keys';
near $report->{energy}, -2, 1e-6, '--pbc and --prefactor apply';
cmp_ok json_of("forces $wide --abs-accuracy 1e-8")->{estimated_abs_error}, '<=', 1e-8, '--abs-accuracy';
like((utility("forces $tube --units metal"))[1], qr/^energy +-147\.11\d+ eV$/m, 'the summary has units');
is_deeply [utility("forces $tube --quiet")], [0, '', ''], '--quiet prints nothing';
like((utility("forces - -o - <$chain"))[1], qr/\A2\nLattice.*\n(X .*\n){2}\z/, 'a pipe carries only the frame');
like((utility("forces $DATA/open-ball.xyz --plan wide.plan"))[2], qr/warning: the loaded plan was replaced/, 'a plan that does not fit');

spew 'frames.xyz', slurp($chain) . "0\n\n" . slurp($wide);
$report = json_of('forces frames.xyz -o frames.xyz');
is_deeply [$report->{n}, map { $_->{n} } @{ $report->{frames} }], [500, 2, 0, 500], 'every frame is processed';
is scalar(() = frames_of('frames.xyz')), 3, 'and may replace its own input';
cmp_ok scalar @{ json_of("tune $wide")->{candidates} }, '>=', 3, 'svante-tune lists candidates';

# mpmath gives 8 pi times the sum of p K1(pi p) over p > 3 as this.
my $bound = json_of('estimate-error --method mmm1d --box 9 9 2 --n 4 --sum-q2 6 --switch-radius 1 --bessel-cutoff 3');
near $bound->{pair_error}, 0.00013399557 / 4, 0.01, 'the pair error';
near $bound->{total_error}, 3 * $bound->{pair_error}, 1e-12, 'the total error';
is json_of("estimate-error $chain --switch-radius 1 --pair-error " . 1.01 * $bound->{pair_error})->{bessel_cutoff}, 3, 'and back to the cutoff';
my @scan = @{ json_of("estimate-error $wide --switch-radius 2 --scan bessel-cutoff=2:6:3 --measure")->{scan} };
is_deeply [map { $_->{bessel_cutoff} } @scan], [2, 4, 6], 'a scan includes both ends';
ok !grep({ !($_->{measured_error} > 0 && $_->{measured_error} < $_->{total_error}) } @scan), 'measured errors lie below the estimates';

SKIP: {
    skip 'gnuplot is not installed', 2 unless have('command -v gnuplot');
    utility("tune $wide --plot tune.svg");
    like slurp('tune.svg'), qr/<svg.*chosen, measured/s, 'the tuner plots';
    utility('estimate-error --box 1 1 1 --bessel-cutoff 3 --scan switch-radius=0.1:1:10 --plot scan.png');
    like slurp('scan.png'), qr/\A\x89PNG/, 'a scan plots';
}

refused 'forces', 2, 'name a file';
refused "forces $wide --fast", 2, 'unknown flag --fast';
refused "forces $wide --accuracy", 2, '--accuracy needs X';
refused "forces $wide --accuracy -1", 2, 'not a positive number';
refused "forces $wide --accuracy 1e-15", 2, 'the best is 1e-12';
refused "forces $wide --accuracy 1e-10 --precision mixed", 1, 'out of reach in mixed precision';
refused "forces $wide --method direct", 2, 'wire-wide.xyz:2: the direct sum is for a cell with no periodic axis';
refused "forces $wide --units real --prefactor 2", 2, 'not both';
refused "forces $wide --device cuda:99", 1, '';
refused "forces $wide --json -o -", 2, 'both want standard output';
refused "forces $wide -o missing/out.xyz", 2, 'missing/out.xyz: cannot write';
refused "forces $wide -o /dev/full", 1, 'No space left';
refused "forces $wide --plan $wide", 2, 'wire-wide.xyz:1: this is not a plan';
refused "forces $chain --probes $chain", 2, 'madelung-chain.xyz:3: this probe coincides';
refused "forces $chain --probes probes.xyz --probes-output one.xyz -o one.xyz", 2, 'two outputs both name one.xyz';
refused "tune $wide --switch-radius 5", 2, 'at most the period, 4';
refused "tune $wide --plot x.pdf", 2, 'must end in .svg or .png';
refused 'estimate-error --box 1 1 1 --switch-radius 1', 2, 'either --bessel-cutoff or --pair-error';
refused 'estimate-error --box 1 1 1 --scan size=1:2:3', 2, '"size" is not one of';

spew 'kept.xyz', 'precious';
spew 'late.xyz', slurp($chain) . "2\n";
refused 'forces late.xyz -o kept.xyz', 2, 'truncated';
is_deeply [slurp('kept.xyz'), glob '.svante-*'], ['precious'], 'a failure leaves the output as it was';

done_testing;
