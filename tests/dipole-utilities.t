#!/usr/bin/env perl
# The utilities on files with dipoles.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

my $bulk     = "$DATA/dipoles-bulk.xyz";
my $replicas = "$DATA/dipoles-bulk-replicas.xyz";
my %exact    = map { $_ => (frames_of($_))[0]{keys}{ref_energy} } $bulk, $replicas;
my $count    = (frames_of($replicas))[0]{keys}{n_replicas};

# Head to tail at a distance of 2, the dipoles have the energy -1/4, the charges
# 3/2, and each with the other 1/2.
my $columns = 'Properties=species:S:1:pos:R:3:charge:R:1:dipole:R:3';
my $pair    = "2\n$columns\nX 0 0 0 1 0 0 1\nX 0 0 2 3 0 0 1\n";
my $bare    = "2\nProperties=species:S:1:pos:R:3:dipole:R:3\nX 0 0 0 0 0 1.0\nX 0 0 2 0 0 1.0\n";
spew 'pair.xyz',   $pair;
spew 'bare.xyz',   $bare;
spew 'probes.xyz', "1\n\nX 0 0 1\n";

sub check_pair {
    my ($flags, $name, @expected) = @_;
    my $report = json_of("forces pair.xyz $flags --probes probes.xyz -o out.xyz");
    my $got    = (frames_of('out.xyz'))[0]{columns};
    my $probe  = $report->{probes}[0];
    my @got    = ($report->{energy}, $got->{forces}[0][2], $got->{potential}[0][0], $got->{field}[0][2],
        $probe->{potential}, $probe->{field}[2]);
    cmp_ok relative_error([\@got], [\@expected]), '<=', 1e-5, "$name: energy, force, potentials and fields" or diag "@got";
    return $report;
}

for my $device (devices()) {
    for (['open', 'direct'], ['wire', 'ewald'], ['slab', 'p3m'], ['bulk', 'p3m'], ['bulk-replicas', 'direct']) {
        my ($name, $method) = @$_;
        my $report = json_of("forces $DATA/dipoles-$name.xyz --device $device --method $method -o out.xyz");
        my ($keys, $got) = @{ (frames_of('out.xyz'))[0] }{qw(keys columns)};
        is "$report->{method} $report->{dipoles}", "$method electric", "$name by $method, on $device";
        cmp_ok relative_error(@$got{qw(forces ref_force)}),   '<=', 1e-5, 'the forces';
        cmp_ok relative_error(@$got{qw(torques ref_torque)}), '<=', 1e-4, 'the torques';
        cmp_ok relative_error(@$got{qw(field ref_field)}),    '<=', 1e-4, 'the fields';
        near $keys->{energy}, $keys->{ref_energy}, 1e-4, 'the energy';
    }

    check_pair("--device $device --dipoles electric", 'electric', 1.75, -0.875, 1.25, -0.5, 4, 2);
    my $report = check_pair("--device $device --magnetic-prefactor 4", 'magnetic', 0.5, 0.75, 1.5, 1, 4, 16);
    is "$report->{dipoles} $report->{magnetic_plan}{method}", 'magnetic direct', 'which has a plan of its own';

    my $tuned = json_of("tune $bulk --device $device --method p3m -o bulk.plan");
    ok $tuned->{measured_error} > 0 && $tuned->{measured_error} <= 1e-5, 'tuning measures the error';
    my $planned = json_of("forces $bulk --device $device --plan bulk.plan --repeat 2");
    is_deeply [@$planned{qw(plan tune_seconds)}], [$tuned->{plan}, 0], 'a saved plan skips tuning';
}

my $report = json_of("forces $bulk --replicas $count");
near $report->{energy}, $exact{$replicas}, 1e-4, '--replicas';
is "$report->{method} $report->{plan}{replicas}", "direct $count", 'is in the plan';
near json_of("forces $replicas")->{energy}, $exact{$replicas}, 1e-4, 'auto heeds n_replicas';
near json_of("forces $replicas --method ewald")->{energy}, $exact{$bulk}, 1e-4, 'Ewald sums all images';
like((utility("forces $replicas --method ewald"))[2], qr/warning: .*n_replicas is for the direct sum/, 'and says so');
near json_of("forces $bulk --replicate 2 1 1")->{energy}, 2 * $exact{$bulk}, 1e-4, '--replicate copies dipoles';

# mu_0 mu_B^2 / 4 pi in eV cubic angstroms, from CODATA 2018.
near json_of('forces bare.xyz --dipoles magnetic --units metal')->{energy},
    -1.00000000055e-7 * 9.2740100783e-24**2 * 1e30 / 1.602176634e-19 / 4, 1e-5, 'Bohr magnetons';
near json_of('forces bare.xyz --units metal')->{energy}, -14.399645 / 4, 1e-5, 'electric dipoles take the Coulomb constant';
like((utility('forces pair.xyz --dipoles magnetic'))[1], qr/^dipoles +magnetic, beside charges\n.*^particle +torque x/ms, 'the summary');

my $tuned = json_of("tune pair.xyz --dipoles magnetic -o two.plan");
$report = json_of('forces pair.xyz --dipoles magnetic --plan two.plan');
is_deeply [@$report{qw(plan magnetic_plan tune_seconds)}], [$tuned->{plan}, $tuned->{magnetic}{plan}, 0], 'one file has both plans';

spew 'frames.xyz', $bare . slurp("$DATA/madelung-chain.xyz") . slurp($replicas) . slurp($bulk) . $pair;
my @energies = map { $_->{energy} } @{ json_of('forces frames.xyz --dipoles electric')->{frames} };
near $energies[$_], (-0.25, -2 * log 2, @exact{ $replicas, $bulk }, 1.75)[$_], 1e-4, "frame $_ has sources of its own" for 0 .. 4;

my %same = (
    'a plural'         => $bare =~ s/:dipole:/:dipoles:/r,
    'upper case'       => uc $bare,
    'Fortran numbers'  => $bare =~ s/1\.0/0.1D+01/gr,
    'charges of zero'  => $pair =~ s/ [13] 0 0 1/ 0 0 0 1/gr,
    'quoted replicas'  => $bare =~ s/Prop/N_Replicas="2" Prop/r,
);
near json_of('forces ' . spew('in.xyz', $same{$_}))->{energy}, -0.25, 1e-5, $_ for sort keys %same;
near json_of('forces ' . spew('in.xyz', $pair =~ s/0 0 1\n/0 0 0\n/gr))->{energy}, 1.5, 1e-5, 'dipoles of zero need no flag';

my $periodic = $bare =~ s/Prop/Lattice="5 0 0 0 5 0 0 0 5" Prop/r;
my @bad      = (
    [$bare =~ s/1\.0\n\z/nan\n/r,                ':4: dipole "nan" is not finite'],
    [$bare =~ s/0 0 2/0 0 0/r,                   ':4: this dipole coincides with the one on line 3'],
    [$periodic =~ s/0 0 2/0 0 5/r,               ':4: this dipole coincides with the one on line 3, or with its image'],
    [$bare =~ s/dipole:R:3/dipole:R:1:a:R:2/r,   ':2: column dipole'],
    [$periodic =~ s/Prop/n_replicas=2.5 Prop/r,  ':2: n_replicas'],
    [$periodic =~ s/Prop/n_replicas=many Prop/r, ':2: n_replicas'],
);
refused 'forces ' . spew('bad.xyz', $_->[0]), 2, $_->[1] for @bad;
refused 'forces pair.xyz', 2, 'give --dipoles electric if they interact';
refused 'forces pair.xyz --dipoles electric --magnetic-prefactor 1', 2, 'is for --dipoles magnetic';
refused 'forces pair.xyz --dipoles magnetic --plan bulk.plan', 2, 'need a plan each';
refused "forces $bulk --replicas 1001", 2, 'from 0 to 1000';
refused "forces $bulk --replicas 2 --method p3m", 2, 'replicas';
refused "forces $bulk --method direct", 2, 'replicas';
refused "forces $DATA/bulk-cubic.xyz --replicas 2", 2, 'replicas';
refused "forces $DATA/dipoles-wire.xyz --method mmm1d", 2, 'dipoles';
refused "estimate-error $bulk --mesh 16 16 16 --cao 5 --alpha 1 --r-cut 3", 2, 'only svante-forces and svante-tune sum';

done_testing;
