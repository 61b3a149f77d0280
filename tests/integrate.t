#!/usr/bin/env perl
# svante-integrate: the reference systems, its flags, and the files that it writes.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use List::Util qw(max sum);
use Test::More;
use Utility;

my %flags = (
    'spce-1000'           => '--cutoff 9',
    'polyelectrolyte-400' => '--pair wca --special-lj 0 1 1 --special-coul 1 1 1',
    'rpm-1000'            => '--pair wca',
);
my ($water, $polymer, $salt) = map {"$DATA/$_.data $flags{$_}"} qw(spce-1000 polyelectrolyte-400 rpm-1000);
my $molecules = "$DATA/molecules.data --device cpu --cutoff 5.5 --dt 0.5 --accuracy 1e-3";
my @columns   = qw(step time temperature kinetic potential total conserved pressure volume coulomb vdw bonded);

sub added { my ($a, $b) = @_; return [map { my $i = $_; [map { $a->[$i][$_] + ($b ? $b->[$i][$_] : 0) } 0 .. $#{ $a->[$i] }] } 0 .. $#$a] }
sub tensor { return defined $_[0] && [[split ' ', $_[0]]] }

for my $device (devices()) {
    for my $name (sort keys %flags) {
        my $rigid = $name =~ /spce/ ? '--constrain water --dt 0.01' : '';
        my $got = json_of("integrate $DATA/$name.data $flags{$name} $rigid --device $device --accuracy 1e-8 --steps 0 -o out.xyz");
        my ($out, $reference) = map { frames_of($_) } 'out.xyz', "$DATA/$name.ref.xyz";
        my ($keys, $columns) = @$reference{qw(keys columns)};

        # The references of LAMMPS have six digits of the Coulomb terms.
        cmp_ok relative_error($out->{columns}{forces}, added(@$columns{qw(ref_force ref_force_bonded)})), '<', 1e-6, "$device, $name: forces";
        cmp_ok relative_error(tensor($out->{keys}{virial}), added(map { tensor($_) } @$keys{qw(ref_virial ref_virial_bonded)})), '<', 2e-6, 'virial';
        near $got->{coulomb}, $keys->{exact_e_coul},  1e-7,  'Coulomb energy';
        near $got->{vdw},     $keys->{ref_e_lj},      1e-9,  'Lennard-Jones energy';
        near $got->{kinetic}, $keys->{ref_e_kinetic}, 1e-9,  'kinetic energy';
        near $got->{bonded}, ($keys->{ref_e_bond} // 0) + ($keys->{ref_e_angle} // 0), 1e-10, 'bonded energy';
        near $got->{temperature}, 300, 1e-6, 'temperature' if $rigid;
    }

    my $got = json_of("integrate $water --device $device --constrain water --dt 2 --accuracy 6e-4 --steps 60 --log log.csv --log-every 25"
            . ' --thermostat rescale --temperature 300 --pressure 1 --tail -o out.xyz');
    my @rows = table_of(slurp('log.csv'));
    is +(split /\n/, slurp('log.csv'))[0], join(',', @columns), "$device: the log's columns";
    is join(' ', map { $_->{step} } @rows), '0 25 50 60', 'its rows, with the last step';
    is_deeply [map { $_ + 0 } @$got{@columns}], [map { $_ + 0 } @{ $rows[-1] }{@columns}], 'the JSON has the last';
    ok $got->{n} == 3000 && $got->{steps} == 60 && $got->{seconds_per_step} > 0 && $got->{measured_error} < 6e-4, 'and the rest';
    cmp_ok max(map { abs($_->{conserved} - $rows[0]{conserved}) } @rows), '<', 1.5, 'the conserved quantity, of 9,000 kcal/mol';
    my @x = @{ (frames_of('out.xyz'))[0]{columns}{pos} };
    my @misses = map {
        my ($a, $b) = ($x[$_], $x[$_ % 3 == 2 ? $_ - 2 : $_ + 1]);
        abs(sqrt(sum map { ($a->[$_] - $b->[$_])**2 } 0 .. 2) - ($_ % 3 == 1 ? 2 * sin(109.47 * atan2(1, 1) / 90) : 1))
    } 0 .. $#x;
    cmp_ok max(@misses), '<', 1e-12, 'the waters are whole, and rigid';

    refused "integrate $polymer --device $device --accuracy 1e-3 --dt 0.2 --steps 50", 1, 'step 0: the run has blown up: the particle with id 117 would move by 2.25 in one step; the nearest, id 116, is 0.91 away';
}

# In these units an argon dimer at its minimum is 0.0104 eV deep.
my $dimer = "2\nProperties=species:S:1:pos:R:3:momenta:R:3 note=kept\nAr 0 0 0 0 2 0\nAr 0 0 " . 3.4 * 2**(1 / 6) . " 0 -2 0\n";
spew 'dimer.xyz', ($dimer =~ s/Ar 0 0 0/Ar 9 9 9/r) . $dimer;
my $argon = '--units metal --species Ar=39.948,0.0104,3.4';
my $got   = json_of("integrate dimer.xyz $argon --steps 0");
near $got->{vdw}, -0.0104, 1e-6, 'XYZ: the last frame, with parameters from a flag';
near $got->{kinetic}, 4 / 39.948, 2e-4, "and ASE's momenta";
is $got->{pressure}, undef, 'an open system has no pressure';
json_of("integrate dimer.xyz $argon --steps 20 -o half.xyz");
is +(frames_of('half.xyz'))[0]{keys}{note}, 'kept', '-o keeps the keys';
near json_of("integrate half.xyz $argon --steps 30")->{vdw}, json_of("integrate dimer.xyz $argon --steps 50")->{vdw}, 1e-6, 'and a run goes on from it';
spew 'ions.xyz', "2\n\nA 0 0 0\nB 0 2 0\n";
near json_of('integrate ions.xyz --pair wca --species A=1,1,1,3 --species B=1,1,1,-1 --dielectric 2 --steps 0')->{potential}, -0.75, 1e-5, 'charges from a flag';

my %held = (none => 0, water => 3, 'h-bonds' => 3, 'all-bonds' => 6);
is json_of("integrate $molecules --constrain $_ --steps 5")->{constraints}, $held{$_}, "--constrain $_" for sort keys %held;
near json_of("integrate $molecules --temperature 500 --steps 0")->{kinetic}, 21 / 2 * 0.0019872067 * 500, 1e-12, '--temperature alone draws velocities';
near json_of("integrate $molecules --temperature 500 --thermostat rescale --steps 0")->{kinetic}, 1.871696224, 1e-9, "a thermostat keeps the file's";
like +(utility("integrate $polymer --accuracy 1e-3 --steps 0"))[1], qr/weights 0 1 1 for Lennard-Jones, 1 1 1 for Coulomb/, 'the summary shows the weights';
like +(utility("integrate $molecules --dt 2 --steps 1"))[2], qr/warning: a bond swings once in 5\.0 steps/, 'a step that is too long for a bond gets a warning';

spew 'close.xyz', "2\n\nA 0 0 0\nA 0 0.3 0\n";
refused 'integrate close.xyz --species A=1,1,1 --steps 9', 1, 'step 0: the run has blown up: the particle with id 1 would move';
near json_of('integrate close.xyz --species A=1,1,1 --steps 9 --relax 200')->{vdw}, -1, 1e-4, '--relax finds the minimum';

# A gas condenses, and is then a hundred times as stiff.
spew 'gas.xyz', qq{1\nLattice="2.5 0 0 0 2.5 0 0 0 2.5"\nA 0 0 0\n};
json_of('integrate gas.xyz --device cpu --replicate 5 5 5 --species A=1,1,1 --thermostat langevin --temperature 0.7 --pressure 0.15'
        . ' --steps 14000 --log log.csv');
my @settled = grep { $_->{step} > 11000 } table_of(slurp('log.csv'));
cmp_ok max(map { $_->{volume} } @settled), '<', 125 / 0.7, 'a gas condenses under the default barostat';
near sum(map { $_->{temperature} } @settled) / @settled, 0.7, 0.1, 'which does not heat the liquid';

refused "integrate $_->[0]", 2, $_->[1] for (
    ['--steps 1',                                                  'name a data file'],
    [$salt,                                                        'say how long to run'],
    ["$DATA/polyelectrolyte-400.data --pair wca --steps 1",        'give --special-lj 0 1 1 and --special-coul 1 1 1'],
    ["$salt --steps 1 --thermostat rescale",                       'needs --temperature'],
    ["$salt --steps 1 --pressure 1",                               'needs --thermostat'],
    ["$salt --steps 1 --constrain water",                          "needs a data file's bonds"],
    ["$salt --steps 1 --trajectory t.xtc",                         'cannot write the format .xtc'],
    ["$salt --steps 1 --log-every 0",                              'at least 1'],
    ["$salt --steps 1 --log a --trajectory a",                     'both name a'],
    ["$salt --steps 1 --json --log -",                             'both want standard output'],
    ["$salt --steps 1 --write-data no/such/folder",                'no/such/folder'],
    ['dimer.xyz --units metal --steps 1',                          'type Ar has no Lennard-Jones parameters'],
    ['dimer.xyz --species Kr=1,1,1 --steps 1',                     'has no atom type "Kr"'],
    ['dimer.xyz --species Ar=1,1 --steps 1',                       '3 or more numbers'],
    ["dimer.xyz $argon --steps 1 --log dimer.xyz",                 'would overwrite the input'],
    ["dimer.xyz $argon --steps 1 --thermostat langevin --temperature 9 --pressure 1", 'needs three periodic axes'],
);

my $recorded = "$molecules --steps 45 --trajectory-every 20 --thermostat langevin --temperature 300 --pressure 5000 --barostat-every 5";
json_of("integrate $recorded --save-plan plan --trajectory t.xyz");
json_of("integrate $recorded --plan plan --trajectory t.$_") for qw(xyz dcd);
my @frames = frames_of('t.xyz');
is join(' ', map { "$_->{keys}{step}:$_->{keys}{time}" } @frames), '0:0.0 20:10.0 40:20.0', "the trajectory's frames";
is join('', map {@$_} @{ $frames[0]{columns}{species} }), 'CCCCOHHNa', 'have elements from the masses';
my @cell = split ' ', $frames[2]{keys}{Lattice};
my @last = (3, @{ $frames[2]{columns}{pos}[7] }, $cell[0] * $cell[4] * $cell[8]);
my %readers = (
    'ASE and XYZ' => ['ase', 'import ase.io; t = ase.io.read("t.xyz", ":"); print(len(t), *t[-1].positions[7], t[-1].get_volume())'],
    'ASE and DCD' => ['ase', 'import ase.io; t = ase.io.read("t.dcd", ":", aligned=True); print(len(t), *t[-1].positions[7], t[-1].get_volume())'],
    'MDAnalysis and DCD' => ['MDAnalysis', qq{import MDAnalysis as m; t = m.Universe("$DATA/molecules.data", "t.dcd").trajectory; print(len(t), *t[-1].positions[7], t[-1].volume * t.dt / 0.01)}],
    'MDAnalysis and XYZ' => ['MDAnalysis', qq{import MDAnalysis as m; t = m.Universe("t.xyz").trajectory; print(len(t), *t[2].positions[7], $last[4])}],
);
for my $name (sort keys %readers) {
  SKIP: {
        my ($module, $script) = @{ $readers{$name} };
        my ($python) = grep { have("$_ -c 'import $module'") } qw(python3 /usr/bin/python3);
        skip "$module is not installed", 1 unless $python;
        my (undef, $out, $err) = shell("$python -c '$script'");
        my @read = split ' ', $out;
        is scalar(grep { abs(($read[$_] // 0) / $last[$_] - 1) < 1e-6 } 0 .. 4), 5, "$name: the frames, a position and the cell" or diag "$out$err";
    }
}

SKIP: {
    skip 'gnuplot is not installed', 1 unless have('gnuplot --version');
    json_of("integrate $molecules --steps 50 --log-every 5 --plot log.svg");
    like slurp('log.svg'), qr/(?=.*conserved)(?=.*temperature, K)(?=.*time, fs)/s, 'the plot has its curves and units';
}

SKIP: {
    skip 'script is not installed', 1 unless have('script --version');
    like +(shell(qq{script -qc "'$ENV{SVANTE_TEST_BIN}'/svante-integrate $molecules --max-time 1.5" /dev/null}))[1],
        qr/running +\[#* *\] +\d+% +step \d+, \S+ ns\/day/, 'a terminal gets a bar with ns/day';
}

done_testing;
