#!/usr/bin/env perl
# Extended XYZ as people save it, and as it must not be.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

use Encode 'encode';

my $cell    = 'Lattice="0 0 0 0 0 0 0 0 2.0" pbc="F F T"';
my $columns = 'Properties=species:S:1:pos:R:3:charge:R:1';
my $rows    = "Na 0 0 0 1.0\nCl 0 0 1.0 -1.0\n";
my $clean   = "2\n$cell $columns\n$rows";

my %same = (
    'clean'            => $clean,
    'CRLF and BOM'     => "\xef\xbb\xbf" . $clean =~ s/\n/\r\n/gr,
    'CR'               => $clean =~ s/\n/\r/gr,
    'UTF-16'           => "\xff\xfe" . encode('UTF-16LE', $clean),
    'tabs'             => $clean =~ s/ /\t/gr,
    'blank lines'      => "\n" . $clean =~ s/\n/\n \n/gr,
    'no last newline'  => $clean =~ s/\n\z//r,
    'a title'          => "Table salt\n$clean",
    'a dated title'    => "2024 run, wire\n$clean",
    'lower case'       => lc $clean,
    'upper case'       => uc $clean,
    'Fortran numbers'  => $clean =~ s/1\.0/0.1D+01/gr,
    'typographic signs' => $clean =~ s/ -/\xc2\xa0\xe2\x88\x92/r,
    'lists'            => $clean =~ s/\Q$cell/Lattice = [[0,0,0], [0,0,0], [0,0,2]] pbc=[False, False, True]/r,
    'other keys'       => $clean =~ s/pbc/note="a \\"pbc=T\\" b" it's empty= pbc/r,
    'initial_charges'  => $clean =~ s/:charge:/:initial_charges:/r,
    'zeros beside'     => $clean =~ s/:charge:R:1/:initial_charges:R:1:charges:R:1/r =~ s/1\.0\n/1.0 0\n/gr,
    'calculated first' => $clean =~ s/:charge:R:1/:charge:R:1:initial_charges:R:1/r =~ s/1\.0\n/1.0 5\n/gr,
);
for my $name (sort keys %same) {
    spew 'in.xyz', $same{$name};
    json_of('forces in.xyz --device cpu --accuracy 1e-9 -o out.xyz');
    near json_of('forces out.xyz --device cpu --accuracy 1e-9')->{energy}, -2 * log 2, 1e-8, "$name, read and read again";
}
spew 'in.xyz', $same{'calculated first'};
like((utility('forces in.xyz --device cpu'))[2], qr/warning: in.xyz:3: columns charge and initial_charges differ/, 'two kinds of charge');
near json_of('forces in.xyz --charge-column initial_charges --pbc none')->{energy}, 25, 1e-5, '--charge-column';

spew 'in.xyz', "2\nenergy=7 step=3 $columns:forces:R:3:tag:I:1\nNa 0 0 0 1.00 9 9 9 4\nCl 0 0 2 -1 9 9 9 5\n";
json_of('forces in.xyz --precision double -o out.xyz');
is slurp('out.xyz'), <<'END', 'the output keeps what it does not replace';
2
Lattice="0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0" Properties=species:S:1:pos:R:3:charge:R:1:tag:I:1:forces:R:3:potential:R:1 energy=-0.5 virial="0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 -0.5" pbc="F F F" step=3
Na 0 0 0 1.00 4 0.0 0.0 0.25 -0.5
Cl 0 0 2 -1 5 0.0 0.0 -0.25 0.5
END

my @bad = (
    ['',                                     'bad.xyz: the file is empty'],
    ["\x1f\x8b\x08\0",                       ':1: this is not text'],
    ["just words\n",                         ':1: this is not an XYZ file'],
    ["2147483648\n\n",                       ':1: the number of particles, 2147483648, is outside'],
    [$clean =~ s/^2/2000000000/r,            ':4: the file ends after 2 of 2000000000'],
    [$clean =~ s/^2/1/r,                     ':4: expected the number of particles'],
    [$clean =~ s/ -1.0//r,                   ':4: the row has 4 values, but Properties declares 5'],
    [$clean =~ s/0 1\.0\n/0 1,0\n/r,         ':3: charge "1,0" is not a number'],
    [$clean =~ s/Cl 0/Cl NaN/r,              ':4: pos "NaN" is not finite'],
    [$clean =~ s/-1.0/1e999/r,               ':4: charge "1e999" is not finite'],
    [$clean =~ s/0 1.0 -/0 4.0 -/r,          ':4: this charge coincides with the one on line 3'],
    [$clean =~ s/2\.0/0/r,                   ':2: the cell is singular'],
    [$clean =~ s/ 2\.0//r,                   ':2: Lattice has 8 numbers'],
    [$clean =~ s/Lattice/Latice/r,           ':2: an axis is periodic, but there is no Lattice'],
    [$clean =~ s/ pbc="F F T"//r,            ':2: the cell is singular: vector a is periodic'],
    [$clean =~ s/"F F T"/F F T/r,            ':2: pbc needs three values in quotes'],
    [$clean =~ s/F T"/F yes"/r,              ':2: pbc has "yes"'],
    [$clean =~ s/T"/T/r,                     ':2: the value of pbc has no closing "'],
    [$clean =~ s/pbc/pbc="T F F" pbc/r,      ':2: pbc is given twice'],
    [$clean =~ s/:R:1/:R/r,                  ':2: Properties goes wrong at "charge"'],
    [$clean =~ s/:charge/:mass/r,            ':2: there is no column charge'],
    [$clean =~ s/ \Q$columns//r,             ':3: the row has 5 values, but plain XYZ has 4'],
    [$clean =~ s/:R:1/:R:1:dipole:R:3/r =~ s/1\.0\n/1.0 0 0 1\n/gr, ':2: there are both charges and dipoles; give --dipoles electric'],
    [$clean =~ s/pbc/'a=' . '[' x 201 . ']' x 201 . ' pbc'/er, ':2: brackets are nested more than 200 deep'],
    [$clean =~ s/pbc/'x' x 2**20 . ' pbc'/er, ':2: the line is longer than 1 MiB'],
);
refused 'forces --device cpu ' . spew('bad.xyz', $_->[0]), 2, $_->[1] for @bad;
refused 'forces absent.xyz', 2, 'absent.xyz: cannot open';
refused 'forces .', 2, 'cannot read';

SKIP: {
    my ($python) = grep { have("$_ -c 'import ase'") } qw(python3 /usr/bin/python3);
    skip 'ASE is not installed', 1 unless $python;
    my $energy = json_of("forces $EXAMPLES/bn-nanotube.xyz -o out.xyz")->{energy};
    my $script = 'import ase.io; a = ase.io.read("out.xyz"); print(a.get_potential_energy(), '
        . 'a.get_forces().size, a.arrays["potential"].size, a.pbc.sum())';
    my @read = split ' ', (shell("$python -c '$script'"))[1];
    is_deeply [map { $_ + 0 } @read], [$energy + 0, 360, 120, 1], 'ASE reads the output';
}

done_testing;
