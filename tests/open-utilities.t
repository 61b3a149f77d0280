#!/usr/bin/env perl
# The utilities on slabs, and on the mesh with open axes.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

my $square = "$DATA/madelung-square.xyz";
my $thin   = "$DATA/slab-thin.xyz";

for my $device (devices()) {
    for (['slab-thick', 'auto', '1 1 1'], ['slab-thin', 'ewald', '1 1 1'], ['slab-non-neutral', 'p3m', '2 3 1'],
        ['wire-thin', 'p3m', '1 1 2'], ['open-non-neutral', 'p3m', '1 1 1']) {
        my ($name, $method, $copies) = @$_;
        my $report = json_of("forces $DATA/$name.xyz --device $device --method $method --replicate $copies -o out.xyz");
        my ($keys, $columns) = @{ (frames_of('out.xyz'))[0] }{qw(keys columns)};
        my ($original) = slurp("$DATA/$name.xyz") =~ /(\d+)/;
        like $report->{method}, $method eq 'auto' ? qr/^(ewald|p3m)$/ : qr/^$method$/, "$name by $method, on $device";
        cmp_ok relative_error(@$columns{qw(forces ref_force)}), '<=', 1e-5, 'the forces';
        cmp_ok relative_error(@$columns{qw(potential ref_potential)}), '<=', 1e-4, 'the potentials';
        near $report->{energy}, $report->{n} / $original * $keys->{ref_energy}, 1e-4, 'the energy';
    }

    my $tuned = json_of("tune $thin --device $device --method p3m --cao 6 -o slab.plan");
    is_deeply [@{ $tuned->{plan} }{qw(method cao)}, scalar @{ $tuned->{plan}{mesh} }], ['p3m', 6, 3], 'tuning keeps what is fixed';
    ok $tuned->{measured_error} > 0 && $tuned->{measured_error} <= 1e-5, 'and measures the error';
    my $planned = json_of("forces $thin --device $device --plan slab.plan --repeat 2");
    is_deeply [@$planned{qw(plan tune_seconds)}], [$tuned->{plan}, 0], 'a saved plan skips tuning';

    # A charge of 3 on an area of 6, periodic along y and z.
    spew 'sheet.xyz', qq(1\nLattice="0 0 0 0 2 0 0 1 3" pbc="F T T" Properties=pos:R:3:charge:R:1\n5 0 0 3\n);
    spew 'probes.xyz', "2\n\nX 25 0.3 0.7\nX -1e6 1 1\n";
    my ($above, $below) = @{ json_of("forces sheet.xyz --device $device --probes probes.xyz")->{probes} };
    my $pi = 4 * atan2 1, 1;
    near $above->{field}[0],  $pi,       1e-4, 'the field of a charged sheet';
    near $below->{field}[0],  -$pi,      1e-4, 'on its other side, far away';
    near $above->{potential}, -20 * $pi, 1e-4, 'and its potential';
}

spew 'cell.xyz', slurp($square) =~ s/pbc="[^"]*"/pbc="T T T"/r;
near json_of('forces cell.xyz --pbc xy --accuracy 1e-9')->{energy}, (frames_of($square))[0]{keys}{ref_energy}, 1e-8, '--pbc makes a slab';

spew 'frames.xyz', join '', map { slurp("$DATA/$_.xyz") } qw(slab-non-neutral open-non-neutral madelung-nacl wire-non-neutral);
json_of('forces frames.xyz --method p3m -o out.xyz');
near $_->{keys}{energy}, $_->{keys}{ref_energy}, 1e-4, "a frame with pbc $_->{keys}{pbc}" for frames_of('out.xyz');

refused "forces $thin --method mmm1d",  2, 'MMM1D is for a cell with one periodic axis';
refused "forces $thin --method direct", 2, 'two periodic axes';
refused "estimate-error $thin --mesh 16 16 16 --cao 5 --alpha 1 --r-cut 3", 2, 'measure the error with svante-tune';

done_testing;
