#!/usr/bin/env perl
# svante-integrate in slabs, wires and droplets: walls, frozen types, a field, and wrapping.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use List::Util qw(max min sum);
use Test::More;
use Utility;

sub numbers { return join ' ', map { sprintf '%.5g', sprintf('%.5f', $_) + 0 } @_ }
sub last_positions { return numbers(map {@$_} @{ (frames_of($_[0]))[-1]{columns}{pos} }) }

# 64 ions on a cubic lattice about the origin, and two frozen charges near one wall.
my $ions = join '', map {
    my @site = ($_ % 4, ($_ >> 2) % 4, $_ >> 4);
    sprintf "%s %g %g %g\n", sum(@site) % 2 ? 'Na' : 'Cl', map { 1.5 * $_ - 2.25 } @site
} 0 .. 63;
spew 'salt.xyz', qq{66\nLattice="6 0 0 1.5 6 0 0 0 6"\n${ions}Si 3.5 3 3\nSi -3.5 0 -3\n};
my $salt = 'salt.xyz --pair wca --species Na=1,1,1,1 --species Cl=2,1,1,-1 --species Si=1,1,1,-0.5 --freeze Si --dt 0.002 --temperature 1';
my %pores = (
    cylinder => '--pbc z --wall cylinder=4.3,0,0,0 --field 0 0 1',
    slit     => '--pbc xy --wall zlo=-3.4 --wall zhi=3.4 --field 1 0 0.5',
    droplet  => '--pbc none --wall sphere=5,0,0,0 --field 1 0 0',
);

my ($example) = slurp("$EXAMPLES/README.md") =~ /^ +svante-(integrate pore\.data.*?[^\\])$/ms;
$example = $example =~ s/\\\n//gr =~ s/pore\.data/'$EXAMPLES\/pore.data'/r;

for my $device (devices()) {
    for my $name (sort keys %pores) {
        for my $method (qw(auto p3m ewald)) {
            my ($status, undef, $err) =
                utility("integrate $salt $pores{$name} --device $device --threads 1 --method $method --accuracy 1e-4 --steps 600 --log log.csv --log-every 20");
            is $status, 0, "$device, $method: an electrolyte in a $name" or diag($err), next;
            my @rows = table_of(slurp('log.csv'));
            cmp_ok max(map { abs($_->{conserved} - $rows[0]{conserved}) } @rows), '<', 0.1, 'conserves its energy, of which 96 is kinetic';
            cmp_ok max(map { abs($_->{total} - $rows[0]{total}) } @rows), '>', 2, 'while the field does work on it';
        }
    }

    my $got = json_of("$example --device $device --threads 1");
    my @frames = map { $_->{columns}{pos} } frames_of('pore.xyz');
    my @chain = map { $_->[2] } @{ $frames[-1] }[0 .. 23];
    cmp_ok min(@chain), '>', 35, "$device: the example's chain has passed through the pore, which ends at 35";
    my @mobile = map { @$_[0 .. 53] } @frames;
    cmp_ok max(map { $_->[0]**2 + $_->[1]**2 } @mobile), '<', 4.5**2, 'nothing has come near the cylinder';
    cmp_ok max(map { $_->[2] > 30 && $_->[2] < 35 ? $_->[0]**2 + $_->[1]**2 : () } @mobile), '<', 2**2, 'or has crossed the membrane beside the pore';
    is_deeply [@{ $frames[-1] }[54 .. 243]], [@{ $frames[0] }[54 .. 243]], 'which has not moved';

    my $job = "integrate $salt $pores{cylinder} --device $device --threads 1 --thermostat rescale";
    json_of("$job --steps 0 --save-plan plan");
    $job .= ' --plan plan --trajectory-every 50 --trajectory-positions wrapped';
    json_of("$job --steps 250 --trajectory whole.xyz --log whole.csv");
    json_of("$job --steps 123 --trajectory parts.xyz --log parts.csv --checkpoint run.ckpt");
    json_of('integrate --resume run.ckpt --threads 1 --steps 127');
    ok slurp('whole.xyz') eq slurp('parts.xyz') && slurp('whole.csv') eq slurp('parts.csv'), "$device: a resumed pore has the bits of one run";
}

my ($before, $after) = map { json_of("integrate --resume run.ckpt --steps 0 $_") } '', '--field 0 0 -3';
near $after->{conserved}, $before->{conserved}, 1e-6, 'the field can change on resuming';
refused 'integrate --resume run.ckpt --steps 1 --wall cylinder=9', 2, '--wall is not as in the run';
refused 'integrate --resume run.ckpt --steps 1 --trajectory-positions unwrapped', 2, 'has wrapped positions so far';

# At a distance of sigma, WCA has the energy epsilon and the force 24 epsilon / sigma.
spew 'one.xyz', qq{1\nLattice="10 0 0 0 10 0 0 0 10" pbc="F F F"\nNa 5 5 8\n};
my $one = 'integrate one.xyz --species Na=20,0.5,2,1';
for (['zhi=10', '0 0 -6'], ['xlo=3', '6 0 0'], ['plane=5,7,0,0,-3,0', '0 -6 0'], ['sphere=5', '0 0 -6'], ['cylinder=5 --pbc x', '0 0 -6'],
    ['cylinder=5,2,0,8,0,1,0', '-6 0 0'], ['ylo=4 --wall-sigma 1', '0 12 0'])
{
    my $got = json_of("$one --steps 0 -o out.xyz --wall $_->[0]");
    is numbers($got->{vdw}, @{ (frames_of('out.xyz'))[0]{columns}{forces}[0] }), "0.5 $_->[1]", "--wall $_->[0]";
}
like +(utility("$one --steps 0 --pbc x --wall cylinder=5 --field 1 2 3"))[1], qr/cylinder of radius 5 about 5 5 5, along 10 0 0.*field +1 2 3/s,
    'the summary has the walls and the field';

# From CODATA: 1 V/Å speeds up 1 e of 20 u by 0.00048243 Å/fs², here for 100 fs.
for (qw(real metal)) {
    json_of("$one --units $_ --field 0 0 1 --steps 100 -o out.xyz");
    near +(frames_of('out.xyz'))[0]{columns}{pos}[0][2] - 8, 9.64853321e-3 / 20 * 100**2 / 2, 1e-6, "the field is in V/Å in $_ units";
}
cmp_ok json_of("$one --field 0 0 1 --thermostat rescale --temperature 1 --steps 10")->{kinetic}, '>', 0.1, 'rescaling leaves a driven drift';

# An atom flies through a skewed slab, from an image other than the first.
spew 'flight.data', "units lj\n\n1 atoms\n1 atom types\n\n0 4 xlo xhi\n0 5 ylo yhi\n0 6 zlo zhi\n1 0.5 0.5 xy xz yz\n\n"
    . "Masses\n\n1 1\n\nAtoms # atomic\n\n1 1 1 1 1 1 -1 0\n\nVelocities\n\n1 3 -2 4\n";
my $flight = '--pbc xy --pair none --dt 0.01 --trajectory-every 100';
my $got = json_of("integrate flight.data $flight --steps 100 --trajectory t.xyz --checkpoint flight.ckpt --write-data later.data");
is_deeply [@$got{qw(pressure volume)}], [undef, undef], 'a slab has no pressure and no volume';
json_of('integrate --resume flight.ckpt --steps 100');
is last_positions('t.xyz'), '10 -8 9', 'positions are unwrapped, across image flags and a checkpoint';
json_of("integrate later.data $flight --steps 100 --trajectory t.xyz");
is last_positions('t.xyz'), '10 -8 9', 'and across a data file that was written';
json_of("integrate flight.data $flight --steps 200 --trajectory t.$_ --trajectory-positions wrapped") for qw(xyz dcd);
is last_positions('t.xyz'), '4 2 9', 'or else wrapped, along the periodic vectors only';

# The cell's lengths and angles, and the position of the only atom.
sub last_dcd_frame { return numbers(unpack 'x4 d6 x4 (x4 f x4)3', substr slurp($_[0]), -92) }
is last_dcd_frame('t.dcd'), '4 78.69 5.099 90 90 6.0415 4 2 9', 'so are those of DCD';
spew 'turned.xyz', qq{1\nLattice="0 0 0 3 4 0 0 0 7" pbc="F T T"\nA 3 4 1\n};
json_of('integrate turned.xyz --pair none --steps 0 --trajectory t.dcd');
is last_dcd_frame('t.dcd'), '0 90 5 90 90 7 0 5 1', 'where the atoms turn with a slab';

refused "$one --steps 1 $_->[0]", 2, $_->[1] for (
    ['--wall zhi=7',                'one.xyz:3: the particle with id 1 starts on the wrong side of wall 1, a plane, by 1'],
    ['--wall zlo=0 --pbc yz',       'wall 1, a plane, cuts the periodic vector c'],
    ['--wall cylinder=5 --pbc xy',  'its axis must lie along the only periodic vector'],
    ['--wall sphere=5 --pbc z',     'it needs a cell with no periodic axis'],
    ['--wall z=0',                  'as in zlo=0 or cylinder=5'],
    ['--wall cylinder=5,0,0',       'cylinder= needs R[,X,Y,Z[,AX,AY,AZ]]'],
    ['--wall zlo=nan',              'zlo= needs a coordinate'],
    ['--wall sphere=-1',            "--wall sphere=-1: the wall's radius, -1"],
    ['--wall-sigma 1',              'need a --wall'],
    ['--wall zlo=0 --pair none --units real', 'needs --wall-epsilon and --wall-sigma'],
    ['--freeze Na,K',               'has no atom type "K"'],
    ['--freeze Na --pbc xyz --thermostat rescale --temperature 1 --pressure 1', 'would move the atoms of --freeze'],
    ['--pbc xy --thermostat rescale --temperature 1 --pressure 1 --compressibility 1', 'needs three periodic axes'],
);
spew 'dipole.xyz', qq{1\nProperties=species:S:1:pos:R:3:dipole:R:3\nA 0 0 0 0 0 1\n};
refused 'integrate dipole.xyz --steps 1', 2, 'column dipole has point dipoles';
refused "integrate $DATA/molecules.data --cutoff 5.5 --dt 0.5 --constrain water --freeze '*' --steps 1", 2, 'is frozen, and so cannot be in a constraint';

done_testing;
