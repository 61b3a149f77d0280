#!/usr/bin/env perl
# The utilities on cells with three periodic axes.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

my $cubic     = "$DATA/bulk-cubic.xyz";
my $triclinic = "$DATA/bulk-triclinic.xyz";
my $salt      = "$DATA/madelung-nacl-primitive.xyz";
my $box       = '--box 12 9.5 17 --n 750 --sum-q2 420.25';
my $textbook  = '--mesh 25 18 27 --cao 5 --alpha 0.8 --r-cut 4';

for my $device (devices()) {
    for my $method (qw(ewald p3m)) {
        my $report = json_of("forces $triclinic --device $device --method $method --replicate 2 1 3 -o out.xyz");
        my ($keys, $columns) = @{ (frames_of('out.xyz'))[0] }{qw(keys columns)};
        is "$report->{method} $report->{n}", "$method 3000", "$method on six copies, on $device";
        cmp_ok relative_error(@$columns{qw(forces ref_force)}), '<=', 1e-5, 'each copy has the forces of the cell';
        near $report->{energy}, 6 * $keys->{ref_energy}, 1e-4, 'and its energy';
    }
    near json_of("forces out.xyz --device $device")->{energy}, 6 * -81.5566327563065, 1e-4, 'the copies are written where they are';

    # A row of p3m-error.csv.
    my $row = json_of("estimate-error --device $device --method p3m $box $textbook --units real");
    near $row->{real_error},   332.06371 * 1.244872030352675e-05, 1e-9, 'the error in real space';
    near $row->{kspace_error}, 332.06371 * 2.092959059221773e-04, 1e-7, 'the error of the mesh';
    near $row->{total_error}**2, $row->{real_error}**2 + $row->{kspace_error}**2, 1e-12, 'the total';

    for my $scheme ('--alpha 1.2', '--splitting polynomial', '--alpha 1.2 --differentiation analytic') {
        my $both = json_of("estimate-error $triclinic --device $device --mesh 20 20 21 --cao 5 --r-cut 3 $scheme --measure");
        near $both->{measured_error}, $both->{total_error}, 0.25, "$scheme: the measured error is near the estimate";
    }

    my $tuned = json_of("tune $cubic --device $device --mesh 20 24 25 --splitting polynomial -o bulk.plan");
    is_deeply [@{ $tuned->{plan} }{qw(method mesh splitting)}], ['p3m', [20, 24, 25], 'polynomial'], 'tuning keeps what is fixed';
    ok $tuned->{measured_error} > 3e-6 && $tuned->{measured_error} <= 1e-5, 'and meets the request without waste';
    my $planned = json_of("forces $cubic --device $device --plan bulk.plan");
    is_deeply [@$planned{qw(plan tune_seconds)}], [$tuned->{plan}, 0], 'a saved plan skips tuning';
}

is json_of("forces $salt --device cpu")->{method}, 'ewald', 'auto takes Ewald for two charges';
my $water = json_of("forces $DATA/spce-1000.ref.xyz --device cpu --units real --accuracy 1e-4");
is $water->{method}, 'p3m', 'and P3M for thousands';
like((utility("tune $cubic --device cpu --method p3m"))[1], qr/^method +precision +cutoff.* mesh +order .*\n(p3m +mixed .*\n)+\z/m, 'the candidates are a table');

my $flags = '--n 500 --sum-q2 100 --mesh 20 20 21 --cao 4 --alpha 1 --r-cut 3';
my $sum_q2 = 0;
$sum_q2 += $_->[0]**2 for @{ (frames_of($triclinic))[0]{columns}{charge} };
near json_of("estimate-error --box 10 9 8.5 --tilt 3.5 -2.25 4 $flags --sum-q2 $sum_q2")->{kspace_error},
    json_of("estimate-error $triclinic --mesh 20 20 21 --cao 4 --alpha 1 --r-cut 3")->{kspace_error}, 1e-12, '--tilt gives the cell of the file';
my @scan = @{ json_of("estimate-error $box $textbook --mesh 10 8 14 --scan mesh=10:30:3")->{scan} };
is_deeply [map { $_->{mesh} } @scan], [[10, 8, 14], [20, 16, 28], [30, 24, 42]], 'a scanned mesh keeps its proportions';
ok $scan[0]{kspace_error} > $scan[1]{kspace_error} && $scan[1]{kspace_error} > $scan[2]{kspace_error}, 'and its error falls';

SKIP: {
    skip 'gnuplot is not installed', 1 unless have('command -v gnuplot');
    utility("estimate-error $cubic --mesh 16 16 16 --cao 5 --r-cut 4 --scan alpha=0.5:1:3 --measure --plot scan.svg");
    like slurp('scan.svg'), qr/<svg.*real space.*mesh.*total.*measured/s, 'a scan plots each error';
}

refused "forces $salt --replicate 2 0 2", 2, '--replicate: 0 is not a whole number';
refused "forces $salt --replicate 2000 2000 2000", 2, 'but the most is 2147483647';
refused "forces " . spew('open.xyz', "1\nProperties=species:S:1:pos:R:3:charge:R:1\nX 0 0 0 1\n") . ' --replicate 1 2 1', 2, 'vector b, which has no length';
refused "forces $salt --method mmm1d", 2, 'MMM1D is for a cell with one periodic axis';
refused "forces $salt --cao 13", 2, 'is not a whole number from 1 to 12';
refused "forces $cubic --mesh 8 8 8 --cao 2 --r-cut 2", 1, 'out of reach with the fixed parameters';
refused "forces $cubic --cao 2", 1, 'out of reach with the fixed parameters: the best is';
refused "forces $cubic --abs-accuracy 1e-20", 1, 'out of reach: the best is';
refused "estimate-error $box --mesh 8 8 8 --cao 3 --r-cut 4", 2, 'give --alpha';
refused "estimate-error --box 1 1 1 $textbook", 2, 'give --n and --sum-q2';
refused "estimate-error $box $textbook --mesh 8 8.5 8", 2, '--mesh: 8.5 is not a whole number';
refused "estimate-error $box $textbook --switch-radius 1", 2, 'P3M has no --switch-radius';
refused "estimate-error $DATA/wire-wide.xyz $textbook", 2, 'the estimate of P3M needs three periodic axes';

done_testing;
