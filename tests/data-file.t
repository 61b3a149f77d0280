#!/usr/bin/env perl
# LAMMPS data files as they are found, as they must not be, and as they are written.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

my $clean = slurp("$DATA/molecules.data");
my $model = '--device cpu --method ewald --accuracy 1e-9 --cutoff 5.5 --mix arithmetic --tail --dt 0.5'
    . ' --special-lj 0 0 0.5 --special-coul 0 0 0.8';

# From LAMMPS (29 Sep 2021), with Ewald at 1e-10 and velocity Verlet. Its erfc has six digits.
my %at_start = (kinetic => 1.871696224, vdw => -0.188592668, coulomb => -65.83722208, bonded => 14.38244579);
my %at_100 = (kinetic => 8.339931323, vdw => -0.1969608337, coulomb => -66.28972193, bonded => 8.320001571);

sub agrees {
    my ($arguments, $expected, $name) = @_;
    my $got = json_of("integrate $arguments");
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    is_deeply [grep { abs($got->{$_} / $expected->{$_} - 1) > 3e-6 } sort keys %$expected], [], $name;
}

agrees "$DATA/molecules.data $model --steps 100", \%at_100, 'a hundred steps end where those of LAMMPS do';

my ($header, @sections) = split /^(?=[A-Z])(?!A butane)/m, $clean;
my $bare      = $clean =~ s/ # .*//gr;
my $no_tables = $clean =~ s/^\w+ Coeffs.*\n\n(.+\n)+//gmr =~ s/^Masses\n\n(.+\n)+//mr;
my $by_pair   = "PairIJ Coeffs\n\n" . join '', map {
    my ($a, @pairs) = ($_, [0.09, 3.4], [0.1553, 3.166], [0.02, 1.2], [0.13, 2.35]);
    map { join(' ', $a + 1, $_ + 1, sqrt($pairs[$a][0] * $pairs[$_][0]), ($pairs[$a][1] + $pairs[$_][1]) / 2) . "\n" } $a .. 3
} 0 .. 3;
my %same = (
    'clean'                => [$clean],
    'CRLF, BOM and tabs'   => ["\xef\xbb\xbf" . $clean =~ s/\n/\r\n/gr =~ s/ /\t/gr],
    'sections backwards'   => [join '', $header, map {"$_\n"} reverse @sections],
    'rows backwards'       => [$clean =~ s/^([A-Z].*\n\n)((?:\d+ [-\d].*\n)+)/$1 . join '', reverse split m{^}, $2/gemr],
    'no styles'            => [$bare],
    'styles from flags'    => [$bare, '--atom-style full --pair lj --bond-style harmonic --angle-style harmonic'],
    'no image flags'       => [$clean =~ s/^((?:\S+ ){6}\S+) 0 0 0$/$1/gmr =~ s/ [01] 0 [01]$//gmr],
    'comments'             => [$clean =~ s/^(\d+ .*)$/$1 # note/gmr =~ s/^Bonds/# the bonds\nBonds/mr],
    'lower case'           => [lc $clean],
    'Fortran numbers'      => [$clean =~ s/\b260\b/2.6D+02/r],
    'no last newline'      => [$clean =~ s/\n\z//r],
    'units from a flag'    => [$clean =~ s/; units real//r, '--units real'],
    'no impropers'         => [$clean =~ s/^1 dihedrals/1 dihedrals\n0 impropers\n0 improper types/mr],
    'type labels'          => [$clean =~ s/^Masses/Atom Type Labels\n\n1 C\n2 Ow\n3 Hw\n4 Na\n\nMasses/mr =~ s/^20 3 4/20 3 Na/mr],
    'each pair of types'   => [$clean =~ s/^Pair Coeffs.*\n\n(.+\n)+/$by_pair/mr],
    'everything from flags' => [$no_tables, '--species 1=12.011,0.09,3.4 --species 2=15.9994,0.1553,3.166 --mass 3=1.008'
        . ' --mass 4=22.99 --pair-coeff 3=0.02,1.2 --pair-coeff 4=0.13,2.35 --bond-coeff "*=260,1.53" --bond-coeff 2=450,1'
        . ' --angle-coeff 1=60,112 --angle-coeff 2=55,109.47 --dihedral-coeff 1=1.4,1,3'],
);
for my $name (sort keys %same) {
    spew 'in.data', $same{$name}[0];
    agrees "in.data $model --steps 0 " . ($same{$name}[1] // ''), \%at_start, $name;
}
agrees "$DATA/molecules.data $model --steps 0 --replicate 2 1 3", { map { $_ => 6 * $at_start{$_} } keys %at_start },
    'copies have their bonds across the faces';
near json_of("forces $DATA/molecules.data --special-coul 0 0 0.8 --accuracy 1e-8")->{energy}, $at_start{coulomb}, 2e-6,
    'svante-forces reads it too';
ok json_of("tune $DATA/rpm-1000.data --device cpu --accuracy 1e-3")->{measured_error} < 1e-3, 'and svante-tune';

# Two particles at the minimum of their potential.
my $box = "2 atoms\n2 atom types\n" . join '', map {"0 9 ${_}lo ${_}hi\n"} qw(x y z);
my %styles = (atomic => ['1', '2'], charge => ['1 0.0', '2 0.0'], molecular => ['7 1', '7 2'], full => ['7 1 0', '7 2 0']);
for my $style (sort keys %styles) {
    spew 'in.data', "units lj\n${box}Atoms\n\n1 $styles{$style}[0] 1 1 1\n2 $styles{$style}[1] 1 1 " . (1 + 2**(1 / 6)) . "\n";
    near json_of('integrate in.data --steps 0 --species "*=1,3,1"')->{vdw}, -3, 1e-6, "style $style shows in its columns";
}

my $long = 'x' x 40;
my $labelled = "units lj\n${box}Atom Type Labels\n1 ${long}b\n2 ${long}a\nMasses\n${long}a 3\n${long}b 5\nAtoms\n1 ${long}a 1 1 1\n2 ${long}b 2 2 2\n";
json_of('integrate --steps 0 --pair none -o out.xyz ' . spew 'in.data', $labelled);
is_deeply [map { 0 + $_->[0] } @{ (frames_of('out.xyz'))[0]{columns}{masses} }], [3, 5], 'long labels name their types';

my @refusals = (
    [$labelled =~ s/^2 x+\Ka$/b/mr,                   'in.data:7: atom types 1 and 2 both have the label'],
    [$clean =~ s/; units real//r,                     'in.data:1: the title does not say which units'],
    [$clean =~ s/units real/units si/r,               'no support for units si'],
    [$clean =~ s/^12 2 3 .*//msr,                     'Atoms ends after 6 of its 8 rows; is the file truncated?'],
    [$clean =~ s/^Dihedrals.*//msr,                   'there is no section Dihedrals'],
    [$clean =~ s/^8 atoms/2000000000 atoms/mr,        'Atoms ends after 8 of its 2000000000 rows'],
    [$clean =~ s/^5 bonds/4 bonds/mr,                 'Bonds has more than the 4 rows'],
    [$clean =~ s/^3 1 1 0.1/2 1 1 0.1/mr,             'in.data:48: the atom on line 47 has id 2 too'],
    [$clean =~ s/^3 1 5 7/3 1 5 8/mr,                 'no atom has id 8'],
    [$clean =~ s/^20 3 4/20 3 5/mr,                   'atom type 5 is outside 1..4'],
    [$clean =~ s/ 5.5 6.0/ nan 6.0/r,                 'in.data:54: position'],
    [$clean =~ s/5.5 6.0 2.0/8.6 3.1 0.2/r,           'in.data:54: this charge coincides with the one on line 47'],
    [$clean =~ s/^-7 7/7 7/mr,                        'the box has no length'],
    [$clean =~ s/^Bonds/Bands/mr,                     'the section "Bands" is unknown'],
    [$clean =~ s/# full/# sphere/r,                   'the atom style sphere is not implemented'],
    [$clean =~ s/# lj\S+/# buck/r,                    'the pair style buck is not implemented'],
    [$clean =~ s/Bond Coeffs # \K\w+/morse/r,         'the bond style morse is not implemented'],
    [$clean =~ s/Dihedral Coeffs # \K\w+/opls/r,      'the dihedral style opls is not implemented'],
    [$bare =~ s/^1 60 112/1 60 112 20 2.1/mr,         'fit none of the angle styles'],
    ["$clean\nImpropers\n\n1 1 2 3 5 7\n",            'the section Impropers are not implemented'],
    [$no_tables,                                      'type 1 has no mass; give --mass 1=MASS'],
    ["units lj\n${box}Atoms\n\n1 1 1 1 1 1\n2 2 1 2 2 2\n", 'could be of style charge or molecular'],
);
for my $refusal (@refusals) {
    spew 'in.data', $refusal->[0];
    refused 'integrate in.data --device cpu --steps 0 --quiet', 2, $refusal->[1];
}

json_of("integrate $DATA/molecules.data $model --steps 40 --write-data half.data");
agrees "half.data $model --steps 60", \%at_100, 'a run goes on from the file that it wrote';

SKIP: {
    skip 'LAMMPS is not installed', 1 unless have('lmp -h');
    spew 'in.lammps', <<'END';
units real
atom_style full
pair_style lj/cut/coul/long 5.5
pair_modify mix arithmetic table 0 tail yes
bond_style harmonic
angle_style harmonic
dihedral_style harmonic
special_bonds lj 0 0 0.5 coul 0 0 0.8
read_data half.data
kspace_style ewald 1e-10
fix move all nve
timestep 0.5
run 60
print "kinetic $(ke)"
END
    my ($kinetic) = (shell('lmp -in in.lammps -log none'))[1] =~ /^kinetic (\S+)/m;
    near $kinetic, $at_100{kinetic}, 2e-6, 'and so does LAMMPS';
}

SKIP: {
    my $examples = $ENV{SVANTE_TEST_LAMMPS} or skip "SVANTE_TEST_LAMMPS does not name LAMMPS's examples", 4;

    # The energies are those that LAMMPS prints for these files.
    agrees "$examples/HEAT/data.spce --units real --cutoff 10 --pair-coeff 1=0,0 --pair-coeff 2=0.15535,3.166 --steps 0"
        . ' --bond-style none --angle-style none --accuracy 1e-8 --method p3m --device cpu', { vdw => 1725.9230375, coulomb => -11745.875012 }, 'its SPC/E water';
    agrees "$examples/micelle/data.micelle --units lj --pbc xy --pair none --bond-coeff 1=50,0.75 --steps 0", { bonded => 0.0026640267961 }, 'its micelles';
    refused "integrate $examples/peptide/data.peptide --units real --steps 0", 2, 'Impropers are not implemented';
    is json_of("forces $examples/peptide/data.peptide --units real --accuracy 1e-3")->{n}, 2004, "but the peptide's charges can be summed";
}

done_testing;
